/* Orders the giant cases, so that a run that is cut short has crossed as many borders as its time allowed. */
#include "harness/case/limits.h"
#include "harness/search/giant.h"

/* What a kernel may keep in 32 bits. */
enum { WORK, TERMS, AXIS, ROWS, INPUT_ELEMENTS, OUTPUT_ELEMENTS, INPUT_BYTES, OUTPUT_BYTES, MEASURES };

/* A set of borders has bit M for measure M past 2^31, and bit MEASURES + M for it past 2^32. */
enum { PAST_LAUNCH_LIMIT = 1 << 2 * MEASURES, MOST_LAUNCHED_ROWS = 65535 * 1024 };

uint32_t giant_borders(const op_case *c) {
    int64_t sizes[MEASURES] = {[WORK] = case_work(c)};
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        bool output = slot >= c->op->input_count;
        int64_t count = output && !op_output_enabled(c, slot) ? 0 : operand_count(tensor);
        sizes[INPUT_ELEMENTS + output] = MAX(sizes[INPUT_ELEMENTS + output], count);
        sizes[INPUT_BYTES + output] = MAX(sizes[INPUT_BYTES + output], dtype_bytes(tensor->dtype, count));
        sizes[TERMS] = output && count > 0 ? MAX(sizes[TERMS], sizes[WORK] / count) : sizes[TERMS];
        for (int axis = 0; count > 0 && axis < tensor->rank; axis++) {
            sizes[AXIS] = MAX(sizes[AXIS], tensor->shape[axis]);
            sizes[ROWS] = MAX(sizes[ROWS], count / tensor->shape[tensor->rank - 1]);
        }
    }
    uint32_t borders = sizes[ROWS] > MOST_LAUNCHED_ROWS ? PAST_LAUNCH_LIMIT : 0;
    for (int measure = 0; measure < MEASURES; measure++) {
        borders |= (uint32_t)(sizes[measure] > INT32_MAX) << measure | (uint32_t)(sizes[measure] > UINT32_MAX)
                                                                           << (MEASURES + measure);
    }
    return borders;
}

/* Kernels count in elements more often than in bytes, and in signed integers more often than in unsigned ones. */
static int worth(uint32_t borders) {
    uint32_t of_elements = (1U << INPUT_BYTES) - 1;
    uint32_t of_signed = (1U << MEASURES) - 1;
    return __builtin_popcount(borders) + __builtin_popcount(borders & of_signed) +
           __builtin_popcount(borders & (of_elements | of_elements << MEASURES)) +
           __builtin_popcount(borders & of_elements);
}

void giant_order(GArray *giants, int64_t memory_limit) {
    giant_entry *entries = (giant_entry *)giants->data;
    uint32_t crossed[OP_LIMIT] = {0};
    for (guint place = 0; place < giants->len; place++) {
        guint best = place;
        double best_rate = -1;
        for (guint i = place; i < giants->len; i++) {
            /* Of those that cross nothing new, the cheapest goes first. */
            double gain = 1e-3 + worth(entries[i].borders & ~crossed[entries[i].op->number]);
            double rate = memory_limit > 0 && entries[i].bytes > memory_limit ? 0 : gain / entries[i].cost;
            best = rate > best_rate ? i : best;
            best_rate = MAX(rate, best_rate);
        }
        giant_entry chosen = entries[best];
        memmove(&entries[place + 1], &entries[place], (best - place) * sizeof chosen);
        entries[place] = chosen;
        crossed[chosen.op->number] |= chosen.borders;
    }
}
