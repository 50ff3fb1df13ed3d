/* Reads a variant's steps, and checks their ranks. Extents are checked when a call is bound. */
#include "oracles/core/shapes.h"
#include "oracles/formula/read/reader.h"
#include "oracles/swiglu_mx_quant/microscaling.h"

#include <stdlib.h>

typedef struct {
    graph_reader *reader;
    formula_variant *variant;
    int extent_room;
    int constants;
} step_reader;

static bool add_extent(step_reader *self, formula_extent extent, int *place) {
    formula_variant *variant = self->variant;
    if (variant->extent_count == FORMULA_MAX_EXTENTS) {
        return READER_FAIL(self->reader, "a variant's extents may have %d terms at most", FORMULA_MAX_EXTENTS);
    }
    if (variant->extent_count == self->extent_room) {
        self->extent_room = 2 * self->extent_room + 16;
        formula_extent *grown = realloc(variant->extents, self->extent_room * sizeof *grown);
        if (grown == NULL) {
            return READER_FAIL(self->reader, "out of memory");
        }
        variant->extents = grown;
    }
    *place = variant->extent_count++;
    variant->extents[*place] = extent;
    return true;
}

static bool read_extent(step_reader *self, const json_t *json, int depth, int *place) {
    static const char *const operations[] = {"+", "-", "*", "//", "%", "min", "max"};
    const formula_graph *graph = self->reader->graph;
    if (json_is_integer(json)) {
        return add_extent(self, (formula_extent){.kind = EXTENT_NUMBER, .value = json_integer_value(json)}, place);
    }
    if (json_is_string(json)) {
        int name = reader_find(graph->names, graph->name_count, reader_text(json));
        return name >= 0 ? add_extent(self, (formula_extent){.kind = EXTENT_NAME, .value = name}, place)
                         : READER_FAIL(self->reader, "no input has the extent \"%.64s\"", reader_text(json));
    }
    int operation = reader_find(operations, 7, reader_text(json_array_get(json, 0)));
    if (operation < 0 || json_array_size(json) != 3) {
        return READER_FAIL(self->reader, "an extent must be an integer, a name or [OP, EXTENT, EXTENT]");
    }
    if (depth == FORMULA_MAX_EXTENT_DEPTH) {
        return READER_FAIL(self->reader, "an extent may be nested %d deep at most", FORMULA_MAX_EXTENT_DEPTH);
    }
    formula_extent extent = {.kind = (extent_kind)(EXTENT_ADD + operation)};
    return read_extent(self, json_array_get(json, 1), depth + 1, &extent.left) &&
           read_extent(self, json_array_get(json, 2), depth + 1, &extent.right) && add_extent(self, extent, place);
}

static bool read_shape(step_reader *self, const json_t *list, formula_step *step) {
    bool read = reader_list(self->reader, list, "\"shape\"", 0, OPFUZZ_MAX_RANK, &step->rank);
    for (int axis = 0; read && axis < step->rank; axis++) {
        read = read_extent(self, json_array_get(list, axis), 0, &step->extents[axis]);
    }
    return read;
}

static bool read_constant(step_reader *self, const json_t *json, formula_step *step) {
    const json_t *list = json_object_get(json, "values");
    step->value_count = 1;
    if (list != NULL && !(reader_list(self->reader, list, "\"values\"", 1, FORMULA_MAX_CONSTANTS, &step->value_count) &&
                          read_shape(self, json_object_get(json, "shape"), step))) {
        return false;
    }
    int64_t shape[OPFUZZ_MAX_RANK];
    for (int axis = 0; axis < step->rank; axis++) {
        const formula_extent *extent = &self->variant->extents[step->extents[axis]];
        shape[axis] = extent->kind == EXTENT_NUMBER && extent->value > 0 ? extent->value : 0;
    }
    if (oracle_product(shape, step->rank) != step->value_count) {
        return READER_FAIL(self->reader, "\"shape\" must be integers whose product is the number of values");
    }
    self->constants += step->value_count;
    if (self->constants > FORMULA_MAX_CONSTANTS) {
        return READER_FAIL(self->reader, "a variant may have %d constant values at most", FORMULA_MAX_CONSTANTS);
    }
    step->values = calloc(step->value_count, sizeof *step->values);
    bool read = step->values != NULL || READER_FAIL(self->reader, "out of memory");
    for (int i = 0; read && i < step->value_count; i++) {
        read = reader_number(self->reader, list != NULL ? json_array_get(list, i) : json_object_get(json, "value"),
                             "a constant", &step->values[i]);
    }
    return read;
}

