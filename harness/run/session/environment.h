/* The environment of a worker that runs under the sanitizers. */
#ifndef OPFUZZ_RUN_SESSION_ENVIRONMENT_H
#define OPFUZZ_RUN_SESSION_ENVIRONMENT_H

#include <glib.h>

/* Our own, with the sanitizer options that death.h relies on, which suit AFL++ too, and OpenMP threads that sleep when
 * idle. Add to it with g_environ_setenv. Free it. */
GStrv worker_environment(void);

#endif
