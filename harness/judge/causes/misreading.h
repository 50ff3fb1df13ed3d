/* The mistakes that any operator can make in reading its inputs. One fits if the oracle admits the recording for the
 * inputs as they were misread. */
#ifndef OPFUZZ_JUDGE_CAUSES_MISREADING_H
#define OPFUZZ_JUDGE_CAUSES_MISREADING_H

#include "harness/judge/causes/finder.h"

typedef struct misreading misreading;
struct misreading {
    uint32_t slots; /* the inputs that are misread */
    /* What is read in place of the stored element of this number. */
    uint64_t (*read)(const misreading *way, const operand *input, const opfuzz_tensor *placed, int64_t number);
    const void *details;
};

/* Set the first two members, and leave the rest zero. */
typedef struct {
    cause_finder *finder;
    const finding *found;
    arena *memory;
    uint32_t slots;   /* that are numbered in the next two */
    op_case numbered; /* the case, with each element of a misread input as its own number, which survives cutting */
    op_case cells[FINDING_SAMPLES];
} misreader;

void misreader_release(misreader *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(misreader, misreader_release)

/* Whether it explains the finding's samples, beyond chance. `whole` gets whether it explains all of the case. */
bool misreading_fits(misreader *self, const misreading *way, bool *whole);

/* Each adds the causes that fit to the `count` that were found, and returns the new count. The first has offsets held
 * in too few bits, of outputs too. The second has inputs that are narrowed, shifted, transposed or zero. */
int offset_cuts_add(cause_finder *self, const finding *found, likely_cause causes[CAUSES_MAX], int count);
int altered_inputs_add(cause_finder *self, const finding *found, likely_cause causes[CAUSES_MAX], int count);

#endif
