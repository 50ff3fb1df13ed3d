#include "harness/judge/causes/finder.h"
#include "harness/judge/key.h"
#include "harness/judge/scopes/scope.h"
#include "harness/judge/values.h"

enum {
    LONGEST_NARROWED_CELL = 1 << 13,
    LONGEST_RECORDED_CELL = 1 << 17,
    MOST_CELL_WORK = 1 << 26,
    MOST_RESORTS = 4,
    NO_MISTAKE = -1
};

typedef struct {
    cause_finder *finder;
    const op_case *c;
    const finding *group; /* in hand */
    GArray *pending;      /* mismatches that have no finding yet */
    verdict *sorted;
    wrong_element element;   /* that mistakes are being tried on */
    const char *position;    /* what the case needs, once that has been asked */
    bool long_cell_seen;     /* one that could not be narrowed, which is dear to learn again */
    const char *scoped_word; /* the latest whose known entries were looked up */
    GPtrArray *scopes;
    finding_place place;
    bool was_outside;
    bool outside[VERDICT_MAX_FINDINGS]; /* by finding: its elements lie outside those entries */
} sorter;

static int slot_of(const sorter *self, const mismatch *wrong) {
    return self->c->op->input_count + wrong->output;
}

static miss_class miss_of(const op_case *c, const mismatch *wrong) {
    return miss_classify(c->operands[c->op->input_count + wrong->output].dtype, wrong->got, wrong->wanted);
}

static bool in_group(const sorter *self, const mismatch *wrong) {
    return slot_of(self, wrong) == self->group->slot && wrong->rule == self->group->rule &&
           miss_of(self->c, wrong) == self->group->miss;
}

/* The group's first and last pending mismatches, and two between. */
static int pick_samples(const sorter *self, mismatch samples[FINDING_SAMPLES]) {
    finding drawn = {0};
    for (guint i = 0; i < self->pending->len; i++) {
        const mismatch *wrong = &g_array_index(self->pending, mismatch, i);
        if (in_group(self, wrong)) {
            value_finding_add(&drawn, wrong);
        }
    }
    for (int i = 0; i < drawn.sample_count; i++) {
        const finding_sample *sample = &drawn.samples[i];
        samples[i] = (mismatch){self->group->slot - self->c->op->input_count, sample->index, self->group->rule,
                                sample->got, sample->wanted};
    }
    return drawn.sample_count;
}

static bool is_outside_scope(sorter *self, const char *word, const mismatch *wrong) {
    if (word != self->scoped_word) {
        finding named = {.kind = KIND_WRONG_VALUE, .target = self->group->target};
        g_strlcpy(named.detail, word, sizeof named.detail);
        g_autofree char *key = key_of(self->finder->settings, self->c, &named);
        g_clear_pointer(&self->scopes, g_ptr_array_unref);
        self->scopes = scopes_of(self->finder->settings, key);
        self->scoped_word = word;
        self->place.work = 0;
    }
    /* The cells of a long scan add up to its square. Past a limit, the last answer stands for the rest. */
    if (self->scopes == NULL || self->place.work > MOST_CELL_WORK) {
        return self->scopes != NULL && self->was_outside;
    }
    place_at_element(&self->place, self->c, slot_of(self, wrong),
                     (finding_sample){wrong->index, wrong->got, wrong->wanted});
    self->was_outside = !scopes_cover(self->scopes, &self->place);
    return self->was_outside;
}

/* A finding speaks of one output, that of its first mismatch. */
static void file_under(sorter *self, const char *word, bool outside, const mismatch *wrong) {
    verdict *sorted = self->sorted;
    finding *found = sorted->findings;
    while (found < sorted->findings + sorted->finding_count &&
           (!g_str_equal(found->detail, word) || self->outside[found - sorted->findings] != outside)) {
        found++;
    }
    if (found == sorted->findings + VERDICT_MAX_FINDINGS) {
        return;
    }
    if (found == sorted->findings + sorted->finding_count) {
        self->outside[sorted->finding_count++] = outside;
        *found = (finding){.kind = KIND_WRONG_VALUE, .target = self->group->target, .slot = slot_of(self, wrong)};
        found->rule = wrong->rule;
        found->miss = miss_of(self->c, wrong);
        g_strlcpy(found->variant, self->group->variant, sizeof found->variant);
        g_strlcpy(found->detail, word, sizeof found->detail);
    }
    if (found->slot == slot_of(self, wrong)) {
        value_finding_add(found, wrong);
    }
}

/* Files the group's pending mismatches under one word, but for one element that has a word of its own. With
 * `may_wait`, those outside the word's known entries stay, since they may have another cause than the samples. */
