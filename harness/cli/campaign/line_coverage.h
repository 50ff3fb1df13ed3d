/* The lines of a source plug-in that the corpus reaches, by llvm-cov. */
#ifndef OPFUZZ_CLI_CAMPAIGN_LINE_COVERAGE_H
#define OPFUZZ_CLI_CAMPAIGN_LINE_COVERAGE_H

#include "harness/cli/campaign/campaign_state.h"

/* Puts the counts in the night's record, if the first source plug-in among the targets can be measured within
 * `seconds`. Otherwise it leaves a note. */
void line_coverage_measure(campaign_state *self, double seconds);

#endif
