#include "kernels/swiglu_mx_quant/plan.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels/common/check.h"
#include "kernels/swiglu_mx_quant/lanes.h"

static bool is_fp4(int64_t dtype) {
    return dtype == OPFUZZ_FLOAT4_E2M1 || dtype == OPFUZZ_FLOAT4_E1M2;
}

static bool is_zero_or_one(int64_t value) {
    return (uint64_t)value <= 1;
}

/* Finds a dimension, which must be one of the last two, in the padded shape. */
static bool check_dimension(const char *name, int64_t dimension, int rank, int *axis) {
    int64_t from_end = dimension < 0 ? dimension : dimension - rank;
    *axis = OFK_LAST_AXIS - (from_end == -2);
    return ofk_require(from_end == -1 || from_end == -2, name, "it must be one of x's last two dimensions");
}

static bool check_activation(const opfuzz_swiglu_mx_quant_attrs *attrs, int halved_axis, int block_axis) {
    int64_t mode = attrs->swiglu_mode;
    if (mode == OFK_SWIGLU_PLAIN) {
        return true;
    }
    bool ignored = mode == OFK_SWIGLU_CLAMPED_SILU;
    return ofk_require((uint64_t)mode <= OFK_SWIGLU_CLAMPED_SILU, "swiglu_mode", "it must be 0 to 3") &&
           ofk_require(halved_axis == OFK_LAST_AXIS, "swiglu_mode",
                       "1 to 3 need activate_dim to be the last dimension") &&
           ofk_require(block_axis == OFK_LAST_AXIS || mode == OFK_SWIGLU_INTERLEAVED, "swiglu_mode",
                       "2 and 3 need axis to be the last dimension") &&
           ofk_require(attrs->clamp_limit > 0 && attrs->clamp_limit <= FLT_MAX, "clamp_limit",
                       "it must be finite and above 0") &&
           ofk_require(ignored || isfinite(attrs->glu_alpha), "glu_alpha", "it must be finite") &&
           ofk_require(ignored || isfinite(attrs->glu_bias), "glu_bias", "it must be finite");
}

static bool check_quantization(const opfuzz_swiglu_mx_quant_attrs *attrs, const opfuzz_tensor *y) {
    bool fp4 = is_fp4(y->dtype);
    uint32_t last_round_mode = fp4 ? OPFUZZ_ROUND_AWAY : OPFUZZ_ROUND_RINT;
    return ofk_require(attrs->dst_type == y->dtype, "dst_type", "it must be y's dtype") &&
           ofk_require((uint32_t)attrs->round_mode <= last_round_mode, "round_mode",
                       "it must be rint, or for FP4 also floor or round") &&
           ofk_require((uint64_t)attrs->scale_alg <= !fp4, "scale_alg", "it must be 0, or for FP8 also 1") &&
           ofk_require(attrs->max_dtype_value >= 0, "max_dtype_value", "it must be 0 or above") &&
           ofk_require(is_zero_or_one(attrs->group_mode), "group_mode", "it must be 0 or 1");
}

static bool plan_shape(const opfuzz_tensor *x, ofk_swiglu_plan *plan) {
    ofk_shape *shape = &plan->y_shape;
    *shape = ofk_shape_of(x);
    if (!(ofk_require(ofk_element_count(shape) > 0, "x", "it must not be empty") &&
          ofk_require(shape->extent[plan->halved_axis] % 2 == 0, "x", "the extent along activate_dim must be even"))) {
        return false;
    }
    shape->extent[plan->halved_axis] /= 2;
    plan->columns = shape->extent[OFK_LAST_AXIS];
    plan->rows = shape->extent[OFK_LAST_AXIS - 1];
    plan->rows_in_all = ofk_element_count(shape) / plan->columns;
    plan->group_count = 0;
    return true;
}

static int64_t group_entry(const opfuzz_tensor *group_index, int group) {
    int64_t at = group * group_index->strides[0];
    return group_index->dtype == OPFUZZ_INT32 ? ((const int32_t *)group_index->data)[at]
                                              : ((const int64_t *)group_index->data)[at];
}

