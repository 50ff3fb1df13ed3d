#include "benchmarks/oracle/agreement.h"

#include "benchmarks/oracle/awkward.h"

#include <stdlib.h>
#include <string.h>

const agreement_subject agreement_subjects[AGREEMENT_SUBJECTS] = {
    {"AddExample", awkward_add_example, 3},
    {"Xlog1py", awkward_xlog1py, 3},
    {"MaximumGrad", awkward_maximum_grad, 3},
    {"SwigluMxQuant", awkward_swiglu_mx_quant, 8},
};

typedef struct {
    const opfuzz_tensor *tensor;
    int64_t index;
    int range_count;
    pattern_range ranges[EXPLANATION_MAX_RANGES];
} element_edges;

/* Puts a result on an edge, one step inside it, or one step outside. */
static void move_to_edge(const element_edges *element, bool outside) {
    if (element->range_count > 0) {
        pattern_range range = element->ranges[draw_below(element->range_count)];
        int inward = outside ? -1 : range.low < range.high && draw_below(3) == 0;
        specimen_set(element->tensor, element->index, draw_below(2) ? range.low + inward : range.high - inward);
    }
}

/* The last output goes first, so that codes get their edges under a scale that is itself on an edge. */
static int64_t find_edges(const specimen *self, oracle_workspace *workspace, const judging_rules *rules,
                          element_edges *elements) {
    int64_t count = 0;
    for (int output = CALL_MAX_OUTPUTS - 1; output >= 0; output--) {
        const opfuzz_tensor *tensor = self->call.outputs[output];
        for (int64_t index = 0; tensor != NULL && index < self->oracle->specified(&self->call, output); index++) {
            element_explanation explanation;
            self->oracle->explain(workspace, &self->call, rules, output, index, &explanation);
            element_edges *element = &elements[count++];
            *element = (element_edges){.tensor = tensor, .index = index, .range_count = explanation.range_count};
            memcpy(element->ranges, explanation.ranges, sizeof explanation.ranges);
            move_to_edge(element, false);
        }
    }
    return count;
}

static bool same_outcome(const specimen_outcome *a, const specimen_outcome *b) {
    bool same = a->tally.mismatches == b->tally.mismatches && a->tally.judged == b->tally.judged &&
                a->tally.rules_reached == b->tally.rules_reached && a->tally.worst_ulps == b->tally.worst_ulps;
    for (int rule = 0; rule < ORACLE_MAX_RULES; rule++) {
        same &= a->tally.worst_margin[rule] == b->tally.worst_margin[rule];
    }
    for (int64_t i = 0; same && i < a->tally.mismatches; i++) {
        const mismatch *x = &a->found[i];
        const mismatch *y = &b->found[i];
        same = x->output == y->output && x->index == y->index && x->rule == y->rule && x->wanted == y->wanted;
    }
    return same;
}

static void probe(const specimen *self, oracle_workspace *workspace, judging_rules rules, agreement_count *count) {
    specimen_outcome screened;
    specimen_outcome plain;
    specimen_judge(self, workspace, rules, &screened);
    rules.no_screen = true;
    int64_t mismatches = specimen_judge(self, workspace, rules, &plain);
    for (int64_t i = 0; i < mismatches; i++) {
        count->rejected += plain.found[i].output == 0;
    }
    count->elements += self->oracle->specified(&self->call, 0);
    count->disagreements += screened.tally.audit_failed || !same_outcome(&screened, &plain);
}

void agreement_run(const agreement_subject *subject, oracle_workspace *workspace, int64_t wanted,
                   agreement_count *count) {
    element_edges *elements = malloc(OUTCOME_KEPT * sizeof *elements);
    while (count->elements < wanted) {
        specimen self;
        subject->draw(&self);
        judging_rules rules = awkward_rules();
        int64_t element_count = find_edges(&self, workspace, &rules, elements);
        count->sets += self.oracle->specified(&self.call, 0);
        for (int round = 0; round < AGREEMENT_PROBES; round++) {
            probe(&self, workspace, rules, count);
            for (int64_t i = 0; i < element_count; i++) {
                move_to_edge(&elements[i], draw_below(subject->outside_one_in) == 0);
            }
        }
        specimen_close(&self);
    }
    free(elements);
}
