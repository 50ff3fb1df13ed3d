#include "harness/judge/causes/finder.h"
#include "harness/judge/causes/narrowing.h"
#include "harness/judge/cut.h"
#include "harness/ops/xlog1py/xlog1py.h"

#include <math.h>

enum {
    LOG_OF_SUM = NARROWING_COUNT,
    LOG_OF_NARROW_SUM,
    LOG_OF_SUM_ALL_NARROW,
    LOG_NARROWED,
    LOG_NARROWED_TO_Y,
    LOG_NARROWED_TO_FLOAT16,
    LOG_NARROWED_TO_BFLOAT16,
    Y_NARROWED,
    NAN_Y_FIRST,
    NO_ZERO_TEST,
    ZERO_X_RETURNED,
    NAN_BECOMES_ZERO,
    NAN_Y_READ_AS_ZERO,
    MISTAKE_COUNT
};

static const mistake mistakes[MISTAKE_COUNT] = {
    NARROWING_MISTAKES,
    [LOG_OF_SUM] = {"log-1-plus-y", "log(1+y) in place of log1p(y): the sum is rounded, and loses a small y", NULL},
    [LOG_OF_NARROW_SUM] = {"log-1-plus-y", "log(1+y) in place of log1p(y), with the sum rounded to y's dtype", NULL},
    [LOG_OF_SUM_ALL_NARROW] = {"log-1-plus-y", "log(1+y) in place of log1p(y), with each step rounded to 16 bits",
                               NULL},
    [LOG_NARROWED] = {"double-rounding", "double rounding: the logarithm is rounded to 16 bits, then the product",
                      NULL},
    [LOG_NARROWED_TO_Y] = {"through-16-bits", "double rounding: the logarithm is rounded to y's dtype", NULL},
    [LOG_NARROWED_TO_FLOAT16] = {"through-16-bits", "double rounding: the logarithm passes through float16", NULL},
    [LOG_NARROWED_TO_BFLOAT16] = {"through-16-bits", "double rounding: the logarithm passes through bfloat16", NULL},
    [Y_NARROWED] = {"y-converted", "y is rounded to x's dtype before it is used", NULL},
    [NAN_Y_FIRST] = {"nan-y-beats-zero-x", "a NaN in y gives NaN even where x is zero, as in PyTorch and SciPy", NULL},
    [NO_ZERO_TEST] = {"zero-x-not-special", "a zero x is multiplied like any other, and should give +0", NULL},
    [ZERO_X_RETURNED] = {"zero-x-keeps-sign", "a zero x is returned as it is, and should give +0", NULL},
    [NAN_BECOMES_ZERO] = {"nan-dropped", "NaN dropped: a result that should be NaN is zero", NULL},
    [NAN_Y_READ_AS_ZERO] = {"nan-dropped", "NaN dropped: a NaN in y is read as zero", NULL},
};

/* The C library's binary32 logarithm, a correctly rounded one, and binary64 throughout. Then come the neighbours of a
 * correctly rounded log(1+y), since each device and vector library has a logarithm of its own. */
enum {
    FORM_LIBRARY,
    FORM_ROUNDED,
    FORM_BINARY64,
    FORM_BINARY64_THEN_32,
    FORM_NEIGHBOUR,
    FORM_COUNT = FORM_NEIGHBOUR + 6
};

static double neighbour(double value, int form) {
    static const int places[FORM_COUNT] = {[FORM_NEIGHBOUR] = 1, -1, 2, -2, 3, -3};
    uint64_t bits = scalar_from_double(OPFUZZ_FLOAT32, value);
    return isnormal(value) ? scalar_to_double(OPFUZZ_FLOAT32, scalar_step(OPFUZZ_FLOAT32, bits, places[form])) : value;
}

static double logarithm(const op_case *c, double y, model_choice choice) {
    bool of_sum = makes(choice, LOG_OF_SUM) || makes(choice, LOG_OF_NARROW_SUM) || makes(choice, LOG_OF_SUM_ALL_NARROW);
    double sum = round_to(makes(choice, LOG_OF_SUM) ? OPFUZZ_FLOAT32 : c->operands[XLOG1PY_Y].dtype, 1 + y, ROUND_EVEN);
    if (choice.form == FORM_LIBRARY) {
        return model_binary32(of_sum ? logf((float)sum) : log1pf((float)y), choice);
    }
    if (choice.form == FORM_BINARY64 && makes(choice, LOG_OF_SUM)) {
        return log(1 + y);
    }
    double wide = of_sum ? log(sum) : log1p(y);
    if (choice.form == FORM_BINARY64 || choice.form == FORM_BINARY64_THEN_32) {
        return wide;
    }
    return neighbour(model_binary32(wide, choice), of_sum ? choice.form : FORM_ROUNDED);
}

