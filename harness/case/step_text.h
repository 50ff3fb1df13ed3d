/* The steps of a formula, as its user reads them. A computed step is named t and its number. */
#ifndef OPFUZZ_CASE_STEP_TEXT_H
#define OPFUZZ_CASE_STEP_TEXT_H

#include "oracles/formula/binding.h"

/* "t2 = x * x", or for an input just "x". Free it. */
char *step_text(const formula_binding *binding, int step);

/* "t2 = x * x (norms.py:5)". Free it. */
char *step_text_with_line(const formula_binding *binding, int step);

#endif
