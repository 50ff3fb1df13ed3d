/* NumPy's .npy format, versions 1 to 3. */
#ifndef OPFUZZ_FORMATS_NPY_H
#define OPFUZZ_FORMATS_NPY_H

#include "harness/case/operand.h"

#include <stdio.h>

enum { NPY_MAX_HEADER_BYTES = 1 << 16 };

typedef struct {
    char kind; /* NumPy's letter: f, i, u, b, or V for raw bytes */
    int item_size;
    bool big_endian;
    bool fortran_order;
    int32_t rank;
    int64_t shape[CASE_MAX_RANK];
    int64_t count; /* times item_size, it fits 64 bits */
} npy_header;

/* Whether the file starts as a .npy file does. It is rewound. */
bool npy_recognize(FILE *file);

/* Leaves the file at its first item. */
bool npy_read_header(FILE *file, npy_header *header, GError **error);

/* Reads every item into `items`, little-endian and in row-major order. */
bool npy_read_items(FILE *file, const npy_header *header, uint8_t *items, GError **error);

/* The dtype that the header names, if it is one of ours. */
bool npy_dtype(const npy_header *header, opfuzz_dtype *dtype);

/* Whether NumPy has this dtype. The others are saved as unsigned bit patterns, FP4 one to a byte. */
bool npy_has_dtype(opfuzz_dtype dtype);

/* The start of a file that holds these elements in row-major order. */
GString *npy_format_header(opfuzz_dtype dtype, int32_t rank, const int64_t *shape);

#endif
