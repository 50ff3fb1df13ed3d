#include "harness/run/extent/probe.h"

#include "harness/case/limits.h"
#include "harness/case/validity.h"
#include "harness/judge/key.h"

enum { MOST_RESTARTS = 160, MOST_FAILED_WORK = 1 << 23 };
enum { LARGEST_ATTR_TRIED = 48, SMALL_ERROR_ULP = 64, USUAL_WORK = 1 << 15 };

char *key_within_scope(const char *key) {
    GString *text = g_string_new(key);
    g_string_replace(text, OUTSIDE_SCOPE, "", 1);
    return g_string_free(text, FALSE);
}

bool extent_can_be_measured(const check_settings *settings, const finding *found) {
    if (found->kind == KIND_CRASH) {
        return !has_external_target(settings);
    }
    return found->kind != KIND_NONDETERMINISTIC &&
           (found->kind <= KIND_UNDEFINED_BEHAVIOUR || found->kind == KIND_EXCEPTION);
}

double bound_above(double seen, double margin) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.1e", seen * margin), NULL);
}

op_case *probe_draft(extent_probe *self) {
    case_copy(&self->changed, self->c);
    return &self->changed;
}

bool probe_is_spent(const extent_probe *self) {
    return self->error != NULL || self->restarts > MOST_RESTARTS || self->failed_work > MOST_FAILED_WORK;
}

bool is_keyed_by_symptom(const op_descriptor *op, const finding *found) {
    bool has_cause = g_str_has_prefix(found->detail, "needs-") || op_has_mistake(op, found->detail);
    return found->kind == KIND_WRONG_VALUE && !has_cause;
}

static void note_samples(extent_probe *self, const op_case *c, const finding *found) {
    g_auto(finding_place) place = {0};
    for (int i = 0; place_at_sample(&place, c, found, i); i++) {
        for (condition_subject subject = ON_INDEX; subject < SUBJECT_COUNT; subject++) {
            double value = place_measure(&place, subject);
            self->most[subject] = isnan(value) ? INFINITY : fmax(self->most[subject], value);
        }
    }
}

static bool can_send(const extent_probe *self, const op_case *c) {
    return case_check_size(c, session_settings(self->checking)->memory_limit, NULL) && case_check_overlap(c, NULL) &&
           case_broken_rule(c) == NULL;
}

probe_result probe_send(extent_probe *self) {
    op_case *c = &self->changed;
    check_request request = {.skip_targets = ~(UINT32_C(1) << self->found->target)};
    if (!can_send(self, c)) {
        case_infer_outputs(c);
    }
    if (probe_is_spent(self) || !can_send(self, c) || case_work(c) / 4 > MAX(case_work(self->c), USUAL_WORK / 4) ||
        !search_admits(self->search, c) ||
        !session_check(self->checking, c, &request, &self->result, NULL, &self->error) ||
        self->result.outcome == OUTCOME_SKIP) {
        return PROBE_UNSENT;
    }
    self->restarts += self->result.fatal_targets != 0;
    self->failed_work += self->result.outcome == OUTCOME_FAIL ? case_work(c) : 0;
    self->listener(self->context, c, &self->result);
    g_autofree char *wanted = key_within_scope(self->found->key);
    bool fails = false;
    for (const finding *found = self->result.findings; found < self->result.findings + self->result.finding_count;
         found++) {
        g_autofree char *key = key_within_scope(found->key);
        if (g_str_equal(key, wanted)) {
            note_samples(self, c, found);
        }
        fails = fails || g_str_equal(key, wanted) ||
                (is_keyed_by_symptom(c->op, found) && is_keyed_by_symptom(c->op, self->found));
    }
    return fails ? PROBE_FAILS : PROBE_PASSES;
}

void probe_add_range(extent_probe *self, condition_subject subject, double low, double high) {
    condition limit = {.subject = subject};
    condition_add_range(&limit, low, high);
    g_array_append_val(self->scope, limit);
}

static void add_word(extent_probe *self, condition_subject subject, const char *word) {
    condition limit = {.subject = subject};
    condition_add_word(&limit, word);
    g_array_append_val(self->scope, limit);
}

static void measure_attr(extent_probe *self, int attr) {
    const attr_spec *spec = &self->c->op->attrs[attr];
    condition limit = {.subject = ON_ATTR, .name = g_intern_string(spec->name)};
    bool matters = false;
    condition_add_attr(&limit, self->c);
    for (int64_t value = 0; value <= LARGEST_ATTR_TRIED; value++) {
        bool exists = spec->type == ATTR_INTEGER || attr_choice_name(spec, value) != NULL;
        probe_draft(self)->attrs[attr].integer = value;
        probe_result result = exists && attr_holds(spec, value) ? probe_send(self) : PROBE_UNSENT;
        matters = matters || result == PROBE_PASSES;
        if (result == PROBE_FAILS) {
            condition_add_attr(&limit, &self->changed);
        }
    }
    if (matters && !probe_is_spent(self)) {
        g_array_append_val(self->scope, limit);
    }
}

