#include "harness/case/limits.h"
#include "harness/case/memory/arena.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/ops/cummin/cummin.h"
#include "harness/ops/swiglu_mx_quant/swiglu_mx_quant.h"
#include "harness/search/op_search.h"

#include "tests/search/children.h"

/* The oracle's word on the case as a target would get it. */
static const char *broken_rule(arena *memory, const op_case *c) {
    const char *why = NULL;
    assert_true(arena_place(memory, c, ARENA_BANDED, NULL));
    opfuzz_status status = c->op->oracle->validate(arena_call(memory), &why);
    arena_trim(memory, false);
    return status == OPFUZZ_OK ? NULL : why;
}

static void children_are_valid_and_carry_no_recordings(UNUSED_STATE) {
    g_autoptr(child_source) run = child_source_create((search_settings){.memory_limit = 1 << 22});
    g_autoptr(arena) memory = arena_create();
    for (int i = 0; i < 6000; i++) {
        const op_case *c = child_source_next(run);
        assert_null(broken_rule(memory, c));
        for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
            assert_int_equal(c->operands[slot].elements.kind, FILL_NONE);
        }
    }
}

/* Each entry is part of the oracle's sentence for one rule. */
static void expect_rules(op_set ops, const char *const *rules) {
    static const char *const common[] = {"is NULL", "NULL data", "negative extent", "rank is not", NULL};
    g_autoptr(child_source) run =
        child_source_create((search_settings){.ops = ops, .invalid = true, .max_elements = 200});
    g_autoptr(arena) memory = arena_create();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    bool empty_and_invalid = false;
    for (int i = 0; i < (op_set_has(ops, &swiglu_mx_quant_descriptor) ? 12000 : 3000); i++) {
        const op_case *c = child_source_next(run);
        if (case_broken_rule(c) != NULL) {
            assert_string_equal(broken_rule(memory, c), case_broken_rule(c));
            g_hash_table_add(seen, (gpointer)case_broken_rule(c));
            empty_and_invalid = empty_and_invalid || case_work(c) == 0;
        }
    }
    g_autofree gpointer *sentences = g_hash_table_get_keys_as_array(seen, NULL);
    g_autofree char *all = g_strjoinv("\n", (char **)sentences);
    const char *const *lists[] = {common, rules};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const char *const *rule = lists[i]; *rule != NULL; rule++) {
            if (strstr(all, *rule) == NULL) {
                fail_msg("no child broke \"%s\"", *rule);
            }
        }
    }
    assert_true(empty_and_invalid);
}

static void every_rule_is_broken(UNUSED_STATE) {
    expect_rules(ONLY(add_example), (const char *[]){"one shape", "all float32", NULL});
    expect_rules(ONLY(xlog1py),
                 (const char *[]){"each be", "dtype of x", "do not broadcast", "z must have the b", NULL});
    expect_rules(ONLY(maximum_grad), (const char *[]){"both be false", "one dtype", "grads must be", "do not broadcast",
                                                      "each output", NULL});
    expect_rules(ONLY(cummin), (const char *[]){"dim is not", "dtype of self", "int32 or int64", "shape of self",
                                                "longer than 2^31", "self may not", NULL});
    expect_rules(
        ONLY(swiglu_mx_quant),
        (const char *[]){
            "x must be",        "rank from 2 to 7", "may not be empty",      "even extent",      "even last",
            "last two",         "swiglu_mode must", "swiglu_mode 1 needs",   "2 and 3 need",     "finite and above 0",
            "clamp_limit must", "finite",           "group_mode must",       "dst_type must",    "round_mode must",
            "scale_alg must",   "max_dtype_value",  "int32 or int64",        "1 to 256",         "negative count",
            "more rows",        "must be dense",    "y must have the shape", "mxscale does not", NULL});
}

