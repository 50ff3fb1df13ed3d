/* A second formulation of the judging rules, to check the oracles against. It has no intervals, bit tricks, screens or
 * memory: one very high precision, and each rule as a test of one candidate. */
#ifndef OPFUZZ_TESTS_ORACLES_SLOW_H
#define OPFUZZ_TESTS_ORACLES_SLOW_H

#include "oracles/oracle.h"

#include <mpfr.h>

/* Enough to tell a sigmoid of 600 from 1, in a sum with 2^-148. */
#define SLOW_REAL(name) MPFR_DECL_INIT(name, 1280)

int slow_width(opfuzz_dtype dtype);
double slow_min_normal(opfuzz_dtype dtype);
double slow_value(opfuzz_dtype dtype, uint64_t bits);
double slow_element(const opfuzz_tensor *tensor, int64_t index);
double slow_flush(opfuzz_dtype dtype, double value);

/* To nearest even. */
double slow_round(opfuzz_dtype dtype, mpfr_srcptr value);

/* Equal with the same sign, or both NaN. */
bool slow_same(double a, double b);

/* What the rules admit for a finite exact value whose fp32 band runs from `low` to `high`. */
typedef struct {
    double nearest;
    double band[2];
    double reach[2]; /* rounded inward to doubles */
    bool exactly_zero;
    bool flushes[2]; /* to -0, and to +0 */
} slow_set;

slow_set slow_set_of(opfuzz_dtype dtype, const judging_rules *rules, mpfr_srcptr exact, mpfr_srcptr low,
                     mpfr_srcptr high);
slow_set slow_set_of_special(double value);
bool slow_admits(const slow_set *set, opfuzz_dtype dtype, double got);

/* Patterns on and around each edge of an explanation's set, and a few others. Returns how many. */
enum { SLOW_MAX_CANDIDATES = 4 * EXPLANATION_MAX_RANGES + 8 };
int slow_candidates(const element_explanation *explanation, opfuzz_dtype dtype, uint64_t *candidates);
bool slow_in_ranges(const element_explanation *explanation, uint64_t bits);

#endif
