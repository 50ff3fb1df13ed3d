#include "harness/case/wire.h"

#include "harness/case/circumstances.h"
#include "harness/case/limits.h"
#include "harness/case/registry.h"

static const uint8_t magic[] = {0x89, 'O', 'F', 'Z'};
/* Version 1 names an operator by its place among the first five of operators.inc, and version 2 by its name. Those five
 * are still written as version 1, so that a corpus entry keeps its bytes and its file name. */
enum { BY_NUMBER = 1, BY_NAME = 2, NUMBERED_OPERATORS = 5 };
enum { FLAG_ABSENT = 1, FLAG_NULL_DATA = 2, FLAG_IN_PLACE = 3 /* plus the slot of the input */ };

typedef struct {
    uint8_t *bytes;
    size_t capacity;
    size_t length;
} writer;

static void put(writer *out, const void *data, size_t size) {
    if (size > 0 && out->bytes != NULL && out->length + size <= out->capacity) {
        memcpy(out->bytes + out->length, data, size);
    }
    out->length += size;
}

static void put_byte(writer *out, int value) {
    uint8_t byte = (uint8_t)value;
    put(out, &byte, 1);
}

static void put_fill(writer *out, const fill *recipe) {
    put_byte(out, (int)recipe->kind);
    if (recipe->kind == FILL_NONE) {
        return;
    }
    int64_t numbers[] = {recipe->count, recipe->run, (int64_t)recipe->seed, recipe->step};
    put(out, numbers, sizeof numbers);
    put_byte(out, recipe->patch_count);
    put(out, recipe->patches, (size_t)recipe->patch_count * sizeof *recipe->patches);
    put(out, recipe->values, (size_t)(recipe->count * recipe->width));
}

static void put_operand(writer *out, const operand *tensor, int in_place) {
    put_byte(out, tensor->absent  ? FLAG_ABSENT
                  : in_place >= 0 ? FLAG_IN_PLACE + in_place
                                  : tensor->null_data * FLAG_NULL_DATA);
    if (tensor->absent) {
        return;
    }
    put_byte(out, tensor->dtype);
    put_byte(out, tensor->rank);
    put(out, tensor->shape, (size_t)tensor->rank * sizeof(int64_t));
    put(out, tensor->strides, (size_t)tensor->rank * sizeof(int64_t));
    put(out, &tensor->offset, sizeof(int64_t));
    put_fill(out, &tensor->elements);
}

size_t wire_encode(const op_case *c, uint8_t *bytes, size_t capacity) {
    writer out = {bytes, capacity, 0};
    put(&out, magic, sizeof magic);
    if (c->op->number < NUMBERED_OPERATORS) {
        put_byte(&out, BY_NUMBER);
        put_byte(&out, c->op->number);
    } else {
        put_byte(&out, BY_NAME);
        put(&out, c->op->name, strlen(c->op->name) + 1);
    }
    put_byte(&out, c->op->attr_count);
    for (int i = 0; i < c->op->attr_count; i++) {
        if (c->op->attrs[i].type == ATTR_REAL) {
            put(&out, &c->attrs[i].real, sizeof(float));
        } else {
            put(&out, &c->attrs[i].integer, sizeof(int64_t));
        }
    }
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        put_operand(&out, &c->operands[slot], case_in_place_input(c, slot));
    }
    return out.length;
}

typedef struct {
    const uint8_t *bytes;
    size_t left;
} reader;

static bool take(reader *in, void *data, size_t size) {
    if (size > in->left) {
        return false;
    }
    memcpy(data, in->bytes, size);
    in->bytes += size;
    in->left -= size;
    return true;
}

static bool take_byte(reader *in, int most, int *value) {
    uint8_t byte = 0;
    bool taken = take(in, &byte, 1) && byte <= most;
    *value = taken ? byte : 0;
    return taken;
}

/* A recorded bool may be any byte, for that is the target's fault to be judged. */
static bool patterns_fit(const fill *recipe, opfuzz_dtype dtype, bool input) {
    int bits = dtype == OPFUZZ_BOOL && input ? 1 : dtype_describe(dtype)->bits;
    uint64_t seen = 0;
    for (int i = 0; i < recipe->patch_count; i++) {
        seen |= recipe->patches[i].bits;
    }
    for (int64_t i = 0; bits < 8 && i < recipe->count; i++) {
        seen |= recipe->values[i];
    }
    return bits == 64 || seen >> bits == 0;
}

static bool take_fill(reader *in, opfuzz_dtype dtype, fill *recipe) {
    int kind = 0;
    int64_t numbers[4] = {0, 1, 0, 0};
    if (!take_byte(in, FILL_RAMP, &kind) || (kind != FILL_NONE && !take(in, numbers, sizeof numbers)) ||
        (uint64_t)numbers[0] > in->left || numbers[1] < 1) {
        return false;
    }
    fill_reset(recipe, (fill_kind)kind, dtype, numbers[0]);
    recipe->run = numbers[1];
    recipe->seed = (uint64_t)numbers[2];
    recipe->step = numbers[3];
    return kind == FILL_NONE || (take_byte(in, FILL_MAX_PATCHES, &recipe->patch_count) &&
                                 take(in, recipe->patches, (size_t)recipe->patch_count * sizeof *recipe->patches) &&
                                 take(in, recipe->values, (size_t)(recipe->count * recipe->width)));
}

