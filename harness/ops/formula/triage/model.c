/* A formula computed under the mistakes that any graph can have at all of its steps. */
#include "harness/ops/formula/triage/hooks.h"

const mistake formula_mistakes[FORMULA_MISTAKE_COUNT] = {
    NARROWING_MISTAKES,
    [NAN_DROPPED] = {"nan-dropped", "NaN dropped: every maximum and minimum passes over it, as fmax does", NULL},
    [ACCUMULATES_IN_FLOAT16] = {"16-bit-accumulator", "every running sum is rounded to float16", NULL},
    [ACCUMULATES_IN_BFLOAT16] = {"16-bit-accumulator", "every running sum is rounded to bfloat16", NULL},
    [STEPS_IN_FLOAT16] = {"16-bit-steps", "every step is rounded to float16, which --accuracy storage admits", NULL},
    [STEPS_IN_BFLOAT16] = {"16-bit-steps", "every step is rounded to bfloat16, which --accuracy storage admits", NULL},
    [OVERFLOWS_AS_FLOAT16] = {"16-bit-overflow", "every step overflows past 65504, as float16 does", NULL},
};

/* The evaluator makes one mistake at a time, so of several the last is taken. */
static probe_setting setting_of(model_choice choice) {
    static const probe_setting settings[FORMULA_MISTAKE_COUNT] = {
        [FLUSHES_ALL] = {.mistake = PROBE_FLUSHED, .dtype = OPFUZZ_FLOAT32},
        [FLUSHES_BINARY32] = {.mistake = PROBE_FLUSHED, .dtype = OPFUZZ_FLOAT32},
        [NAN_DROPPED] = {.mistake = PROBE_DROPPED_NAN},
        [ACCUMULATES_IN_FLOAT16] = {.mistake = PROBE_ROUNDED_ACCUMULATOR, .dtype = OPFUZZ_FLOAT16},
        [ACCUMULATES_IN_BFLOAT16] = {.mistake = PROBE_ROUNDED_ACCUMULATOR, .dtype = OPFUZZ_BFLOAT16},
        [STEPS_IN_FLOAT16] = {.mistake = PROBE_ROUNDED_STEP, .dtype = OPFUZZ_FLOAT16},
        [STEPS_IN_BFLOAT16] = {.mistake = PROBE_ROUNDED_STEP, .dtype = OPFUZZ_BFLOAT16},
        [OVERFLOWS_AS_FLOAT16] = {.mistake = PROBE_OVERFLOW, .dtype = OPFUZZ_FLOAT16},
    };
    probe_setting setting = {0};
    for (int number = 0; number < FORMULA_MISTAKE_COUNT; number++) {
        setting = makes(choice, number) && settings[number].mistake != PROBE_NO_MISTAKE ? settings[number] : setting;
    }
    setting.step = -1;
    setting.float32 = choice.form == FORM_FLOAT32;
    return setting;
}

static bool is_call_float(opfuzz_dtype dtype) {
    return dtype == OPFUZZ_FLOAT32 || dtype == OPFUZZ_FLOAT16 || dtype == OPFUZZ_BFLOAT16;
}

void formula_record(op_case *c, evaluation *values) {
    const formula_binding *binding = formula_probe_binding(values->probe);
    for (int output = 0; output < binding->graph->output_count; output++) {
        operand *tensor = &c->operands[c->op->input_count + output];
        fill_reset(&tensor->elements, FILL_CYCLE, tensor->dtype, operand_count(tensor));
        /* Cell by cell, since the evaluator keeps one at a time. */
        for (int64_t i = 0; i < tensor->elements.count; i++) {
            int64_t index = formula_output_index(binding, output, i);
            fill_set_value(&tensor->elements, index, formula_probe_output(values->probe, output, index));
        }
    }
}

static void narrow_output(operand *tensor, evaluation *values, int output, model_choice choice) {
    const formula_binding *binding = formula_probe_binding(values->probe);
    int step = binding->variant->results[output];
    int64_t size = binding->steps[step].size;
    for (int64_t i = 0; i < tensor->elements.count; i++) {
        double value = 0;
        formula_probe_step(values->probe, i / size, step, i % size, 1, &value);
        fill_set_value(&tensor->elements, formula_output_index(binding, output, i),
                       scalar_from_double(tensor->dtype, model_narrow(tensor->dtype, value, choice)));
    }
}

void formula_model(op_case *c, model_choice choice) {
    probe_setting setting = setting_of(choice);
    g_auto(evaluation) values = {0};
    if (!evaluation_open_copy(&values, c, &setting)) {
        return;
    }
    for (int slot = 0; slot < c->op->input_count && (makes(choice, FLUSHES_ALL) || makes(choice, FLUSHES_INPUTS));
         slot++) {
        operand *input = &values.c.operands[slot];
        for (int64_t i = 0; is_call_float(input->dtype) && i < input->elements.count; i++) {
            double value = model_widen(input->dtype, fill_value(&input->elements, i), choice);
            fill_set_value(&input->elements, i, scalar_from_double(input->dtype, value));
        }
    }
    formula_probe_reset(values.probe, &setting);
    formula_record(c, &values);
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        if ((choice.mistakes & (MISTAKE_BIT(NARROWING_COUNT) - 1)) != 0 && is_call_float(c->operands[slot].dtype)) {
            narrow_output(&c->operands[slot], &values, slot - c->op->input_count, choice);
        }
    }
}
