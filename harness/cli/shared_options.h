/* The options that several commands take alike. */
#ifndef OPFUZZ_CLI_SHARED_OPTIONS_H
#define OPFUZZ_CLI_SHARED_OPTIONS_H

#include "harness/case/settings.h"
#include "harness/cli/arguments.h"
#include "harness/search/search.h"

/* --target, --cflags, --python, --device, --timeout, --memory, --accuracy, --allow, --attr, --range, --finite,
 * --no-screen */
extern const option_spec check_options[];

/* With no --target, the target is `builtin`. */
bool read_check_settings(const arguments *given, check_settings *settings, GError **error);

/* --op, --dtype, --layout, --no-broadcast, --invalid, --no-invalid, --feedback, --no-feedback */
extern const option_spec search_options[];

/* With no --op, `ops` is the native operators, for the caller to narrow to those that the targets have. */
bool read_search_settings(const arguments *given, const check_settings *checking, search_settings *settings,
                          GError **error);

/* The operators that --op names, which it loads, or else all. */
bool read_op_set(const arguments *given, op_set *ops, GError **error);

const op_descriptor *read_one_op(const arguments *given, GError **error);

#endif
