/* Conditions under which real kernels take a path of their own. Each must come up within 30 seconds of counted work
 * on its operator, with no feedback to help. */
#include "harness/case/limits.h"
#include "harness/case/scalar.h"
#include "harness/ops/add_example/add_example.h"
#include "harness/ops/cummin/cummin.h"
#include "harness/ops/maximum_grad/maximum_grad.h"
#include "harness/ops/swiglu_mx_quant/search.h"
#include "harness/ops/xlog1py/xlog1py.h"

#include "tests/search/children.h"

#include <math.h>

static int64_t extent(const operand *tensor, int depth) {
    return depth < tensor->rank ? tensor->shape[tensor->rank - 1 - depth] : 1;
}

static bool all_dense(const op_case *c) {
    bool dense = true;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        dense = dense && (c->operands[slot].absent || operand_is_dense(&c->operands[slot]));
    }
    return dense;
}

static bool all_plain(const op_case *c) {
    bool plain = all_dense(c);
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        plain = plain && operand_same_shape(&c->operands[slot], c->operands) && c->operands[slot].offset == 0;
    }
    return plain;
}

static double last_value(const operand *tensor) {
    return scalar_to_double(tensor->dtype,
                            fill_element(&tensor->elements, tensor->dtype, operand_stored_count(tensor) - 1));
}

static bool fast_path_with_a_tail(const op_case *c) {
    return all_plain(c) && c->operands[0].dtype == OPFUZZ_BFLOAT16 && case_work(c) > 4096 && case_work(c) % 16 == 15;
}

static bool whole_tiles(const op_case *c) {
    return all_plain(c) && case_work(c) >= 1 << 14 && case_work(c) % 4096 == 0;
}

static bool one_past_whole_tiles(const op_case *c) {
    return all_plain(c) && case_work(c) > 2048 && case_work(c) % 2048 == 1;
}

static bool threaded_and_ragged(const op_case *c) {
    return all_plain(c) && case_work(c) > 1 << 20 && case_work(c) % 8 != 0;
}

static bool threaded_and_strided(const op_case *c) {
    return case_work(c) > 1 << 16 && !operand_is_dense(&c->operands[c->op->operand_count - 1]);
}

static bool past_exact_floats(const op_case *c) {
    return all_dense(c) && case_work(c) > 1 << 24;
}

static bool misaligned_output_alone(const op_case *c) {
    return all_dense(c) && c->operands[0].offset == 0 && c->operands[1].offset == 0 && c->operands[2].offset % 4 != 0 &&
           case_work(c) >= 1024;
}

static bool far_output(const op_case *c) {
    return operand_span(&c->operands[c->op->operand_count - 1]) > INT64_C(1) << 32;
}

static bool far_by_two_axes(const op_case *c) {
    const operand *tensor = &c->operands[0];
    bool each_fits = true;
    for (int axis = 0; axis < tensor->rank; axis++) {
        each_fits = each_fits && (tensor->shape[axis] - 1) * tensor->strides[axis] <= INT32_MAX;
    }
    return each_fits && operand_span(tensor) > INT32_MAX;
}

static bool eight_axes_that_cannot_merge(const op_case *c) {
    bool alternates = c->operands[XLOG1PY_Z].rank == OPFUZZ_MAX_RANK;
    for (int depth = 0; depth < OPFUZZ_MAX_RANK; depth++) {
        const operand *x = &c->operands[XLOG1PY_X];
        alternates = alternates && extent(&c->operands[XLOG1PY_Z], depth) > 1 &&
                     (depth == 0 || (extent(x, depth) == 1) != (extent(x, depth - 1) == 1));
    }
    return alternates;
}

static bool zero_against_one(const op_case *c) {
    return extent(&c->operands[0], 0) == 1 && extent(&c->operands[1], 0) == 0;
}

static bool zero_times_infinity_in_the_last_lane(const op_case *c) {
    return all_plain(c) && case_work(c) > 64 && case_work(c) % 8 != 0 && c->operands[0].dtype == OPFUZZ_FLOAT16 &&
           last_value(&c->operands[XLOG1PY_X]) == 0 && isinf(log1p(last_value(&c->operands[XLOG1PY_Y])));
}

static bool shifted_scalar_of_another_dtype(const op_case *c) {
    const operand *y = &c->operands[XLOG1PY_Y];
    return y->rank == 0 && y->offset > 0 && y->dtype != c->operands[XLOG1PY_X].dtype && case_work(c) > 32;
}

static int64_t terms(const op_case *c, int slot) {
    return op_output_enabled(c, slot) ? case_work(c) / MAX(operand_count(&c->operands[slot]), 1) : 0;
}

