/* Evaluates a graph in some arithmetic. A step's elements are computed a page at a time, when they are first read, and
 * each step keeps a bounded number of pages. So neither a large batch nor a long axis needs more memory. Small cells
 * are evaluated in groups, and a page whose elements are all alike is computed once. */
#ifndef OPFUZZ_ORACLES_FORMULA_EVALUATE_EVALUATOR_H
#define OPFUZZ_ORACLES_FORMULA_EVALUATE_EVALUATOR_H

#include "oracles/formula/binding.h"

#include <stddef.h>

/* Values at even distances. */
typedef struct {
    const void *first;
    int stride; /* in values; 0 where one value repeats */
    int count;
} strip;

/* What the values are, and how steps combine them. `setting` is the arithmetic's own. A total is the state of one
 * reduction. Neither values nor totals hold pointers, and equal bytes mean equal values. */
typedef struct {
    size_t value_size;
    size_t total_size;
    bool joins_runs; /* a run's operands are its factors, and the products between them are not computed */
    bool slow;       /* so compute few elements beyond those that are read */

    void (*load)(const void *setting, const formula_step *step, opfuzz_dtype dtype, const double *numbers, int count,
                 void *values);

    /* An element-wise step, or the terms of a matrix product. */
    void (*map)(const void *setting, const formula_step *step, const strip *operands, int count, void *values);

    /* `add` gives one total the terms from `position` on, of `length` in all. `finish` leaves the total as it is. */
    void (*begin)(const void *setting, const formula_step *step, void *total);
    void (*add)(const void *setting, const formula_step *step, void *total, strip terms, int64_t position,
                int64_t length);
    /* Optional: gives each of `terms.count` totals one term, and returns true. Otherwise they get them by `add`. */
    bool (*add_to_each)(const void *setting, const formula_step *step, void *totals, strip terms);
    void (*finish)(const void *setting, const formula_step *step, const void *total, int64_t length, void *value);
} arithmetic;

typedef struct evaluator evaluator;

/* Everything that is passed in must outlive the evaluator. */
evaluator *evaluator_create(const formula_binding *binding, const op_call *call, const arithmetic *numbers,
                            const void *setting);
void evaluator_destroy(evaluator *self);

/* Forgets every value, and keeps the memory. */
void evaluator_forget(evaluator *self);

/* How many cells a fast arithmetic evaluates together. It is best to finish reading one group before the next. */
int64_t evaluator_group_length(const formula_binding *binding);

/* Between 1 and `count` elements of a step, from the index cell * size + element. They last until the next read. */
strip evaluator_read(evaluator *self, int step, int64_t index, int64_t count);

#endif
