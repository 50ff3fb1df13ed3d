/* The inside of an evaluator. Here an index counts a step's elements within the current group of cells. */
#ifndef OPFUZZ_ORACLES_FORMULA_EVALUATE_NODE_H
#define OPFUZZ_ORACLES_FORMULA_EVALUATE_NODE_H

#include "oracles/core/traversal.h"
#include "oracles/formula/evaluate/evaluator.h"

/* From a step's index to an operand's. Axis 0 runs fastest, and the last has no end. */
typedef struct {
    int rank;
    int64_t offset;
    int64_t extents[OPFUZZ_MAX_RANK + 1];
    int64_t strides[OPFUZZ_MAX_RANK + 1];
} index_map;

typedef struct {
    int step;
    index_map map;
    int64_t term_stride; /* between the terms of a reduction */
    char *copy;          /* for an operand that does not keep all its pages */
} node_operand;

typedef struct {
    int64_t tag; /* 0 while it is empty */
    bool alike;  /* only the first value is stored */
} page_header;

/* A step that has been read. */
typedef struct {
    const formula_step *step;
    const bound_step *bound;
    int64_t page_count; /* in a group */
    int64_t slot_mask;
    bool keeps_all;
    page_header *headers;
    char *values;
    int operand_count;
    node_operand *operands;
    strip *strips; /* one for each operand */
    traversal input;

    char *remembered; /* the operands and the result of the last page that was all alike */
    bool remembers;
    char *totals;
    char *products;
    int64_t next_sum; /* the index at which the total of a running sum can go on, or -1 */
    int64_t next_sum_group;
} node;

typedef struct memory_block {
    struct memory_block *next;
    max_align_t bytes[];
} memory_block;

struct evaluator {
    const formula_binding *binding;
    const op_call *call;
    const arithmetic *numbers;
    const void *setting;
    int page_shift;
    int page_length;
    int64_t kept;
    int64_t group_length; /* in cells */
    int64_t group;
    int64_t group_cells; /* fewer in the last group */
    node **nodes;
    memory_block *blocks;
    char *spare; /* the unused end of the first block */
    size_t spare_size;
};

/* Memory that lasts as long as the evaluator, and is not zeroed. */
void *evaluator_take(evaluator *self, size_t size);

node *node_create(evaluator *self, int step);
void node_forget(node *target);

/* Between 1 and `count` elements at `index`, `index + stride` and so on. */
strip node_read(evaluator *self, int step, int64_t index, int64_t stride, int64_t count);

/* As node_read, into the node's strip for that operand, which lasts while other operands are read. Returns its count.
 */
int node_read_operand(evaluator *self, node *target, int operand, int64_t index, int64_t stride, int64_t count);

/* The operand's index. Shortens `count` to the elements that follow at the map's first stride. */
int64_t index_map_locate(const index_map *map, int64_t index, int64_t *count);

/* Each computes one page. It returns true if the elements are all alike, and has then stored only the first. */
bool fill_source(evaluator *self, node *target, int64_t start, int count, char *values);
bool fill_elementwise(evaluator *self, node *target, int64_t start, int count, char *values);
bool fill_move(evaluator *self, node *target, int64_t start, int count, char *values);
bool fill_reduction(evaluator *self, node *target, int64_t start, int count, char *values);
bool fill_running_sum(evaluator *self, node *target, int64_t start, int count, char *values);

/* Computes every page of a running sum that keeps them all. */
void fill_all_running_sums(evaluator *self, node *target, int64_t size);

#endif
