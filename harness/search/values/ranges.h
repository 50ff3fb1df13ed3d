/* Keeps a draft's values inside --range and --finite. */
#ifndef OPFUZZ_SEARCH_VALUES_RANGES_H
#define OPFUZZ_SEARCH_VALUES_RANGES_H

#include "harness/search/draft.h"

/* Replaces each value outside `low` to `high`, and each NaN, by one inside. Equal values stay equal. It does nothing if
 * the dtype has no value there. */
void ranges_confine(operand *tensor, double low, double high);

/* Does so for every data input that its operator or the settings limit. */
void ranges_apply(draft *d);

#endif
