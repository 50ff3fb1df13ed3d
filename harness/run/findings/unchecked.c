#include "harness/run/findings/unchecked.h"

#include "harness/base/names.h"

static const char *const aspects[] = {"sizes", "layouts", "dtypes", "attrs"};

static const json_t *op_counts_of(const json_t *counts, const char *op) {
    return json_object_get(json_object_get(counts, "ops"), op);
}

/* `by_dtype` says for each dtype of the first input that the class was sent with, whether it was checked. A dtype that
 * was never checked at all is named as such, and not again under each class. */
static void add_class(json_t *names, const char *name, const json_t *by_dtype, const json_t *dtypes) {
    g_autoptr(GString) missed = g_string_new("");
    g_autoptr(GList) sent = json_sorted_names(by_dtype);
    bool checked = false;
    for (const GList *dtype = sent; dtype != NULL; dtype = dtype->next) {
        if (json_member_is_true(by_dtype, dtype->data)) {
            checked = true;
        } else if (json_member_is_true(dtypes, dtype->data)) {
            append_listed(missed, " or ", dtype->data);
        }
    }
    if (missed->len > 0 || sent == NULL) {
        json_array_append_new(names, checked ? json_sprintf("%s in %s", name, missed->str) : json_string(name));
    }
}

static json_t *unchecked_in_op(const json_t *op_counts) {
    const json_t *checked = json_object_get(op_counts, "checked");
    const json_t *dtypes = json_object_get(checked, "dtypes");
    json_t *lists = json_pack("{s[] s[] s[] s[]}", "sizes", "layouts", "dtypes", "attrs");
    static const char *const members[][2] = {
        {"sizes", "sizes"}, {"layouts", "layouts"}, {"dtypes", "dtypes"}, {"operands", "dtypes"}, {"attrs", "attrs"}};
    size_t total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        const json_t *classes = json_object_get(checked, members[i][0]);
        json_t *list = json_object_get(lists, members[i][1]);
        g_autoptr(GList) names = json_sorted_names(classes);
        for (const GList *name = names; name != NULL; name = name->next) {
            if (!json_member_is_true(classes, name->data)) {
                add_class(list, name->data, json_object_get(classes, name->data), dtypes);
            }
        }
        total += json_array_size(list);
    }
    if (total == 0) {
        g_clear_pointer(&lists, json_decref);
    }
    return lists;
}

json_t *unchecked_to_json(const json_t *counts) {
    json_t *unchecked = json_object();
    const char *op = NULL;
    const json_t *op_counts = NULL;
    json_object_foreach(json_object_get(counts, "ops"), op, op_counts) {
        json_object_set_new(unchecked, op, unchecked_in_op(op_counts));
    }
    return unchecked;
}

size_t unchecked_giants(const json_t *counts) {
    const json_t *giants = json_object_get(counts, "giants");
    size_t left_out = 0;
    for (size_t i = 0; i < json_array_size(giants); i++) {
        left_out += !g_str_equal(json_member_text(json_array_get(giants, i), "checked"), "whole");
    }
    return left_out;
}

char *unchecked_describe_op(const json_t *counts, const char *op) {
    g_autoptr(json_t) lists = unchecked_in_op(op_counts_of(counts, op));
    g_autoptr(GString) text = g_string_new("");
    for (size_t aspect = 0; aspect < G_N_ELEMENTS(aspects); aspect++) {
        size_t i = 0;
        const json_t *name = NULL;
        json_array_foreach(json_object_get(lists, aspects[aspect]), i, name) {
            if (i == 0) {
                append_listed(text, "; ", aspects[aspect]);
            }
            append_listed(text, i == 0 ? " " : ", ", json_string_value(name));
        }
    }
    return lists != NULL ? g_strdup_printf(NEVER_CHECKED "%s: %s", op, text->str) : NULL;
}

/* The class that holds the set at this fraction of them, from the narrowest up. */
static const char *width_at(const json_t *widths, double fraction, json_int_t total) {
    g_autoptr(GList) names = json_sorted_names(widths);
    const GList *name = names;
    for (json_int_t below = 0; name->next != NULL; name = name->next) {
        below += json_member_integer(widths, name->data);
        if ((double)below >= fraction * (double)total) {
            break;
        }
    }
    return name->data;
}

char *unchecked_describe_open(const json_t *counts, const char *op) {
    const json_t *own = op_counts_of(counts, op);
    const json_t *widths = json_object_get(own, "widths");
    json_int_t open = json_member_integer(own, "open");
    json_int_t judged = json_member_integer(own, "elements");
    if (json_object_size(widths) == 0) {
        return open > 0 ? g_strdup_printf("%s: %lld elements were open, and not checked", op, open) : NULL;
    }
    return g_strdup_printf(
        "%s: %.3g%% of the elements were open, and not checked; the median set was %s ulp wide, and the "
        "99th percentile %s",
        op, 100.0 * (double)open / (double)MAX(open + judged, 1), width_at(widths, 0.5, judged),
        width_at(widths, 0.99, judged));
}

char *unchecked_describe_dtypes(const json_t *counts) {
    g_autoptr(GString) names = g_string_new("");
    const char *name = NULL;
    const json_t *checked = NULL;
    json_object_foreach(json_object_get(counts, "dtypes_checked"), name, checked) {
        if (!json_is_true(checked)) {
            append_listed(names, ", ", name);
        }
    }
    return names->len > 0 ? g_strconcat("named by --dtype, but not checked: ", names->str, NULL) : NULL;
}

static void add_sentence(json_t *sentences, char *sentence) {
    json_array_append_new(sentences, json_string(sentence));
    g_free(sentence);
}

json_t *unchecked_sentences(const json_t *counts) {
    json_t *sentences = json_array();
    add_sentence(sentences, unchecked_describe_dtypes(counts));
    g_autoptr(GList) ops = json_sorted_names(json_object_get(counts, "ops"));
    for (const GList *op = ops; op != NULL; op = op->next) {
        add_sentence(sentences, unchecked_describe_op(counts, op->data));
        add_sentence(sentences, unchecked_describe_open(counts, op->data));
    }
    return sentences;
}

bool unchecked_require_none(const json_t *counts, GError **error) {
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GList) ops = json_sorted_names(json_object_get(counts, "ops"));
    for (const GList *op = ops; op != NULL; op = op->next) {
        g_autofree char *sentence = unchecked_describe_op(counts, op->data);
        if (sentence != NULL) {
            g_string_append_printf(text, "  %s\n", sentence);
        }
    }
    return text->len == 0 || fail(error, STATUS_CANNOT_RUN,
                                  "--require was given, but some kinds of case were never checked\n%s"
                                  "If the target does not take them, leave them out with --dtype, --attr, "
                                  "--layout contiguous, --no-broadcast or --max-elements.\n"
                                  "If it does, give the run more --time or --runs.",
                                  text->str);
}
