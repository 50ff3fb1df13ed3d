/* A formula computed under the mistakes that any graph can have at all of its steps. */
#include "harness/ops/formula/triage/hooks.h"

const mistake formula_mistakes[FORMULA_MISTAKE_COUNT] = {
    NARROWING_MISTAKES,
    [NAN_DROPPED] = {"nan-dropped", "NaN dropped: every maximum and minimum passes over it, as fmax does", NULL},
    [ACCUMULATES_IN_FLOAT16] = {"16-bit-accumulator", "every running sum is rounded to float16", NULL},
    [ACCUMULATES_IN_BFLOAT16] = {"16-bit-accumulator", "every running sum is rounded to bfloat16", NULL},
    [STEPS_IN_OWN_DTYPE] = {"16-bit-steps",
                            "every step is rounded to the tensors' dtype, which --accuracy storage admits", NULL},
    [OVERFLOWS_AS_FLOAT16] = {"16-bit-overflow", "every step overflows past 65504, as float16 does", NULL},
};

/* The evaluator makes one mistake at a time, so of several the last is taken. */
static probe_setting setting_of(model_choice choice, opfuzz_dtype dtype) {
    static const probe_setting settings[FORMULA_MISTAKE_COUNT] = {
        [FLUSHES_ALL] = {.mistake = PROBE_FLUSHED, .dtype = OPFUZZ_FLOAT32},
        [FLUSHES_BINARY32] = {.mistake = PROBE_FLUSHED, .dtype = OPFUZZ_FLOAT32},
        [NAN_DROPPED] = {.mistake = PROBE_DROPPED_NAN},
        [ACCUMULATES_IN_FLOAT16] = {.mistake = PROBE_ROUNDED_ACCUMULATOR, .dtype = OPFUZZ_FLOAT16},
        [ACCUMULATES_IN_BFLOAT16] = {.mistake = PROBE_ROUNDED_ACCUMULATOR, .dtype = OPFUZZ_BFLOAT16},
        [STEPS_IN_OWN_DTYPE] = {.mistake = PROBE_ROUNDED_STEP},
        [OVERFLOWS_AS_FLOAT16] = {.mistake = PROBE_OVERFLOW, .dtype = OPFUZZ_FLOAT16},
    };
    probe_setting setting = {0};
    for (int number = 0; number < FORMULA_MISTAKE_COUNT; number++) {
        setting = makes(choice, number) && settings[number].mistake != PROBE_NO_MISTAKE ? settings[number] : setting;
    }
    setting.dtype = setting.mistake == PROBE_ROUNDED_STEP ? dtype : setting.dtype;
    setting.step = -1;
    setting.float32 = choice.form == FORM_FLOAT32;
    return setting;
}

/* Mistakes that would fit a call of this dtype only by chance: any overflow looks like that of float16, for one. */
static mistake_set out_of_place(opfuzz_dtype dtype) {
    mistake_set of_16_bits = MISTAKE_BIT(SATURATES_RESULT) | MISTAKE_BIT(TIES_AWAY) | MISTAKE_BIT(TIES_IN) |
                             MISTAKE_BIT(TRUNCATES) | MISTAKE_BIT(TRUNCATES_AND_SATURATES) |
                             MISTAKE_BIT(STEPS_IN_OWN_DTYPE);
    return (dtype == OPFUZZ_FLOAT32 ? of_16_bits : 0) |
           (dtype != OPFUZZ_FLOAT16 ? MISTAKE_BIT(OVERFLOWS_AS_FLOAT16) : 0);
}

static bool is_call_float(opfuzz_dtype dtype) {
    return dtype == OPFUZZ_FLOAT32 || dtype == OPFUZZ_FLOAT16 || dtype == OPFUZZ_BFLOAT16;
}

/* Cell by cell, since the evaluator keeps few at a time. */
static void record_output(operand *tensor, evaluation *values, int output) {
    const formula_binding *binding = formula_probe_binding(values->probe);
    fill_reset(&tensor->elements, FILL_CYCLE, tensor->dtype, operand_count(tensor));
    for (int64_t i = 0; i < tensor->elements.count; i++) {
        int64_t index = binding->axis == -1 ? i : formula_output_index(binding, output, i);
        fill_set_value(&tensor->elements, index, formula_probe_output(values->probe, output, index));
    }
}

void formula_record(op_case *c, evaluation *values) {
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        record_output(&c->operands[slot], values, slot - c->op->input_count);
    }
}

static void narrow_output(operand *tensor, evaluation *values, int output, model_choice choice) {
    const formula_binding *binding = formula_probe_binding(values->probe);
    int step = binding->variant->results[output];
    int64_t size = binding->steps[step].size;
    for (int64_t done = 0, count = 0; done < tensor->elements.count; done += count) {
        double results[256];
        count = MIN(size - done % size, (int64_t)G_N_ELEMENTS(results));
        formula_probe_step(values->probe, done / size, step, done % size, count, results);
        for (int64_t i = 0; i < count; i++) {
            fill_set_value(&tensor->elements,
                           binding->axis == -1 ? done + i : formula_output_index(binding, output, done + i),
                           scalar_from_double(tensor->dtype, model_narrow(tensor->dtype, results[i], choice)));
        }
    }
}

void formula_model(op_case *c, model_choice choice) {
    g_auto(evaluation) values = {0};
    if (!evaluation_open_copy(&values, c, &(probe_setting){0})) {
        return;
    }
    opfuzz_dtype dtype = formula_probe_binding(values.probe)->dtype;
    choice.mistakes &= ~out_of_place(dtype);
    probe_setting setting = setting_of(choice, dtype);
    for (int slot = 0; slot < c->op->input_count && (makes(choice, FLUSHES_ALL) || makes(choice, FLUSHES_INPUTS));
         slot++) {
        operand *input = &values.c.operands[slot];
        for (int64_t i = 0; is_call_float(input->dtype) && i < input->elements.count; i++) {
            double value = model_widen(input->dtype, fill_value(&input->elements, i), choice);
            fill_set_value(&input->elements, i, scalar_from_double(input->dtype, value));
        }
    }
    formula_probe_reset(values.probe, &setting);
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        if (is_call_float(c->operands[slot].dtype)) {
            narrow_output(&c->operands[slot], &values, slot - c->op->input_count, choice);
        } else {
            record_output(&c->operands[slot], &values, slot - c->op->input_count);
        }
    }
}
