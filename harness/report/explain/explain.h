/* Says what is wrong with a case, where, by how much and why, as the JSON document that docs/triage.md describes. */
#ifndef OPFUZZ_REPORT_EXPLAIN_EXPLAIN_H
#define OPFUZZ_REPORT_EXPLAIN_EXPLAIN_H

#include "harness/base/json.h"
#include "harness/run/session/session.h"

/* Runs the case on the session's targets. `golden` is NULL, or the same case with a golden file as its recordings. */
json_t *explain_case(session *checking, const op_case *c, const op_case *golden, GError **error);

/* Explains a case file. With `settings` of no targets, it runs no code that the file names: it judges the file's own
 * recording, or else asks the built-in kernels. A saved finding that this does not show again is told as it was saved.
 * Unless `accuracy_given`, a saved finding is judged at the accuracy that it was found at. */
json_t *explain_file(const char *path, const check_settings *settings, bool accuracy_given, GError **error);

/* The document as text for a person. Free it. */
char *explanation_format(const json_t *explanation);

#endif
