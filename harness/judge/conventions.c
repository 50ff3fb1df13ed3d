#include "harness/judge/conventions.h"

#include "harness/case/allowances.h"
#include "harness/judge/causes/finder.h"
#include "harness/judge/values.h"

/* Batches grow, since a caller may want only the first mismatch, and each batch may recompute the whole case. */
enum { FIRST_BATCH = 256, LARGEST_BATCH = 1 << 20 };

typedef struct {
    const op_case *c;
    const judging_rules *rules;
    oracle_query *query; /* made when first needed */
    GArray *batch;
    guint batch_size;
    int64_t admitted;
    mismatch_handler on_mismatch;
    void *context;
} convention_filter;

static void filter_release(convention_filter *self) {
    g_clear_pointer(&self->query, oracle_query_destroy);
    g_array_unref(self->batch);
}

static void drop_zero_signs(op_case *cell) {
    for (int slot = 0; slot < cell->op->input_count; slot++) {
        operand *input = &cell->operands[slot];
        operand_list_elements(input);
        for (int64_t i = 0; i < input->elements.count; i++) {
            uint64_t bits = fill_value(&input->elements, i);
            fill_set_value(&input->elements, i, scalar_to_double(input->dtype, bits) == 0 ? 0 : bits);
        }
    }
}

/* What bits alone cannot show, the oracle decides, on a cell for which the definition gives the convention's result. */
static bool is_admitted_restated(convention_filter *self, mistake_set mistakes, const mismatch *wrong) {
    const op_case *c = self->c;
    int slot = c->op->input_count + wrong->output;
    bool signless = (self->rules->conventions & convention_bit("zero-sign-lost")) != 0 &&
                    miss_classify(c->operands[slot].dtype, wrong->got, wrong->wanted) == MISS_ZERO_SIGN;
    if (signless && wrong->got == 0) {
        return true;
    }
    if (!signless && (mistakes == 0 || op_triage_of(c->op)->restate == NULL)) {
        return false;
    }
    g_auto(op_case) cell = {0};
    int64_t index = case_isolate(&cell, c, slot, wrong->index);
    if (signless) {
        drop_zero_signs(&cell);
    }
    if (mistakes != 0 && op_triage_of(c->op)->restate != NULL) {
        op_triage_of(c->op)->restate(&cell, slot, mistakes);
    }
    self->query = self->query != NULL ? self->query : oracle_query_create();
    return oracle_query_admits(self->query, self->rules, &cell, slot, index, wrong->got);
}

/* A target may follow any of the accepted conventions, so every subset is tried, the empty one last. */
static void drop_admitted(convention_filter *self) {
    const struct op_triage *triage = op_triage_of(self->c->op);
    GArray *batch = self->batch;
    mistake_set accepted = 0;
    for (int number = 0; number < triage->mistake_count; number++) {
        bool allowed = (self->rules->conventions & convention_bit(triage->mistakes[number].name)) != 0;
        accepted |= allowed ? MISTAKE_BIT(number) : 0;
    }
    self->admitted += batch->len;
    for (mistake_set mistakes = accepted; batch->len > 0; mistakes = (mistakes - 1) & accepted) {
        for (int form = 0; mistakes != 0 && form < form_count_of(self->c->op); form++) {
            take_modelled(self->c, (model_choice){mistakes, form}, true, batch, NULL);
        }
        guint kept = 0;
        for (guint i = 0; i < batch->len; i++) {
            g_array_index(batch, mismatch, kept) = g_array_index(batch, mismatch, i);
            kept += !is_admitted_restated(self, mistakes, &g_array_index(batch, mismatch, i));
        }
        g_array_set_size(batch, kept);
        if (mistakes == 0) {
            break;
        }
    }
    self->admitted -= batch->len;
}

static bool pass_on(convention_filter *self) {
    bool more = true;
    drop_admitted(self);
    for (guint i = 0; more && i < self->batch->len; i++) {
        more = self->on_mismatch(self->context, &g_array_index(self->batch, mismatch, i));
    }
    g_array_set_size(self->batch, 0);
    self->batch_size = MIN(8 * self->batch_size, LARGEST_BATCH);
    return more;
}

static bool collect(void *context, const mismatch *found) {
    convention_filter *self = context;
    g_array_append_val(self->batch, *found);
    return self->batch->len < self->batch_size || pass_on(self);
}

void conventions_judge(oracle_workspace *workspace, const op_case *c, const op_call *call, const judging_rules *rules,
                       mismatch_handler on_mismatch, void *context, judging_tally *tally) {
    if (rules->conventions == 0) {
        c->op->oracle->judge(workspace, call, rules, on_mismatch, context, tally);
        return;
    }
    convention_filter self = {c,           rules, NULL,        g_array_new(FALSE, FALSE, sizeof(mismatch)),
                              FIRST_BATCH, 0,     on_mismatch, context};
    c->op->oracle->judge(workspace, call, rules, collect, &self, tally);
    pass_on(&self);
    tally->mismatches -= self.admitted;
    filter_release(&self);
}

static bool would_admit(const op_case *c, const judging_rules *rules, const finding *found, const char *name) {
    judging_rules wider = *rules;
    wider.conventions |= convention_bit(name);
    if (wider.conventions == rules->conventions) {
        return false;
    }
    convention_filter self = {.c = c, .rules = &wider, .batch = g_array_new(FALSE, FALSE, sizeof(mismatch))};
    for (const finding_sample *sample = found->samples; sample < found->samples + found->sample_count; sample++) {
        mismatch wrong = {found->slot - c->op->input_count, sample->index, found->rule, sample->got, sample->wanted};
        g_array_append_val(self.batch, wrong);
    }
    drop_admitted(&self);
    filter_release(&self);
    return self.admitted == found->sample_count;
}

void conventions_hint(const op_case *c, const judging_rules *rules, finding *found) {
    const char *name = NULL;
    if (g_str_equal(found->detail, "flushed-subnormals") && !rules->flush_subnormals) {
        name = "flush-subnormals";
    } else if (would_admit(c, rules, found, found->detail)) {
        name = found->detail;
    } else if (found->miss == MISS_ZERO_SIGN && would_admit(c, rules, found, "zero-sign-lost")) {
        name = "zero-sign-lost";
    }
    if (name != NULL) {
        g_autofree char *hint = g_strdup_printf("; if that is meant, --allow %s accepts it", name);
        g_strlcat(found->message, hint, sizeof found->message);
    }
}
