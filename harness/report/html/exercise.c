#include "harness/report/html/sections.h"

#include "harness/base/names.h"
#include "harness/case/registry.h"
#include "harness/report/html/html.h"
#include "harness/run/findings/unchecked.h"
#include "harness/run/fuzz/counts.h"

/* The names with a count above zero, or those without. */
static void append_names(GString *text, const char *lead, const json_t *counts, bool reached) {
    g_autoptr(GString) list = g_string_new("");
    g_autoptr(GList) names = json_sorted_names(counts);
    for (const GList *name = names; name != NULL; name = name->next) {
        append_listed(list, ", ", (json_member_integer(counts, name->data) > 0) == reached ? name->data : "");
    }
    if (list->len > 0) {
        g_string_append_printf(text, "%s%s: %s", text->len > 0 ? "; " : "", lead, list->str);
    }
}

static void append_modes(GString *page, const json_t *counts, bool reached) {
    g_autoptr(GString) text = g_string_new("");
    append_names(text, "layouts", json_object_get(counts, "layouts"), reached);
    for (int i = 0; i < 2; i++) {
        const json_t *group = json_object_get(counts, i == 0 ? "operands" : "attrs");
        g_autoptr(GList) names = json_sorted_names(group);
        for (const GList *name = names; name != NULL; name = name->next) {
            append_names(text, name->data, json_object_get(group, name->data), reached);
        }
    }
    html(page, "<td class=\"%s\">%s</td>", reached ? "modes" : "modes alarm", text->str);
}

static void append_dtype(GString *page, const char *dtype, const json_t *counts, int64_t failed) {
    html(page, "<tr><th>%s</th>", dtype);
    html_count_cell(page, json_member_integer(counts, "cases"));
    html_count_cell(page, json_member_integer(counts, "elements"));
    if (json_member_integer(counts, "cases") == 0) {
        g_string_append(page, "<td></td><td></td><td class=\"alarm\">everything</td></tr>\n");
        return;
    }
    html(page, "<td class=\"number\">%s</td>",
         format_worst_ulps(json_member_number(counts, "worst_ulps"), failed).text);
    append_modes(page, counts, true);
    append_modes(page, counts, false);
    g_string_append(page, "</tr>\n");
}

static void append_giants(GString *page, const char *op, const json_t *giants) {
    size_t i = 0;
    const json_t *giant = NULL;
    json_array_foreach(giants, i, giant) {
        bool checked = g_str_equal(json_member_text(giant, "checked"), "whole");
        if (g_str_equal(json_member_text(giant, "op"), op)) {
            html(page, "<li class=\"%s\">Giant case, %s: %s (%s)</li>", checked ? "" : "alarm",
                 json_member_text(giant, "purpose"), checked ? "checked whole" : "left out",
                 json_member_text(giant, "outcome"));
        }
    }
}

static void append_operator(GString *page, const char *op, const json_t *totals) {
    const json_t *counts = json_object_get(json_object_get(totals, "ops"), op);
    html(page, "<h3>%s</h3>\n", op);
    html(page, "<ul><li>%lld cases: %lld invalid calls, %lld with far strides, %lld long and %lld giant</li>",
         json_member_integer(counts, "cases"), json_member_integer(counts, "invalid"),
         json_member_integer(counts, "far"), json_member_integer(counts, "long"), json_member_integer(counts, "giant"));
    if (ulps_come_from_wide_set(json_member_number(counts, "worst_ulps"), json_member_integer(counts, "failed"))) {
        html(page,
             "<li>Some admitted sets are wide, as where a sum cancels, so an error in ulp says nothing. The worst "
             "result used %.0f%% of the room that its set gave it.</li>",
             100 * json_member_number(counts, "worst_margin"));
    }
    const char *reason = NULL;
    json_t *count = NULL;
    json_object_foreach(json_object_get(counts, "skips"), reason, count) {
        html(page, "<li class=\"alarm\">%lld skipped: %s</li>", json_integer_value(count), reason);
    }
    append_giants(page, op, json_object_get(totals, "giants"));
    html(page, "</ul>\n<div class=\"scroll\"><table><tr><th>First input</th><th class=\"number\">Cases</th><th "
               "class=\"number\">Elements</th><th "
               "class=\"number\">Worst ulp</th><th>Exercised</th><th>Not exercised</th></tr>\n");
    g_autoptr(GList) dtypes = json_sorted_names(json_object_get(counts, "dtypes"));
    for (const GList *dtype = dtypes; dtype != NULL; dtype = dtype->next) {
        append_dtype(page, dtype->data, json_object_get(json_object_get(counts, "dtypes"), dtype->data),
                     json_member_integer(counts, "failed"));
    }
    g_string_append(page, "</table></div>\n");
}

char *operators_left_out(const run_record *run) {
    GString *names = g_string_new("");
    for (const op_descriptor *op = NULL; op_set_next(op_set_native(), &op);) {
        append_listed(names, ", ",
                      json_object_get(json_object_get(run->counts, "ops"), op->name) == NULL ? op->name : "");
    }
    return g_string_free(names, FALSE);
}

void section_exercise(GString *page, const run_record *run) {
    html(page, "<h2>What was exercised in %s</h2>\n", run->target);
    if (run->lines_total > 0) {
        html(page,
             "<p>Line coverage: the corpus reaches %" G_GINT64_FORMAT " of the target's %" G_GINT64_FORMAT
             " lines.</p>\n",
             run->lines_covered, run->lines_total);
    }
    g_autoptr(json_t) unchecked = unchecked_sentences(run->counts);
    html_list(page, "", unchecked);
    html_list(page, "", run->notes);
    g_autoptr(GList) ops = json_sorted_names(json_object_get(run->counts, "ops"));
    for (const GList *op = ops; op != NULL; op = op->next) {
        append_operator(page, op->data, run->counts);
    }
    g_autofree char *left_out = operators_left_out(run);
    if (left_out[0] != '\0') {
        html(page, "<h3>%s</h3>\n<p class=\"alarm\">Not exercised: it was not selected, or the target lacks it.</p>\n",
             left_out);
    }
}
