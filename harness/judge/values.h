/* Has the oracle judge the outputs, and gathers its mismatches into findings. */
#ifndef OPFUZZ_JUDGE_VALUES_H
#define OPFUZZ_JUDGE_VALUES_H

#include "harness/case/registry.h"
#include "harness/case/verdict.h"
#include "harness/judge/written.h"

miss_class miss_classify(opfuzz_dtype dtype, uint64_t got, uint64_t wanted);

typedef struct {
    const judging_rules *rules;
    const element_marks *unwritten; /* by output: elements that are reported elsewhere, and passed over here */
    int target;                     /* on whose behalf findings are made */
    int64_t most_mismatches;        /* judging stops at this many */
    GArray *mismatches;             /* NULL, or an array to append each to */
} value_judging;

/* Fills the tally of `result` and adds one finding for each output, rule and miss. */
void judge_values(oracle_workspace *workspace, const op_case *c, const op_call *call, const value_judging *how,
                  verdict *result);

/* Counts a mismatch into a finding, and may keep it as a sample. */
void value_finding_add(finding *group, const mismatch *found);

/* Sets the index and the message, once all are counted. */
void value_finding_describe(const op_case *c, finding *group, bool cut_short);

/* How many mismatches to look for, up to `most`. MPFR confirms each, which is dear in work such as a matrix product. */
int64_t affordable_mismatches(const op_case *c, int64_t most);

#endif
