/* The findings of a run: each is saved and announced once, and shrunk when there is time. */
#ifndef OPFUZZ_RUN_FUZZ_FINDING_LIST_H
#define OPFUZZ_RUN_FUZZ_FINDING_LIST_H

#include "harness/run/fuzz/context.h"

/* Set `context`, and leave the rest zero. */
typedef struct {
    run_context *context;
    GQueue unshrunk; /* keys */
} ledger;

typedef struct {
    const op_case *c; /* with the target's outputs, if they were recorded */
    const verdict *result;
    const char *log;
    bool repeats;
    double seconds; /* into the run, and after how many cases, it was first seen */
    int64_t cases;
} evidence;

void ledger_release(ledger *self);

bool ledger_has(const ledger *self, const char *key);

/* Enters each finding of the verdict that the run does not have yet. It may use the session. */
bool ledger_enter(ledger *self, const evidence *seen, GError **error);

/* Shrinks the finding that has waited longest, if time allows. */
void ledger_shrink_next(ledger *self);

#endif
