#include "harness/case/allowances.h"

#include "harness/base/names.h"
#include "harness/base/spaces.h"

/* The oracles know the first. The harness applies the rest, which are the conventions. */
static const char *const names[] = {
    "flush-subnormals",
    "write-padding",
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

static bool parse_word(const char *word, judging_rules *rules, GError **error) {
    if (names_match(word, names[0])) {
        rules->flush_subnormals = true;
        return true;
    }
    if (convention_bit(word) != 0) {
        rules->conventions |= convention_bit(word);
        return true;
    }
    g_autofree char *hint = names_suggest(word, names);
    return fail(error, STATUS_BAD_INPUT, "--allow %s: unknown; %s", word, hint);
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

char *allowances_format(const judging_rules *rules) {
    GString *text = g_string_new(rules->flush_subnormals ? names[0] : "");
    for (int i = 1; names[i] != NULL; i++) {
        if ((rules->conventions >> i & 1) != 0) {
            g_string_append_printf(text, "%s%s", text->len > 0 ? "," : "", names[i]);
        }
    }
    return g_string_free(text, FALSE);
}
