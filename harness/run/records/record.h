/* What one run found and checked: a night of a campaign, or a plain fuzzing run. A folder's records are its whole
 * memory, so to join two folders is to take the union of them. Texts are interned, and so are never freed. */
#ifndef OPFUZZ_RUN_RECORDS_RECORD_H
#define OPFUZZ_RUN_RECORDS_RECORD_H

#include "harness/base/json.h"
#include "harness/case/verdict.h"

/* What the run learned about one key. */
typedef struct {
    const char *key;
    bool seen; /* it occurred, as the next five say */
    const char *op;
    const char *kind;
    const char *message;
    const char *known; /* a known list's reason, or NULL */
    bool repeats;
    bool passed;            /* its saved cases were replayed, and passed */
    const char *unverified; /* or else why they prove nothing, or NULL */
    bool reported;          /* as new or back again, in a summary that reached the user */
} key_record;

/* A regression case comes to an `outcome`, or to one of these. */
enum { REGRESSION_UNREADABLE = OUTCOME_FAIL + 1, REGRESSION_NO_TIME, REGRESSION_RESULTS };

typedef struct {
    const char *id; /* it is stored as DIR/nights/ID.night */
    const char *target;
    const char *path; /* the same with absolute paths, or "" */
    const char *build;
    const char *ended;
    const char *error; /* or NULL */
    bool finished;
    int64_t round; /* the number of its night, which shards and retries share */
    int64_t seed;
    int64_t shard, shard_count;         /* both 0 without --shard */
    int64_t lines_covered, lines_total; /* both 0 unless measured */
    bool ran_regressions;
    int64_t regressions[REGRESSION_RESULTS];
    GPtrArray *keys; /* of key_record */
    json_t *counts;  /* as run.json has them: by name, so they may be of operators that are not registered here */
    json_t *notes;   /* sentences */
    json_t *retries; /* the ids of the unfinished runs that it carries on from */
    json_t *stored;  /* the document that it was read from, or NULL */
} run_record;

run_record *record_create(void);
void record_destroy(void *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_record, record_destroy)

/* Any bytes as a record's text. */
const char *record_text(const char *bytes);

/* It adds the key if need be. */
key_record *record_key(run_record *record, const char *key);

bool record_has_seen(const run_record *record, const char *key);

/* The name under which a target's findings are kept. What passes at one accuracy may fail at another. Free it. */
char *record_target_name(const char *targets, const char *accuracy, const char *allowances);

/* From a run.json document. */
run_record *record_of_plain_run(const json_t *run, const char *id);
bool record_is_plain_run(const run_record *record);

run_record *record_read(const char *path, GError **error);
json_t *record_to_json(const run_record *record);
bool record_write(const char *folder, const run_record *record, GError **error);

/* Adds the counts of a run.json document, or of another record. */
void record_add_counts(run_record *record, const json_t *counts);

/* The members "op" to "known" of a key that was seen. */
json_t *key_record_to_json(const key_record *entry);

#endif
