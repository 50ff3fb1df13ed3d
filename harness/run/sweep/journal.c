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
    json_int_t number = json_member_integer(piece, "piece");
    json_incref(piece);
    json_decref(self->pieces[number]);
    self->pieces[number] = piece;
}

/* Damage may leave good JSON, so a piece must have only the members that piece.c writes, and cover its inputs. */
static bool is_piece(const sweep_journal *self, json_t *entry) {
    json_int_t number = json_member_integer(entry, "piece");
    if (json_unpack_ex(entry, NULL, JSON_VALIDATE_ONLY | JSON_STRICT, "{sI s?I s?I s?I s?I s?s s?F s?o s?o}", "piece",
                       "elements", "open", "misrounded", "unchecked", "reason", "ulps", "worst", "failures") != 0 ||
        number < 0 || number >= self->piece_count) {
        return false;
    }
    input_box box = space_piece(&self->space, number);
    uint64_t covered = (uint64_t)json_member_integer(entry, "elements") + json_member_integer(entry, "open") +
                       json_member_integer(entry, "unchecked");
    return json_array_size(json_object_get(entry, "failures")) > 0 || covered >= (uint64_t)box_size(&self->space, &box);
}

static bool cannot_write(const sweep_journal *self, GError **error) {
    return fail(error, STATUS_CANNOT_RUN, "cannot write %s: %s", self->path, g_strerror(errno));
}

static bool cut_to(sweep_journal *self, size_t length, GError **error) {
    return ftruncate(fileno(self->file), (off_t)length) == 0 || cannot_write(self, error);
}

/* A line that cannot be read counts for nothing, so its piece is swept again. Only the last can have been cut short by
 * a kill, and a writer removes that one, lest it pass for damage later. */
static bool load(sweep_journal *self, journal_warner *warn, GError **error) {
    size_t length = 0;
    g_autofree char *text = file_read_text(self->path, &length, error);
    if (text == NULL) {
        return false;
    }
    for (size_t begin = 0, size = 0, number = 1; begin < length; begin += size + 1, number++) {
        const char *line_break = memchr(text + begin, '\n', length - begin);
        size = line_break != NULL ? (size_t)(line_break - text) - begin : length - begin;
        g_autoptr(json_t) entry = json_loadb(text + begin, size, 0, NULL);
        if (self->pieces == NULL && !start(self, entry, error)) {
            return false;
        }
        if (entry == NULL && line_break == NULL) {
            return self->file == NULL || cut_to(self, begin > 0 ? begin - 1 : 0, error);
        }
        if (is_piece(self, entry)) {
            keep(self, entry);
        } else if (size > 0 && (number > 1 || entry == NULL)) {
            g_autofree char *sentence =
                g_strdup_printf("%s: line %zu is damaged, so what it said counts as not swept", self->path, number);
            warn(sentence);
        }
    }
    return self->pieces != NULL || fail(error, STATUS_BAD_INPUT, "%s is empty", self->path);
}

/* The line break comes first, so that a line never joins one that was cut short. */
static bool append(sweep_journal *self, const json_t *entry, GError **error) {
    bool first = entry == self->subject;
    return ((first || fputc('\n', self->file) != EOF) && json_dumpf(entry, self->file, LINE_FLAGS) == 0 &&
            fflush(self->file) == 0) ||
           cannot_write(self, error);
}

bool journal_forget(sweep_journal *self, int64_t divisor, int64_t remainder, GError **error) {
    bool well = cut_to(self, 0, error) && append(self, self->subject, error);
    for (int64_t number = 0; well && number < self->piece_count; number++) {
        if (number % divisor == remainder) {
            g_clear_pointer(&self->pieces[number], json_decref);
        }
        well = self->pieces[number] == NULL || append(self, self->pieces[number], error);
    }
    return well;
}

sweep_journal *journal_open(const char *folder, json_t *subject, journal_warner *warn, GError **error) {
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
    if (!load(self, warn, error)) {
        return NULL;
    }
    bool empty = lseek(fileno(self->file), 0, SEEK_END) == 0;
    return !empty || append(self, subject, error) ? g_steal_pointer(&self) : NULL;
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

sweep_journal *journal_read(const char *folder, journal_warner *warn, GError **error) {
    g_autoptr(sweep_journal) self = g_new0(sweep_journal, 1);
    self->path = latest_path(folder);
    if (self->path == NULL) {
        fail(error, STATUS_BAD_INPUT, "%s holds no sweep", folder);
        return NULL;
    }
    return load(self, warn, error) ? g_steal_pointer(&self) : NULL;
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
        if (json_member_number(piece, "ulps") > json_member_number(worst, "ulps")) {
            worst = piece;
        }
    }
    return worst;
}
