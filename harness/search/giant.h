/* How an operator describes its giant cases. Their inputs are zeros, which take no memory, with a few marks. */
#ifndef OPFUZZ_SEARCH_GIANT_H
#define OPFUZZ_SEARCH_GIANT_H

#include "harness/search/draft.h"

/* Stands for the extent that takes the frame past the border. */
enum { GIANT_AXIS = -1 };

typedef struct {
    const char *purpose;
    int border;          /* the frame has a little over 2^border elements; 0 takes the frame as it is */
    dtype_set preferred; /* each tensor takes its narrowest allowed dtype, from these if it can */
    frame frame;
    broadcast_form broadcasts[CALL_MAX_INPUTS];
    uint32_t form;
    bool invalid;
    /* Sets attributes before the draft is settled, or NULL. */
    void (*prepare)(draft *d);
} giant_plan;

#endif
