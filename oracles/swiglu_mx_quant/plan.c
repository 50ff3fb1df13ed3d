#include "oracles/swiglu_mx_quant/plan.h"

#include "oracles/core/traversal.h"

enum {
    ACTIVATE_DIM,
    ACTIVATE_LEFT,
    SWIGLU_MODE,
    CLAMP_LIMIT,
    GLU_ALPHA,
    GLU_BIAS,
    GROUP_MODE,
    AXIS,
    DST_TYPE,
    ROUND_MODE,
    SCALE_ALG,
    MAX_DTYPE_VALUE
};

enum { PAIR_LENGTH = 2 * BLOCK_LENGTH };

int64_t quant_plan_pairs(int64_t length) {
    return length / PAIR_LENGTH + (length % PAIR_LENGTH != 0);
}

static bool is_zero_or_one(int64_t value) {
    return value == 0 || value == 1;
}

/* -1 unless `dim` names one of the last two axes. */
static int trailing_axis(int64_t dim, int rank) {
    int64_t axis = dim < 0 ? dim + rank : dim;
    return axis == rank - 1 || axis == rank - 2 ? (int)axis : -1;
}

/* Each step fills part of the plan, and returns what is wrong or NULL. */
static const char *plan_shape(quant_plan *plan, const opfuzz_tensor *x, const attr_value *attrs) {
    if (x->rank < 2 || x->rank > 7) {
        return "x must have a rank from 2 to 7";
    }
    if (oracle_elements(x) == 0) {
        return "x may not be empty";
    }
    plan->halved_axis = trailing_axis(attrs[ACTIVATE_DIM].integer, x->rank);
    int block_axis = trailing_axis(attrs[AXIS].integer, x->rank);
    if (plan->halved_axis < 0 || block_axis < 0) {
        return "activate_dim and axis must each be one of the last two dimensions";
    }
    if (x->shape[plan->halved_axis] % 2 != 0) {
        return "x must have an even extent along activate_dim";
    }
    plan->blocks_run_down = block_axis == x->rank - 2;
    plan->shape = oracle_shape_of(x);
    plan->shape.extents[plan->halved_axis] /= 2;
    plan->columns = plan->shape.extents[x->rank - 1];
    return NULL;
}

static const char *check_mode_1(const quant_plan *plan, const opfuzz_tensor *x) {
    const activation_setting *setting = &plan->activation;
    if (plan->halved_axis != x->rank - 1) {
        return "swiglu_mode 1 needs the last dimension as activate_dim";
    }
    if (!isfinite(setting->limit) || !isfinite(setting->alpha) || !isfinite(setting->bias)) {
        return "clamp_limit, glu_alpha and glu_bias must be finite in swiglu_mode 1";
    }
    return setting->limit > 0 ? NULL : "clamp_limit must be above 0 in swiglu_mode 1";
}

static const char *check_later_mode(const quant_plan *plan, const opfuzz_tensor *x) {
    const activation_setting *setting = &plan->activation;
    if (plan->halved_axis != x->rank - 1 || plan->blocks_run_down) {
        return "swiglu_mode 2 and 3 need the last dimension as activate_dim and axis";
    }
    if (!isfinite(setting->alpha) || !isfinite(setting->bias)) {
        return "glu_alpha and glu_bias must be finite in swiglu_mode 2";
    }
    return isfinite(setting->limit) && setting->limit > 0
               ? NULL
               : "clamp_limit must be finite and above 0 in swiglu_mode 2 and 3";
}

