/* The sets of AddExample, Xlog1py and MaximumGrad's sums, against the slow formulation. */
#include "benchmarks/oracle/awkward.h"
#include "oracles/core/traversal.h"
#include "tests/oracles/slow.h"
#include "tests/unit.h"

#include <math.h>

enum { MAX_IN_DOUBT = 6, MAX_READINGS = 1 << MAX_IN_DOUBT, MAX_TERMS = 32 };

typedef struct {
    int count;
    slow_set sets[4 * MAX_READINGS];
} slow_union;

static oracle_workspace *workspace;
static const double u = 0x1p-24;

static slow_set add_set(opfuzz_dtype dtype, const judging_rules *rules, double x, double y) {
    if (!isfinite(x + y)) {
        return slow_set_of_special(x + y);
    }
    SLOW_REAL(v);
    mpfr_set_d(v, x, MPFR_RNDN);
    mpfr_add_d(v, v, y, MPFR_RNDN);
    return slow_set_of(dtype, rules, v, v, v);
}

/* MPFR's own special values give every row of the table but the first two. */
static slow_set xlog1py_set(opfuzz_dtype dtype, const judging_rules *rules, double x, double y) {
    SLOW_REAL(v);
    SLOW_REAL(low);
    SLOW_REAL(high);
    mpfr_set_d(v, y, MPFR_RNDN);
    mpfr_log1p(v, v, MPFR_RNDN);
    mpfr_mul_d(v, v, x, MPFR_RNDN);
    if (!mpfr_regular_p(v)) {
        return slow_set_of_special(x == 0 ? 0 : mpfr_get_d(v, MPFR_RNDN));
    }
    mpfr_mul_d(low, v, 1 - 6 * u, MPFR_RNDN);
    mpfr_mul_d(high, v, 1 + 6 * u, MPFR_RNDN);
    return slow_set_of(dtype, rules, v, low, high);
}

static bool pointwise_union(const specimen *self, const judging_rules *rules, int64_t index, slow_union *all) {
    const opfuzz_tensor *const *inputs = self->call.inputs;
    for (int reading = 0; reading < (rules->flush_subnormals ? 4 : 1); reading++) {
        double x = slow_element(inputs[0], index);
        double y = slow_element(inputs[1], index);
        all->sets[all->count++] = (self->oracle == &xlog1py_oracle ? xlog1py_set : add_set)(
            inputs[0]->dtype, rules, reading & 1 ? slow_flush(inputs[0]->dtype, x) : x,
            reading & 2 ? slow_flush(inputs[1]->dtype, y) : y);
    }
    return true;
}

static int lowest_set_bit(double term) {
    int q = ilogb(term);
    while (fmod(term, ldexp(1, q)) != 0) {
        q--;
    }
    return q;
}

static bool overflows(mpfr_srcptr total, mpfr_srcptr e) {
    SLOW_REAL(reach);
    mpfr_add(reach, total, e, MPFR_RNDN);
    return isinf(mpfr_get_flt(reach, MPFR_RNDN));
}

static void add_sum_sets(opfuzz_dtype dtype, const judging_rules *rules, const double *terms, int count,
                         slow_union *all) {
    SLOW_REAL(p);
    SLOW_REAL(m);
    SLOW_REAL(e);
    SLOW_REAL(v);
    mpfr_set_zero(p, 1);
    mpfr_set_zero(m, 1);
    double non_finite = 0;
    int n = 0;
    int q = 200;
    for (int i = 0; i < count; i++) {
        if (!isfinite(terms[i])) {
            non_finite += terms[i];
        } else if (terms[i] != 0) {
            mpfr_add_d(terms[i] > 0 ? p : m, terms[i] > 0 ? p : m, fabs(terms[i]), MPFR_RNDN);
            q = (int)fmin(q, lowest_set_bit(terms[i]));
            n++;
        }
    }
    mpfr_add(v, p, m, MPFR_RNDN);
    mpfr_set(e, v, MPFR_RNDN);
    for (int i = 1; i < n; i++) {
        mpfr_mul_d(e, e, 1 + u, MPFR_RNDN);
    }
    mpfr_sub(e, e, v, MPFR_RNDN);
    for (int which = 1; which < 4 && rules->level != ACCURACY_EXACT; which++) {
        if ((!(which & 1) || overflows(p, e)) && (!(which & 2) || overflows(m, e))) {
            all->sets[all->count++] =
                slow_set_of_special(non_finite + (which & 1 ? INFINITY : 0) - (which & 2 ? INFINITY : 0));
        }
    }
    if (n <= 2 || (mpfr_cmp_d(p, ldexp(1, 24 + q)) <= 0 && mpfr_cmp_d(m, ldexp(1, 24 + q)) <= 0)) {
        mpfr_set_zero(e, 1);
    }
    if (rules->flush_subnormals && n > 2 && q < -126 && !mpfr_zero_p(p) && !mpfr_zero_p(m)) {
        mpfr_add_d(e, e, (n - 2) * 0x1p-126, MPFR_RNDN);
    }
    mpfr_sub(v, p, m, MPFR_RNDN);
    mpfr_sub(m, v, e, MPFR_RNDN);
    mpfr_add(p, v, e, MPFR_RNDN);
    all->sets[all->count++] = non_finite != 0 ? slow_set_of_special(non_finite) : slow_set_of(dtype, rules, v, m, p);
}

