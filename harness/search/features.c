#include "harness/search/features.h"

#include "harness/case/limits.h"
#include "harness/search/op_search.h"
#include "harness/search/pick.h"
#include "harness/search/traits.h"
#include "harness/search/values/palette.h"

#include <math.h>

enum {
    /* A larger case earns its size alone: every corpus entry is run again at each start and merge. */
    DETAILED_UP_TO = 1 << 13,
    SAMPLED_VALUES = 16,
    MARGIN_STEPS = 12,
};

enum {
    FAMILY_SKIPPED,
    FAMILY_INVALID,
    FAMILY_SIZE,
    FAMILY_DTYPE,
    FAMILY_RANK,
    FAMILY_TAIL,
    FAMILY_LAYOUT,
    FAMILY_LAYOUT_PAIR,
    FAMILY_LAYOUT_DTYPE,
    FAMILY_BROADCAST,
    FAMILY_VALUE,
    FAMILY_VALUE_PAIR,
    FAMILY_LAST_VALUE,
    FAMILY_RULE,
    FAMILY_MARGIN,
    FAMILY_ULPS,
    FAMILY_WIDTH,
};

void feature_add(const feature_sink *sink, int family, int64_t first, int64_t second, int64_t third) {
    uint64_t key = (uint64_t)family << 48 ^ (uint64_t)first << 32 ^ (uint64_t)second << 16 ^ (uint64_t)third;
    sink->hit((uint32_t)(random_mix(key + sink->salt) % FEATURE_COUNT));
}

int feature_extent_class(int64_t extent) {
    if (extent < 8) {
        return extent > 1;
    }
    return 2 + 2 * ((extent > 32) + (extent > 256)) + (extent % (extent > 32 ? 32 : 8) != 0);
}

/* Whether the last axis is stretched, and how often the pattern changes from axis to axis. */
static int classify_broadcast(const operand *tensor, const operand *whole) {
    int changes = 0;
    int innermost = -1;
    int previous = -1;
    for (int depth = 1; depth <= whole->rank; depth++) {
        if (whole->shape[whole->rank - depth] != 1) {
            int stretched = depth > tensor->rank || tensor->shape[tensor->rank - depth] == 1;
            innermost = innermost < 0 ? stretched : innermost;
            changes += previous >= 0 && stretched != previous;
            previous = stretched;
        }
    }
    return 2 * MIN(changes, 3) + (innermost > 0);
}

static void collect_structure(const op_case *c, const feature_sink *sink) {
    const operand *first = &c->operands[0];
    const operand *output = &c->operands[c->op->input_count];
    bool broadcasts = op_search_of(c->op)->broadcasts;
    operand whole;
    operand_set_broadcast_shape(&whole, c->operands, broadcasts ? c->op->input_count : 1);
    int row = feature_extent_class(whole.rank > 0 ? whole.shape[whole.rank - 1] : 1);
    bool plain = true;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        if (tensor->absent) {
            continue;
        }
        stride_class shape = operand_stride_class(tensor);
        int pattern = broadcasts ? classify_broadcast(tensor, &whole) : 0;
        plain = plain && shape <= STRIDES_SHIFTED && pattern == 0;
        feature_add(sink, FAMILY_DTYPE, slot, tensor->dtype, first->dtype);
        feature_add(sink, FAMILY_LAYOUT, slot, shape, row / 2);
        feature_add(sink, FAMILY_BROADCAST, slot, pattern, (row > 3) + 2 * (tensor->rank < whole.rank));
    }
    feature_add(sink, FAMILY_RANK, whole.rank, plain, operand_count(output) == 0);
    feature_add(sink, FAMILY_TAIL, first->dtype, plain, row);
    feature_add(sink, FAMILY_LAYOUT_PAIR, operand_stride_class(first), operand_stride_class(output), 0);
    feature_add(sink, FAMILY_LAYOUT_DTYPE, operand_stride_class(first), dtype_size(first->dtype), 0);
}

/* 0 to 6: zero, subnormal or minus one, under one or negative, ordinary, huge, infinite or an end, NaN. */
static int classify_value(const dtype_info *info, uint64_t bits) {
    uint64_t magnitude = bits & ~palette_sign_bit(info);
    if (info->family != DTYPE_FLOAT) {
        return bits == 0 ? 0 : bits - info->largest <= 1 ? 5 : 2 + (bits == magnitude);
    }
    if (magnitude > info->largest) {
        return 5 + (magnitude > info->largest + 1);
    }
    int field = (int)(magnitude >> info->mantissa_bits);
    return (magnitude > 0) + (field > 0) + (field >= info->bias) + (field >= 2 * info->bias - 1);
}

