/* The night's fuzzing, in slices. Between them the work is shared out anew, and the record and the disk are seen to. */
#ifndef OPFUZZ_CLI_CAMPAIGN_SLICES_H
#define OPFUZZ_CLI_CAMPAIGN_SLICES_H

#include "harness/cli/campaign/campaign_state.h"

/* Each ends once `share` of the night's time has gone. */
bool slices_run_giants(campaign_state *self, double share, GError **error);
bool slices_search(campaign_state *self, double share, GError **error);
bool slices_prune(campaign_state *self, double share, GError **error);

/* Favours the operators whose last slice added most to the corpus, and starves none. */
void slices_reweigh(const fuzz_summary *last, uint16_t weights[OP_LIMIT]);

#endif
