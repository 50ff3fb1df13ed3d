#include "oracles/core/explanation.h"

#include "oracles/core/traversal.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

double accounting_value(opfuzz_dtype dtype, uint64_t bits) {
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

static void write_double(element_account *account, double value) {
    snprintf(account->exact, sizeof account->exact, "%.17g", isnan(value) ? NAN : value);
}

static void start(element_account *account, int rule, uint64_t got, uint64_t wanted) {
    *account = (element_account){.rule = rule, .got = got, .wanted = wanted, .ulps = NAN};
    account->lowest = account->highest = wanted;
}

void accounting_add_range(element_account *account, uint64_t low, uint64_t high) {
    for (int i = 0; i < account->range_count; i++) {
        pattern_range *range = &account->ranges[i];
        bool apart = (low > range->high && low - range->high > 1) || (range->low > high && range->low - high > 1);
        if (!apart || i == ACCOUNT_MAX_RANGES - 1) {
            *range = (pattern_range){low < range->low ? low : range->low, high > range->high ? high : range->high};
            return;
        }
    }
    account->ranges[account->range_count++] = (pattern_range){low, high};
}

void accounting_add_set(element_account *account, const ieee_format *format, const admitted_set *set) {
    for (const ordinal_span *span = set->spans; span < set->spans + set->count; span++) {
        if (span->low < 0) {
            accounting_add_range(account, ieee_at_ordinal(format, span->high < 0 ? span->high : -1),
                                 ieee_at_ordinal(format, span->low));
        }
        if (span->high >= 0) {
            accounting_add_range(account, span->low > 0 ? (uint64_t)span->low : 0, (uint64_t)span->high);
        }
    }
    if (set->nan) {
        accounting_add_range(account, format->infinity + 1, format->sign - 1);
        accounting_add_range(account, format->sign + format->infinity + 1, format->sign + (format->sign - 1));
    }
}

void accounting_of_bits(element_account *account, int rule, opfuzz_dtype dtype, uint64_t got, uint64_t wanted) {
    start(account, rule, got, wanted);
    account->admitted = got == wanted;
    accounting_add_range(account, wanted, wanted);
    if (dtype == OPFUZZ_INT64) {
        snprintf(account->exact, sizeof account->exact, "%" PRId64, (int64_t)wanted);
    } else {
        write_double(account, accounting_value(dtype, wanted));
    }
}

void accounting_of_set(element_account *account, int rule, const ieee_format *format, uint32_t got,
                       const admitted_set *set) {
    start(account, rule, got, ieee_encode(format, set->exact));
    account->admitted = admitted_holds(set, format, got);
    accounting_add_set(account, format, set);
    const ordinal_span *band = admitted_band(set, format);
    if (band != NULL) {
        account->lowest = ieee_at_ordinal(format, band->low);
        account->highest = ieee_at_ordinal(format, band->high);
    }
    double error = ieee_decode(format, got) - set->exact;
    account->ulps = isfinite(error) ? error / ieee_ulp(format, set->exact) : NAN;
    write_double(account, set->exact);
    accounting_list_extras(account, format, set);
}

void accounting_write_exact(element_account *account, const real_bounds *bounds) {
    if (bounds->digits == NULL || bounds->exact == 0) {
        write_double(account, bounds->exact);
    } else {
        mpfr_snprintf(account->exact, sizeof account->exact, "%.20Rg", bounds->digits->high);
    }
}

void accounting_list_extras(element_account *account, const ieee_format *format, const admitted_set *set) {
    const ordinal_span *band = admitted_band(set, format);
    for (const ordinal_span *span = set->spans; span < set->spans + set->count; span++) {
        double low = ieee_decode(format, ieee_at_ordinal(format, span->low));
        double high = ieee_decode(format, ieee_at_ordinal(format, span->high));
        if (span != band && span->low == span->high) {
            accounting_add_extra(account, "%+.9g", low);
        } else if (span != band) {
            accounting_add_extra(account, "%+.9g to %+.9g", low, high);
        }
    }
    if (set->nan && band != NULL) {
        accounting_add_extra(account, "NaN");
    }
}

__attribute__((format(printf, 3, 0))) static void append(char text[ACCOUNT_TEXT], const char *separator,
                                                         const char *pattern, va_list arguments) {
    size_t used = strlen(text);
    snprintf(text + used, ACCOUNT_TEXT - used, "%s", used > 0 ? separator : "");
    used = strlen(text);
    vsnprintf(text + used, ACCOUNT_TEXT - used, pattern, arguments);
}

void accounting_add_extra(element_account *account, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    append(account->extras, ", ", pattern, arguments);
    va_end(arguments);
}

void accounting_add_reason(element_account *account, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    append(account->reason, "; ", pattern, arguments);
    va_end(arguments);
}

void accounting_add_level(element_account *account, const judging_rules *rules, const char *band) {
    if (rules->level == ACCURACY_EXACT) {
        accounting_add_reason(account, "only its correctly rounded value is admitted");
    } else if (rules->level == ACCURACY_ULP) {
        accounting_add_reason(account, "%s, or it may be %g ulp off", band, rules->ulps);
    } else {
        accounting_add_reason(account, "%s", band);
    }
}

void accounting_add_source(element_account *account, const op_call *call, int input, int64_t index) {
    for (int i = 0; i < account->source_count; i++) {
        if (account->sources[i].input == input && account->sources[i].index == index) {
            return;
        }
    }
    if (account->source_count < ACCOUNT_MAX_SOURCES) {
        uint64_t bits = oracle_element(call->inputs[input], index);
        account->sources[account->source_count++] = (element_source){input, index, bits};
    }
}
