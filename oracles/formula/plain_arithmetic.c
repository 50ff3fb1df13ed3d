#include "oracles/formula/plain_arithmetic.h"

#include "oracles/formula/numbers.h"
#include "oracles/formula/plain_functions.h"

typedef struct {
    double value;
    int64_t position; /* of the best term so far; -1 before the first */
} plain_total;

static bool makes(const plain_setting *setting, const formula_step *step, probe_mistake mistake) {
    const probe_setting *probe = &setting->probe;
    return probe->mistake == mistake && (probe->step < 0 || step == &setting->binding->variant->steps[probe->step]);
}

static double flush(double value, opfuzz_dtype dtype) {
    return fabs(value) < number_min_normal(dtype) ? copysign(0, value) : value;
}

static double in_register(const plain_setting *setting, const formula_step *step, double value) {
    value = setting->probe.float32 ? (float)value : value;
    if (makes(setting, step, PROBE_OVERFLOW) && isinf(number_round(setting->probe.dtype, value))) {
        return copysign(INFINITY, value);
    }
    return setting->probe.mistake == PROBE_FLUSHED ? flush(value, OPFUZZ_FLOAT32) : value;
}

static bool is_plain(const plain_setting *setting) {
    return !setting->probe.float32 && setting->probe.mistake == PROBE_NO_MISTAKE;
}

static double result_of(const plain_setting *setting, const formula_step *step, double value) {
    value = in_register(setting, step, value);
    return makes(setting, step, PROBE_ROUNDED_STEP) ? number_round(setting->probe.dtype, value) : value;
}

static void load(const void *context, const formula_step *step, opfuzz_dtype dtype, const double *numbers, int count,
                 void *values) {
    const plain_setting *setting = context;
    double *results = values;
    if (is_plain(setting)) {
        memcpy(results, numbers, count * sizeof *results);
        return;
    }
    bool stays_integer = !number_is_float(dtype) && !step->feeds_rounding;
    for (int i = 0; i < count; i++) {
        double number = setting->probe.mistake == PROBE_FLUSHED ? flush(numbers[i], dtype) : numbers[i];
        results[i] = stays_integer ? number : result_of(setting, step, number);
    }
}

static double larger(double a, double b, bool drops_nan) {
    return isnan(a) || isnan(b) ? (drops_nan ? fmax(a, b) : NAN) : signed_greater(a, b);
}

static double logic(formula_op op, double a, double b) {
    const bool answers[] = {a<b, a <= b, a> b, a >= b, a == b, a != b, a != 0 && b != 0, a != 0 || b != 0, a == 0};
    return answers[op - STEP_LT];
}

/* `b` is the last operand, and `middle` the second of three. */
static double apply(const plain_setting *setting, const formula_step *step, double a, double middle, double b) {
    switch (step->op) {
    case STEP_ADD:
        return a + b;
    case STEP_SUB:
        return a - b;
    case STEP_MUL:
    case STEP_MATMUL:
        return a * b;
    case STEP_DIV:
        return a / b;
    case STEP_POW:
        return pow(a, b);
    case STEP_NEG:
        return -a;
    case STEP_ABS:
        return fabs(a);
    case STEP_SIGN:
        return a > 0 ? 1 : a < 0 ? -1 : a;
    case STEP_MAXIMUM:
        return larger(a, b, makes(setting, step, PROBE_DROPPED_NAN));
    case STEP_MINIMUM:
        return -larger(-a, -b, makes(setting, step, PROBE_DROPPED_NAN));
    case STEP_WHERE:
        return a != 0 ? middle : b;
    case STEP_ASTYPE:
    case STEP_ROUNDED:
        a = step->saturates ? number_saturate(step->dtype, step->round_mode, a) : a;
        return number_round(step->dtype == FORMULA_CALL_DTYPE ? setting->binding->dtype : step->dtype, a);
    case STEP_EITHER:
        return a;
    default:
        return formula_op_is_function(step->op)  ? plain_function((math_function)(step->op - STEP_SQRT), a)
               : formula_op_is_logical(step->op) ? logic(step->op, a, b)
                                                 : plain_whole(step->op, a);
    }
}

static double value_at(const strip *operand, int i) {
    return ((const double *)operand->first)[(ptrdiff_t)i * operand->stride];
}

static void map(const void *context, const formula_step *step, const strip *operands, int count, void *values) {
    const plain_setting *setting = context;
    double *results = values;
    if (is_plain(setting) && formula_op_is_function(step->op) && step->op != STEP_POW && operands->stride == 1) {
        memcpy(results, operands->first, count * sizeof *results);
        plain_function_all((math_function)(step->op - STEP_SQRT), count, results);
        return;
    }
    bool integer = step->dtype != FORMULA_CALL_DTYPE && !number_is_float(step->dtype);
    for (int i = 0; i < count; i++) {
        double value = apply(setting, step, value_at(operands, i), value_at(&operands[step->arg_count / 2], i),
                             value_at(&operands[step->arg_count - 1], i));
        results[i] = integer                   ? value
                     : step->op == STEP_MATMUL ? in_register(setting, step, value)
                                               : result_of(setting, step, value);
    }
}

static void begin(const void *context, const formula_step *step, void *total) {
    (void)context;
    bool picks = step->op >= STEP_MAX && step->op <= STEP_ARGMIN;
    *(plain_total *)total = (plain_total){picks ? -INFINITY : 0, -1};
}

/* For min and argmin the total holds the negated term. */
static void pick(plain_total *total, double term, int64_t position, bool drops_nan) {
    bool wins = isnan(term) ? !drops_nan : total->position < 0 || term > total->value;
    if (wins && !isnan(total->value)) {
        *total = (plain_total){term, position};
    }
}

static void add(const void *context, const formula_step *step, void *state, strip terms, int64_t position,
                int64_t length) {
    const plain_setting *setting = context;
    plain_total *total = state;
    int64_t end = length - (makes(setting, step, PROBE_LOST_TAIL) ? setting->probe.count : 0);
    bool narrow = makes(setting, step, PROBE_ROUNDED_ACCUMULATOR);
    bool drops_nan = makes(setting, step, PROBE_DROPPED_NAN);
    double sign = step->op == STEP_MIN || step->op == STEP_ARGMIN ? -1 : 1;
    for (int i = 0; i < terms.count && position + i < end; i++) {
        double before = total->value;
        if (step->op >= STEP_MAX && step->op <= STEP_ARGMIN) {
            pick(total, sign * value_at(&terms, i), position + i, drops_nan);
        } else {
            total->value = in_register(setting, step, before + value_at(&terms, i));
            total->value = narrow ? number_round(setting->probe.dtype, total->value) : total->value;
        }
        if (terms.stride == 0 && total->value == before) {
            break;
        }
    }
}

static void finish(const void *context, const formula_step *step, const void *state, int64_t length, void *value) {
    const plain_total *total = state;
    double result = step->op == STEP_MEAN  ? total->value / (double)length
                    : step->op == STEP_MIN ? -total->value
                                           : total->value;
    bool is_index = step->op == STEP_ARGMAX || step->op == STEP_ARGMIN;
    *(double *)value = is_index ? greater((double)total->position, 0) : result_of(context, step, result);
}

const arithmetic plain_arithmetic = {
    .value_size = sizeof(double),
    .total_size = sizeof(plain_total),
    .load = load,
    .map = map,
    .begin = begin,
    .add = add,
    .finish = finish,
};
