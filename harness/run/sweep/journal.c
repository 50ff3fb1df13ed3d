#include "harness/run/sweep/journal.h"

#include "harness/base/files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { JOURNAL_VERSION = 1, LINE_FLAGS = JSON_COMPACT | JSON_SORT_KEYS };

static bool start(sweep_journal *self, json_t *subject, GError **error) {
    self->subject = json_incref(subject);
    if (json_member_integer(subject, "opfuzz") > JOURNAL_VERSION) {
        return fail(error, STATUS_BAD_INPUT, "%s needs a newer opfuzz", self->path);
    }
    if (!space_from_json(&self->space, json_object_get(subject, "inputs"))) {
        return fail(error, STATUS_BAD_INPUT, "%s: its first line is damaged", self->path);
    }
    self->piece_count = space_piece_count(&self->space);
    self->pieces = g_new0(json_t *, self->piece_count);
    return true;
}

static void keep(sweep_journal *self, json_t *piece) {
    const json_t *member = json_object_get(piece, "piece");
    json_int_t number = json_integer_value(member);
    if (json_is_integer(member) && number >= 0 && number < self->piece_count) {
        json_incref(piece);
        json_decref(self->pieces[number]);
        self->pieces[number] = piece;
    }
}

/* A line that a kill cut short is passed over, and its piece is swept again. */
static bool load(sweep_journal *self, GError **error) {
    g_autofree char *text = file_read_text(self->path, NULL, error);
    g_auto(GStrv) lines = text != NULL ? g_strsplit(text, "\n", -1) : NULL;
    for (char **line = lines; line != NULL && *line != NULL; line++) {
        g_autoptr(json_t) entry = json_loads(*line, 0, NULL);
        if (self->pieces == NULL && !start(self, entry, error)) {
            return false;
        }
        keep(self, entry);
    }
    return text != NULL && (self->pieces != NULL || fail(error, STATUS_BAD_INPUT, "%s is empty", self->path));
}

/* The line break comes first, so that a line never joins one that was cut short. */
static bool append(sweep_journal *self, const json_t *entry, GError **error) {
    bool first = entry == self->subject;
    return ((first || fputc('\n', self->file) != EOF) && json_dumpf(entry, self->file, LINE_FLAGS) == 0 &&
            fflush(self->file) == 0) ||
           fail(error, STATUS_CANNOT_RUN, "cannot write %s: %s", self->path, g_strerror(errno));
}

bool journal_forget(sweep_journal *self, int64_t divisor, int64_t remainder, GError **error) {
    bool well = (ftruncate(fileno(self->file), 0) == 0 ||
                 fail(error, STATUS_CANNOT_RUN, "cannot write %s: %s", self->path, g_strerror(errno))) &&
                append(self, self->subject, error);
    for (int64_t number = 0; well && number < self->piece_count; number++) {
        if (number % divisor == remainder) {
            g_clear_pointer(&self->pieces[number], json_decref);
        }
        well = self->pieces[number] == NULL || append(self, self->pieces[number], error);
    }
    return well;
}

sweep_journal *journal_open(const char *folder, json_t *subject, GError **error) {
    json_object_set_new(subject, "opfuzz", json_integer(JOURNAL_VERSION));
    g_autofree char *line = json_dumps(subject, LINE_FLAGS);
    g_autofree char *place = g_build_filename(folder, "sweeps", NULL);
    g_autoptr(sweep_journal) self = g_new0(sweep_journal, 1);
    self->path = g_strdup_printf("%s/%016" PRIx64 ".jsonl", place, (uint64_t)XXH3_64bits(line, strlen(line)));
    if (!folder_make(place, error) || !start(self, subject, error)) {
        return NULL;
    }
    self->file = fopen(self->path, "ae");
    if (self->file == NULL || flock(fileno(self->file), LOCK_EX | LOCK_NB) != 0) {
        fail(error, STATUS_CANNOT_RUN, "cannot write %s: %s", self->path,
             errno == EWOULDBLOCK ? "another sweep has it; give each shard its own --out" : g_strerror(errno));
        return NULL;
    }
    futimens(fileno(self->file), NULL); /* it is now the latest */
    bool empty = lseek(fileno(self->file), 0, SEEK_END) == 0;
    return (empty ? append(self, subject, error) : load(self, error)) ? g_steal_pointer(&self) : NULL;
}

static char *latest_path(const char *folder) {
    g_autoptr(GPtrArray) paths = folder_paths(folder, "sweeps");
    const char *latest = NULL;
    double latest_time = 0;
    for (guint i = 0; i < paths->len; i++) {
        GStatBuf facts;
        if (g_str_has_suffix(paths->pdata[i], ".jsonl") && g_stat(paths->pdata[i], &facts) == 0) {
            double time = (double)facts.st_mtim.tv_sec + 1e-9 * (double)facts.st_mtim.tv_nsec;
            latest = time >= latest_time ? paths->pdata[i] : latest;
            latest_time = MAX(time, latest_time);
        }
    }
    return g_strdup(latest);
}

bool is_sweep_folder(const char *folder) {
    g_autofree char *path = latest_path(folder);
    return path != NULL;
}

sweep_journal *journal_read(const char *folder, GError **error) {
    g_autoptr(sweep_journal) self = g_new0(sweep_journal, 1);
    self->path = latest_path(folder);
    if (self->path == NULL) {
        fail(error, STATUS_BAD_INPUT, "%s holds no sweep", folder);
        return NULL;
    }
    return load(self, error) ? g_steal_pointer(&self) : NULL;
}

void journal_close(sweep_journal *self) {
    for (int64_t number = 0; number < self->piece_count; number++) {
        json_decref(self->pieces[number]);
    }
    g_clear_pointer(&self->file, fclose);
    json_decref(self->subject);
    g_free(self->pieces);
    g_free(self->path);
    g_free(self);
}

bool journal_add(sweep_journal *self, json_t *piece, GError **error) {
    keep(self, piece);
    return append(self, piece, error);
}

json_t *journal_worst_piece(const sweep_journal *self) {
    json_t *worst = NULL;
    for (int64_t number = 0; number < self->piece_count; number++) {
        json_t *piece = self->pieces[number];
        if (json_number_value(json_object_get(piece, "ulps")) > json_number_value(json_object_get(worst, "ulps"))) {
            worst = piece;
        }
    }
    return worst;
}
