/* The arithmetic behind a probe. Its values are doubles. */
#ifndef OPFUZZ_ORACLES_FORMULA_PLAIN_ARITHMETIC_H
#define OPFUZZ_ORACLES_FORMULA_PLAIN_ARITHMETIC_H

#include "oracles/formula/evaluate/evaluator.h"
#include "oracles/formula/probe.h"

typedef struct {
    const formula_binding *binding;
    probe_setting probe;
} plain_setting;

extern const arithmetic plain_arithmetic;

#endif
