/* The graph of a formula operator, as docs/formula-graph.md defines it. Once read it never changes. */
#ifndef OPFUZZ_ORACLES_FORMULA_GRAPH_H
#define OPFUZZ_ORACLES_FORMULA_GRAPH_H

#include "oracles/oracle.h"

#include <jansson.h>

enum {
    FORMULA_VERSION = 1,
    FORMULA_MAX_INPUTS = 8,
    FORMULA_MAX_OUTPUTS = 4,
    FORMULA_MAX_PARAMETERS = FORMULA_MAX_INPUTS + CALL_MAX_ATTRS,
    FORMULA_MAX_NAMES = 16, /* of extents */
    FORMULA_MAX_NAME_LENGTH = 63,
    FORMULA_MAX_DTYPES = 10,
    FORMULA_MAX_VARIANTS = 64,
    FORMULA_MAX_STEPS = 4096, /* this and the next two are for one variant */
    FORMULA_MAX_EXTENTS = 65536,
    FORMULA_MAX_CONSTANTS = 65536,
    FORMULA_MAX_ARGS = 64,
    FORMULA_MAX_EXTENT_DEPTH = 32,
    FORMULA_MAX_FACTORS = 8,
    FORMULA_MESSAGE = 256,
    FORMULA_CALL_DTYPE = -1, /* stands for the call's float dtype */
};

/* A step from STEP_SQRT to STEP_POW is STEP_SQRT plus its math_function. */
typedef enum {
    STEP_PARAMETER,
    STEP_CONSTANT,
    STEP_EXTENT,
    STEP_IOTA,
    /* element-wise */
    STEP_ADD,
    STEP_SUB,
    STEP_MUL,
    STEP_DIV,
    STEP_SQRT,
    STEP_RSQRT,
    STEP_EXP,
    STEP_EXP2,
    STEP_EXPM1,
    STEP_LOG,
    STEP_LOG2,
    STEP_LOG1P,
    STEP_TANH,
    STEP_SIGMOID,
    STEP_ERF,
    STEP_ERFC,
    STEP_SIN,
    STEP_COS,
    STEP_POW,
    STEP_LT,
    STEP_LE,
    STEP_GT,
    STEP_GE,
    STEP_EQ,
    STEP_NE,
    STEP_AND,
    STEP_OR,
    STEP_NOT,
    STEP_NEG,
    STEP_ABS,
    STEP_SIGN,
    STEP_MAXIMUM,
    STEP_MINIMUM,
    STEP_WHERE,
    STEP_FLOOR,
    STEP_CEIL,
    STEP_RINT,
    STEP_ASTYPE,
    STEP_ROUNDED,
    STEP_EITHER,
    /* along an axis */
    STEP_SUM,
    STEP_MEAN,
    STEP_MAX,
    STEP_MIN,
    STEP_ARGMAX,
    STEP_ARGMIN,
    STEP_CUMSUM,
    STEP_MATMUL,
    /* moves */
    STEP_SLICE,
    STEP_RESHAPE,
    STEP_BROADCAST,
    STEP_TRANSPOSE,
    STEP_CONCATENATE,
    /* only as results */
    STEP_MX_CODES,
    STEP_MX_SCALES,
    STEP_KINDS
} formula_op;

/* As the graph spells it. */
const char *formula_op_name(formula_op op);

/* The step of this name, or STEP_KINDS. */
formula_op formula_op_named(const char *name);

/* The math_function of this name, as in `tanh:ulp=16`, or -1. */
int formula_function_named(const char *name);

bool formula_op_is_elementwise(formula_op op);
bool formula_op_is_function(formula_op op);
bool formula_op_is_logical(formula_op op);   /* gives bool */
bool formula_op_is_reduction(formula_op op); /* sum to argmin */
bool formula_op_is_move(formula_op op);

/* An integer that depends on the named extents. Operands come earlier in the variant's list. */
typedef enum {
    EXTENT_NUMBER,
    EXTENT_NAME,
    EXTENT_ADD,
    EXTENT_SUBTRACT,
    EXTENT_MULTIPLY,
    EXTENT_DIVIDE,
    EXTENT_REMAINDER,
    EXTENT_MIN,
    EXTENT_MAX
} extent_kind;

typedef struct {
    extent_kind kind;
    int left;
    int right;
    int64_t value; /* the number, or which name */
} formula_extent;

typedef struct {
    int step;
    int power; /* negative in a denominator */
} formula_factor;

