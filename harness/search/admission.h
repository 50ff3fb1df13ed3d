/* Which cases a search may run. */
#ifndef OPFUZZ_SEARCH_ADMISSION_H
#define OPFUZZ_SEARCH_ADMISSION_H

#include "harness/case/validity.h"
#include "harness/search/search.h"

/* The most that the tensors of a case may take, giant ones apart, so that a worker stays under 1 GiB. */
int64_t admission_memory(const search_settings *settings);

/* The most case_work that they may have. */
int64_t admission_elements(const search_settings *settings);

/* Whether the dtypes, strides, shapes, attributes and values keep to the settings. Size and validity are left out. */
bool admission_keeps_form(const search_settings *settings, const op_case *c);

#endif
