/* One call of one operator, valid or not. Every engine, target and command works on this. */
#ifndef OPFUZZ_CASE_CASE_H
#define OPFUZZ_CASE_CASE_H

#include "harness/case/operand.h"
#include "oracles/call.h"

enum { CASE_MAX_OPERANDS = CALL_MAX_INPUTS + CALL_MAX_OUTPUTS };

typedef struct op_descriptor op_descriptor;

/* What a fault may need beside its own call. All zero is a call made once, alone. circumstances.h works on them. */
typedef struct {
    /* Other calls, as GBytes in the form of wire.h, or NULL. Cases share these lists, so they are never changed. */
    GPtrArray *earlier;             /* made first, in order, in a fresh process */
    GPtrArray *concurrent;          /* made by other threads meanwhile */
    int tries;                      /* for a fault that comes only sometimes, how often to try; otherwise 0 */
    bool thread_sanitizer;          /* source plug-ins are to be built with it */
    int in_place[CALL_MAX_OUTPUTS]; /* 1 + the slot of the input whose memory an output is asked to share, or 0 */
} circumstances;

/* Declare one as `g_auto(op_case) c = {0};`. Its buffers are reused when it is overwritten. */
typedef struct {
    const op_descriptor *op;
    attr_value attrs[CALL_MAX_ATTRS];
    operand operands[CASE_MAX_OPERANDS]; /* by "slot": the inputs, and straight after them the outputs */
    circumstances around;
} op_case;

/* Makes it a call of `op` with default attributes, optional inputs absent, and rank-0 operands with no elements. */
void case_reset(op_case *c, const op_descriptor *op);

void case_copy(op_case *to, const op_case *from);
void case_release(op_case *c);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(op_case, case_release)

/* Gives every output its default dtype and shape, dense and with no recording. */
void case_infer_outputs(op_case *c);

void case_drop_recordings(op_case *c);

/* A copy without the recordings. */
void case_copy_call(op_case *to, const op_case *from);

/* Whether every enabled output has a recording. */
bool case_has_recordings(const op_case *c);

/* Whether at least one output has a recording. */
bool case_has_any_recording(const op_case *c);

/* Whether no tensor has strides or an offset. */
bool case_is_plain(const op_case *c);

/* Elements over all inputs, and over all outputs, by their shapes. */
int64_t case_input_count(const op_case *c);
int64_t case_output_count(const op_case *c);

/* About how many terms a kernel visits, as the descriptor's `work` counts them. */
int64_t case_work(const op_case *c);

/* One line: the operator, its dtypes and shapes, odd layouts, and attributes off their defaults. Free it. */
char *case_summarize(const op_case *c);

#endif
