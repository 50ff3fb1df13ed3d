/* The scale and the code both grow with an activation's magnitude. So a scale is reached if every element can stay at
 * or under some ceiling, and one element, the witness, can also rise to some threshold. Magnitudes are compared as bit
 * patterns of the dtype of x. */
#include "oracles/swiglu_mx_quant/block.h"

#include <stdlib.h>

/* The finite magnitudes from `low` to `high`; none if low > high. */
typedef struct {
    int32_t low;
    int32_t high;
} magnitudes;

static int32_t largest_finite(const quant_plan *plan) {
    return (int32_t)plan->activation.format->infinity - 1;
}

static double value_of(const quant_plan *plan, bool negative, int32_t magnitude) {
    const ieee_format *format = plan->activation.format;
    return ieee_decode(format, (uint32_t)magnitude | (negative ? format->sign : 0));
}

static magnitudes part_of(ordinal_span span, bool negative, magnitudes within) {
    magnitudes part = negative ? (magnitudes){-1 - span.high, -1 - span.low} : (magnitudes){span.low, span.high};
    return (magnitudes){part.low > within.low ? part.low : within.low,
                        part.high < within.high ? part.high : within.high};
}

/* The least and greatest magnitude of one sign that a set holds within some limits. */
static magnitudes extent_of(const admitted_set *set, bool negative, magnitudes within) {
    magnitudes extent = {INT32_MAX, -1};
    for (int i = 0; i < set->count; i++) {
        magnitudes part = part_of(set->spans[i], negative, within);
        if (part.low <= part.high) {
            extent.low = part.low < extent.low ? part.low : extent.low;
            extent.high = part.high > extent.high ? part.high : extent.high;
        }
    }
    return extent;
}

static bool has_any(const admitted_set *set, magnitudes within) {
    return extent_of(set, false, within).high >= 0 || extent_of(set, true, within).high >= 0;
}