static void flags_narrow_the_search(UNUSED_STATE) {
    g_autoptr(child_source) run =
        child_source_create((search_settings){.dtypes = DTYPE_BIT(OPFUZZ_FLOAT16) | DTYPE_BIT(OPFUZZ_FLOAT8_E5M2),
                                              .contiguous_only = true,
                                              .no_broadcast = true});
    assert_same_ops(search_possible_ops(&run->settings), op_set_without(op_set_all(), ONLY(add_example)));
    for (int i = 0; i < 3000; i++) {
        const op_case *c = child_source_next(run);
        for (int slot = 0; slot < c->op->operand_count; slot++) {
            const operand *tensor = &c->operands[slot];
            assert_true(tensor->absent || tensor->rank == 0 || tensor->strides[tensor->rank - 1] == 1);
            assert_true(tensor->absent || operand_is_dense(tensor));
            assert_true(!op_search_is_data(c->op, slot) ||
                        (tensor->dtype == OPFUZZ_FLOAT16 && operand_same_shape(tensor, c->operands)));
        }
        assert_true(c->op != &swiglu_mx_quant_descriptor || c->operands[SWIGLU_Y].dtype == OPFUZZ_FLOAT8_E5M2);
    }
}

static void dtypes_select_operators(UNUSED_STATE) {
    op_set with_int32 = op_set_union(ONLY(add_example), op_set_union(ONLY(maximum_grad), ONLY(cummin)));
    search_settings settings = {.ops = op_set_all(), .dtypes = DTYPE_BIT(OPFUZZ_INT32)};
    assert_same_ops(search_possible_ops(&settings), with_int32);
    settings.dtypes = DTYPE_BIT(OPFUZZ_FLOAT4_E1M2);
    assert_same_ops(search_possible_ops(&settings), ONLY(swiglu_mx_quant));
    settings.dtypes = DTYPE_BIT(OPFUZZ_FLOAT8_E8M0);
    assert_int_equal(op_set_size(search_possible_ops(&settings)), 0);
}

static void tight_limits_still_give_children(UNUSED_STATE) {
    static const search_settings limits[] = {
        {.max_elements = 1, .invalid = true}, {.max_elements = 50}, {.memory_limit = 256}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autoptr(child_source) run = child_source_create(limits[i]);
        for (int n = 0; n < 1000; n++) {
            const op_case *c = child_source_next(run);
            assert_true(limits[i].max_elements == 0 || case_work(c) <= MAX(limits[i].max_elements, 4));
            assert_true(limits[i].memory_limit == 0 || case_memory(c) <= limits[i].memory_limit);
        }
    }
}

/* Parents that are damaged, invalid or at odds with the settings. The child is written over them. */
static void any_parent_will_do(UNUSED_STATE) {
    g_autoptr(child_source) source = child_source_create((search_settings){.invalid = true, .max_elements = 64});
    g_autoptr(child_source) run =
        child_source_create((search_settings){.dtypes = DTYPE_BIT(OPFUZZ_BFLOAT16), .no_broadcast = true});
    rng random = {1};
    for (int i = 0; i < 6000; i++) {
        child_source_next(source);
        memcpy(run->bytes, source->bytes, source->size);
        for (int64_t damage = random_below(&random, 3); damage > 0; damage--) {
            run->bytes[random_below(&random, (int64_t)source->size)] = (uint8_t)random_bits(&random);
        }
        child_source_child_of(run, (engine_input){run->bytes, source->size - random_one_in(&random, 20)});
    }
}

static void a_giant_parent_is_cut_down(UNUSED_STATE) {
    g_autoptr(child_source) run = child_source_create((search_settings){0});
    g_auto(op_case) giant = {0};
    for (guint number = 0; giant_case(&run->settings, number, &giant); number++) {
        run->parent_size = wire_encode(&giant, run->parent, sizeof run->parent);
        for (int i = 0; i < 20; i++) {
            assert_true(case_work(child_source_child_of(run, (engine_input){run->parent, run->parent_size})) < 1 << 27);
        }
    }
}

