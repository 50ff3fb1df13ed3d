#include "harness/targets/python/parameters.h"

#include "harness/case/prototype.h"
#include "harness/targets/external/peer.h"

keyword output_keyword(const op_descriptor *op, int slot, const char *property) {
    keyword name;
    g_snprintf(name.text, sizeof name.text, "%s_%s", op->operands[slot].name, property);
    return name;
}

static json_t *describe_operator(const op_descriptor *op) {
    json_t *inputs = json_array();
    json_t *attributes = json_array();
    json_t *extras = json_array();
    for (int slot = 0; slot < op->input_count; slot++) {
        json_array_append_new(op->operands[slot].optional ? attributes : inputs, json_string(op->operands[slot].name));
    }
    for (int i = 0; i < op->attr_count; i++) {
        json_array_append_new(attributes, json_string(op->attrs[i].name));
    }
    for (int slot = op->input_count; slot < op->operand_count; slot++) {
        json_array_append_new(extras, json_string(output_keyword(op, slot, "shape").text));
        json_array_append_new(extras, json_string(output_keyword(op, slot, "dtype").text));
    }
    return json_pack("[ooo]", inputs, attributes, extras);
}

char *parameters_describe(void) {
    g_autoptr(json_t) operators = json_object();
    for (int i = 0; i < op_count(); i++) {
        if (op_owns_its_name(op_at(i))) {
            json_object_set_new(operators, op_at(i)->snake_name, describe_operator(op_at(i)));
        }
    }
    return json_dumps(operators, JSON_COMPACT);
}

bool function_takes(const json_t *taken, const char *name) {
    return json_object_get(taken, name) != NULL;
}

/* Skips the call if it `needs` a keyword that the function does not take. */
static bool has_keyword(const json_t *taken, const char *name, bool needs, target_reply *reply) {
    if (needs && !function_takes(taken, name)) {
        reply_skipped(reply, "the function has no parameter %s", name);
        return false;
    }
    return true;
}

/* Python sees these as uint8, and could not refuse one. */
static bool is_coded(opfuzz_dtype dtype) {
    dtype_family family = dtype_describe(dtype)->family;
    return dtype_size(dtype) == 1 && (family == DTYPE_FLOAT || family == DTYPE_POWER_OF_TWO);
}

static const char *inexpressible(const target_request *request) {
    const op_case *c = request->source;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        bool is_input = slot < c->op->input_count;
        if (tensor->absent && !c->op->operands[slot].optional) {
            return "a null tensor cannot be passed to Python";
        }
        if (!tensor->absent && is_input && is_coded(tensor->dtype)) {
            return "an FP4 or FP8 input cannot be passed to Python";
        }
        /* The function never learns of the layout, which may be all that is wrong with the call. */
        if (!is_input && !request->valid && !operand_is_dense(tensor)) {
            return "an invalid call with a strided output cannot be passed to Python";
        }
    }
    return NULL;
}

static bool outputs_fit(const op_case *c, const json_t *taken, target_reply *reply) {
    op_case usual = *c; /* shares the elements, which inference leaves alone */
    c->op->infer(&usual);
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        bool reshaped = !operand_same_shape(&c->operands[slot], &usual.operands[slot]);
        bool retyped = c->operands[slot].dtype != usual.operands[slot].dtype;
        if (retyped && (is_coded(c->operands[slot].dtype) || is_coded(usual.operands[slot].dtype))) {
            reply_skipped(reply, "Python cannot tell FP4 and FP8 dtypes apart");
            return false;
        }
        if (!has_keyword(taken, output_keyword(c->op, slot, "shape").text, reshaped, reply) ||
            !has_keyword(taken, output_keyword(c->op, slot, "dtype").text, retyped, reply)) {
            return false;
        }
    }
    return true;
}

bool parameters_fit(const target_request *request, const json_t *taken, target_reply *reply) {
    const op_case *c = request->source;
    const char *obstacle = inexpressible(request);
    if (obstacle != NULL) {
        reply_skipped(reply, "%s", obstacle);
        return false;
    }
    for (int slot = 0; slot < c->op->input_count; slot++) {
        const operand_spec *spec = &c->op->operands[slot];
        if (!has_keyword(taken, spec->name, spec->optional && !c->operands[slot].absent, reply)) {
            return false;
        }
    }
    for (int i = 0; i < c->op->attr_count; i++) {
        if (!has_keyword(taken, c->op->attrs[i].name, !attr_is_default(&c->op->attrs[i], c->attrs[i]), reply)) {
            return false;
        }
    }
    return outputs_fit(c, taken, reply);
}
