#include "oracles/formula/step_shapes.h"

#include "oracles/core/ieee.h"
#include "oracles/swiglu_mx_quant/plan.h"

#include <stdlib.h>

#define NO_EXTENT INT64_MIN /* after an overflow, or a division by zero */
#define LARGEST_STEP (INT64_C(1) << 48)

enum { KEPT_IN_ALL = 1 << 21, KEPT_AT_LEAST = 512 };

/* Division and remainder are Python's. */
static int64_t combine(extent_kind kind, int64_t a, int64_t b) {
    int64_t result;
    if (a == NO_EXTENT || b == NO_EXTENT || (b == 0 && (kind == EXTENT_DIVIDE || kind == EXTENT_REMAINDER))) {
        return NO_EXTENT;
    }
    switch (kind) {
    case EXTENT_ADD:
        return __builtin_add_overflow(a, b, &result) ? NO_EXTENT : result;
    case EXTENT_SUBTRACT:
        return __builtin_sub_overflow(a, b, &result) ? NO_EXTENT : result;
    case EXTENT_MULTIPLY:
        return __builtin_mul_overflow(a, b, &result) ? NO_EXTENT : result;
    case EXTENT_DIVIDE:
        return a / b - (a % b != 0 && (a < 0) != (b < 0));
    case EXTENT_REMAINDER:
        return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
    default:
        return (a < b) == (kind == EXTENT_MIN) ? a : b;
    }
}

static int64_t evaluate(const formula_binding *binding, int place) {
    const formula_extent *extent = &binding->variant->extents[place];
    if (extent->kind <= EXTENT_NAME) {
        return extent->kind == EXTENT_NAME ? binding->extents[extent->value] : extent->value;
    }
    return combine(extent->kind, evaluate(binding, extent->left), evaluate(binding, extent->right));
}

/* Broadcasts all but the last `spared` axes of an operand into a shape. */
static bool broadcast_into(oracle_shape *shape, const oracle_shape *operand, int spared) {
    for (int axis = 0; axis < operand->rank - spared; axis++) {
        int64_t *common = &shape->extents[axis + shape->rank - operand->rank];
        int64_t extent = operand->extents[axis];
        if (extent != 1 && *common != 1 && extent != *common) {
            return false;
        }
        *common = extent == 1 ? *common : extent;
    }
    return true;
}

static const char *infer_broadcast(const formula_binding *binding, const formula_step *step, oracle_shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++) {
        shape->extents[axis] = 1;
    }
    for (int i = 0; i < step->arg_count; i++) {
        if (!broadcast_into(shape, &binding->steps[step->args[i]].shape, step->op == STEP_MATMUL ? 2 : 0)) {
            return "the operands of a step do not broadcast";
        }
    }
    if (step->op != STEP_MATMUL) {
        return NULL;
    }
    const oracle_shape *left = &binding->steps[step->args[0]].shape;
    const oracle_shape *right = &binding->steps[step->args[1]].shape;
    shape->extents[shape->rank - 2] = left->extents[left->rank - 2];
    shape->extents[shape->rank - 1] = right->extents[right->rank - 1];
    return left->extents[left->rank - 1] == right->extents[right->rank - 2]
               ? NULL
               : "the inner extents of a matrix product differ";
}

static const char *infer_slice(const formula_binding *binding, const formula_step *step, bound_step *bound) {
    int64_t length = bound->shape.extents[step->axis];
    int64_t count = evaluate(binding, step->extents[1]);
    bound->start = evaluate(binding, step->extents[0]);
    bound->shape.extents[step->axis] = count;
    int64_t last =
        combine(EXTENT_ADD, bound->start, combine(EXTENT_MULTIPLY, combine(EXTENT_SUBTRACT, count, 1), step->stride));
    bool inside = bound->start >= 0 && bound->start < length && last >= 0 && last < length;
    return count == 0 || inside ? NULL : "a slice passes the end of its axis";
}