static void collect_values(const op_case *c, const feature_sink *sink) {
    int previous[SAMPLED_VALUES] = {0};
    for (int slot = 0; op_search_is_data(c->op, slot); slot++) {
        const operand *tensor = &c->operands[slot];
        const dtype_info *info = dtype_describe(tensor->dtype);
        int64_t stored = operand_stored_count(tensor);
        uint64_t tail[SAMPLED_VALUES];
        int count = (int)MIN(stored, SAMPLED_VALUES);
        fill_expand(&tensor->elements, tensor->dtype, stored - count, count, tail);
        for (int back = 0; back < count; back++) {
            uint64_t bits = bits_load(tail, (info->bits + 7) / 8, count - 1 - back);
            int value = classify_value(info, bits);
            feature_add(sink, FAMILY_VALUE, slot, tensor->dtype, 2 * value + (bits >= palette_sign_bit(info)));
            feature_add(sink, FAMILY_VALUE_PAIR, slot, previous[back], value);
            if (back == 0) {
                feature_add(sink, FAMILY_LAST_VALUE, slot, value, feature_extent_class(stored) / 2);
            }
            previous[back] = value;
        }
    }
}

/* Even steps over most of the way, and then ever finer ones toward the edge. */
static int margin_step(float margin) {
    if (margin < 0.875F) {
        return (int)(MAX(margin, 0) * MARGIN_STEPS);
    }
    return margin < 1 ? MARGIN_STEPS + MIN(-ilogbf(1 - margin), 7) : 2 * MARGIN_STEPS;
}

static void collect_results(const op_case *c, const judging_tally *tally, const feature_sink *sink) {
    opfuzz_dtype dtype = c->operands[0].dtype;
    for (uint32_t left = tally->rules_reached; left != 0; left &= left - 1) {
        int rule = __builtin_ctz(left);
        feature_add(sink, FAMILY_RULE, rule, dtype, tally->judged == 1 ? 0 : 1 + (tally->judged > 32));
        feature_add(sink, FAMILY_MARGIN, rule, dtype, margin_step(tally->worst_margin[rule]));
    }
    /* A result that is not correctly rounded is a sign of an approximation, whose worst point is worth climbing to. */
    double excess = tally->worst_ulps - 0.5;
    if (excess > 0) {
        feature_add(sink, FAMILY_ULPS, dtype, (int64_t)(3 * log2(CLAMP(excess, 0x1p-6, 8)) + 18), 0);
    }
}

/* A formula's sets widen with the length of its sums. Each size of case earns a feature for every class from that of
 * its median width up, so only a narrower case than any before is new. */
static void collect_widths(const judging_tally *tally, int64_t work, const feature_sink *sink) {
    int64_t narrower = 0;
    for (int width = 0; width < WIDTH_CLASSES; width++) {
        narrower += tally->widths[width];
        if (2 * narrower > tally->judged + tally->open) {
            feature_add(sink, FAMILY_WIDTH, MIN(floor_log2(work + 1), 17) / 2, width, 0);
        }
    }
}

void features_collect(const op_case *c, const verdict *result, void (*hit)(uint32_t feature)) {
    feature_sink sink = {hit, random_mix((uint64_t)c->op->number + 1)};
    if (result->outcome == OUTCOME_SKIP) {
        feature_add(&sink, FAMILY_SKIPPED, 0, 0, 0);
        return;
    }
    if (!result->valid) {
        feature_add(&sink, FAMILY_INVALID, g_str_hash(result->reason) % UINT16_MAX, 0, 0);
        return;
    }
    int64_t work = case_work(c);
    /* Where anything passes nothing was checked, so such a case earns nothing for its form or its values. */
    if (result->tally.open > 0 && result->tally.judged == 0) {
        return;
    }
    collect_widths(&result->tally, work, &sink);
    if (work > DETAILED_UP_TO) {
        feature_add(&sink, FAMILY_SIZE, MIN(floor_log2(work), 17), 0, 0);
        return;
    }
    feature_add(&sink, FAMILY_SIZE, floor_log2(work + 1) / 2, c->operands[0].dtype, 1);
    collect_structure(c, &sink);
    collect_values(c, &sink);
    collect_results(c, &result->tally, &sink);
    if (op_search_of(c->op)->features != NULL) {
        op_search_of(c->op)->features(c, &(feature_sink){hit, random_mix(sink.salt)});
    }
}
