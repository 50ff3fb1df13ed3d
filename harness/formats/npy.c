#include "harness/formats/npy.h"

#include "harness/formats/literal.h"

#include <inttypes.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_SIZE = sizeof magic - 1, HEADER_ALIGNMENT = 64, BLOCK_BYTES = 1 << 16 };

static const struct {
    char kind;
    opfuzz_dtype dtype;
} native[] = {{'f', OPFUZZ_FLOAT16}, {'f', OPFUZZ_FLOAT32}, {'f', OPFUZZ_FLOAT64},
              {'i', OPFUZZ_INT8},    {'i', OPFUZZ_INT16},   {'i', OPFUZZ_INT32},
              {'i', OPFUZZ_INT64},   {'u', OPFUZZ_UINT8},   {'b', OPFUZZ_BOOL}};

static char native_kind(opfuzz_dtype dtype) {
    for (size_t i = 0; i < G_N_ELEMENTS(native); i++) {
        if (native[i].dtype == dtype) {
            return native[i].kind;
        }
    }
    return '\0';
}

bool npy_has_dtype(opfuzz_dtype dtype) {
    return native_kind(dtype) != '\0';
}

bool npy_dtype(const npy_header *header, opfuzz_dtype *dtype) {
    for (size_t i = 0; i < G_N_ELEMENTS(native); i++) {
        if (native[i].kind == header->kind && dtype_size(native[i].dtype) == header->item_size) {
            *dtype = native[i].dtype;
            return true;
        }
    }
    if (header->kind == 'f' && header->item_size == 1) { /* as ml_dtypes saves it */
        *dtype = OPFUZZ_FLOAT8_E5M2;
        return true;
    }
    return false;
}

bool npy_recognize(FILE *file) {
    char start[MAGIC_SIZE];
    bool found = fread(start, 1, MAGIC_SIZE, file) == MAGIC_SIZE && memcmp(start, magic, MAGIC_SIZE) == 0;
    rewind(file);
    return found;
}

static bool read_descr(const json_t *descr, npy_header *header, GError **error) {
    const char *text = json_string_value(descr);
    if (text == NULL) {
        return fail(error, STATUS_BAD_INPUT, "it holds a structured array; save one plain array to a file");
    }
    const char *type = text + (text[0] != '\0' && strchr("<>|=", text[0]) != NULL);
    if (type[0] == 'O') {
        return fail(error, STATUS_BAD_INPUT, "it holds pickled Python objects, which are never loaded; save numbers");
    }
    if (!g_regex_match_simple("^([fiuV][1248]|b1)\\z", type, 0, 0)) {
        return fail(error, STATUS_BAD_INPUT, "its dtype '%.20s' is none that these operators have", text);
    }
    header->big_endian = text[0] == '>';
    header->kind = type[0];
    header->item_size = type[1] - '0';
    return true;
}

static bool read_shape(const json_t *shape, npy_header *header, GError **error) {
    if (json_array_size(shape) > CASE_MAX_RANK) {
        return fail(error, STATUS_BAD_INPUT, "its rank of %zu is past the limit of %d", json_array_size(shape),
                    CASE_MAX_RANK);
    }
    header->rank = (int32_t)json_array_size(shape);
    int64_t bytes = header->item_size;
    for (int axis = 0; axis < header->rank; axis++) {
        const json_t *extent = json_array_get(shape, (size_t)axis);
        header->shape[axis] = json_integer_value(extent);
        if (!json_is_integer(extent) || header->shape[axis] < 0 ||
            __builtin_mul_overflow(bytes, header->shape[axis], &bytes)) {
            return fail(error, STATUS_BAD_INPUT, "the shape in its header is damaged, or overflows 64 bits");
        }
    }
    header->count = bytes / header->item_size;
    return true;
}

static bool read_exactly(FILE *file, void *bytes, size_t size, GError **error) {
    return fread(bytes, 1, size, file) == size || fail(error, STATUS_BAD_INPUT, "the file is truncated");
}

