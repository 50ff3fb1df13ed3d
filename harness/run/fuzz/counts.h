/* What a run exercised. The structures hold no pointers: workers count straight into shared memory. */
#ifndef OPFUZZ_RUN_FUZZ_COUNTS_H
#define OPFUZZ_RUN_FUZZ_COUNTS_H

#include "harness/case/registry.h"
#include "harness/case/scalar.h"
#include "harness/case/verdict.h"

/* Work past which a case is counted as long. */
enum { LONG_CASE_WORK = 1 << 15, SKIP_REASONS = 24 };

typedef struct {
    char reason[VERDICT_REASON_SIZE];
    int64_t count;
} skip_count;

typedef struct {
    int64_t cases;
    int64_t elements;                  /* judged; the most for any one target */
    int64_t judged[CHECK_MAX_TARGETS]; /* the same, by target */
    int64_t invalid;                   /* calls that had to be refused */
    int64_t failed;                    /* cases with a finding, crashes included */
    int64_t skipped;                   /* cases that no target was checked on */
    int64_t audited;
    int64_t far;
    int64_t long_cases;
    int64_t giant;
    int64_t open;                  /* elements for which anything passes */
    int64_t widths[WIDTH_CLASSES]; /* as judging_tally has them */
    double worst_ulps;
    double worst_margin;
    skip_count skips[SKIP_REASONS];
} op_counts;

/* The members of op_counts that simply add up, with their names in JSON. The last name is NULL. */
typedef struct {
    const char *name;
    glong offset;
} count_field;
extern const count_field count_fields[];

/* A case may be in several. */
typedef enum {
    LAYOUT_CONTIGUOUS,
    LAYOUT_STRIDED,
    LAYOUT_STRIDE_ZERO,
    LAYOUT_OFFSET,
    LAYOUT_FAR,
    LAYOUT_BROADCAST,
    LAYOUT_SCALAR,
    LAYOUT_EMPTY,
    LAYOUT_IN_PLACE,
    LAYOUT_COUNT
} layout_class;

/* Attribute values from MODE_LEAST_VALUE on are counted one by one, and all others together in the last place. */
enum { MODE_LEAST_VALUE = -16, MODE_VALUES = 65, MODE_ABSENT = DTYPE_COUNT };

/* Sizes, by the least work of a case in each. */
enum { SIZE_COUNT = 6 };
extern const int64_t size_class_starts[SIZE_COUNT];

/* Kinds of valid call. Bit N stands for size class N, for layout class N, for the dtype at place N, and for the
 * attribute value N + MODE_LEAST_VALUE. */
typedef struct {
    unsigned sizes;
    unsigned layouts;
    unsigned operand_dtypes[CASE_MAX_OPERANDS];
    uint64_t attrs[CALL_MAX_ATTRS];
} case_classes;

/* Valid calls that were checked, with one dtype of the first input. Dtypes count by their place in dtype_table. */
typedef struct {
    case_classes sent; /* skipped ones too */
    case_classes checked[CHECK_MAX_TARGETS];
    int64_t cases;
    int64_t elements;
    double worst_ulps;
    int64_t layouts[LAYOUT_COUNT];
    int64_t operand_dtypes[CASE_MAX_OPERANDS][DTYPE_COUNT + 1];
    int64_t attrs[CALL_MAX_ATTRS][MODE_VALUES];
} dtype_counts;

typedef struct {
    dtype_counts dtypes[DTYPE_COUNT];
} mode_counts;

/* Bit N stands for layout class N. */
unsigned case_layout_classes(const op_case *c);
const char *layout_class_name(layout_class kind);

/* Whether a worst error says nothing of the target, since it is huge and yet no case failed: where a sum cancels, a
 * sound result may be any number of ulp from the exact one. */
bool ulps_come_from_wide_set(double worst_ulps, int64_t failed_cases);

/* A worst error for people: a number, "wide set" in that case, or "over 9999". */
scalar_text format_worst_ulps(double worst_ulps, int64_t failed_cases);

void counts_add_case(op_counts *totals, mode_counts *modes, const op_case *c, const verdict *result);

/* Counts cases that were begun and gave no verdict. */
void counts_add_skip(op_counts *totals, const char *reason);

void counts_merge(op_counts *totals, const op_counts *other);
void counts_merge_modes(mode_counts *modes, const mode_counts *other);

#endif
