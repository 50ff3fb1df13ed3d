#include "harness/ops/swiglu_mx_quant/swiglu_mx_quant.h"

#include "harness/case/scalar.h"

static opfuzz_status invoke(op_function function, const op_call *call) {
    const attr_value *given = call->attrs;
    opfuzz_swiglu_mx_quant_attrs attrs = {
        .activate_dim = given[SWIGLU_ACTIVATE_DIM].integer,
        .activate_left = given[SWIGLU_ACTIVATE_LEFT].integer != 0,
        .swiglu_mode = given[SWIGLU_MODE].integer,
        .clamp_limit = given[SWIGLU_CLAMP_LIMIT].real,
        .glu_alpha = given[SWIGLU_GLU_ALPHA].real,
        .glu_bias = given[SWIGLU_GLU_BIAS].real,
        .group_mode = given[SWIGLU_GROUP_MODE].integer,
        .axis = given[SWIGLU_AXIS].integer,
        .dst_type = given[SWIGLU_DST_TYPE].integer,
        .round_mode = (opfuzz_round_mode)given[SWIGLU_ROUND_MODE].integer,
        .scale_alg = given[SWIGLU_SCALE_ALG].integer,
        .max_dtype_value = given[SWIGLU_MAX_DTYPE_VALUE].real,
    };
    return ((__typeof__(opfuzz_swiglu_mx_quant) *)function)(call->inputs[0], call->inputs[1], &attrs, call->outputs[0],
                                                            call->outputs[1]);
}

bool swiglu_names_rows(const op_case *c, int attr) {
    int64_t axis = c->attrs[attr].integer;
    return axis == -2 || (axis >= 0 && axis == c->operands[SWIGLU_X].rank - 2);
}

static int64_t block_pairs(int64_t extent) {
    return extent / SWIGLU_BLOCK_PAIR + (extent % SWIGLU_BLOCK_PAIR > 0);
}

static void infer_scale_shape(op_case *c) {
    const operand *y = &c->operands[SWIGLU_Y];
    const operand *groups = &c->operands[SWIGLU_GROUP_INDEX];
    int32_t rank = MIN(y->rank, CASE_MAX_RANK - 1);
    int64_t shape[CASE_MAX_RANK];
    memcpy(shape, y->shape, sizeof shape);
    if (rank >= 2 && swiglu_names_rows(c, SWIGLU_AXIS)) {
        int64_t rows = shape[rank - 2];
        shape[rank - 2] =
            groups->absent ? block_pairs(rows) : rows / SWIGLU_BLOCK_PAIR + MIN(operand_count(groups), INT32_MAX);
    } else if (rank >= 1) {
        shape[rank - 1] = block_pairs(shape[rank - 1]);
    }
    shape[rank] = 2;
    operand_set_shape(&c->operands[SWIGLU_MXSCALE], rank + 1, shape);
}

static void infer(op_case *c) {
    const operand *x = &c->operands[SWIGLU_X];
    operand *y = &c->operands[SWIGLU_Y];
    int64_t wanted = c->attrs[SWIGLU_DST_TYPE].integer;
    bool known = wanted == OPFUZZ_FLOAT8_E5M2 || wanted == OPFUZZ_FLOAT8_E4M3FN || wanted == OPFUZZ_FLOAT4_E1M2;
    y->dtype = known ? (opfuzz_dtype)wanted : OPFUZZ_FLOAT4_E2M1;
    operand_set_shape(y, x->rank, x->shape);
    if (y->rank >= 1) {
        y->shape[y->rank - (y->rank >= 2 && swiglu_names_rows(c, SWIGLU_ACTIVATE_DIM) ? 2 : 1)] /= 2;
        operand_set_dense_strides(y);
    }
    c->operands[SWIGLU_MXSCALE].dtype = OPFUZZ_FLOAT8_E8M0;
    infer_scale_shape(c);
}

static int64_t group_of(const op_case *c, int slot, int64_t index) {
    const operand *groups = &c->operands[SWIGLU_GROUP_INDEX];
    const operand *y = &c->operands[SWIGLU_Y];
    int64_t columns = y->shape[y->rank - 1];
    bool by_pair_rows = slot == SWIGLU_MXSCALE && swiglu_names_rows(c, SWIGLU_AXIS);
    int64_t row = index / (slot == SWIGLU_Y ? columns : 2 * (by_pair_rows ? columns : block_pairs(columns)));
    int64_t total = 0;
    for (int64_t group = 0; group < operand_count(groups); group++) {
        int64_t entry = scalar_ordinal(groups->dtype, operand_element(groups, &group));
        int64_t rows = c->attrs[SWIGLU_GROUP_MODE].integer == 0 ? entry : entry - total;
        total += rows;
        row -= by_pair_rows ? block_pairs(rows) : rows;
        if (row < 0) {
            return group;
        }
    }
    return -1;
}

static const char *const round_modes[] = {
    [OPFUZZ_ROUND_RINT] = "rint", [OPFUZZ_ROUND_FLOOR] = "floor", [OPFUZZ_ROUND_AWAY] = "round", NULL};

op_descriptor swiglu_mx_quant_descriptor = {
    .name = "SwigluMxQuant",
    .snake_name = "swiglu_mx_quant",
    .input_count = 2,
    .operand_count = 4,
    .operands = {{.name = "x"}, {.name = "group_index", .optional = true}, {.name = "y"}, {.name = "mxscale"}},
    .attr_count = 12,
    .attrs =
        {
            {"activate_dim", ATTR_INTEGER, .initial = {.integer = -1}, .is_axis = true},
            {"activate_left", ATTR_BOOL, .initial = {.integer = 0}},
            {"swiglu_mode", ATTR_INTEGER, .initial = {.integer = 0},
             .later_values = 1 << SWIGLU_CLAMPED | 1 << SWIGLU_CAPPED,
             .later_rule = "swiglu_mode must be 0 or 1; --attr swiglu_mode=2,3 checks the later modes"},
            {"clamp_limit", ATTR_REAL, .initial = {.real = 7.0F}},
            {"glu_alpha", ATTR_REAL, .initial = {.real = 1.702F}},
            {"glu_bias", ATTR_REAL, .initial = {.real = 1.0F}},
            {"group_mode", ATTR_INTEGER, .initial = {.integer = 0}},
            {"axis", ATTR_INTEGER, .initial = {.integer = -1}, .is_axis = true},
            {"dst_type", ATTR_INTEGER, .initial = {.integer = OPFUZZ_FLOAT4_E2M1}},
            {"round_mode", ATTR_CHOICE, .initial = {.integer = OPFUZZ_ROUND_RINT}, .choices = round_modes},
            {"scale_alg", ATTR_INTEGER, .initial = {.integer = 0}},
            {"max_dtype_value", ATTR_REAL, .initial = {.real = 0.0F}},
        },
    .attrs_in_struct = true,
    .dtypes = DTYPE_BIT(OPFUZZ_FLOAT16) | DTYPE_BIT(OPFUZZ_BFLOAT16),
    .oracle = &swiglu_mx_quant_oracle,
    .invoke = invoke,
    .infer = infer,
    .group_of = group_of,
    .search = &swiglu_mx_quant_search,
    .triage = &swiglu_mx_quant_triage,
    .device = &swiglu_mx_quant_device,
};
