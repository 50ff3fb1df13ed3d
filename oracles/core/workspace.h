/* What the oracles keep between calls. Only the audit's schedule can be told from a fresh workspace's. */
#ifndef OPFUZZ_ORACLES_CORE_WORKSPACE_H
#define OPFUZZ_ORACLES_CORE_WORKSPACE_H

#include "oracles/core/admitted.h"

/* The kinds of result that have a screen. */
typedef enum {
    SCREEN_ADDITION,
    SCREEN_XLOG1PY,
    SCREEN_SUM,
    SCREEN_ACTIVATION,
    SCREEN_FORMULA,
    SCREEN_KINDS
} screen_kind;

typedef enum { TABLE_LOG1P, TABLE_SIGMOID, TABLE_KINDS } table_kind;

enum {
    AUDIT_PERIOD = 8191, /* a prime, so that the audit visits every lane and column */
    REMEMBERED_SETS = 4096,
    TABLE_SIZE = 65536,
    QUESTION_WORDS = 3,
    COST_CLASSES = 32,
};

/* Everything that an admitted set depends on. */
typedef struct {
    uint64_t setting; /* never zero */
    uint64_t ulps;
    uint64_t operands[QUESTION_WORDS];
} set_question;

typedef struct {
    set_question question;
    admitted_set set;
} remembered_set;

/* Starts as untouched zero pages, and fills as it is used. */
struct oracle_workspace {
    calculator calc;
    int64_t until_audit[SCREEN_KINDS];
    int64_t audit_debt[COST_CLASSES]; /* of formulas, by the cost of a cell */
    remembered_set remembered[REMEMBERED_SETS];
    double tables[TABLE_KINDS][2][TABLE_SIZE]; /* for float16, then bfloat16; 0 marks an entry not yet made */
};

/* `variant` holds the dtypes and modes, in 48 bits at most. The caller fills in the operands. */
set_question workspace_question(screen_kind kind, uint64_t variant, const judging_rules *rules);

/* Where the answer is kept. Unless it is `known`, the caller must put MPFR's answer there. */
admitted_set *workspace_recall(oracle_workspace *workspace, const set_question *question, bool *known);

/* Looks up a function of 16-bit floats, good to 2^-52 of each value. Where the function is zero or not finite the
 * result means nothing. */
void workspace_look_up(oracle_workspace *workspace, table_kind kind, opfuzz_dtype dtype, const uint32_t *bits,
                       int count, double *values);

/* Counts `count` more passes of a screen, AUDIT_PERIOD at most. Returns which of them to audit, or -1. A workspace
 * always audits the first pass of each kind. */
int workspace_audit_turn(oracle_workspace *workspace, screen_kind kind, int count);

#endif
