/* The element types, and their names. */
#ifndef OPFUZZ_CASE_DTYPE_H
#define OPFUZZ_CASE_DTYPE_H

#include "harness/base/error.h"

#include <opfuzz/ops.h>

typedef enum { DTYPE_FLOAT, DTYPE_SIGNED, DTYPE_UNSIGNED, DTYPE_BOOL, DTYPE_POWER_OF_TWO } dtype_family;

typedef struct {
    const char *name;
    const char *aliases[3];
    opfuzz_dtype dtype;
    dtype_family family;
    int bits;
    int mantissa_bits; /* this and the rest describe floats */
    int bias;
    bool has_infinity;
    uint64_t largest;   /* the pattern of the largest finite value, in any family */
    uint64_t quiet_nan; /* 0 if there is none */
} dtype_info;

/* Bit N stands for the dtype numbered N. */
typedef uint64_t dtype_set;
#define DTYPE_BIT(dtype) (UINT64_C(1) << (dtype))

enum { DTYPE_COUNT = 15 };
extern const dtype_info dtype_table[DTYPE_COUNT];

/* NULL for a number that is no dtype. */
const dtype_info *dtype_describe(opfuzz_dtype dtype);

const char *dtype_name(opfuzz_dtype dtype);

/* Bytes that hold one unpacked element: 1 for FP4. */
int dtype_size(opfuzz_dtype dtype);

/* Whether tensors hold two elements to a byte. */
static inline bool dtype_is_packed(opfuzz_dtype dtype) {
    return dtype == OPFUZZ_FLOAT4_E2M1 || dtype == OPFUZZ_FLOAT4_E1M2;
}

bool dtype_is_float(opfuzz_dtype dtype);

/* A float of 16 bits or more. Narrower ones are codes, which are compared exactly, as integers are. */
bool dtype_is_wide_float(opfuzz_dtype dtype);

/* Bytes that `count` neighbouring elements take in a tensor. */
int64_t dtype_bytes(opfuzz_dtype dtype, int64_t count);

/* The element that a byte belongs to, both counted from a tensor's first, and negative before it. */
int64_t dtype_offset_of_byte(opfuzz_dtype dtype, int64_t byte);

/* Takes aliases, any letter case, and the prefixes DT_, ACL_, torch., np. and numpy. */
bool dtype_parse(const char *text, opfuzz_dtype *dtype, GError **error);

#endif
