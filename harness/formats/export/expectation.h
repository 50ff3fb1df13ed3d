/* What the oracle admits for a case, as a table that a reproducer can check with no oracle. */
#ifndef OPFUZZ_FORMATS_EXPORT_EXPECTATION_H
#define OPFUZZ_FORMATS_EXPORT_EXPECTATION_H

#include "harness/case/registry.h"

/* Past this many output elements, the table holds those that the recording has wrong and a sample of the rest. */
enum { EXPECTATION_MAX_ELEMENTS = 4096 };

/* Bit patterns that an element may have. Its rows stand together, and it must match one of them. */
typedef struct {
    int slot;
    int64_t index;
    uint64_t low;
    uint64_t high;
    int given_slot; /* 0, or else the row holds only if that output has `given` at `given_index` */
    int64_t given_index;
    uint64_t given;
} admitted_row;

typedef struct {
    const char *broken_rule; /* NULL for a valid call */
    GArray *rows;
    int64_t checked;
    int64_t specified;
    bool misses_fault; /* the oracle fails the recording for a combination of elements, and the rows do not */
} expectation;

bool expectation_init(expectation *table, const op_case *c, const judging_rules *rules, GError **error);
void expectation_release(expectation *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(expectation, expectation_release)

/* A row, and how much the table checks, in words that need no escaping. Free them. */
char *expectation_row_words(const op_case *c, const admitted_row *row);
char *expectation_coverage(const expectation *table);

#endif
