/* The seeds, and DIR/corpus/: engine inputs named by the SHA-1 of their bytes, which serve both engines and any target.
 */
#ifndef OPFUZZ_RUN_FUZZ_CORPUS_H
#define OPFUZZ_RUN_FUZZ_CORPUS_H

#include "harness/run/fuzz/context.h"

/* Fills the feed with the seeds and then the corpus, each with the operators in turn and small inputs first. */
bool corpus_load(run_context *context, GError **error);

/* Keeps a job's find for the other jobs and for later runs, unless the corpus is full. */
bool corpus_add(run_context *context, const job_event *novel, GError **error);

/* Whether it is so near its limits that it should be pruned. */
bool corpus_is_crowded(const feed *corpus);

/* Deletes the entries that this run loaded and checked, and that reached nothing new. */
void corpus_prune(run_context *context);

#endif
