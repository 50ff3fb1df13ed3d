/* Adds cases to a regression corpus. */
#ifndef OPFUZZ_RUN_FINDINGS_PROMOTION_H
#define OPFUZZ_RUN_FINDINGS_PROMOTION_H

#include "harness/base/error.h"

/* Copies a finding's folder or a case file to CORPUS/NAME.json, with `note` if that is not NULL, and returns that
 * path. It never replaces a file; `added` is false when the same case was there. Free it. */
char *promote_case(const char *source, const char *corpus, const char *name, const char *note, bool *added,
                   GError **error);

#endif
