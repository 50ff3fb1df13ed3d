/* What every oracle offers. An `index` counts a tensor's elements in row-major order of its shape, and `bits` is an
 * element's pattern, zero-extended. Nothing here writes to an input or needs memory that grows with the call.
 * Callers must be in the default floating-point state: round to nearest, and no flushing. */
#ifndef OPFUZZ_ORACLES_ORACLE_H
#define OPFUZZ_ORACLES_ORACLE_H

#include "oracles/call.h"

/* Under ACCURACY_STORAGE each step of a formula may round to the call's dtype. A native operator takes it as fp32. */
typedef enum { ACCURACY_FP32, ACCURACY_EXACT, ACCURACY_ULP, ACCURACY_STORAGE } accuracy_level;

/* The functions that a formula can call. */
typedef enum {
    MATH_SQRT,
    MATH_RSQRT,
    MATH_EXP,
    MATH_EXP2,
    MATH_EXPM1,
    MATH_LOG,
    MATH_LOG2,
    MATH_LOG1P,
    MATH_TANH,
    MATH_SIGMOID,
    MATH_ERF,
    MATH_ERFC,
    MATH_SIN,
    MATH_COS,
    MATH_POW,
    MATH_FUNCTIONS
} math_function;

/* FUNCTION:ulp=N, in ulp of float32, and FUNCTION:abs=E. */
typedef struct {
    double ulps;
    double absolute;
} function_allowance;

/* All zero is the default. */
typedef struct {
    accuracy_level level;
    double ulps; /* the N of ulp:N */
    bool flush_subnormals;
    bool no_screen;       /* MPFR decides every element */
    uint32_t conventions; /* accepted by the harness, once an oracle has judged */

    /* Only for formulas. */
    bool measures_errors; /* fill the tally's misrounded, and take worst_ulps over every element; it costs time */
    double absolute;      /* the E of abs:E */
    function_allowance functions[MATH_FUNCTIONS];
} judging_rules;

/* An output element outside its admitted set. */
typedef struct {
    int output;
    int64_t index;
    int rule; /* which of the oracle's rules gave the set */
    uint64_t got;
    uint64_t wanted; /* the correctly rounded result; for a quantised code, under the target's own scale */
} mismatch;

/* Returns false to end the judging early. */
typedef bool (*mismatch_handler)(void *context, const mismatch *found);

enum { ORACLE_MAX_RULES = 32, WIDTH_CLASSES = 12 };

typedef struct {
    int64_t judged; /* output elements compared with their sets */
    int64_t mismatches;
    int64_t audited;   /* passes of the screen that MPFR checked again */
    bool audit_failed; /* MPFR overruled the screen: no pass of this run can be trusted */
    uint32_t rules_reached;
    /* Per rule, how near a result came to the edge of its set: 0 at the exact value, 1 on the edge. */
    float worst_margin[ORACLE_MAX_RULES];
    double worst_ulps; /* the largest finite error of a rounded result, in ulp of its dtype */
    /* For element-wise operators: judged elements that are not the binary64 estimate, rounded. Never for a verdict. */
    int64_t misrounded;

    /* Only for formulas. */
    int64_t open; /* elements for which anything passes; they are not among the judged */
    /* The judged elements by the width of their sets, in ulp of their dtype. Class 0 is under 1, class c is under 4^c,
     * and the last class has the rest. */
    int64_t widths[WIDTH_CLASSES];
} judging_tally;

enum { EXPLANATION_MAX_SOURCES = 16, EXPLANATION_MAX_RANGES = 48, EXPLANATION_BLOCK = 32, EXPLANATION_TEXT = 320 };

typedef struct {
    int input;
    int64_t index;
    uint64_t bits;
} element_source;

/* Unsigned bit patterns, both ends included. */
typedef struct {
    uint64_t low;
    uint64_t high;
} pattern_range;

/* One member of a quantised block. */
typedef struct {
    int64_t index; /* in the output that holds the codes */
    double exact;  /* the activation before any rounding */
    double lowest; /* the ends of its admitted set */
    double highest;
    uint64_t code;       /* the target's */
    uint64_t exact_code; /* of the correctly rounded activation, under the target's scale */
    bool admitted;
} block_member;

/* Why one output element may or may not hold what it holds. */
typedef struct {
    int rule;
    bool admitted;
    uint64_t got;
    uint64_t wanted;
    uint64_t lowest; /* bits of the ends of the admitted band */
    uint64_t highest;
    double ulps;                   /* got less the exact value, in ulp of the dtype; NaN where that means nothing */
    char exact[64];                /* the exact value in decimal */
    char extras[EXPLANATION_TEXT]; /* what is admitted beside the band, in words, or "" */
    char reason[EXPLANATION_TEXT]; /* the rule in words: why the set is what it is */
    int64_t source_total;          /* input elements that feed it; `sources` holds those that matter most */
    /* The whole admitted set. For a quantised code or a Cummin value: what it alone may be, under the target's scale or
     * index. Only flushing can give more ranges than fit; the last then covers the rest, and what lies between. */
    int range_count;
    pattern_range ranges[EXPLANATION_MAX_RANGES];
    int source_count;
    element_source sources[EXPLANATION_MAX_SOURCES];
    struct {
        int count; /* 0 for an operator without blocks */
        int64_t scale_index;
        uint64_t scale;
        uint64_t lowest_scale;
        uint64_t highest_scale;
        double maximum;
        block_member members[EXPLANATION_BLOCK];
    } block;
} element_explanation;

/* For statistics and plots, never for a verdict. */
typedef struct {
    double exact;           /* to about binary64 precision; for a quantised code, divided by the target's scale */
    double input_magnitude; /* of the input that the error depends on most */
} element_estimate;

/* MPFR variables, tables and remembered verdicts, kept between calls. One thread uses it at a time. */
typedef struct oracle_workspace oracle_workspace;
oracle_workspace *oracle_workspace_create(void);
void oracle_workspace_destroy(oracle_workspace *workspace);

/* Only `validate` takes an invalid call. */
typedef struct {
    /* Short lower-case names with hyphens. They appear in finding keys, so they never change. */
    const char *const *rules;
    int rule_count;

    /* The status that a sound kernel returns. If that is not OPFUZZ_OK, `why` gets a static sentence. */
    opfuzz_status (*validate)(const op_call *call, const char **why);

    /* How many leading elements of an output must be written. The rest is unspecified. */
    int64_t (*specified)(const op_call *call, int output);

    /* Writes the correctly rounded result into the specified elements of the outputs. */
    void (*compute)(oracle_workspace *workspace, const op_call *call);

    /* Judges every specified element, fills `tally` anew, and reports each mismatch. */
    void (*judge)(oracle_workspace *workspace, const op_call *call, const judging_rules *rules,
                  mismatch_handler on_mismatch, void *context, judging_tally *tally);

    /* Explains one specified element, by MPFR. */
    void (*explain)(oracle_workspace *workspace, const op_call *call, const judging_rules *rules, int output,
                    int64_t index, element_explanation *explanation);

    /* Fills one estimate for each of an output's specified elements, in time linear in the call's size. */
    void (*estimate)(oracle_workspace *workspace, const op_call *call, int output, element_estimate *estimates);
} oracle;

#define OPFUZZ_OPERATOR(name) extern const oracle name##_oracle;
#include <opfuzz/operators.inc>
#undef OPFUZZ_OPERATOR

#endif
