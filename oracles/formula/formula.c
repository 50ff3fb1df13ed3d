/* The oracle of every formula operator. */
#include "oracles/formula/judge/explain.h"
#include "oracles/formula/judge/quantised.h"

_Static_assert((int)FORMULA_MAX_INPUTS <= CALL_MAX_INPUTS && (int)FORMULA_MAX_OUTPUTS <= CALL_MAX_OUTPUTS,
               "a call holds any formula's tensors");

static const char *const rule_names[RULE_COUNT] = {
    "ordinary", "zero", "underflow", "overflow", "infinite", "nan", "may-be-nan", "integer", "scale", "code", "open",
};

static opfuzz_status validate(const op_call *call, const char **why) {
    const formula_graph *graph = call->context;
    const opfuzz_tensor *tensors[FORMULA_MAX_INPUTS + FORMULA_MAX_OUTPUTS];
    for (int i = 0; i < graph->input_count + graph->output_count; i++) {
        tensors[i] = i < graph->input_count ? call->inputs[i] : call->outputs[i - graph->input_count];
    }
    formula_binding binding;
    opfuzz_status status = oracle_check_tensors(tensors, graph->input_count + graph->output_count, why);
    status = status == OPFUZZ_OK ? formula_bind(&binding, call, why) : status;
    if (status != OPFUZZ_OK) {
        return status;
    }
    for (int i = 0; i < graph->output_count && status == OPFUZZ_OK; i++) {
        if (call->outputs[i]->dtype != binding.output_dtypes[i]) {
            status = oracle_refuse(why, "an output does not have the dtype that the formula gives");
        } else if (!oracle_has_shape(call->outputs[i], &binding.output_shapes[i])) {
            status = oracle_refuse(why, "an output does not have the shape that the formula gives");
        }
    }
    formula_binding_release(&binding);
    return status;
}

static int64_t specified(const op_call *call, int output) {
    return oracle_elements(call->outputs[output]);
}

static void compute(oracle_workspace *workspace, const op_call *call) {
    (void)workspace;
    const judging_rules rules = {0};
    set_finder finder;
    traversal outputs[FORMULA_MAX_OUTPUTS];
    finder_open(&finder, call, &rules);
    finder_open_outputs(&finder, outputs);
    for (int output = 0; output < finder.binding.graph->output_count; output++) {
        formula_op op = finder.binding.variant->steps[finder.binding.variant->results[output]].op;
        output_rule rule = finder_output_rule(&finder, output);
        int64_t count = op == STEP_MX_CODES ? 0 : specified(call, output);
        for (int64_t index = 0; index < count; index++) {
            if (op == STEP_MX_SCALES) {
                quantised_compute(&finder, output, index, outputs);
            } else {
                uint64_t bits = number_encode(rule.dtype, finder_value(&finder, rule.step, index, rule.dtype));
                traversal_write_wide(&outputs[output], index, 1, &bits);
            }
        }
    }
    finder_close(&finder);
}

static void judge(oracle_workspace *workspace, const op_call *call, const judging_rules *rules,
                  mismatch_handler on_mismatch, void *context, judging_tally *tally) {
    judge_context session = judge_context_open(workspace, rules, on_mismatch, context, tally);
    formula_judge(&session, call);
}

/* A code is given in units of the target's scale, and a scale as the power of two that it stands for. */
static double estimate_quantised(set_finder *finder, traversal *outputs, int output, int64_t index) {
    block_place place = quantised_place(&finder->binding, output, index);
    if (output == place.codes_output) {
        uint32_t scale = (uint32_t)traversal_get(&outputs[place.scales_output], place.scale_index);
        double value = finder_value(finder, place.source, index, OPFUZZ_FLOAT32);
        return scale == SCALE_NAN ? NAN : value * microscaling_multiplier(scale);
    }
    double values[BLOCK_LENGTH];
    quantised_values(finder, &place, values);
    uint32_t scale = quantised_bits(&place, values, output, index);
    return scale == SCALE_NAN ? NAN : 1 / microscaling_multiplier(scale);
}

/* The magnitude is that of the first input, at the same place in the cell. */
static void estimate(oracle_workspace *workspace, const op_call *call, int output, element_estimate *estimates) {
    (void)workspace;
    const judging_rules rules = {0};
    set_finder finder;
    traversal outputs[FORMULA_MAX_OUTPUTS];
    traversal input;
    cell_view view;
    finder_open(&finder, call, &rules);
    finder_open_outputs(&finder, outputs);
    const formula_binding *binding = &finder.binding;
    formula_view_input(binding, call, 0, &view);
    traversal_open(&input, &view.tensor);
    int result = binding->variant->results[output];
    int64_t size = binding->steps[result].size;
    int core_rank = binding->graph->inputs[0]->core_rank;
    int64_t input_size = oracle_product(view.shape + view.tensor.rank - core_rank, core_rank);
    int64_t inputs = oracle_elements(&view.tensor);
    output_rule rule = finder_output_rule(&finder, output);
    for (int64_t index = 0, count = specified(call, output); index < count; index++) {
        element_estimate *entry = &estimates[formula_output_index(binding, output, index)];
        entry->exact = binding->variant->steps[result].op >= STEP_MX_CODES
                           ? estimate_quantised(&finder, outputs, output, index)
                           : finder_value(&finder, rule.step, index, OPFUZZ_FLOAT32);
        uint64_t bits =
            inputs > 0 ? traversal_get(&input, (index / size * input_size + index % size % input_size) % inputs) : 0;
        entry->input_magnitude = fabs(number_decode(view.tensor.dtype, bits));
    }
    finder_close(&finder);
}

const oracle formula_oracle = {rule_names, RULE_COUNT, validate, specified, compute, judge, formula_explain, estimate};
