#include "harness/judge/causes/causes.h"

#include "harness/judge/causes/misreading.h"

enum { LISTED_WRONG = 4096 };

typedef enum { FIT_NONE, FIT_SAMPLES, FIT_WHOLE } fit;

int causes_add(likely_cause causes[CAUSES_MAX], int count, likely_cause cause) {
    int place = 0;
    while (place < count && !g_str_equal(causes[place].name, cause.name)) {
        place++;
    }
    if (place < CAUSES_MAX && (place == count || cause.whole_case > causes[place].whole_case)) {
        causes[place] = cause;
        return MAX(count, place + 1);
    }
    return count;
}

/* Recomputes all of the case, in each form that gives the `polled` mismatches if there are any. */
static fit fit_whole_case(cause_finder *self, const finding *found, mistake_set mistakes, uint8_t background,
                          GArray *polled) {
    g_auto(op_case) modelled = {0};
    fit best = FIT_NONE;
    for (int form = 0; form < form_count_of(self->c->op) && best != FIT_WHOLE; form++) {
        model_choice choice = {mistakes, form};
        if (polled != NULL) {
            g_autoptr(GArray) left = g_array_copy(polled);
            take_modelled(self->c, choice, false, left, NULL);
            if (left->len > 0) {
                continue;
            }
        }
        model_run(&modelled, self->c, choice, background);
        bool holds = true;
        for (int i = 0; i < found->sample_count; i++) {
            uint64_t bits = recorded_element(&modelled, found->slot, found->samples[i].index);
            holds = holds && results_match(self->c, found->slot, bits, found->samples[i].got);
        }
        if (holds && oracle_query_errors_recur(self->query, self->rules, &modelled, self->c)) {
            best = oracle_query_errors_recur(self->query, self->rules, self->c, &modelled) ? FIT_WHOLE : FIT_SAMPLES;
        }
    }
    return best;
}

static void model_listed(op_case *result, const op_case *c, const void *number) {
    model_run(result, c, (model_choice){MISTAKE_BIT(*(const int *)number), 0}, 0);
}

static fit fit_mistake(cause_finder *self, const finding *found, wrong_element *cells, int number) {
    const op_case *c = self->c;
    const mistake *tried = &op_triage_of(c->op)->mistakes[number];
    bool too_large = case_work(c) > LARGEST_MODELLED;
    if (tried->in_whole_case != NULL) {
        if (too_large || !tried->in_whole_case(c) || fit_whole_case(self, found, 0, 0, NULL) != FIT_NONE) {
            return FIT_NONE;
        }
        /* What a target leaves unwritten holds our prefill, or in a dump most often zeros. */
        fit prefilled = fit_whole_case(self, found, MISTAKE_BIT(number), FIRST_PREFILL, NULL);
        fit cleared = prefilled == FIT_WHOLE ? FIT_NONE : fit_whole_case(self, found, MISTAKE_BIT(number), 0, NULL);
        return MAX(prefilled, cleared);
    }
    bool fits = found->kind == KIND_WRONG_VALUE;
    for (int i = 0; i < found->sample_count && fits; i++) {
        fits = mistake_fits(self, &cells[i], number);
    }
    /* The mistake in the key was tried on other values already. */
    fits = fits && (g_str_equal(tried->name, found->detail) || !cause_is_refuted(self, found, model_listed, &number));
    if (!fits || too_large) {
        return fits ? FIT_SAMPLES : FIT_NONE;
    }
    if (found->sample_count < CONVINCING_SAMPLES && mistake_is_chance(self, found->slot, number)) {
        return FIT_NONE;
    }
    g_autoptr(GArray) wrong =
        oracle_query_list_wrong(self->query, self->rules, c, found->slot, LISTED_WRONG, &(int64_t){0});
    g_autoptr(GArray) polled = mismatches_poll(wrong);
    return fit_whole_case(self, found, MISTAKE_BIT(number), 0, polled) == FIT_WHOLE ? FIT_WHOLE : FIT_SAMPLES;
}

/* A mistake that gives the whole case leaves no room for one that gives a part. The one in the key comes first, since
 * it was tried on other values too. */
static int rank_causes(likely_cause *causes, int count, const char *keyed) {
    bool any_whole = false;
    for (int i = 0; i < count; i++) {
        any_whole = any_whole || causes[i].whole_case;
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
        likely_cause cause = causes[i];
        if (cause.whole_case == any_whole) {
            int place = g_str_equal(cause.name, keyed) ? 0 : kept;
            memmove(&causes[place + 1], &causes[place], (size_t)(kept++ - place) * sizeof cause);
            causes[place] = cause;
        }
    }
    return kept;
}

int causes_find(const op_case *c, const finding *found, const judging_rules *rules, const live_target *live,
                likely_cause causes[CAUSES_MAX]) {
    const struct op_triage *triage = op_triage_of(c->op);
    if (!finding_is_of_element(found) || triage->model == NULL || !case_has_recordings(c)) {
        return 0;
    }
    g_autoptr(oracle_query) query = oracle_query_create();
    cause_finder self = {.rules = rules, .query = query, .c = c, .live = live};
    g_autofree wrong_element *cells = g_new0(wrong_element, FINDING_SAMPLES);
    finding sampled = *found;
    sampled.sample_count = MAX(found->sample_count, 1);
    for (int i = 0; i < sampled.sample_count; i++) {
        int64_t index = found->sample_count > 0 ? found->samples[i].index : found->index;
        sampled.samples[i] = (finding_sample){.index = index, .got = recorded_element(c, found->slot, index)};
        wrong_element_set(&cells[i], c, found->slot, index, sampled.samples[i].got);
    }
    int count = 0;
    for (int number = 0; number < triage->mistake_count; number++) {
        const mistake *tried = &triage->mistakes[number];
        bool settled = count > 0 && causes[count - 1].whole_case && g_str_equal(causes[count - 1].name, tried->name);
        fit reached = settled ? FIT_NONE : fit_mistake(&self, &sampled, cells, number);
        if (reached != FIT_NONE) {
            count =
                causes_add(causes, count, (likely_cause){tried->name, tried->description, reached == FIT_WHOLE, false});
        }
    }
    for (int i = 0; i < sampled.sample_count; i++) {
        wrong_element_release(&cells[i]);
    }
    if (found->kind == KIND_WRONG_VALUE && triage->add_causes != NULL) {
        count = triage->add_causes(&self, found, causes, count);
    }
    count = rank_causes(causes, offset_cuts_add(&self, &sampled, causes, count), found->detail);
    if (count == 0 || !causes[0].whole_case) {
        count = rank_causes(causes, altered_inputs_add(&self, &sampled, causes, count), found->detail);
    }
    return count;
}