/* The greatest magnitude whose scale is not above `scale`, or -1. */
static int32_t ceiling_of(const quant_plan *plan, int64_t scale) {
    int32_t low = -1;
    for (int32_t high = largest_finite(plan); low < high;) {
        int32_t middle = high - (high - low) / 2;
        if (microscaling_scale(&plan->quantiser, value_of(plan, false, middle)) <= scale) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

uint32_t block_code(const quant_plan *plan, uint32_t scale, double activation) {
    if (scale == SCALE_NAN || isnan(activation)) {
        return 0;
    }
    return microscaling_code(&plan->quantiser, activation * microscaling_multiplier(scale));
}

/* The vendor multiplies in bfloat16, where a product up to 2^-134 is lost before "floor" sees it. A flushing multiplier
 * loses any subnormal product. */
static bool product_may_vanish(const quant_plan *plan, const judging_rules *rules, double product) {
    return (plan->activation.dtype == OPFUZZ_BFLOAT16 && product <= 0x1p-134) ||
           (rules->flush_subnormals && product < BINARY32_MIN_NORMAL);
}

/* The greatest admitted magnitude up to `ceiling` that gives an element's code, or -1. */
static int32_t best_choice(const quant_plan *plan, const judging_rules *rules, const block_evidence *block, int member,
                           int32_t ceiling) {
    const admitted_set *set = &block->sets[member];
    uint32_t code = block->codes[member];
    uint32_t sign = plan->quantiser.format.sign;
    bool negative = (code & sign) != 0;
    int32_t best = -1;
    for (int i = 0; i < set->count; i++) {
        magnitudes part = part_of(set->spans[i], negative, (magnitudes){0, ceiling});
        if (part.low > part.high) {
            continue;
        }
        while (part.low < part.high) {
            int32_t middle = part.high - (part.high - part.low) / 2;
            if (block_code(plan, block->scale, value_of(plan, negative, middle)) <= code) {
                part.low = middle;
            } else {
                part.high = middle - 1;
            }
        }
        double choice = value_of(plan, negative, part.low);
        bool vanishes =
            code == sign && product_may_vanish(plan, rules, -choice * microscaling_multiplier(block->scale));
        if ((vanishes || block_code(plan, block->scale, choice) == code) && part.low > best) {
            best = part.low;
        }
    }
    return best;
}

/* Under scale_alg 0 the vendor turns a block of bfloat16 subnormals into signed zeros. */
static bool is_flushed_block(const quant_plan *plan, const block_evidence *block) {
    if (block->scale != 0 || plan->quantiser.rounds_scale_up || plan->activation.dtype != OPFUZZ_BFLOAT16) {
        return false;
    }
    const magnitudes subnormals = {0, (1 << plan->activation.format->fraction_bits) - 1};
    for (int i = 0; i < block->count; i++) {
        uint32_t code = block->codes[i];
        if ((code & ~plan->quantiser.format.sign) != 0 || extent_of(&block->sets[i], code != 0, subnormals).high < 0) {
            return false;
        }
    }
    return true;
}

static void judge_non_finite(const block_evidence *block, block_verdict *verdict) {
    verdict->scale_is_wrong = true;
    for (int i = 0; i < block->count; i++) {
        verdict->scale_is_wrong &= !block->sets[i].nan;
        verdict->wrong_codes |= (uint32_t)(block->codes[i] != 0) << i;
        verdict->wanted_codes[i] = 0;
    }
}

/* An element that can be the witness of a scale, or -1 if that scale is out of reach. */
static int find_witness(const block_evidence *block, magnitudes maxima) {
    int witness = -1;
    for (int i = 0; i < block->count; i++) {
        if (!has_any(&block->sets[i], (magnitudes){0, maxima.high})) {
            return -1;
        }
        witness = witness < 0 && has_any(&block->sets[i], maxima) ? i : witness;
    }
    return witness;
}

/* The code of the admitted activation that is nearest to the correctly rounded one, among the magnitudes that the
 * scale allows. There must be one. */
static uint32_t wanted_code(const quant_plan *plan, const block_evidence *block, int member, magnitudes within) {
    const ieee_format *format = plan->activation.format;
    const admitted_set *set = &block->sets[member];
    int32_t rounded = ieee_ordinal(format, ieee_encode(format, set->exact));
    int64_t nearest = INT64_MAX / 2;
    for (int i = 0; i < 2 * set->count; i++) {
        bool negative = i % 2 != 0;
        magnitudes part = part_of(set->spans[i / 2], negative, within);
        ordinal_span span =
            negative ? (ordinal_span){-1 - part.high, -1 - part.low} : (ordinal_span){part.low, part.high};
        int32_t choice = rounded < span.low ? span.low : rounded > span.high ? span.high : rounded;
        if (part.low <= part.high && llabs((int64_t)choice - rounded) < llabs(nearest - rounded)) {
            nearest = choice;
        }
    }
    return block_code(plan, block->scale, ieee_decode(format, ieee_at_ordinal(format, (int32_t)nearest)));
}

static void judge_finite(const quant_plan *plan, const judging_rules *rules, const block_evidence *block,
                         block_verdict *verdict) {
    const magnitudes maxima = {ceiling_of(plan, (int64_t)block->scale - 1) + 1, ceiling_of(plan, block->scale)};
    int witness = find_witness(block, maxima);
    verdict->scale_is_wrong = witness < 0;
    const magnitudes allowed = {0, witness < 0 ? largest_finite(plan) : maxima.high};
    bool witnessed = false;
    for (int i = 0; i < block->count; i++) {
        int32_t choice = best_choice(plan, rules, block, i, allowed.high);
        witnessed |= choice >= maxima.low;
        /* An activation that cannot be finite has no code under this scale: the scale takes the blame. */
        if (choice < 0 && has_any(&block->sets[i], allowed)) {
            verdict->wrong_codes |= 1U << i;
            verdict->wanted_codes[i] = wanted_code(plan, block, i, allowed);
        }
    }
    /* The scale needs an element to have rounded up, and every code says that none did. */
    if (witness >= 0 && !witnessed && verdict->wrong_codes == 0) {
        verdict->wrong_codes = 1U << witness;
        verdict->wanted_codes[witness] = wanted_code(plan, block, witness, maxima);
    }
}

double block_maximum(const quant_plan *plan, const block_evidence *block) {
    double maximum = 0;
    for (int i = 0; i < block->count; i++) {
        double size = fabs(ieee_round(plan->activation.format, block->sets[i].exact));
        maximum = greater(lesser(size, INFINITY), maximum);
    }
    return maximum;
}

bool block_passes(const quant_plan *plan, const judging_rules *rules, const block_evidence *block,
                  block_verdict *verdict) {
    verdict->scale_is_wrong = block->count == 0 && block->scale != 0;
    verdict->wrong_codes = 0;
    if (block->count > 0 && block->scale == SCALE_NAN) {
        judge_non_finite(block, verdict);
    } else if (block->count > 0 && !is_flushed_block(plan, block)) {
        judge_finite(plan, rules, block, verdict);
    }
    if (!verdict->scale_is_wrong && verdict->wrong_codes == 0) {
        return true;
    }
    verdict->wanted_scale = microscaling_scale(&plan->quantiser, block_maximum(plan, block));
    return false;
}

bool block_admits_scale(const quant_plan *plan, const block_evidence *block, uint32_t scale) {
    if (block->count == 0) {
        return scale == 0;
    }
    if (scale == SCALE_NAN) {
        block_verdict verdict = {0};
        judge_non_finite(block, &verdict);
        return !verdict.scale_is_wrong;
    }
    return find_witness(block, (magnitudes){ceiling_of(plan, (int64_t)scale - 1) + 1, ceiling_of(plan, scale)}) >= 0;
}

void block_list_codes(const quant_plan *plan, const judging_rules *rules, const block_evidence *block, int member,
                      bool admitted[UINT8_MAX + 1]) {
    uint32_t sign = plan->quantiser.format.sign;
    int32_t ceiling = ceiling_of(plan, block->scale);
    const magnitudes subnormals = {0, (1 << plan->activation.format->fraction_bits) - 1};
    block_evidence choice = *block;
    for (int i = 0; i < block->count; i++) {
        choice.codes[i] = extent_of(&block->sets[i], false, subnormals).high >= 0 ? 0 : sign;
    }
    for (uint32_t code = 0; code <= UINT8_MAX; code++) {
        choice.codes[member] = code;
        admitted[code] = block->scale == SCALE_NAN
                             ? code == 0
                             : code < 2 * sign && (is_flushed_block(plan, &choice) ||
                                                   best_choice(plan, rules, &choice, member, ceiling) >= 0);
    }
}

void block_scale_range(const quant_plan *plan, const block_evidence *block, uint64_t *lowest, uint64_t *highest) {
    const magnitudes finite = {0, largest_finite(plan)};
    double least_maximum = 0;
    double greatest_maximum = 0;
    for (int i = 0; i < block->count; i++) {
        double least = INFINITY;
        greatest_maximum = block->sets[i].nan ? INFINITY : greatest_maximum;
        for (int negative = 0; negative < 2; negative++) {
            magnitudes extent = extent_of(&block->sets[i], negative, finite);
            if (extent.high >= 0) {
                least = lesser(value_of(plan, false, extent.low), least);
                greatest_maximum = greater(value_of(plan, false, extent.high), greatest_maximum);
            }
        }
        least_maximum = greater(least, least_maximum);
    }
    *lowest = microscaling_scale(&plan->quantiser, least_maximum);
    *highest = microscaling_scale(&plan->quantiser, greatest_maximum);
}
