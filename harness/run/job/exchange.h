/* What the supervisor of a run and its jobs share: one block of memory, which outlives any worker, and one socket, over
 * which jobs report events. */
#ifndef OPFUZZ_RUN_JOB_EXCHANGE_H
#define OPFUZZ_RUN_JOB_EXCHANGE_H

#include "harness/base/process/shared_block.h"
#include "harness/case/wire.h"
#include "harness/run/fuzz/fuzz.h"
#include "harness/run/job/backoff.h"
#include "harness/run/job/call_history.h"
#include "harness/run/job/edge_counters.h"
#include "harness/run/job/shape_pool.h"
#include "harness/run/session/environment.h"

/* The environment variable that tells a worker which job it does. */
#define JOB_VARIABLE "OPFUZZ_JOB"

enum { FEED_MAX_ENTRIES = 1 << 15, FEED_MAX_BYTES = 1 << 27, SIGHTING_SLOTS = 1 << 14, EVENT_TEXT_SIZE = 1 << 13 };

/* An entry that a job found has that job's number instead. */
enum { ORIGIN_SEED = -1, ORIGIN_FOLDER = -2 };

typedef struct {
    uint32_t offset;
    uint32_t size;
    int origin;
} feed_entry;

/* The seeds and the corpus. Only the supervisor appends, and every job passes each entry to its engine. */
typedef struct {
    atomic_int count;
    feed_entry entries[FEED_MAX_ENTRIES];
    uint8_t bytes[FEED_MAX_BYTES];
} feed;

/* Written by one job. While none of its processes runs, the supervisor stands in for it. */
typedef struct {
    engine_kind engine;
    uint64_t seed;
    int64_t runs_left;
    int64_t isolated_runs;     /* cases still to run in a process of their own, whose death the engine survives */
    bool load_started_threads; /* which a fork does not inherit */
    atomic_bool finished;
    atomic_bool device_held;
    int64_t mutations;
    op_counts totals[OP_LIMIT];
    mode_counts modes[OP_LIMIT];
    backoff crashes;
    call_history history;
    shape_pool shapes;

    /* The latest case. */
    atomic_bool has_case;
    atomic_int pid; /* of the process that runs it */
    atomic_int_least64_t case_bytes;
    bool short_timeout;    /* it has less time than a hang takes */
    uint64_t site;         /* where the process died, if it could tell */
    int imported;          /* its place in the feed, or -1 */
    bool has_last_outcome; /* it was a valid call that came to `last_outcome`, and the mutator has yet to hear of it */
    outcome last_outcome;
    check_request request;
    call_status current;
    size_t size;
    uint8_t input[WIRE_ENGINE_LIMIT];
    edge_counters_copy reached;
} job_state;

/* The watchdog's latest alarm for a job. It lapses with the process that it was for. */
typedef struct {
    atomic_int pid;
    atomic_int kind;
    atomic_bool pending; /* the watchdog may have sent its signal, and not have set the rest yet */
} job_alarm;

/* Written by the supervisor. */
typedef struct {
    check_settings checking[ENGINE_COUNT]; /* each engine has its own builds of source plug-ins */
    search_settings search;
    char tracer_path[SETTING_TEXT_SIZE]; /* a mutator inside afl-fuzz cannot tell where opfuzz is */
    bool prune;
    int job_count;
    atomic_bool stop;
    /* Seconds that a job waits for a small call, before it leaves it to a session. */
    _Atomic double soft_timeout[OP_LIMIT];
    /* An NPU serves one process at a time. Each side raises its own flag, and then reads the other's. */
    atomic_bool device_wanted;
    job_alarm alarms[FUZZ_MAX_JOBS];
    feed corpus;
} run_orders;

/* Written by all jobs, and only ever added to. */
typedef struct {
    struct {
        atomic_uint_least64_t signature;
        atomic_int count;
    } sightings[SIGHTING_SLOTS];
    uint8_t features_seen[OP_LIMIT][FEATURE_COUNT];
    uint8_t edges_seen[ENGINE_COUNT][OP_LIMIT][COUNTERS_MAX_EDGES];
    size_t edge_counts[ENGINE_COUNT];
    bool entry_ran[FEED_MAX_ENTRIES];    /* some job has checked that entry of the corpus */
    bool entry_useful[FEED_MAX_ENTRIES]; /* and it reached something new then */
} run_progress;

typedef struct {
    run_orders orders;
    run_progress progress;
    job_state jobs[];
} run_state;

typedef enum {
    EVENT_NOVEL,   /* the case reached something new */
    EVENT_FINDING, /* it gave `found` */
    EVENT_DEATH,   /* it ended its process; `text` is the end of the log */
    EVENT_SLOW,    /* it outlasted the soft timeout */
    EVENT_FAILURE, /* the job cannot go on; `text` says why */
} event_kind;

typedef struct {
    event_kind kind;
    int job;
    int op;
    int sighting;  /* counts events like it, from 1 */
    int64_t time;  /* by g_get_monotonic_time */
    int64_t cases; /* of the job until it is received, and then of the run */
    watchdog_alarm alarm;
    bool silent; /* the process said nothing as it died, so it may have been killed from outside */
    check_request request;
    history_span history; /* the calls before this one */
    GPtrArray *earlier;   /* the same, once it is received; NULL until then */
    call_status current;
    finding found;
    char text[EVENT_TEXT_SIZE];
    size_t size;
    uint8_t input[WIRE_ENGINE_LIMIT];
} job_event;

typedef struct {
    shared_block block;
    run_state *run;
    int inbox;  /* the supervisor's end of the socket */
    int outbox; /* the jobs' end */
    int job_number;
    job_state *job; /* in a worker, its own */
} exchange;

/* For the supervisor. A worker is given the block's descriptor, and then `outbox`. */
exchange *exchange_create(int job_count, GError **error);

/* For a worker. */
exchange *exchange_attach(GError **error);

void exchange_destroy(exchange *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(exchange, exchange_destroy)

void exchange_send(const exchange *self, const job_event *event);

/* Waits at most `seconds`. False if nothing came. */
bool exchange_receive(const exchange *self, job_event *event, double seconds);

/* A copy for the supervisor to keep, with the earlier calls. */
job_event *event_keep(const job_event *event, const run_state *run);
void event_destroy(job_event *kept);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(job_event, event_destroy)

/* Starts an event about a job's latest case. */
void event_init(job_event *event, event_kind kind, const run_state *run, int job_number, const op_case *c);

/* Counts one more sighting of a signature, and returns how many there have been. It stops counting at some thousands.
 */
int count_sighting(run_state *run, uint64_t signature);

/* Sightings 1, 16, 256 and 4096 of a crash site or a hang are examined, since another fault may share the site. */
bool sighting_is_examined(int sighting);

/* The alarm that ended, or is about to end, the process that runs a job's cases. */
watchdog_alarm job_alarm_raised(const run_state *run, int job_number);

int64_t job_cases(const job_state *job);

engine_input feed_input(const feed *corpus, int index);

#endif
