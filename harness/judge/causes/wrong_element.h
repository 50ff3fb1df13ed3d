/* Tries an operator's known mistakes on one wrong element, cut out with its cell. */
#ifndef OPFUZZ_JUDGE_CAUSES_WRONG_ELEMENT_H
#define OPFUZZ_JUDGE_CAUSES_WRONG_ELEMENT_H

#include "harness/judge/causes/model.h"
#include "harness/judge/oracle_query.h"

/* It starts as all zeros. */
typedef struct {
    op_case cell; /* with the target's outputs as recordings, where they are known */
    int slot;
    int64_t index; /* in the cell */
    uint64_t got;

    /* What the model gives for the element without any mistake, by form, as far as it has been asked. */
    uint64_t sound[FORMS_MAX];
    uint32_t sound_known;
    op_case modelled;
} wrong_element;

void wrong_element_collect(wrong_element *self, const op_case *c, int slot, int64_t index, uint64_t got);
void wrong_element_release(wrong_element *self);

/* Whether `modelled`, which is the cell recomputed in some form, holds the element's bits where that form alone does
 * not, and has just the wrong elements that the cell's recordings have. */
bool wrong_element_matches(wrong_element *self, oracle_query *query, const judging_rules *rules, int form);

/* Whether these mistakes match in any form. */
bool wrong_element_fits(wrong_element *self, oracle_query *query, const judging_rules *rules, mistake_set mistakes);

#endif
