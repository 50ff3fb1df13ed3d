#include "harness/run/sweep/space.h"

#include "harness/case/scalar.h"
#include "harness/search/op_search.h"

/* A larger piece would outgrow the processor's cache, and have more wrong values than one trial lists. A small space
 * still gets enough pieces for a plot. */
enum { LARGEST_PIECE = 1 << 17, SMALLEST_PIECE = 16, PLOTTED_PIECES = 1 << 12, MOST_PIECES = 1 << 18, MOST_BITS = 32 };

uint64_t ordinal_bits(opfuzz_dtype dtype, int64_t ordinal) {
    const dtype_info *info = dtype_describe(dtype);
    uint64_t sign = UINT64_C(1) << (info->bits - 1);
    if (ordinal < 0 && info->family == DTYPE_FLOAT) {
        return sign | (uint64_t)(-1 - ordinal);
    }
    return (uint64_t)ordinal & (2 * sign - 1);
}

static void list_all_values(const dtype_info *info, int64_t *low, int64_t *high) {
    bool has_sign = info->family == DTYPE_FLOAT || info->family == DTYPE_SIGNED;
    *high = info->family == DTYPE_BOOL ? 1 : (int64_t)(UINT64_MAX >> (64 - info->bits + has_sign));
    *low = has_sign ? -1 - *high : 0;
}

/* The least ordinal whose value is above `bound`, or is not below it. */
static int64_t first_past(opfuzz_dtype dtype, int64_t low, int64_t high, double bound, bool or_equal) {
    while (low < high) {
        int64_t middle = low + (int64_t)(((uint64_t)high - (uint64_t)low) / 2);
        double value = scalar_to_double(dtype, ordinal_bits(dtype, middle));
        bool past = isnan(value) ? middle > 0 : value > bound || (or_equal && value == bound);
        low = past ? low : middle + 1;
        high = past ? middle : high;
    }
    return low;
}

static bool plan_input(sweep_space *space, op_case *c, int slot, const call_domain *domain, GError **error) {
    opfuzz_dtype dtype = c->operands[slot].dtype;
    int64_t *low = &space->whole.low[slot];
    int64_t *high = &space->whole.high[slot];
    double least = 0;
    double most = 0;
    space->dtypes[slot] = dtype;
    space->steps[slot] = 1;
    list_all_values(dtype_describe(dtype), low, high);
    if (domain_input_range(domain, c->op, slot, &least, &most)) {
        int64_t end = *high + (*high < INT64_MAX);
        *low = first_past(dtype, *low, end, least, true);
        *high = first_past(dtype, *low, end, most, false) - 1;
    }
    return *low <= *high || fail(error, STATUS_BAD_INPUT, "--range leaves %s no value of %s",
                                 c->op->operands[slot].name, dtype_name(dtype));
}

static bool plan_call(op_case *c, const op_descriptor *op, opfuzz_dtype dtype, const call_domain *domain,
                      GError **error) {
    if (!op->element_wise) {
        return fail(error, STATUS_BAD_INPUT, "%s is not element-wise, so it cannot be swept; `opfuzz fuzz` checks it",
                    op->name);
    }
    case_reset(c, op);
    bool used = false;
    for (int slot = 0; slot < op->input_count; slot++) {
        dtype_set own = op_search_of(op)->own_dtypes[slot];
        dtype_set allowed = own != 0 ? own : op->dtypes;
        c->operands[slot].dtype = (allowed & DTYPE_BIT(dtype)) != 0 ? dtype : __builtin_ctzll(allowed);
        used = used || c->operands[slot].dtype == dtype;
    }
    for (int i = 0; i < op->attr_count; i++) {
        attr_value values[DOMAIN_MAX_VALUES];
        int count = domain_attr_values(domain, &op->attrs[i], values);
        if (count > 1) {
            return fail(error, STATUS_BAD_INPUT, "--attr %s: a sweep takes one value; make one sweep for each",
                        op->attrs[i].name);
        }
        c->attrs[i] = count == 1 ? values[0] : c->attrs[i];
    }
    return used || fail(error, STATUS_BAD_INPUT, "--dtype: no input of %s is %s; `opfuzz ops` lists the dtypes",
                        op->name, dtype_name(dtype));
}

static double size_in_bits(const sweep_space *space) {
    double size = 1;
    for (int input = 0; input < space->input_count; input++) {
        size *= (double)((uint64_t)space->whole.high[input] - (uint64_t)space->whole.low[input]) + 1;
    }
    return log2(size);
}

static int64_t pieces_along(const sweep_space *space, int input) {
    return (space->whole.high[input] - space->whole.low[input]) / space->steps[input] + 1;
}

