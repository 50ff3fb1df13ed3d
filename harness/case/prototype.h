/* The C function of an operator. */
#ifndef OPFUZZ_CASE_PROTOTYPE_H
#define OPFUZZ_CASE_PROTOTYPE_H

#include "harness/case/descriptor.h"

typedef struct {
    bool is_attr;
    int number; /* the attribute's, or the tensor's slot */
} op_parameter;

/* Its parameter in this place, which is below operand_count + attr_count. */
op_parameter op_parameter_at(const op_descriptor *op, int place);

/* "opfuzz_status opfuzz_exp(const opfuzz_tensor *x, const opfuzz_tensor *y)", with or without the parameters' names.
 * Free it. */
char *op_prototype(const op_descriptor *op, bool named);

/* Whether a target's function of its name is meant for it. Where builds of a formula differ in their parameters, it is
 * meant for those like the first that was registered. */
bool op_owns_its_name(const op_descriptor *op);

/* The prototypes of the formulas that own their names: for a message, named and each on a line of its own, or else
 * for a compiler. Free it. */
char *op_formula_prototypes(bool for_message);

#endif
