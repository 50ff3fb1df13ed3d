/* The search over formulas that it knows only by their graphs. */
#include "harness/base/json.h"
#include "harness/case/scalar.h"
#include "harness/case/validity.h"
#include "harness/judge/causes/model.h"
#include "harness/judge/cut.h"
#include "harness/ops/formula/formula.h"
#include "harness/ops/formula/sizes.h"
#include "harness/search/breeding.h"

#include "tests/search/children.h"

static int define_formulas(G_GNUC_UNUSED void **state) {
    static const char *const files[] = {SOURCE_ROOT "/tests/search/odd_formulas.py",
                                        SOURCE_ROOT "/python/opfuzz/catalogue.py"};
    g_setenv("PYTHONPATH", SOURCE_ROOT "/python", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *text = NULL;
        const char *words[] = {"python3", "-B", "-m", "opfuzz", "trace", files[i], NULL};
        assert_true(g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &text, NULL, NULL, NULL));
        g_autoptr(json_t) graphs = json_loads(text, 0, NULL);
        assert_true(json_array_size(graphs) > 0);
        for (size_t k = 0; k < json_array_size(graphs); k++) {
            g_autofree char *definition = json_dumps(json_array_get(graphs, k), JSON_COMPACT);
            assert_non_null(op_define(definition, NULL));
        }
    }
    return 0;
}

typedef struct {
    search_settings settings;
    reservoir *parents;
    draft child;
    draft mate;
    uint64_t turn;
} breeder;

static breeder *breeder_create(void) {
    breeder *self = g_new0(breeder, 1);
    self->settings.ops = op_set_all();
    self->settings.memory_limit = INT64_C(1) << 30;
    self->parents = reservoir_create();
    self->child.settings = self->mate.settings = &self->settings;
    return self;
}

