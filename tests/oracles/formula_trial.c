/* formula-trial: lets formula_random.py put the formula oracle to the test. Each line of input is a JSON object with a
 * graph of one output, the rules, dense inputs and candidate outputs, as bit patterns. Each line of output lists, for
 * every candidate, the elements that fail. It also says where the oracle disagrees with itself. */
#include "benchmarks/oracle/specimen.h"
#include "oracles/formula/judge/sets.h"
#include "oracles/formula/probe.h"

#include <stdlib.h>

static int64_t integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static void fill(const opfuzz_tensor *tensor, const json_t *bits) {
    for (size_t i = 0; i < json_array_size(bits); i++) {
        specimen_set(tensor, (int64_t)i, (uint64_t)json_integer_value(json_array_get(bits, i)));
    }
}

static void read_input(specimen *self, int input, const json_t *json) {
    const json_t *extents = json_object_get(json, "shape");
    oracle_shape shape = {.rank = (int)json_array_size(extents)};
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.extents[axis] = json_integer_value(json_array_get(extents, axis));
    }
    fill(specimen_input(self, input, (opfuzz_dtype)integer_at(json, "dtype"), shape), json_object_get(json, "bits"));
}

static bool note_failure(void *list, const mismatch *found) {
    json_array_append_new(list, json_integer(found->index));
    return true;
}

static json_t *failures(const specimen *self, oracle_workspace *workspace, judging_rules rules, judging_tally *tally) {
    json_t *list = json_array();
    formula_oracle.judge(workspace, &self->call, &rules, note_failure, list, tally);
    return list;
}

static bool lies_inside(value_bounds inner, value_bounds outer) {
    bool values = inner.low > inner.high ||
                  (bits_of_double(signed_lesser(inner.low, outer.low)) == bits_of_double(outer.low) &&
                   bits_of_double(signed_greater(inner.high, outer.high)) == bits_of_double(outer.high));
    return values && (inner.flags & ~outer.flags) == 0;
}

/* At every step, the screen's interval must lie inside MPFR's for kernels, and around it for exact values. */
static void compare_engines(const specimen *self, const judging_rules *rules, json_t *faults) {
    set_finder finder;
    finder_open(&finder, &self->call, rules);
    for (int step = 0; step < finder.binding.variant->step_count; step++) {
        const formula_step *own = &finder.binding.variant->steps[step];
        int64_t count = own->used ? finder.binding.steps[step].size * (own->batched ? finder.binding.cells : 1) : 0;
        for (int kind = 0; kind < ENCLOSURE_KINDS; kind++) {
            for (int64_t i = 0; i < count && json_array_size(faults) == 0; i++) {
                value_bounds screen = finder_bounds(&finder, (enclosure_kind)kind, BY_SCREEN, step, i);
                value_bounds mpfr = finder_bounds(&finder, (enclosure_kind)kind, BY_MPFR, step, i);
                if (!(kind == ENCLOSE_SOUND_KERNELS ? lies_inside(screen, mpfr) : lies_inside(mpfr, screen))) {
                    json_array_append_new(
                        faults, json_sprintf("enclosure %d, step %d, element %d: screen [%a, %a] %d, MPFR [%a, %a] %d",
                                             kind, step, (int)i, screen.low, screen.high, (int)screen.flags, mpfr.low,
                                             mpfr.high, (int)mpfr.flags));
                }
            }
        }
    }
    finder_close(&finder);
}

static bool lists(const element_explanation *explanation, uint64_t bits) {
    bool listed = false;
    for (int i = 0; i < explanation->range_count; i++) {
        listed |= bits >= explanation->ranges[i].low && bits <= explanation->ranges[i].high;
    }
    return listed;
}

/* The patterns next to the ends of one element's band get the verdict that its explanation lists. */
static void try_edges(const specimen *self, oracle_workspace *workspace, const judging_rules *rules, json_t *faults) {
    const opfuzz_tensor *output = self->call.outputs[0];
    int64_t index = draw_below((int)oracle_elements(output));
    element_explanation explanation;
    formula_oracle.explain(workspace, &self->call, rules, 0, index, &explanation);
    for (int i = 0; i < 6; i++) {
        specimen_set(output, index, (i < 3 ? explanation.lowest : explanation.highest) + i % 3 - 1);
        judging_tally tally;
        json_t *wrong = failures(self, workspace, *rules, &tally);
        if ((tally.mismatches == 0) != lists(&explanation, oracle_element(output, index))) {
            json_array_append_new(faults, json_sprintf("element %d is not judged as it is explained", (int)index));
        }
        json_decref(wrong);
    }
}

static json_t *own_results(specimen *self, oracle_workspace *workspace, const judging_rules *rules, json_t *faults) {
    const opfuzz_tensor *output = self->call.outputs[0];
    judging_tally tally;
    formula_probe *probe = formula_probe_create(&self->call, &(probe_setting){.float32 = true});
    for (int64_t i = 0; i < oracle_elements(output); i++) {
        specimen_set(output, i, formula_probe_output(probe, 0, i));
    }
    formula_probe_destroy(probe);
    json_t *probed = failures(self, workspace, *rules, &tally);
    formula_oracle.compute(workspace, &self->call);
    json_t *computed = failures(self, workspace, *rules, &tally);
    if (tally.mismatches == 0) {
        try_edges(self, workspace, rules, faults);
    }
    return json_pack("{sosososIsI}", "probed", probed, "computed", computed, "faults", faults, "open",
                     (json_int_t)tally.open, "judged", (json_int_t)tally.judged);
}

static json_t *try_case(specimen *self, oracle_workspace *workspace, const json_t *trial) {
    judging_rules rules = {.level = (accuracy_level)integer_at(trial, "level"),
                           .ulps = (double)integer_at(trial, "ulps"),
                           .flush_subnormals = json_is_true(json_object_get(trial, "flush"))};
    json_t *faults = json_array();
    compare_engines(self, &rules, faults);
    json_t *answer = own_results(self, workspace, &rules, faults);
    json_t *verdicts = json_object();
    const char *name;
    json_t *bits;
    json_object_foreach(json_object_get(trial, "candidates"), name, bits) {
        judging_tally tally;
        fill(self->call.outputs[0], bits);
        json_object_set_new(verdicts, name, failures(self, workspace, rules, &tally));
    }
    json_object_set_new(answer, "failures", verdicts);
    return answer;
}

int main(void) {
    oracle_workspace *workspace = oracle_workspace_create();
    for (json_t *trial; (trial = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL)) != NULL; json_decref(trial)) {
        char message[FORMULA_MESSAGE];
        formula_graph *graph = formula_graph_read(json_object_get(trial, "graph"), message);
        specimen self;
        specimen_open(&self, &formula_oracle);
        self.call.context = graph;
        for (int i = 0; graph != NULL && i < graph->input_count; i++) {
            read_input(&self, i, json_array_get(json_object_get(trial, "inputs"), i));
        }
        json_t *answer = graph == NULL                   ? json_pack("{ss}", "refused", message)
                         : specimen_infer_outputs(&self) ? try_case(&self, workspace, trial)
                                                         : json_pack("{ss}", "refused", "it does not bind");
        json_dumpf(answer, stdout, JSON_COMPACT);
        puts("");
        fflush(stdout);
        json_decref(answer);
        specimen_close(&self);
        formula_graph_destroy(graph);
    }
    oracle_workspace_destroy(workspace);
    return 0;
}
