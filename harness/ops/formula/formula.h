/* An operator that was traced from a formula. Its descriptor's `context` is its graph. */
#ifndef OPFUZZ_OPS_FORMULA_FORMULA_H
#define OPFUZZ_OPS_FORMULA_FORMULA_H

#include "harness/case/registry.h"
#include "oracles/formula/binding.h"

/* The registry's op_maker. A definition is a graph, as JSON. */
op_descriptor *formula_make(const char *definition, GError **error);

static inline const formula_graph *formula_of(const op_descriptor *op) {
    return op->context;
}

/* Binds the graph to a case's attributes and its inputs' shapes. Release the binding if it returns true. */
bool formula_bind_case(formula_binding *binding, const op_case *c);

/* The descriptor's `invoke`, for a C function whose prototype is known only now. */
opfuzz_status formula_invoke(op_function function, const op_call *call);

/* The inputs' shapes as a formula declares them: x="... n", gamma="n". Free it. */
char *formula_describe_shapes(const op_descriptor *op);

/* The text of a C plug-in, or of a Python model, that lacks only its arithmetic. Free it. */
char *formula_starter_in_c(const op_descriptor *op);
char *formula_starter_in_python(const op_descriptor *op);

#endif
