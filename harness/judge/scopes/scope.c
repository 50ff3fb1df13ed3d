#include "harness/judge/scopes/scope.h"

#include "harness/judge/causes/finder.h"

#include <sys/stat.h>

/* Of a giant input, only so many elements are looked at. */
enum { MOST_ELEMENTS_READ = 1 << 26 };

void place_at_element(finding_place *self, const op_case *c, int slot, finding_sample element) {
    self->c = c;
    self->slot = slot;
    self->element = element;
    self->has_values = true;
    self->cell_is_set = false;
}

bool place_at_sample(finding_place *self, const op_case *c, const finding *found, int sample) {
    if (sample >= MAX(found->sample_count, 1)) {
        return false;
    }
    self->work = 0;
    place_at_element(self, c, finding_is_of_element(found) ? found->slot : -1,
                     found->sample_count > 0 ? found->samples[sample] : (finding_sample){.index = found->index});
    self->has_values = found->sample_count > 0;
    return true;
}

void place_release(finding_place *self) {
    case_release(&self->cell);
}

static double measure_error(const finding_place *self, condition_subject subject) {
    if (!self->has_values) {
        return INFINITY;
    }
    opfuzz_dtype dtype = self->c->operands[self->slot].dtype;
    uint64_t got = self->element.got;
    uint64_t wanted = self->element.wanted;
    double distance = fabs(scalar_to_double(dtype, got) - scalar_to_double(dtype, wanted));
    if (isnan(distance)) {
        return INFINITY;
    }
    return subject == ON_ERROR_ABS
               ? distance
               : (double)fabsl((long double)scalar_ordinal(dtype, got) - scalar_ordinal(dtype, wanted));
}

double place_measure(const finding_place *self, condition_subject subject) {
    if (subject >= ON_ERROR_ULP) {
        return measure_error(self, subject);
    }
    if (subject >= ON_INDEX && self->slot < 0) {
        return NAN;
    }
    operand frame = subject < ON_INDEX ? case_frame(self->c) : self->c->operands[self->slot];
    int64_t count = operand_count(&frame);
    int64_t row = frame.rank > 0 ? frame.shape[frame.rank - 1] : 1;
    int64_t index = self->element.index;
    const int64_t measures[SUBJECT_COUNT] = {
        [ON_RANK] = frame.rank,
        [ON_ELEMENTS] = count,
        [ON_ROWS] = count / MAX(row, 1),
        [ON_ROW_LENGTH] = row,
        [ON_INDEX] = index,
        [ON_FROM_END] = count - 1 - index,
        [ON_COLUMN] = index % MAX(row, 1),
        [ON_FROM_ROW_END] = row - 1 - index % MAX(row, 1),
    };
    return (double)measures[subject];
}

bool case_has_layout(const op_case *c, const char *word) {
    operand frame = case_frame(c);
    bool strided = false;
    bool offset = false;
    bool broadcast = false;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        if (!tensor->absent) {
            strided = strided || !operand_is_dense(tensor);
            offset = offset || tensor->offset != 0;
            broadcast = broadcast || (slot < c->op->input_count && !c->op->operands[slot].optional &&
                                      operand_count(tensor) < operand_count(&frame));
        }
    }
    return g_str_equal(word, "far")         ? case_has_far_offsets(c)
           : g_str_equal(word, "offset")    ? offset
           : g_str_equal(word, "broadcast") ? broadcast
                                            : strided == g_str_equal(word, "strided");
}

static bool has_value(const condition *self, opfuzz_dtype dtype, uint64_t bits) {
    double value = scalar_to_double(dtype, bits);
    if (!isfinite(value)) {
        return isnan(value) ? condition_has_word(self, "nan") : condition_has_number(self, value, false);
    }
    return condition_has_number(self, value, dtype_is_float(dtype) && dtype != OPFUZZ_FLOAT64) ||
           condition_has_word(self, "finite") ||
           condition_has_word(self, value == 0  ? "zero"
                                    : value < 0 ? "negative"
                                                : "positive") ||
           (dtype_is_float(dtype) && flushed(dtype, value, true) != value && condition_has_word(self, "subnormal"));
}

static bool input_holds(const condition *self, finding_place *place) {
    if (place->slot >= 0 && !place->cell_is_set) {
        case_isolate(&place->cell, place->c, place->slot, place->element.index);
        place->cell_is_set = true;
        place->work += case_work(&place->cell);
    }
    const op_case *c = place->slot >= 0 ? &place->cell : place->c;
    for (int slot = 0; slot < c->op->input_count; slot++) {
        const operand *input = &c->operands[slot];
        int64_t count = g_str_equal(c->op->operands[slot].name, self->name) ? operand_stored_count(input) : 0;
        for (int64_t i = 0; i < MIN(count, MOST_ELEMENTS_READ); i++) {
            if (has_value(self, input->dtype, fill_element(&input->elements, input->dtype, i)) != self->every) {
                return !self->every;
            }
        }
    }
    return self->every;
}

