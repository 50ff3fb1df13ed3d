#include "harness/judge/causes/causes.h"

#include "harness/judge/causes/miswrite.h"
#include "harness/judge/causes/spot_check.h"
#include "harness/judge/causes/wrong_element.h"
#include "harness/judge/cut.h"
#include "harness/judge/trial.h"

/* With fewer samples than this, a match may be chance, so the rest of the case must not speak against it. */
enum { CONVINCING_SAMPLES = 3, LARGEST_MODELLED = 1 << 28, LARGEST_MISWRITTEN = 1 << 20 };

static const judging_rules default_rules = {0};

typedef enum { FIT_NONE, FIT_SAMPLES, FIT_WHOLE } fit;

typedef struct {
    const op_case *c;
    const finding *found;
    oracle_query *query;
    int sample_count;
    finding_sample samples[FINDING_SAMPLES];
    wrong_element cells[FINDING_SAMPLES];
    GPtrArray *spots; /* NULL until they are needed */
    op_case modelled;
    likely_cause *causes;
    int cause_count;
} inquiry;

static bool holds_samples(const inquiry *self, const op_case *modelled) {
    for (int i = 0; i < self->sample_count; i++) {
        const finding_sample *sample = &self->samples[i];
        int slot = self->found->slot;
        if (!results_match(self->c, slot, recorded_element(modelled, slot, sample->index), sample->got)) {
            return false;
        }
    }
    return true;
}

/* Weighs the outputs in `modelled`, whose inputs may have been misread, against the recordings. */
static fit weigh(inquiry *self) {
    op_case *modelled = &self->modelled;
    if (!holds_samples(self, modelled)) {
        return FIT_NONE;
    }
    if (oracle_query_errs_alike(self->query, &default_rules, modelled, self->c)) {
        return FIT_WHOLE;
    }
    return oracle_query_errors_recur(self->query, &default_rules, modelled, self->c) ? FIT_SAMPLES : FIT_NONE;
}

/* Whether recomputing the whole case could tell more than the samples have. Only for mistakes that show in a cell. */
static bool deserves_whole_case(inquiry *self, model_choice choice) {
    if (self->spots == NULL) {
        self->spots = spots_create(self->query, &default_rules, self->c, self->found->slot);
    }
    spot_verdict spots = spots_check(self->spots, self->query, &default_rules, choice);
    return spots == SPOTS_MAY_FIT || (spots == SPOTS_FIT_PART && self->sample_count < CONVINCING_SAMPLES);
}

static fit fit_whole_case(inquiry *self, const op_case *inputs, mistake_set mistakes, uint8_t background) {
    const struct op_triage *triage = op_triage_of(self->c->op);
    bool shows_in_cells = mistakes != 0 && triage->mistakes[__builtin_ctzll(mistakes)].in_whole_case == NULL;
    fit best = FIT_NONE;
    for (int form = 0; form < form_count_of(self->c->op) && best != FIT_WHOLE; form++) {
        if (shows_in_cells && !deserves_whole_case(self, (model_choice){mistakes, form})) {
            continue;
        }
        model_run(&self->modelled, inputs, (model_choice){mistakes, form}, background);
        for (int slot = 0; inputs != self->c && slot < self->c->op->input_count; slot++) {
            operand_copy(&self->modelled.operands[slot], &self->c->operands[slot]);
        }
        fit reached = weigh(self);
        best = MAX(best, reached);
    }
    return best;
}

/* Once every sample's cell has matched. */
static fit confirm(inquiry *self, const op_case *inputs, mistake_set mistakes) {
    if (case_work(self->c) > LARGEST_MODELLED) {
        return FIT_SAMPLES;
    }
    fit reached = fit_whole_case(self, inputs, mistakes, 0);
    return reached == FIT_NONE && self->sample_count >= CONVINCING_SAMPLES ? FIT_SAMPLES : reached;
}

