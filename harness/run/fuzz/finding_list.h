/* The findings of a run: each is saved and announced once, and shrunk when there is time. */
#ifndef OPFUZZ_RUN_FUZZ_FINDING_LIST_H
#define OPFUZZ_RUN_FUZZ_FINDING_LIST_H

#include "harness/run/findings/frequency.h"
#include "harness/run/fuzz/context.h"

/* Set `context`, and leave the rest zero. */
typedef struct {
    run_context *context;
    GQueue unshrunk;                           /* keys */
    uint32_t circumstantial_targets[OP_LIMIT]; /* bit N: target N's values depend on earlier calls, threads or chance */
    int fruitless_searches[OP_LIMIT];          /* for the circumstances of a finding */
} finding_list;

typedef struct {
    const op_case *c; /* with the target's outputs, if they were recorded */
    const verdict *result;
    const char *log;
    bool repeats;
    double seconds; /* into the run, and after how many cases, it was first seen */
    int64_t cases;
    frequency measured; /* no tries, unless it comes only sometimes */
} finding_report;

void finding_list_release(finding_list *self);

fuzz_finding *finding_list_find(const finding_list *self, const char *key);

/* Whether it has a case of this key that repeats. */
bool finding_list_has(const finding_list *self, const char *key);

/* Enters each finding of the verdict that the run does not have yet, or has only in a case that did not repeat.
 * It may use the session. */
bool finding_list_add(finding_list *self, const finding_report *seen, GError **error);

/* Shrinks the finding that has waited longest, if time allows. */
void finding_list_shrink_next(finding_list *self);

#endif
