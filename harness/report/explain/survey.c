#include "harness/report/explain/survey.h"

#include "harness/case/memory/view.h"
#include "harness/case/scalar.h"
#include "harness/judge/conventions.h"
#include "harness/judge/values.h"

#include <math.h>

/* MPFR confirms each failure, so marking has to end somewhere. */
enum { MOST_MARKS = 1 << 19, CHUNK = 2048 };

static bool mark_failure(void *context, const mismatch *found) {
    survey *self = context;
    output_survey *output = &self->outputs[found->output];
    marks_set(&output->failed, found->index);
    for (int i = 0; i < self->output_count; i++) {
        self->outputs[i].cut_short = output->failed.count >= self->most_marks;
    }
    return !output->cut_short;
}

static bool compute_reference(survey *self, GError **error) {
    if (self->computed == NULL) {
        self->computed = arena_create();
        if (!arena_place(self->computed, self->c, ARENA_BANDED, error)) {
            return false;
        }
        self->c->op->oracle->compute(self->workspace, arena_call(self->computed));
    }
    return true;
}

static bool survey_output(survey *self, int number, GError **error) {
    const oracle *truth = self->c->op->oracle;
    const op_call *call = arena_call(self->recorded);
    output_survey *output = &self->outputs[number];
    *output = (output_survey){.c = self->c,
                              .slot = self->c->op->input_count + number,
                              .view = call->outputs[number],
                              .count = truth->specified(call, number)};
    output->failed = marks_create(output->count);
    output->estimates = g_new(element_estimate, (size_t)output->count + 1);
    truth->estimate(self->workspace, call, number, output->estimates);
    if (!dtype_is_wide_float(output->view->dtype)) {
        if (!compute_reference(self, error)) {
            return false;
        }
        output->computed = arena_view(self->computed, output->slot);
    }
    return true;
}

survey *survey_create(const op_case *c, const judging_rules *rules, GError **error) {
    g_autoptr(survey) self = g_new0(survey, 1);
    self->c = c;
    self->rules = rules;
    self->most_marks = affordable_mismatches(c, MOST_MARKS);
    self->workspace = oracle_workspace_create();
    self->recorded = arena_create();
    self->output_count = c->op->operand_count - c->op->input_count;
    if (!arena_place(self->recorded, c, ARENA_RECORDED, error)) {
        return NULL;
    }
    const char *broken_rule = "";
    if (c->op->oracle->validate(arena_call(self->recorded), &broken_rule) != OPFUZZ_OK) {
        fail(error, STATUS_BAD_INPUT, "an invalid call has no results to judge: %s", broken_rule);
        return NULL;
    }
    for (int number = 0; number < self->output_count; number++) {
        if (!survey_output(self, number, error)) {
            return NULL;
        }
    }
    judging_tally tally;
    conventions_judge(self->workspace, c, arena_call(self->recorded), rules, mark_failure, self, &tally);
    return g_steal_pointer(&self);
}

void survey_destroy(survey *self) {
    for (int number = 0; number < self->output_count; number++) {
        g_free(self->outputs[number].estimates);
        marks_release(&self->outputs[number].failed);
    }
    g_clear_pointer(&self->computed, arena_destroy);
    arena_destroy(self->recorded);
    oracle_workspace_destroy(self->workspace);
    g_free(self);
}

static double ulps_between(const dtype_info *info, double got, double exact) {
    if (info->family == DTYPE_POWER_OF_TWO) {
        return fabs(log2(got / exact));
    }
    if (info->family != DTYPE_FLOAT) {
        return fabs(got - exact);
    }
    int exponent = exact == 0 ? 1 - info->bias : MAX(ilogb(exact), 1 - info->bias);
    return ldexp(fabs(got - exact), info->mantissa_bits - exponent);
}

static surveyed_element survey_element(const output_survey *output, int64_t index, uint64_t got, uint64_t computed) {
    opfuzz_dtype dtype = output->view->dtype;
    double exact = output->estimates[index].exact;
    uint64_t rounded = output->computed != NULL ? computed : scalar_from_double(dtype, exact);
    surveyed_element element = {
        .index = index,
        .failed = is_marked(&output->failed, index),
        .identical = got == rounded || (scalar_is_nan(dtype, got) && scalar_is_nan(dtype, rounded)),
        .got = scalar_to_double(dtype, got),
        .input_magnitude = output->estimates[index].input_magnitude,
    };
    element.rounded = got == rounded ? element.got : scalar_to_double(dtype, rounded);
    element.reference = output->computed != NULL || !isfinite(element.rounded) ? element.rounded : exact;
    if (isfinite(element.got) && isfinite(element.reference)) {
        element.ulps = ulps_between(dtype_describe(dtype), element.got, element.reference);
    } else {
        element.ulps = element.identical ? 0 : INFINITY;
    }
    return element;
}

void survey_visit(const output_survey *output, void (*visit)(void *context, const surveyed_element *element),
                  void *context) {
    int width = dtype_size(output->view->dtype);
    uint64_t got[CHUNK];
    uint64_t computed[CHUNK] = {0};
    for (int64_t first = 0; first < output->count; first += CHUNK) {
        int64_t length = MIN(CHUNK, output->count - first);
        view_read(output->view, first, length, got);
        if (output->computed != NULL) {
            view_read(output->computed, first, length, computed);
        }
        for (int64_t i = 0; i < length; i++) {
            surveyed_element element =
                survey_element(output, first + i, bits_load(got, width, i), bits_load(computed, width, i));
            visit(context, &element);
        }
    }
}
