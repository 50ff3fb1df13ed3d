/* What a run's counts say that it did not check. `counts` is a run.json document, or several added up. */
#ifndef OPFUZZ_RUN_FINDINGS_UNCHECKED_H
#define OPFUZZ_RUN_FINDINGS_UNCHECKED_H

#include "harness/base/json.h"

/* The member "unchecked" of docs/fuzzing.md: by operator, the sizes, layouts, dtypes and attribute values that were
 * never checked. */
json_t *unchecked_to_json(const json_t *counts);

/* How many of its giant cases were left out. */
size_t unchecked_giants(const json_t *counts);

/* Each of these gives a sentence, or NULL if it has nothing to say. Free it. */

/* What was never checked in one operator, after these words. */
#define NEVER_CHECKED "never checked in "
char *unchecked_describe_op(const json_t *counts, const char *op);

/* The share of a formula's elements that were open, and how wide the sets of the others were. */
char *unchecked_describe_open(const json_t *counts, const char *op);

/* Each --dtype that no operator was checked with. */
char *unchecked_describe_dtypes(const json_t *counts);

/* All those sentences, as an array. */
json_t *unchecked_sentences(const json_t *counts);

/* For --require: fails, naming them, if any of those was never checked. */
bool unchecked_require_none(const json_t *counts, GError **error);

#endif
