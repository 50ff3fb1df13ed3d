/* The parts of an element_account that every operator fills alike. */
#ifndef OPFUZZ_ORACLES_CORE_EXPLANATION_H
#define OPFUZZ_ORACLES_CORE_EXPLANATION_H

#include "oracles/core/admitted.h"

/* Starts the account of an element that must match bit for bit. */
void accounting_of_bits(element_account *account, int rule, opfuzz_dtype dtype, uint64_t got, uint64_t wanted);

/* Starts the account of a float that must lie in a set. */
void accounting_of_set(element_account *account, int rule, const ieee_format *format, uint32_t got,
                       const admitted_set *set);

/* Both list admitted patterns. */
void accounting_add_set(element_account *account, const ieee_format *format, const admitted_set *set);
void accounting_add_range(element_account *account, uint64_t low, uint64_t high);

/* Writes the exact value with more digits than a double has. */
void accounting_write_exact(element_account *account, const real_bounds *bounds);

/* Names, among the extras, whatever the set holds beside its band. */
void accounting_list_extras(element_account *account, const ieee_format *format, const admitted_set *set);

void accounting_add_extra(element_account *account, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
void accounting_add_reason(element_account *account, const char *pattern, ...) __attribute__((format(printf, 2, 3)));

/* Ends the reason with what the accuracy level makes of a rounded result. `band` names the fp32 band. */
void accounting_add_level(element_account *account, const judging_rules *rules, const char *band);

/* Lists an input element, unless it is listed or the list is full. */
void accounting_add_source(element_account *account, const op_call *call, int input, int64_t index);

/* The value of an integer, boolean or IEEE element. Only an int64 can be rounded. */
double accounting_value(opfuzz_dtype dtype, uint64_t bits);

#endif
