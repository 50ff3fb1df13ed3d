#include "harness/run/findings/known.h"

#include "harness/base/files.h"
#include "harness/base/spaces.h"
#include "harness/judge/key.h"

static const char header[] = "opfuzz-known";
static const char format_version[] = "1";

typedef struct {
    char *key; /* as this run would give it */
    char *reason;
    bool seen;
} entry;

struct known_list {
    GPtrArray *entries;
};

typedef struct {
    known_list *list;
    const check_settings *settings;
    bool begun;
    const char *target; /* of the entries that follow, or NULL */
} reader;

static void entry_destroy(void *item) {
    entry *self = item;
    g_free(self->key);
    g_free(self->reason);
    g_free(self);
}

void known_list_destroy(known_list *list) {
    if (list != NULL) {
        g_ptr_array_unref(list->entries);
        g_free(list);
    }
}

static entry *find(const known_list *list, const char *key) {
    for (guint i = 0; i < list->entries->len; i++) {
        entry *candidate = list->entries->pdata[i];
        if (g_str_equal(candidate->key, key)) {
            return candidate;
        }
    }
    return NULL;
}

static void add(known_list *list, const char *key, const char *label, const char *reason) {
    g_autofree char *full = g_strjoin("@", key, label, NULL);
    if (find(list, full) == NULL) {
        entry *added = g_new(entry, 1);
        *added = (entry){g_steal_pointer(&full), g_strdup(reason), false};
        g_ptr_array_add(list->entries, added);
    }
}

/* `meant` is a label, a target's name or its file's base name; NULL stands for the only target of a run. */
static void add_for_target(const reader *in, const char *key, const char *meant, const char *reason) {
    const check_settings *settings = in->settings;
    bool alone = settings->target_count == 1;
    for (int i = 0; i < settings->target_count; i++) {
        const char *name = settings->targets[i].name;
        g_autofree char *label = settings_target_label(settings, i);
        g_autofree char *base = g_path_get_basename(name);
        const char *const spellings[] = {label, name, base, NULL};
        if (meant == NULL ? alone : g_strv_contains(spellings, meant)) {
            add(in->list, key, alone ? NULL : label, reason);
        }
    }
}

static bool read_entry(const reader *in, char *key, const char *reason, GError **error) {
    if (strchr(key, '.') == NULL) {
        return fail(error, STATUS_BAD_INPUT, "\"%s\" is neither a finding's key, \"target\" nor \"key-version\"", key);
    }
    if (reason[0] == '\0' || reason[0] == '#') {
        return fail(error, STATUS_BAD_INPUT, "%s needs a reason after it", key);
    }
    char *label = strchr(key, '@');
    if (label != NULL) {
        *label++ = '\0';
    }
    add_for_target(in, key, label != NULL ? label : in->target, reason);
    return true;
}

static char *without_comment(char *text) {
    char *comment = strstr(text, " #");
    if (comment != NULL) {
        *comment = '\0';
    }
    return spaces_trim(text);
}

static bool read_line(reader *in, char *line, GError **error) {
    char *word = spaces_trim(g_strdelimit(line, "\t", ' '));
    if (word[0] == '\0' || word[0] == '#') {
        return true;
    }
    char *rest = spaces_split(word);
    if (g_str_equal(word, header)) {
        *in = (reader){in->list, in->settings, true, NULL};
        return g_str_equal(without_comment(rest), format_version) ||
               fail(error, STATUS_BAD_INPUT, "a known list of version \"%s\"; this opfuzz reads version %s", rest,
                    format_version);
    }
    if (!in->begun) {
        return fail(error, STATUS_BAD_INPUT, "a known list starts with the line \"%s %s\"", header, format_version);
    }
    if (g_str_equal(word, "key-version")) {
        return g_ascii_string_to_signed(without_comment(rest), 10, KEY_VERSION, KEY_VERSION, NULL, NULL) ||
               fail(error, STATUS_BAD_INPUT,
                    "keys of version \"%s\"; this opfuzz gives version %d, so replay the findings for their new keys",
                    rest, KEY_VERSION);
    }
    if (g_str_equal(word, "target")) {
        in->target = without_comment(rest);
        return rest[0] != '\0' || fail(error, STATUS_BAD_INPUT, "\"target\" needs a name after it");
    }
    return read_entry(in, word, rest, error);
}

static bool read_file(known_list *list, const char *path, const check_settings *settings, GError **error) {
    size_t length = 0;
    g_autofree char *text = file_read_text(path, &length, error);
    if (text == NULL) {
        return false;
    }
    if (strlen(text) != length) {
        return fail(error, STATUS_BAD_INPUT, "%s: not UTF-8 text; save it as UTF-8", path);
    }
    reader in = {list, settings, false, NULL};
    g_auto(GStrv) lines = g_regex_split_simple("\\r\\n?|\\n", text, G_REGEX_RAW, 0);
    for (int i = 0; lines[i] != NULL; i++) {
        if (!read_line(&in, lines[i], error)) {
            g_prefix_error(error, "%s: line %d: ", path, i + 1);
            return false;
        }
    }
    return true;
}

known_list *known_list_create(const char *const *paths, const check_settings *settings, GError **error) {
    g_autoptr(known_list) list = g_new(known_list, 1);
    list->entries = g_ptr_array_new_with_free_func(entry_destroy);
    for (; paths != NULL && *paths != NULL; paths++) {
        if (!read_file(list, *paths, settings, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&list);
}

const char *known_list_match(known_list *list, const char *key) {
    entry *found = find(list, key);
    if (found == NULL) {
        return NULL;
    }
    found->seen = true;
    return found->reason;
}

GPtrArray *known_list_unseen(const known_list *list) {
    GPtrArray *keys = g_ptr_array_new();
    for (guint i = 0; i < list->entries->len; i++) {
        const entry *candidate = list->entries->pdata[i];
        if (!candidate->seen) {
            g_ptr_array_add(keys, candidate->key);
        }
    }
    return keys;
}
