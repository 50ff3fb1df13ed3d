#include "oracles/formula/judge/feeding.h"

#include "oracles/core/explanation.h"
#include "oracles/formula/derivation.h"
#include "oracles/formula/judge/blocks.h"

enum { MOST_VISITS = 128 };

typedef struct {
    set_finder *finder;
    int64_t cell;
} cell_walk;

static int64_t in_batch(const cell_walk *walk, int step, int64_t element) {
    const formula_binding *binding = &walk->finder->binding;
    return element + (binding->variant->steps[step].batched ? walk->cell * binding->steps[step].size : 0);
}

/* The operand's element at a position in the step's axes, to which it broadcasts. */
static int64_t element_at(const oracle_shape *operand, const int64_t *position, int rank) {
    int64_t element = 0;
    for (int axis = 0; axis < operand->rank; axis++) {
        element =
            element * operand->extents[axis] + (operand->extents[axis] > 1 ? position[axis + rank - operand->rank] : 0);
    }
    return element;
}

/* NaN counts as the largest of all. */
static double weight_of(formula_op op, value_bounds term) {
    double weight = op == STEP_MAX || op == STEP_ARGMAX   ? term.high
                    : op == STEP_MIN || op == STEP_ARGMIN ? -term.low
                                                          : greater(term.high, -term.low);
    return term.flags != 0 ? INFINITY : weight;
}

/* The place along the reduced axis of the term that matters most, among the first `length`. */
static int64_t heaviest_term(const cell_walk *walk, const formula_step *step, const int64_t *position, int64_t length) {
    evaluator *screen = finder_evaluator(walk->finder, ENCLOSE_SOUND_KERNELS, BY_SCREEN);
    int64_t heaviest = 0;
    double most = -INFINITY;
    for (int64_t term = 0, alike; term < length; term += alike) {
        double weight = 1;
        alike = length - term;
        for (int i = 0; i < step->arg_count; i++) {
            const oracle_shape *shape = &walk->finder->binding.steps[step->args[i]].shape;
            int axis = step->op == STEP_MATMUL ? step->rank - 1 - i : step->axis;
            int64_t moved[OPFUZZ_MAX_RANK];
            memcpy(moved, position, sizeof moved);
            moved[axis] = term;
            int64_t index = in_batch(walk, step->args[i], element_at(shape, moved, step->rank));
            strip terms = evaluator_read(screen, step->args[i], index, axis == step->rank - 1 ? alike : 1);
            weight *= weight_of(step->op, *(const value_bounds *)terms.first);
            alike = terms.stride == 0 ? terms.count : 1;
        }
        if (lesser(weight, INFINITY) > most) {
            most = lesser(weight, INFINITY);
            heaviest = term;
        }
    }
    return heaviest;
}

/* How many terms an element has; 1 for a step that reduces nothing. */
static int64_t term_count(const formula_binding *binding, const formula_step *step, const int64_t *position) {
    const oracle_shape *first = &binding->steps[step->args[0]].shape;
    if (step->op == STEP_CUMSUM || step->op == STEP_MATMUL) {
        return step->op == STEP_CUMSUM ? position[step->axis] + 1 : first->extents[first->rank - 1];
    }
    return formula_op_is_reduction(step->op) ? first->extents[step->axis] : 1;
}

/* Gives each operand's element, or -1 where it has none that feeds. Returns the number of terms. */
static int64_t find_operands(const cell_walk *walk, int number, int64_t element, int64_t *elements) {
    const formula_binding *binding = &walk->finder->binding;
    const formula_step *step = &binding->variant->steps[number];
    const bound_step *bound = &binding->steps[number];
    int64_t position[OPFUZZ_MAX_RANK] = {0};
    int64_t rest = element;
    for (int axis = step->rank - 1; axis >= 0; axis--) {
        position[step->op == STEP_TRANSPOSE ? step->order[axis] : axis] = rest % bound->shape.extents[axis];
        rest /= bound->shape.extents[axis];
    }
    int64_t terms = term_count(binding, step, position);
    bool reduces = step->op >= STEP_SUM && step->op <= STEP_MATMUL;
    int64_t term = reduces ? heaviest_term(walk, step, position, terms) : 0;
    int64_t along = step->op == STEP_SLICE ? bound->start + position[step->axis] * step->stride
                    : reduces              ? term
                                           : position[step->axis];
    for (int i = 0; i < step->arg_count; i++) {
        const oracle_shape *shape = &binding->steps[step->args[i]].shape;
        int64_t moved[OPFUZZ_MAX_RANK];
        memcpy(moved, position, sizeof moved);
        moved[step->op == STEP_MATMUL ? step->rank - 1 - i : step->axis] = along;
        elements[i] = step->op == STEP_RESHAPE ? element : terms == 0 ? -1 : element_at(shape, moved, step->rank);
        if (step->op == STEP_CONCATENATE) {
            elements[i] = along >= 0 && along < shape->extents[step->axis] ? elements[i] : -1;
            along -= shape->extents[step->axis];
        }
    }
    return terms;
}

