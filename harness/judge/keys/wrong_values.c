#include "harness/judge/keys/wrong_values.h"

#include "harness/judge/causes/spot_check.h"
#include "harness/judge/cut.h"
#include "harness/judge/keys/needs.h"
#include "harness/judge/keys/probe.h"
#include "harness/judge/values.h"

/* Mistakes are tried on a longer cell only once it has been narrowed, and a larger case is not modelled whole. */
enum {
    SHORT_CELL = 1 << 8,
    LONGEST_NARROWED_CELL = 1 << 13,
    LONGEST_RECORDED_CELL = 1 << 17,
    LARGEST_MODELLED = 1 << 28
};

enum { NO_MISTAKE = -1, POLLED_MISMATCHES = 64 };

typedef struct {
    rerunner *rerun;
    const op_case *c;
    const finding *group; /* in hand */
    GArray *pending;      /* mismatches that have no finding yet */
    verdict *sorted;
    prober probing;
    wrong_element clue;
    mistake_set confirmed; /* the mistakes that have been found in this case */
    const char *position;  /* what the case needs, once that has been asked */
    bool long_cell_seen;   /* one that could not be narrowed, which is dear to learn again */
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

/* A finding speaks of one output, that of its first mismatch. */
static void file_under(sorter *self, const char *word, const mismatch *wrong) {
    verdict *sorted = self->sorted;
    finding *found = sorted->findings;
    while (found < sorted->findings + sorted->finding_count && !g_str_equal(found->detail, word)) {
        found++;
    }
    if (found == sorted->findings + VERDICT_MAX_FINDINGS) {
        return;
    }
    if (found == sorted->findings + sorted->finding_count) {
        sorted->finding_count++;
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

/* Files the group's pending mismatches under one word, but for one element that has a word of its own. */
static void file_group(sorter *self, const char *word, int64_t other_index, const char *other_word) {
    guint kept = 0;
    for (guint i = 0; i < self->pending->len; i++) {
        mismatch wrong = g_array_index(self->pending, mismatch, i);
        if (in_group(self, &wrong)) {
            file_under(self, wrong.index == other_index ? other_word : word, &wrong);
        } else {
            g_array_index(self->pending, mismatch, kept++) = wrong;
        }
    }
    g_array_set_size(self->pending, kept);
}

/* Files every mismatch that a mistake gives, so that whatever else is wrong in the case is left in plain sight. */
static void adopt_confirmed_mistake(sorter *self, int number) {
    const char *name = op_triage_of(self->c->op)->mistakes[number].name;
    const judging_rules *rules = &self->rerun->settings->rules;
    self->confirmed |= MISTAKE_BIT(number);
    if (case_work(self->c) > LARGEST_MODELLED) {
        file_group(self, name, -1, name);
        return;
    }
    g_autoptr(GArray) explained = g_array_new(FALSE, FALSE, sizeof(mismatch));
    take_explained(self->c, rules, MISTAKE_BIT(number), self->pending, explained);
    if (self->confirmed != MISTAKE_BIT(number)) {
        take_explained(self->c, rules, self->confirmed, self->pending, explained);
    }
    for (guint i = 0; i < explained->len; i++) {
        file_under(self, name, &g_array_index(explained, mismatch, i));
    }
}

static bool clue_fits(sorter *self, int number) {
    return (self->confirmed & MISTAKE_BIT(number)) == 0 &&
           op_triage_of(self->c->op)->mistakes[number].in_whole_case == NULL &&
           !prober_has_refuted(&self->probing, number) &&
           wrong_element_fits(&self->clue, self->rerun->query, &self->rerun->settings->rules, MISTAKE_BIT(number));
}

static int best_fitting(sorter *self) {
    int best = NO_MISTAKE;
    uint32_t best_score = 0;
    for (int number = 0; number < op_triage_of(self->c->op)->mistake_count; number++) {
        uint32_t score = clue_fits(self, number) ? prober_score(&self->probing, number) : 0;
        /* With no probe to go by, the element must at least be wrong alone. */
        if (score == UNTRIED_SCORE && rerunner_run(self->rerun, &self->clue.cell, NULL) == OUTCOME_PASS) {
            continue;
        }
        best = score > best_score ? number : best;
        best_score = MAX(best_score, score);
    }
    return best;
}

static void collect_clue(sorter *self, const op_case *c, const mismatch *wrong) {
    wrong_element_collect(&self->clue, c, slot_of(self, wrong), wrong->index, wrong->got);
    if (!rerunner_is_recorded(self->rerun)) {
        case_drop_recordings(&self->clue.cell);
    }
}

/* How many of a spread of the pending mismatches a mistake gives, in any group. */
static guint reach_of(const sorter *self, int number) {
    g_autoptr(GArray) polled = g_array_new(FALSE, FALSE, sizeof(mismatch));
    for (guint i = 0; i < self->pending->len; i += 1 + self->pending->len / POLLED_MISMATCHES) {
        g_array_append_val(polled, g_array_index(self->pending, mismatch, i));
    }
    guint count = polled->len;
    take_explained(self->c, &self->rerun->settings->rules, MISTAKE_BIT(number), polled, NULL);
    return count - polled->len;
}

static bool is_chance(const sorter *self, int number) {
    return rerunner_is_recorded(self->rerun) && spots_speak_against(self->rerun->query, &self->rerun->settings->rules,
                                                                    self->c, self->group->slot, MISTAKE_BIT(number));
}

/* Where the target cannot be probed, the mistake that fits the most samples is taken, and of equals the wider. */
static int most_fitting(sorter *self, const mismatch *samples, int count) {
    int fitted[MISTAKES_MAX] = {0};
    for (int i = 0; i < count; i++) {
        collect_clue(self, self->c, &samples[i]);
        for (int number = 0; number < op_triage_of(self->c->op)->mistake_count; number++) {
            fitted[number] += case_work(&self->clue.cell) <= LONGEST_RECORDED_CELL && clue_fits(self, number);
        }
    }
    int best = NO_MISTAKE;
    for (int number = 0; number < MISTAKES_MAX; number++) {
        int lead = fitted[number] - (best == NO_MISTAKE ? 0 : fitted[best]);
        bool wider = lead == 0 && best != NO_MISTAKE && case_work(self->c) <= LARGEST_MODELLED &&
                     reach_of(self, number) > reach_of(self, best);
        best = (lead > 0 || wider) && !is_chance(self, number) ? number : best;
    }
    return best;
}

static int find_confirmed_mistake(sorter *self) {
    mismatch samples[FINDING_SAMPLES];
    int count = pick_samples(self, samples);
    if (rerunner_is_closed(self->rerun)) {
        return most_fitting(self, samples, count);
    }
    int number = NO_MISTAKE;
    for (int i = 0; i < count && number == NO_MISTAKE; i += MAX(count - 1, 1)) {
        collect_clue(self, self->c, &samples[i]);
        number = case_work(&self->clue.cell) <= SHORT_CELL ? best_fitting(self) : NO_MISTAKE;
    }
    return number;
}

typedef struct {
    char text[FINDING_DETAIL_SIZE];
} cause_word;

static cause_word word_of(const char *text) {
    cause_word word;
    g_strlcpy(word.text, text, sizeof word.text);
    return word;
}

/* Names what is wrong in a cell by the oracle's rule. A target that is wrong on plain values is wrong in every way on
 * odd ones, so those then share a word. */
static cause_word symptom_of(sorter *self, const op_case *cell, const mismatch *wrongs, guint count) {
    const mismatch *first[CALL_MAX_OUTPUTS] = {NULL};
    mismatch copies[CALL_MAX_OUTPUTS];
    uint32_t rules = 0;
    mismatch lead = wrongs[0];
    for (guint i = count; i-- > 0;) {
        copies[wrongs[i].output] = wrongs[i];
        first[wrongs[i].output] = &copies[wrongs[i].output];
        rules |= 1U << wrongs[i].rule;
    }
    uint32_t gross_rules = prober_gross_rules(&self->probing);
    if (gross_rules != 0 && (gross_rules & rules) == 0) {
        return word_of("special-values");
    }
    if (op_triage_of(cell->op)->symptom != NULL) {
        return word_of(op_triage_of(cell->op)->symptom(cell, first));
    }
    cause_word word = word_of(cell->op->oracle->rules[lead.rule]);
    opfuzz_dtype dtype = cell->operands[slot_of(self, &lead)].dtype;
    miss_class miss = miss_of(cell, &lead);
    if (gross_rules == 0 && dtype_is_float(dtype)) {
        g_snprintf(word.text, sizeof word.text, miss == MISS_NEAR ? "%s-%s-%d-bit" : "%s-%s",
                   cell->op->oracle->rules[lead.rule], miss_class_name(miss), dtype_describe(dtype)->bits);
    }
    return word;
}

/* Narrows a sample's cell, which has failed alone. Returns false if that confirmed a mistake. */
static bool name_by_cell(sorter *self, op_case *cell, cause_word *word) {
    int64_t work = case_work(cell);
    bool narrows = work > 1 && !rerunner_is_recorded(self->rerun);
    bool few = !narrows || narrow_cell(self->rerun, cell, self->confirmed);
    if (narrows && (case_work(cell) > LONGEST_NARROWED_CELL ||
                    run_past_confirmed_mistakes(self->rerun, cell, self->confirmed) != OUTCOME_FAIL)) {
        self->long_cell_seen = self->long_cell_seen || work > SHORT_CELL;
        *word = word_of(needs_size);
        return true;
    }
    g_autoptr(GArray) wrongs = g_array_copy(self->rerun->plan.mismatches);
    if (narrows) {
        collect_clue(self, cell, &g_array_index(wrongs, mismatch, 0));
        int number = best_fitting(self);
        if (number != NO_MISTAKE) {
            adopt_confirmed_mistake(self, number);
            return false;
        }
    }
    self->long_cell_seen = self->long_cell_seen || (!few && work > SHORT_CELL);
    *word = few ? symptom_of(self, cell, &g_array_index(wrongs, mismatch, 0), wrongs->len) : word_of(needs_size);
    return true;
}

static bool name_sample(sorter *self, const mismatch *sample, cause_word *word) {
    g_auto(op_case) cell = {0};
    case_isolate(&cell, self->c, slot_of(self, sample), sample->index);
    if (self->long_cell_seen && case_work(&cell) > SHORT_CELL) {
        *word = word_of(needs_size);
        return true;
    }
    outcome alone = run_past_confirmed_mistakes(self->rerun, &cell, self->confirmed);
    if (alone == OUTCOME_FAIL) {
        return name_by_cell(self, &cell, word);
    }
    if (alone == OUTCOME_SKIP || rerunner_is_recorded(self->rerun)) {
        *word = symptom_of(self, &cell, sample, 1);
        return true;
    }
    self->position = self->position != NULL ? self->position : position_need(self->rerun, self->c, self->confirmed);
    *word = word_of(self->position);
    return true;
}

/* The last sample is named apart from the rest, since a wrong tail hides behind any other fault. */
static bool sort_group(sorter *self) {
    mismatch samples[FINDING_SAMPLES];
    int count = pick_samples(self, samples);
    cause_word first;
    cause_word last;
    if (count == 0) {
        return true;
    }
    if (!name_sample(self, &samples[0], &first) || (count > 1 && !name_sample(self, &samples[count - 1], &last))) {
        return false;
    }
    file_group(self, first.text, count > 1 ? samples[count - 1].index : -1, last.text);
    return true;
}

void regroup_wrong_values(rerunner *rerun, const op_case *c, GArray *mismatches, const verdict *unkeyed,
                          verdict *sorted) {
    sorter self = {.rerun = rerun, .c = c, .pending = mismatches, .sorted = sorted};
    bool cut_short = unkeyed->cut_short;
    const finding *end = unkeyed->findings + unkeyed->finding_count;
    prober_init(&self.probing, rerun, c);
    for (self.group = unkeyed->findings; self.group < end; self.group++) {
        for (int number = 0;
             self.group->kind == KIND_WRONG_VALUE && (number = find_confirmed_mistake(&self)) != NO_MISTAKE;) {
            adopt_confirmed_mistake(&self, number);
        }
    }
    for (self.group = unkeyed->findings; self.group < end; self.group++) {
        while (self.group->kind == KIND_WRONG_VALUE && !sort_group(&self)) {
        }
    }
    for (int i = 0; i < sorted->finding_count; i++) {
        value_finding_describe(c, &sorted->findings[i], cut_short);
    }
    wrong_element_release(&self.clue);
    prober_release(&self.probing);
}