static fit fit_mistake(inquiry *self, int number) {
    const mistake *tried = &op_triage_of(self->c->op)->mistakes[number];
    if (tried->in_whole_case != NULL) {
        if (!tried->in_whole_case(self->c) || case_work(self->c) > LARGEST_MODELLED ||
            fit_whole_case(self, self->c, 0, 0) != FIT_NONE) {
            return FIT_NONE;
        }
        /* What a target leaves unwritten holds our prefill, or in a dump most often zeros. */
        fit prefilled = fit_whole_case(self, self->c, MISTAKE_BIT(number), FIRST_PREFILL);
        fit cleared = prefilled == FIT_WHOLE ? FIT_NONE : fit_whole_case(self, self->c, MISTAKE_BIT(number), 0);
        return MAX(prefilled, cleared);
    }
    bool fits = self->found->kind == KIND_WRONG_VALUE;
    for (int i = 0; i < self->sample_count && fits; i++) {
        fits = wrong_element_fits(&self->cells[i], self->query, &default_rules, MISTAKE_BIT(number));
    }
    return fits ? confirm(self, self->c, MISTAKE_BIT(number)) : FIT_NONE;
}

static bool misread_cell_fits(inquiry *self, const misreading *way, const op_case *numbered, const arena *memory,
                              int sample) {
    wrong_element *cell = &self->cells[sample];
    g_auto(op_case) misread = {0};
    case_isolate(&misread, numbered, self->found->slot, self->samples[sample].index);
    misreading_read(way, &misread, self->c, memory);
    for (int form = 0; form < form_count_of(self->c->op); form++) {
        model_run(&cell->modelled, &misread, (model_choice){0, form}, 0);
        for (int slot = 0; slot < self->c->op->input_count; slot++) {
            operand_copy(&cell->modelled.operands[slot], &cell->cell.operands[slot]);
        }
        if (wrong_element_matches(cell, self->query, &default_rules, form)) {
            return true;
        }
    }
    return false;
}

static fit fit_misreading(inquiry *self, const misreading *way, const arena *memory) {
    g_auto(op_case) numbered = {0};
    misreading_number(way, &numbered, self->c);
    for (int i = 0; i < self->sample_count; i++) {
        if (!misread_cell_fits(self, way, &numbered, memory, i)) {
            return FIT_NONE;
        }
    }
    if (case_work(self->c) <= LARGEST_MODELLED) {
        misreading_read(way, &numbered, self->c, memory);
    }
    return confirm(self, &numbered, 0);
}

static likely_cause *listed(inquiry *self, const char *name) {
    for (int i = 0; i < self->cause_count; i++) {
        if (g_str_equal(self->causes[i].name, name)) {
            return &self->causes[i];
        }
    }
    return NULL;
}

static bool is_settled(inquiry *self, const mistake *tried) {
    const likely_cause *entry = listed(self, tried->name);
    return entry != NULL && entry->whole_case;
}

static void note(inquiry *self, const mistake *tried, fit reached) {
    likely_cause *entry = listed(self, tried->name);
    if (reached == FIT_NONE || (entry != NULL && reached != FIT_WHOLE) ||
        (entry == NULL && self->cause_count == CAUSES_MAX)) {
        return;
    }
    entry = entry != NULL ? entry : &self->causes[self->cause_count++];
    *entry = (likely_cause){tried->name, tried->description, reached == FIT_WHOLE, false};
}

static void try_misreadings(inquiry *self) {
    static const mistake cuts[] = {
        {"index-cut-to-16-bits", "an index cut to 16 bits: the offset of an input's element wraps", NULL},
        {"index-cut-to-32-bits", "an index cut to 32 bits: the offset of an input's element wraps", NULL},
    };
    g_autoptr(GArray) ways = misreadings_of(self->c, 0, self->c->op->input_count);
    g_autoptr(arena) memory = arena_create();
    if (ways->len == 0 || !arena_place(memory, self->c, ARENA_RECORDED, NULL)) {
        return;
    }
    for (guint i = 0; i < ways->len; i++) {
        const misreading *way = &g_array_index(ways, misreading, i);
        if (!is_settled(self, &cuts[way->bits == 32])) {
            note(self, &cuts[way->bits == 32], fit_misreading(self, way, memory));
        }
    }
}

