#include "oracles/formula/graph.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(STEP_POW - STEP_SQRT + 1 == MATH_FUNCTIONS, "the functions' steps follow math_function");

/* In the order of formula_op. */
static const char *const op_names[] = {
    "parameter", "constant",  "extent",      "iota",     "add",       "sub",    "mul",     "div",    "sqrt",
    "rsqrt",     "exp",       "exp2",        "expm1",    "log",       "log2",   "log1p",   "tanh",   "sigmoid",
    "erf",       "erfc",      "sin",         "cos",      "pow",       "lt",     "le",      "gt",     "ge",
    "eq",        "ne",        "and",         "or",       "not",       "neg",    "abs",     "sign",   "maximum",
    "minimum",   "where",     "floor",       "ceil",     "rint",      "astype", "rounded", "either", "sum",
    "mean",      "max",       "min",         "argmax",   "argmin",    "cumsum", "matmul",  "slice",  "reshape",
    "broadcast", "transpose", "concatenate", "mx_codes", "mx_scales",
};
_Static_assert(sizeof op_names / sizeof *op_names == STEP_KINDS, "every step has a name");

const char *formula_op_name(formula_op op) {
    return op_names[op];
}

formula_op formula_op_named(const char *name) {
    formula_op op = STEP_PARAMETER;
    while (op < STEP_KINDS && strcmp(op_names[op], name) != 0) {
        op++;
    }
    return op;
}

int formula_function_named(const char *name) {
    formula_op op = formula_op_named(name);
    return formula_op_is_function(op) ? (int)op - STEP_SQRT : -1;
}

bool formula_op_is_elementwise(formula_op op) {
    return op >= STEP_ADD && op <= STEP_EITHER;
}

bool formula_op_is_function(formula_op op) {
    return op >= STEP_SQRT && op <= STEP_POW;
}

bool formula_op_is_logical(formula_op op) {
    return op >= STEP_LT && op <= STEP_NOT;
}

bool formula_op_is_reduction(formula_op op) {
    return op >= STEP_SUM && op <= STEP_ARGMIN;
}

bool formula_op_is_move(formula_op op) {
    return op >= STEP_SLICE && op <= STEP_CONCATENATE;
}

void formula_graph_destroy(formula_graph *graph) {
    if (graph == NULL) {
        return;
    }
    for (formula_variant *variant = graph->variants; variant < graph->variants + graph->variant_count; variant++) {
        for (int i = 0; i < variant->step_count; i++) {
            free(variant->steps[i].args);
            free(variant->steps[i].values);
        }
        free(variant->steps);
        free(variant->extents);
    }
    json_decref(graph->json);
    free(graph);
}

/* Variants stand in row-major order of the choices. */
const formula_variant *formula_graph_variant(const formula_graph *graph, const attr_value *attrs) {
    int place = 0;
    for (int slot = 0; slot < graph->attr_count; slot++) {
        const formula_parameter *attr = graph->attrs[slot];
        if (attr->kind != PARAMETER_CHOICE) {
            continue;
        }
        int choice = 0;
        while (choice < attr->choice_count && attr->choices[choice] != attrs[slot].integer) {
            choice++;
        }
        if (choice == attr->choice_count) {
            return NULL;
        }
        place = place * attr->choice_count + choice;
    }
    return &graph->variants[place];
}

int formula_quantised_partner(const formula_graph *graph, const formula_variant *variant, int output) {
    const formula_step *own = &variant->steps[variant->results[output]];
    int partner = -1;
    int others = 0;
    for (int i = 0; own->op >= STEP_MX_CODES && i < graph->output_count; i++) {
        const formula_step *other = &variant->steps[variant->results[i]];
        if (i != output && other->op >= STEP_MX_CODES && other->args[0] == own->args[0] && other->axis == own->axis &&
            other->code_dtype == own->code_dtype && other->round_mode == own->round_mode) {
            partner = other->op != own->op ? i : partner;
            others++;
        }
    }
    return others == 1 ? partner : -1;
}