static void breeder_destroy(breeder *self) {
    reservoir_destroy(self->parents);
    case_release(&self->child.call);
    case_release(&self->mate.call);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(breeder, breeder_destroy)

/* One attempt, with no second try to hide an invalid call. */
static const op_case *next_valid(breeder *self, const op_descriptor *op, share_kind kind, int64_t low, int64_t high) {
    const op_case *c = &self->child.call;
    assert_true(breed(&self->child, &self->mate, self->parents, &(work_order){op, kind, low, high, self->turn++}));
    if (!search_admits(&self->settings, c)) {
        fail_msg("%s is not admitted: %s", case_summarize(c), case_broken_rule(c));
    }
    static uint8_t bytes[WIRE_ENGINE_LIMIT];
    size_t size = wire_encode(c, bytes, sizeof bytes);
    if (self->turn % 7 == 0) {
        reservoir_offer(self->parents, (engine_input){bytes, size});
    }
    return c;
}

static double element(const op_case *c, int slot, int64_t index) {
    return scalar_to_double(c->operands[slot].dtype, recorded_element(c, slot, index));
}

static void every_call_is_valid_and_of_about_the_size_wanted(G_GNUC_UNUSED void **state) {
    g_autoptr(breeder) self = breeder_create();
    for (int number = 0; number < op_count(); number++) {
        const op_descriptor *op = op_at(number);
        int large = 0;
        for (int turn = 0; op->definition != NULL && turn < 150; turn++) {
            self->settings.no_broadcast = self->settings.contiguous_only = turn % 5 == 0;
            bool small = turn % 3 != 0;
            const op_case *c =
                small ? next_valid(self, op, SHARE_SMALL, 1, 512) : next_valid(self, op, SHARE_TILED, 1 << 13, 1 << 15);
            assert_in_range(case_work(c), 0, small ? 1 << 12 : 1 << 16);
            large += case_work(c) >= 1 << 12;
        }
        if (op->definition != NULL && large < 30) {
            fail_msg("%s has %d large cases", op->name, large);
        }
    }
}

static void values_keep_to_their_range_and_batches_broadcast(G_GNUC_UNUSED void **state) {
    g_autoptr(breeder) self = breeder_create();
    int stretched = 0;
    for (int turn = 0; turn < 400; turn++) {
        const op_case *c = next_valid(self, op_find("dequantize", NULL), SHARE_SMALL, 1, 64);
        for (int64_t i = 0; i < operand_stored_count(&c->operands[0]); i++) {
            assert_true(element(c, 0, i) >= 0 && element(c, 0, i) <= 15);
        }
        c = next_valid(self, op_find("masked_mean", NULL), SHARE_SMALL, 1, 64);
        stretched += operand_count(&c->operands[0]) < operand_count(&c->operands[1]);
    }
    assert_in_range(stretched, 10, 200);
}

static void several_extents_are_long_at_once(G_GNUC_UNUSED void **state) {
    g_autoptr(breeder) self = breeder_create();
    int long_sequences = 0;
    for (int turn = 0; turn < 2000; turn++) {
        const op_case *c = next_valid(self, op_find("attention", NULL), SHARE_LARGE, 1 << 15, 3 << 16);
        int axis = c->operands[0].rank - 2;
        long_sequences += c->operands[0].shape[axis] > 64 && c->operands[1].shape[axis] > 64;
    }
    assert_in_range(long_sequences, 40, 2000);
}

/* No palette holds these numbers, and a float32 that is drawn blindly is this near to one once in 10^8 draws. */
static void values_are_solved_for_the_edges_of_inner_steps(G_GNUC_UNUSED void **state) {
    const double edges[] = {cbrt(777.7), 3.7 * (1000.3 + log(0x1p128)), 3.7 * (1000.3 + log(0x1p-126)), -123.456};
    bool reached[G_N_ELEMENTS(edges)] = {false};
    g_autoptr(breeder) self = breeder_create();
    self->settings.dtypes = DTYPE_BIT(OPFUZZ_FLOAT32);
    for (int turn = 0; turn < 5000; turn++) {
        const op_case *c = next_valid(self, op_find("hidden_edges", NULL), SHARE_SMALL, 1, 16);
        for (int64_t i = 0; i < operand_stored_count(&c->operands[0]); i++) {
            for (size_t edge = 0; edge < G_N_ELEMENTS(edges); edge++) {
                reached[edge] = reached[edge] || fabs(element(c, 0, i) / edges[edge] - 1) < 0x1p-22;
            }
        }
    }
    for (size_t edge = 0; edge < G_N_ELEMENTS(edges); edge++) {
        if (!reached[edge]) {
            fail_msg("no value is beside %.9g", edges[edge]);
        }
    }
}

static void rows_are_masked_constant_offset_and_spiked(G_GNUC_UNUSED void **state) {
    enum { ALL_MASKED, HEAD_MASKED, CONSTANT, OFFSET, LAST_TERM_SHOWS, KINDS };
    int counts[KINDS] = {0};
    g_autoptr(breeder) self = breeder_create();
    for (int turn = 0; turn < 1500; turn++) {
        const op_case *c = next_valid(self, op_find("logsumexp", NULL), SHARE_LARGE, 1 << 16, 3 << 16);
        int64_t length = operand_count(&c->operands[0]);
        if (sizes_read(c).extents[0] != length || operand_stored_count(&c->operands[0]) != length) {
            continue;
        }
        double low = INFINITY;
        double high = -INFINITY;
        double last = element(c, 0, length - 1);
        for (int64_t i = 0; i < length; i += 509) {
            low = fmin(low, element(c, 0, i));
            high = fmax(high, element(c, 0, i));
        }
        counts[ALL_MASKED] += high == -INFINITY && last == -INFINITY;
        counts[HEAD_MASKED] += element(c, 0, 0) == -INFINITY && element(c, 0, 100) == -INFINITY && isfinite(high);
        counts[CONSTANT] += low == high && isfinite(low) && low != 0;
        counts[OFFSET] += low < high && high - low < fabs(high) / 100;
        counts[LAST_TERM_SHOWS] += isfinite(last) && last > high + 15;
    }
    for (int kind = 0; kind < KINDS; kind++) {
        if (counts[kind] < 3) {
            fail_msg("only %d rows of kind %d", counts[kind], kind);
        }
    }
}

static void giant_cases_cross_their_borders(G_GNUC_UNUSED void **state) {
    static const char *const names[] = {"softmax", "matmul", "rope", "outer_product", "fixed_core", "gelu"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        search_settings settings = {.ops = op_set_of(op_find(names[i], NULL))};
        g_auto(op_case) c = {0};
        int64_t largest = 0;
        for (guint number = 0; giant_case(&settings, number, &c); number++) {
            assert_null(case_broken_rule(&c));
            int64_t count = MAX(case_input_count(&c), case_output_count(&c));
            assert_in_range(count, INT64_C(1) << 27, INT64_C(1) << 36);
            largest = MAX(largest, count);
        }
        assert_true(largest > INT64_C(1) << 31);
    }
}

static void a_cell_alone_gives_its_elements(G_GNUC_UNUSED void **state) {
    g_autoptr(breeder) self = breeder_create();
    g_auto(op_case) whole = {0};
    g_auto(op_case) cell = {0};
    g_auto(op_case) alone = {0};
    for (int number = 0; number < op_count(); number++) {
        const op_descriptor *op = op_at(number);
        for (int turn = 0; op->definition != NULL && turn < 40; turn++) {
            model_run(&whole, next_valid(self, op, SHARE_SMALL, 1, 256), (model_choice){0}, 0);
            int slot = op->operand_count - 1;
            if (operand_count(&whole.operands[slot]) > 0) {
                int64_t index = random_below(&self->child.random, operand_count(&whole.operands[slot]));
                int64_t inside = case_isolate(&cell, &whole, slot, index);
                assert_null(case_broken_rule(&cell));
                formula_sizes sizes = sizes_read(&cell);
                assert_int_equal(oracle_product(sizes.batch.extents, sizes.batch.rank), 1);
                model_run(&alone, &cell, (model_choice){0}, 0);
                assert_int_equal(recorded_element(&cell, slot, inside), recorded_element(&whole, slot, index));
                assert_int_equal(recorded_element(&alone, slot, inside), recorded_element(&whole, slot, index));
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_is_valid_and_of_about_the_size_wanted),
        cmocka_unit_test(values_keep_to_their_range_and_batches_broadcast),
        cmocka_unit_test(several_extents_are_long_at_once),
        cmocka_unit_test(values_are_solved_for_the_edges_of_inner_steps),
        cmocka_unit_test(rows_are_masked_constant_offset_and_spiked),
        cmocka_unit_test(giant_cases_cross_their_borders),
        cmocka_unit_test(a_cell_alone_gives_its_elements),
    };
    return cmocka_run_group_tests(tests, define_formulas, NULL);
}
