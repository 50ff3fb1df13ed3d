/* Invalid calls of SwigluMxQuant. Each keeps the outputs' shapes in step, so that just one rule is broken. */
#include "harness/ops/swiglu_mx_quant/search.h"
#include "harness/search/breaks.h"
#include "harness/search/pick.h"

#include <math.h>

static void break_real(draft *d) {
    static const float limits[] = {0, -0.0F, -1, NAN, INFINITY};
    static const float non_finite[] = {NAN, INFINITY, -INFINITY};
    static const float maxima[] = {-1, -0x1p-149F, -INFINITY, NAN};
    attr_value *attrs = d->call.attrs;
    int attr = (int)pick_between(&d->random, SWIGLU_CLAMP_LIMIT, SWIGLU_GLU_BIAS);
    if (swiglu_reads(&d->call, attr)) {
        attrs[attr].real = attr == SWIGLU_CLAMP_LIMIT ? PICK(&d->random, limits) : PICK(&d->random, non_finite);
    }
    if (attrs[SWIGLU_MODE].integer == 0 && pick_percent(&d->random, 30)) {
        attrs[SWIGLU_MAX_DTYPE_VALUE].real = PICK(&d->random, maxima);
    }
}

static void break_integer_attr(draft *d) {
    static const int integers[] = {SWIGLU_ACTIVATE_DIM, SWIGLU_MODE,      SWIGLU_GROUP_MODE, SWIGLU_AXIS,
                                   SWIGLU_DST_TYPE,     SWIGLU_SCALE_ALG, SWIGLU_ROUND_MODE};
    int attr = PICK(&d->random, integers);
    int64_t *value = &d->call.attrs[attr].integer;
    if (attr == SWIGLU_ROUND_MODE) {
        static const int64_t modes[] = {-1, 3, 3, 4, 256, INT32_MAX, INT32_MIN};
        *value = PICK(&d->random, modes);
    } else if (attr == SWIGLU_DST_TYPE && random_one_in(&d->random, 2)) {
        *value = PICK(&d->random, dtype_table).dtype;
    } else {
        /* Around the value that was right, so that it fits the shapes again once cut to 32 bits. */
        *value = break_integer(&d->random, *value, *value);
    }
}

/* Values that are each legal, but not together. */
static void break_combination(draft *d) {
    attr_value *attrs = d->call.attrs;
    bool later = (d->form & (FORM_HALVE_ROWS | FORM_BLOCK_ROWS)) != 0 && random_one_in(&d->random, 4);
    if (later || ((d->form & FORM_HALVE_ROWS) != 0 && random_one_in(&d->random, 2))) {
        for (int attr = SWIGLU_CLAMP_LIMIT; attr <= SWIGLU_GLU_BIAS; attr++) {
            attrs[attr] = d->call.op->attrs[attr].initial;
        }
        attrs[SWIGLU_MODE].integer =
            later ? pick_between(&d->random, SWIGLU_CLAMPED, SWIGLU_CAPPED) : SWIGLU_INTERLEAVED;
    } else if (dtype_is_packed(d->call.operands[SWIGLU_Y].dtype)) {
        attrs[SWIGLU_SCALE_ALG].integer = 1;
    } else {
        attrs[SWIGLU_ROUND_MODE].integer = random_one_in(&d->random, 2) ? OPFUZZ_ROUND_FLOOR : OPFUZZ_ROUND_AWAY;
    }
}

static void set_rank(draft *d, int32_t rank) {
    operand *x = &d->call.operands[SWIGLU_X];
    int64_t shape[CASE_MAX_RANK];
    for (int depth = 1; depth <= rank; depth++) {
        shape[rank - depth] = depth <= x->rank ? x->shape[x->rank - depth] : 1;
    }
    d->call.attrs[SWIGLU_ACTIVATE_DIM].integer = (d->form & FORM_HALVE_ROWS) != 0 && rank > 1 ? -2 : -1;
    d->call.attrs[SWIGLU_AXIS].integer = (d->form & FORM_BLOCK_ROWS) != 0 && rank > 1 ? -2 : -1;
    operand_set_shape(x, rank, shape);
}

static void break_input_shape(draft *d) {
    /* Too low, too high, and too high beside groups along the rows. */
    static const int32_t ranks[] = {0, 1, 1, 8, 8, 3, 3};
    operand *x = &d->call.operands[SWIGLU_X];
    int halved = x->rank - ((d->form & FORM_HALVE_ROWS) != 0 ? 2 : 1);
    switch (random_below(&d->random, 5)) {
    case 0:
        x->shape[halved]++;
        break;
    case 1: /* an odd row of FP4 */
        x->shape[x->rank - 1] += halved == x->rank - 1 ? 2 : 1;
        break;
    case 2:
        x->shape[random_below(&d->random, x->rank)] = 0;
        break;
    default:
        set_rank(d, PICK(&d->random, ranks));
    }
    operand_set_dense_strides(x);
    draft_infer_outputs(d);
}

static void stride_output(draft *d) {
    operand *output = &d->call.operands[pick_between(&d->random, SWIGLU_Y, SWIGLU_MXSCALE)];
    /* An FP4 row must still start on a byte. */
    int last = (int)random_below(&d->random, output->rank - dtype_is_packed(output->dtype));
    for (int axis = 0; axis <= last; axis++) {
        output->strides[axis] *= 2;
    }
}

void swiglu_search_break(draft *d) {
    enum { INTEGER, REAL, COMBINATION, SHAPE, STRIDES, GROUPS };
    bool grouped = !d->call.operands[SWIGLU_GROUP_INDEX].absent;
    const uint8_t weights[] = {
        [INTEGER] = 30, [REAL] = 16, [COMBINATION] = 10, [SHAPE] = 20, [STRIDES] = 6, [GROUPS] = grouped ? 70 : 0};
    static void (*const breaks[])(draft *) = {
        [INTEGER] = break_integer_attr, [REAL] = break_real,       [COMBINATION] = break_combination,
        [SHAPE] = break_input_shape,    [STRIDES] = stride_output, [GROUPS] = swiglu_groups_break};
    breaks[PICK_WEIGHTED(&d->random, weights)](d);
}
