/* Receives the calls of clang's -fsanitize-coverage=trace-cmp, and writes them into a log. */
#ifndef OPFUZZ_CLI_WORKERS_TRACE_HOOKS_H
#define OPFUZZ_CLI_WORKERS_TRACE_HOOKS_H

#include "harness/search/comparisons/comparison.h"

/* Call it once. The log, and what is learned of the code, are shared with the children that are forked later. NULL if
 * there is no memory. */
comparison_log *trace_hooks_open(void);

/* Adds this thread's comparisons to the log. With `may_exit`, the process exits once a call has long shown nothing new,
 * and leaves the log whole. */
void trace_hooks_start(bool may_exit);
void trace_hooks_stop(void);

#endif