static bool plan_groups(const opfuzz_tensor *group_index, bool running_totals, int x_rank, ofk_swiglu_plan *plan) {
    const char *name = "group_index";
    bool needs_matrix = plan->column_blocks || plan->halved_axis != OFK_LAST_AXIS;
    if (!(ofk_require(group_index->rank == 1 && (uint64_t)group_index->shape[0] - 1 < OFK_MAX_GROUPS, name,
                      "it must have one dimension, of 1 to 256 entries") &&
          ofk_require(x_rank == 2 || !needs_matrix, name, "x must have rank 2 if axis or activate_dim is -2"))) {
        return false;
    }
    plan->group_count = (int)group_index->shape[0];
    int64_t total = 0;
    for (int group = 0; group < plan->group_count; group++) {
        int64_t entry = group_entry(group_index, group);
        int64_t before = running_totals ? total : 0;
        if (!(ofk_require(entry >= before, name, "a group has a negative number of rows") &&
              ofk_require(entry - before <= plan->rows_in_all - total, name, "the groups have more rows than y"))) {
            return false;
        }
        plan->group_rows[group] = entry - before;
        total += entry - before;
    }
    plan->rows_in_all = total;
    return true;
}

static bool check_dense(const char *name, const opfuzz_tensor *tensor) {
    int64_t stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (tensor->shape[axis] != 1 && tensor->strides[axis] != stride) {
            return ofk_require(false, name, "it must be dense and row-major");
        }
        stride *= tensor->shape[axis];
    }
    return true;
}

static bool check_y(const opfuzz_tensor *y, int rank, const ofk_swiglu_plan *plan) {
    return ofk_require(ofk_has_shape(y, rank, plan->y_shape.extent + OPFUZZ_MAX_RANK - rank), "y",
                       "the shape must be x's with activate_dim halved") &&
           ofk_require(!is_fp4(y->dtype) || plan->columns % 2 == 0, "y", "FP4 needs an even last dimension") &&
           check_dense("y", y);
}

static bool check_mxscale(const opfuzz_tensor *mxscale, const opfuzz_tensor *y, const ofk_swiglu_plan *plan) {
    int64_t shape[OPFUZZ_MAX_RANK];
    memcpy(shape, y->shape, y->rank * sizeof shape[0]);
    shape[y->rank] = 2;
    if (!plan->column_blocks) {
        shape[y->rank - 1] = ofk_pieces(plan->columns, OFK_BLOCK_PAIR);
    } else if (plan->group_count == 0) {
        shape[y->rank - 2] = ofk_pieces(plan->rows, OFK_BLOCK_PAIR);
    } else {
        shape[0] = plan->rows / OFK_BLOCK_PAIR + plan->group_count;
    }
    return ofk_require(ofk_has_shape(mxscale, y->rank + 1, shape), "mxscale",
                       "the shape must be y's, with pairs of blocks counted along axis, and then 2") &&
           check_dense("mxscale", mxscale);
}

bool ofk_plan_swiglu(const opfuzz_tensor *x, const opfuzz_tensor *group_index,
                     const opfuzz_swiglu_mx_quant_attrs *attrs, const opfuzz_tensor *y, const opfuzz_tensor *mxscale,
                     ofk_swiglu_plan *plan) {
    const ofk_argument arguments[] = {
        {"x", x, OFK_DTYPE(FLOAT16) | OFK_DTYPE(BFLOAT16)},
        {"y", y, OFK_DTYPE(FLOAT8_E5M2) | OFK_DTYPE(FLOAT8_E4M3FN) | OFK_DTYPE(FLOAT4_E2M1) | OFK_DTYPE(FLOAT4_E1M2)},
        {"mxscale", mxscale, OFK_DTYPE(FLOAT8_E8M0)},
        {"group_index", group_index, OFK_DTYPE(INT32) | OFK_DTYPE(INT64)}};
    bool grouped = group_index != NULL;
    int block_axis = 0;
    if (attrs == NULL) {
        return ofk_require_present(false, "attrs", "it is NULL");
    }
    if (!(ofk_check_tensors(arguments, 3 + grouped) &&
          ofk_require(x->rank >= 2 && x->rank < OPFUZZ_MAX_RANK, "x", "the rank must be 2 to 7") &&
          check_dimension("activate_dim", attrs->activate_dim, x->rank, &plan->halved_axis) &&
          check_dimension("axis", attrs->axis, x->rank, &block_axis) &&
          check_activation(attrs, plan->halved_axis, block_axis) && check_quantization(attrs, y) &&
          plan_shape(x, plan))) {
        return false;
    }
    plan->column_blocks = block_axis != OFK_LAST_AXIS;
    return (!grouped || plan_groups(group_index, attrs->group_mode == 1, x->rank, plan)) && check_y(y, x->rank, plan) &&
           check_mxscale(mxscale, y, plan);
}