bool npy_read_header(FILE *file, npy_header *header, GError **error) {
    uint8_t start[MAGIC_SIZE + 2];
    uint32_t length = 0;
    if (!read_exactly(file, start, sizeof start, error)) {
        return false;
    }
    if (memcmp(start, magic, MAGIC_SIZE) != 0) {
        return fail(error, STATUS_BAD_INPUT, "not a .npy file: %s",
                    memcmp(start, "PK", 2) == 0 ? "it is a zip archive, as numpy.savez and torch.save write"
                    : start[0] == 0x80          ? "it is a pickle, which is never loaded"
                                                : "it lacks NumPy's header; name a raw dump .bin");
    }
    int version = start[MAGIC_SIZE];
    if (version < 1 || version > 3) {
        return fail(error, STATUS_BAD_INPUT, ".npy version %d is unknown; versions 1 to 3 are read", version);
    }
    if (!read_exactly(file, &length, version == 1 ? 2 : 4, error)) {
        return false;
    }
    if (length > NPY_MAX_HEADER_BYTES) {
        return fail(error, STATUS_BAD_INPUT, "its header is past the limit of %d bytes", NPY_MAX_HEADER_BYTES);
    }
    g_autofree char *text = g_malloc0((size_t)length + 1);
    if (!read_exactly(file, text, length, error)) {
        return false;
    }
    g_autoptr(json_t) fields = literal_parse(text, NULL);
    json_t *descr = NULL;
    json_t *shape = NULL;
    int fortran_order = 0;
    if (json_unpack(fields, "{so sb so}", "descr", &descr, "fortran_order", &fortran_order, "shape", &shape) != 0 ||
        !json_is_array(shape)) {
        return fail(error, STATUS_BAD_INPUT, "its .npy header is damaged");
    }
    header->fortran_order = fortran_order != 0;
    return read_descr(descr, header, error) && read_shape(shape, header, error);
}

/* A block at a time, so that memory holds the array only once. */
static bool read_transposed(FILE *file, const npy_header *header, uint8_t *items, GError **error) {
    operand layout = {0};
    operand_set_shape(&layout, header->rank, header->shape);
    int64_t coordinates[CASE_MAX_RANK] = {0};
    int64_t place = 0;
    int size = header->item_size;
    g_autofree uint8_t *block = g_malloc(BLOCK_BYTES);
    for (int64_t done = 0; done < header->count; done++) {
        int64_t within = done % (BLOCK_BYTES / size);
        if (within == 0 && !read_exactly(file, block, (size_t)MIN(BLOCK_BYTES, (header->count - done) * size), error)) {
            return false;
        }
        bits_store(items, size, place, bits_load(block, size, within));
        int axis = 0;
        for (; axis < header->rank && ++coordinates[axis] == header->shape[axis]; axis++) {
            place -= (header->shape[axis] - 1) * layout.strides[axis];
            coordinates[axis] = 0;
        }
        place += axis < header->rank ? layout.strides[axis] : 0;
    }
    return true;
}

bool npy_read_items(FILE *file, const npy_header *header, uint8_t *items, GError **error) {
    int size = header->item_size;
    bool read = header->fortran_order ? read_transposed(file, header, items, error)
                                      : read_exactly(file, items, (size_t)(header->count * size), error);
    for (int64_t i = 0; read && header->big_endian && i < header->count; i++) {
        bits_store(items, size, i, __builtin_bswap64(bits_load(items, size, i)) >> (64 - 8 * size));
    }
    return read;
}

GString *npy_format_header(opfuzz_dtype dtype, int32_t rank, const int64_t *shape) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (", dtype_size(dtype) == 1 ? '|' : '<',
                    npy_has_dtype(dtype) ? native_kind(dtype) : 'u', dtype_size(dtype));
    for (int axis = 0; axis < rank; axis++) {
        g_string_append_printf(text, "%" PRId64 ", ", MAX(shape[axis], 0));
    }
    g_string_append(text, ")}");
    while ((MAGIC_SIZE + 4 + text->len + 1) % HEADER_ALIGNMENT != 0) {
        g_string_append_c(text, ' ');
    }
    g_string_append_c(text, '\n');
    const char version_and_length[] = {1, 0, (char)(text->len & 0xff), (char)(text->len >> 8)};
    return g_string_prepend(g_string_prepend_len(text, version_and_length, sizeof version_and_length), magic);
}
