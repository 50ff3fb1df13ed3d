#include "harness/case/allowances.h"

#include "harness/base/names.h"
#include "harness/base/spaces.h"
#include "oracles/formula/graph.h"

#include <math.h>

/* The oracles know the first. The harness applies the rest, which are the conventions. */
static const char *const names[] = {
    "flush-subnormals",
    "write-padding",
    "zero-sign-lost",
    "zeros-ordered",
    "saturation",
    "integer-saturation",
    "nan-y-beats-zero-x",
    "zero-x-not-special",
    "zero-x-keeps-sign",
    "tie-halved",
    "nan-to-x1",
    "nan-to-both",
    "multiplied-by-mask",
    "first-index-for-last",
    "first-nan-for-last",
    "nan-rewritten",
    NULL,
};

uint32_t convention_bit(const char *name) {
    for (int i = 1; names[i] != NULL; i++) {
        if (names_match(name, names[i])) {
            return 1U << i;
        }
    }
    return 0;
}

const char *allowance_in_message(const char *message) {
    for (int i = 0; names[i] != NULL; i++) {
        g_autofree char *hint = g_strdup_printf(" --allow %s accepts it", names[i]);
        if (g_str_has_suffix(message, hint)) {
            return names[i];
        }
    }
    return NULL;
}

/* abs:E, FUNCTION:ulp=N or FUNCTION:abs=E. */
static bool parse_bound(const char *word, judging_rules *rules, GError **error) {
    g_auto(GStrv) parts = g_strsplit_set(word, ":=", -1);
    guint count = g_strv_length(parts);
    int function = count == 3 ? formula_function_named(parts[0]) : -1;
    if (count == 3 && function < 0) {
        const char *functions[MATH_FUNCTIONS + 1] = {NULL};
        for (int i = 0; i < MATH_FUNCTIONS; i++) {
            functions[i] = formula_op_name(STEP_SQRT + i);
        }
        return fail_suggesting(error, parts[0], functions, "--allow %s: unknown function", word);
    }
    bool absolute = g_str_equal(parts[count - 2], "abs");
    double bound = 0;
    if (count > 3 || !(absolute || (count == 3 && g_str_equal(parts[1], "ulp"))) ||
        !parse_number(parts[count - 1], &bound) || !isfinite(bound) || bound < 0) {
        return fail(error, STATUS_BAD_INPUT,
                    "--allow %s: expected abs:E, FUNCTION:ulp=N or FUNCTION:abs=E, with a number of 0 or more", word);
    }
    *(count == 2 ? &rules->absolute
      : absolute ? &rules->functions[function].absolute
                 : &rules->functions[function].ulps) = bound;
    return true;
}

static bool parse_word(const char *word, judging_rules *rules, GError **error) {
    if (strchr(word, ':') != NULL) {
        return parse_bound(word, rules, error);
    }
    if (names_match(word, names[0])) {
        rules->flush_subnormals = true;
        return true;
    }
    if (convention_bit(word) != 0) {
        rules->conventions |= convention_bit(word);
        return true;
    }
    return fail_suggesting(error, word, names, "--allow %s: unknown", word);
}

bool allowances_parse(const char *text, judging_rules *rules, GError **error) {
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    for (char **word = words; *word != NULL; word++) {
        if (!parse_word(spaces_trim(*word), rules, error)) {
            return false;
        }
    }
    return true;
}

static void append_bound(GString *text, const char *name, const char *unit, double bound) {
    if (bound > 0) {
        g_string_append_printf(text, "%s%s:%s%.15g", text->len > 0 ? "," : "", name, unit, bound);
    }
}

char *allowances_format(const judging_rules *rules) {
    GString *text = g_string_new(rules->flush_subnormals ? names[0] : "");
    for (int i = 1; names[i] != NULL; i++) {
        if ((rules->conventions >> i & 1) != 0) {
            g_string_append_printf(text, "%s%s", text->len > 0 ? "," : "", names[i]);
        }
    }
    append_bound(text, "abs", "", rules->absolute);
    for (int i = 0; i < MATH_FUNCTIONS; i++) {
        append_bound(text, formula_op_name(STEP_SQRT + i), "ulp=", rules->functions[i].ulps);
        append_bound(text, formula_op_name(STEP_SQRT + i), "abs=", rules->functions[i].absolute);
    }
    return g_string_free(text, FALSE);
}
