/* The operators that this process knows, and sets of them. Every program registers the native ones as it starts, and
 * others as it meets their definitions. Register from the main thread only. */
#ifndef OPFUZZ_CASE_REGISTRY_H
#define OPFUZZ_CASE_REGISTRY_H

#include "harness/case/descriptor.h"

/* Room for operators. Tables of this length are touched only as far as op_count. */
enum { OP_LIMIT = 512 };

/* Gives it the next number, and borrows it for good. */
bool op_register(op_descriptor *op, GError **error);

/* Makes an operator of its definition, which is one line of text, or returns NULL. */
typedef op_descriptor *op_maker(const char *definition, GError **error);
void op_set_maker(op_maker *maker);

/* The operator that has this definition, which is made and registered if it is new. */
const op_descriptor *op_define(const char *definition, GError **error);

/* Adds to a worker's environment what op_inherit_definitions needs. */
GStrv op_pass_definitions(GStrv environment);

/* In a worker: defines what its parent has defined, so that an operator has one number in both. */
bool op_inherit_definitions(GError **error);

int op_count(void);
const op_descriptor *op_at(int number);

/* The first operator of this name, in any letter case and with or without underscores. */
const op_descriptor *op_find(const char *name, GError **error);

/* Bit N stands for the operator numbered N. All zero is empty. */
typedef struct {
    uint64_t words[OP_LIMIT / 64];
} op_set;

/* Every operator, those that are registered later too. */
op_set op_set_all(void);

/* The operators that have no definition. */
op_set op_set_native(void);

op_set op_set_of(const op_descriptor *op);
op_set op_set_union(op_set a, op_set b);
op_set op_set_common(op_set a, op_set b);
op_set op_set_without(op_set a, op_set b);
void op_set_add(op_set *set, const op_descriptor *op);
int op_set_size(op_set set);

static inline bool op_set_has(op_set set, const op_descriptor *op) {
    return (set.words[op->number / 64] >> op->number % 64 & 1) != 0;
}

/* The names, with commas between them. Free it. */
char *op_set_format(op_set set);

/* Visits the members in order: for (const op_descriptor *op = NULL; op_set_next(set, &op);) */
bool op_set_next(op_set set, const op_descriptor **op);

#endif
