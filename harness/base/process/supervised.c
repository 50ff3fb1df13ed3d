#include "harness/base/process/supervised.h"

#include <unistd.h>

bool supervised_start(supervised *self, process_plan plan, GError **error) {
    int ends[2];
    if (!channel_open(ends, error)) {
        return false;
    }
    memmove(plan.descriptors + 1, plan.descriptors, (size_t)plan.descriptor_count++ * sizeof *plan.descriptors);
    plan.descriptors[0] = ends[1];
    self->child = process_create(&plan, error);
    close(ends[1]);
    if (self->child == NULL) {
        close(ends[0]);
        return false;
    }
    self->channel = ends[0];
    self->watched = process_id(self->child);
    self->inherited_bytes = 0;
    return true;
}

void supervised_watch_instead(supervised *self, pid_t worker) {
    if (worker > 0 && worker != self->watched) {
        self->watched = worker;
        self->inherited_bytes = watchdog_memory_held(worker);
    }
}

child_result supervised_await(supervised *self, void *answer, size_t capacity, size_t *size, double seconds) {
    call_timer whole_wait = {.deadline = 1, .calls = 1, .time_limit = seconds};
    const call_timer *timer = isinf(seconds) && self->timer != NULL ? self->timer : &whole_wait;
    int64_t memory_bound = self->memory_bound > 0 ? self->memory_bound + self->inherited_bytes : INT64_MAX;
    self->guard = (watchdog){0};
    for (bool ended = false; self->guard.alarm == ALARM_NONE;) {
        if (cutoff_passed(self->stop)) {
            process_kill(self->child);
            return CHILD_CUT_OFF;
        }
        channel_result heard = channel_receive(self->channel, answer, capacity, size, ended ? 0 : STOPWATCH_TICK);
        if (heard == CHANNEL_OK) {
            return CHILD_ANSWERED;
        }
        if (heard == CHANNEL_CLOSED || ended) {
            break;
        }
        /* A process that it forked may hold the channel open after it. Its last answer may have come just now. */
        ended = process_wait(self->child, 0);
        if (!ended) {
            watchdog_check(&self->guard, self->watched, timer, memory_bound);
        }
        process_trim_log(self->child);
    }
    process_wait(self->child, watchdog_seconds_to_end(self->guard.alarm));
    process_kill(self->child);
    return CHILD_DIED;
}

bool supervised_is_ready(supervised *self) {
    if (self->child != NULL && process_wait(self->child, 0)) {
        supervised_stop(self, 0);
    }
    return self->child != NULL;
}

void supervised_stop(supervised *self, double seconds) {
    if (self->child != NULL) {
        close(self->channel);
        process_wait(self->child, seconds);
        process_destroy(g_steal_pointer(&self->child));
    }
}

char *supervised_describe_end(const supervised *self) {
    return self->guard.alarm == ALARM_NONE
               ? process_describe_status(process_status(self->child))
               : g_strdup(self->guard.alarm == ALARM_HANG ? "hung" : "took too much memory");
}
