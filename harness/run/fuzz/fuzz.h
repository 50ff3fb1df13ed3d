/* A fuzzing run: engines search in worker processes, while this process confirms, saves and shrinks what they find. */
#ifndef OPFUZZ_RUN_FUZZ_FUZZ_H
#define OPFUZZ_RUN_FUZZ_FUZZ_H

#include "harness/base/json.h"
#include "harness/run/findings/known.h"
#include "harness/run/fuzz/counts.h"
#include "harness/run/session/session.h"
#include "harness/search/search.h"

#include <stdatomic.h>

typedef enum { ENGINE_LIBFUZZER, ENGINE_AFL, ENGINE_COUNT } engine_kind;

enum { FUZZ_MAX_JOBS = 512 };

/* All that it points to is borrowed, and every pointer but `folder` may be NULL. */
typedef struct {
    const char *folder;     /* gets findings/ and corpus/ */
    search_settings search; /* fitted by fuzz_fit_search */
    int jobs[ENGINE_COUNT]; /* side by side on one corpus; with none, only the giant cases run */
    double seconds;         /* 0 for no limit */
    int64_t runs;           /* cases for all jobs together; 0 for no limit */
    uint64_t seed;
    int64_t shard; /* with `shard_count`, as --shard gave them; both 0 without it */
    int64_t shard_count;
    const char *const *seed_paths; /* NULL-terminated: case files and folders, beside the shipped seeds */
    const char *const *saved_keys; /* NULL-terminated: reported if they occur, but not saved or shrunk again */
    known_list *known;
    bool require; /* a size, layout or dtype that is never checked fails the run */
    bool stop_on_finding;
    bool no_shrink;
    bool giant;
    GHashTable *giant_rounds; /* from giants_note_night: those that have waited longest go first */
    bool clock_after_builds;  /* building plug-ins for AFL++ takes nothing from `seconds` */
    bool finish_giants;       /* `seconds` does not cut the giant cases short */
    /* Search nothing: run the corpus once, smallest first, and delete the entries that reach nothing new. */
    bool prune;
    const atomic_bool *interrupted; /* a signal handler may set it, which ends the run cleanly */
} fuzz_settings;

typedef struct {
    finding found;
    const op_descriptor *op;
    char *path;        /* its case.json */
    const char *known; /* the known list's reason, or NULL */
    bool repeats;      /* in a fresh process */
    double seconds;    /* into the run, at its first sighting */
    int64_t cases;
} fuzz_finding;

typedef enum { GIANT_PASSED, GIANT_FAILED, GIANT_SKIPPED, GIANT_NO_MEMORY, GIANT_NO_TIME } giant_status;

typedef struct {
    const op_descriptor *op;
    const char *purpose;
    giant_status status;
    int64_t bytes;
    int64_t elements; /* judged: every one that is specified, never a sample */
} giant_outcome;

typedef struct {
    op_counts totals;
    op_counts giant_totals; /* their part of `totals` */
    int64_t features;       /* numeric ones reached */
    int64_t edges;          /* reached; the most for any one engine */
    int64_t new_entries;    /* of the corpus: a measure of how much there is still to gain */
    mode_counts modes;      /* filled in at the end, like `features` and `edges` */
} op_summary;

typedef struct {
    double seconds;
    op_summary ops[OP_LIMIT];
    int64_t mutations[ENGINE_COUNT]; /* of cases that the engine chose to keep */
    int64_t corpus_entries;
    int64_t pruned_entries;
    GArray *findings; /* of fuzz_finding: those that occurred in this run, known or not */
    GArray *giants;   /* of giant_outcome */
    bool started;     /* false if the run failed before it could check a case */
    bool interrupted;
    op_set unanswered; /* had a call that was neither back nor proved hung when the run had to end */
} fuzz_summary;

fuzz_summary *fuzz_summary_create(void);
void fuzz_summary_destroy(fuzz_summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fuzz_summary, fuzz_summary_destroy)

/* The operators' totals, added up. */
op_counts fuzz_summary_totals(const fuzz_summary *summary);

/* Findings that no known list holds. */
int fuzz_summary_new_findings(const fuzz_summary *summary);

/* Any function may be NULL. They are called from two threads, but one at a time. */
typedef struct {
    void *context;
    void (*progress)(void *context, const fuzz_summary *so_far); /* several times a second */
    void (*finding)(void *context, const fuzz_finding *saved);
    void (*notice)(void *context, const char *sentence);
} fuzz_observer;

/* "libfuzzer" or "afl". */
const char *engine_name(engine_kind engine);

/* If the engine is missing, the error says how to get it. */
bool engine_available(engine_kind engine, GError **error);

/* Narrows `search` to the operators that the targets have and that its flags leave calls for, and sets its slowness.
 * With `ops_named`, to lose one is an error. */
bool fuzz_fit_search(const session *checking, bool ops_named, search_settings *search, GError **error);

/* Fills a new `summary`, with what was done so far even when it fails. */
bool fuzz_run(session *checking, const fuzz_settings *settings, const fuzz_observer *observer, fuzz_summary *summary,
              GError **error);

/* Fails, saying why, if some target had no output element of some selected operator judged, or left a call
 * unanswered, or if --require is not met. `counts` is the summary as run.json has it. */
bool fuzz_checked_everything(const session *checking, const fuzz_settings *run, const fuzz_summary *summary,
                             const json_t *counts, GError **error);

/* An object that says of each --dtype whether any element was judged in a case that had it. */
json_t *fuzz_dtypes_checked(const search_settings *search, const fuzz_summary *summary);

/* The member "checked" of an operator in run.json. Two of them are joined member by member, and true wins. */
json_t *fuzz_classes_checked(const session *checking, const search_settings *search, const op_descriptor *op,
                             const mode_counts *modes);

#endif