/* Rounding it to the result's own dtype has a name of its own. */
static opfuzz_dtype logarithm_dtype(const op_case *c, model_choice choice) {
    opfuzz_dtype own = c->operands[XLOG1PY_Z].dtype;
    opfuzz_dtype other = makes(choice, LOG_NARROWED_TO_Y) ? c->operands[XLOG1PY_Y].dtype : OPFUZZ_FLOAT32;
    other = makes(choice, LOG_NARROWED_TO_FLOAT16) ? OPFUZZ_FLOAT16 : other;
    other = makes(choice, LOG_NARROWED_TO_BFLOAT16) ? OPFUZZ_BFLOAT16 : other;
    if (makes(choice, LOG_NARROWED) || makes(choice, LOG_OF_SUM_ALL_NARROW)) {
        return own;
    }
    return other == own ? OPFUZZ_FLOAT32 : other;
}

static uint64_t xlog1py(const op_case *c, model_choice choice, const uint64_t *inputs) {
    opfuzz_dtype dtype = c->operands[XLOG1PY_Z].dtype;
    double x = model_widen(dtype, inputs[XLOG1PY_X], choice);
    double y = model_widen(c->operands[XLOG1PY_Y].dtype, inputs[XLOG1PY_Y], choice);
    y = makes(choice, Y_NARROWED) ? round_to(dtype, y, ROUND_EVEN) : y;
    y = isnan(y) && makes(choice, NAN_Y_READ_AS_ZERO) ? 0 : y;
    if (x == 0 && !makes(choice, NO_ZERO_TEST) && !(isnan(y) && makes(choice, NAN_Y_FIRST))) {
        return makes(choice, ZERO_X_RETURNED) ? scalar_from_double(dtype, x) : 0;
    }
    double factor = logarithm(c, y, choice);
    if (logarithm_dtype(c, choice) != OPFUZZ_FLOAT32) {
        factor = round_to(logarithm_dtype(c, choice), factor, ROUND_EVEN);
    }
    bool rounds_once = choice.form == FORM_BINARY64 || dtype == OPFUZZ_FLOAT32;
    double z = model_narrow(dtype, rounds_once ? x * factor : model_binary32(x * factor, choice), choice);
    return isnan(z) && makes(choice, NAN_BECOMES_ZERO) ? 0 : scalar_from_double(dtype, z);
}

static void model(op_case *c, model_choice choice) {
    model_each_element(c, choice, xlog1py);
}

static bool narrow_step_fits(const op_case *c, const finding *found, bool of_sum, int bits, bool nearest) {
    g_auto(op_case) cell = {0};
    for (int i = 0; i < found->sample_count; i++) {
        case_isolate(&cell, c, found->slot, found->samples[i].index);
        double x = scalar_to_double(OPFUZZ_FLOAT32, recorded_element(&cell, XLOG1PY_X, 0));
        double y = scalar_to_double(cell.operands[XLOG1PY_Y].dtype, recorded_element(&cell, XLOG1PY_Y, 0));
        double z = x * (of_sum ? log(round_to_bits((float)(1 + y), bits, nearest))
                               : round_to_bits((float)log1p(y), bits, nearest));
        if (!(fabs(scalar_to_double(OPFUZZ_FLOAT32, found->samples[i].got) - z) <= 0x1p-21 * fabs(z))) {
            return false;
        }
    }
    return true;
}

/* A float32 step that is held in any number of bits. Fewer samples would fit one of these by chance. */
static int add_causes(cause_finder *finder, const finding *found, likely_cause causes[CAUSES_MAX], int count) {
    const op_case *c = finder->c;
    enum { MOST_BITS = 18 };
    bool tried = count == 0 && found->sample_count == FINDING_SAMPLES &&
                 found->samples[0].got != found->samples[1].got && c->operands[XLOG1PY_Z].dtype == OPFUZZ_FLOAT32;
    for (int turn = 4; tried && turn < 4 * (MOST_BITS + 1); turn++) {
        if (narrow_step_fits(c, found, turn % 4 >= 2, turn / 4, turn % 2 == 1)) {
            g_autofree char *words =
                g_strdup_printf("%s was %s to %d bits of mantissa", turn % 4 >= 2 ? "1 + y" : "the logarithm",
                                turn % 2 == 1 ? "rounded" : "cut", turn / 4);
            causes[0] = (likely_cause){"narrow-step", g_intern_string(words), false, true};
            return 1;
        }
    }
    return count;
}

const struct op_triage xlog1py_triage = {
    .mistakes = mistakes,
    .mistake_count = MISTAKE_COUNT,
    .form_count = FORM_COUNT,
    .model = model,
    .add_causes = add_causes,
};
