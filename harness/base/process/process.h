/* Child processes. Each has a process group of its own, so Ctrl-C reaches its parent alone, and the whole group ends
 * with the parent, even after kill -9. A descendant that starts another group or session must see to its own end. */
#ifndef OPFUZZ_BASE_PROCESS_PROCESS_H
#define OPFUZZ_BASE_PROCESS_PROCESS_H

#include "harness/base/error.h"

#include <stdint.h>
#include <sys/types.h>

enum { PROCESS_FIRST_DESCRIPTOR = 3, PROCESS_MAX_DESCRIPTORS = 8 };

typedef struct {
    const char *const *argv;        /* NULL-terminated; a bare name is looked up in PATH */
    const char *const *environment; /* NULL-terminated, or NULL for our own */
    int descriptor_count;           /* the child has these as 3, 4, ..., and no others of ours */
    int descriptors[PROCESS_MAX_DESCRIPTORS];
} process_plan;

/* A shell that leads a group of its own, and cleans up when its pipe to us closes, which the system does however we
 * end.
 */
typedef struct {
    pid_t id;
    int parent_pipe;
} cleanup_process;

/* `cleanup` is shell code, and has `argument` as $0 unless that is NULL. `environment` is as in a plan. */
bool cleanup_process_start(cleanup_process *cleaner, const char *cleanup, const char *argument,
                           const char *const *environment, GError **error);

/* Kills its group, so that the clean-up never runs. Does nothing to a zeroed or stopped one. */
void cleanup_process_stop(cleanup_process *cleaner);

typedef struct process process;

/* The child reads nothing, and both of its output streams go to its log. */
process *process_create(const process_plan *plan, GError **error);

/* Kills the group, if it still runs. */
void process_destroy(process *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(process, process_destroy)

pid_t process_id(const process *child);

/* Whether it has ended, after waiting for at most `seconds`. What it left running in its group is killed then. */
bool process_wait(process *child, double seconds);

/* Signals the child alone, unless it has ended. */
void process_signal(const process *child, int signal_number);

/* Kills the group and waits for the child. One that ended before keeps its status. */
void process_kill(process *child);

/* As waitpid gave it, once the child has ended. */
int process_status(const process *child);

/* Of this process. */
guint process_own_thread_count(void);

/* "was killed by SIGSEGV" or "exited with status 1". Free it. */
char *process_describe_status(int wait_status);

/* The last 64 KiB of what it printed since the log was cleared. Free it. */
char *process_read_log(const process *child);
void process_clear_log(const process *child);

/* The log lives in memory. Call this now and then, and a child that prints without end cannot fill it. */
void process_trim_log(const process *child);

#endif
