/* All that the harness knows about an operator. No other code switches on which one it has. */
#ifndef OPFUZZ_CASE_DESCRIPTOR_H
#define OPFUZZ_CASE_DESCRIPTOR_H

#include "harness/case/case.h"
#include "oracles/oracle.h"

typedef struct {
    const char *name;
    bool optional; /* an input that a valid call may leave out */
} operand_spec;

typedef enum { ATTR_INTEGER, ATTR_BOOL, ATTR_REAL, ATTR_CHOICE } attr_type;

typedef struct {
    const char *name;
    attr_type type;
    attr_value initial;
    const char *const *choices; /* NULL-terminated; a choice's value is its position, and any other is invalid */
    bool is_axis;               /* it names an axis of the first input */
    /* Bit N: the value N was invalid in the first release, and stays so for a user's kernel unless --attr names it. */
    uint32_t later_values;
    const char *later_rule; /* the rule that such a call then breaks */
} attr_spec;

/* Any function of ops.h. Only the descriptor's `invoke` knows its real type. */
typedef void (*op_function)(void);

struct op_descriptor {
    const char *name;       /* "MaximumGrad" */
    const char *snake_name; /* "maximum_grad"; with "opfuzz_" before it, the exported symbol */
    int input_count;
    int operand_count;
    operand_spec operands[CASE_MAX_OPERANDS];
    int attr_count;
    attr_spec attrs[CALL_MAX_ATTRS];
    bool attrs_in_struct; /* its C function takes them as one opfuzz_NAME_attrs */
    uint32_t attr_places; /* bit N: parameter N of that function is an attribute; 0 puts them after the inputs */
    bool element_wise;    /* each output element depends only on the inputs' elements in its place */
    bool first_in_place;  /* though it is not element-wise, its first output may take the memory of its first input */
    dtype_set dtypes;     /* that the first input may have */
    const oracle *oracle;
    const void *context; /* its own data, which every call carries to the oracle and to `invoke` */

    /* The registry sets these. */
    int number;             /* its place there, which means nothing outside this command */
    const char *definition; /* the text that it was made from, or NULL for a native operator */

    /* Calls `function`, the built-in kernel or a plug-in's, with the call's arguments. */
    opfuzz_status (*invoke)(op_function function, const op_call *call);

    /* Sets each output's default dtype and shape from the inputs and attributes; something plausible if they are
     * invalid. */
    void (*infer)(op_case *c);

    /* About how many terms a kernel visits. NULL means the elements of the largest tensor, or of the inputs'
     * broadcast. */
    int64_t (*work)(const op_case *c);

    /* Whether an attribute leaves an output switched on. NULL means always. */
    bool (*output_enabled)(const op_case *c, int slot);

    /* The group that an output element belongs to, rising with its index, or -1. NULL if there are no groups. */
    int64_t (*group_of)(const op_case *c, int slot, int64_t index);

    const struct op_search *search; /* its own mutators: harness/search/op_search.h */
    const struct op_triage *triage; /* how to cut it down, and its known mistakes: harness/judge/op_triage.h */
    const struct op_device *device; /* how Ascend devices run it, or NULL: harness/targets/npu/op_device.h */
};

bool op_output_enabled(const op_case *c, int slot);

/* The slot of the operand, or the number of the attribute, that has this name; -1 if none has. */
int op_slot_named(const op_descriptor *op, const char *name);
int op_attr_named(const op_descriptor *op, const char *name);

/* The word for a choice or a boolean; NULL for another type or an invalid choice. */
const char *attr_choice_name(const attr_spec *spec, int64_t value);

bool attr_is_default(const attr_spec *spec, attr_value value);

/* Whether the C parameter behind an attribute can carry this value, valid or not. */
bool attr_holds(const attr_spec *spec, int64_t value);

#endif
