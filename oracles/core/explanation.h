/* The parts of an element_explanation that every operator fills alike. */
#ifndef OPFUZZ_ORACLES_CORE_EXPLANATION_H
#define OPFUZZ_ORACLES_CORE_EXPLANATION_H

#include "oracles/core/admitted.h"

/* Starts the explanation of an element that must match bit for bit. */
void explanation_of_bits(element_explanation *explanation, int rule, opfuzz_dtype dtype, uint64_t got, uint64_t wanted);

/* Starts the explanation of a float that must lie in a set. */
void explanation_of_set(element_explanation *explanation, int rule, const ieee_format *format, uint32_t got,
                        const admitted_set *set);

/* Both list admitted patterns. */
void explanation_add_set(element_explanation *explanation, const ieee_format *format, const admitted_set *set);
void explanation_add_range(element_explanation *explanation, uint64_t low, uint64_t high);

/* Writes the exact value with more digits than a double has. */
void explanation_write_exact(element_explanation *explanation, const real_bounds *bounds);

/* Names, among the extras, whatever the set holds beside its band. */
void explanation_list_extras(element_explanation *explanation, const ieee_format *format, const admitted_set *set);

void explanation_add_extra(element_explanation *explanation, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));
void explanation_add_reason(element_explanation *explanation, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));

/* Ends the reason with what the accuracy level makes of a rounded result. `band` names the fp32 band. */
void explanation_add_level(element_explanation *explanation, const judging_rules *rules, const char *band);

/* Lists an input element, unless it is listed or the list is full. */
void explanation_add_source(element_explanation *explanation, const op_call *call, int input, int64_t index);

/* The value of an integer, boolean or IEEE element. Only an int64 can be rounded. */
double explanation_value(opfuzz_dtype dtype, uint64_t bits);

#endif
