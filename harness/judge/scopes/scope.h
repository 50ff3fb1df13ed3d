/* The scope of a known entry: an array of conditions, which must all hold. A finding outside every scope of its key
 * gets a key of its own as it is made, so that a run treats it as any other new finding. */
#ifndef OPFUZZ_JUDGE_SCOPES_SCOPE_H
#define OPFUZZ_JUDGE_SCOPES_SCOPE_H

#include "harness/case/settings.h"
#include "harness/judge/scopes/condition.h"

/* What a condition is asked about: a case, and for wrong and unwritten values one element of it. */
typedef struct {
    const op_case *c;
    int slot; /* of the element's output, or -1 */
    finding_sample element;
    bool has_values; /* `got` and `wanted` are set */
    op_case cell;    /* the element's, once it is needed */
    bool cell_is_set;
    int64_t work; /* of the cells so far */
} finding_place;

/* Points a place, which starts as all zeros, at one of a finding's samples. Returns false past the last. */
bool place_at_sample(finding_place *self, const op_case *c, const finding *found, int sample);
void place_at_element(finding_place *self, const op_case *c, int slot, finding_sample element);
void place_release(finding_place *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(finding_place, place_release)

/* The value there of a subject from ON_RANK on. NaN for a position without an element, and infinite for an error that
 * has no size. */
double place_measure(const finding_place *self, condition_subject subject);

bool case_has_layout(const op_case *c, const char *word);

bool condition_holds(const condition *self, finding_place *place);

/* Adds the value that a case has for the condition's attribute, which is not a real. False when there is no room. */
bool condition_add_attr(condition *self, const op_case *c);

/* A line for the file that `settings->scopes` names, to which lines are only ever added. Free it. */
char *scope_format(const char *key, const GArray *scope);

/* The scopes of a key, as an array of arrays that is never changed, or NULL if it has none. Unref it. */
GPtrArray *scopes_of(const check_settings *settings, const char *key);

bool scope_holds(const GArray *scope, finding_place *place);
bool scopes_cover(const GPtrArray *scopes, finding_place *place);

#endif