static void children_take_after_their_parent(UNUSED_STATE) {
    g_autoptr(child_source) run = child_source_create((search_settings){.ops = ONLY(cummin)});
    g_auto(op_case) seed = {0};
    assert_true(case_file_read(SOURCE_ROOT "/corpora/seeds/cummin/middle-axis.json", INT64_MAX, &seed, NULL, NULL));
    run->parent_size = wire_encode(&seed, run->parent, sizeof run->parent);
    int alike = 0;
    for (int i = 0; i < 1000; i++) {
        const op_case *c = child_source_child_of(run, (engine_input){run->parent, run->parent_size});
        alike += operand_same_shape(c->operands, seed.operands) && c->attrs[CUMMIN_DIM].integer == 1;
    }
    assert_in_range(alike, 50, 600);
}

static void the_same_calls_give_the_same_children(UNUSED_STATE) {
    g_autoptr(child_source) first = child_source_create((search_settings){.invalid = true});
    g_autoptr(child_source) second = child_source_create((search_settings){.invalid = true});
    for (int i = 0; i < 2000; i++) {
        child_source_next(first);
        child_source_next(second);
        assert_int_equal(first->size, second->size);
        assert_memory_equal(first->bytes, second->bytes, first->size);
    }
}

static void without_feedback_parents_count_for_nothing(UNUSED_STATE) {
    g_autoptr(child_source) first = child_source_create((search_settings){.no_feedback = true});
    g_autoptr(child_source) second = child_source_create((search_settings){.no_feedback = true});
    for (int i = 0; i < 500; i++) {
        child_source_next(first);
        child_source_child_of(second, (engine_input){0});
        assert_memory_equal(first->bytes, second->bytes, first->size);
    }
}

static void the_search_learns_what_a_target_declines(UNUSED_STATE) {
    g_autoptr(child_source) run = child_source_create((search_settings){.ops = ONLY(cummin)});
    int taken = 0;
    for (int i = 0; i < 4000; i++) {
        const op_case *c = child_source_child_of(run, (engine_input){0});
        bool takes = c->operands[CUMMIN_SELF].dtype == OPFUZZ_FLOAT32 && operand_is_dense(c->operands) &&
                     c->operands[CUMMIN_INDICES].dtype == OPFUZZ_INT64;
        mutator_learn(run->mutator, c, !takes);
        taken += takes && i >= 3000;
    }
    assert_in_range(taken, 600, 980);
}

static void a_target_of_single_elements_gets_those_and_not_empty_calls(UNUSED_STATE) {
    g_autoptr(child_source) run = child_source_create((search_settings){.ops = ONLY(add_example), .max_elements = 64});
    int sent[3] = {0};
    for (int i = 0; i < 1000; i++) {
        const op_case *c = child_source_child_of(run, (engine_input){0});
        mutator_learn(run->mutator, c, case_work(c) > 1);
        sent[MIN(case_work(c), 2)]++;
    }
    assert_true(sent[0] < 100 && sent[1] > 300);
}

static void every_seed_is_a_small_valid_call(UNUSED_STATE) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_auto(op_case) c = {0};
    op_set seeded = {0};
    assert_true(case_file_list(SOURCE_ROOT "/corpora/seeds", paths, NULL));
    for (guint i = 0; i < paths->len; i++) {
        assert_true(case_file_read(paths->pdata[i], INT64_MAX, &c, NULL, NULL));
        assert_true(search_admits(&(search_settings){.ops = op_set_all(), .max_elements = 64}, &c));
        op_set_add(&seeded, c.op);
    }
    assert_same_ops(seeded, op_set_all());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(children_are_valid_and_carry_no_recordings),
        cmocka_unit_test(every_rule_is_broken),
        cmocka_unit_test(flags_narrow_the_search),
        cmocka_unit_test(dtypes_select_operators),
        cmocka_unit_test(tight_limits_still_give_children),
        cmocka_unit_test(any_parent_will_do),
        cmocka_unit_test(a_giant_parent_is_cut_down),
        cmocka_unit_test(children_take_after_their_parent),
        cmocka_unit_test(the_same_calls_give_the_same_children),
        cmocka_unit_test(without_feedback_parents_count_for_nothing),
        cmocka_unit_test(the_search_learns_what_a_target_declines),
        cmocka_unit_test(a_target_of_single_elements_gets_those_and_not_empty_calls),
        cmocka_unit_test(every_seed_is_a_small_valid_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