static const char *infer_concatenation(const formula_binding *binding, const formula_step *step, oracle_shape *shape) {
    for (int i = 1; i < step->arg_count; i++) {
        const oracle_shape *operand = &binding->steps[step->args[i]].shape;
        for (int axis = 0; axis < shape->rank; axis++) {
            if (axis == step->axis) {
                shape->extents[axis] += operand->extents[axis];
            } else if (shape->extents[axis] != operand->extents[axis]) {
                return "the parts of a concatenation differ in another extent";
            }
        }
    }
    return NULL;
}

static const char *infer_stated(const formula_binding *binding, const formula_step *step, oracle_shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++) {
        shape->extents[axis] = evaluate(binding, step->extents[axis]);
    }
    const bound_step *operand = &binding->steps[step->args[0]];
    if (step->op == STEP_RESHAPE && oracle_product(shape->extents, shape->rank) != operand->size) {
        return "a reshape changes the number of elements";
    }
    for (int axis = 0; step->op == STEP_BROADCAST && axis < operand->shape.rank; axis++) {
        int64_t extent = operand->shape.extents[axis];
        if (extent != 1 && extent != shape->extents[axis + shape->rank - operand->shape.rank]) {
            return "an operand does not broadcast to the stated shape";
        }
    }
    return NULL;
}

static const char *infer_step(const formula_binding *binding, const formula_step *step, bound_step *bound) {
    oracle_shape *shape = &bound->shape;
    const oracle_shape *first = &binding->steps[step->args[0]].shape;
    *shape = step->arg_count > 0 ? *first : (oracle_shape){0};
    shape->rank = step->rank;
    if (formula_op_is_elementwise(step->op) || step->op == STEP_MATMUL) {
        return infer_broadcast(binding, step, shape);
    }
    if (formula_op_is_reduction(step->op)) {
        shape->extents[step->axis] = 1;
        return first->extents[step->axis] > 0 || step->op == STEP_SUM ? NULL : "an axis to reduce is empty";
    }
    switch (step->op) {
    case STEP_PARAMETER:
        for (int axis = 0; axis < shape->rank; axis++) {
            core_extent core = binding->graph->parameters[step->parameter].core[axis];
            shape->extents[axis] = core.multiple * (core.name < 0 ? 1 : binding->extents[core.name]);
        }
        return NULL;
    case STEP_EXTENT:
        bound->start = evaluate(binding, step->extents[0]);
        return bound->start != NO_EXTENT ? NULL : "an extent overflows, or is divided by zero";
    case STEP_SLICE:
        return infer_slice(binding, step, bound);
    case STEP_TRANSPOSE:
        for (int axis = 0; axis < shape->rank; axis++) {
            shape->extents[axis] = first->extents[step->order[axis]];
        }
        return NULL;
    case STEP_CONCATENATE:
        return infer_concatenation(binding, step, shape);
    case STEP_MX_SCALES:
        shape->extents[step->axis] = quant_plan_pairs(shape->extents[step->axis]);
        shape->extents[shape->rank - 1] = 2;
        return NULL;
    case STEP_CUMSUM:
    case STEP_MX_CODES:
        return NULL;
    default:
        return infer_stated(binding, step, shape);
    }
}

const char *step_shapes_infer(formula_binding *binding) {
    for (int i = 0; i < binding->variant->step_count; i++) {
        bound_step *bound = &binding->steps[i];
        const char *fault = infer_step(binding, &binding->variant->steps[i], bound);
        if (fault != NULL) {
            return fault;
        }
        /* Even an empty step must be small in its other extents, which make its strides. */
        double reach = 1;
        for (int axis = 0; axis < bound->shape.rank; axis++) {
            if (bound->shape.extents[axis] < 0) {
                return "an extent of a step is negative, overflows, or is divided by zero";
            }
            reach *= greater((double)bound->shape.extents[axis], 1);
        }
        if (reach > (double)LARGEST_STEP) {
            return "a step has more than 2^48 elements";
        }
        bound->size = oracle_product(bound->shape.extents, bound->shape.rank);
        binding->largest_step = bound->size > binding->largest_step ? bound->size : binding->largest_step;
    }
    return NULL;
}