static const char *plan_activation(quant_plan *plan, const opfuzz_tensor *x, const attr_value *attrs) {
    if (x->dtype != OPFUZZ_FLOAT16 && x->dtype != OPFUZZ_BFLOAT16) {
        return "x must be float16 or bfloat16";
    }
    int64_t mode = attrs[SWIGLU_MODE].integer;
    if (mode < 0 || mode > 3) {
        return "swiglu_mode must be 0 or 1; later kernels also take 2 and 3";
    }
    activation_setting *setting = &plan->activation;
    *setting =
        (activation_setting){x->dtype, ieee_format_of(x->dtype), mode == 1 || mode == 2, INFINITY, 1, -0.0F, mode == 3};
    plan->interleaved = mode == 1;
    plan->gate_first = mode == 1 || attrs[ACTIVATE_LEFT].integer != 0;
    if (mode == 0) {
        return NULL;
    }
    setting->limit = attrs[CLAMP_LIMIT].real;
    if (setting->clamped) {
        setting->alpha = attrs[GLU_ALPHA].real;
        setting->bias = attrs[GLU_BIAS].real;
    }
    return mode == 1 ? check_mode_1(plan, x) : check_later_mode(plan, x);
}

static const char *plan_quantiser(quant_plan *plan, const attr_value *attrs) {
    const code_format *format = microscaling_format(attrs[DST_TYPE].integer);
    if (format == NULL) {
        return "dst_type must be 35, 36, 40 or 41";
    }
    bool is_fp4 = format->sign == 0x8;
    int64_t mode = attrs[ROUND_MODE].integer;
    if (mode != OPFUZZ_ROUND_RINT && !(is_fp4 && (mode == OPFUZZ_ROUND_FLOOR || mode == OPFUZZ_ROUND_AWAY))) {
        return "round_mode must be rint, or for FP4 also round or floor";
    }
    if (attrs[SCALE_ALG].integer != 0 && (is_fp4 || attrs[SCALE_ALG].integer != 1)) {
        return "scale_alg must be 0, or for FP8 also 1";
    }
    if (!(attrs[MAX_DTYPE_VALUE].real >= 0)) {
        return "max_dtype_value must be 0 or more";
    }
    plan->quantiser = (quantiser){*format, (opfuzz_round_mode)mode, attrs[SCALE_ALG].integer == 1};
    return is_fp4 && plan->columns % 2 != 0 ? "an FP4 y must have an even last dimension" : NULL;
}

static const char *plan_groups(quant_plan *plan, const opfuzz_tensor *groups, bool totals, int64_t rows) {
    if (groups->dtype != OPFUZZ_INT32 && groups->dtype != OPFUZZ_INT64) {
        return "group_index must be int32 or int64";
    }
    if (groups->rank != 1 || groups->shape[0] < 1 || groups->shape[0] > PLAN_MAX_GROUPS) {
        return "group_index must have rank 1 and a length from 1 to 256";
    }
    if (plan->shape.rank != 2 && (plan->blocks_run_down || plan->halved_axis != plan->shape.rank - 1)) {
        return "with group_index, x must have rank 2 if axis or activate_dim is -2";
    }
    traversal walk;
    traversal_open(&walk, groups);
    int64_t covered = 0;
    for (int group = 0; group < groups->shape[0]; group++) {
        uint64_t bits = traversal_get(&walk, group);
        int64_t entry = groups->dtype == OPFUZZ_INT32 ? (int32_t)bits : (int64_t)bits;
        if (entry < (totals ? covered : 0)) {
            return "group_index may hold no negative count, and no falling total";
        }
        plan->run_lengths[group] = totals ? entry - covered : entry;
        if (plan->run_lengths[group] > rows - covered) {
            return "group_index covers more rows than y has";
        }
        covered += plan->run_lengths[group];
    }
    plan->runs_differ = plan->blocks_run_down;
    plan->run_count = plan->blocks_run_down ? groups->shape[0] : 1;
    plan->run_lengths[0] = plan->blocks_run_down ? plan->run_lengths[0] : covered;
    return NULL;
}

