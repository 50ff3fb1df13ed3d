/* The `fill` member of a tensor. */
#ifndef OPFUZZ_FORMATS_CASE_FILE_RECIPE_H
#define OPFUZZ_FORMATS_CASE_FILE_RECIPE_H

#include "harness/base/json.h"
#include "harness/case/operand.h"

bool recipe_read(const json_t *recipe, operand *tensor, GError **error);

/* Patches past the end are left out. */
void recipe_append(GString *out, const operand *tensor);

#endif
