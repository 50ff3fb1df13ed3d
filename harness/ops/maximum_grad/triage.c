#include "harness/judge/causes/narrowing.h"
#include "harness/judge/cut.h"
#include "harness/ops/maximum_grad/maximum_grad.h"

#include <math.h>

enum {
    TIE_TO_SECOND = NARROWING_COUNT,
    TIE_TO_BOTH,
    TIE_TO_NEITHER,
    TIE_HALVED,
    ZEROS_ORDERED,
    NAN_TO_FIRST,
    NAN_TO_NEITHER,
    NAN_TO_BOTH,
    NAN_LOSES,
    NAN_GRADIENT_ZEROED,
    MULTIPLIES_BY_MASK,
    COMPARES_FLUSHED,
    COMPARES_BINARY32,
    TO_LESSER,
    OUTPUTS_SWAPPED,
    SUMS_IN_OWN_TYPE,
    SUMS_IN_FLOAT16,
    SUMS_IN_BFLOAT16,
    SUMS_IN_BINARY32,
    SUM_SATURATES,
    KEEPS_LAST_TERM,
    MISTAKE_COUNT
};

static const mistake mistakes[MISTAKE_COUNT] = {
    NARROWING_MISTAKES,
    [TIE_TO_SECOND] = {"wrong-tie-rule", "the wrong tie rule: where x1 equals x2, the gradient goes to x2", NULL},
    [TIE_TO_BOTH] = {"wrong-tie-rule", "the wrong tie rule: where x1 equals x2, both get the whole gradient", NULL},
    [TIE_TO_NEITHER] = {"wrong-tie-rule", "the wrong tie rule: where x1 equals x2, neither gets the gradient", NULL},
    [TIE_HALVED] = {"tie-halved", "the wrong tie rule: where x1 equals x2, each gets half, as in PyTorch", NULL},
    [ZEROS_ORDERED] = {"zeros-ordered", "-0 is taken to be less than +0", NULL},
    [NAN_TO_FIRST] = {"nan-to-x1", "where x1 or x2 is NaN, the gradient goes to x1 and not to x2", NULL},
    [NAN_TO_NEITHER] = {"nan-dropped", "NaN dropped: where x1 or x2 is NaN, neither gets the gradient", NULL},
    [NAN_TO_BOTH] = {"nan-to-both", "where x1 or x2 is NaN, both get the gradient, as in PyTorch", NULL},
    [NAN_LOSES] = {"nan-dropped", "NaN dropped: the operand that is a number wins, as in fmax", NULL},
    [NAN_GRADIENT_ZEROED] = {"nan-dropped", "NaN dropped: a NaN gradient is read as zero", NULL},
    [MULTIPLIES_BY_MASK] = {"multiplied-by-mask", "the losing side gets the gradient times zero, and not +0", NULL},
    [COMPARES_FLUSHED] = {"flushed-subnormals", "flushed subnormals: x1 and x2 compare as zero", NULL},
    [COMPARES_BINARY32] = {"narrow-comparison", "int32 values are compared in binary32, which merges neighbours", NULL},
    [TO_LESSER] = {"outputs-swapped", "the gradient goes to the lesser operand", NULL},
    [OUTPUTS_SWAPPED] = {"outputs-swapped", "y1 and y2 are exchanged", NULL},
    [SUMS_IN_OWN_TYPE] = {"16-bit-accumulator", "a 16-bit accumulator: the sum is rounded after each term", NULL},
    [SUMS_IN_FLOAT16] = {"16-bit-accumulator", "a 16-bit accumulator: the sum is kept in float16", NULL},
    [SUMS_IN_BFLOAT16] = {"16-bit-accumulator", "a 16-bit accumulator: the sum is kept in bfloat16", NULL},
    [SUMS_IN_BINARY32] = {"integers-as-floats", "int32 gradients are summed in binary32", NULL},
    [SUM_SATURATES] = {"integer-saturation", "an int32 sum is held at the end of its range, and should wrap", NULL},
    [KEEPS_LAST_TERM] = {"sum-overwritten", "each term of a sum overwrites the one before", NULL},
};

/* Terms are added in order, into so many partial sums in turn; the last form is one sum in binary64. */
static const int lanes_of_form[] = {1, 4, 8, 16, 1};
enum { FORM_COUNT = G_N_ELEMENTS(lanes_of_form), FORM_BINARY64 = FORM_COUNT - 1 };

