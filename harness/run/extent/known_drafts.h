/* Drafts known entries for findings. Each is measured, and then a search around its cases looks for more of the fault
 * that the entries miss, until it finds none. */
#ifndef OPFUZZ_RUN_EXTENT_KNOWN_DRAFTS_H
#define OPFUZZ_RUN_EXTENT_KNOWN_DRAFTS_H

#include "harness/run/findings/known.h"
#include "harness/run/session/session.h"
#include "harness/search/search.h"

#include <stdatomic.h>

typedef struct {
    const op_descriptor *op;
    finding found;  /* with the key as the entry has it */
    bool in_probes; /* the key was not among the given cases' */
    bool joined;    /* it stands for several entries, which were too many to be the fault's own parts */
    GArray *scope;
} known_draft;

typedef struct {
    session *checking;
    known_list *list; /* gets the entries as they are drafted, so it must be one that grows */
    search_settings search;
    bool searches; /* false only measures */
    const atomic_bool *interrupted;
    void (*notice)(const char *key); /* before each is measured */
} draft_request;

/* Returns an array of the drafts for what fails in these case files and is not known yet: if interrupted, those so far.
 */
GPtrArray *known_drafts_create(const draft_request *request, const GPtrArray *paths, GError **error);

/* The drafts as a known list. Free it. */
char *known_drafts_format(const GPtrArray *drafts, const check_settings *settings);

#endif
