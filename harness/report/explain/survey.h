/* One recorded output, element by element: its reference values, and which elements fail. */
#ifndef OPFUZZ_REPORT_EXPLAIN_SURVEY_H
#define OPFUZZ_REPORT_EXPLAIN_SURVEY_H

#include "harness/case/memory/arena.h"
#include "harness/case/registry.h"
#include "harness/judge/written.h"

typedef struct {
    const op_case *c;
    int slot;
    const opfuzz_tensor *view;
    int64_t count; /* of the specified elements */
    element_estimate *estimates;
    const opfuzz_tensor *computed; /* the oracle's own output, for integers and codes; NULL for wider floats */
    element_marks failed;
    bool cut_short; /* there are more failures than were marked */
} output_survey;

/* A case with recordings, laid out for the oracle. */
typedef struct {
    const op_case *c;
    const judging_rules *rules;
    oracle_workspace *workspace;
    arena *recorded;
    arena *computed;
    int64_t most_marks;
    int output_count;
    output_survey outputs[CALL_MAX_OUTPUTS];
} survey;

/* Borrows the case, which must be a valid call with recordings, and the rules. */
survey *survey_create(const op_case *c, const judging_rules *rules, GError **error);
void survey_destroy(survey *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(survey, survey_destroy)

typedef struct {
    int64_t index;
    bool failed;
    bool identical; /* to the correctly rounded result; any NaN is identical to any other */
    double got;
    double rounded;   /* the correctly rounded result */
    double reference; /* as a golden file of higher precision would have it */
    double ulps;      /* from the exact value, unsigned; infinite where just one of the two is finite */
    double input_magnitude;
} surveyed_element;

void survey_visit(const output_survey *output, void (*visit)(void *context, const surveyed_element *element),
                  void *context);

#endif
