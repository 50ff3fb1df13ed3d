#include "harness/report/html/sections.h"

#include "harness/report/html/html.h"

enum { MOST_ROWS = 14, WIDTH = 240, HEIGHT = 70, MARGIN = 6 };

static void append_sparkline(GString *page, const json_t *trend, const char *name, const char *caption) {
    size_t count = json_array_size(trend);
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        most = MAX(most, json_number_value(json_object_get(json_array_get(trend, i), name)));
    }
    html(page,
         "<figure><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\"><path class=\"grid\" d=\"M0 "
         "%dh%d\"/><polyline class=\"trend\" points=\"",
         WIDTH, HEIGHT, caption, HEIGHT - MARGIN, WIDTH);
    for (size_t i = 0; i < count; i++) {
        double value = json_number_value(json_object_get(json_array_get(trend, i), name));
        g_string_append_printf(page, "%.1f,%.1f ", MARGIN + (WIDTH - 2.0 * MARGIN) * (double)i / (double)(count - 1),
                               HEIGHT - MARGIN - (most > 0 ? value / most * (HEIGHT - 2 * MARGIN) : 0));
    }
    html(page, "\"/></svg><figcaption>%s, from 0 to %.6g</figcaption></figure>\n", caption, most);
}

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
    html(page, "<td class=\"number\">%.3g</td>", json_number_value(json_object_get(point, "worst_ulps")));
    html_count_cell(page, json_member_integer(point, "open"));
    g_string_append(page, "</tr>\n");
}

void section_trend(GString *page, const target_history *target) {
    static const char *const headings[] = {"Cases", "Edges", "Numeric features", "Lines", "Worst ulp", "Open findings"};
    const json_t *trend = target->trend;
    size_t count = json_array_size(trend);
    if (count < 2) {
        return;
    }
    html(page, "<h2>Trend of %s</h2>\n<div class=\"figures\">", target->latest->target);
    append_sparkline(page, trend, "edges", "Edges");
    append_sparkline(page, trend, "features", "Numeric features");
    append_sparkline(page, trend, "worst_ulps", "Worst error in ulp");
    g_string_append(page, "</div>\n<table><tr><th>Night</th><th>Ended</th>");
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
        html(page, "<th class=\"number\">%s</th>", headings[i]);
    }
    g_string_append(page, "</tr>\n");
    for (size_t row = 0; row < MIN(count, MOST_ROWS); row++) {
        append_night(page, json_array_get(trend, count - 1 - row));
    }
    g_string_append(page, "</table>\n");
}
