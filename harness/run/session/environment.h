/* The environment of a worker that runs under the sanitizers. */
#ifndef OPFUZZ_RUN_SESSION_ENVIRONMENT_H
#define OPFUZZ_RUN_SESSION_ENVIRONMENT_H

#include "harness/case/settings.h"

/* Our own, with the sanitizer options that crash_finding.h relies on, which suit AFL++ too, and OpenMP threads that
 * sleep when idle. Add to it with g_environ_setenv. Free it. */
GStrv worker_environment(void);

/* The path of the worker for sessions and libFuzzer. Free it. */
char *worker_program(const check_settings *settings);

/* The most memory that a worker may hold while it checks a case whose tensors take `case_bytes`. */
int64_t worker_memory_bound(int64_t case_bytes);

#endif
