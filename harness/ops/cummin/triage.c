#include "harness/judge/causes/model.h"
#include "harness/judge/cut.h"
#include "harness/ops/cummin/cummin.h"

#include <math.h>

enum {
    FIRST_OF_TIES,
    FIRST_INDEX_ONLY,
    FIRST_NAN,
    FIRST_OF_BOTH,
    NAN_REPLACED,
    NAN_NEVER_TAKEN,
    NAN_SKIPPED,
    NAN_LEFT,
    NAN_SKIPPED_FROM_INFINITY,
    ZEROS_ORDERED,
    COMPARES_FLUSHED,
    VALUES_FLUSHED,
    NAN_REWRITTEN,
    NAN_QUIETED,
    COMPARES_BINARY64,
    COMPARES_BINARY32,
    VALUES_THROUGH_BINARY32,
    WRONG_SIGNEDNESS,
    INDEX_UNSIGNED_16,
    INDEX_SIGNED_16,
    INDEX_UNSIGNED_32,
    INDEX_SIGNED_32,
    INDEX_IN_BINARY32,
    MISTAKE_COUNT
};

static const mistake mistakes[MISTAKE_COUNT] = {
    [FIRST_OF_TIES] = {"first-index-for-last", "first index for last: by the wrong tie rule, the earliest wins", NULL},
    [FIRST_INDEX_ONLY] = {"first-index-for-last", "first index for last: a tie moves the value but not the index",
                          NULL},
    [FIRST_NAN] = {"first-nan-for-last", "first index for last: of several NaNs, the earliest is kept", NULL},
    [FIRST_OF_BOTH] = {"first-index-for-last", "first index for last, among equal values and among NaNs", NULL},
    [NAN_REPLACED] = {"nan-dropped", "NaN dropped: the element after a NaN replaces it", NULL},
    [NAN_NEVER_TAKEN] = {"nan-dropped", "NaN dropped: a plain comparison never takes a NaN, or leaves one", NULL},
    [NAN_SKIPPED] = {"nan-dropped", "NaN dropped: it is passed over, as by fmin", NULL},
    [NAN_LEFT] = {"nan-dropped", "NaN dropped: it never replaces a number, and anything replaces it", NULL},
    [NAN_SKIPPED_FROM_INFINITY] = {"nan-dropped", "NaN dropped: the scan starts from Inf and passes over NaN", NULL},
    [ZEROS_ORDERED] = {"zeros-ordered", "-0 is taken to be less than +0", NULL},
    [COMPARES_FLUSHED] = {"flushed-subnormals", "flushed subnormals: they compare as zero", NULL},
    [VALUES_FLUSHED] = {"flushed-subnormals", "flushed subnormals: they are read and stored as zero", NULL},
    [NAN_REWRITTEN] = {"nan-rewritten", "a NaN comes out as the usual quiet NaN, and should be copied", NULL},
    [NAN_QUIETED] = {"nan-rewritten", "a signalling NaN comes out quiet, and should be copied", NULL},
    [COMPARES_BINARY64] = {"narrow-comparison", "values are compared in binary64, which merges neighbours", NULL},
    [COMPARES_BINARY32] = {"narrow-comparison", "values are compared in binary32, which merges neighbours", NULL},
    [VALUES_THROUGH_BINARY32] = {"narrow-comparison", "values pass through binary32, which rounds them", NULL},
    [WRONG_SIGNEDNESS] = {"wrong-signedness", "signed integers are compared as unsigned, or the reverse", NULL},
    [INDEX_UNSIGNED_16] = {"index-cut-to-16-bits", "an index cut to 16 bits: the running index wraps at 2^16", NULL},
    [INDEX_SIGNED_16] = {"index-cut-to-16-bits", "an index cut to 16 bits: the running index wraps at 2^15", NULL},
    [INDEX_UNSIGNED_32] = {"index-cut-to-32-bits", "an index cut to 32 bits: the running index wraps at 2^32", NULL},
    [INDEX_SIGNED_32] = {"index-cut-to-32-bits", "an index cut to 32 bits: the running index wraps at 2^31", NULL},
    [INDEX_IN_BINARY32] = {"index-in-float", "the running index is held in binary32, which is exact to 2^24", NULL},
};

/* -1 for a scalar. */
static int scan_axis(const op_case *c) {
    int64_t dim = c->attrs[CUMMIN_DIM].integer;
    int rank = c->operands[CUMMIN_SELF].rank;
    return rank == 0 ? -1 : (int)(dim < 0 ? dim + rank : dim);
}

/* An element as the scan sees it. Long double holds every int64. */
typedef struct {
    uint64_t bits;
    long double value;
} element;

static element read_element(opfuzz_dtype dtype, uint64_t bits, model_choice choice) {
    const dtype_info *info = dtype_describe(dtype);
    long double value = 0;
    if (info->family == DTYPE_FLOAT) {
        bool flush = makes(choice, COMPARES_FLUSHED) || makes(choice, VALUES_FLUSHED);
        value = flushed(dtype, scalar_to_double(dtype, bits), flush);
        bool rewritten = isnan(value) ? makes(choice, NAN_REWRITTEN) : makes(choice, VALUES_FLUSHED);
        bits = rewritten ? scalar_from_double(dtype, (double)value) : bits;
        bits |= isnan(value) && makes(choice, NAN_QUIETED) ? scalar_from_double(dtype, NAN) : 0;
    } else {
        bool turned = makes(choice, WRONG_SIGNEDNESS) && info->family != DTYPE_BOOL;
        value = scalar_ordinal(dtype, turned ? bits ^ UINT64_C(1) << (info->bits - 1) : bits);
    }
    value = makes(choice, COMPARES_BINARY64) ? (double)value : value;
    value = makes(choice, COMPARES_BINARY32) || makes(choice, VALUES_THROUGH_BINARY32) ? (float)value : value;
    if (makes(choice, VALUES_THROUGH_BINARY32) && !isnan(value)) {
        bits = scalar_from_double(dtype, (double)value);
    }
    return (element){bits, value};
}