/* A product or quotient with its operands' own products, quotients and whole powers multiplied out. */
typedef struct {
    int count; /* 0 for any other step */
    formula_factor factors[FORMULA_MAX_FACTORS];
    int length; /* the k of the rules: the sum of the powers' sizes */
    int divisions;
    bool negated;
} formula_run;

typedef struct {
    formula_op op;
    int line; /* the user's, or 0 */
    int arg_count;
    int *args; /* earlier steps */
    int rank;
    int axis;
    int parameter;                /* parameter: which of the graph's */
    int value_count;              /* constant */
    double *values;               /* constant */
    int extents[OPFUZZ_MAX_RANK]; /* in the variant's list: a shape; a slice's start and count; a count or a value */
    int order[OPFUZZ_MAX_RANK];   /* transpose */
    int64_t stride;               /* slice */
    opfuzz_dtype dtype;           /* that it would have as an output, or FORMULA_CALL_DTYPE */
    opfuzz_dtype code_dtype;      /* mx_codes and mx_scales */
    opfuzz_round_mode round_mode;
    bool saturates; /* a `rounded` step that states its round_mode */

    /* Derived from the above. */
    formula_run run;
    bool batched;        /* differs from cell to cell */
    bool used;           /* feeds a result */
    bool only_moved;     /* each element is an input's or a constant */
    bool after_function; /* a function or a division feeds it */
    bool feeds_rounding; /* so a kernel converts it to float32 */
} formula_step;

/* The steps for one combination of choices. */
typedef struct {
    int step_count;
    formula_step *steps;
    int results[FORMULA_MAX_OUTPUTS];
    int extent_count;
    formula_extent *extents;
} formula_variant;

typedef enum { PARAMETER_TENSOR, PARAMETER_REAL, PARAMETER_CHOICE, PARAMETER_AXIS } parameter_kind;
typedef enum { CHOICE_BOOL, CHOICE_INTEGER, CHOICE_STRING } choice_kind;

/* `multiple` times a named extent, or `multiple` alone where `name` is -1. */
typedef struct {
    int64_t multiple;
    int name;
} core_extent;

typedef struct {
    const char *name;
    parameter_kind kind;
    int slot; /* among the call's inputs, or among its attributes */

    bool batch;
    int core_rank;
    core_extent core[OPFUZZ_MAX_RANK];
    int dtype_count; /* 0 for the call's float dtype */
    opfuzz_dtype dtypes[FORMULA_MAX_DTYPES];

    /* A real's range, or a tensor's domain. What an element outside the domain feeds is open. */
    bool has_range;
    double low;
    double high;

    choice_kind choice_kind;
    int choice_count;
    int64_t choices[FORMULA_MAX_VARIANTS];          /* as attr_value.integer holds them: a string is its position */
    const char *choice_names[FORMULA_MAX_VARIANTS]; /* only for strings */

    bool has_default;
    attr_value default_value; /* if there is none: the first choice, the low end of the range, or axis -1 */
} formula_parameter;

typedef struct {
    json_t *json; /* what it was read from, which owns every string here */
    const char *name;
    const char *source;
    const char *summary;
    bool broadcast;

    int parameter_count;
    formula_parameter parameters[FORMULA_MAX_PARAMETERS];
    int input_count;
    const formula_parameter *inputs[FORMULA_MAX_INPUTS];
    int attr_count;
    const formula_parameter *attrs[CALL_MAX_ATTRS];
    int axis_attr; /* the slot of the axis attribute, or -1 */

    int name_count;
    const char *names[FORMULA_MAX_NAMES]; /* of the extents */
    int output_count;
    const char *outputs[FORMULA_MAX_OUTPUTS];
    function_allowance errors[MATH_FUNCTIONS];

    int variant_count;
    formula_variant variants[FORMULA_MAX_VARIANTS];
} formula_graph;

/* Checks every member, and takes a reference to `json`, which must not change afterwards. Returns NULL with the cause
 * in `message` if the graph is damaged or passes a limit. */
formula_graph *formula_graph_read(json_t *json, char message[FORMULA_MESSAGE]);
void formula_graph_destroy(formula_graph *graph);

/* The variant for a call's attributes, or NULL if one of them is not among its choices. */
const formula_variant *formula_graph_variant(const formula_graph *graph, const attr_value *attrs);

/* For an output of mx_codes, the one output that holds its scales, and the other way round. Otherwise -1. */
int formula_quantised_partner(const formula_graph *graph, const formula_variant *variant, int output);

/* The oracle of every formula. A call's `context` is its formula_graph. */
extern const oracle formula_oracle;

#endif