bool condition_add_attr(condition *self, const op_case *c) {
    int attr = op_attr_named(c->op, self->name);
    int64_t value = c->attrs[attr].integer;
    const char *choice = attr_choice_name(&c->op->attrs[attr], value);
    /* A formula's choice may be any text, so its position stands in for one that would not read back. */
    return choice != NULL && g_regex_match_simple("^(?!inf|nan)[A-Za-z_][\\w-]*\\z", choice, G_REGEX_CASELESS, 0)
               ? condition_add_word(self, choice)
               : condition_add_range(self, (double)value, (double)value);
}

static bool attr_is_listed(const condition *self, const op_case *c) {
    int attr = op_attr_named(c->op, self->name);
    if (attr < 0) {
        return false;
    }
    bool real = c->op->attrs[attr].type == ATTR_REAL;
    const char *choice = attr_choice_name(&c->op->attrs[attr], c->attrs[attr].integer);
    return (choice != NULL && condition_has_word(self, choice)) ||
           condition_has_number(self, real ? c->attrs[attr].real : (double)c->attrs[attr].integer, real);
}

bool condition_holds(const condition *self, finding_place *place) {
    const op_case *c = place->c;
    switch (self->subject) {
    case ON_DTYPE:
        return !c->operands[0].absent && condition_has_word(self, dtype_name(c->operands[0].dtype));
    case ON_ATTR:
        return attr_is_listed(self, c);
    case ON_INPUT:
        return input_holds(self, place);
    case ON_LAYOUT:
        for (int i = 0; i < self->word_count; i++) {
            if (case_has_layout(c, self->words[i])) {
                return true;
            }
        }
        return false;
    default: {
        double value = place_measure(place, self->subject);
        return condition_has_number(self, self->modulus != 0 ? fmod(value, self->modulus) : value, false);
    }
    }
}

bool scope_holds(const GArray *scope, finding_place *place) {
    guint held = 0;
    while (held < scope->len && condition_holds(&g_array_index(scope, condition, held), place)) {
        held++;
    }
    return held == scope->len;
}

bool scopes_cover(const GPtrArray *scopes, finding_place *place) {
    for (guint i = 0; i < scopes->len; i++) {
        if (scope_holds(scopes->pdata[i], place)) {
            return true;
        }
    }
    return false;
}

char *scope_format(const char *key, const GArray *scope) {
    GString *line = g_string_new(key);
    for (guint i = 0; i < scope->len; i++) {
        g_autofree char *text = condition_format(&g_array_index(scope, condition, i));
        g_string_append_printf(line, "\t%s", text);
    }
    return g_string_free(g_string_append_c(line, '\n'), FALSE);
}

static GHashTable *parse_scopes(const char *text) {
    GHashTable *by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL && **line != '\0'; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, "\t", -1);
        GArray *scope = g_array_new(FALSE, TRUE, sizeof(condition));
        g_array_set_size(scope, g_strv_length(parts) - 1);
        for (guint i = 0; i < scope->len; i++) {
            condition_parse(parts[i + 1], &g_array_index(scope, condition, i), NULL);
        }
        if (!g_hash_table_contains(by_key, parts[0])) {
            g_hash_table_insert(by_key, g_strdup(parts[0]),
                                g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref));
        }
        g_ptr_array_add(g_hash_table_lookup(by_key, parts[0]), scope);
    }
    return by_key;
}

GPtrArray *scopes_of(const check_settings *settings, const char *key) {
    static GMutex lock;
    static GHashTable *by_key;
    static struct stat loaded;
    if (settings->scopes[0] == '\0') {
        return NULL;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_autofree char *text = NULL;
    struct stat now;
    bool found = stat(settings->scopes, &now) == 0;
    if (!found || now.st_ino != loaded.st_ino || now.st_size != loaded.st_size) {
        if (!found || !g_file_get_contents(settings->scopes, &text, NULL, NULL)) {
            return g_ptr_array_new(); /* which covers nothing, so that no fault is hidden */
        }
        g_clear_pointer(&by_key, g_hash_table_unref);
        by_key = parse_scopes(text);
        loaded = now;
    }
    GPtrArray *scopes = g_hash_table_lookup(by_key, key);
    return scopes != NULL ? g_ptr_array_ref(scopes) : NULL;
}
