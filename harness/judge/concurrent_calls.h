/* Threads that keep calling a native target with other cases while one case is being run. Their results are not judged.
 */
#ifndef OPFUZZ_JUDGE_CONCURRENT_CALLS_H
#define OPFUZZ_JUDGE_CONCURRENT_CALLS_H

#include "harness/targets/target.h"

typedef struct concurrent_calls concurrent_calls;

/* A thread starts when it is first needed and is then kept, as a kernel's thread-local caches expect. */
concurrent_calls *concurrent_calls_create(void);
void concurrent_calls_destroy(concurrent_calls *self);

/* Gives each call of the list a thread, and returns once all have begun. `like` has the variant and the time limit.
 * Under ThreadSanitizer the last call is made only once, since a lock or flag in its repeats would order all that it
 * did before, and so hide a race. */
bool concurrent_calls_start(concurrent_calls *self, const GPtrArray *calls, bool sanitized, target *tested,
                            const target_request *like, GError **error);

/* Waits for the calls in progress. */
void concurrent_calls_stop(concurrent_calls *self);

#endif