static bool miswrite_fits(inquiry *self, const misreading *way, uint8_t background) {
    if (!miswrite_is_possible(way, self->c, background)) {
        return false;
    }
    for (int form = 0; form < form_count_of(self->c->op); form++) {
        model_run(&self->modelled, self->c, (model_choice){0, form}, background);
        miswrite_apply(way, &self->modelled, background);
        if (weigh(self) == FIT_WHOLE) {
            return true;
        }
    }
    return false;
}

/* Any fault that skips an element leaves it as this one does, so only the whole case convinces. */
static void try_miswrites(inquiry *self) {
    static const mistake cuts[] = {
        {"index-cut-to-16-bits", "an index cut to 16 bits: the offset of an output's element wraps", NULL},
        {"index-cut-to-32-bits", "an index cut to 32 bits: the offset of an output's element wraps", NULL},
    };
    g_autoptr(GArray) ways = misreadings_of(self->c, self->c->op->input_count, self->c->op->operand_count);
    for (guint i = 0; i < ways->len; i++) {
        const misreading *way = &g_array_index(ways, misreading, i);
        if (!is_settled(self, &cuts[way->bits == 32]) &&
            (miswrite_fits(self, way, FIRST_PREFILL) || miswrite_fits(self, way, 0))) {
            note(self, &cuts[way->bits == 32], FIT_WHOLE);
        }
    }
}

/* A mistake that gives the whole case leaves no room for one that gives a part. The one in the key comes first, since
 * it was tried on other values too. */
static int rank_causes(inquiry *self) {
    bool any_whole = false;
    for (int i = 0; i < self->cause_count; i++) {
        any_whole = any_whole || self->causes[i].whole_case;
    }
    int count = 0;
    for (int i = 0; i < self->cause_count; i++) {
        likely_cause cause = self->causes[i];
        if (cause.whole_case == any_whole) {
            int place = g_str_equal(cause.name, self->found->detail) ? 0 : count;
            memmove(&self->causes[place + 1], &self->causes[place], (size_t)(count++ - place) * sizeof cause);
            self->causes[place] = cause;
        }
    }
    return count;
}

static void collect_samples(inquiry *self) {
    const finding *found = self->found;
    self->sample_count = MAX(found->sample_count, 1);
    for (int i = 0; i < self->sample_count; i++) {
        int64_t index = found->sample_count > 0 ? found->samples[i].index : found->index;
        self->samples[i] = (finding_sample){.index = index, .got = recorded_element(self->c, found->slot, index)};
        wrong_element_collect(&self->cells[i], self->c, found->slot, index, self->samples[i].got);
    }
}

int causes_find(const op_case *c, const finding *found, likely_cause causes[CAUSES_MAX]) {
    const struct op_triage *triage = op_triage_of(c->op);
    if ((found->kind != KIND_WRONG_VALUE && found->kind != KIND_UNWRITTEN) || triage->model == NULL ||
        !case_has_recordings(c)) {
        return 0;
    }
    g_autoptr(oracle_query) query = oracle_query_create();
    inquiry self = {.c = c, .found = found, .query = query, .causes = causes};
    collect_samples(&self);
    for (int number = 0; number < triage->mistake_count; number++) {
        if (!is_settled(&self, &triage->mistakes[number])) {
            note(&self, &triage->mistakes[number], fit_mistake(&self, number));
        }
    }
    if (found->kind == KIND_WRONG_VALUE && triage->add_causes != NULL) {
        self.cause_count = triage->add_causes(c, found, causes, self.cause_count);
    }
    if (found->kind == KIND_WRONG_VALUE) {
        try_misreadings(&self);
    }
    if (case_work(c) <= LARGEST_MISWRITTEN) {
        try_miswrites(&self);
    }
    for (int i = 0; i < self.sample_count; i++) {
        wrong_element_release(&self.cells[i]);
    }
    case_release(&self.modelled);
    g_clear_pointer(&self.spots, g_ptr_array_unref);
    return rank_causes(&self);
}