static void file_group(sorter *self, const char *word, int64_t other_index, const char *other_word, bool may_wait) {
    guint kept = 0;
    bool is_first = true;
    for (guint i = 0; i < self->pending->len; i++) {
        mismatch wrong = g_array_index(self->pending, mismatch, i);
        const char *own = wrong.index == other_index ? other_word : word;
        bool belongs = in_group(self, &wrong);
        bool outside = belongs && is_outside_scope(self, own, &wrong);
        if (belongs && (!outside || !may_wait || is_first || wrong.index == other_index)) {
            file_under(self, own, outside, &wrong);
        } else {
            g_array_index(self->pending, mismatch, kept++) = wrong;
        }
        is_first = is_first && !belongs;
    }
    g_array_set_size(self->pending, kept);
}

/* Files every mismatch that a mistake gives, so that only other faults are left. */
static void confirm_mistake(sorter *self, int number) {
    const char *name = op_triage_of(self->c->op)->mistakes[number].name;
    self->finder->confirmed |= MISTAKE_BIT(number);
    if (case_work(self->c) > LARGEST_MODELLED) {
        file_group(self, name, -1, name, false);
        return;
    }
    g_autoptr(GArray) explained = g_array_new(FALSE, FALSE, sizeof(mismatch));
    take_explained(self->finder, self->c, MISTAKE_BIT(number), self->pending, explained);
    if (self->finder->confirmed != MISTAKE_BIT(number)) {
        take_explained(self->finder, self->c, self->finder->confirmed, self->pending, explained);
    }
    for (guint i = 0; i < explained->len; i++) {
        const mismatch *wrong = &g_array_index(explained, mismatch, i);
        file_under(self, name, is_outside_scope(self, name, wrong), wrong);
    }
}

static bool element_fits(sorter *self, int number) {
    return (self->finder->confirmed & MISTAKE_BIT(number)) == 0 &&
           op_triage_of(self->c->op)->mistakes[number].in_whole_case == NULL &&
           !probe_has_refuted(self->finder, number) && mistake_fits(self->finder, &self->element, number);
}

static int best_fitting(sorter *self) {
    int best = NO_MISTAKE;
    uint32_t best_score = 0;
    for (int number = 0; number < op_triage_of(self->c->op)->mistake_count; number++) {
        uint32_t score = element_fits(self, number) ? probe_score(self->finder, number) : 0;
        /* With no probe to go by, the element must at least be wrong alone. */
        if (score == UNTRIED_SCORE && finder_run(self->finder, &self->element.cell, NULL) == OUTCOME_PASS) {
            continue;
        }
        best = score > best_score ? number : best;
        best_score = MAX(best_score, score);
    }
    return best;
}

static void set_element(sorter *self, const op_case *c, const mismatch *wrong) {
    wrong_element_set(&self->element, c, slot_of(self, wrong), wrong->index, wrong->got);
    if (!finder_has_recording(self->finder)) {
        case_drop_recordings(&self->element.cell);
    }
}

/* How many of a spread of the pending mismatches a mistake gives, in any group. */
static guint reach_of(const sorter *self, int number) {
    g_autoptr(GArray) polled = mismatches_poll(self->pending);
    guint count = polled->len;
    take_explained(self->finder, self->c, MISTAKE_BIT(number), polled, NULL);
    return count - polled->len;
}

/* Where the target cannot be probed, the mistake that fits the most samples is taken, and of equals the wider. */
static int most_fitting(sorter *self, const mismatch *samples, int count) {
    int fitted[MISTAKES_MAX] = {0};
    for (int i = 0; i < count; i++) {
        set_element(self, self->c, &samples[i]);
        for (int number = 0; number < op_triage_of(self->c->op)->mistake_count; number++) {
            fitted[number] += case_work(&self->element.cell) <= LONGEST_RECORDED_CELL && element_fits(self, number);
        }
    }
    int best = NO_MISTAKE;
    for (int number = 0; number < MISTAKES_MAX; number++) {
        int lead = fitted[number] - (best == NO_MISTAKE ? 0 : fitted[best]);
        bool wider = lead == 0 && best != NO_MISTAKE && case_work(self->c) <= LARGEST_MODELLED &&
                     reach_of(self, number) > reach_of(self, best);
        if ((lead > 0 || wider) &&
            !(finder_has_recording(self->finder) && mistake_is_chance(self->finder, self->group->slot, number))) {
            best = number;
        }
    }
    return best;
}

static int find_mistake(sorter *self) {
    mismatch samples[FINDING_SAMPLES];
    int count = pick_samples(self, samples);
    if (finder_cannot_probe(self->finder)) {
        return most_fitting(self, samples, count);
    }
    int number = NO_MISTAKE;
    for (int i = 0; i < count && number == NO_MISTAKE; i += MAX(count - 1, 1)) {
        set_element(self, self->c, &samples[i]);
        number = case_work(&self->element.cell) <= SHORT_CELL ? best_fitting(self) : NO_MISTAKE;
    }
    return number;
}

/* Names what is wrong in a cell by the oracle's rule. A target that is wrong on plain values is wrong in every way on
 * odd ones, so those then share a word. */
