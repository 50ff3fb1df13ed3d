#include "harness/report/sweep/result.h"

#include "harness/case/scalar.h"
#include "harness/report/html/html.h"
#include "harness/report/html/report.h"

enum { LEFT = 84, TOP = 12, PLOT_WIDTH = 512, PLOT_HEIGHT = 256, RIGHT = 40, BOTTOM = 46, TICKS = 4, MAP_SIDE = 64 };

/* The largest error, and whether anything failed, among the pieces that fall in one part of the plot. */
typedef struct {
    double ulps;
    bool checked;
    bool failed;
} plot_cell;

typedef struct {
    const sweep_journal *journal;
    int across; /* the inputs on the two axes; `up` is -1 if only one input varies */
    int up;
    int columns;
    int rows;
    double most_ulps;
    plot_cell cells[MAP_SIDE * MAP_SIDE];
} plot;

static int64_t values_of(const sweep_space *space, int input) {
    return space->whole.high[input] - space->whole.low[input] + 1;
}

static int place_of(const sweep_space *space, int input, int64_t ordinal, int places) {
    return input < 0 ? 0 : (int)((ordinal - space->whole.low[input]) * places / values_of(space, input));
}

static void fill_cells(plot *self) {
    const sweep_space *space = &self->journal->space;
    for (int64_t number = 0; number < self->journal->piece_count; number++) {
        const json_t *piece = self->journal->pieces[number];
        input_box box = space_piece(space, number);
        int up = MAX(self->up, 0);
        for (int row = place_of(space, self->up, box.low[up], self->rows);
             row <= place_of(space, self->up, box.high[up], self->rows); row++) {
            for (int column = place_of(space, self->across, box.low[self->across], self->columns);
                 column <= place_of(space, self->across, box.high[self->across], self->columns); column++) {
                plot_cell *cell = &self->cells[row * self->columns + column];
                cell->ulps = MAX(cell->ulps, json_member_number(piece, "ulps"));
                cell->checked = cell->checked || json_member_integer(piece, "elements") > 0;
                cell->failed = cell->failed || json_object_get(piece, "failures") != NULL;
                self->most_ulps = MAX(self->most_ulps, cell->ulps);
            }
        }
    }
}

/* Linear up to about 1 ulp and logarithmic beyond, so that a gross error leaves the small ones visible. */
static double height_of(const plot *self, double ulps) {
    return log1p(ulps) / log1p(self->most_ulps);
}

static double tick_value(const sweep_space *space, int input, int tick) {
    int64_t ordinal = space->whole.low[input] + (values_of(space, input) - 1) * tick / TICKS;
    opfuzz_dtype dtype = space->dtypes[input];
    double value = scalar_to_double(dtype, ordinal_bits(dtype, ordinal));
    return isnan(value) ? copysign(INFINITY, (double)ordinal) : value;
}

static const char *input_name(const plot *self, int input) {
    return json_member_text(json_array_get(json_object_get(self->journal->subject, "inputs"), input), "name");
}

static void draw_axes(GString *page, const plot *self) {
    const sweep_space *space = &self->journal->space;
    for (int tick = 0; tick <= TICKS; tick++) {
        int x = LEFT + PLOT_WIDTH * tick / TICKS;
        int y = TOP + PLOT_HEIGHT - PLOT_HEIGHT * tick / TICKS;
        html(page, "<path class=\"grid\" d=\"M%d %dv%dM%d %dh%d\"/>", x, TOP, PLOT_HEIGHT, LEFT, y, PLOT_WIDTH);
        html(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%.3g</text>", x, TOP + PLOT_HEIGHT + 18,
             tick_value(space, self->across, tick));
        html(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%.3g</text>", LEFT - 6, y + 4,
             self->up >= 0 ? tick_value(space, self->up, tick) : expm1(log1p(self->most_ulps) * tick / TICKS));
    }
    html(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s, with every value given the same width</text>",
         LEFT + PLOT_WIDTH / 2, TOP + PLOT_HEIGHT + BOTTOM - 6, input_name(self, self->across));
    html(page, "<text transform=\"translate(14 %d) rotate(-90)\" text-anchor=\"middle\">%s</text>",
         TOP + PLOT_HEIGHT / 2, self->up >= 0 ? input_name(self, self->up) : "worst error in ulp");
}

static void draw_cells(GString *page, const plot *self) {
    double width = (double)PLOT_WIDTH / self->columns;
    for (int i = 0; i < self->rows * self->columns; i++) {
        const plot_cell *cell = &self->cells[i];
        int row = i / self->columns;
        double share = cell->failed && cell->ulps == 0 ? 1 : height_of(self, cell->ulps);
        double height = self->up >= 0 ? (double)PLOT_HEIGHT / self->rows : MAX(share * PLOT_HEIGHT, 1);
        if (cell->checked || cell->failed) {
            html(page,
                 "<rect x=\"%.5g\" y=\"%.5g\" width=\"%.5g\" height=\"%.5g\" fill=\"var(--%s)\" opacity=\"%.2f\" "
                 "shape-rendering=\"crispEdges\"/>",
                 LEFT + width * (i % self->columns), TOP + PLOT_HEIGHT - height * (row + 1), width, height,
                 cell->failed ? "wrong" : "right", self->up < 0 || cell->failed ? 1 : 0.08 + 0.92 * share);
        }
    }
}

static void draw(GString *page, const sweep_journal *journal) {
    const sweep_space *space = &journal->space;
    g_autofree plot *self = g_new0(plot, 1);
    self->journal = journal;
    self->most_ulps = 1;
    self->across = self->up = -1;
    for (int input = space->input_count - 1; input >= 0; input--) {
        if (values_of(space, input) > 1 || (input == 0 && self->across < 0)) {
            self->up = self->across;
            self->across = input;
        }
    }
    self->columns = (int)MIN(self->up >= 0 ? MAP_SIDE : PLOT_WIDTH, values_of(space, self->across));
    self->rows = self->up >= 0 ? (int)MIN(MAP_SIDE, values_of(space, self->up)) : 1;
    fill_cells(self);
    html(page,
         "<figure style=\"max-width: 48rem\"><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Error against "
         "input\">",
         LEFT + PLOT_WIDTH + RIGHT, TOP + PLOT_HEIGHT + BOTTOM);
    draw_axes(page, self);
    draw_cells(page, self);
    html(page, "</svg><figcaption>Red marks a part that has a finding, and a blank one was not judged.");
    if (self->up >= 0) {
        html(page, " Deeper blue is a larger error, up to %.3g ulp.", self->most_ulps);
    }
    html(page, "</figcaption></figure>\n");
}

bool sweep_page_write(const sweep_journal *journal, const json_t *result, const char *folder, GError **error) {
    g_autoptr(GString) body = g_string_new(NULL);
    g_autofree char *text = sweep_result_format(result);
    html(body, "<h2>A sweep of %s on %s</h2>\n<pre style=\"white-space: pre-wrap\">%s</pre>\n",
         json_member_text(result, "op"), json_member_text(result, "target"), text);
    draw(body, journal);
    return report_write_page(folder, body->str, error);
}
