#include "harness/run/job/isolation.h"

#include "harness/base/process/channel.h"
#include "harness/run/job/worker_crash.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* After so many cases with no death, the engine risks its own process again. */
enum { QUIET_RUNS = 100000 };

static bool send_byte(int channel) {
    return send(channel, "", 1, MSG_NOSIGNAL) == 1;
}

static bool await_byte(int channel) {
    char byte = 0;
    return TEMP_FAILURE_RETRY(read(channel, &byte, 1)) == 1;
}

static _Noreturn void serve(const isolation *self, int channel) {
    job_state *job = self->link->job;
    worker_crash_install_handler(job);
    while (await_byte(channel)) {
        edge_counters_clear(self->live);
        if (!runner_check(self->running)) {
            break;
        }
        edge_counters_save(self->live, &job->reached);
        send_byte(channel);
    }
    _exit(0);
}

static bool start_child(isolation *self) {
    int ends[2];
    if (!channel_open(ends, NULL)) {
        return false;
    }
    self->child = fork();
    if (self->child == 0) {
        close(ends[0]);
        serve(self, ends[1]);
    }
    close(ends[1]);
    self->channel = ends[0];
    return self->child > 0;
}

static void end_child(isolation *self) {
    close(self->channel);
    TEMP_FAILURE_RETRY(waitpid(self->child, NULL, 0));
    self->child = 0;
}

static bool check_in_child(isolation *self) {
    job_state *job = self->link->job;
    if (self->child == 0 && !start_child(self)) {
        return false;
    }
    job->isolated_runs--;
    if (send_byte(self->channel) && await_byte(self->channel)) {
        edge_counters_restore(self->live, &job->reached);
        return true;
    }
    end_child(self);
    if (!job->has_case) {
        return false;
    }
    worker_crash_report(self->link);
    job->isolated_runs = MAX(job->isolated_runs, QUIET_RUNS);
    return true;
}

bool isolation_check(isolation *self) {
    if (self->link->job->isolated_runs > 0 && !self->link->job->load_started_threads) {
        return check_in_child(self);
    }
    if (self->child != 0) {
        end_child(self);
    }
    if (!self->handler_installed) {
        worker_crash_install_handler(
            self->link->job); /* only now, since libFuzzer sets hooks of its own as it starts */
        self->handler_installed = true;
    }
    return runner_check(self->running);
}
