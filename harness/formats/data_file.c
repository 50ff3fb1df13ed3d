#include "harness/formats/data_file.h"

#include "harness/base/overwrite.h"
#include "harness/case/scalar.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

static bool has_array_suffix(const char *path) {
    return g_regex_match_simple("\\.(np[yz]|pth?|pkl)\\z", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool data_file_open(const char *path, data_file *file, GError **error) {
    overwrite_note_read(path);
    struct stat status;
    if (stat(path, &status) != 0 || (S_ISREG(status.st_mode) && (file->stream = fopen(path, "rb")) == NULL)) {
        return fail(error, STATUS_BAD_INPUT, "cannot open it: %s", g_strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return fail(error, STATUS_BAD_INPUT, "not a regular file");
    }
    file->is_npy = has_array_suffix(path) || npy_recognize(file->stream);
    file->header =
        (npy_header){.kind = 'V', .item_size = 1, .rank = 1, .shape = {status.st_size}, .count = status.st_size};
    if (file->is_npy && !npy_read_header(file->stream, &file->header, error)) {
        return false;
    }
    int64_t present = status.st_size - ftello(file->stream);
    int64_t promised = file->header.count * file->header.item_size;
    return present == promised ||
           fail(error, STATUS_BAD_INPUT,
                "%s: its header promises %" PRId64 " bytes of elements, and %" PRId64 " follow",
                present < promised ? "the file is truncated" : "the file holds more than one array", promised, present);
}

void data_file_close(data_file *file) {
    if (file->stream != NULL) {
        (void)fclose(g_steal_pointer(&file->stream));
    }
}

/* Whether the items are bit patterns or bytes of this dtype, and not numbers of another. */
static bool is_raw(const data_file *file, opfuzz_dtype dtype) {
    const npy_header *header = &file->header;
    bool same_size = header->item_size == dtype_size(dtype);
    if (header->kind == 'V' || (!npy_has_dtype(dtype) && (header->kind == 'u' || header->kind == 'i'))) {
        return same_size || header->item_size == 1;
    }
    return header->kind == 'u' && same_size && dtype_is_float(dtype);
}

static bool splits_elements(const data_file *file, opfuzz_dtype dtype) {
    return is_raw(file, dtype) && file->header.item_size < dtype_size(dtype);
}

void data_file_take_shape(const data_file *file, operand *tensor) {
    operand_set_shape(tensor, file->header.rank, file->header.shape);
    if (splits_elements(file, tensor->dtype) && tensor->rank > 0) {
        tensor->shape[tensor->rank - 1] /= dtype_size(tensor->dtype);
        operand_set_dense_strides(tensor);
    }
}

/* A .npy file holds FP4 either way. One element reads the same in both. */
static bool is_packed(const data_file *file, const operand *tensor) {
    return dtype_is_packed(tensor->dtype) && is_raw(file, tensor->dtype) &&
           (!file->is_npy || file->header.count != operand_stored_count(tensor) || file->header.count == 1);
}

static bool counts_bytes(const data_file *file, const operand *tensor) {
    return !file->is_npy || is_packed(file, tensor) || splits_elements(file, tensor->dtype);
}

static bool has_right_size(const data_file *file, const operand *tensor) {
    int64_t count = operand_stored_count(tensor);
    return count < INT64_MAX / 8 &&
           file->header.count == (counts_bytes(file, tensor) ? dtype_bytes(tensor->dtype, count) : count);
}

void stored_shape(const operand *tensor, int64_t *shape) {
    for (int axis = 0; axis < tensor->rank; axis++) {
        shape[axis] = CLAMP(tensor->shape[axis], 0, tensor->strides[axis] == 0 ? 1 : INT64_MAX);
    }
}

/* Equal sizes are not enough: [2, 3] for [3, 2] would be a transposed tensor. A flat array fits any shape. */
static bool check_shape(const data_file *file, const operand *tensor, GError **error) {
    const npy_header *header = &file->header;
    int64_t shape[CASE_MAX_RANK];
    stored_shape(tensor, shape);
    bool fits = has_right_size(file, tensor);
    if (fits && header->rank > 1 && header->count > 0 && !counts_bytes(file, tensor)) {
        for (int ours = 0, theirs = 0; theirs < header->rank && fits; theirs++) {
            while (ours < tensor->rank && shape[ours] == 1) {
                ours++;
            }
            fits = header->shape[theirs] == 1 || (ours < tensor->rank && shape[ours++] == header->shape[theirs]);
        }
    }
    if (!fits && !file->is_npy) {
        return fail(error, STATUS_BAD_INPUT,
                    "its size of %" PRId64 " bytes does not fit the shape: %s%s takes %" PRId64, header->count,
                    dtype_name(tensor->dtype), format_list(shape, tensor->rank).text,
                    dtype_bytes(tensor->dtype, operand_stored_count(tensor)));
    }
    return fits || fail(error, STATUS_BAD_INPUT, "its shape %s does not fit the tensor's, %s",
                        format_list(header->shape, header->rank).text, format_list(shape, tensor->rank).text);
}

static bool is_whole(opfuzz_dtype dtype) {
    return !dtype_is_float(dtype) && dtype != OPFUZZ_FLOAT8_E8M0;
}

static uint64_t convert(opfuzz_dtype from, opfuzz_dtype to, uint64_t bits) {
    return is_whole(from) && is_whole(to) ? scalar_from_ordinal(to, scalar_ordinal(from, bits))
                                          : scalar_from_double(to, scalar_to_double(from, bits));
}

static bool survives(opfuzz_dtype from, opfuzz_dtype to, uint64_t bits, uint64_t converted, bool round) {
    if (scalar_is_nan(from, bits)) {
        return scalar_is_nan(to, converted);
    }
    if (is_whole(from)) {
        return convert(to, from, converted) == bits || (round && !is_whole(to));
    }
    return (round && !is_whole(to)) || scalar_to_double(to, converted) == scalar_to_double(from, bits);
}

bool elements_convert(fill *elements, opfuzz_dtype from, opfuzz_dtype to, bool round, GError **error) {
    if (from == to) {
        return true;
    }
    fill converted = {0};
    fill_reset(&converted, FILL_CYCLE, to, elements->count);
    for (int64_t i = 0; i < elements->count; i++) {
        uint64_t bits = fill_value(elements, i);
        fill_set_value(&converted, i, convert(from, to, bits));
        if (!survives(from, to, bits, fill_value(&converted, i), round)) {
            fill_release(&converted);
            return fail(error, STATUS_BAD_INPUT, "it holds %s, and element %" PRId64 " is %s, which %s cannot hold",
                        dtype_name(from), i, scalar_format(from, bits).text, dtype_name(to));
        }
    }
    fill_release(elements);
    *elements = converted;
    return true;
}

static bool unpack_nibbles(fill *elements, bool packed, GError **error) {
    for (int64_t i = elements->count - 1; i >= 0; i--) {
        elements->values[i] = packed ? elements->values[i / 2] >> (i % 2 * 4) & 0xf : elements->values[i];
        if (elements->values[i] > 0xf) {
            return fail(error, STATUS_BAD_INPUT, "its bytes hold FP4 in pairs, so the shape needs twice the elements");
        }
    }
    return true;
}

bool data_file_load(const data_file *file, operand *tensor, bool round, GError **error) {
    opfuzz_dtype saved = tensor->dtype;
    if (!is_raw(file, tensor->dtype) && !npy_dtype(&file->header, &saved)) {
        return fail(error, STATUS_BAD_INPUT, "its items, '%c%d', cannot be read as %s", file->header.kind,
                    file->header.item_size, dtype_name(tensor->dtype));
    }
    if (!check_shape(file, tensor, error)) {
        return false;
    }
    fill_reset(&tensor->elements, FILL_CYCLE, saved, operand_stored_count(tensor));
    return npy_read_items(file->stream, &file->header, tensor->elements.values, error) &&
           (!dtype_is_packed(saved) || unpack_nibbles(&tensor->elements, is_packed(file, tensor), error)) &&
           elements_convert(&tensor->elements, saved, tensor->dtype, round, error);
}

GString *data_file_format(const operand *tensor, bool npy) {
    int64_t shape[CASE_MAX_RANK];
    stored_shape(tensor, shape);
    int64_t count = operand_stored_count(tensor);
    GString *bytes = npy ? npy_format_header(tensor->dtype, tensor->rank, shape) : g_string_new(NULL);
    size_t start = bytes->len;
    g_string_set_size(bytes, start + (size_t)(count * dtype_size(tensor->dtype)));
    uint8_t *items = (uint8_t *)bytes->str + start;
    fill_expand(&tensor->elements, tensor->dtype, 0, count, items);
    if (!npy && dtype_is_packed(tensor->dtype)) {
        for (int64_t i = 0; i < count; i += 2) {
            items[i / 2] = (uint8_t)(items[i] | (i + 1 < count ? items[i + 1] << 4 : 0));
        }
        g_string_truncate(bytes, (size_t)dtype_bytes(tensor->dtype, count));
    }
    return bytes;
}
