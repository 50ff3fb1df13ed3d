#include "harness/base/names.h"
#include "harness/judge/key.h"
#include "harness/run/extent/known_drafts.h"
#include "harness/run/extent/probe.h"
#include "harness/run/extent/widening.h"

/* Every line of a scope but that of its dtype. */
static char *format_conditions(const GArray *scope) {
    GString *text = g_string_new("");
    for (condition_subject subject = ON_ATTR; subject < SUBJECT_COUNT; subject++) {
        for (guint i = 0; i < scope->len; i++) {
            g_autofree char *words = condition_format(&g_array_index(scope, condition, i));
            g_autofree char *line = g_strdup_printf("    %s\n", words);
            if (g_array_index(scope, condition, i).subject == subject && strstr(text->str, line) == NULL) {
                g_string_append(text, line);
            }
        }
    }
    return g_string_free(text, FALSE);
}

static bool is_confined(const GArray *scope) {
    bool confined = false;
    for (condition_subject subject = ON_LAYOUT; subject < ON_ERROR_ULP; subject++) {
        confined = confined || scope_find(scope, subject) != NULL;
    }
    return confined;
}

static int compare_keys(const void *a, const void *b) {
    return strcmp((*(known_draft *const *)a)->found.key, (*(known_draft *const *)b)->found.key);
}

/* Entries that differ only in their dtype become one. Those that it takes in are set to NULL. */
static void format_entry(GString *text, GPtrArray *left, guint first, const check_settings *settings) {
    const known_draft *draft = left->pdata[first];
    g_autofree char *conditions = format_conditions(draft->scope);
    g_autofree char *reason = printable_line(draft->found.message);
    condition dtypes = {.subject = ON_DTYPE};
    for (guint i = first; i < left->len && scope_find(draft->scope, ON_DTYPE) != NULL; i++) {
        const known_draft *other = left->pdata[i];
        const condition *dtype = other != NULL ? scope_find(other->scope, ON_DTYPE) : NULL;
        g_autofree char *others = dtype != NULL ? format_conditions(other->scope) : NULL;
        if (dtype != NULL && g_str_equal(other->found.key, draft->found.key) && g_str_equal(others, conditions)) {
            condition_add_word(&dtypes, dtype->words[0]);
            left->pdata[i] = NULL;
        }
    }
    g_string_append_c(text, '\n');
    if (draft->in_probes) {
        g_string_append(text, "# The run did not report this key; it came up while another was measured.\n");
    }
    if (!extent_can_be_measured(settings, &draft->found)) {
        g_string_append(text, "# Not measured, since each try is slow or may not repeat. Narrow it yourself.\n");
    } else if (!is_confined(draft->scope)) {
        g_string_append(text, "# No values, sizes or layouts were found to confine this, so it covers them all.\n");
    }
    g_string_append_printf(text, "%s  for example: %s\n", draft->found.key, reason);
    if (dtypes.word_count > 0) {
        g_autofree char *line = condition_format(&dtypes);
        g_string_append_printf(text, "    %s\n", line);
    }
    g_string_append(text, conditions);
}

char *known_drafts_format(const GPtrArray *drafts, const check_settings *settings) {
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "opfuzz-known 2\nkey-version %d\n"
                    "# An entry covers its key only where every line below it holds. Delete those that you mean to\n"
                    "# mend, and put your own reason after each key.\n",
                    KEY_VERSION);
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    g_ptr_array_extend(left, (GPtrArray *)drafts, NULL, NULL);
    g_ptr_array_sort(left, compare_keys);
    for (guint i = 0; i < left->len; i++) {
        if (left->pdata[i] != NULL) {
            format_entry(text, left, i, settings);
        }
    }
    return g_string_free(text, FALSE);
}