static bool long_16_bit_sum_with_one_gradient_off(const op_case *c) {
    return c->operands[0].dtype == OPFUZZ_FLOAT16 && terms(c, MAXGRAD_Y2) > 4096 && !op_output_enabled(c, MAXGRAD_Y1);
}

static bool wide_column_sums(const op_case *c) {
    return all_dense(c) && terms(c, MAXGRAD_Y1) > 128 && extent(&c->operands[MAXGRAD_Y1], 0) > 256;
}

static bool sum_past_exact_floats(const op_case *c) {
    return MAX(terms(c, MAXGRAD_Y1), terms(c, MAXGRAD_Y2)) > 1 << 24;
}

static bool sum_of_no_terms(const op_case *c) {
    return operand_count(&c->operands[MAXGRAD_GRADS]) == 0 && operand_count(&c->operands[MAXGRAD_Y1]) > 1;
}

static int scan_depth(const op_case *c) {
    int64_t dim = c->attrs[CUMMIN_DIM].integer;
    return (int)(dim < 0 ? -1 - dim : MAX(c->operands[0].rank - 1 - dim, 0));
}

static int64_t scan_length(const op_case *c) {
    return extent(&c->operands[0], scan_depth(c));
}

static bool many_short_lines_with_nan(const op_case *c) {
    const operand *self = &c->operands[0];
    bool nan = false;
    for (int64_t i = 0; i < self->elements.count; i++) {
        nan = nan || scalar_is_nan(self->dtype, fill_value(&self->elements, i));
    }
    return nan && scan_depth(c) == 0 && scan_length(c) > 2 && case_work(c) / scan_length(c) > 12800;
}

static bool long_scan_across_rows(const op_case *c) {
    return scan_depth(c) > 0 && scan_length(c) > 1 << 16 && extent(&c->operands[0], 0) > 1;
}

static bool long_scan_of_bytes_with_narrow_indices(const op_case *c) {
    return c->operands[0].dtype == OPFUZZ_INT8 && c->operands[CUMMIN_INDICES].dtype == OPFUZZ_INT32 &&
           scan_length(c) > 2049;
}

static bool scan_past_exact_floats(const op_case *c) {
    return c->operands[0].dtype == OPFUZZ_FLOAT32 && scan_length(c) > 1 << 24;
}

static bool every_option_with_an_odd_block(const op_case *c) {
    const operand *y = &c->operands[SWIGLU_Y];
    return y->dtype == OPFUZZ_FLOAT4_E1M2 && c->attrs[SWIGLU_ROUND_MODE].integer == OPFUZZ_ROUND_FLOOR &&
           c->attrs[SWIGLU_MODE].integer == 1 && swiglu_names_rows(c, SWIGLU_AXIS) && extent(y, 1) > 64 &&
           extent(y, 1) % 64 < 32 && c->operands[SWIGLU_X].dtype == OPFUZZ_BFLOAT16;
}

static bool several_tiles_each_way(const op_case *c) {
    const operand *y = &c->operands[SWIGLU_Y];
    return !dtype_is_packed(y->dtype) && swiglu_names_rows(c, SWIGLU_AXIS) && extent(y, 0) > 256 && extent(y, 1) > 64;
}

static bool batches_halved_by_rows(const op_case *c) {
    const operand *y = &c->operands[SWIGLU_Y];
    return swiglu_names_rows(c, SWIGLU_ACTIVATE_DIM) && swiglu_names_rows(c, SWIGLU_AXIS) && extent(y, 2) > 1 &&
           extent(y, 1) > 64 && extent(y, 0) > 32;
}

static bool last_of_the_most_groups(const op_case *c) {
    group_sizes groups;
    return swiglu_groups_read(c, INT32_MAX, &groups) && groups.count == SWIGLU_MAX_GROUPS &&
           groups.sizes[SWIGLU_MAX_GROUPS - 1] > 0 && swiglu_names_rows(c, SWIGLU_AXIS);
}

static bool empty_group_between_tall_ones(const op_case *c) {
    group_sizes groups;
    return swiglu_groups_read(c, INT32_MAX, &groups) && groups.count >= 3 && groups.sizes[0] > 64 &&
           groups.sizes[1] == 0 && groups.sizes[2] > 32 && swiglu_names_rows(c, SWIGLU_AXIS) &&
           c->attrs[SWIGLU_GROUP_MODE].integer == 1;
}

static bool group_past_16_bits(const op_case *c) {
    group_sizes groups;
    return swiglu_groups_read(c, INT32_MAX, &groups) && MAX(groups.sizes[0], groups.sizes[groups.count - 1]) > 1 << 16;
}

