/* Whatever is under test, as the judge sees it. Targets are made in the process that calls them. */
#ifndef OPFUZZ_TARGETS_TARGET_H
#define OPFUZZ_TARGETS_TARGET_H

#include "harness/case/memory/arena.h"
#include "harness/case/registry.h"
#include "harness/case/settings.h"

typedef struct {
    const op_case *source;
    const op_call *call;         /* in guarded memory, with the outputs prefilled */
    const arena_extent *extents; /* by slot: for a target that mirrors the tensors and their bands elsewhere */
    bool valid;                  /* the oracle's word, so that a device is never sent what is undefined on it */
    int variant;
    double time_limit; /* seconds */
} target_request;

typedef enum {
    REPLY_RETURNED, /* `status` holds; `message` may have the target's words for a refusal */
    REPLY_SKIPPED,  /* never run; `message` is a fixed phrase that says why */
    REPLY_FAULTED,  /* it did not return; the outputs mean nothing */
} reply_kind;

/* The judge presets REPLY_RETURNED, OPFUZZ_OK, an empty message and no fault. */
typedef struct {
    reply_kind kind;
    opfuzz_status status;
    char message[FINDING_MESSAGE_SIZE];
    bool may_leak;  /* the call left more allocated than it found */
    bool has_fault; /* always with REPLY_FAULTED; with REPLY_RETURNED for a fault beside the result, such as a leak */
    finding fault;  /* kind, detail and message, and a tensor if one is to blame */
} target_reply;

/* What `look_for_leak` may take beyond the time limit of a call. */
enum { LEAK_SEARCH_SECONDS = 10 };

typedef struct target target;

/* Returns false only when the target cannot be run at all, which ends the whole run. */
typedef bool target_function(target *self, const target_request *request, target_reply *reply, GError **error);

/* An adapter embeds this as its first member. */
struct target {
    op_set ops;        /* the operators that it has */
    arena_mode memory; /* how it needs the tensors laid out; with ARENA_RECORDED it is asked once and writes nothing */
    bool strict;       /* it may decline nothing, and must return the exact status */
    bool is_native;    /* it is a function in this process, which can be given aliases and be called from threads */
    bool own_watchdog; /* it enforces the time limit itself */
    int variant_count; /* 0 if it has just one way to run */
    const char *(*variant_name)(int variant);
    char build[256]; /* what tells this build of it from another: a content hash, versions, the SoC and library */
    double compile_seconds; /* so far, for a target that compiles for each new shape */

    target_function *call;
    target_function *look_for_leak; /* repeats a call that `may_leak`, so it comes after the outputs are judged */
    void (*destroy)(target *self);
};

/* Makes settings->targets[index], of any kind. */
target *target_create(const check_settings *settings, int index, GError **error);

#endif
