/* A domain as the user writes it. */
#include "harness/base/error.h"
#include "harness/base/names.h"
#include "harness/base/spaces.h"
#include "harness/case/domain.h"
#include "harness/case/scalar.h"

static bool copy_word(char word[DOMAIN_NAME_SIZE], char *text) {
    return g_strlcpy(word, spaces_trim(text), DOMAIN_NAME_SIZE) < DOMAIN_NAME_SIZE && word[0] != '\0';
}

bool domain_add_attr(call_domain *domain, const char *text, GError **error) {
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    char name[DOMAIN_NAME_SIZE];
    bool well = g_strv_length(sides) == 2 && copy_word(name, sides[0]) && sides[1][0] != '\0';
    int place = 0;
    while (well && place < domain->attr_count && !g_str_equal(domain->attrs[place].name, name)) {
        place++;
    }
    g_auto(GStrv) values = g_strsplit(well ? sides[1] : "", ",", -1);
    for (char **value = values; well && *value != NULL; value++) {
        if (place == DOMAIN_MAX_LIMITS || domain->attrs[place].count == DOMAIN_MAX_VALUES) {
            return fail(error, STATUS_BAD_INPUT, "--attr %s: at most %d attributes, with %d values each", text,
                        DOMAIN_MAX_LIMITS, DOMAIN_MAX_VALUES);
        }
        attr_limit *limit = &domain->attrs[place];
        domain->attr_count = MAX(domain->attr_count, place + 1);
        well = copy_word(limit->name, name) && copy_word(limit->values[limit->count++], *value);
    }
    return well || fail(error, STATUS_BAD_INPUT, "--attr %s: expected NAME=V,..., such as swiglu_mode=2,3", text);
}

/* An end that is left out keeps its value. */
static bool read_end(char *text, double *value) {
    return spaces_trim(text)[0] == '\0' || parse_number(text, value);
}

bool domain_add_range(call_domain *domain, const char *text, GError **error) {
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    g_auto(GStrv) ends = g_strsplit(g_strv_length(sides) == 2 ? sides[1] : "", ":", -1);
    range_limit limit = {.low = -INFINITY, .high = INFINITY};
    if (g_strv_length(ends) != 2 || !copy_word(limit.name, sides[0]) || !read_end(ends[0], &limit.low) ||
        !read_end(ends[1], &limit.high) || !(limit.low <= limit.high)) {
        return fail(error, STATUS_BAD_INPUT,
                    "--range %s: expected NAME=LO:HI with LO no more than HI, such as y=-0.5:8", text);
    }
    if (domain->range_count == DOMAIN_MAX_LIMITS) {
        return fail(error, STATUS_BAD_INPUT, "--range %s: at most %d ranges", text, DOMAIN_MAX_LIMITS);
    }
    domain->ranges[domain->range_count++] = limit;
    return true;
}

static bool check_name(const char *name, bool of_input, op_set ops, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const op_descriptor *op = NULL; op_set_next(ops, &op);) {
        for (int i = 0; i < (of_input ? op->input_count : op->attr_count); i++) {
            const char *own = of_input ? op->operands[i].name : op->attrs[i].name;
            if (!g_ptr_array_find_with_equal_func(names, own, g_str_equal, NULL)) {
                g_ptr_array_add(names, (void *)own);
            }
        }
    }
    g_ptr_array_add(names, NULL);
    const char *const *known = (const char *const *)names->pdata;
    g_autofree char *hint = known[0] != NULL ? names_suggest(name, known) : g_strdup("they have none");
    return g_strv_contains(known, name) ||
           fail(error, STATUS_BAD_INPUT, "--%s %s: no selected operator has such an %s; %s",
                of_input ? "range" : "attr", name, of_input ? "input" : "attribute", hint);
}

static bool check_value(const attr_limit *limit, int which, op_set ops, GError **error) {
    call_domain alone = {.attr_count = 1, .attrs = {*limit}};
    alone.attrs[0].count = 1;
    memcpy(alone.attrs[0].values[0], limit->values[which], DOMAIN_NAME_SIZE);
    attr_value values[DOMAIN_MAX_VALUES];
    for (const op_descriptor *op = NULL; op_set_next(ops, &op);) {
        for (int i = 0; i < op->attr_count; i++) {
            if (domain_attr_values(&alone, &op->attrs[i], values) > 0) {
                return true;
            }
        }
    }
    return fail(error, STATUS_BAD_INPUT, "--attr %s: \"%s\" is no value of its type; `opfuzz ops` lists the attributes",
                limit->name, limit->values[which]);
}

bool domain_check_names(const call_domain *domain, op_set ops, GError **error) {
    bool well = true;
    for (const attr_limit *limit = domain->attrs; limit < domain->attrs + domain->attr_count; limit++) {
        well = well && check_name(limit->name, false, ops, error);
        for (int i = 0; i < limit->count; i++) {
            well = well && check_value(limit, i, ops, error);
        }
    }
    for (int i = 0; i < domain->range_count; i++) {
        well = well && check_name(domain->ranges[i].name, true, ops, error);
    }
    return well;
}

static void append_option(GString *line, const char *option, GString *value) {
    g_autofree char *word = shell_word(value->str);
    g_string_append_printf(line, " --%s %s", option, word);
}

void domain_format_options(const call_domain *domain, GString *line) {
    g_autoptr(GString) value = g_string_new("");
    for (const attr_limit *limit = domain->attrs; limit < domain->attrs + domain->attr_count; limit++) {
        g_string_assign(value, limit->name);
        for (int i = 0; i < limit->count; i++) {
            g_string_append_printf(value, "%c%s", i == 0 ? '=' : ',', limit->values[i]);
        }
        append_option(line, "attr", value);
    }
    for (const range_limit *limit = domain->ranges; limit < domain->ranges + domain->range_count; limit++) {
        g_string_printf(value, "%s=%s:%s", limit->name,
                        scalar_format(OPFUZZ_FLOAT64, scalar_from_double(OPFUZZ_FLOAT64, limit->low)).text,
                        scalar_format(OPFUZZ_FLOAT64, scalar_from_double(OPFUZZ_FLOAT64, limit->high)).text);
        append_option(line, "range", value);
    }
    g_string_append(line, domain->finite ? " --finite" : "");
}
