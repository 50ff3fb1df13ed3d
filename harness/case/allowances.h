/* What --allow names: departures from an operator's definition that a run accepts. */
#ifndef OPFUZZ_CASE_ALLOWANCES_H
#define OPFUZZ_CASE_ALLOWANCES_H

#include "harness/base/error.h"
#include "oracles/oracle.h"

/* Adds a comma-separated list, which may be empty, to `rules`. */
bool allowances_parse(const char *text, judging_rules *rules, GError **error);

/* The inverse, in a fixed order: the form that records and commands hold. Free it. */
char *allowances_format(const judging_rules *rules);

/* A convention's bit in `rules->conventions`, or 0 for any other name. */
uint32_t convention_bit(const char *name);

/* The allowance that a finding's message offers as "--allow NAME accepts it", or NULL. */
const char *allowance_in_message(const char *message);

#endif
