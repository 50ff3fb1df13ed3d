/* An engine's source of inputs. The seeds, the corpus and other jobs' finds all reach it as if they were mutations, so
 * no engine reads a folder or trips over an entry that crashes. After those come real mutations. */
#ifndef OPFUZZ_RUN_JOB_INPUT_SOURCE_H
#define OPFUZZ_RUN_JOB_INPUT_SOURCE_H

#include "harness/run/job/exchange.h"

typedef struct input_source input_source;

/* Borrows `link`. */
input_source *input_source_create(const exchange *link);
void input_source_destroy(input_source *self);

/* As mutator_mutate. While every case is held back, it gives a byte that is no case. */
size_t input_source_next(input_source *self, engine_input parent, engine_input other, uint8_t *child);

#endif