static bool replaces(long double next, long double held, model_choice choice) {
    if (isnan(next) || isnan(held)) {
        if (makes(choice, NAN_REPLACED) || makes(choice, NAN_NEVER_TAKEN)) {
            return makes(choice, NAN_REPLACED);
        }
        if (makes(choice, NAN_SKIPPED) || makes(choice, NAN_LEFT) || makes(choice, NAN_SKIPPED_FROM_INFINITY)) {
            return makes(choice, NAN_LEFT) ? isnan(held) : !isnan(next);
        }
        return isnan(next) && !(isnan(held) && (makes(choice, FIRST_NAN) || makes(choice, FIRST_OF_BOTH)));
    }
    if (next == held && makes(choice, ZEROS_ORDERED) && !signbit(next) != !signbit(held)) {
        return signbit(next);
    }
    return makes(choice, FIRST_OF_TIES) || makes(choice, FIRST_OF_BOTH) ? next < held : next <= held;
}

static int64_t stored_index(int64_t index, model_choice choice) {
    index = makes(choice, INDEX_UNSIGNED_16) ? (uint16_t)index : index;
    index = makes(choice, INDEX_SIGNED_16) ? (int16_t)index : index;
    index = makes(choice, INDEX_UNSIGNED_32) ? (uint32_t)index : index;
    index = makes(choice, INDEX_SIGNED_32) ? (int32_t)index : index;
    return makes(choice, INDEX_IN_BINARY32) ? (int64_t)(float)index : index;
}

/* Scans the line that the walk is at the start of. */
static void scan_line(op_case *c, model_choice choice, const frame_walk *walk, int axis) {
    const operand *self = &c->operands[CUMMIN_SELF];
    int64_t step = axis < 0 ? 0 : walk->steps[CUMMIN_SELF][axis];
    int64_t output_step = axis < 0 ? 0 : walk->steps[CUMMIN_VALUES][axis];
    element held = {scalar_from_double(self->dtype, INFINITY), INFINITY};
    int64_t held_index = 0;
    for (int64_t i = 0; i < (axis < 0 ? 1 : self->shape[axis]); i++) {
        uint64_t bits = fill_element(&self->elements, self->dtype, walk->index[CUMMIN_SELF] + i * step);
        element next = read_element(self->dtype, bits, choice);
        if ((i == 0 && !makes(choice, NAN_SKIPPED_FROM_INFINITY)) || replaces(next.value, held.value, choice)) {
            held_index = next.value == held.value && makes(choice, FIRST_INDEX_ONLY) ? held_index : i;
            held = next;
        }
        int64_t place = walk->index[CUMMIN_VALUES] + i * output_step;
        fill_set_value(&c->operands[CUMMIN_VALUES].elements, place, held.bits);
        fill_set_value(&c->operands[CUMMIN_INDICES].elements, place, (uint64_t)stored_index(held_index, choice));
    }
}

static void model(op_case *c, model_choice choice) {
    int axis = scan_axis(c);
    frame_walk walk;
    frame_walk_start(&walk, c);
    if (axis >= 0 && walk.left > 0) {
        walk.left /= walk.shape[axis];
        walk.shape[axis] = 1;
    }
    for (; walk.left > 0; frame_walk_next(&walk)) {
        scan_line(c, choice, &walk, axis);
    }
}

/* The line, as far as the element. */
static int64_t cell(const op_case *c, int slot, int64_t index, window *line) {
    cell_aligned(c, slot, index, line);
    int axis = scan_axis(c);
    int64_t position = axis < 0 ? 0 : line->axes[axis].ranges[0].first;
    if (axis >= 0) {
        line->axes[axis] = pick_range(0, position + 1);
    }
    return position;
}

static bool holds(const operand *line, uint64_t bits) {
    for (int64_t i = 0; i < operand_stored_count(line); i++) {
        if (fill_element(&line->elements, line->dtype, i) == bits) {
            return true;
        }
    }
    return false;
}

static bool is_nan(opfuzz_dtype dtype, uint64_t bits) {
    return dtype_describe(dtype)->family == DTYPE_FLOAT && isnan(scalar_to_double(dtype, bits));
}

/* Values and indices are copies, so how far one misses says nothing. But to make a value up is another fault than to
 * pick the wrong element, or to change a NaN's bits, of which there are more ways than can be modelled. */
static const char *symptom(const op_case *line, const mismatch *const first[CALL_MAX_OUTPUTS]) {
    const operand *self = &line->operands[CUMMIN_SELF];
    if (first[0] != NULL && !holds(self, first[0]->got)) {
        return is_nan(self->dtype, first[0]->got) && is_nan(self->dtype, first[0]->wanted)
                   ? mistakes[NAN_REWRITTEN].name
                   : "invented-value";
    }
    const mismatch *earliest =
        first[0] == NULL || (first[1] != NULL && first[1]->index < first[0]->index) ? first[1] : first[0];
    return line->op->oracle->rules[earliest->rule];
}

static void shape_probe(op_case *probe) {
    probe->attrs[CUMMIN_DIM].integer = -1;
    for (int slot = 0; slot < probe->op->operand_count; slot++) {
        operand_set_shape(&probe->operands[slot], 1, (int64_t[]){3});
    }
}

const struct op_triage cummin_triage = {
    .cell = cell,
    .symptom = symptom,
    .mistakes = mistakes,
    .mistake_count = MISTAKE_COUNT,
    .moves_nans = true,
    .model = model,
    .shape_probe = shape_probe,
};
