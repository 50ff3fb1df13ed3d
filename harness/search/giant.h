/* Giant cases, and how an operator describes them. Their inputs are zeros, which take no memory, with a few marks. */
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

typedef struct {
    const op_descriptor *op;
    const giant_plan *plan;
    int64_t bytes;
    double cost;      /* estimated nanoseconds */
    uint32_t borders; /* those that it crosses */
} giant_entry;

/* Every giant case that the settings admit, as giant_entry, in the order to run them. Those that need too much memory
 * come last. */
GArray *giant_list(const search_settings *settings);

void giant_make(const search_settings *settings, const giant_entry *entry, op_case *c);

/* The set of its counts that are past 2^31, 2^32 or a launch limit. */
uint32_t giant_borders(const op_case *c);

/* Next always comes the one that crosses the most new borders of its operator for its cost. */
void giant_order(GArray *giants, int64_t memory_limit);

#endif
