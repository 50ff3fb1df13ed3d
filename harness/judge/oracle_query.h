/* Asks the oracle about a case as it stands, with no target. */
#ifndef OPFUZZ_JUDGE_ORACLE_QUERY_H
#define OPFUZZ_JUDGE_ORACLE_QUERY_H

#include "harness/case/registry.h"
#include "harness/case/validity.h"

typedef struct oracle_query oracle_query;
oracle_query *oracle_query_create(void);
void oracle_query_destroy(oracle_query *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oracle_query, oracle_query_destroy)

/* For two recordings of one valid call: whether both are admitted wherever they differ, so that they have the very same
 * wrong elements. */
bool oracle_query_errs_alike(oracle_query *self, const judging_rules *rules, const op_case *a, const op_case *b);

/* Whether every wrong element of `c` is in `other` too. */
bool oracle_query_errors_recur(oracle_query *self, const judging_rules *rules, const op_case *c, const op_case *other);

/* The first `most` mismatches of a recording. `specified` gets how many elements of one output the operator defines. */
GArray *oracle_query_list_wrong(oracle_query *self, const judging_rules *rules, const op_case *c, int slot, guint most,
                                int64_t *specified);

/* Whether one element of a valid call may have these bits, where the others are the oracle's own. */
bool oracle_query_admits(oracle_query *self, const judging_rules *rules, const op_case *c, int slot, int64_t index,
                         uint64_t bits);

/* Whether two results are the same. Any NaN matches any other, unless the operator moves NaNs. */
bool results_match(const op_case *c, int slot, uint64_t a, uint64_t b);

#endif
