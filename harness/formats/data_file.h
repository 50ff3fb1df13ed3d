/* A tensor's elements in a file of their own: .npy, or a raw little-endian dump with FP4 packed. */
#ifndef OPFUZZ_FORMATS_DATA_FILE_H
#define OPFUZZ_FORMATS_DATA_FILE_H

#include "harness/formats/npy.h"

typedef struct {
    FILE *stream;
    bool is_npy;
    npy_header header; /* a raw dump counts as a flat array of bytes */
} data_file;

bool data_file_open(const char *path, data_file *file, GError **error);
void data_file_close(data_file *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(data_file, data_file_close)

/* Gives the tensor the shape of a .npy file, allowing for bytes that hold parts of elements. */
void data_file_take_shape(const data_file *file, operand *tensor);

/* Lists the tensor's elements. Numbers of another dtype must convert exactly, unless `round` is set. */
bool data_file_load(const data_file *file, operand *tensor, bool round, GError **error);

/* Changes the dtype of listed elements, by value. Only a float may be rounded, and only if `round` is set. */
bool elements_convert(fill *elements, opfuzz_dtype from, opfuzz_dtype to, bool round, GError **error);

/* The shape with each axis of stride 0 as extent 1. */
void stored_shape(const operand *tensor, int64_t *shape);

/* The bytes of a file with the stored elements: .npy, or else raw. */
GString *data_file_format(const operand *tensor, bool npy);

#endif
