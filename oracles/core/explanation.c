#include "oracles/core/explanation.h"

#include "oracles/core/traversal.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

double explanation_value(opfuzz_dtype dtype, uint64_t bits) {
    switch (dtype) {
    case OPFUZZ_FLOAT64:
        return double_of_bits(bits);
    case OPFUZZ_INT8:
        return (int8_t)bits;
    case OPFUZZ_INT16:
        return (int16_t)bits;
    case OPFUZZ_INT32:
        return (int32_t)bits;
    default:
        return ieee_format_of(dtype) ? ieee_decode(ieee_format_of(dtype), (uint32_t)bits) : (double)(int64_t)bits;
    }
}

static void write_double(element_explanation *explanation, double value) {
    snprintf(explanation->exact, sizeof explanation->exact, "%.17g", isnan(value) ? NAN : value);
}

static void start(element_explanation *explanation, int rule, uint64_t got, uint64_t wanted) {
    *explanation = (element_explanation){.rule = rule, .got = got, .wanted = wanted, .ulps = NAN};
    explanation->lowest = explanation->highest = wanted;
}

void explanation_add_range(element_explanation *explanation, uint64_t low, uint64_t high) {
    for (int i = 0; i < explanation->range_count; i++) {
        pattern_range *range = &explanation->ranges[i];
        bool apart = (low > range->high && low - range->high > 1) || (range->low > high && range->low - high > 1);
        if (!apart || i == EXPLANATION_MAX_RANGES - 1) {
            *range = (pattern_range){low < range->low ? low : range->low, high > range->high ? high : range->high};
            return;
        }
    }
    explanation->ranges[explanation->range_count++] = (pattern_range){low, high};
}

void explanation_add_set(element_explanation *explanation, const ieee_format *format, const admitted_set *set) {
    for (const ordinal_span *span = set->spans; span < set->spans + set->count; span++) {
        if (span->low < 0) {
            explanation_add_range(explanation, ieee_at_ordinal(format, span->high < 0 ? span->high : -1),
                                  ieee_at_ordinal(format, span->low));
        }
        if (span->high >= 0) {
            explanation_add_range(explanation, span->low > 0 ? (uint64_t)span->low : 0, (uint64_t)span->high);
        }
    }
    if (set->nan) {
        explanation_add_range(explanation, format->infinity + 1, format->sign - 1);
        explanation_add_range(explanation, format->sign + format->infinity + 1, format->sign + (format->sign - 1));
    }
}

void explanation_of_bits(element_explanation *explanation, int rule, opfuzz_dtype dtype, uint64_t got,
                         uint64_t wanted) {
    start(explanation, rule, got, wanted);
    explanation->admitted = got == wanted;
    explanation_add_range(explanation, wanted, wanted);
    if (dtype == OPFUZZ_INT64) {
        snprintf(explanation->exact, sizeof explanation->exact, "%" PRId64, (int64_t)wanted);
    } else {
        write_double(explanation, explanation_value(dtype, wanted));
    }
}

void explanation_of_set(element_explanation *explanation, int rule, const ieee_format *format, uint32_t got,
                        const admitted_set *set) {
    start(explanation, rule, got, ieee_encode(format, set->exact));
    explanation->admitted = admitted_holds(set, format, got);
    explanation_add_set(explanation, format, set);
    const ordinal_span *band = admitted_band(set, format);
    if (band != NULL) {
        explanation->lowest = ieee_at_ordinal(format, band->low);
        explanation->highest = ieee_at_ordinal(format, band->high);
    }
    double error = ieee_decode(format, got) - set->exact;
    explanation->ulps = isfinite(error) ? error / ieee_ulp(format, set->exact) : NAN;
    write_double(explanation, set->exact);
    explanation_list_extras(explanation, format, set);
}

void explanation_write_exact(element_explanation *explanation, const real_bounds *bounds) {
    if (bounds->digits == NULL || bounds->exact == 0) {
        write_double(explanation, bounds->exact);
    } else {
        mpfr_snprintf(explanation->exact, sizeof explanation->exact, "%.20Rg", bounds->digits->high);
    }
}

void explanation_list_extras(element_explanation *explanation, const ieee_format *format, const admitted_set *set) {
    const ordinal_span *band = admitted_band(set, format);
    for (const ordinal_span *span = set->spans; span < set->spans + set->count; span++) {
        double low = ieee_decode(format, ieee_at_ordinal(format, span->low));
        double high = ieee_decode(format, ieee_at_ordinal(format, span->high));
        if (span != band && span->low == span->high) {
            explanation_add_extra(explanation, "%+.9g", low);
        } else if (span != band) {
            explanation_add_extra(explanation, "%+.9g to %+.9g", low, high);
        }
    }
    if (set->nan && band != NULL) {
        explanation_add_extra(explanation, "NaN");
    }
}

__attribute__((format(printf, 3, 0))) static void append(char text[EXPLANATION_TEXT], const char *separator,
                                                         const char *pattern, va_list arguments) {
    size_t used = strlen(text);
    snprintf(text + used, EXPLANATION_TEXT - used, "%s", used > 0 ? separator : "");
    used = strlen(text);
    vsnprintf(text + used, EXPLANATION_TEXT - used, pattern, arguments);
}

void explanation_add_extra(element_explanation *explanation, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    append(explanation->extras, ", ", pattern, arguments);
    va_end(arguments);
}

void explanation_add_reason(element_explanation *explanation, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    append(explanation->reason, "; ", pattern, arguments);
    va_end(arguments);
}

void explanation_add_level(element_explanation *explanation, const judging_rules *rules, const char *band) {
    if (rules->level == ACCURACY_EXACT) {
        explanation_add_reason(explanation, "only its correctly rounded value is admitted");
    } else if (rules->level == ACCURACY_ULP) {
        explanation_add_reason(explanation, "%s, or it may be %g ulp off", band, rules->ulps);
    } else {
        explanation_add_reason(explanation, "%s", band);
    }
}

void explanation_add_source(element_explanation *explanation, const op_call *call, int input, int64_t index) {
    for (int i = 0; i < explanation->source_count; i++) {
        if (explanation->sources[i].input == input && explanation->sources[i].index == index) {
            return;
        }
    }
    if (explanation->source_count < EXPLANATION_MAX_SOURCES) {
        uint64_t bits = oracle_element(call->inputs[input], index);
        explanation->sources[explanation->source_count++] = (element_source){input, index, bits};
    }
}
