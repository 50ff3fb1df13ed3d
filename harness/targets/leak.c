#include "harness/targets/leak.h"

#include "harness/base/cutoff.h"
#include "harness/targets/target.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only a program with the sanitizers has these. */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));
int __lsan_do_recoverable_leak_check(void) __attribute__((weak));
void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

enum { FEWEST_REPEATS = 3, FIRST_REPEATS = 256, FIRST_WORK = 1 << 20, FIRST_BYTES = 1 << 26 };

/* Reachable memory is a leak once it has grown through so many calls, or by so much in more calls than a pool has
 * slots. */
enum { UNBOUNDED_REPEATS = 1 << 17, UNBOUNDED_BYTES = 1 << 30, MOST_POOL_SLOTS = 64 };

enum { SUMMARY_SIZE = 256, PATIENT_NAPS = 100, NAP_MICROSECONDS = 10000 };

typedef struct {
    void (*repeat)(void *context);
    void *context;
    cutoff stop;
    int64_t first_size;
    int64_t growth;
    int64_t last_step;
    int64_t repeats;
} leak_search;

int64_t leak_heap_size(void) {
    return __sanitizer_get_current_allocated_bytes != NULL ? (int64_t)__sanitizer_get_current_allocated_bytes() : 0;
}

static bool grows_once(leak_search *search) {
    search->repeat(search->context);
    search->repeats++;
    search->last_step = leak_heap_size() - search->first_size - search->growth;
    search->growth += search->last_step;
    return search->last_step > 0;
}

/* Whether every repeat grows the heap, until one of the totals is reached or the time is up. */
static bool keeps_growing(leak_search *search, int64_t repeats, int64_t bytes) {
    while (search->repeats < repeats && search->growth < bytes && !cutoff_passed(search->stop)) {
        if (!grows_once(search)) {
            return false;
        }
    }
    return true;
}

/* LeakSanitizer ends a process that it may not trace, as under a debugger or in some containers. */
static bool can_trace(void) {
    pid_t child = fork();
    if (child == 0) {
        alarm(2);
        __sanitizer_set_death_callback(NULL);
        __lsan_do_recoverable_leak_check();
        _exit(0);
    }
    int status = -1;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status == 0;
}

/* LeakSanitizer gives the total only in the last line of its report. */
static int64_t unreachable_bytes(void) {
    static const char label[] = "Sanitizer: ";
    static bool traceable;
    int report = memfd_create("opfuzz-leaks", MFD_CLOEXEC);
    int log = dup(STDERR_FILENO);
    dup2(report, STDERR_FILENO);
    traceable = traceable || (__lsan_do_recoverable_leak_check != NULL && can_trace());
    bool any = traceable && __lsan_do_recoverable_leak_check() != 0;
    dup2(log, STDERR_FILENO);
    char summary[SUMMARY_SIZE] = "";
    (void)!pread(report, summary, SUMMARY_SIZE - 1, MAX(lseek(report, 0, SEEK_END) - (SUMMARY_SIZE - 1), 0));
    close(report);
    close(log);
    const char *total = any ? g_strrstr(summary, label) : NULL;
    return total != NULL ? g_ascii_strtoll(total + strlen(label), NULL, 10) : 0;
}

/* Another thread may be about to free it. */
static bool stays_allocated(const leak_search *search) {
    for (int naps = 0; naps < PATIENT_NAPS && leak_heap_size() - search->first_size >= search->growth; naps++) {
        g_usleep(NAP_MICROSECONDS);
    }
    return leak_heap_size() - search->first_size >= search->growth;
}

static bool proves_leak(leak_search *search, leak_history *history, int64_t work) {
    if (!keeps_growing(search, MIN(FIRST_WORK / MAX(work, 1), FIRST_REPEATS), FIRST_BYTES)) {
        return false;
    }
    int64_t unreachable = unreachable_bytes();
    if (!keeps_growing(search, search->repeats + FEWEST_REPEATS, INT64_MAX)) {
        return false;
    }
    if (unreachable_bytes() > unreachable) {
        return true;
    }
    if (!keeps_growing(search, UNBOUNDED_REPEATS, UNBOUNDED_BYTES)) {
        return false;
    }
    if (search->repeats >= (search->growth >= UNBOUNDED_BYTES ? MOST_POOL_SLOTS : UNBOUNDED_REPEATS)) {
        return stays_allocated(search);
    }
    history->undecided_growth = search->last_step;
    history->undecided_work = work;
    return false;
}

int64_t leak_measure(leak_history *history, int64_t work, void (*repeat)(void *context), void *context) {
    leak_search search = {repeat, context, cutoff_after(LEAK_SEARCH_SECONDS / 2.0), leak_heap_size(), 0, 0, 0};
    if (!grows_once(&search) || (search.growth <= history->undecided_growth && 2 * work >= history->undecided_work) ||
        !keeps_growing(&search, FEWEST_REPEATS, INT64_MAX) ||
        !(history->leaks || proves_leak(&search, history, work))) {
        return 0;
    }
    history->leaks = true;
    return search.last_step;
}
