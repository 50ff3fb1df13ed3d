/* How TTK, the vendor's test kit, names things. */
#ifndef OPFUZZ_FORMATS_TTK_NAMES_H
#define OPFUZZ_FORMATS_TTK_NAMES_H

#include "harness/case/operand.h"

/* An input's or attribute's name in kernel mode. Ours follow aclnn, which follows PyTorch. */
const char *ttk_kernel_name(const char *name);

/* For a dtype name that only TTK has, such as s32, one that dtype_parse takes. Free it. */
char *ttk_plain_dtype(const char *name);

/* A name that is safe for a file, a spreadsheet's cell and TTK, and is not yet in `taken`, which owns it. */
const char *ttk_case_name(const char *wanted, GHashTable *taken);

/* The files of the replay layout. Free them. */
char *ttk_input_file(int number, const operand *tensor);
char *ttk_golden_file(int number, const operand *tensor);

#endif
