/* An engine's source of inputs. The seeds, the corpus and other jobs' finds all reach it as if they were mutations, so
 * no engine reads a folder or trips over an entry that crashes. After those come real mutations. */
#ifndef OPFUZZ_RUN_JOB_INPUT_SOURCE_H
#define OPFUZZ_RUN_JOB_INPUT_SOURCE_H

#include "harness/run/job/exchange.h"

typedef struct proposer proposer;

/* Borrows `link`. */
proposer *proposer_create(const exchange *link);
void proposer_destroy(proposer *self);

/* As mutator_mutate. While every case is held back, it gives a byte that is no case. */
size_t proposer_next(proposer *self, engine_input parent, engine_input other, uint8_t *child);

#endif