static const char *plan_runs(quant_plan *plan, const opfuzz_tensor *groups, const attr_value *attrs) {
    if (!is_zero_or_one(attrs[GROUP_MODE].integer)) {
        return "group_mode must be 0 or 1";
    }
    int64_t rows = oracle_product(plan->shape.extents, plan->shape.rank - 1);
    if (groups != NULL) {
        return plan_groups(plan, groups, attrs[GROUP_MODE].integer == 1, rows);
    }
    plan->runs_differ = false;
    plan->run_lengths[0] = plan->blocks_run_down ? plan->shape.extents[plan->shape.rank - 2] : rows;
    plan->run_count = rows / plan->run_lengths[0];
    return NULL;
}

static const char *check_outputs(const quant_plan *plan, const op_call *call) {
    const opfuzz_tensor *y = call->outputs[OUTPUT_CODES];
    const opfuzz_tensor *mxscale = call->outputs[OUTPUT_SCALES];
    if (y->dtype != call->attrs[DST_TYPE].integer || mxscale->dtype != OPFUZZ_FLOAT8_E8M0) {
        return "y must have the dtype that dst_type names, and mxscale must be float8_e8m0";
    }
    if (!oracle_has_shape(y, &plan->shape)) {
        return "y must have the shape of x with activate_dim halved";
    }
    oracle_shape scales = plan->shape;
    int64_t *along = &scales.extents[scales.rank - (plan->blocks_run_down ? 2 : 1)];
    *along = plan->runs_differ ? *along / PAIR_LENGTH + plan->run_count : quant_plan_pairs(*along);
    scales.extents[scales.rank++] = 2;
    if (!oracle_has_shape(mxscale, &scales)) {
        return "mxscale does not have the shape that y, axis and group_index give";
    }
    return oracle_is_dense(y) && oracle_is_dense(mxscale) ? NULL : "y and mxscale must be dense";
}

opfuzz_status quant_plan_make(quant_plan *plan, const op_call *call, const char **why) {
    const opfuzz_tensor *x = call->inputs[0];
    const opfuzz_tensor *groups = call->inputs[1];
    if (call->attrs == NULL) {
        *why = "the attributes are NULL";
        return OPFUZZ_NULL_ARGUMENT;
    }
    const opfuzz_tensor *tensors[] = {x, call->outputs[OUTPUT_CODES], call->outputs[OUTPUT_SCALES], groups};
    opfuzz_status status = oracle_check_tensors(tensors, groups != NULL ? 4 : 3, why);
    if (status != OPFUZZ_OK) {
        return status;
    }
    plan->call = call;
    const char *fault = plan_shape(plan, x, call->attrs);
    fault = fault != NULL ? fault : plan_activation(plan, x, call->attrs);
    fault = fault != NULL ? fault : plan_quantiser(plan, call->attrs);
    fault = fault != NULL ? fault : plan_runs(plan, groups, call->attrs);
    fault = fault != NULL ? fault : check_outputs(plan, call);
    return fault != NULL ? oracle_refuse(why, fault) : OPFUZZ_OK;
}

int64_t quant_plan_run_length(const quant_plan *plan, int64_t run) {
    return plan->run_lengths[plan->runs_differ ? run : 0];
}

int64_t quant_plan_written(const quant_plan *plan, int output) {
    int64_t written = 0;
    for (int64_t run = 0; run < (plan->runs_differ ? plan->run_count : 1); run++) {
        int64_t rows = plan->run_lengths[run];
        if (output == OUTPUT_CODES) {
            written += rows * plan->columns;
        } else if (plan->blocks_run_down) {
            written += 2 * quant_plan_pairs(rows) * plan->columns;
        } else {
            written += 2 * quant_plan_pairs(plan->columns) * rows;
        }
    }
    return plan->runs_differ ? written : written * plan->run_count;
}

int64_t quant_plan_source(const quant_plan *plan, int operand, int64_t index) {
    bool second = (operand == OPERAND_GATE) != plan->gate_first;
    int64_t half = plan->interleaved
                       ? 1
                       : oracle_product(plan->shape.extents + plan->halved_axis, plan->shape.rank - plan->halved_axis);
    return (index / half * 2 + second) * half + index % half;
}
