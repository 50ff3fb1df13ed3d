#include "harness/report/html/report.h"

#include "harness/base/files.h"
#include "harness/base/installation.h"
#include "harness/report/html/charts.h"
#include "harness/report/html/html.h"
#include "harness/report/html/sections.h"

static void append_target_findings(GString *page, const char *folder, const json_t *record, json_t *warnings) {
    const json_t *totals = json_object_get(record, "totals");
    const json_t *findings = json_object_get(record, "findings");
    html(page, "<h2>Findings in %s</h2>\n<p>%lld cases and %lld judged elements, up to %s, on build %s.</p>\n",
         json_member_text(record, "name"), json_member_integer(totals, "cases"),
         json_member_integer(totals, "elements"), json_member_text(record, "ended"), json_member_text(record, "build"));
    if (!json_is_true(json_object_get(record, "finished"))) {
        g_string_append(page, "<p class=\"alarm\">The latest run did not finish.</p>\n");
    }
    if (json_member_text(record, "error")[0] != '\0') {
        html(page, "<p class=\"alarm\">%s</p>\n", json_member_text(record, "error"));
    }
    html_list(page, "Missing: shard ", json_object_get(record, "missing_shards"));
    if (json_array_size(findings) == 0) {
        g_string_append(page, "<p>None.</p>\n");
    }
    for (size_t i = 0; i < json_array_size(findings); i++) {
        section_finding(page, folder, json_array_get(findings, i), warnings);
    }
}

static void append_profiles(GString *page, const json_t *record) {
    g_autoptr(GString) figures = g_string_new("");
    for (int op = 0; op < op_count(); op++) {
        const json_t *counts =
            json_object_get(json_object_get(json_object_get(record, "totals"), "ops"), op_at(op)->name);
        chart_errors(figures, json_object_get(counts, "error_profile"), op_at(op)->name);
    }
    if (figures->len > 0) {
        html(page, "<h2>Errors of %s, over a sample of the corpus</h2>\n", json_member_text(record, "name"));
        g_string_append_printf(page, "<div class=\"figures\">%s</div>\n", figures->str);
    }
}

static void append_body(GString *page, const char *folder, const json_t *history, json_t *warnings) {
    const json_t *targets = json_object_get(history, "targets");
    size_t i = 0;
    json_t *member = NULL;
    json_array_foreach(targets, i, member) {
        append_target_findings(page, folder, member, warnings);
    }
    json_array_foreach(json_object_get(history, "unattributed"), i, member) {
        g_autoptr(json_t) entry = json_pack("{sO}", "key", member);
        g_string_append(page, i == 0 ? "<h2>Findings that earlier runs saved here</h2>\n" : "");
        section_finding(page, folder, entry, warnings);
    }
    html_list(page, "", json_object_get(history, "notes"));
    json_array_foreach(targets, i, member) {
        append_profiles(page, member);
        section_trend(page, member);
        section_exercise(page, member);
    }
}

bool report_write(const char *folder, const json_t *history, json_t *warnings, GError **error) {
    g_autofree char *style_path = installation_path("share/opfuzz/templates/report.css");
    g_autofree char *style = NULL;
    if (!g_file_get_contents(style_path, &style, NULL, error)) {
        return false;
    }
    g_autoptr(GString) page = g_string_new(NULL);
    g_string_printf(page,
                    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n<meta name=\"viewport\" "
                    "content=\"width=device-width, initial-scale=1\">\n<title>opfuzz "
                    "report</title>\n<style>\n%s</style></head>\n<body><h1>opfuzz report</h1>\n",
                    style);
    append_body(page, folder, history, warnings);
    g_string_append(page, "</body></html>\n");
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    return file_write(path, page->str, -1, error);
}
