/* Printing that every command does alike. */
#ifndef OPFUZZ_CLI_OUTPUT_H
#define OPFUZZ_CLI_OUTPUT_H

#include "harness/base/error.h"
#include "harness/base/json.h"

/* "opfuzz: MESSAGE" on standard error. Returns the error's exit status. */
exit_status print_error(const GError *error);

/* "opfuzz: warning: SENTENCE" on standard error. */
void print_warning(const char *sentence);

/* One document on standard output. */
void print_json(const json_t *document);

#endif
