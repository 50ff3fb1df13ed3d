#include "harness/base/process/process.h"

#include "harness/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOG_TAIL = 1 << 16, LONGEST_NAP_MICROSECONDS = 10000 };

struct process {
    pid_t id;
    bool ended;
    int status;
    int log;
    cleanup_process cleaner; /* leads the group, and kills it when we end */
};

static void enter_group(void *group) {
    const struct rlimit no_cores = {0, 0};
    setpgid(0, *(const pid_t *)group);
    setrlimit(RLIMIT_CORE, &no_cores);
}

static void reap(pid_t id, int *status) {
    while (waitpid(id, status, 0) < 0 && errno == EINTR) {
    }
}

bool cleanup_process_start(cleanup_process *cleaner, const char *cleanup, const char *argument,
                           const char *const *environment, GError **error) {
    g_autofree char *script = g_strconcat("trap '' HUP INT TERM; read -r _; ", cleanup, NULL);
    const char *const argv[] = {"/bin/sh", "-c", script, argument, NULL};
    pid_t new_group = 0;
    GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    return g_spawn_async_with_pipes_and_fds("/", argv, environment, flags, enter_group, &new_group, -1, -1, -1, NULL,
                                            NULL, 0, &cleaner->id, &cleaner->parent_pipe, NULL, NULL, error);
}

void cleanup_process_stop(cleanup_process *cleaner) {
    if (cleaner->id > 0) {
        kill(-cleaner->id, SIGKILL);
        reap(cleaner->id, NULL);
        close(cleaner->parent_pipe);
        cleaner->id = 0;
    }
}

static bool open_log(process *child, GError **error) {
    child->log = memfd_create("opfuzz-log", MFD_CLOEXEC);
    return (child->log >= 0 && fcntl(child->log, F_SETFL, O_APPEND) == 0) ||
           fail(error, STATUS_CANNOT_RUN, "cannot make a log: %s", g_strerror(errno));
}

static bool start_child(process *child, const process_plan *plan, GError **error) {
    int numbers[PROCESS_MAX_DESCRIPTORS];
    for (int i = 0; i < plan->descriptor_count; i++) {
        numbers[i] = PROCESS_FIRST_DESCRIPTOR + i;
    }
    child->ended = !g_spawn_async_with_pipes_and_fds(
        NULL, plan->argv, plan->environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH, enter_group,
        &child->cleaner.id, -1, child->log, child->log, plan->descriptors, numbers, (gsize)plan->descriptor_count,
        &child->id, NULL, NULL, NULL, error);
    return !child->ended;
}

process *process_create(const process_plan *plan, GError **error) {
    static const char *const no_environment[] = {NULL};
    g_autoptr(process) child = g_new(process, 1);
    *child = (process){.ended = true, .log = -1};
    bool started = open_log(child, error) &&
                   cleanup_process_start(&child->cleaner, "kill -s KILL 0", NULL, no_environment, error) &&
                   start_child(child, plan, error);
    return started ? g_steal_pointer(&child) : NULL;
}

void process_destroy(process *child) {
    if (child != NULL) {
        process_kill(child);
        close(child->log);
        g_free(child);
    }
}

pid_t process_id(const process *child) {
    return child->id;
}

void process_signal(const process *child, int signal_number) {
    if (!child->ended) {
        kill(child->id, signal_number);
    }
}

void process_kill(process *child) {
    cleanup_process_stop(&child->cleaner);
    if (!child->ended) {
        kill(child->id, SIGKILL); /* it may have left the group */
        reap(child->id, &child->status);
        child->ended = true;
    }
}

bool process_wait(process *child, double seconds) {
    gint64 start = g_get_monotonic_time();
    while (!child->ended && waitpid(child->id, &child->status, WNOHANG) == 0) {
        gint64 waited = g_get_monotonic_time() - start;
        if ((double)waited >= seconds * G_USEC_PER_SEC) {
            return false;
        }
        g_usleep((gulong)MIN(100 + waited / 4, LONGEST_NAP_MICROSECONDS));
    }
    child->ended = true;
    process_kill(child);
    return true;
}

int process_status(const process *child) {
    return child->status;
}

guint process_own_thread_count(void) {
    g_autoptr(GPtrArray) threads = folder_list("/proc/self/task");
    return threads->len;
}

char *process_describe_status(int wait_status) {
    if (!WIFSIGNALED(wait_status)) {
        return g_strdup_printf("exited with status %d", WEXITSTATUS(wait_status));
    }
    const char *name = sigabbrev_np(WTERMSIG(wait_status));
    return name != NULL ? g_strdup_printf("was killed by SIG%s", name)
                        : g_strdup_printf("was killed by signal %d", WTERMSIG(wait_status));
}

static off_t log_length(const process *child) {
    struct stat status;
    return fstat(child->log, &status) == 0 ? status.st_size : 0;
}

char *process_read_log(const process *child) {
    off_t length = log_length(child);
    size_t wanted = (size_t)MIN(length, LOG_TAIL);
    char *text = g_malloc0(wanted + 1);
    ssize_t got = pread(child->log, text, wanted, length - (off_t)wanted);
    for (ssize_t i = 0; i < got; i++) {
        if (text[i] == '\0') {
            text[i] = ' ';
        }
    }
    return text;
}

void process_clear_log(const process *child) {
    (void)!ftruncate(child->log, 0);
}

void process_trim_log(const process *child) {
    off_t excess = log_length(child) - LOG_TAIL;
    if (excess > 0) {
        (void)fallocate(child->log, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, excess);
    }
}