static const char *symptom_of(sorter *self, const op_case *cell, const mismatch *wrongs, guint count) {
    const mismatch *first[CALL_MAX_OUTPUTS] = {NULL};
    uint32_t rules = 0;
    for (guint i = count; i-- > 0;) {
        first[wrongs[i].output] = &wrongs[i];
        rules |= 1U << wrongs[i].rule;
    }
    uint32_t gross_rules = probe_gross_rules(self->finder);
    if (gross_rules != 0 && (gross_rules & rules) == 0) {
        return "special-values";
    }
    if (op_triage_of(cell->op)->symptom != NULL) {
        return op_triage_of(cell->op)->symptom(cell, first);
    }
    const char *rule = cell->op->oracle->rules[wrongs->rule];
    opfuzz_dtype dtype = cell->operands[slot_of(self, wrongs)].dtype;
    miss_class miss = miss_of(cell, wrongs);
    if (gross_rules == 0 && op_triage_of(cell->op)->keyed_by_miss && dtype_is_wide_float(dtype)) {
        return scalar_is_nan(dtype, wrongs->wanted) ? "nan-lost" : miss_class_name(miss);
    }
    g_autofree char *word = g_strdup_printf(miss == MISS_NEAR ? "%s-%s-%d-bit" : "%s-%s", rule, miss_class_name(miss),
                                            dtype_describe(dtype)->bits);
    return gross_rules == 0 && dtype_is_float(dtype) ? g_intern_string(word) : rule;
}

/* Narrows a sample's cell, which has failed alone. Returns its word, or NULL if that confirmed a mistake. */
static const char *name_by_cell(sorter *self, op_case *cell) {
    int64_t work = case_work(cell);
    bool narrows = work > 1 && !finder_has_recording(self->finder);
    bool few = !narrows || narrow_cell(self->finder, cell);
    if (narrows &&
        (case_work(cell) > LONGEST_NARROWED_CELL || finder_run_past_confirmed(self->finder, cell) != OUTCOME_FAIL)) {
        self->long_cell_seen = self->long_cell_seen || work > SHORT_CELL;
        return needs_size;
    }
    g_autoptr(GArray) wrongs = g_array_copy(self->finder->plan.mismatches);
    if (narrows) {
        set_element(self, cell, &g_array_index(wrongs, mismatch, 0));
        int number = best_fitting(self);
        if (number != NO_MISTAKE) {
            confirm_mistake(self, number);
            return NULL;
        }
    }
    self->long_cell_seen = self->long_cell_seen || (!few && work > SHORT_CELL);
    return few ? symptom_of(self, cell, &g_array_index(wrongs, mismatch, 0), wrongs->len) : needs_size;
}

static const char *name_sample(sorter *self, const mismatch *sample) {
    g_auto(op_case) cell = {0};
    case_isolate(&cell, self->c, slot_of(self, sample), sample->index);
    if (self->long_cell_seen && case_work(&cell) > SHORT_CELL) {
        return needs_size;
    }
    outcome alone = finder_run_past_confirmed(self->finder, &cell);
    if (alone == OUTCOME_FAIL) {
        return name_by_cell(self, &cell);
    }
    if (alone == OUTCOME_SKIP || finder_has_recording(self->finder)) {
        return symptom_of(self, &cell, sample, 1);
    }
    self->position = self->position != NULL ? self->position : position_need(self->finder);
    return self->position;
}

/* The last sample is named apart from the rest, since a wrong tail hides behind any other fault. */
static void sort_group(sorter *self) {
    mismatch samples[FINDING_SAMPLES];
    for (int count = 0, round = 0; (count = pick_samples(self, samples)) > 0; round++) {
        const char *first = name_sample(self, &samples[0]);
        const char *last = first != NULL && count > 1 ? name_sample(self, &samples[count - 1]) : first;
        if (last != NULL) {
            file_group(self, first, samples[count - 1].index, last, round < MOST_RESORTS);
        }
    }
}

void sort_wrong_values(cause_finder *finder, GArray *mismatches, const verdict *unkeyed, verdict *sorted) {
    sorter self = {.finder = finder, .c = finder->c, .pending = mismatches, .sorted = sorted};
    const finding *end = unkeyed->findings + unkeyed->finding_count;
    probe_prepare(finder);
    for (self.group = unkeyed->findings; self.group < end; self.group++) {
        for (int number = 0; self.group->kind == KIND_WRONG_VALUE && (number = find_mistake(&self)) != NO_MISTAKE;) {
            confirm_mistake(&self, number);
        }
    }
    for (self.group = unkeyed->findings; self.group < end; self.group++) {
        if (self.group->kind == KIND_WRONG_VALUE) {
            sort_group(&self);
        }
    }
    for (int i = 0; i < sorted->finding_count; i++) {
        value_finding_describe(self.c, &sorted->findings[i], unkeyed->cut_short);
    }
    wrong_element_release(&self.element);
    place_release(&self.place);
    g_clear_pointer(&self.scopes, g_ptr_array_unref);
}
