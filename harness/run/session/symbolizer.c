#include "harness/run/session/symbolizer.h"

#include "harness/base/json.h"
#include "harness/base/names.h"

#include <sys/wait.h>
#include <unistd.h>

enum { TRIES = 3 };

struct symbolizer {
    GRegex *frame;
    GHashTable *known; /* from a query to what llvm-symbolizer said of it: its frames, innermost first */
};

symbolizer *symbolizer_create(void) {
    symbolizer *self = g_new(symbolizer, 1);
    self->frame = g_regex_new("^ *#(\\d+) 0x[0-9a-f]+ +\\((/.+)\\+(0x[0-9a-f]+)\\).*$", G_REGEX_MULTILINE, 0, NULL);
    self->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)json_decref);
    return self;
}

void symbolizer_destroy(symbolizer *self) {
    if (self != NULL) {
        g_regex_unref(self->frame);
        g_hash_table_unref(self->known);
        g_free(self);
    }
}

static char *query_of(const GMatchInfo *frame) {
    return g_match_info_expand_references(frame, "\"\\2\" \\3", NULL);
}

/* The debugging data of the system's libraries is slow to read, and their frames are never to blame. */
static bool worth_asking(const char *query) {
    return !g_regex_match_simple("/lib(c|m|omp|gomp|stdc\\+\\+|gcc_s)\\.so[.0-9]*\"", query, 0, 0);
}

static void leave_group(G_GNUC_UNUSED void *unused) {
    setpgid(0, 0); /* out of the reach of Ctrl-C */
}

/* `words` is the command, with the queries from `first` on. */
static bool ask(symbolizer *self, GStrv words, guint first, GError **error) {
    /* Nothing of ours, so that it never fetches debugging data from a server. */
    char *environment[] = {NULL};
    g_autofree char *output = NULL;
    g_autoptr(GError) cause = NULL;
    /* A scheduler that ends a job signals each of its processes. An answer cut short would change the finding's key. */
    int tries = 0;
    int status = 0;
    do {
        g_clear_pointer(&output, g_free);
        if (!g_spawn_sync(NULL, words, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, leave_group, NULL,
                          &output, NULL, &status, &cause)) {
            return fail(error, STATUS_CANNOT_RUN,
                        "cannot name the place of a crash: %s; it comes with the package llvm", cause->message);
        }
    } while (WIFSIGNALED(status) && ++tries < TRIES);
    g_autoptr(json_t) answers = json_loads(output, 0, NULL);
    for (guint i = first; words[i] != NULL; i++) {
        json_t *frames = json_object_get(json_array_get(answers, i - first), "Symbol");
        g_hash_table_insert(self->known, g_strdup(words[i]), json_incref(frames));
    }
    return true;
}

static bool look_up(symbolizer *self, const char *log, GError **error) {
    g_auto(GStrv) words = g_strsplit("llvm-symbolizer --output-style=JSON", " ", -1);
    guint first = g_strv_length(words);
    g_autoptr(GMatchInfo) frame = NULL;
    for (g_regex_match(self->frame, log, 0, &frame); g_match_info_matches(frame); g_match_info_next(frame, NULL)) {
        g_autofree char *query = query_of(frame);
        if (!g_hash_table_contains(self->known, query) && worth_asking(query)) {
            strv_append(&words, query);
        }
    }
    return words[first] == NULL || ask(self, words, first, error);
}

static gboolean annotate_frame(const GMatchInfo *frame, GString *out, void *context) {
    const symbolizer *self = context;
    g_autofree char *query = query_of(frame);
    g_autofree char *number = g_match_info_fetch(frame, 1);
    g_autofree char *module = g_match_info_fetch(frame, 2);
    const json_t *inlined = g_hash_table_lookup(self->known, query);
    for (size_t i = 0; i < MAX(json_array_size(inlined), 1); i++) {
        const json_t *place = json_array_get(inlined, i);
        const char *function = json_member_text(place, "FunctionName");
        json_int_t line = json_member_integer(place, "Line");
        g_string_append_printf(out, "%s    #%s in %s", i > 0 ? "\n" : "", number, *function != '\0' ? function : "?");
        if (line > 0) {
            g_string_append_printf(out, " at %s:%lld", json_member_text(place, "FileName"), line);
        }
        g_string_append_printf(out, " (%s)", module);
    }
    return FALSE;
}

char *symbolizer_annotate(symbolizer *self, const char *log, GError **error) {
    g_autofree char *text = g_utf8_make_valid(log, -1);
    return look_up(self, text, error) ? g_regex_replace_eval(self->frame, text, -1, 0, 0, annotate_frame, self, error)
                                      : NULL;
}