int64_t step_shapes_kept(const formula_binding *binding) {
    for (int64_t kept = KEPT_IN_ALL; kept > KEPT_AT_LEAST; kept /= 2) {
        int64_t total = 0;
        for (int i = 0; i < binding->variant->step_count; i++) {
            total += binding->steps[i].size < kept ? binding->steps[i].size : kept;
        }
        if (total <= KEPT_IN_ALL) {
            return kept;
        }
    }
    return KEPT_AT_LEAST;
}

/* How many times one pass over a step reads each element of an operand that is too large to keep. */
static double rereadings(const formula_binding *binding, int number, int arg) {
    const formula_step *step = &binding->variant->steps[number];
    const bound_step *bound = &binding->steps[number];
    const bound_step *operand = &binding->steps[step->args[arg]];
    if (step->op == STEP_MATMUL) {
        const oracle_shape *left = &binding->steps[step->args[0]].shape;
        return (double)bound->size * (double)left->extents[left->rank - 1] / (double)operand->size;
    }
    if (step->op == STEP_TRANSPOSE) {
        return PIECE;
    }
    return greater((double)bound->size / (double)operand->size, 1);
}

/* A running sum that is too large to keep starts its line again whenever it is not read in order. */
static double own_work(const formula_binding *binding, int number, int64_t kept, bool out_of_order) {
    const formula_step *step = &binding->variant->steps[number];
    const bound_step *bound = &binding->steps[number];
    const oracle_shape *first = &binding->steps[step->args[0]].shape;
    double size = (double)bound->size;
    if (step->op == STEP_CUMSUM && bound->size > kept) {
        bool across = oracle_product(first->extents + step->axis + 1, first->rank - step->axis - 1) > 1;
        double length = (double)first->extents[step->axis];
        return size * (across ? length : out_of_order ? 1 + length / PIECE : 1);
    }
    if (step->op == STEP_MATMUL) {
        return size * greater((double)first->extents[first->rank - 1], 1);
    }
    return formula_op_is_reduction(step->op) ? greater((double)binding->steps[step->args[0]].size, size) : size;
}

double step_shapes_cost(const formula_binding *binding) {
    const formula_variant *variant = binding->variant;
    int64_t kept = step_shapes_kept(binding);
    struct {
        double in_step; /* element-wise readers share their passes */
        double apart;
        bool out_of_order;
    } *reads = binding->largest_step > kept ? calloc(variant->step_count, sizeof *reads) : NULL;
    double cost = 0;
    for (int i = variant->step_count - 1; i >= 0; i--) {
        const formula_step *step = &variant->steps[i];
        if (!step->used) {
            continue;
        }
        double passes = reads != NULL ? greater(reads[i].in_step + reads[i].apart, 1) : 1;
        bool out_of_order = reads != NULL && (reads[i].out_of_order || step->op == STEP_TRANSPOSE || step->stride < 0);
        cost += step->op == STEP_RESHAPE ? 0 : passes * own_work(binding, i, kept, out_of_order);
        for (int j = 0; reads != NULL && j < step->arg_count; j++) {
            int arg = step->args[j];
            if (binding->steps[arg].size <= kept) {
                continue;
            }
            reads[arg].out_of_order |= out_of_order;
            if (formula_op_is_elementwise(step->op) && binding->steps[arg].size == binding->steps[i].size) {
                reads[arg].in_step = greater(passes, reads[arg].in_step);
            } else {
                reads[arg].apart += passes * rereadings(binding, i, j);
            }
        }
    }
    free(reads);
    return cost;
}