/* Returns false where so many terms are in doubt that the oracle gives a hull. */
static bool sum_union(const specimen *self, const judging_rules *rules, int64_t index, slow_union *all) {
    const opfuzz_tensor *const *inputs = self->call.inputs;
    opfuzz_dtype dtype = inputs[0]->dtype;
    double terms[MAX_TERMS];
    double in_doubt[MAX_TERMS];
    int certain = 0;
    int doubts = 0;
    for (int64_t at = index; at < oracle_elements(inputs[0]); at += inputs[0]->shape[1]) {
        double grad = slow_element(inputs[0], at);
        double x1 = slow_element(inputs[1], index);
        double x2 = slow_element(inputs[2], at);
        bool kept = false;
        bool lost = false;
        for (int reading = 0; reading < (rules->flush_subnormals ? 8 : 1); reading++) {
            bool wins = (reading & 1 ? slow_flush(dtype, x1) : x1) >= (reading & 2 ? slow_flush(dtype, x2) : x2);
            *(wins && (reading & 4 ? slow_flush(dtype, grad) : grad) != 0 ? &kept : &lost) = true;
        }
        if (kept) {
            *(lost ? &in_doubt[doubts++] : &terms[certain++]) = grad;
        }
    }
    for (int subset = 0; doubts <= MAX_IN_DOUBT && subset < 1 << doubts; subset++) {
        for (int i = 0; i < doubts; i++) {
            terms[certain + i] = subset >> i & 1 ? in_doubt[i] : 0;
        }
        add_sum_sets(dtype, rules, terms, certain + doubts, all);
    }
    return doubts <= MAX_IN_DOUBT;
}

static bool union_admits(const slow_union *all, opfuzz_dtype dtype, double got, bool either_zero) {
    bool admitted = false;
    for (int i = 0; i < all->count; i++) {
        admitted |= slow_admits(&all->sets[i], dtype, got) ||
                    (either_zero && got == 0 && slow_admits(&all->sets[i], dtype, -got));
    }
    return admitted;
}

/* Every other element holds its computed result, so the judge may object to this one alone. */
static void check_element(const specimen *self, const judging_rules *rules, int64_t index, const slow_union *all) {
    const opfuzz_tensor *result = self->call.outputs[0];
    element_explanation explanation;
    self->oracle->explain(workspace, &self->call, rules, 0, index, &explanation);
    assert_true(explanation.admitted);
    assert_int_equal(explanation.wanted, explanation.got);
    assert_true(rules->flush_subnormals ||
                slow_same(slow_value(result->dtype, explanation.got), all->sets[all->count - 1].nearest));
    uint64_t candidates[SLOW_MAX_CANDIDATES];
    for (int i = slow_candidates(&explanation, result->dtype, candidates) - 1; i >= 0; i--) {
        bool admitted = union_admits(all, result->dtype, slow_value(result->dtype, candidates[i]),
                                     self->oracle == &maximum_grad_oracle);
        specimen_set(result, index, candidates[i]);
        specimen_outcome outcome;
        assert_int_equal(specimen_judge(self, workspace, *rules, &outcome), !admitted);
        bool list_is_full = explanation.range_count == EXPLANATION_MAX_RANGES; /* its last range then covers too much */
        assert_true(slow_in_ranges(&explanation, candidates[i]) ? admitted || list_is_full : !admitted);
        assert_true(admitted || (outcome.found[0].index == index && outcome.found[0].wanted == explanation.wanted &&
                                 outcome.found[0].rule == explanation.rule));
    }
    specimen_set(result, index, explanation.got);
}

static void check_calls(void (*draw)(specimen *), int calls) {
    static slow_union all;
    for (int call = 0; call < calls; call++) {
        specimen self;
        draw(&self);
        judging_rules rules = awkward_rules();
        self.oracle->compute(workspace, &self.call);
        for (int64_t index = 0; index < 4 && index < oracle_elements(self.call.outputs[0]); index++) {
            all.count = 0;
            if ((self.oracle == &maximum_grad_oracle ? sum_union : pointwise_union)(&self, &rules, index, &all)) {
                check_element(&self, &rules, index, &all);
            }
        }
        specimen_close(&self);
    }
}

static void additions_match(UNUSED_STATE) {
    check_calls(awkward_add_example, 600);
}

static void xlog1py_matches(UNUSED_STATE) {
    check_calls(awkward_xlog1py, 1000);
}

static void sums_match(UNUSED_STATE) {
    check_calls(awkward_maximum_grad, 800);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(additions_match),
        cmocka_unit_test(xlog1py_matches),
        cmocka_unit_test(sums_match),
    };
    draw_seed(1);
    workspace = oracle_workspace_create();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    oracle_workspace_destroy(workspace);
    return failed;
}
