/* Triage for an operator that is made from a formula. */
#ifndef OPFUZZ_OPS_FORMULA_TRIAGE_H
#define OPFUZZ_OPS_FORMULA_TRIAGE_H

#include "harness/judge/op_triage.h"

const struct op_triage *formula_triage_of(const op_descriptor *op);

#endif