static bool take_operand(reader *in, op_case *c, int slot) {
    operand *tensor = &c->operands[slot];
    bool input = slot < c->op->input_count;
    int flags = 0;
    if (!take_byte(in, FLAG_NULL_DATA + (input ? 0 : c->op->input_count), &flags)) {
        return false;
    }
    if (flags >= FLAG_IN_PLACE) {
        c->around.in_place[slot - c->op->input_count] = flags - FLAG_IN_PLACE + 1;
    }
    tensor->absent = flags == FLAG_ABSENT;
    tensor->null_data = flags == FLAG_NULL_DATA;
    int dtype = 0;
    if (tensor->absent || !take_byte(in, UINT8_MAX, &dtype) || dtype_describe(dtype) == NULL) {
        return tensor->absent;
    }
    tensor->dtype = dtype;
    return take_byte(in, CASE_MAX_RANK, &tensor->rank) &&
           take(in, tensor->shape, (size_t)tensor->rank * sizeof(int64_t)) &&
           take(in, tensor->strides, (size_t)tensor->rank * sizeof(int64_t)) &&
           take(in, &tensor->offset, sizeof(int64_t)) && take_fill(in, tensor->dtype, &tensor->elements) &&
           patterns_fit(&tensor->elements, tensor->dtype, input);
}

static bool take_attr(reader *in, const attr_spec *spec, attr_value *value) {
    if (spec->type == ATTR_REAL) {
        return take(in, &value->real, sizeof(float));
    }
    return take(in, &value->integer, sizeof(int64_t)) && attr_holds(spec, value->integer);
}

static const op_descriptor *take_named_op(reader *in, GError **error) {
    const char *name = (const char *)in->bytes;
    size_t length = strnlen(name, in->left);
    for (int number = NUMBERED_OPERATORS; number < op_count() && length < in->left; number++) {
        if (g_str_equal(op_at(number)->name, name)) {
            in->bytes += length + 1;
            in->left -= length + 1;
            return op_at(number);
        }
    }
    g_autofree char *shown = g_utf8_make_valid(name, (gssize)MIN(length, 80));
    fail(error, STATUS_BAD_INPUT, "an engine input of the operator \"%s\", which no --op has loaded", shown);
    return NULL;
}

static bool take_case(reader *in, const op_descriptor *op, op_case *c) {
    int attr_count = 0;
    if (!take_byte(in, op->attr_count, &attr_count)) {
        return false;
    }
    case_reset(c, op);
    for (int i = 0; i < attr_count; i++) {
        if (!take_attr(in, &c->op->attrs[i], &c->attrs[i])) {
            return false;
        }
    }
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        if (!take_operand(in, c, slot)) {
            return false;
        }
    }
    return in->left == 0;
}

bool wire_recognize(const uint8_t *bytes, size_t size) {
    return size > sizeof magic && memcmp(bytes, magic, sizeof magic) == 0;
}

bool wire_is_of_other_operator(const uint8_t *bytes, size_t size) {
    return wire_recognize(bytes, size) && bytes[sizeof magic] == BY_NAME &&
           take_named_op(&(reader){bytes + sizeof magic + 1, size - sizeof magic - 1}, NULL) == NULL;
}

bool wire_decode(const uint8_t *bytes, size_t size, int64_t memory_limit, op_case *c, GError **error) {
    if (!wire_recognize(bytes, size)) {
        return fail(error, STATUS_BAD_INPUT, "not an engine input of opfuzz");
    }
    int version = bytes[sizeof magic];
    if (version != BY_NUMBER && version != BY_NAME) {
        return fail(error, STATUS_BAD_INPUT, "an engine input of version %d; this opfuzz reads versions 1 and 2",
                    version);
    }
    reader in = {bytes + sizeof magic + 1, size - sizeof magic - 1};
    int number = 0;
    const op_descriptor *op = NULL;
    if (version == BY_NUMBER) {
        op = take_byte(&in, NUMBERED_OPERATORS - 1, &number) ? op_at(number) : NULL;
    } else if ((op = take_named_op(&in, error)) == NULL) {
        return false;
    }
    if (op == NULL || !take_case(&in, op, c)) {
        return fail(error, STATUS_BAD_INPUT, "the engine input is cut short or damaged near byte %zu", size - in.left);
    }
    return case_check_size(c, memory_limit, error) && case_check_overlap(c, error) && case_check_work(c, error);
}

GBytes *wire_encode_bytes(const op_case *c) {
    size_t size = wire_encode(c, NULL, 0);
    uint8_t *bytes = g_malloc(size);
    return g_bytes_new_take(bytes, wire_encode(c, bytes, size));
}
