#include "oracles/swiglu_mx_quant/tile_screen.h"

#include "oracles/core/elementary.h"
#include "oracles/swiglu_mx_quant/activation.h"

VECTORISED static void take_sigmoids(double limit, double alpha, int count, tile_estimate *estimate) {
    for (int i = 0; i < count; i++) {
        estimate->values[i] = screen_sigmoid(alpha * clamp_gate(limit, estimate->gates[i]));
    }
}

/* Turns sigmoids into activations. A gate or linear operand that is not finite gives a value that is not. */
VECTORISED static void finish_activations(const activation_setting *setting, const uint32_t *restrict linears,
                                          int count, tile_estimate *restrict estimate) {
    const ieee_format format = *setting->format;
    const double limit = setting->limit;
    const double bias = setting->bias;
    const double most_gate = gate_limit(setting);
    const double cap = activated_gate_cap(setting);
    for (int i = 0; i < count; i++) {
        double w = clamp_linear(limit, ieee_decode(&format, linears[i])) + bias;
        estimate->values[i] = clamp_gate(cap, estimate->values[i] * clamp_gate(most_gate, estimate->gates[i])) * w;
        estimate->rounded[i] = ieee_round(&format, estimate->values[i]);
    }
}

LANEWISE bool rounding_is_in_doubt(const ieee_format *format, double value) {
    return ieee_round_magnitude(format, fabs(value) * (1 - SCREEN_ERROR)) <
           ieee_round_magnitude(format, fabs(value) * (1 + SCREEN_ERROR));
}

VECTORISED static int64_t count_doubts(const ieee_format *restrict format, const double *restrict values, int count) {
    int64_t doubts = 0;
    for (int i = 0; i < count; i++) {
        doubts += rounding_is_in_doubt(format, values[i]);
    }
    return doubts;
}

static void settle_doubts(oracle_workspace *workspace, const activation_setting *setting, const tile_bits *bits,
                          tile_estimate *estimate) {
    const judging_rules exact = {.level = ACCURACY_EXACT};
    int64_t doubts = count_doubts(setting->format, estimate->values, bits->count);
    for (int i = 0; doubts > 0; i++) {
        if (rounding_is_in_doubt(setting->format, estimate->values[i])) {
            const admitted_set *set = activation_decide(workspace, setting, &exact, bits->operands[OPERAND_GATE][i],
                                                        bits->operands[OPERAND_LINEAR][i]);
            estimate->rounded[i] = ieee_round(setting->format, set->exact);
            doubts--;
        }
    }
}

/* Compared as patterns, NaN is above Inf. */
LANEWISE double largest_of(const double *rounded, int step, int count) {
    int64_t largest = 0;
    for (int i = 0; i < count * step; i += step) {
        int64_t magnitude = (int64_t)bits_of_double(fabs(rounded[i]));
        largest = magnitude > largest ? magnitude : largest;
    }
    return double_of_bits((uint64_t)largest);
}

VECTORISED static void find_block_maxima(int scale_count, tile_estimate *estimate) {
    for (int scale = 0; scale < scale_count; scale++) {
        tile_block block = estimate->blocks[scale];
        const double *first = estimate->rounded + (block.count > 0 ? block.first : 0);
        estimate->maxima[scale] = block.step == 1 && block.count == BLOCK_LENGTH
                                      ? largest_of(first, 1, BLOCK_LENGTH)
                                      : largest_of(first, block.step, block.count);
    }
}

void tile_screen_scales(oracle_workspace *workspace, const quant_tiling *tiling, const tile_bits *bits, bool exactly,
                        tile_estimate *estimate) {
    const activation_setting *setting = &tiling->plan->activation;
    ieee_decode_all(setting->format, bits->operands[OPERAND_GATE], bits->count, estimate->gates);
    if (setting->clamped) {
        take_sigmoids(setting->limit, setting->alpha, bits->count, estimate);
    } else {
        workspace_look_up(workspace, TABLE_SIGMOID, setting->dtype, bits->operands[OPERAND_GATE], bits->count,
                          estimate->values);
    }
    finish_activations(setting, bits->operands[OPERAND_LINEAR], bits->count, estimate);
    if (exactly) {
        settle_doubts(workspace, setting, bits, estimate);
    }
    for (int scale = 0; scale < bits->scale_count; scale++) {
        estimate->blocks[scale] = quant_tiling_block(tiling, scale);
    }
    find_block_maxima(bits->scale_count, estimate);
    for (int scale = 0; scale < bits->scale_count; scale++) {
        estimate->scales[scale] = microscaling_scale(&tiling->plan->quantiser, estimate->maxima[scale]);
    }
}

VECTORISED static void quantise_tile(const quantiser *restrict how, const double *restrict multipliers, int count,
                                     tile_estimate *restrict estimate) {
    for (int i = 0; i < count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the blocks cover the tile */
        double scaled = estimate->rounded[i] * multipliers[i];
        estimate->codes[i] = microscaling_code(how, scaled == scaled ? scaled : 0);
    }
}

void tile_screen_codes(const quant_tiling *tiling, const uint32_t *scales, tile_estimate *estimate) {
    double multipliers[TILE_SIZE];
    for (int scale = 0; scale < tiling->scale_count; scale++) {
        tile_block block = estimate->blocks[scale];
        double multiplier = scales[scale] == SCALE_NAN ? NAN : microscaling_multiplier(scales[scale]);
        for (int i = 0; i < block.count; i++) {
            multipliers[block.first + i * block.step] = multiplier;
        }
    }
    quantise_tile(&tiling->plan->quantiser, multipliers, tiling->rows * tiling->columns, estimate);
}

int tile_screen_scale_rule(const tile_estimate *estimate, int scale) {
    if (estimate->blocks[scale].count == 0) {
        return QUANT_PADDING;
    }
    if (estimate->scales[scale] == 0) {
        return estimate->maxima[scale] == 0 ? QUANT_ZERO_BLOCK : QUANT_TINY_BLOCK;
    }
    return estimate->scales[scale] == SCALE_NAN ? QUANT_NON_FINITE_BLOCK : QUANT_SCALE;
}

int tile_screen_code_rule(const tile_estimate *estimate, int scale) {
    int rule = tile_screen_scale_rule(estimate, scale);
    return rule == QUANT_SCALE ? QUANT_CODE : rule;
}
