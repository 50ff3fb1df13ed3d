/* Whatever is written reads back as the same call, bit for bit. */
#include "harness/base/files.h"
#include "harness/base/random.h"
#include "harness/case/limits.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/formats/case_file/value.h"
#include "harness/formats/source_text.h"
#include "tests/unit.h"

#include <opfuzz/half.h>
#include <stdio.h>

enum { CASES = 1000, MEMORY_LIMIT = 1 << 22 };

static uint64_t any_pattern(rng *random, opfuzz_dtype dtype) {
    const dtype_info *info = dtype_describe(dtype);
    uint64_t bits = random_one_in(random, 4) ? info->largest + random_below(random, 3) : random_bits(random);
    bits = random_one_in(random, 8) ? (uint64_t)random_below(random, 2) << (info->bits - 1) : bits;
    return bits & (dtype == OPFUZZ_BOOL ? 1 : UINT64_MAX >> (64 - info->bits));
}

static int64_t any_size(rng *random, int most_bits) {
    return random_below(random, INT64_C(1) << random_below(random, most_bits + 1));
}

static void any_fill(rng *random, operand *tensor) {
    fill *recipe = &tensor->elements;
    int64_t stored = MIN(operand_stored_count(tensor), MEMORY_LIMIT);
    fill_reset(recipe, (fill_kind)random_below(random, 4), tensor->dtype,
               random_one_in(random, 3) ? MIN(stored, 6000) : any_size(random, 8));
    if (recipe->kind == FILL_NONE) {
        return;
    }
    for (int64_t i = 0; i < recipe->count; i++) {
        fill_set_value(recipe, i, any_pattern(random, tensor->dtype));
    }
    recipe->run = 1 + any_size(random, random_one_in(random, 9) ? 62 : 2);
    recipe->seed = random_bits(random) >> random_below(random, 20);
    recipe->step = (int64_t)random_bits(random) >> random_below(random, 64);
    for (int64_t i = any_size(random, 6); i > 0; i--) {
        fill_add_patch(recipe, random_below(random, 2 * stored + 2) - 1, any_pattern(random, tensor->dtype));
    }
}

static void any_operand(rng *random, operand *tensor, bool input) {
    tensor->absent = random_one_in(random, 12);
    tensor->null_data = random_one_in(random, 12);
    tensor->dtype = dtype_table[random_below(random, DTYPE_COUNT)].dtype;
    tensor->rank = (int32_t)random_below(random, random_one_in(random, 9) ? CASE_MAX_RANK + 1 : 3);
    int most_bits = tensor->rank == 1 ? 13 : tensor->rank == 2 ? 7 : 1;
    for (int axis = 0; axis < tensor->rank; axis++) {
        tensor->shape[axis] = (random_one_in(random, 20) ? -1 : 1) + any_size(random, most_bits);
    }
    operand_set_dense_strides(tensor);
    int64_t spacing = 1 + any_size(random, 1);
    for (int axis = 0; axis < tensor->rank; axis++) {
        tensor->strides[axis] *= input && random_one_in(random, 9) ? 0 : spacing;
    }
    tensor->offset = 2 * any_size(random, 3);
    any_fill(random, tensor);
}

static void any_case(rng *random, op_case *c) {
    case_reset(c, op_at((int)random_below(random, op_count())));
    for (int i = 0; i < c->op->attr_count; i++) {
        int64_t number = (int64_t)random_bits(random) >> (random_one_in(random, 2) ? 61 : random_below(random, 64));
        if (c->op->attrs[i].type == ATTR_REAL) {
            c->attrs[i].real = opfuzz_bits_to_float((uint32_t)any_pattern(random, OPFUZZ_FLOAT32));
        } else if (attr_holds(&c->op->attrs[i], number)) {
            c->attrs[i].integer = number;
        }
    }
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        any_operand(random, &c->operands[slot], slot < c->op->input_count);
    }
}

static void assert_same_operand(const operand *a, const operand *b, bool input) {
    assert_int_equal(a->absent, b->absent);
    if (a->absent) {
        return;
    }
    assert_true(a->dtype == b->dtype && a->null_data == b->null_data && a->offset == b->offset);
    assert_true(operand_same_shape(a, b));
    assert_memory_equal(a->strides, b->strides, a->rank * sizeof *a->strides);
    assert_true(input || (a->elements.kind == FILL_NONE) == (b->elements.kind == FILL_NONE));
    for (int64_t i = 0; !a->null_data && i < operand_stored_count(a); i++) {
        assert_int_equal(fill_element(&a->elements, a->dtype, i), fill_element(&b->elements, b->dtype, i));
    }
}

static void any_case_survives(UNUSED_STATE) {
    g_autofree char *folder = g_dir_make_tmp("opfuzz test XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "case.json", NULL);
    g_auto(op_case) c = {0};
    g_auto(op_case) again = {0};
    rng random = {7};
    for (int done = 0; done < CASES;) {
        any_case(&random, &c);
        if (!case_check_size(&c, MEMORY_LIMIT, NULL) || !case_check_overlap(&c, NULL)) {
            continue;
        }
        g_autoptr(GError) error = NULL;
        g_autofree char *text = case_file_format(&c, NULL);
        (void)remove(path);
        /* A durable write is slow, so only cases that may need data files get one. */
        bool large = case_input_count(&c) + case_output_count(&c) > 4096;
        assert_true(large ? case_file_write(path, &c, NULL, NULL)
                          : g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        if (!case_file_read(path, INT64_MAX, &again, NULL, &error)) {
            fail_msg("%s", error->message);
        }
        assert_ptr_equal(c.op, again.op);
        for (int i = 0; i < c.op->attr_count; i++) {
            assert_int_equal(c.attrs[i].integer, again.attrs[i].integer);
            assert_int_equal(opfuzz_float_to_bits(c.attrs[i].real), opfuzz_float_to_bits(again.attrs[i].real));
        }
        for (int slot = 0; slot < c.op->operand_count; slot++) {
            assert_same_operand(&c.operands[slot], &again.operands[slot], slot < c.op->input_count);
        }
        done++;
    }
    g_autoptr(GPtrArray) written = folder_list(folder);
    assert_true(written->len > 5); /* some went to data files */
    folder_remove(folder);
}

static void every_narrow_pattern_survives(UNUSED_STATE) {
    for (const dtype_info *info = dtype_table; info < dtype_table + DTYPE_COUNT; info++) {
        g_autoptr(GString) text = g_string_new("[");
        for (uint64_t bits = 0; info->bits <= 16 && bits >> info->bits == 0; bits++) {
            value_append_element(g_string_append(text, bits > 0 ? "," : ""), info->dtype, bits);
        }
        g_autoptr(json_t) list = source_parse_json(g_string_append_c(text, ']'), NULL);
        assert_int_equal(json_array_size(list), info->bits <= 16 ? 1U << info->bits : 0);
        for (size_t i = 0; i < json_array_size(list); i++) {
            uint64_t bits = 0;
            assert_true(value_read_element(json_array_get(list, i), info->dtype, &bits, NULL));
            assert_int_equal(bits, i);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_case_survives),
                                       cmocka_unit_test(every_narrow_pattern_survives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