static bool read_parameter_step(graph_reader *reader, const json_t *json, formula_step *step) {
    const char *name = reader_text(json_object_get(json, "name"));
    for (int i = 0; i < reader->graph->parameter_count; i++) {
        const formula_parameter *parameter = &reader->graph->parameters[i];
        if (parameter->kind <= PARAMETER_REAL && strcmp(parameter->name, name) == 0) {
            step->parameter = i;
            step->rank = parameter->core_rank;
            return true;
        }
    }
    return READER_FAIL(reader, "there is no tensor or real attribute \"%.64s\"", name);
}

static int least_args(formula_op op) {
    bool binary = (op >= STEP_ADD && op <= STEP_DIV) || (op >= STEP_POW && op <= STEP_OR) || op == STEP_MAXIMUM ||
                  op == STEP_MINIMUM || op == STEP_MATMUL;
    return op <= STEP_IOTA ? 0 : op == STEP_WHERE ? 3 : binary ? 2 : 1;
}

/* Gives the step the highest of its operands' ranks. */
static bool read_args(step_reader *self, const json_t *list, formula_step *step) {
    int least = least_args(step->op);
    int most = step->op == STEP_EITHER || step->op == STEP_CONCATENATE ? FORMULA_MAX_ARGS : least;
    if ((list != NULL || least > 0) && !reader_list(self->reader, list, "\"args\"", least, most, &step->arg_count)) {
        return false;
    }
    step->args = calloc(step->arg_count + 1, sizeof *step->args);
    if (step->args == NULL) {
        return READER_FAIL(self->reader, "out of memory");
    }
    for (int i = 0; i < step->arg_count; i++) {
        const json_t *json = json_array_get(list, i);
        int64_t arg = json_integer_value(json);
        if (!json_is_integer(json) || arg < 0 || arg >= step - self->variant->steps) {
            return READER_FAIL(self->reader, "an operand must be the number of an earlier step");
        }
        const formula_step *operand = &self->variant->steps[arg];
        if (operand->op >= STEP_MX_CODES) {
            return READER_FAIL(self->reader, "%s must be a result, and cannot be an operand",
                               formula_op_name(operand->op));
        }
        step->args[i] = (int)arg;
        step->rank = operand->rank > step->rank ? operand->rank : step->rank;
    }
    return true;
}

static bool read_axis(graph_reader *reader, const json_t *json, formula_step *step) {
    int64_t axis = 0;
    bool read = (step->rank > 0 || READER_FAIL(reader, "the operand has no core axis")) &&
                reader_integer(reader, json_object_get(json, "axis"), "\"axis\"", 0, step->rank - 1, &axis);
    step->axis = (int)axis;
    return read;
}

static bool read_slice(step_reader *self, const json_t *json, formula_step *step) {
    return read_axis(self->reader, json, step) &&
           read_extent(self, json_object_get(json, "start"), 0, &step->extents[0]) &&
           read_extent(self, json_object_get(json, "count"), 0, &step->extents[1]) &&
           reader_integer(self->reader, json_object_get(json, "step"), "\"step\"", -INT32_MAX, INT32_MAX,
                          &step->stride) &&
           (step->stride != 0 || READER_FAIL(self->reader, "\"step\" must not be 0"));
}

static bool read_order(graph_reader *reader, const json_t *list, formula_step *step) {
    unsigned seen = 0;
    bool read = reader_list(reader, list, "\"order\"", step->rank, step->rank, &step->rank);
    for (int i = 0; read && i < step->rank; i++) {
        int64_t axis;
        read = reader_integer(reader, json_array_get(list, i), "an entry of \"order\"", 0, step->rank - 1, &axis) &&
               ((seen >> axis & 1) == 0 || READER_FAIL(reader, "\"order\" names an axis twice"));
        seen |= read ? 1U << axis : 0;
        step->order[i] = (int)axis;
    }
    return read;
}

static bool read_round_mode(graph_reader *reader, const json_t *json, opfuzz_dtype dtype, formula_step *step) {
    static const char *const modes[] = {"rint", "floor", "round"};
    step->round_mode = reader_find(modes, 3, reader_text(json_object_get(json, "round_mode")));
    return (microscaling_format(dtype) != NULL || READER_FAIL(reader, "\"dtype\" must be a float8 or float4 type")) &&
           (step->round_mode >= 0 || READER_FAIL(reader, "\"round_mode\" must be rint, floor or round"));
}

