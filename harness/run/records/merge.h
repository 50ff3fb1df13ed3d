/* Joins the folders of several runs. The result is the same in any order, and when repeated. */
#ifndef OPFUZZ_RUN_RECORDS_MERGE_H
#define OPFUZZ_RUN_RECORDS_MERGE_H

#include "harness/run/records/folder.h"

/* Adds the records, corpus and findings of a campaign's, a merge's or a plain run's folder, which it only reads. What
 * is damaged there is left out, with a note. A `source` that is no such folder is bad input. */
bool merge_folder(campaign_folder *into, const char *source, GError **error);

#endif
