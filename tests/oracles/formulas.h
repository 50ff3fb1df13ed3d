/* Small graphs for the tests of the formula oracle. In JSON here, ' stands for ". */
#ifndef OPFUZZ_TESTS_ORACLES_FORMULAS_H
#define OPFUZZ_TESTS_ORACLES_FORMULAS_H

#include "benchmarks/oracle/specimen.h"

json_t *formulas_parse(const char *text);

/* The tensors a, b and c, each "... n", are steps 0 to 2. These steps follow, and the last is the result. */
json_t *formulas_of_steps(const char *steps);

json_t *formulas_of_catalogue(const char *name);

/* Takes over the JSON, and ends the program if it is not a graph. */
formula_graph *formulas_read(json_t *json);

/* Rounds to the tensor's dtype. */
void formulas_set(const opfuzz_tensor *tensor, int64_t index, double value);

/* Closes the specimen, and destroys its graph. */
void formulas_close(specimen *self);

#endif
