#include "harness/base/random.h"
#include "harness/judge/causes/finder.h"

enum { POLLED_MISMATCHES = 64, DRAWN_CELLS = 256, WITNESSES = 16, WITNESS_WORK = 1 << 18 };

void wrong_element_set(wrong_element *self, const op_case *c, int slot, int64_t index, uint64_t got) {
    self->index = case_isolate(&self->cell, c, slot, index);
    self->slot = slot;
    self->got = got;
    for (int form = 0; form < FORMS_MAX; form++) {
        self->sound[form].op = NULL;
    }
}

void wrong_element_release(wrong_element *self) {
    case_release(&self->cell);
    for (int form = 0; form < FORMS_MAX; form++) {
        case_release(&self->sound[form]);
    }
}

static uint64_t sound_bits(wrong_element *self, int form) {
    if (self->sound[form].op == NULL) {
        model_run(&self->sound[form], &self->cell, (model_choice){0, form}, 0);
    }
    return recorded_element(&self->sound[form], self->slot, self->index);
}

bool mistake_fits(cause_finder *self, wrong_element *element, int number) {
    const op_case *cell = &element->cell;
    g_auto(op_case) modelled = {0};
    for (int form = 0; form < form_count_of(cell->op); form++) {
        model_run(&modelled, cell, (model_choice){MISTAKE_BIT(number), form}, 0);
        uint64_t bits = recorded_element(&modelled, element->slot, element->index);
        if (results_match(cell, element->slot, bits, element->got)) {
            bool changed = !results_match(cell, element->slot, sound_bits(element, form), element->got);
            /* A code can have a sound kernel's bits and still be wrong, under a scale that the mistake changed. */
            if (!case_has_recordings(cell) ? changed
                                           : finder_errs_alike(self, &modelled, cell) &&
                                                 (changed || !finder_errs_alike(self, &element->sound[form], cell))) {
                return true;
            }
        }
        /* In a long cell, a mistake that changes nothing in one form is not tried in the others. */
        if (case_work(cell) > SHORT_CELL && bits == sound_bits(element, form)) {
            break;
        }
    }
    return false;
}

bool mistake_is_chance(cause_finder *self, int slot, int number) {
    int64_t specified = 0;
    g_array_unref(oracle_query_list_wrong(self->query, self->rules, self->c, slot, 1, &specified));
    g_auto(op_case) cell = {0};
    g_auto(op_case) modelled = {0};
    rng random = {0};
    int witnesses = 0;
    int right = 0;
    for (int64_t i = 0, work = 0; i < MIN(specified, DRAWN_CELLS) && witnesses < WITNESSES && work < WITNESS_WORK;
         i++) {
        case_isolate(&cell, self->c, slot, random_below(&random, specified));
        work += case_work(&cell);
        bool shows = case_has_recordings(&cell);
        for (int form = 0; shows && form < form_count_of(cell.op); form++) {
            model_run(&modelled, &cell, (model_choice){MISTAKE_BIT(number), form}, 0);
            shows = finder_finds_wrong(self, &modelled);
        }
        witnesses += shows;
        right += shows && !finder_finds_wrong(self, &cell);
    }
    return 4 * right > witnesses;
}

static bool gives(const op_case *modelled, int slot, int64_t index, uint64_t got) {
    return results_match(modelled, slot, recorded_element(modelled, slot, index), got);
}

void take_modelled(const op_case *c, model_choice choice, bool unless_sound, GArray *from, GArray *to) {
    g_auto(op_case) cell = {0};
    g_auto(op_case) mistaken = {0};
    g_auto(op_case) sound = {0};
    if (from->len == 0) {
        return;
    }
    const mismatch *last = &g_array_index(from, mismatch, from->len - 1);
    bool by_cell = case_cells_are_cheaper(c, c->op->input_count + last->output, last->index, from->len);
    guint kept = 0;
    for (guint i = 0; i < from->len; i++) {
        mismatch wrong = g_array_index(from, mismatch, i);
        int slot = c->op->input_count + wrong.output;
        int64_t index = by_cell ? case_isolate(&cell, c, slot, wrong.index) : wrong.index;
        if (by_cell || i == 0) {
            model_run(&mistaken, by_cell ? &cell : c, choice, 0);
        }
        if (unless_sound && (by_cell || i == 0)) {
            model_run(&sound, by_cell ? &cell : c, (model_choice){0, choice.form}, 0);
        }
        if (!gives(&mistaken, slot, index, wrong.got) || (unless_sound && gives(&sound, slot, index, wrong.got))) {
            g_array_index(from, mismatch, kept++) = wrong;
        } else if (to != NULL) {
            g_array_append_val(to, wrong);
        }
    }
    g_array_set_size(from, kept);
}

void take_explained(const cause_finder *self, const op_case *c, mistake_set mistakes, GArray *from, GArray *to) {
    for (int form = 0; form < form_count_of(c->op); form++) {
        /* Only at this level can a sound form be wrong by itself. */
        take_modelled(c, (model_choice){mistakes, form}, self->rules->level == ACCURACY_EXACT, from, to);
    }
}

GArray *mismatches_poll(const GArray *all) {
    GArray *polled = g_array_new(FALSE, FALSE, sizeof(mismatch));
    for (guint i = 0; i < all->len; i += 1 + all->len / POLLED_MISMATCHES) {
        g_array_append_val(polled, g_array_index(all, mismatch, i));
    }
    return polled;
}
