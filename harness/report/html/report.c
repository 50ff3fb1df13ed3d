#include "harness/report/html/report.h"

#include "harness/base/files.h"
#include "harness/base/installation.h"
#include "harness/report/html/charts.h"
#include "harness/report/html/html.h"
#include "harness/report/html/sections.h"

static void append_profiles(GString *page, const run_record *run) {
    g_autoptr(GString) figures = g_string_new("");
    const char *op = NULL;
    const json_t *counts = NULL;
    json_object_foreach(json_object_get(run->counts, "ops"), op, counts) {
        chart_errors(figures, json_object_get(counts, "error_profile"), op);
    }
    if (figures->len > 0) {
        html(page, "<h2>Errors of %s, over a sample of the corpus</h2>\n", run->target);
        g_string_append_printf(page, "<div class=\"figures\">%s</div>\n", figures->str);
    }
}

static void append_body(GString *page, const history *all, json_t *warnings) {
    section_overview(page, all);
    for (guint i = 0; i < all->targets->len; i++) {
        const target_history *tested = all->targets->pdata[i];
        if (tested->findings->len > 0) {
            html(page, "<h2>Findings in %s, new ones first and then by harm</h2>\n", tested->latest->target);
            section_findings(page, all->folder, tested->findings, warnings);
        }
    }
    for (size_t i = 0; i < json_array_size(all->unattributed); i++) {
        g_string_append(page, i == 0 ? "<h2>Findings that earlier runs saved here</h2>\n" : "");
        section_unrecorded_finding(page, all->folder, json_element_text(all->unattributed, i), warnings);
    }
    html_list(page, "", all->notes);
    for (guint i = 0; i < all->targets->len; i++) {
        const target_history *tested = all->targets->pdata[i];
        append_profiles(page, tested->latest);
        section_trend(page, tested);
        section_exercise(page, tested->latest);
        html_list(page, "Missing: shard ", tested->missing_shards);
    }
}

bool report_write_page(const char *folder, const char *body, GError **error) {
    g_autofree char *style = installation_read("share/opfuzz/templates/report.css", error);
    if (style == NULL) {
        return false;
    }
    g_autoptr(GString) page = g_string_new(NULL);
    g_string_printf(page,
                    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n<meta name=\"viewport\" "
                    "content=\"width=device-width, initial-scale=1\">\n<title>opfuzz "
                    "report</title>\n<style>\n%s</style></head>\n<body><h1>opfuzz report</h1>\n",
                    style);
    g_string_append_printf(page, "%s</body></html>\n", body);
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    return file_write(path, page->str, -1, error);
}

bool report_write(const history *all, json_t *warnings, GError **error) {
    g_autoptr(GString) body = g_string_new("");
    append_body(body, all, warnings);
    return report_write_page(all->folder, body->str, error);
}