/* Shrinking has dropped every layout that the fault does not need. What is left to ask is whether it needs none. */
static void measure_layout(extent_probe *self) {
    static const char *const needs[] = {"strided", "offset", "broadcast"};
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        if (case_has_layout(self->c, needs[i])) {
            add_word(self, ON_LAYOUT, needs[i]);
        }
    }
    op_case *c = probe_draft(self);
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        for (int axis = 0; axis < c->operands[slot].rank; axis++) {
            c->operands[slot].strides[axis] *= 2;
        }
    }
    if (case_has_layout(self->c, "contiguous") && case_has_layout(c, "strided") && probe_send(self) == PROBE_PASSES) {
        add_word(self, ON_LAYOUT, "contiguous");
    }
}

/* An error of many ulp may still be small beside ordinary results, as where a difference cancels. A known mistake's
 * error grows with the result, and its key confines it already. */
static void bound_errors(extent_probe *self) {
    double ulps = self->most[ON_ERROR_ULP];
    double absolute = bound_above(self->most[ON_ERROR_ABS], 16);
    if (isfinite(ulps)) {
        probe_add_range(self, ON_ERROR_ULP, -INFINITY, bound_above(ulps + 2, 1.5));
    }
    if (isfinite(ulps) && ulps > SMALL_ERROR_ULP && absolute < 1 && is_keyed_by_symptom(self->c->op, self->found)) {
        probe_add_range(self, ON_ERROR_ABS, -INFINITY, absolute);
    }
}

/* An error of a few ulp comes and goes with the values, so it may seem to stop at some long size, or to skip some. */
static void drop_chance_sizes(extent_probe *self) {
    enum { LONG_SIZE = 256, FEW_RANGES = 4 };
    for (guint i = self->scope->len; self->most[ON_ERROR_ULP] <= SMALL_ERROR_ULP && i-- > 0;) {
        condition *limit = &g_array_index(self->scope, condition, i);
        if (limit->subject < ON_ELEMENTS || limit->subject > ON_ROW_LENGTH) {
            continue;
        }
        number_range *last = &limit->ranges[limit->range_count - 1];
        if (limit->range_count > FEW_RANGES) {
            g_array_remove_index(self->scope, i);
        } else if (last->low < LONG_SIZE && last->high >= LONG_SIZE) {
            last->high = INFINITY;
        }
    }
}

static void measure_all(extent_probe *self) {
    const op_case *c = self->c;
    add_word(self, ON_DTYPE, dtype_name(c->operands[0].dtype));
    measure_layout(self);
    for (int attr = 0; attr < c->op->attr_count; attr++) {
        if (!c->op->attrs[attr].is_axis && c->op->attrs[attr].type != ATTR_REAL) {
            measure_attr(self, attr);
        }
    }
    measure_sizes(self);
    measure_values(self);
    bound_errors(self);
    drop_chance_sizes(self);
}

GArray *extent_measure(extent_probe *self, GError **error) {
    g_autoptr(GArray) scope = g_array_new(FALSE, FALSE, sizeof(condition));
    g_auto(finding_place) place = {0};
    self->scope = scope;
    note_samples(self, self->c, self->found);
    place_at_sample(&place, self->c, self->found, 0);
    /* An offset that wraps reads whatever lies there, so which values and sizes then fail is chance. */
    bool far = case_has_layout(self->c, "far");
    if (far) {
        add_word(self, ON_LAYOUT, "far");
    }
    if (case_broken_rule(self->c) != NULL || place_measure(&place, ON_ELEMENTS) == 0) {
        if (place_measure(&place, ON_ELEMENTS) <= 1) {
            probe_add_range(self, ON_ELEMENTS, 0, place_measure(&place, ON_ELEMENTS));
        }
    } else if (!far && extent_can_be_measured(session_settings(self->checking), self->found)) {
        measure_all(self);
    }
    for (int sample = 0; place_at_sample(&place, self->c, self->found, sample); sample++) {
        for (guint i = scope->len; i-- > 0;) {
            if (!condition_holds(&g_array_index(scope, condition, i), &place)) {
                g_array_remove_index(scope, i);
            }
        }
    }
    case_release(&self->changed);
    if (self->error != NULL) {
        g_propagate_error(error, self->error);
        return NULL;
    }
    return g_steal_pointer(&scope);
}
