#include "harness/report/html/sections.h"

#include "harness/case/registry.h"
#include "harness/report/html/html.h"
#include "harness/run/findings/unchecked.h"

/* The names with a count above zero, or those without. */
static void append_names(GString *text, const char *lead, const json_t *counts, bool reached) {
    g_autoptr(GList) names = NULL;
    const char *name = NULL;
    json_t *count = NULL;
    json_object_foreach((json_t *)counts, name, count) {
        if ((json_integer_value(count) > 0) == reached) {
            names = g_list_insert_sorted(names, (char *)name, (GCompareFunc)strcmp);
        }
    }
    for (const GList *item = names; item != NULL; item = item->next) {
        if (item == names) {
            g_string_append_printf(text, "%s%s: ", text->len > 0 ? "; " : "", lead);
        }
        g_string_append_printf(text, "%s%s", (const char *)item->data, item->next != NULL ? ", " : "");
    }
}

static void append_modes(GString *page, const op_descriptor *op, const json_t *counts, bool reached) {
    g_autoptr(GString) text = g_string_new("");
    append_names(text, "layouts", json_object_get(counts, "layouts"), reached);
    for (int slot = 0; slot < op->operand_count; slot++) {
        const char *name = op->operands[slot].name;
        append_names(text, name, json_object_get(json_object_get(counts, "operands"), name), reached);
    }
    for (int i = 0; i < op->attr_count; i++) {
        const char *name = op->attrs[i].name;
        append_names(text, name, json_object_get(json_object_get(counts, "attrs"), name), reached);
    }
    html(page, "<td class=\"%s\">%s</td>", reached ? "modes" : "modes alarm", text->str);
}

static void append_dtype(GString *page, const op_descriptor *op, const char *dtype, const json_t *counts) {
    html(page, "<tr><th>%s</th>", dtype);
    html_count_cell(page, json_member_integer(counts, "cases"));
    html_count_cell(page, json_member_integer(counts, "elements"));
    if (json_member_integer(counts, "cases") == 0) {
        g_string_append(page, "<td></td><td></td><td class=\"alarm\">everything</td></tr>\n");
        return;
    }
    html(page, "<td class=\"number\">%.3g</td>", json_number_value(json_object_get(counts, "worst_ulps")));
    append_modes(page, op, counts, true);
    append_modes(page, op, counts, false);
    g_string_append(page, "</tr>\n");
}

static void append_giants(GString *page, const op_descriptor *op, const json_t *giants) {
    size_t i = 0;
    const json_t *giant = NULL;
    json_array_foreach(giants, i, giant) {
        bool checked = g_str_equal(json_member_text(giant, "checked"), "whole");
        if (g_str_equal(json_member_text(giant, "op"), op->name)) {
            html(page, "<li class=\"%s\">Giant case, %s: %s (%s)</li>", checked ? "" : "alarm",
                 json_member_text(giant, "purpose"), checked ? "checked whole" : "left out",
                 json_member_text(giant, "outcome"));
        }
    }
}

static void append_operator(GString *page, const op_descriptor *op, const json_t *totals) {
    const json_t *counts = json_object_get(json_object_get(totals, "ops"), op->name);
    html(page, "<h3>%s</h3>\n", op->name);
    if (counts == NULL) {
        g_string_append(page, "<p class=\"alarm\">Not exercised: it was not selected, or the target lacks it.</p>\n");
        return;
    }
    html(page, "<ul><li>%lld cases: %lld invalid calls, %lld with far strides, %lld long and %lld giant</li>",
         json_member_integer(counts, "cases"), json_member_integer(counts, "invalid"),
         json_member_integer(counts, "far"), json_member_integer(counts, "long"), json_member_integer(counts, "giant"));
    const char *reason = NULL;
    json_t *count = NULL;
    json_object_foreach(json_object_get(counts, "skips"), reason, count) {
        html(page, "<li class=\"alarm\">%lld skipped: %s</li>", json_integer_value(count), reason);
    }
    append_giants(page, op, json_object_get(totals, "giants"));
    html(page,
         "</ul>\n<table><tr><th>%s</th><th class=\"number\">Cases</th><th class=\"number\">Elements</th><th "
         "class=\"number\">Worst ulp</th><th>Exercised</th><th>Not exercised</th></tr>\n",
         op->operands[0].name);
    for (const dtype_info *info = dtype_table; info < dtype_table + DTYPE_COUNT; info++) {
        if ((op->dtypes & DTYPE_BIT(info->dtype)) != 0) {
            append_dtype(page, op, info->name, json_object_get(json_object_get(counts, "dtypes"), info->name));
        }
    }
    g_string_append(page, "</table>\n");
}

void section_exercise(GString *page, const json_t *target) {
    const json_t *lines = json_object_get(target, "line_coverage");
    html(page, "<h2>What was exercised in %s</h2>\n", json_member_text(target, "name"));
    if (lines != NULL) {
        html(page, "<p>Line coverage: the corpus reaches %lld of the target's %lld lines.</p>\n",
             json_member_integer(lines, "covered"), json_member_integer(lines, "total"));
    }
    g_autoptr(GPtrArray) unchecked = unchecked_sentences(json_object_get(target, "totals"));
    for (guint i = 0; i < unchecked->len; i++) {
        html(page, "<p>%s</p>\n", (const char *)unchecked->pdata[i]);
    }
    html_list(page, "", json_object_get(target, "notes"));
    for (int op = 0; op < op_count(); op++) {
        append_operator(page, op_at(op), json_object_get(target, "totals"));
    }
}
