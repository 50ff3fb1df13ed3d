#include "harness/formats/export/ttk_comparison.h"

#include "harness/case/scalar.h"
#include "harness/formats/export/expectation.h"

/* TTK computes its bound in the output's precision, and a sample may miss the widest set. */
static const double rounding_margin = 1.01;
static const double sample_margin = 2;

static uint64_t element(const op_case *c, const admitted_row *row) {
    return fill_element(&c->operands[row->slot].elements, c->operands[row->slot].dtype, row->index);
}

static void cover(ttk_comparison *result, const op_case *golden, const admitted_row *row, uint64_t bits,
                  double margin) {
    opfuzz_dtype dtype = golden->operands[row->slot].dtype;
    int output = row->slot - golden->op->input_count;
    double wanted = scalar_to_double(dtype, element(golden, row));
    double admitted = scalar_to_double(dtype, bits);
    double distance = margin * fabs(admitted - wanted);
    if (bits == element(golden, row) || (isnan(wanted) && isnan(admitted))) {
        return;
    }
    /* Integers and codes are compared exactly, whatever the command says. */
    if (!dtype_is_wide_float(dtype) || !isfinite(distance)) {
        result->too_strict = true;
        return;
    }
    result->needs_close = true;
    /* Near zero a ratio would loosen the whole output. */
    if (distance > fabs(wanted) / 8) {
        result->absolute[output] = fmax(result->absolute[output], distance);
    } else if (distance > 0) {
        result->relative[output] = fmax(result->relative[output], distance / fabs(wanted));
    }
}

static void compare(ttk_comparison *result, const op_case *c, const op_case *golden, const admitted_row *row) {
    opfuzz_dtype dtype = c->operands[row->slot].dtype;
    int output = row->slot - c->op->input_count;
    double got = scalar_to_double(dtype, element(c, row));
    double wanted = scalar_to_double(dtype, element(golden, row));
    if (element(c, row) == element(golden, row) || (isnan(got) && isnan(wanted))) {
        return;
    }
    bool close =
        isfinite(wanted) && fabs(got - wanted) <= result->absolute[output] + result->relative[output] * fabs(wanted);
    /* Under `close`, FP8 codes may differ by one, and one in a thousand by more. */
    bool fp8 = dtype == OPFUZZ_FLOAT8_E4M3FN || dtype == OPFUZZ_FLOAT8_E5M2;
    result->binary_shows = true;
    result->close_shows = result->close_shows || (dtype_is_wide_float(dtype) ? !close : !fp8);
}

bool ttk_compare(const op_case *c, const op_case *golden, const judging_rules *rules, ttk_comparison *result,
                 GError **error) {
    g_auto(expectation) table = {0};
    *result = (ttk_comparison){0};
    if (!expectation_init(&table, c, rules, error)) {
        return false;
    }
    double margin = table.checked < table.specified ? sample_margin : rounding_margin;
    for (guint i = 0; i < table.rows->len; i++) {
        const admitted_row *row = &g_array_index(table.rows, admitted_row, i);
        cover(result, golden, row, row->low, margin);
        cover(result, golden, row, row->high, margin);
    }
    for (guint i = 0; i < table.rows->len && case_has_recordings(c); i++) {
        compare(result, c, golden, &g_array_index(table.rows, admitted_row, i));
    }
    return true;
}
