#include "harness/judge/concurrent_calls.h"

#include "harness/case/circumstances.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 20 };

/* ThreadSanitizer sees the semaphores, and not our atomics. So it knows that the calls follow the start and precede the
 * stop, and takes all that lies between as simultaneous, even on one core. */
typedef struct {
    pthread_t thread;
    sem_t start;
    sem_t stopped;
    int pause; /* microseconds between its calls */
    bool once;
    atomic_bool calling;
    atomic_bool wanted;
    target *tested; /* NULL ends the thread */
    op_case c;
    arena *memory; /* NULL until there is a thread */
    target_request request;
    target_reply reply;
} caller;

struct concurrent_calls {
    caller callers[MOST_CONCURRENT_CALLS];
    int running;
};

/* A thread that never pauses overlaps most with the call where cores are free. One that wakes from a pause interrupts
 * the call where they are not. */
static void *keep_calling(void *data) {
    caller *self = data;
    prctl(PR_SET_TIMERSLACK, 1);
    while (TEMP_FAILURE_RETRY(sem_wait(&self->start)) == 0 && self->tested != NULL) {
        self->calling = true;
        do {
            self->tested->call(self->tested, &self->request, &self->reply, NULL);
            if (self->pause > 0) {
                g_usleep((gulong)self->pause);
            } else {
                sched_yield();
            }
        } while (self->wanted && !self->once);
        sem_post(&self->stopped);
    }
    return NULL;
}

concurrent_calls *concurrent_calls_create(void) {
    return g_new0(concurrent_calls, 1);
}

void concurrent_calls_destroy(concurrent_calls *self) {
    for (caller *one = self->callers; one < self->callers + MOST_CONCURRENT_CALLS; one++) {
        if (one->memory != NULL) {
            one->tested = NULL;
            sem_post(&one->start);
            pthread_join(one->thread, NULL);
            arena_destroy(one->memory);
        }
        case_release(&one->c);
    }
    g_free(self);
}

static bool prepare(caller *self, target *tested, const target_request *like, GError **error) {
    if (self->memory == NULL) {
        sem_init(&self->start, 0, 0);
        sem_init(&self->stopped, 0, 0);
        int failure = pthread_create(&self->thread, NULL, keep_calling, self);
        if (failure != 0) {
            return fail(error, STATUS_CANNOT_RUN, "cannot start a thread: %s", g_strerror(failure));
        }
        self->memory = arena_create();
    }
    if (!arena_place(self->memory, &self->c, tested->memory, error)) {
        return false;
    }
    self->tested = tested;
    self->request = *like;
    self->request.source = &self->c;
    self->request.extents = arena_extents(self->memory);
    self->request.call = arena_lend(self->memory);
    self->calling = false;
    self->wanted = true;
    return true;
}

bool concurrent_calls_start(concurrent_calls *self, const GPtrArray *calls, bool sanitized, target *tested,
                            const target_request *like, GError **error) {
    bool prepared = true;
    for (guint i = 0; prepared && i < calls_count(calls); i++) {
        caller *next = &self->callers[self->running];
        next->pause = (self->running + (calls->len == 1)) * PAUSE_MICROSECONDS;
        next->once = sanitized && i == calls->len - 1;
        calls_get(calls, i, &next->c);
        if (op_set_has(tested->ops, next->c.op)) {
            prepared = prepare(next, tested, like, error);
            self->running += prepared;
        }
    }
    for (int i = 0; i < self->running; i++) {
        sem_post(&self->callers[i].start);
    }
    for (int i = 0; i < self->running; i++) {
        while (!self->callers[i].calling) {
            sched_yield();
        }
    }
    return prepared;
}

void concurrent_calls_stop(concurrent_calls *self) {
    for (int i = 0; i < self->running; i++) {
        self->callers[i].wanted = false;
    }
    for (; self->running > 0; self->running--) {
        caller *one = &self->callers[self->running - 1];
        TEMP_FAILURE_RETRY(sem_wait(&one->stopped));
        arena_reclaim(one->memory);
        arena_trim(one->memory, false);
    }
}
