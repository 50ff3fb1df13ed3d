/* A child process that answers questions over a channel, under a watchdog. */
#ifndef OPFUZZ_BASE_PROCESS_SUPERVISED_H
#define OPFUZZ_BASE_PROCESS_SUPERVISED_H

#include "harness/base/cutoff.h"
#include "harness/base/process/channel.h"
#include "harness/base/process/process.h"
#include "harness/base/process/watchdog.h"

/* The child's first descriptor is its end of the channel. Those of its plan follow. */
enum { SUPERVISED_CHANNEL = PROCESS_FIRST_DESCRIPTOR };

/* All zero is one that does not run. The owner sets the first three members. */
typedef struct {
    int64_t memory_bound;    /* bytes of its own that it may hold during a call; 0 for no limit */
    const call_timer *timer; /* in which it announces its calls, or NULL */
    cutoff stop;
    process *child;
    int channel;
    pid_t watched;
    int64_t inherited_bytes;
    watchdog guard; /* with the alarm that ended it, if one did */
} supervised;

/* With any result but an answer, the child has ended. */
typedef enum { CHILD_ANSWERED, CHILD_DIED, CHILD_CUT_OFF } child_result;

bool supervised_start(supervised *self, process_plan plan, GError **error);

/* For a child that has handed its work to another process, and ends as that one does. */
void supervised_watch_instead(supervised *self, pid_t worker);

/* Waits for the next message; `size` may be NULL. The wait is one call of at most `seconds`. If that is infinite, the
 * calls in `timer` are watched instead. */
child_result supervised_await(supervised *self, void *answer, size_t capacity, size_t *size, double seconds);

/* Whether it is there to take a question. One that has ended since its last answer is stopped. */
bool supervised_is_ready(supervised *self);

/* Closes the channel, which asks the child to end, and kills it after `seconds`. */
void supervised_stop(supervised *self, double seconds);

/* "hung", "took too much memory", or as process_describe_status. Free it. */
char *supervised_describe_end(const supervised *self);

#endif
