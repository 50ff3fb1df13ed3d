#include "harness/report/html/charts.h"

#include "harness/report/html/html.h"

#include <inttypes.h>
#include <math.h>

enum { WIDTH = 380, HEIGHT = 200, LEFT = 66, RIGHT = 14, TOP = 10, BOTTOM = 42, TICKS = 6 };
enum { PLOT_WIDTH = WIDTH - LEFT - RIGHT, PLOT_HEIGHT = HEIGHT - TOP - BOTTOM };

/* The page's size must not grow with the tensor's. */
enum { MAP_COLUMNS = 64, MAP_ROWS = 32 };

typedef struct {
    double low;
    double high;
} axis_range;

static double fraction_of(axis_range range, double value) {
    return (value - range.low) / (range.high - range.low);
}

static void open_figure(GString *page, const char *description, int top) {
    html(page, "<figure><svg viewBox=\"0 %d %d %d\" role=\"img\" aria-label=\"%s\">", top - TOP, WIDTH,
         HEIGHT - top + TOP, description);
}

static void label_axes(GString *page, const char *across, const char *down, int top) {
    html(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>", LEFT + PLOT_WIDTH / 2, HEIGHT - 4, across);
    html(page, "<text transform=\"translate(12 %d) rotate(-90)\" text-anchor=\"middle\">%s</text>",
         (top + TOP + PLOT_HEIGHT) / 2, down);
}

/* `range` is of binary logarithms. */
static void draw_ticks(GString *page, axis_range range, bool vertical) {
    int step = MAX((int)ceil((range.high - range.low) / TICKS), 1);
    for (int power = (int)ceil(range.low / step) * step; power <= range.high; power += step) {
        double fraction = fraction_of(range, power);
        double x = vertical ? LEFT : LEFT + fraction * PLOT_WIDTH;
        double y = vertical ? TOP + (1 - fraction) * PLOT_HEIGHT : TOP + PLOT_HEIGHT;
        html(page, "<path class=\"grid\" d=\"M%.0f %.0f%s%d\"/>", x, y, vertical ? "h" : "v",
             vertical ? PLOT_WIDTH : -PLOT_HEIGHT);
        html(page, "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\">2<tspan dy=\"-5\" font-size=\"9\">%d</tspan></text>",
             vertical ? x - 8 : x, y + (vertical ? 5 : 20), vertical ? "end" : "middle", power);
    }
}

static GArray *read_bins(const json_t *profile) {
    GArray *bins = g_array_new(FALSE, FALSE, sizeof(profile_bin));
    const char *name = NULL;
    json_t *count = NULL;
    json_object_foreach((json_t *)profile, name, count) {
        profile_bin bin;
        if (profile_read_bin(name, &bin)) {
            g_array_append_val(bins, bin);
        }
    }
    return bins;
}

static void draw_dots(GString *page, const GArray *bins, axis_range magnitudes, axis_range errors, bool failed) {
    html(page, "<path class=\"dots %s\" d=\"", failed ? "wrong" : "right");
    for (guint i = 0; i < bins->len; i++) {
        const profile_bin *bin = &g_array_index(bins, profile_bin, i);
        if ((bin->failed != 0) == failed) {
            g_string_append_printf(page, "M%.0f %.0fh0", LEFT + PLOT_WIDTH * fraction_of(magnitudes, bin->magnitude),
                                   TOP + PLOT_HEIGHT * (1 - fraction_of(errors, bin->error / 2.0)));
        }
    }
    g_string_append(page, "\"/>");
}

void chart_errors(GString *page, const json_t *profile, const char *subject) {
    g_autoptr(GArray) bins = read_bins(profile);
    axis_range magnitudes = {INFINITY, -INFINITY};
    axis_range errors = {PROFILE_LEAST_ERROR / 2.0, 2};
    bool any_error = false;
    for (guint i = 0; i < bins->len; i++) {
        const profile_bin *bin = &g_array_index(bins, profile_bin, i);
        magnitudes = (axis_range){MIN(magnitudes.low, bin->magnitude - 2), MAX(magnitudes.high, bin->magnitude + 2)};
        errors.high = MAX(errors.high, bin->error / 2.0 + 1);
        any_error = any_error || bin->failed || bin->error > PROFILE_LEAST_ERROR;
    }
    if (!any_error) {
        return;
    }
    open_figure(page, "Error against input magnitude", TOP);
    draw_ticks(page, magnitudes, false);
    draw_ticks(page, errors, true);
    label_axes(page, "input magnitude", "error in ulp", TOP);
    draw_dots(page, bins, magnitudes, errors, false);
    draw_dots(page, bins, magnitudes, errors, true);
    html(page,
         "</svg><figcaption>Error against input magnitude in %s: <b class=\"wrong\">wrong</b> and <b "
         "class=\"right\">admitted</b> elements. The lowest row holds the exact ones.</figcaption></figure>\n",
         subject);
}

/* Writes the values at the ends of both axes. */
static void label_ends(GString *page, axis_range across, axis_range up, int top) {
    html(page, "<text x=\"%d\" y=\"%d\">%.0f</text><text x=\"%d\" y=\"%d\" text-anchor=\"end\">%.0f</text>", LEFT,
         TOP + PLOT_HEIGHT + 16, across.low, LEFT + PLOT_WIDTH, TOP + PLOT_HEIGHT + 16, across.high);
    html(page,
         "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%.0f</text><text x=\"%d\" y=\"%d\" "
         "text-anchor=\"end\">%.0f</text>",
         LEFT - 6, top + 10, up.high, LEFT - 6, TOP + PLOT_HEIGHT, up.low);
}

void chart_trend(GString *page, const json_t *trend, const char *name, const char *caption) {
    size_t count = json_array_size(trend);
    axis_range nights = {(double)json_member_integer(json_array_get(trend, 0), "round"),
                         (double)json_member_integer(json_array_get(trend, count - 1), "round")};
    axis_range values = {0, 1};
    for (size_t i = 0; i < count; i++) {
        values.high = MAX(values.high, (double)json_member_integer(json_array_get(trend, i), name));
    }
    open_figure(page, caption, TOP);
    html(page, "<path class=\"grid\" d=\"M%d %dv%dh%d\"/><polyline class=\"trend\" points=\"", LEFT, TOP, PLOT_HEIGHT,
         PLOT_WIDTH);
    for (size_t i = 0; i < count; i++) {
        const json_t *point = json_array_get(trend, i);
        g_string_append_printf(page, "%.1f,%.1f ",
                               LEFT + PLOT_WIDTH * fraction_of(nights, (double)json_member_integer(point, "round")),
                               TOP + PLOT_HEIGHT * (1 - fraction_of(values, (double)json_member_integer(point, name))));
    }
    g_string_append(page, "\"/>");
    label_ends(page, nights, values, TOP);
    label_axes(page, "night", caption, TOP);
    g_string_append(page, "</svg></figure>\n");
}

void chart_place(GString *page, const op_case *c, int slot, int64_t place, bool in_memory) {
    enum { BAR_TOP = 22, BAR_HEIGHT = 26, LEAST_WIDTH = 4 };
    const operand *tensor = &c->operands[slot];
    const char *name = c->op->operands[slot].name;
    double length = (double)(in_memory ? operand_span(tensor) : operand_count(tensor));
    axis_range range = {MIN(0, (double)place), MAX(MAX(length, 1), (double)place + 1)};
    double scale = (WIDTH - 2 * RIGHT) / (range.high - range.low);
    double start = RIGHT - range.low * scale;
    double mark = start + (double)place * scale;
    html(page, "<figure><svg viewBox=\"0 0 %d 86\" role=\"img\" aria-label=\"Where it went wrong\">", WIDTH);
    html(page, "<rect class=\"tensor\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>", start, BAR_TOP,
         length * scale, BAR_HEIGHT);
    html(page, "<rect class=\"cell\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>", mark, BAR_TOP,
         MAX(scale, LEAST_WIDTH), BAR_HEIGHT);
    html(page, "<text x=\"%.1f\" y=\"16\" text-anchor=\"%s\">%" PRId64 "</text>", mark + scale / 2,
         mark < WIDTH / 2.0 ? "start" : "end", place);
    html(page, "<text x=\"%d\" y=\"64\">%.0f</text><text x=\"%d\" y=\"64\" text-anchor=\"end\">%.0f</text>", RIGHT,
         range.low, WIDTH - RIGHT, range.high - 1);
    html(page, "<text x=\"%d\" y=\"80\" text-anchor=\"middle\">%s %s</text></svg>", WIDTH / 2,
         in_memory ? "offset in elements from the start of" : "row-major index in", name);
    html(page,
         "<figcaption>%s, of shape %s, in grey, and the first <b class=\"wrong\">%s</b>, before "
         "shrinking.</figcaption></figure>\n",
         name, format_list(tensor->shape, tensor->rank).text, in_memory ? "stray access" : "wrong element");
}

void chart_failure_map(GString *page, const output_survey *output) {
    const operand *tensor = &output->c->operands[output->slot];
    int64_t columns = tensor->rank > 0 ? tensor->shape[tensor->rank - 1] : 1;
    int64_t rows = operand_count(tensor) / columns;
    int64_t cell_columns = MIN(columns, MAP_COLUMNS);
    int64_t cell_rows = MIN(rows, MAP_ROWS);
    int64_t failures[MAP_ROWS][MAP_COLUMNS] = {{0}};
    for (int64_t index = 0; index < output->count; index++) {
        failures[index / columns * cell_rows / rows][index % columns * cell_columns / columns] +=
            is_marked(&output->failed, index);
    }
    double width = (double)PLOT_WIDTH / (double)cell_columns;
    /* A few rows get a low picture, of which the top is cut off. */
    int top = TOP + PLOT_HEIGHT - (int)CLAMP(cell_rows * 20, 60, PLOT_HEIGHT);
    double height = (double)(TOP + PLOT_HEIGHT - top) / (double)cell_rows;
    double elements_a_cell = (double)(rows * columns) / (double)(cell_rows * cell_columns);
    open_figure(page, "Where the failures lie", top);
    html(page, "<rect class=\"tensor\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>", LEFT, top, PLOT_WIDTH,
         TOP + PLOT_HEIGHT - top);
    for (int row = 0; row < cell_rows; row++) {
        for (int column = 0; column < cell_columns; column++) {
            if (failures[row][column] > 0) {
                g_string_append_printf(page,
                                       "<path class=\"cell\" opacity=\"%.1f\" d=\"M%.1f %.1fh%.1fv%.1fh-%.1fz\"/>",
                                       0.2 + 0.8 * MIN((double)failures[row][column] / elements_a_cell, 1),
                                       LEFT + column * width, top + row * height, width, height, width);
            }
        }
    }
    label_ends(page, (axis_range){0, (double)columns - 1}, (axis_range){(double)rows - 1, 0}, top);
    label_axes(page, "index along the last axis", "row", top);
    html(page,
         "</svg><figcaption>Where the %" PRId64 " <b class=\"wrong\">wrong</b> elements lie in %s, of shape %s, before "
         "shrinking. Darker is more.</figcaption></figure>\n",
         output->failed.count, output->c->op->operands[output->slot].name,
         format_list(tensor->shape, tensor->rank).text);
}
