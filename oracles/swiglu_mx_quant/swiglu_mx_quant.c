/* SwigluMxQuant: SwiGLU rounded to the dtype of x, then quantised in blocks of 32 that share a power-of-two scale. */
#include "oracles/swiglu_mx_quant/explain.h"
#include "oracles/swiglu_mx_quant/judge.h"
#include "oracles/swiglu_mx_quant/tile_screen.h"

static const char *const rule_names[QUANT_RULES] = {"code",       "scale",     "padding", "non-finite-block",
                                                    "zero-block", "tiny-block"};

static opfuzz_status validate(const op_call *call, const char **why) {
    quant_plan plan;
    return quant_plan_make(&plan, call, why);
}

static void plan_valid_call(quant_plan *plan, const op_call *call) {
    const char *why;
    quant_plan_make(plan, call, &why);
}

static int64_t specified(const op_call *call, int output) {
    quant_plan plan;
    plan_valid_call(&plan, call);
    return quant_plan_written(&plan, output);
}

static void compute(oracle_workspace *workspace, const op_call *call) {
    quant_plan plan;
    quant_tiling tiling;
    plan_valid_call(&plan, call);
    quant_tiling_open(&tiling, &plan);
    while (quant_tiling_next(&tiling)) {
        tile_bits bits;
        tile_estimate tile;
        quant_tiling_read_operands(&tiling, &bits);
        tile_screen_scales(workspace, &tiling, &bits, true, &tile);
        tile_screen_codes(&tiling, tile.scales, &tile);
        memcpy(bits.codes, tile.codes, bits.count * sizeof *bits.codes);
        memcpy(bits.scales, tile.scales, bits.scale_count * sizeof *bits.scales);
        quant_tiling_write_outputs(&tiling, &bits);
    }
}

static void judge(oracle_workspace *workspace, const op_call *call, const judging_rules *rules,
                  mismatch_handler on_mismatch, void *context, judging_tally *tally) {
    quant_plan plan;
    plan_valid_call(&plan, call);
    judge_context session = judge_context_open(workspace, rules, on_mismatch, context, tally);
    quant_judge(&session, &plan);
}

static void explain(oracle_workspace *workspace, const op_call *call, const judging_rules *rules, int output,
                    int64_t index, element_explanation *result) {
    quant_plan plan;
    plan_valid_call(&plan, call);
    quant_explain(workspace, &plan, rules, output, index, result);
}

static double multiplier_or_nan(uint32_t scale) {
    return scale == SCALE_NAN ? NAN : microscaling_multiplier(scale);
}

static void estimate(oracle_workspace *workspace, const op_call *call, int output, element_estimate *estimates) {
    quant_plan plan;
    quant_tiling tiling;
    plan_valid_call(&plan, call);
    quant_tiling_open(&tiling, &plan);
    while (quant_tiling_next(&tiling)) {
        tile_bits bits;
        tile_estimate tile;
        quant_tiling_read_operands(&tiling, &bits);
        quant_tiling_read_outputs(&tiling, &bits);
        tile_screen_scales(workspace, &tiling, &bits, false, &tile);
        for (int scale = 0; scale < tiling.scale_count; scale++) {
            tile_block block = tile.blocks[scale];
            if (output == OUTPUT_SCALES) {
                estimates[tiling.first_scale + scale] =
                    (element_estimate){1 / multiplier_or_nan(tile.scales[scale]), tile.maxima[scale]};
            }
            for (int i = 0; output == OUTPUT_CODES && i < block.count; i++) {
                int place = block.first + i * block.step;
                estimates[quant_tiling_index(&tiling, place)] = (element_estimate){
                    tile.values[place] * multiplier_or_nan(bits.scales[scale]), fabs(tile.gates[place])};
            }
        }
    }
}

const oracle swiglu_mx_quant_oracle = {rule_names, QUANT_RULES, validate, specified, compute, judge, explain, estimate};
