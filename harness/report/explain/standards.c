#include "harness/report/explain/standards.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    opfuzz_dtype dtype;
    double threshold; /* standard A */
    double rtol;      /* standard B */
    double atol;
    double cap;
} vendor_limits;

/* A dtype that is not listed must match bit for bit. Where B's cap has two readings, this is the wider, TTK's. */
static const vendor_limits limits_by_dtype[] = {
    {OPFUZZ_FLOAT32, 0x1p-13, 0x1p-10, 0x1p-16, 0.01}, {OPFUZZ_FLOAT16, 0x1p-10, 0x1p-9, 0x1p-9, 0.1},
    {OPFUZZ_BFLOAT16, 0x1p-7, 0x1p-6, 0x1p-6, 1},      {OPFUZZ_FLOAT8_E4M3FN, 0x1p-3, 0x1p-2, 0x1p-4, 4},
    {OPFUZZ_FLOAT8_E5M2, 0x1p-2, 0x1p-1, 0x1p-3, 8},
};

static const double allclose_rtol = 1e-5;
static const double allclose_atol = 1e-8;

typedef struct {
    const vendor_limits *limits;
    int64_t different;
    int64_t not_close;
    int64_t non_finite_mismatches;
    int64_t outside_tolerance;
    double relative_total;
    double largest_relative;
    double largest_absolute;
} error_totals;

static void add_element(void *context, const surveyed_element *element) {
    error_totals *totals = context;
    totals->different += !element->identical;
    if (!isfinite(element->got) || !isfinite(element->reference)) {
        totals->non_finite_mismatches += !element->identical;
        totals->not_close += !element->identical;
        return;
    }
    totals->not_close += fabs(element->got - element->rounded) > allclose_atol + allclose_rtol * fabs(element->rounded);
    if (totals->limits != NULL) {
        double absolute = fabs(element->got - element->reference);
        double relative = absolute / (fabs(element->reference) + 1e-7);
        totals->relative_total += relative;
        totals->largest_relative = MAX(totals->largest_relative, relative);
        totals->largest_absolute = MAX(totals->largest_absolute, absolute);
        totals->outside_tolerance += absolute > totals->limits->atol + totals->limits->rtol * fabs(element->reference);
    }
}

/* It frees `detail`. */
static void add_verdict(json_t *verdicts, const char *name, bool pass, char *detail) {
    json_array_append_new(verdicts, json_pack("{s:s, s:b, s:s}", "name", name, "pass", pass, "detail", detail));
    g_free(detail);
}

static void add_vendor_verdicts(json_t *verdicts, const error_totals *totals, int64_t count) {
    const vendor_limits *limits = totals->limits;
    double mean = totals->relative_total / (double)count;
    bool passes_a = false;
    bool passes_b = false;
    char *detail_a = NULL;
    char *detail_b = NULL;
    if (limits == NULL) {
        passes_a = passes_b = totals->different == 0;
        detail_a = g_strdup_printf("this dtype must match bit for bit; %" PRId64 " differ", totals->different);
    } else if (totals->non_finite_mismatches > 0) {
        detail_a = g_strdup_printf("NaN or infinity disagrees in %" PRId64, totals->non_finite_mismatches);
    } else {
        passes_a = mean < limits->threshold && totals->largest_relative < 10 * limits->threshold;
        detail_a = g_strdup_printf("relative error: mean %.2g (limit %.2g), largest %.2g (limit %.2g)", mean,
                                   limits->threshold, totals->largest_relative, 10 * limits->threshold);
        passes_b = totals->outside_tolerance * 100 <= count && totals->largest_absolute <= limits->cap;
        detail_b = g_strdup_printf("%" PRId64 " outside tolerance (1%% may be), largest error %.2g (cap %g)",
                                   totals->outside_tolerance, totals->largest_absolute, limits->cap);
    }
    detail_b = detail_b != NULL ? detail_b : g_strdup(detail_a);
    add_verdict(verdicts, "vendor A (MERE/MARE)", passes_a, detail_a);
    add_verdict(verdicts, "vendor B (mixed)", passes_b, detail_b);
}

json_t *standards_apply(const output_survey *output) {
    error_totals totals = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(limits_by_dtype); i++) {
        totals.limits = limits_by_dtype[i].dtype == output->view->dtype ? &limits_by_dtype[i] : totals.limits;
    }
    survey_visit(output, add_element, &totals);
    json_t *verdicts = json_array();
    add_verdict(verdicts, "torch.allclose", totals.not_close == 0,
                g_strdup_printf("%" PRId64 " outside rtol 1e-5, atol 1e-8", totals.not_close));
    add_vendor_verdicts(verdicts, &totals, MAX(output->count, 1));
    return verdicts;
}
