/* What a folder's nights add up to: each finding's state and each target's trend. It depends on the records alone, not
 * on their order or the clock. docs/campaigns.md describes the document, which is also DIR/summary.json. */
#ifndef OPFUZZ_REPORT_HISTORY_H
#define OPFUZZ_REPORT_HISTORY_H

#include "harness/base/json.h"

/* `nights` is from nights_load. It takes a reference to `notes`. */
json_t *history_create(const char *folder, const json_t *nights, json_t *notes);

/* The history of a campaign's, a merge's or a plain fuzzing run's folder, which it leaves untouched. */
json_t *history_load(const char *folder, GError **error);

/* One member of "targets", or NULL. */
json_t *history_target(const json_t *history, const char *name);

/* Whether a run of some target's latest round failed, and was not tried again. */
bool history_has_error(const json_t *history);

/* Whether there is a target, and each one's latest round judged some output element. */
bool history_checked_something(const json_t *history);

/* "new", "back again", "still open", "fixed" or "known". */
const char *finding_state_words(const json_t *entry);

/* Whether a member of "findings" is new or back again, and not known. */
bool finding_is_news(const json_t *entry);

#endif
