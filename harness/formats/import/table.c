#include "harness/formats/import/table.h"

#include "harness/base/spaces.h"

#include <csv.h>
#include <string.h>

enum { MOST_LINES_IN_ROW = 100, MOST_LINES_BEFORE_HEADER = 100 };

typedef struct {
    GPtrArray *cells;
    bool ended;
} row_builder;

static void add_cell(void *bytes, size_t size, void *context) {
    char *cell = spaces_trim(g_utf8_make_valid(size > 0 ? bytes : "", (gssize)size));
    g_ptr_array_add(((row_builder *)context)->cells, cell);
}

static void end_row(G_GNUC_UNUSED int terminator, void *context) {
    ((row_builder *)context)->ended = true;
}

static const char *take_line(table *self, size_t *length) {
    const char *start = self->at;
    while (self->at < self->end && *self->at != '\n' && *self->at != '\r') {
        self->at++;
    }
    *length = (size_t)(self->at - start);
    self->at += strncmp(self->at, "\r\n", 2) == 0 ? 2 : self->at < self->end;
    self->lines_read++;
    return start;
}

/* Feeds libcsv a line at a time, so that a bad row ends where it should and has a line number. */
static GStrv parse_row(table *self, unsigned char options, int most_lines) {
    struct csv_parser parser;
    csv_init(&parser, options | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)self->delimiter);
    row_builder row = {g_ptr_array_new_null_terminated(8, g_free, TRUE), false};
    bool sound = true;
    for (int lines = 0; sound && !row.ended && lines < most_lines && self->at < self->end; lines++) {
        size_t length = 0;
        const char *line = take_line(self, &length);
        sound = csv_parse(&parser, line, length, add_cell, end_row, &row) == length &&
                csv_parse(&parser, "\n", 1, add_cell, end_row, &row) == 1;
    }
    csv_free(&parser);
    return (GStrv)g_ptr_array_free(row.cells, !row.ended);
}

/* A row that breaks the rules of quoting gets its first line alone, so an open quote swallows no other row. */
static GStrv take_row(table *self) {
    self->line = self->lines_read + 1;
    table start = *self;
    GStrv cells = parse_row(self, CSV_STRICT, MOST_LINES_IN_ROW);
    if (cells == NULL) {
        *self = start;
        cells = parse_row(self, 0, 1);
    }
    return cells;
}

static bool is_header(GStrv cells, const char *const *columns) {
    bool found = false;
    for (char **cell = cells; cells != NULL && *cell != NULL; cell++) {
        for (char *at = *cell; *at != '\0'; at++) {
            *at = *at == ' ' ? '_' : g_ascii_tolower(*at);
        }
        found = found || g_strv_contains(columns, *cell);
    }
    return found;
}

static bool check_repeats(const table *self, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **name = self->header; *name != NULL; name++) {
        if (**name != '\0' && !g_hash_table_add(seen, *name)) {
            return fail(error, STATUS_BAD_INPUT, "line %d: the column %.60s is there twice", self->line, *name);
        }
    }
    return true;
}

bool table_open(table *self, const GString *text, const char *const *columns, GError **error) {
    for (const char *delimiter = ",;\t|"; *delimiter != '\0'; delimiter++) {
        *self = (table){.at = text->str, .end = text->str + text->len, .delimiter = *delimiter};
        while (self->at < self->end && self->lines_read < MOST_LINES_BEFORE_HEADER) {
            g_auto(GStrv) cells = take_row(self);
            if (is_header(cells, columns)) {
                self->header = g_steal_pointer(&cells);
                return check_repeats(self, error);
            }
        }
    }
    g_autofree char *names = g_strjoinv(" or ", (char **)columns);
    return fail(error, STATUS_BAD_INPUT, "no header row with a column %s%s", names,
                g_str_has_prefix(text->str, "PK") ? "; save a workbook as CSV first" : "");
}

void table_close(table *self) {
    g_strfreev(g_steal_pointer(&self->header));
}

GHashTable *table_next(table *self, GError **error) {
    guint columns = g_strv_length(self->header);
    while (self->at < self->end) {
        g_auto(GStrv) cells = take_row(self);
        if (cells == NULL) {
            fail(error, STATUS_BAD_INPUT, "a quote is never closed");
            return NULL;
        }
        g_autoptr(GHashTable) row = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        for (guint i = 0; cells[i] != NULL; i++) {
            if (cells[i][0] != '\0' && i >= columns) {
                fail(error, STATUS_BAD_INPUT, "more cells than the header's %u; a cell with a '%c' needs double quotes",
                     columns, self->delimiter);
                return NULL;
            }
            if (cells[i][0] != '\0') {
                g_hash_table_insert(row, self->header[i], g_strdup(cells[i]));
            }
        }
        if (g_hash_table_size(row) > 0) {
            return g_steal_pointer(&row);
        }
    }
    return NULL;
}
