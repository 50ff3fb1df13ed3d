#include "harness/judge/causes/wrong_element.h"

#include "harness/judge/cut.h"

/* In a longer cell, a mistake that changes nothing in the first form is not tried in the others. */
enum { SHORT_CELL = 256 };

void wrong_element_collect(wrong_element *self, const op_case *c, int slot, int64_t index, uint64_t got) {
    self->index = case_isolate(&self->cell, c, slot, index);
    self->slot = slot;
    self->got = got;
    self->sound_known = 0;
}

void wrong_element_release(wrong_element *self) {
    case_release(&self->cell);
    case_release(&self->modelled);
}

static uint64_t sound_element(wrong_element *self, int form) {
    if ((self->sound_known >> form & 1) == 0) {
        g_auto(op_case) sound = {0};
        model_run(&sound, &self->cell, (model_choice){0, form}, 0);
        self->sound[form] = recorded_element(&sound, self->slot, self->index);
        self->sound_known |= 1U << form;
    }
    return self->sound[form];
}

static bool sound_form_errs_alike(wrong_element *self, oracle_query *query, const judging_rules *rules, int form) {
    g_auto(op_case) sound = {0};
    model_run(&sound, &self->cell, (model_choice){0, form}, 0);
    return oracle_query_errs_alike(query, rules, &sound, &self->cell);
}

bool wrong_element_matches(wrong_element *self, oracle_query *query, const judging_rules *rules, int form) {
    const op_case *cell = &self->cell;
    if (!results_match(cell, self->slot, recorded_element(&self->modelled, self->slot, self->index), self->got)) {
        return false;
    }
    bool changed = !results_match(cell, self->slot, sound_element(self, form), self->got);
    if (!case_has_recordings(cell)) {
        return changed;
    }
    /* A code can have a sound kernel's bits and still be wrong, under a scale that the mistake changed. */
    return oracle_query_errs_alike(query, rules, &self->modelled, cell) &&
           (changed || !sound_form_errs_alike(self, query, rules, form));
}

bool wrong_element_fits(wrong_element *self, oracle_query *query, const judging_rules *rules, mistake_set mistakes) {
    for (int form = 0; form < form_count_of(self->cell.op); form++) {
        model_run(&self->modelled, &self->cell, (model_choice){mistakes, form}, 0);
        if (wrong_element_matches(self, query, rules, form)) {
            return true;
        }
        if (case_work(&self->cell) > SHORT_CELL &&
            recorded_element(&self->modelled, self->slot, self->index) == sound_element(self, form)) {
            break;
        }
    }
    return false;
}