static double compared_value(opfuzz_dtype dtype, uint64_t bits, model_choice choice) {
    if (dtype_is_float(dtype)) {
        return flushed(dtype, model_widen(dtype, bits, choice), makes(choice, COMPARES_FLUSHED));
    }
    return makes(choice, COMPARES_BINARY32) ? (float)scalar_to_double(dtype, bits) : scalar_to_double(dtype, bits);
}

/* How much of the gradient goes to y1, or to y2. */
static double share_of(double x1, double x2, bool first, model_choice choice) {
    if (isnan(x1) || isnan(x2)) {
        bool to_first = makes(choice, NAN_TO_FIRST) || (makes(choice, NAN_LOSES) && !isnan(x1));
        return makes(choice, NAN_TO_BOTH) || (!makes(choice, NAN_TO_NEITHER) && first == to_first);
    }
    if (x1 != x2) {
        return first == ((x1 > x2) != makes(choice, TO_LESSER));
    }
    if (makes(choice, TIE_HALVED)) {
        return 0.5;
    }
    bool to_second = makes(choice, TIE_TO_SECOND) || (makes(choice, ZEROS_ORDERED) && signbit(x1) && !signbit(x2));
    return makes(choice, TIE_TO_BOTH) || (!makes(choice, TIE_TO_NEITHER) && first != to_second);
}

/* The device form's element. */
static uint64_t term_at(const op_case *c, const frame_walk *walk, int slot, model_choice choice) {
    opfuzz_dtype dtype = c->operands[slot].dtype;
    double x1 = compared_value(dtype, frame_walk_input(walk, c, MAXGRAD_X1), choice);
    double x2 = compared_value(dtype, frame_walk_input(walk, c, MAXGRAD_X2), choice);
    double share = share_of(x1, x2, (slot == MAXGRAD_Y1) != makes(choice, OUTPUTS_SWAPPED), choice);
    uint64_t bits = frame_walk_input(walk, c, MAXGRAD_GRADS);
    if (!dtype_is_float(dtype)) {
        return share == 1 ? bits : scalar_from_double(dtype, trunc(share * scalar_to_double(dtype, bits)));
    }
    if (share == 0 && !makes(choice, MULTIPLIES_BY_MASK)) {
        return 0;
    }
    double gradient = model_widen(dtype, bits, choice);
    if (isnan(gradient)) {
        bool quieted = share != 1 || (makes(choice, MULTIPLIES_BY_MASK) && choice.form > 0);
        uint64_t quiet_bit = UINT64_C(1) << (dtype_describe(dtype)->mantissa_bits - 1);
        return makes(choice, NAN_GRADIENT_ZEROED) ? 0 : bits | (quieted ? quiet_bit : 0);
    }
    /* x86 sets the sign of the NaN that Inf times zero gives. */
    uint64_t sign = isinf(gradient) && share == 0 && choice.form < 2 ? scalar_from_double(dtype, -0.0) : 0;
    return scalar_from_double(dtype, flushed(dtype, gradient * share, makes(choice, FLUSHES_RESULT))) | sign;
}

static double add_term(opfuzz_dtype dtype, double sum, double term, model_choice choice) {
    sum = makes(choice, KEEPS_LAST_TERM) ? term : sum + term;
    if (!dtype_is_float(dtype)) {
        sum = makes(choice, SUMS_IN_BINARY32) ? (float)sum : sum;
        return makes(choice, SUM_SATURATES) ? CLAMP(sum, INT32_MIN, INT32_MAX) : (int32_t)(int64_t)sum;
    }
    sum = choice.form == FORM_BINARY64 ? sum : model_binary32(sum, choice);
    if (makes(choice, SUMS_IN_FLOAT16) || makes(choice, SUMS_IN_BFLOAT16)) {
        return round_to(makes(choice, SUMS_IN_FLOAT16) ? OPFUZZ_FLOAT16 : OPFUZZ_BFLOAT16, sum, ROUND_EVEN);
    }
    return makes(choice, SUMS_IN_OWN_TYPE) && dtype_size(dtype) == 2 ? round_to(dtype, sum, ROUND_EVEN) : sum;
}

