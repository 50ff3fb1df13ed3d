#include "harness/run/findings/known.h"

#include "harness/base/files.h"
#include "harness/base/spaces.h"
#include "harness/judge/key.h"
#include "harness/judge/scopes/scope.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static const char header[] = "opfuzz-known";

typedef struct {
    char *key; /* as this run would give it */
    char *reason;
    bool seen;
    bool whole; /* some entry of the key has no scope */
} entry;

struct known_list {
    GPtrArray *entries;
    int scopes; /* a file in memory, which workers open through /proc */
};

typedef struct {
    known_list *list;
    const check_settings *settings;
    gint64 version;     /* 0 before the header */
    const char *target; /* of the entries that follow, or NULL */

    /* The entry whose scope is being read. */
    const char *key;
    const char *meant;
    const char *reason;
    GArray *scope;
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
        close(list->scopes);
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

bool known_list_add(known_list *list, const char *key, const char *reason, const GArray *scope, GError **error) {
    if (find(list, key) == NULL) {
        entry *added = g_new(entry, 1);
        *added = (entry){g_strdup(key), g_strdup(reason), false, false};
        g_ptr_array_add(list->entries, added);
    }
    find(list, key)->whole |= scope->len == 0;
    g_autofree char *line = scope_format(key, scope);
    return write(list->scopes, line, strlen(line)) == (ssize_t)strlen(line) ||
           fail(error, STATUS_CANNOT_RUN, "cannot keep the known entries in memory: %s", g_strerror(errno));
}

/* `meant` is a label, a target's name or its file's base name; NULL stands for the only target of a run. */
static bool end_entry(reader *in, GError **error) {
    const check_settings *settings = in->settings;
    bool alone = settings->target_count == 1;
    bool added = true;
    for (int i = 0; in->key != NULL && added && i < settings->target_count; i++) {
        const char *name = settings->targets[i].name;
        g_autofree char *label = settings_target_label(settings, i);
        g_autofree char *base = g_path_get_basename(name);
        g_autofree char *key = g_strjoin("@", in->key, alone ? NULL : label, NULL);
        const char *const spellings[] = {label, name, base, NULL};
        if (in->meant == NULL ? alone : g_strv_contains(spellings, in->meant)) {
            added = known_list_add(in->list, key, in->reason, in->scope, error);
        }
    }
    in->key = NULL;
    g_array_set_size(in->scope, 0);
    return added;
}

static bool read_entry(reader *in, char *key, const char *reason, GError **error) {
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
    if (g_str_has_suffix(key, OUTSIDE_SCOPE)) {
        return fail(error, STATUS_BAD_INPUT, "%s would hide every fault of that key; widen the key's scope instead",
                    key);
    }
    in->key = key;
    in->meant = label != NULL ? label : in->target;
    in->reason = reason;
    return true;
}

static char *without_comment(char *text) {
    char *comment = strstr(text, " #");
    if (comment != NULL) {
        *comment = '\0';
    }
    return spaces_trim(text);
}

/* A name that is misspelt would make the entry cover nothing, with no word of why. */
static bool check_name(const char *key, const condition *limit, GError **error) {
    g_autofree char *op_name = g_strndup(key, strcspn(key, "."));
    const op_descriptor *op = op_find(op_name, NULL);
    bool input = limit->subject == ON_INPUT;
    bool found = op == NULL || limit->name == NULL;
    for (int i = 0; !found && i < (input ? op->input_count : op->attr_count); i++) {
        found = g_str_equal(limit->name, input ? op->operands[i].name : op->attrs[i].name);
    }
    return found ||
           fail(error, STATUS_BAD_INPUT, "%s has no %s \"%s\"", op_name, input ? "input" : "attribute", limit->name);
}

/* Indents are for the eye alone, so that a file that has lost them keeps its scopes. */
static bool is_condition(const reader *in, const char *word) {
    static const char *const others[] = {header, "key-version", "target", NULL};
    return in->version >= 2 && strchr(word, '.') == NULL && !g_strv_contains(others, word);
}

static bool read_condition(reader *in, const char *word, char *rest, GError **error) {
    g_autofree char *line = g_strjoin(" ", word, without_comment(rest), NULL);
    condition limit;
    if (in->key == NULL) {
        return fail(error, STATUS_BAD_INPUT, "\"%s\" is no finding's key, and follows none", word);
    }
    if (!condition_parse(line, &limit, error) || !check_name(in->key, &limit, error)) {
        return false;
    }
    g_array_append_val(in->scope, limit);
    return true;
}

static bool read_line(reader *in, char *line, GError **error) {
    char *word = spaces_trim(g_strdelimit(line, "\t", ' '));
    if (word[0] == '\0' || word[0] == '#') {
        return true;
    }
    char *rest = spaces_split(word);
    if (is_condition(in, word)) {
        return read_condition(in, word, rest, error);
    }
    if (!end_entry(in, error)) {
        return false;
    }
    if (g_str_equal(word, header)) {
        in->target = NULL;
        return g_ascii_string_to_signed(without_comment(rest), 10, 1, 2, &in->version, NULL) ||
               fail(error, STATUS_BAD_INPUT, "a known list of version \"%s\"; this opfuzz reads versions 1 and 2",
                    rest);
    }
    if (in->version == 0) {
        return fail(error, STATUS_BAD_INPUT, "a known list starts with the line \"%s 2\"", header);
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
    g_autoptr(GArray) scope = g_array_new(FALSE, FALSE, sizeof(condition));
    reader in = {.list = list, .settings = settings, .scope = scope};
    g_auto(GStrv) lines = g_regex_split_simple("\\r\\n?|\\n", text, G_REGEX_RAW, 0);
    for (int i = 0; lines[i] != NULL; i++) {
        if (!read_line(&in, lines[i], error)) {
            g_prefix_error(error, "%s: line %d: ", path, i + 1);
            return false;
        }
    }
    return end_entry(&in, error);
}

known_list *known_list_create(const char *const *paths, check_settings *settings, bool grows, GError **error) {
    g_autoptr(known_list) list = g_new(known_list, 1);
    list->entries = g_ptr_array_new_with_free_func(entry_destroy);
    list->scopes = memfd_create("opfuzz-scopes", MFD_CLOEXEC);
    for (; paths != NULL && *paths != NULL; paths++) {
        if (!read_file(list, *paths, settings, error)) {
            return NULL;
        }
    }
    bool scoped = grows;
    for (guint i = 0; i < list->entries->len; i++) {
        scoped = scoped || !((entry *)list->entries->pdata[i])->whole;
    }
    if (scoped) {
        g_snprintf(settings->scopes, sizeof settings->scopes, "/proc/%d/fd/%d", getpid(), list->scopes);
    }
    return g_steal_pointer(&list);
}

const char *known_list_match(known_list *list, const char *key) {
    /* A write into an NPU's padding had the key of any other overrun, and older lists hold that. */
    g_autoptr(GString) older = g_string_new(key);
    g_string_replace(older, ".write-outside.padding", ".write-outside", 1);
    entry *found = find(list, older->str);
    found = find(list, key) != NULL || found == NULL || !found->whole ? find(list, key) : found;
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
