/* The walk toward a target's constants, on made-up targets. Each is a list of tests that must all hold. */
#include "harness/case/limits.h"
#include "harness/ops/cummin/cummin.h"

#include "tests/search/children.h"

enum { MOST_TRACES = 4000 };

static comparison_log trace;

static bool equals(uint32_t key, int64_t observed, int64_t wanted) {
    trace.entries[trace.count++] = (comparison){key, side_bit(observed, wanted), true, wanted, {observed, observed}};
    return observed == wanted;
}

static bool exceeds(uint32_t key, int64_t observed, int64_t limit) {
    equals(key, observed, limit);
    return observed > limit;
}

static int64_t extent(const op_case *c, int depth) {
    return depth < c->operands[0].rank ? c->operands[0].shape[c->operands[0].rank - 1 - depth] : 1;
}

static bool nested(const op_case *c) {
    return equals(1, c->operands[0].rank, 4) && equals(2, extent(c, 0), 11) && equals(3, extent(c, 1), 6) &&
           equals(4, extent(c, 2), 9) && equals(5, extent(c, 3), 3);
}

static bool two_without_a_branch(const op_case *c) {
    bool rows = equals(1, extent(c, 1), 37);
    return equals(2, extent(c, 0), 614) && rows;
}

static bool bytes_of_a_row(const op_case *c) {
    return equals(1, extent(c, 0) * dtype_size(c->operands[0].dtype), 44444);
}

static bool count_of_tiles(const op_case *c) {
    return equals(1, (operand_count(c->operands) + 63) / 64, 777);
}

static bool past_two_limits(const op_case *c) {
    return exceeds(1, extent(c, 0), 3000) && exceeds(2, extent(c, 1), 90) && equals(3, extent(c, 2), 1);
}

static bool whole_blocks(const op_case *c) {
    return case_work(c) > 0 && equals(1, extent(c, 0) % 96, 0) && equals(2, extent(c, 1) % 64, 0) &&
           equals(3, extent(c, 0) / 96, 7);
}

/* The last condition is hidden from the trace, so only variants of a call that came that far can meet it. */
static bool untraced_behind_constants(const op_case *c) {
    return equals(1, extent(c, 0), 83) && equals(2, extent(c, 1), 19) && c->operands[0].dtype == OPFUZZ_INT32 &&
           !operand_is_dense(&c->operands[1]);
}

static bool padded_stride(const op_case *c) {
    return c->operands[0].rank == 2 && extent(c, 0) < 100 && equals(1, c->operands[0].strides[0], 9001);
}

static bool value(const op_case *c) {
    const operand *x = &c->operands[0];
    const operand *y = &c->operands[1];
    return case_work(c) > 0 && equals(1, (int64_t)fill_element(&x->elements, x->dtype, 0), 0x3d914a37) &&
           equals(2, (int64_t)fill_element(&y->elements, y->dtype, 0), 0x41c80001);
}

static bool axis_of_high_rank(const op_case *c) {
    return equals(1, c->operands[0].rank, 7) && equals(2, c->attrs[CUMMIN_DIM].integer, -6) &&
           equals(3, c->operands[CUMMIN_SELF].dtype, OPFUZZ_INT16);
}

typedef struct {
    bool (*target)(const op_case *c);
    int traces;
} made_up_tracer;

static const comparison_log *trace_made_up(void *context, engine_input input) {
    made_up_tracer *self = context;
    g_auto(op_case) c = {0};
    assert_true(wire_decode(input.bytes, input.size, INT64_MAX, &c, NULL));
    trace.count = 0;
    self->target(&c);
    self->traces++;
    return &trace;
}

/* It must be a child that gets there, since only those are judged. */
static void expect_reached(op_set ops, bool (*target)(const op_case *c)) {
    g_autoptr(child_source) run = child_source_create((search_settings){.ops = ops, .max_elements = 1 << 19});
    made_up_tracer tracing = {target, 0};
    mutator_use_tracer(run->mutator, (call_tracer){trace_made_up, &tracing});
    bool reached = false;
    while (!reached && tracing.traces < MOST_TRACES) {
        const op_case *c = child_source_next(run);
        trace.count = 0;
        reached = target(c);
    }
    assert_true(reached);
}

static void constants_are_tried_as_extents(UNUSED_STATE) {
    expect_reached(ONLY(add_example), nested);
    expect_reached(ONLY(xlog1py), two_without_a_branch);
    expect_reached(ONLY(swiglu_mx_quant), two_without_a_branch);
    expect_reached(ONLY(cummin), bytes_of_a_row);
    expect_reached(ONLY(add_example), count_of_tiles);
}

static void limits_are_passed_and_divisors_met(UNUSED_STATE) {
    expect_reached(ONLY(add_example), past_two_limits);
    expect_reached(ONLY(xlog1py), whole_blocks);
}

static void a_call_that_few_others_follow_is_varied(UNUSED_STATE) {
    expect_reached(ONLY(add_example), untraced_behind_constants);
}

static void and_as_strides_values_attributes_and_dtypes(UNUSED_STATE) {
    expect_reached(ONLY(add_example), padded_stride);
    expect_reached(ONLY(xlog1py), value);
    expect_reached(ONLY(cummin), axis_of_high_rank);
}

static bool of_rank_2(const op_case *c) {
    return equals(1, c->operands[0].rank, 2);
}

static bool of_rank_3(const op_case *c) {
    return equals(2, c->operands[0].rank, 3);
}

static int64_t children_until(child_source *run, const made_up_tracer *tracing, int traces) {
    int64_t children = 0;
    for (; tracing->traces < traces; children++) {
        child_source_next(run);
    }
    return children;
}

static void a_walk_slows_down_until_it_finds_something_new(UNUSED_STATE) {
    g_autoptr(child_source) run = child_source_create((search_settings){.ops = ONLY(add_example), .max_elements = 64});
    made_up_tracer tracing = {of_rank_2, 0};
    mutator_use_tracer(run->mutator, (call_tracer){trace_made_up, &tracing});
    children_until(run, &tracing, 4500);
    int64_t stale = children_until(run, &tracing, 5000);
    tracing.target = of_rank_3;
    int64_t fresh = children_until(run, &tracing, 5500);
    assert_true(stale > 2 * fresh);
}

static void a_mutator_without_a_tracer_sends_what_an_untraceable_target_gets(UNUSED_STATE) {
    g_autoptr(child_source) run = child_source_create((search_settings){.traceable = true, .max_elements = 1 << 12});
    g_autoptr(child_source) plain = child_source_create((search_settings){.max_elements = 1 << 12});
    for (int i = 0; i < 2000; i++) {
        assert_int_equal(case_work(child_source_next(run)), case_work(child_source_next(plain)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_are_tried_as_extents),
        cmocka_unit_test(limits_are_passed_and_divisors_met),
        cmocka_unit_test(a_call_that_few_others_follow_is_varied),
        cmocka_unit_test(a_walk_slows_down_until_it_finds_something_new),
        cmocka_unit_test(and_as_strides_values_attributes_and_dtypes),
        cmocka_unit_test(a_mutator_without_a_tracer_sends_what_an_untraceable_target_gets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