void feeding_list_sources(set_finder *finder, int step, int64_t index, element_explanation *explanation) {
    const formula_binding *binding = &finder->binding;
    cell_walk walk = {finder, index / binding->steps[step].size};
    struct {
        int step;
        int64_t element;
        double stands_for;
    } visits[MOST_VISITS] = {{step, index % binding->steps[step].size, 1}};
    double reached[FORMULA_MAX_INPUTS] = {0};
    int count = 1;
    for (int next = 0; next < count; next++) {
        const formula_step *own = &binding->variant->steps[visits[next].step];
        const formula_parameter *parameter = &binding->graph->parameters[own->parameter];
        if (own->op == STEP_PARAMETER && parameter->kind == PARAMETER_TENSOR) {
            int64_t source = in_batch(&walk, visits[next].step, visits[next].element);
            explanation_add_source(explanation, finder->call, parameter->slot,
                                   formula_input_index(binding, finder->call, parameter->slot, source));
            reached[parameter->slot] = lesser(reached[parameter->slot] + visits[next].stands_for,
                                              (double)binding->steps[visits[next].step].size);
        }
        int64_t elements[FORMULA_MAX_ARGS] = {0};
        double terms = (double)find_operands(&walk, visits[next].step, visits[next].element, elements);
        for (int i = 0; i < own->arg_count && count < MOST_VISITS; i++) {
            int known = 0;
            while (known < count && (visits[known].step != own->args[i] || visits[known].element != elements[i])) {
                known++;
            }
            if (elements[i] >= 0 && known == count) {
                visits[count].step = own->args[i];
                visits[count++].element = elements[i];
            }
            if (known < count) {
                visits[known].stands_for = greater(visits[next].stands_for * terms, visits[known].stands_for);
            }
        }
    }
    for (int input = 0; input < binding->graph->input_count; input++) {
        explanation->source_total += (int64_t)reached[input];
    }
}

static void describe_step(const cell_walk *walk, int step, step_interval *entry) {
    int64_t index = in_batch(walk, step, entry->index);
    enclosure_kind kind = walk->finder->rules->level == ACCURACY_EXACT ? ENCLOSE_EXACT_VALUES : ENCLOSE_SOUND_KERNELS;
    value_bounds bounds = finder_bounds(walk->finder, kind, BY_MPFR, step, index);
    entry->exact = finder_value(walk->finder, step, index, OPFUZZ_FLOAT32);
    entry->low = bounds.low;
    entry->high = bounds.high;
    entry->nan = bounds.flags != 0;
    entry->open = (bounds.flags & IS_OPEN) != 0;
}

int64_t formula_derive(oracle_workspace *workspace, const op_call *call, const judging_rules *rules, int output,
                       int64_t index, step_interval *steps) {
    (void)workspace;
    set_finder finder;
    finder_open(&finder, call, rules);
    const formula_variant *variant = finder.binding.variant;
    memset(steps, 0, variant->step_count * sizeof *steps);
    int last = variant->results[output];
    index = formula_output_view_index(&finder.binding, output, index);
    cell_walk walk = {&finder, index / finder.binding.steps[last].size};
    if (variant->steps[last].op >= STEP_MX_CODES) {
        index = quantised_source(&finder, output, index);
        last = variant->steps[last].args[0];
    }
    if (index >= 0) {
        steps[last] = (step_interval){.feeds = true, .index = index % finder.binding.steps[last].size};
    }
    for (int step = last; step >= 0; step--) {
        int64_t elements[FORMULA_MAX_ARGS] = {0};
        if (!steps[step].feeds) {
            continue;
        }
        describe_step(&walk, step, &steps[step]);
        find_operands(&walk, step, steps[step].index, elements);
        for (int i = 0; i < variant->steps[step].arg_count; i++) {
            if (elements[i] >= 0 && !steps[variant->steps[step].args[i]].feeds) {
                steps[variant->steps[step].args[i]] = (step_interval){.feeds = true, .index = elements[i]};
            }
        }
    }
    finder_close(&finder);
    return walk.cell;
}
