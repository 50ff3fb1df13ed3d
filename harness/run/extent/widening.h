/* Widens a measured scope for a case of the same fault that it missed. */
#ifndef OPFUZZ_RUN_EXTENT_WIDENING_H
#define OPFUZZ_RUN_EXTENT_WIDENING_H

#include "harness/judge/scopes/scope.h"

/* Whether the place has the scope's dtype and values, or else with no values one of its sizes, and so shows its fault.
 */
bool scope_is_near(const GArray *scope, finding_place *place);

/* Makes it hold there: an error's bound grows, an attribute gains a value, and any other condition in the way goes. */
void scope_widen(GArray *scope, finding_place *place);

/* Makes it cover another too. Only the conditions that both have stay, and of values only the classes. */
void scope_join(GArray *scope, const GArray *other);

/* Whether it fixes several input values exactly. Two such scopes show a relation between inputs, which has no end of
 * them. */
bool scope_is_a_point(const GArray *scope);

/* The first condition on a subject, or NULL. */
condition *scope_find(const GArray *scope, condition_subject subject);

#endif
