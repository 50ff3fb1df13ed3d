#include "harness/report/html/sections.h"

#include "harness/report/html/charts.h"
#include "harness/report/html/html.h"
#include "harness/run/fuzz/counts.h"

enum { MOST_ROWS = 14 };

static void append_night(GString *page, const json_t *point) {
    const json_t *lines = json_object_get(point, "line_coverage");
    html(page, "<tr><th>%lld</th><td>%s</td>", json_member_integer(point, "round"), json_member_text(point, "ended"));
    html_count_cell(page, json_member_integer(point, "cases"));
    html_count_cell(page, json_member_integer(point, "edges"));
    html_count_cell(page, json_member_integer(point, "features"));
    if (lines != NULL) {
        html(page, "<td class=\"number\">%lld of %lld</td>", json_member_integer(lines, "covered"),
             json_member_integer(lines, "total"));
    } else {
        g_string_append(page, "<td></td>");
    }
    html(page, "<td class=\"number\">%s</td>", format_worst_ulps(json_member_number(point, "worst_ulps"), 1).text);
    html_count_cell(page, json_member_integer(point, "open"));
    g_string_append(page, "</tr>\n");
}

void section_trend(GString *page, const target_history *tested) {
    static const char *const headings[] = {"Cases", "Edges", "Numeric features", "Lines", "Worst ulp", "Open findings"};
    const json_t *trend = tested->trend;
    size_t count = json_array_size(trend);
    if (count < 2) {
        return;
    }
    html(page, "<h2>Trend of %s</h2>\n<div class=\"figures\">", tested->latest->target);
    chart_trend(page, trend, "edges", "edges reached");
    chart_trend(page, trend, "features", "numeric features");
    chart_trend(page, trend, "open", "open findings");
    g_string_append(page, "</div>\n<div class=\"scroll\"><table><tr><th>Night</th><th>Ended</th>");
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
        html(page, "<th class=\"number\">%s</th>", headings[i]);
    }
    g_string_append(page, "</tr>\n");
    for (size_t row = 0; row < MIN(count, MOST_ROWS); row++) {
        append_night(page, json_array_get(trend, count - 1 - row));
    }
    g_string_append(page, "</table></div>\n");
}