static void model_sums(op_case *c, int slot, model_choice choice) {
    operand *output = &c->operands[slot];
    opfuzz_dtype dtype = output->dtype;
    int64_t count = output->elements.count;
    int64_t lanes = makes(choice, KEEPS_LAST_TERM) ? 1 : lanes_of_form[choice.form];
    frame_walk walk;
    frame_walk_start(&walk, c);
    lanes = CLAMP(walk.left / MAX(count, 1), 1, lanes);
    g_autofree double *sums = g_new0(double, (size_t)(count * lanes));
    g_autofree uint8_t *turns = g_new0(uint8_t, (size_t)count);
    for (; walk.left > 0; frame_walk_next(&walk)) {
        int64_t index = walk.index[slot];
        double *sum = &sums[index * lanes + turns[index]++ % lanes];
        *sum = add_term(dtype, *sum, scalar_to_double(dtype, term_at(c, &walk, slot, choice)), choice);
    }
    for (int64_t index = 0; index < count; index++) {
        double total = sums[index * lanes];
        for (int64_t lane = 1; lane < lanes; lane++) {
            total = add_term(dtype, total, sums[index * lanes + lane], choice);
        }
        total = dtype_is_float(dtype) ? model_narrow(dtype, total, choice) : total;
        fill_set_value(&output->elements, index, scalar_from_double(dtype, total));
    }
}

static bool is_reduced(const op_case *c, int slot) {
    operand frame = case_frame(c);
    return !operand_same_shape(&c->operands[slot], &frame);
}

static void model(op_case *c, model_choice choice) {
    for (int slot = MAXGRAD_Y1; slot <= MAXGRAD_Y2; slot++) {
        frame_walk walk;
        if (op_output_enabled(c, slot) && is_reduced(c, slot)) {
            model_sums(c, slot, choice);
        } else if (op_output_enabled(c, slot)) {
            for (frame_walk_start(&walk, c); walk.left > 0; frame_walk_next(&walk)) {
                fill_set_value(&c->operands[slot].elements, walk.index[slot], term_at(c, &walk, slot, choice));
            }
        }
    }
}

/* The gradients become this output's terms, and its operand wins everywhere. */
static void restate(op_case *cell, int slot, mistake_set made) {
    operand terms = case_frame(cell);
    terms.dtype = cell->operands[MAXGRAD_GRADS].dtype;
    fill_reset(&terms.elements, FILL_CYCLE, terms.dtype, operand_count(&terms));
    frame_walk walk;
    for (frame_walk_start(&walk, cell); walk.left > 0; frame_walk_next(&walk)) {
        fill_set_value(&terms.elements, terms.elements.count - walk.left,
                       term_at(cell, &walk, slot, (model_choice){made, 0}));
    }
    fill_release(&cell->operands[MAXGRAD_GRADS].elements);
    cell->operands[MAXGRAD_GRADS] = terms;
    for (int input = MAXGRAD_X1; input <= MAXGRAD_X2; input++) {
        fill_set_constant(&cell->operands[input].elements, terms.dtype,
                          scalar_from_double(terms.dtype, (input == MAXGRAD_X1) == (slot == MAXGRAD_Y1)));
    }
}

/* The other output's recording may hold sums over terms that the cell lacks, so that output is switched off. */
static void isolate(op_case *to, const op_case *from, int slot, int64_t index) {
    window cell;
    cell_aligned(from, slot, index, &cell);
    cut_aligned(to, from, &cell);
    int other = MAXGRAD_Y1 + MAXGRAD_Y2 - slot;
    operand *output = &to->operands[other];
    if (output->elements.kind != FILL_NONE && is_reduced(from, other) &&
        !operand_same_shape(&from->operands[other], &from->operands[slot])) {
        to->attrs[other == MAXGRAD_Y1 ? MAXGRAD_GRAD_X : MAXGRAD_GRAD_Y].integer = 0;
        fill_reset(&output->elements, FILL_NONE, output->dtype, 0);
    }
}

/* What is wrong with one term is wrong with every kind of sum, so sums share a word. */
static const char *symptom(const op_case *cell, const mismatch *const first[CALL_MAX_OUTPUTS]) {
    const char *rule = cell->op->oracle->rules[first[first[0] == NULL]->rule];
    return g_str_has_suffix(rule, "-sum") ? "sum" : rule;
}

static void shape_probe(op_case *probe) {
    bool reduced[] = {is_reduced(probe, MAXGRAD_Y1), is_reduced(probe, MAXGRAD_Y2)};
    for (int slot = 0; slot < probe->op->operand_count; slot++) {
        bool single = slot == MAXGRAD_X1 || slot == MAXGRAD_X2 || (slot >= MAXGRAD_Y1 && reduced[slot - MAXGRAD_Y1]);
        operand_set_shape(&probe->operands[slot], 1, (int64_t[]){single || !(reduced[0] || reduced[1]) ? 1 : 3});
    }
}

const struct op_triage maximum_grad_triage = {
    .isolate = isolate,
    .symptom = symptom,
    .mistakes = mistakes,
    .mistake_count = MISTAKE_COUNT,
    .form_count = FORM_COUNT,
    .moves_nans = true,
    .model = model,
    .restate = restate,
    .shape_probe = shape_probe,
};
