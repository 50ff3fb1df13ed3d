/* The night in progress, as its stages share it. */
#ifndef OPFUZZ_CLI_CAMPAIGN_CAMPAIGN_STATE_H
#define OPFUZZ_CLI_CAMPAIGN_CAMPAIGN_STATE_H

#include "harness/cli/campaign/campaign.h"

typedef struct {
    session *checking;
    campaign_folder *folder;
    const campaign_settings *settings;
    const fuzz_observer *observer;
    run_record *night; /* each key that it has seen has a case in findings/ that fails tonight */
    const target_history *earlier;
    const GPtrArray *nights; /* of run_record, for every target */
    fuzz_summary *totals;    /* of all slices */
} campaign_state;

/* Whether the stage's time is up, or a signal came. Checks then fail at once. */
bool campaign_state_is_stopping(const campaign_state *self);

/* Begins a stage that must end once `share` of the night's time has gone. False if a signal has ended the night. */
bool campaign_state_begin_stage(campaign_state *self, double share);

/* Seconds until that share has gone; infinite for a night with no time limit. */
double campaign_state_seconds_until(const campaign_state *self, double share);

/* An error that only says that the stage was cut short is dropped. Returns false for any other, which goes to `error`.
 */
bool campaign_state_drop_cutoff_error(const campaign_state *self, GError *cause, GError **error);

bool campaign_state_interrupted(const campaign_state *self);

/* Tells the observer. */
void campaign_state_announce(const campaign_state *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Enters a finding whose case is saved in tonight's record, on disk too. */
bool campaign_state_saw(campaign_state *self, const op_descriptor *op, const finding *found, bool repeats,
                        GError **error);

#endif
