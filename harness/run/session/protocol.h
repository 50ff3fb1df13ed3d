/* What a session and its worker say to each other. Both are built together, so structs travel as they are.
 *
 * The parent sends the check_settings and gets a worker_reply. Then it sends one worker_request after another, and
 * gets a worker_reply to each. Elements lie in a shared block, where the worker reads them in place. */
#ifndef OPFUZZ_RUN_SESSION_PROTOCOL_H
#define OPFUZZ_RUN_SESSION_PROTOCOL_H

#include "harness/base/process/shared_block.h"
#include "harness/base/process/supervised.h"
#include "harness/judge/checker.h"

/* The worker's descriptors. */
enum { WORKER_CHANNEL = SUPERVISED_CHANNEL, WORKER_CALL_STATUS, WORKER_ELEMENTS };

/* The fills of some of a case's slots, with their values in the block. */
typedef struct {
    fill fills[CASE_MAX_OPERANDS];
    size_t offsets[CASE_MAX_OPERANDS];
    size_t end;
} shared_tensors;

/* Copies the fills of the slots from `first` up to `last` into the block, after its first `start` bytes. */
bool shared_tensors_pack(shared_tensors *out, const op_case *c, int first, int last, shared_block *block, size_t start,
                         GError **error);

/* A slot's fill, which borrows its values from the block. The block must be reserved up to `end`. */
fill shared_tensors_view(const shared_tensors *in, int slot, const shared_block *block);

/* A list of calls in the block, each after its size. */
typedef struct {
    guint count;
    size_t start;
    size_t end;
} shared_calls;

bool shared_calls_pack(shared_calls *out, const GPtrArray *calls, shared_block *block, size_t start, GError **error);

/* A copy, or NULL for no calls. The block must be reserved up to `end`. */
GPtrArray *shared_calls_unpack(const shared_calls *in, const shared_block *block);

typedef struct {
    int op_index;
    op_case outline; /* its pointers mean nothing */
    shared_tensors elements;
    shared_calls earlier;
    shared_calls concurrent; /* last in the block */
    check_request request;
    double timeout;
    bool record;
} worker_request;

typedef struct {
    op_set ops;
    char build[sizeof((target *)NULL)->build];
} target_summary;

typedef struct {
    exit_status status; /* STATUS_CLEAN, or that of `error` */
    char error[4096];
    target_summary targets[CHECK_MAX_TARGETS]; /* in the first reply */
    shared_tensors recordings;
    verdict result; /* last, for only the findings in use are sent */
} worker_reply;

void summarize_targets(const checker *checking, int count, target_summary *summaries);

#endif