static bool two_large_extents(const op_case *c) {
    return extent(c->operands, 0) > 4096 && extent(c->operands, 1) > 4096;
}

static bool rows_of_a_models_width(const op_case *c) {
    return extent(c->operands, 0) == 11008 && extent(c->operands, 1) > 1;
}

static bool many_rows_of_a_models_width(const op_case *c) {
    return extent(c->operands, 0) >= 768 && extent(c->operands, 0) % 64 == 0 && extent(c->operands, 1) >= 256 &&
           extent(c->operands, 0) * extent(c->operands, 1) < 1 << 24 && extent(c->operands, 0) % 1024 != 128;
}

static bool a_vocabulary(const op_case *c) {
    return extent(c->operands, 0) == 50257;
}

static bool rows_past_the_launch_limit_in_tiles(const op_case *c) {
    return extent(c->operands, 1) > INT64_C(65535) * 32 && extent(c->operands, 0) > 1;
}

#define WANT(name, test)                                                                                               \
    { &name##_descriptor, #name ": " #test, test }

static const struct {
    const op_descriptor *op;
    const char *name;
    bool (*holds)(const op_case *c);
} conditions[] = {
    WANT(add_example, whole_tiles),
    WANT(add_example, one_past_whole_tiles),
    WANT(add_example, threaded_and_ragged),
    WANT(add_example, threaded_and_strided),
    WANT(add_example, past_exact_floats),
    WANT(add_example, misaligned_output_alone),
    WANT(add_example, far_output),
    WANT(add_example, two_large_extents),
    WANT(add_example, rows_past_the_launch_limit_in_tiles),
    WANT(xlog1py, rows_of_a_models_width),
    WANT(xlog1py, many_rows_of_a_models_width),
    WANT(cummin, a_vocabulary),
    WANT(add_example, far_by_two_axes),
    WANT(xlog1py, fast_path_with_a_tail),
    WANT(xlog1py, whole_tiles),
    WANT(xlog1py, threaded_and_ragged),
    WANT(xlog1py, past_exact_floats),
    WANT(xlog1py, eight_axes_that_cannot_merge),
    WANT(xlog1py, zero_against_one),
    WANT(xlog1py, zero_times_infinity_in_the_last_lane),
    WANT(xlog1py, shifted_scalar_of_another_dtype),
    WANT(maximum_grad, fast_path_with_a_tail),
    WANT(maximum_grad, threaded_and_ragged),
    WANT(maximum_grad, threaded_and_strided),
    WANT(maximum_grad, far_output),
    WANT(maximum_grad, long_16_bit_sum_with_one_gradient_off),
    WANT(maximum_grad, wide_column_sums),
    WANT(maximum_grad, sum_past_exact_floats),
    WANT(maximum_grad, sum_of_no_terms),
    WANT(cummin, fast_path_with_a_tail),
    WANT(cummin, threaded_and_strided),
    WANT(cummin, far_output),
    WANT(cummin, many_short_lines_with_nan),
    WANT(cummin, long_scan_across_rows),
    WANT(cummin, long_scan_of_bytes_with_narrow_indices),
    WANT(cummin, scan_past_exact_floats),
    WANT(swiglu_mx_quant, past_exact_floats),
    WANT(swiglu_mx_quant, far_by_two_axes),
    WANT(swiglu_mx_quant, every_option_with_an_odd_block),
    WANT(swiglu_mx_quant, several_tiles_each_way),
    WANT(swiglu_mx_quant, batches_halved_by_rows),
    WANT(swiglu_mx_quant, last_of_the_most_groups),
    WANT(swiglu_mx_quant, empty_group_between_tall_ones),
    WANT(swiglu_mx_quant, group_past_16_bits),
};

/* Returns how many of the operator's conditions never came up. */
static int count_missing(int op) {
    g_autoptr(child_source) run = child_source_create((search_settings){.ops = op_set_of(op_at(op))});
    bool open[G_N_ELEMENTS(conditions)];
    int left = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
        open[i] = conditions[i].op == op_at(op);
        left += open[i];
    }
    while (left > 0 && run->seconds < 30) {
        const op_case *c = child_source_next(run);
        for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
            if (open[i] && conditions[i].holds(c)) {
                open[i] = false;
                left--;
            }
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
        if (open[i]) {
            print_error("never came up: %s\n", conditions[i].name);
        }
    }
    return left;
}

static void every_condition_comes_up(UNUSED_STATE) {
    for (int op = 0; op < op_count(); op++) {
        assert_int_equal(count_missing(op), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_condition_comes_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
