/* The start of a night: what failed before is tried again. */
#ifndef OPFUZZ_CLI_CAMPAIGN_RECHECK_H
#define OPFUZZ_CLI_CAMPAIGN_RECHECK_H

#include "harness/cli/campaign/campaign_state.h"

/* Replays every saved finding, and records it as seen, as passed, or as unverified with the reason. */
bool recheck_findings(campaign_state *self, GError **error);

/* Replays the shipped regression corpus and the user's, and saves what fails as findings. */
bool recheck_regressions(campaign_state *self, GError **error);

#endif
