#include "harness/formats/import/table.h"

#include "harness/base/spaces.h"

#include <string.h>

enum { MOST_LINES_IN_ROW = 100, MOST_LINES_BEFORE_HEADER = 100 };

typedef struct {
    GStrvBuilder *cells;
    GString *cell;
    enum { BEFORE_CELL, UNQUOTED, QUOTED, AFTER_QUOTE } place;
    gsize quote_at; /* in the cell, of the quote that may have closed it */
} row_builder;

/* Takes one character, where a newline ends a line. False if it breaks the rules of quoting; it is then kept as text.
 */
static bool take_character(row_builder *row, char next, char delimiter) {
    bool blank = next == ' ' || next == '\t';
    if (row->place != QUOTED && (next == delimiter || next == '\n')) {
        gsize length = row->place == AFTER_QUOTE ? row->quote_at : row->cell->len;
        g_autofree char *cell = spaces_trim(g_utf8_make_valid(row->cell->str, (gssize)length));
        g_strv_builder_add(row->cells, cell);
        g_string_truncate(row->cell, 0);
        row->place = BEFORE_CELL;
        return true;
    }
    if (row->place == BEFORE_CELL && (blank || next == '"')) {
        row->place = blank ? BEFORE_CELL : QUOTED;
        return true;
    }
    if (row->place == AFTER_QUOTE && next == '"' && row->cell->len == row->quote_at + 1) {
        row->place = QUOTED; /* two quotes stand for one */
        return true;
    }
    bool sound = row->place == AFTER_QUOTE ? blank : row->place == QUOTED || next != '"';
    if (row->place == BEFORE_CELL || row->place == UNQUOTED) {
        row->place = UNQUOTED;
    } else if (next == '"') {
        row->place = AFTER_QUOTE;
        row->quote_at = row->cell->len;
    } else if (!blank) {
        row->place = QUOTED;
    }
    g_string_append_c(row->cell, next);
    return sound;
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

/* NULL if a quote is still open after `most_lines`, or if it is `strict` and the quoting is wrong. */
static GStrv parse_row(table *self, bool strict, int most_lines) {
    g_autoptr(GStrvBuilder) cells = g_strv_builder_new();
    g_autoptr(GString) cell = g_string_new("");
    row_builder row = {cells, cell, BEFORE_CELL, 0};
    for (int lines = 0; lines < most_lines && self->at < self->end; lines++) {
        size_t length = 0;
        const char *line = take_line(self, &length);
        for (size_t i = 0; i < length; i++) {
            if (!take_character(&row, line[i], self->delimiter) && strict) {
                return NULL;
            }
        }
        take_character(&row, '\n', self->delimiter);
        if (row.place != QUOTED) {
            return g_strv_builder_end(cells);
        }
    }
    return NULL;
}

/* A row that breaks the rules of quoting gets its first line alone, so an open quote swallows no other row. */
static GStrv take_row(table *self) {
    self->line = self->lines_read + 1;
    table start = *self;
    GStrv cells = parse_row(self, true, MOST_LINES_IN_ROW);
    if (cells == NULL) {
        *self = start;
        cells = parse_row(self, false, 1);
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
