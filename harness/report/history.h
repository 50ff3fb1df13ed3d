/* What a folder's records add up to: each finding's state and each target's trend. It does not depend on their order or
 * on the clock. docs/campaigns.md describes its JSON, which is DIR/summary.json. */
#ifndef OPFUZZ_REPORT_HISTORY_H
#define OPFUZZ_REPORT_HISTORY_H

#include "harness/report/harm.h"

/* Most urgent first. */
typedef enum { STATE_NEW, STATE_BACK, STATE_OPEN, STATE_FIXED } finding_state;

typedef struct finding_history {
    key_record latest; /* as it was last seen, but for `unverified`, which is later */
    finding_state state;
    const run_record *first_seen, *last_seen, *fixed; /* the last may be NULL */
    struct finding_history *replaces;                 /* an earlier fault with the same key, or NULL */
    harm harm;
    const struct finding_history *symptom_of; /* the finding that stands for its fault, or NULL if this one does */
} finding_history;

typedef struct {
    run_record *latest;  /* the runs of its latest round, added up */
    GPtrArray *findings; /* of finding_history: news first, then by harm, and each before its symptoms */
    json_t *missing_shards;
    json_t *trend;
} target_history;

typedef struct {
    const char *folder;
    GPtrArray *records;
    GPtrArray *targets;   /* of target_history */
    json_t *unattributed; /* keys that are saved, and in no record: a run died, or a later plain run replaced its own */
    json_t *notes;
    const run_record *own; /* the run that is reporting, or NULL for all */
} history;

/* It keeps references to `records`, which is from nights_load, and to `notes`, which may be NULL. */
history *history_create(const char *folder, GPtrArray *records, json_t *notes, const run_record *own);
void history_destroy(history *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(history, history_destroy)

json_t *history_to_json(const history *self);

/* The target of the run that is reporting. */
const target_history *history_own_target(const history *self);

/* Whether a summary covers this target. */
bool history_covers(const history *self, const target_history *tested);

/* NULL for a shard that finished, since only a merge can know about the others. */
const json_t *history_missing_shards(const history *self, const target_history *tested);

/* Whether a finding of a covered target is new or back again, and not known. */
bool history_has_news(const history *self);
bool finding_is_news(const finding_history *entry);

/* "new", "back again", "still open", "fixed" or "known". */
const char *finding_state_words(const finding_history *entry);

/* Gives a finding in JSON the members "harm" and "symptom_of". */
void finding_add_harm(json_t *object, const finding_history *entry);

/* NULL if the target has never had this key. */
finding_history *target_finding(const target_history *tested, const char *key);

#endif
