/* What triage needs to know about an operator. Every member is optional: an elementwise operator that broadcasts can be
 * shrunk and keyed with none of them.
 *
 * The "frame" is the index space that an operator walks, and a window is a part of it. The "cell" of an output element
 * is the least window that holds all its inputs: an element, a line or a block. */
#ifndef OPFUZZ_JUDGE_OP_TRIAGE_H
#define OPFUZZ_JUDGE_OP_TRIAGE_H

#include "harness/case/registry.h"
#include "harness/judge/causes/causes.h"
#include "harness/judge/slice.h"

/* Several entries of a list may share a name, when they are ways to make the same mistake. */
typedef struct {
    const char *name; /* it appears in keys, so it never changes */
    const char *description;
    /* For a mistake that does not show in a cell cut out alone: whether a case has room for it. */
    bool (*in_whole_case)(const op_case *c);
} mistake;

enum { MISTAKES_MAX = 64, FORMS_MAX = 16 };

/* Bit N stands for entry N of the operator's list. */
typedef uint64_t mistake_set;
#define MISTAKE_BIT(number) (UINT64_C(1) << (number))

/* One way to compute an operator. */
typedef struct {
    mistake_set mistakes;
    int form; /* which of the usual sound formulations they are made in */
} model_choice;

static inline bool makes(model_choice choice, int number) {
    return (choice.mistakes & MISTAKE_BIT(number)) != 0;
}

struct cause_finder;

struct op_triage {
    /* Sets the frame's shape. By default it is the broadcast of the inputs. */
    void (*frame)(const op_case *c, operand *frame);

    /* The axis of a tensor that follows an axis of the frame, or -1. By default they are aligned at the right. */
    int (*axis_of)(const op_case *c, int slot, int frame_axis);

    /* Makes `to` the part of `from` in a window. The default is cut_aligned. */
    void (*cut)(op_case *to, const op_case *from, const window *kept);

    /* Sets an output element's cell, and returns the element's index in it. The default is cell_aligned. */
    int64_t (*cell)(const op_case *c, int slot, int64_t index, window *cell);

    /* Makes `to` an output element's cell, with true recordings. By default that is `cut` to the cell. */
    void (*isolate)(op_case *to, const op_case *from, int slot, int64_t index);

    /* The word in a key for an unexplained wrong value, or NULL where the oracle's rule and the miss will do. `first`
     * has each output's first mismatch in the cell, or NULL. */
    const char *(*symptom)(const op_case *cell, const mismatch *const first[CALL_MAX_OUTPUTS]);

    /* One fault spoils floats under every rule of the oracle, so the word says only how the result misses. */
    bool keyed_by_miss;

    /* Known mistakes, the likeliest first. */
    const mistake *mistakes;
    int mistake_count;
    int form_count;  /* of the sound formulations that `model` knows, if more than one */
    bool moves_nans; /* a NaN in an output may be a copy, whose bits then count */

    /* Computes a valid call into its outputs' lists of elements. */
    void (*model)(op_case *c, model_choice choice);

    /* For a convention that changes the terms of a sum, whose order is free: rewrites an output's cell so that the
     * definition gives what these mistakes do. */
    void (*restate)(op_case *cell, int slot, mistake_set mistakes);

    /* For mistakes that are too many to list: adds those that fit a wrong value to the `count` causes that were found,
     * and returns the new count. They never appear in keys. */
    int (*add_causes)(struct cause_finder *finder, const finding *found, likely_cause causes[CAUSES_MAX], int count);

    /* Gives a copy of a case the least shapes in which the mistakes can show. By default every shape is [1]. */
    void (*shape_probe)(op_case *probe);
};

/* A descriptor may have none. */
const struct op_triage *op_triage_of(const op_descriptor *op);

int form_count_of(const op_descriptor *op);

/* Whether the word of a key names one of its known mistakes. */
bool op_has_mistake(const op_descriptor *op, const char *name);

#endif