bool space_plan(sweep_space *space, op_case *c, const op_descriptor *op, opfuzz_dtype dtype, const call_domain *domain,
                int64_t most_elements, GError **error) {
    *space = (sweep_space){.input_count = op->input_count};
    bool planned = plan_call(c, op, dtype, domain, error);
    for (int slot = 0; planned && slot < op->input_count; slot++) {
        planned = plan_input(space, c, slot, domain, error);
    }
    if (!planned) {
        return false;
    }
    if (size_in_bits(space) > MOST_BITS) {
        return fail(
            error, STATUS_BAD_INPUT,
            "%s has 2^%.4g combinations of inputs in %s, and a sweep takes at most 2^%d. Narrow them with --dtype "
            "float16 or bfloat16, or with --range %s=LO:HI, where LO may equal HI",
            op->name, size_in_bits(space), dtype_name(dtype), MOST_BITS, op->operands[0].name);
    }
    int64_t size =
        MIN(CLAMP(box_size(space, &space->whole) / PLOTTED_PIECES, SMALLEST_PIECE, LARGEST_PIECE), most_elements);
    for (; size > 1; size /= 2) {
        int longest = 0;
        for (int input = 0; input < space->input_count; input++) {
            longest = pieces_along(space, input) >= pieces_along(space, longest) ? input : longest;
        }
        space->steps[longest] *= 2;
    }
    return space_piece_count(space) <= MOST_PIECES ||
           fail(error, STATUS_BAD_INPUT,
                "--max-elements: the sweep would take more than %d calls; raise it, or narrow the inputs with --range",
                MOST_PIECES);
}

json_t *space_to_json(const sweep_space *space, const op_descriptor *op) {
    json_t *inputs = json_array();
    for (int input = 0; input < space->input_count; input++) {
        json_array_append_new(
            inputs, json_pack("{ss ss sI sI sI}", "name", op->operands[input].name, "dtype",
                              dtype_name(space->dtypes[input]), "low", (json_int_t)space->whole.low[input], "high",
                              (json_int_t)space->whole.high[input], "step", (json_int_t)space->steps[input]));
    }
    return inputs;
}

bool space_from_json(sweep_space *space, const json_t *inputs) {
    *space = (sweep_space){.input_count = (int)MIN(json_array_size(inputs), CALL_MAX_INPUTS)};
    bool well = space->input_count > 0;
    for (int input = 0; well && input < space->input_count; input++) {
        const json_t *entry = json_array_get(inputs, input);
        space->whole.low[input] = json_member_integer(entry, "low");
        space->whole.high[input] = json_member_integer(entry, "high");
        space->steps[input] = json_member_integer(entry, "step");
        well = dtype_parse(json_member_text(entry, "dtype"), &space->dtypes[input], NULL) && space->steps[input] > 0 &&
               space->steps[input] <= LARGEST_PIECE && space->whole.low[input] <= space->whole.high[input];
    }
    return well && size_in_bits(space) <= MOST_BITS && space_piece_count(space) <= MOST_PIECES;
}

int64_t space_piece_count(const sweep_space *space) {
    int64_t count = 1;
    for (int input = 0; input < space->input_count; input++) {
        count *= pieces_along(space, input);
    }
    return count;
}

input_box space_piece(const sweep_space *space, int64_t number) {
    input_box box = {0};
    for (int input = space->input_count - 1; input >= 0; input--) {
        box.low[input] = space->whole.low[input] + number % pieces_along(space, input) * space->steps[input];
        box.high[input] = box.low[input] + MIN(space->steps[input] - 1, space->whole.high[input] - box.low[input]);
        number /= pieces_along(space, input);
    }
    return box;
}

int64_t box_size(const sweep_space *space, const input_box *box) {
    int64_t size = 1;
    for (int input = 0; input < space->input_count; input++) {
        size *= box->high[input] - box->low[input] + 1;
    }
    return size;
}

/* It runs for every input of a sweep, so the one dtype that has billions of values gets a loop that vectorises. */
static void list_values(fill *recipe, opfuzz_dtype dtype, int64_t low) {
    int32_t count = (int32_t)recipe->count;
    if (dtype == OPFUZZ_FLOAT32) {
        uint32_t *bits = (uint32_t *)recipe->values;
        for (int32_t i = 0; i < count; i++) {
            int32_t ordinal = (int32_t)low + i;
            bits[i] = (uint32_t)(ordinal < 0 ? ordinal ^ INT32_MAX : ordinal);
        }
        return;
    }
    for (int32_t i = 0; i < count; i++) {
        fill_set_value(recipe, i, ordinal_bits(dtype, low + i));
    }
}

void box_fill(const sweep_space *space, const input_box *box, op_case *c) {
    int64_t size = box_size(space, box);
    int64_t run = 1;
    for (int input = space->input_count - 1; input >= 0; input--) {
        operand *tensor = &c->operands[input];
        operand_set_shape(tensor, 1, &size);
        fill_reset(&tensor->elements, FILL_CYCLE, tensor->dtype, box->high[input] - box->low[input] + 1);
        list_values(&tensor->elements, tensor->dtype, box->low[input]);
        tensor->elements.run = run;
        run *= tensor->elements.count;
    }
    case_infer_outputs(c);
}

input_box box_part(const sweep_space *space, const input_box *box, int64_t first, int64_t last) {
    input_box part = *box;
    for (int input = space->input_count - 1; input >= 0; input--) {
        int64_t count = box->high[input] - box->low[input] + 1;
        if (first / count == last / count) {
            part.low[input] = box->low[input] + first % count;
            part.high[input] = box->low[input] + last % count;
        }
        first /= count;
        last /= count;
    }
    return part;
}
