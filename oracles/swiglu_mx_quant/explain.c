#include "oracles/swiglu_mx_quant/explain.h"

#include "oracles/core/explanation.h"
#include "oracles/swiglu_mx_quant/activation.h"
#include "oracles/swiglu_mx_quant/tile_trial.h"

#include <stdio.h>

static const char *const reasons[QUANT_RULES] = {
    [QUANT_CODE] =
        "a code is its activation, rounded to the dtype of x, divided by the block's scale and rounded again",
    [QUANT_SCALE] = "a scale is the power of two that scale_alg takes from the block's largest rounded activation",
    [QUANT_PADDING] = "this entry pads an odd number of blocks, and must be 0",
    [QUANT_NON_FINITE_BLOCK] = "a block with an infinite or NaN activation has scale 255, and every code 0",
    [QUANT_ZERO_BLOCK] = "a block of zeros has scale 0, and each code keeps the sign of its zero",
    [QUANT_TINY_BLOCK] = "the block is so small that it has the least scale, 0, which stands for 2^-127",
};

static block_member describe_member(const tile_trial *trial, int scale, const block_evidence *block, int i) {
    const quant_plan *plan = trial->tiling.plan;
    const ieee_format *format = plan->activation.format;
    const admitted_set *set = &block->sets[i];
    const ordinal_span *band = admitted_band(set, format);
    return (block_member){
        .index = quant_tiling_index(&trial->tiling, tile_trial_place(trial, scale, i)),
        .exact = set->exact,
        .lowest = band != NULL ? ieee_decode(format, ieee_at_ordinal(format, band->low)) : NAN,
        .highest = band != NULL ? ieee_decode(format, ieee_at_ordinal(format, band->high)) : NAN,
        .code = block->codes[i],
        .exact_code = block_code(plan, block->scale, ieee_round(format, set->exact)),
    };
}

static void add_operands(const quant_plan *plan, int64_t index, element_explanation *explanation) {
    explanation_add_source(explanation, plan->call, 0, quant_plan_source(plan, OPERAND_GATE, index));
    explanation_add_source(explanation, plan->call, 0, quant_plan_source(plan, OPERAND_LINEAR, index));
}

static void explain_code(const tile_trial *trial, int scale, const block_evidence *block, const block_verdict *verdict,
                         int i, element_explanation *explanation) {
    const quant_plan *plan = trial->tiling.plan;
    const block_member *member = &explanation->block.members[i];
    explanation->rule = tile_screen_code_rule(&trial->estimate, scale);
    explanation->admitted = member->admitted;
    explanation->got = member->code;
    explanation->wanted = member->admitted ? member->exact_code : verdict->wanted_codes[i];
    explanation->lowest = block_code(plan, block->scale, member->lowest);
    explanation->highest = block_code(plan, block->scale, member->highest);
    int place = tile_trial_place(trial, scale, i);
    real_bounds bounds =
        activation_bounds(trial->workspace, &plan->activation, trial->rules, trial->bits->operands[OPERAND_GATE][place],
                          trial->bits->operands[OPERAND_LINEAR][place]);
    explanation_write_exact(explanation, &bounds);
    explanation_add_reason(explanation, "%s", reasons[explanation->rule]);
    if (!member->admitted && explanation->wanted != member->exact_code) {
        explanation_add_reason(explanation, "the target's scale is right only if this activation rounds the other way");
    }
    explanation_list_extras(explanation, plan->activation.format, &block->sets[i]);
    if (explanation->extras[0] != '\0') {
        size_t used = strlen(explanation->extras);
        snprintf(explanation->extras + used, sizeof explanation->extras - used, " as the activation");
    }
    add_operands(plan, member->index, explanation);
    bool admitted[UINT8_MAX + 1];
    block_list_codes(plan, trial->rules, block, i, admitted);
    for (uint32_t code = 0; code <= UINT8_MAX; code++) {
        if (admitted[code]) {
            explanation_add_range(explanation, code, code);
        }
    }
}

static void explain_scale(const tile_trial *trial, int scale, const block_verdict *verdict,
                          element_explanation *explanation) {
    explanation->rule = tile_screen_scale_rule(&trial->estimate, scale);
    explanation->admitted = !verdict->scale_is_wrong;
    explanation->got = explanation->block.scale;
    uint32_t wanted = microscaling_scale(&trial->tiling.plan->quantiser, explanation->block.maximum);
    explanation->wanted = wanted;
    explanation->lowest = explanation->block.lowest_scale;
    explanation->highest = explanation->block.highest_scale;
    snprintf(explanation->exact, sizeof explanation->exact, "%.17g",
             wanted == SCALE_NAN ? NAN : 1 / microscaling_multiplier(wanted));
    explanation_add_reason(explanation, "%s", reasons[explanation->rule]);
}

void quant_explain(oracle_workspace *workspace, const quant_plan *plan, const judging_rules *rules, int output,
                   int64_t index, element_explanation *explanation) {
    tile_trial trial;
    tile_bits bits;
    tile_trial_open(&trial, workspace, plan, rules);
    int scale = quant_tiling_find(&trial.tiling, output, index);
    quant_tiling_read_operands(&trial.tiling, &bits);
    quant_tiling_read_outputs(&trial.tiling, &bits);
    tile_trial_screen(&trial, &bits);
    block_evidence block;
    block_verdict verdict;
    tile_trial_evidence(&trial, scale, true, &block);
    block_passes(plan, rules, &block, &verdict);

    *explanation = (element_explanation){.ulps = NAN, .source_total = 2 * (int64_t)block.count};
    explanation->block.count = block.count;
    explanation->block.scale_index = trial.tiling.first_scale + scale;
    explanation->block.scale = block.scale;
    explanation->block.maximum = block_maximum(plan, &block);
    block_scale_range(plan, &block, &explanation->block.lowest_scale, &explanation->block.highest_scale);
    int largest = 0;
    for (int i = 0; i < block.count; i++) {
        block_member *member = &explanation->block.members[i];
        *member = describe_member(&trial, scale, &block, i);
        member->admitted = (verdict.wrong_codes >> i & 1) == 0;
        largest = isnan(member->exact) || fabs(member->exact) > fabs(block.sets[largest].exact) ? i : largest;
        if (output == OUTPUT_CODES && member->index == index) {
            explain_code(&trial, scale, &block, &verdict, i, explanation);
        }
    }
    if (output == OUTPUT_SCALES) {
        explain_scale(&trial, scale, &verdict, explanation);
        for (uint64_t code = explanation->block.lowest_scale; code <= explanation->block.highest_scale; code++) {
            if (block_admits_scale(plan, &block, (uint32_t)code)) {
                explanation_add_range(explanation, code, code);
            }
        }
    }
    if (block.count > 0) {
        add_operands(plan, explanation->block.members[largest].index, explanation);
    }
}