static bool read_quantiser(graph_reader *reader, const json_t *json, formula_step *step) {
    return read_axis(reader, json, step) && reader_dtype(reader, json_object_get(json, "dtype"), &step->code_dtype) &&
           read_round_mode(reader, json, step->code_dtype, step);
}

static bool operands_have_rank(const step_reader *self, const formula_step *step, int least) {
    for (int i = 0; i < step->arg_count; i++) {
        if (self->variant->steps[step->args[i]].rank < least) {
            return READER_FAIL(self->reader, "operand %d has fewer than %d core axes", i, least);
        }
    }
    return true;
}

static bool read_members(step_reader *self, const json_t *json, formula_step *step) {
    graph_reader *reader = self->reader;
    int operand_rank = step->rank;
    switch (step->op) {
    case STEP_PARAMETER:
        return read_parameter_step(reader, json, step);
    case STEP_CONSTANT:
        return read_constant(self, json, step);
    case STEP_EXTENT:
        return read_extent(self, json_object_get(json, "value"), 0, &step->extents[0]);
    case STEP_IOTA:
        step->rank = 1;
        return read_extent(self, json_object_get(json, "count"), 0, &step->extents[0]);
    case STEP_ASTYPE:
    case STEP_ROUNDED:
        step->saturates = step->op == STEP_ROUNDED && json_object_get(json, "round_mode") != NULL;
        return reader_dtype(reader, json_object_get(json, "dtype"), &step->dtype) &&
               (!step->saturates || read_round_mode(reader, json, step->dtype, step));
    case STEP_CUMSUM:
        return read_axis(reader, json, step);
    case STEP_MATMUL:
        return operands_have_rank(self, step, 2);
    case STEP_SLICE:
        return read_slice(self, json, step);
    case STEP_RESHAPE:
        return read_shape(self, json_object_get(json, "shape"), step);
    case STEP_BROADCAST:
        return read_shape(self, json_object_get(json, "shape"), step) &&
               (step->rank >= operand_rank || READER_FAIL(reader, "\"shape\" has fewer axes than the operand"));
    case STEP_TRANSPOSE:
        return read_order(reader, json_object_get(json, "order"), step);
    case STEP_CONCATENATE:
        return read_axis(reader, json, step) && operands_have_rank(self, step, step->rank);
    case STEP_MX_CODES:
        return read_quantiser(reader, json, step);
    case STEP_MX_SCALES: /* they stand in pairs, along a last axis of their own */
        return read_quantiser(reader, json, step) &&
               (++step->rank <= OPFUZZ_MAX_RANK || READER_FAIL(reader, "the scales would have more than 8 axes"));
    default:
        return !formula_op_is_reduction(step->op) || read_axis(reader, json, step);
    }
}

static bool read_step(step_reader *self, const json_t *json, int number) {
    formula_step *step = &self->variant->steps[number];
    const char *name = reader_text(json_object_get(json, "op"));
    int64_t line = json_integer_value(json_object_get(json, "line"));
    step->line = line > 0 && line <= INT32_MAX ? (int)line : 0;
    if (step->line > 0) {
        reader_enter(self->reader, "%.48s:%d: step %d (%.24s)", self->reader->graph->source, step->line, number, name);
    } else {
        reader_enter(self->reader, "step %d (%.24s)", number, name);
    }
    step->op = formula_op_named(name);
    if (step->op == STEP_KINDS) {
        return READER_FAIL(self->reader, "\"op\" is not a known step");
    }
    return read_args(self, json_object_get(json, "args"), step) && read_members(self, json, step);
}

bool read_steps(graph_reader *reader, const json_t *list, formula_variant *variant) {
    int count;
    if (!reader_list(reader, list, "\"steps\"", 1, FORMULA_MAX_STEPS, &count)) {
        return false;
    }
    variant->steps = calloc(count, sizeof *variant->steps);
    if (variant->steps == NULL) {
        return READER_FAIL(reader, "out of memory");
    }
    variant->step_count = count;
    step_reader self = {.reader = reader, .variant = variant};
    bool read = true;
    for (int i = 0; read && i < count; i++) {
        read = read_step(&self, json_array_get(list, i), i);
    }
    return read;
}
