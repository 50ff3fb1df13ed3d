#include "harness/report/explain/element.h"

#include "harness/case/memory/view.h"
#include "harness/case/scalar.h"
#include "harness/report/explain/steps.h"

#include <math.h>

static json_t *place_text(const op_case *c, int slot, int64_t index) {
    return json_sprintf("%s%s", c->op->operands[slot].name, operand_format_index(&c->operands[slot], index).text);
}

static json_t *value_text(opfuzz_dtype dtype, uint64_t bits) {
    return json_string(scalar_format_with_bits(dtype, bits).text);
}

static json_t *band_text(opfuzz_dtype dtype, uint64_t lowest, uint64_t highest) {
    if (lowest == highest) {
        return value_text(dtype, lowest);
    }
    return json_sprintf("%s to %s", scalar_format_with_bits(dtype, lowest).text,
                        scalar_format_with_bits(dtype, highest).text);
}

static json_t *explain_sources(const op_case *c, const element_explanation *explanation) {
    json_t *sources = json_array();
    for (const element_source *source = explanation->sources; source < explanation->sources + explanation->source_count;
         source++) {
        json_array_append_new(sources, json_pack("{s:o, s:o}", "place", place_text(c, source->input, source->index),
                                                 "value", value_text(c->operands[source->input].dtype, source->bits)));
    }
    return sources;
}

static json_t *explain_member(const op_case *c, int code_slot, const block_member *member) {
    opfuzz_dtype dtype = c->operands[code_slot].dtype;
    json_t *band = member->lowest < member->highest ? json_sprintf("%.7g to %.7g", member->lowest, member->highest)
                                                    : json_sprintf("%.7g", member->lowest);
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:b}", "place", place_text(c, code_slot, member->index), "activation",
                     json_sprintf("%.9g", member->exact), "admitted_activations", band, "code",
                     value_text(dtype, member->code), "exact_code", value_text(dtype, member->exact_code), "admitted",
                     member->admitted);
}

/* An operator with blocks has the codes as its first output and the scales as its second. */
static json_t *explain_block(const op_case *c, const element_explanation *explanation) {
    int code_slot = c->op->input_count;
    opfuzz_dtype scale_dtype = c->operands[code_slot + 1].dtype;
    json_t *members = json_array();
    for (int i = 0; i < explanation->block.count; i++) {
        json_array_append_new(members, explain_member(c, code_slot, &explanation->block.members[i]));
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "scale_place",
                     place_text(c, code_slot + 1, explanation->block.scale_index), "scale",
                     value_text(scale_dtype, explanation->block.scale), "admitted_scales",
                     band_text(scale_dtype, explanation->block.lowest_scale, explanation->block.highest_scale),
                     "maximum", json_sprintf("%.9g", explanation->block.maximum), "members", members);
}

json_t *element_explain(const survey *surveyed, int slot, int64_t index) {
    const op_case *c = surveyed->c;
    opfuzz_dtype dtype = c->operands[slot].dtype;
    element_explanation explanation = {0};
    c->op->oracle->explain(surveyed->workspace, arena_call(surveyed->recorded), surveyed->rules,
                           slot - c->op->input_count, index, &explanation);
    json_t *element = json_pack("{s:o, s:I, s:b, s:s, s:s}", "place", place_text(c, slot, index), "index",
                                (json_int_t)index, "admitted", explanation.admitted, "rule",
                                c->op->oracle->rules[explanation.rule], "reason", explanation.reason);
    json_object_set_new(element, "inputs", explain_sources(c, &explanation));
    json_object_set_new(element, "input_count", json_integer(explanation.source_total));
    json_object_set_new(element, "exact", json_string(explanation.exact));
    json_object_set_new(element, "rounded", value_text(dtype, explanation.wanted));
    json_object_set_new(element, "band", band_text(dtype, explanation.lowest, explanation.highest));
    json_object_set_new(element, "also_admitted", json_string(explanation.extras));
    json_object_set_new(element, "result", value_text(dtype, explanation.got));
    json_object_set_new(element, "ulps", isfinite(explanation.ulps) ? json_real(explanation.ulps) : json_null());
    json_object_set_new(element, "steps", steps_explain(surveyed, slot, index));
    if (explanation.block.count > 0) {
        json_object_set_new(element, "block", explain_block(c, &explanation));
    }
    return element;
}

json_t *element_value(const survey *surveyed, int slot, int64_t index) {
    const output_survey *output = &surveyed->outputs[slot - surveyed->c->op->input_count];
    return value_text(output->view->dtype, view_load(output->view, index));
}
