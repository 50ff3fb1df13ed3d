#include "oracles/formula/probe.h"

#include "oracles/formula/judge/blocks.h"
#include "oracles/formula/plain_arithmetic.h"

#include <stdlib.h>

struct formula_probe {
    op_call call;
    formula_binding binding;
    plain_setting setting;
    evaluator *values;
};

formula_probe *formula_probe_create(const op_call *call, const probe_setting *setting) {
    formula_probe *probe = malloc(sizeof *probe);
    const char *why;
    if (probe == NULL || formula_bind(&probe->binding, call, &why) != OPFUZZ_OK) {
        free(probe);
        return NULL;
    }
    probe->call = *call;
    probe->values = evaluator_create(&probe->binding, &probe->call, &plain_arithmetic, &probe->setting);
    formula_probe_reset(probe, setting);
    return probe;
}

void formula_probe_destroy(formula_probe *probe) {
    if (probe != NULL) {
        evaluator_destroy(probe->values);
        formula_binding_release(&probe->binding);
        free(probe);
    }
}

const formula_binding *formula_probe_binding(const formula_probe *probe) {
    return &probe->binding;
}

void formula_probe_reset(formula_probe *probe, const probe_setting *setting) {
    probe->setting = (plain_setting){&probe->binding, *setting};
    evaluator_forget(probe->values);
}

void formula_probe_step(formula_probe *probe, int64_t cell, int step, int64_t start, int64_t count, double *values) {
    start += probe->binding.variant->steps[step].batched ? cell * probe->binding.steps[step].size : 0;
    for (int64_t done = 0; done < count;) {
        strip part = evaluator_read(probe->values, step, start + done, count - done);
        for (int i = 0; i < part.count; i++) {
            values[done + i] = ((const double *)part.first)[(ptrdiff_t)i * part.stride];
        }
        done += part.count;
    }
}

static double value_at(formula_probe *probe, int step, int64_t index) {
    return *(const double *)evaluator_read(probe->values, step, index, 1).first;
}

uint64_t formula_probe_output(formula_probe *probe, int output, int64_t index) {
    const formula_binding *binding = &probe->binding;
    int result = binding->variant->results[output];
    index = formula_output_view_index(binding, output, index);
    if (binding->variant->steps[result].op >= STEP_MX_CODES) {
        block_place place = quantised_place(binding, output, index);
        double values[BLOCK_LENGTH];
        for (int i = 0; i < place.count; i++) {
            values[i] = value_at(probe, place.source, place.first + i * place.stride);
        }
        return quantised_bits(&place, values, output, index);
    }
    opfuzz_dtype dtype = binding->output_dtypes[output];
    double value = value_at(probe, result, index);
    bool flushed = probe->setting.probe.mistake == PROBE_FLUSHED && fabs(value) < number_min_normal(dtype);
    return number_encode(dtype, flushed ? copysign(0, value) : value);
}
