#include "harness/run/job/exchange.h"

#include "harness/base/process/process.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LAST_EXAMINED = 4096, MOST_PROBES = 64 };

exchange *exchange_create(int job_count, GError **error) {
    /* Packets arrive whole or not at all, however many jobs send, and whenever one is killed. */
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        fail(error, STATUS_CANNOT_RUN, "cannot make a socket pair: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(exchange) self = g_new(exchange, 1);
    *self = (exchange){.inbox = ends[0], .outbox = ends[1]};
    if (!shared_block_open(&self->block, sizeof(run_state) + (size_t)job_count * sizeof(job_state), error)) {
        return NULL;
    }
    self->run = self->block.bytes;
    self->run->orders.job_count = job_count;
    return g_steal_pointer(&self);
}

exchange *exchange_attach(GError **error) {
    const char *number = g_getenv(JOB_VARIABLE);
    if (number == NULL) {
        fail(error, STATUS_BAD_INPUT, "this program is for `opfuzz fuzz` to start");
        return NULL;
    }
    g_autoptr(exchange) self = g_new(exchange, 1);
    *self = (exchange){.inbox = -1, .outbox = PROCESS_FIRST_DESCRIPTOR + 1};
    /* On a copy, so that the descriptor itself stays open for the target that afl-fuzz executes. */
    if (!shared_block_attach(&self->block, dup(PROCESS_FIRST_DESCRIPTOR), error)) {
        return NULL;
    }
    self->run = self->block.bytes;
    self->job_number = (int)g_ascii_strtoll(number, NULL, 10);
    self->job = &self->run->jobs[self->job_number];
    return g_steal_pointer(&self);
}

void exchange_destroy(exchange *self) {
    if (self != NULL) {
        shared_block_release(&self->block);
        close(self->inbox);
        close(self->outbox);
        g_free(self);
    }
}

/* Bytes of an event that are in use. */
static size_t event_size(const job_event *event) {
    return offsetof(job_event, input) + event->size;
}

job_event *event_keep(const job_event *event, const run_state *run) {
    job_event *kept = g_memdup2(event, event_size(event));
    kept->earlier = call_history_read(&run->jobs[event->job].history, event->history);
    return kept;
}

void event_destroy(job_event *kept) {
    g_ptr_array_unref(kept->earlier);
    g_free(kept);
}

void exchange_send(const exchange *self, const job_event *event) {
    while (send(self->outbox, event, event_size(event), MSG_NOSIGNAL) < 0 && errno == EINTR) {
    }
}

bool exchange_receive(const exchange *self, job_event *event, double seconds) {
    return poll(&(struct pollfd){.fd = self->inbox, .events = POLLIN}, 1, (int)(seconds * 1000)) > 0 &&
           recv(self->inbox, event, sizeof *event, 0) >= (ssize_t)offsetof(job_event, input);
}

watchdog_alarm job_alarm_raised(const run_state *run, int job_number) {
    const job_alarm *alarm = &run->orders.alarms[job_number];
    return alarm->pid == run->jobs[job_number].pid && alarm->pid != 0 ? (watchdog_alarm)alarm->kind : ALARM_NONE;
}

int64_t job_cases(const job_state *job) {
    int64_t cases = 0;
    for (int op = 0; op < op_count(); op++) {
        cases += job->totals[op].cases;
    }
    return cases;
}

void event_init(job_event *event, event_kind kind, const run_state *run, int job_number, const op_case *c) {
    const job_state *job = &run->jobs[job_number];
    memset(event, 0, offsetof(job_event, input));
    event->kind = kind;
    event->job = job_number;
    event->op = c != NULL ? c->op->number : 0;
    event->time = g_get_monotonic_time();
    event->cases = job_cases(job);
    event->request = job->request;
    event->history = call_history_span(&job->history);
    event->size = job->size;
    memcpy(event->input, job->input, job->size);
}

int count_sighting(run_state *run, uint64_t signature) {
    signature |= 1; /* 0 marks a free slot */
    for (uint64_t probe = 0; probe < MOST_PROBES; probe++) {
        size_t slot = (signature / 2 + probe) % SIGHTING_SLOTS;
        uint_least64_t held = run->progress.sightings[slot].signature;
        if (held == 0) {
            atomic_compare_exchange_strong(&run->progress.sightings[slot].signature, &held, signature);
        }
        if (held == 0 || held == signature) {
            int count = run->progress.sightings[slot].count;
            return count > LAST_EXAMINED ? count : ++run->progress.sightings[slot].count;
        }
    }
    return 1;
}

bool sighting_is_examined(int sighting) {
    return sighting == 1 || sighting == 16 || sighting == 256 || sighting == LAST_EXAMINED;
}

engine_input feed_input(const feed *corpus, int index) {
    return (engine_input){corpus->bytes + corpus->entries[index].offset, corpus->entries[index].size};
}
