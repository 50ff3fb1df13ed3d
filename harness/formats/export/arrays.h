/* A case's tensors as plain arrays in files. */
#ifndef OPFUZZ_FORMATS_EXPORT_ARRAYS_H
#define OPFUZZ_FORMATS_EXPORT_ARRAYS_H

#include "harness/case/case.h"

/* A copy with dense tensors, so that an axis of stride 0 is written out in full. */
bool arrays_make_dense(const op_case *c, int64_t memory_limit, op_case *dense, GError **error);

/* Replaces the recordings of a valid call with the oracle's results. What is unspecified is zero. */
bool arrays_compute_outputs(op_case *c, GError **error);

bool arrays_write(const char *folder, const char *name, const operand *tensor, bool npy, GError **error);

/* Writes NAME.npy for each input and recording, and for a valid call NAME.expected.npy for each output. `listing` gets
 * a line for each file. */
bool arrays_export_npy(const op_case *c, const char *folder, int64_t memory_limit, GString *listing, GError **error);

#endif
