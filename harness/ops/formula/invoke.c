#include "harness/ops/formula/formula.h"

#include <ffi.h>

enum { MOST_ARGUMENTS = FORMULA_MAX_PARAMETERS + FORMULA_MAX_OUTPUTS };

opfuzz_status formula_invoke(op_function function, const op_call *call) {
    const formula_graph *graph = call->context;
    op_call arguments = *call;
    attr_value attrs[CALL_MAX_ATTRS];
    bool flags[CALL_MAX_ATTRS];
    ffi_type *types[MOST_ARGUMENTS];
    void *values[MOST_ARGUMENTS];
    int count = 0;
    for (; count < graph->parameter_count; count++) {
        const formula_parameter *parameter = &graph->parameters[count];
        int slot = parameter->slot;
        if (parameter->kind == PARAMETER_TENSOR) {
            types[count] = &ffi_type_pointer;
            values[count] = &arguments.inputs[slot];
            continue;
        }
        attrs[slot] = call->attrs[slot];
        flags[slot] = attrs[slot].integer != 0;
        bool real = parameter->kind == PARAMETER_REAL;
        bool flag = parameter->kind == PARAMETER_CHOICE && parameter->choice_kind == CHOICE_BOOL;
        types[count] = real ? &ffi_type_float : flag ? &ffi_type_uint8 : &ffi_type_sint64;
        values[count] = real ? (void *)&attrs[slot].real : flag ? (void *)&flags[slot] : &attrs[slot].integer;
    }
    for (int output = 0; output < graph->output_count; output++, count++) {
        types[count] = &ffi_type_pointer;
        values[count] = &arguments.outputs[output];
    }
    ffi_cif prototype;
    ffi_sarg status = 0;
    ffi_prep_cif(&prototype, FFI_DEFAULT_ABI, (unsigned)count, &ffi_type_sint32, types);
    ffi_call(&prototype, function, &status, values);
    return (opfuzz_status)status;
}
