#include "harness/judge/scopes/condition.h"

#include "harness/base/names.h"
#include "harness/base/spaces.h"
#include "harness/case/scalar.h"

static const char *const subjects[SUBJECT_COUNT + 1] = {
    "dtype", "attr",     "layout", "input",        "rank",      "elements",  "rows", "row-length",
    "index", "from-end", "column", "from-row-end", "error-ulp", "error-abs", NULL};

bool condition_has_word(const condition *self, const char *word) {
    for (int i = 0; i < self->word_count; i++) {
        if (g_str_equal(self->words[i], word)) {
            return true;
        }
    }
    return false;
}

bool condition_has_number(const condition *self, double value, bool single) {
    for (const number_range *range = self->ranges; range < self->ranges + self->range_count; range++) {
        /* A finite end must not round to infinity, nor a small one to zero. */
        bool rounds = single && isfinite(value) && value != 0;
        if (value >= (rounds ? (float)range->low : range->low) &&
            value <= (rounds ? (float)range->high : range->high)) {
            return true;
        }
    }
    return false;
}

bool condition_add_word(condition *self, const char *word) {
    if (!condition_has_word(self, word) && self->word_count < CONDITION_MAX_WORDS) {
        self->words[self->word_count++] = g_intern_string(word);
    }
    return condition_has_word(self, word);
}

bool condition_add_range(condition *self, double low, double high) {
    number_range *ranges = self->ranges;
    int first = 0;
    while (first < self->range_count && ranges[first].high < low) {
        first++;
    }
    int end = first;
    for (; end < self->range_count && ranges[end].low <= high; end++) {
        low = fmin(low, ranges[end].low);
        high = fmax(high, ranges[end].high);
    }
    if (end == first && self->range_count == CONDITION_MAX_RANGES) {
        return false;
    }
    memmove(&ranges[first + 1], &ranges[end], (size_t)(self->range_count - end) * sizeof *ranges);
    ranges[first] = (number_range){low + 0.0, high + 0.0};
    self->range_count += 1 - (end - first);
    return true;
}

/* Fails with a suggestion unless `word` is one of `names`. */
static bool find_word(const char *word, const char *const *names, int *place, GError **error) {
    for (*place = 0; names[*place] != NULL; (*place)++) {
        if (names_match(word, names[*place])) {
            return true;
        }
    }
    return fail_suggesting(error, word, names, "unknown word \"%s\"", word);
}

static bool check_room(bool added, GError **error) {
    return added || fail(error, STATUS_BAD_INPUT, "more than %d values on one line", CONDITION_MAX_RANGES);
}

static bool read_word(condition *self, const char *word, GError **error) {
    static const char *const layouts[] = {"contiguous", "strided", "far", "offset", "broadcast", NULL};
    static const char *const classes[] = {"nan", "subnormal", "zero", "positive", "negative", "finite", NULL};
    opfuzz_dtype dtype = 0;
    int place = 0;
    switch (self->subject) {
    case ON_DTYPE:
        return dtype_parse(word, &dtype, error) && condition_add_word(self, dtype_name(dtype));
    case ON_LAYOUT:
        return find_word(word, layouts, &place, error) && condition_add_word(self, layouts[place]);
    case ON_INPUT:
        return find_word(word, classes, &place, error) && condition_add_word(self, classes[place]);
    case ON_ATTR:
        return check_room(condition_add_word(self, word), error);
    default:
        return fail(error, STATUS_BAD_INPUT, "expected a number, \"A to B\" or \"up to B\", not \"%s\"", word);
    }
}

static bool read_item(condition *self, const char *item, GError **error) {
    g_auto(GStrv) ends = g_regex_split_simple("\\s+to\\s+", item, 0, 0);
    guint count = g_strv_length(ends);
    double low = -INFINITY;
    double high = 0;
    bool numeric = self->subject != ON_DTYPE && self->subject != ON_LAYOUT && (count == 1 || count == 2) &&
                   ((count == 2 && g_str_equal(ends[0], "up")) || parse_number(ends[0], &low)) &&
                   parse_number(ends[count - 1], &high);
    if (!numeric) {
        return read_word(self, item, error);
    }
    return (low <= high || fail(error, STATUS_BAD_INPUT, "\"%s\" is empty; the lower end comes first", item)) &&
           check_room(condition_add_range(self, low, high), error);
}

bool condition_parse(const char *line, condition *self, GError **error) {
    g_autofree char *word = spaces_trim(g_utf8_make_valid(line, -1));
    char *rest = spaces_split(word);
    char *modulus = strchr(word, '%');
    gint64 number = 0;
    int place = 0;
    if (modulus != NULL) {
        *modulus++ = '\0';
    }
    if (!find_word(word, subjects, &place, error)) {
        return false;
    }
    if (modulus != NULL && (place < ON_RANK || place >= ON_ERROR_ULP ||
                            !g_ascii_string_to_signed(modulus, 10, 2, INT32_MAX, &number, NULL))) {
        return fail(error, STATUS_BAD_INPUT, "%%N takes a size or a position, and a whole N above 1");
    }
    *self = (condition){.subject = (condition_subject)place, .modulus = (int)number};
    if (place == ON_INPUT || place == ON_ATTR) {
        char *name = rest;
        rest = spaces_split(name);
        self->name = g_intern_string(name);
    }
    self->every = place == ON_INPUT && g_str_has_prefix(rest, "all") && g_ascii_isspace(rest[strlen("all")]);
    rest += self->every ? strlen("all") : 0;
    g_auto(GStrv) items = g_strsplit(rest, ",", -1);
    for (char **item = items; *item != NULL; item++) {
        if (!read_item(self, spaces_trim(*item), error)) {
            return false;
        }
    }
    return items[0] != NULL || fail(error, STATUS_BAD_INPUT, "\"%s\" needs values after it", word);
}

static void append_number(GString *text, const condition *self, double value) {
    if (fabs(value) < 1e15 && value == rint(value)) {
        g_string_append_printf(text, "%.0f", value);
        return;
    }
    opfuzz_dtype dtype = self->single ? OPFUZZ_FLOAT32 : OPFUZZ_FLOAT64;
    g_string_append(text, scalar_format(dtype, scalar_from_double(dtype, value)).text);
}

char *condition_format(const condition *self) {
    GString *text = g_string_new(subjects[self->subject]);
    if (self->modulus != 0) {
        g_string_append_printf(text, "%%%d", self->modulus);
    }
    if (self->name != NULL) {
        g_string_append_printf(text, " %s%s", self->name, self->every ? " all" : "");
    }
    const char *separator = " ";
    for (int i = 0; i < self->word_count; i++, separator = ", ") {
        g_string_append_printf(text, "%s%s", separator, self->words[i]);
    }
    for (const number_range *range = self->ranges; range < self->ranges + self->range_count;
         range++, separator = ", ") {
        g_string_append(text, separator);
        if (isinf(range->low) && range->low < range->high && self->subject != ON_INPUT) {
            g_string_append(text, "up to ");
        } else if (range->low < range->high) {
            append_number(text, self, range->low);
            g_string_append(text, " to ");
        }
        append_number(text, self, range->high);
    }
    return g_string_free(text, FALSE);
}
