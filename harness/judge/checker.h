/* Checks a case on every target, in this process: trials, then keys. A target that crashes takes the process with it,
 * so commands go through a session. */
#ifndef OPFUZZ_JUDGE_CHECKER_H
#define OPFUZZ_JUDGE_CHECKER_H

#include "harness/judge/trial.h"

/* All zero is the thorough check: every target, every variant, each called twice. */
typedef struct {
    uint32_t skip_targets; /* bit N leaves out target N */
    /* For searching: `choice`, a hash of the case, picks one variant and whether to call twice. */
    bool sampled;
    uint64_t choice;
    char variant[24];    /* if a target has a variant of this name, only that one runs */
    bool no_experiments; /* for a target that died in one: wrong values are keyed without running it again */
} check_request;

typedef struct checker checker;

/* Makes the targets. It borrows `settings`, and `current`, which may be NULL. */
checker *checker_create(const check_settings *settings, call_status *current, GError **error);
void checker_destroy(checker *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(checker, checker_destroy)

const target *checker_target(const checker *self, int index);

/* Fills `result` anew; every finding has a key. If `record` is not NULL it becomes a copy of `c` with the outputs of
 * the first run that failed, or else of the first that passed; if none returned any, it is left with no recordings. */
bool checker_check(checker *self, const op_case *c, const check_request *request, verdict *result, op_case *record,
                   GError **error);

#endif
