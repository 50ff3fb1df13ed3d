/* Asks the oracle about a case as it stands, with no target. */
#ifndef OPFUZZ_JUDGE_ORACLE_QUERY_H
#define OPFUZZ_JUDGE_ORACLE_QUERY_H

#include "harness/case/descriptor.h"

typedef struct appraiser appraiser;
appraiser *appraiser_create(void);
void appraiser_destroy(appraiser *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(appraiser, appraiser_destroy)

/* The rule that a call breaks, or "" if it is valid. The elements of large tensors are not read. */
const char *appraiser_broken_rule(appraiser *self, const op_case *c);

/* For two recordings of one valid call: whether both are admitted wherever they differ, so that they have the very same
 * wrong elements. */
bool appraiser_errs_alike(appraiser *self, const judging_rules *rules, const op_case *a, const op_case *b);

/* Whether every wrong element of `c` is in `other` too. */
bool appraiser_errors_recur(appraiser *self, const judging_rules *rules, const op_case *c, const op_case *other);

/* The first `most` mismatches of a recording. `specified` gets how many elements of one output the operator defines. */
GArray *appraiser_list_wrong(appraiser *self, const judging_rules *rules, const op_case *c, int slot, guint most,
                             int64_t *specified);

/* Whether two results are the same. Any NaN matches any other, unless the operator moves NaNs. */
bool results_match(const op_case *c, int slot, uint64_t a, uint64_t b);

#endif
