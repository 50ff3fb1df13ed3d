#include "harness/targets/build_cache.h"

#include "harness/base/files.h"
#include "harness/base/process/process.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utime.h>
#include <xxhash.h>

enum { MOST_BYTES = 256 << 20 };

static void add_bytes(uint64_t *hash, const char *bytes, size_t length) {
    *hash = XXH3_64bits_withSeed(bytes, length, *hash);
}

static void add_text(uint64_t *hash, const char *text) {
    add_bytes(hash, text, strlen(text));
}

/* What the preprocessor prints for all the command's sources, or NULL. */
static GMappedFile *preprocess(GStrv command, GStrv environment) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "/bin/sh", "-c", "exec \"$@\" -E -w >&3", "sh", NULL);
    g_strv_builder_addv(words, (const char **)command);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    int text = memfd_create("preprocessed", MFD_CLOEXEC);
    process_plan plan = {(const char *const *)argv, (const char *const *)environment, 1, {text}};
    g_autoptr(process) child = text >= 0 ? process_create(&plan, NULL) : NULL;
    bool done = child != NULL && process_wait(child, INFINITY) && process_status(child) == 0;
    GMappedFile *result = done ? g_mapped_file_new_from_fd(text, FALSE, NULL) : NULL;
    close(text);
    return result;
}

/* A line such as `# 12 "/a/b.h" 1` gives its folder to `places` alone. */
static void add_code(uint64_t *content, uint64_t *places, const char *text, size_t length) {
    for (size_t done = 0, size = 0; done < length; done += size + 1) {
        const char *line = text + done;
        const char *end = memchr(line, '\n', length - done);
        size = end != NULL ? (size_t)(end - line) : length - done;
        const char *quote = line[0] == '#' ? memchr(line, '"', size) : NULL;
        const char *slash = quote != NULL ? memrchr(quote, '/', line + size - quote) : NULL;
        const char *name = slash != NULL ? slash : quote;
        if (name != NULL) {
            add_bytes(places, line, size);
            add_bytes(content, line, quote - line);
        }
        add_bytes(content, name != NULL ? name + 1 : line, name != NULL ? (size_t)(line + size - name - 1) : size);
    }
}

/* A word that names a file, such as an object or an archive, counts by what the file holds. */
static void add_word(uint64_t *content, uint64_t *places, const char *word) {
    const char *value = word[0] == '-' && strchr(word, '=') != NULL ? strchr(word, '=') + 1 : word;
    g_autofree char *held = g_file_test(value, G_FILE_TEST_IS_REGULAR) ? file_hash(value) : NULL;
    bool is_path = strchr(word, '/') != NULL || g_str_has_prefix(word, "-I") || g_file_test(word, G_FILE_TEST_IS_DIR);
    if (held != NULL || !is_path) {
        add_text(content, held != NULL ? held : word);
    }
    g_autofree char *absolute = held != NULL || is_path ? g_canonicalize_filename(value, NULL) : g_strdup("");
    add_text(places, word);
    add_text(places, g_str_has_prefix(word, "-I/") ? "" : absolute);
}

static void add_compiler(uint64_t *places, const char *name, GStrv environment) {
    g_autofree char *path = g_find_program_in_path(name);
    GStatBuf facts = {0};
    g_stat(path != NULL ? path : "", &facts);
    g_autofree char *stamp = g_strdup_printf("%s %jd %jd", path, (intmax_t)facts.st_size, (intmax_t)facts.st_mtime);
    add_text(places, stamp);
    for (GStrv entry = environment; *entry != NULL; entry++) {
        if (g_regex_match_simple("^(AFL_|CCC_|LD_RUN_PATH=|LIBRARY_PATH=)", *entry, 0, 0)) {
            add_text(places, *entry);
        }
    }
}

build_key build_key_of(GStrv command, GStrv environment) {
    build_key key = {"", ""};
    g_autoptr(GMappedFile) code = preprocess(command, environment);
    if (code == NULL) {
        return key;
    }
    uint64_t content = 0;
    uint64_t places = 0;
    add_code(&content, &places, g_mapped_file_get_contents(code), g_mapped_file_get_length(code));
    add_compiler(&places, command[0], environment);
    bool links_unseen_files = false;
    for (GStrv word = command + 1; *word != NULL; word++) {
        add_word(&content, &places, *word);
        links_unseen_files |= g_regex_match_simple("^(@|-L|-Xlinker|-Wl,(?!-Bsymbolic$)|-l(?!m$))", *word, 0, 0);
    }
    if (!links_unseen_files) {
        g_snprintf(key.content, sizeof key.content, "%016" PRIx64, content);
        g_snprintf(key.entry, sizeof key.entry, "%s%016" PRIx64, key.content, places);
    }
    return key;
}

static char *cache_path(const char *name) {
    return g_build_filename(g_get_user_cache_dir(), "opfuzz", "plugins", name, NULL);
}

/* An entry is the library and then its hash, so that a damaged one is never loaded. */
bool build_cache_fetch(const build_key *key, const char *output) {
    g_autofree char *path = cache_path(key->entry);
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (key->entry[0] == '\0' || !g_file_get_contents(path, &bytes, &length, NULL) || length < sizeof(uint64_t)) {
        return false;
    }
    length -= sizeof(uint64_t);
    uint64_t hash = XXH3_64bits(bytes, length);
    g_utime(path, NULL);
    return memcmp(bytes + length, &hash, sizeof hash) == 0 &&
           g_file_set_contents_full(output, bytes, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0700, NULL);
}

typedef struct {
    const char *path;
    GStatBuf facts;
} cache_file;

static int newest_first(const void *first, const void *second) {
    time_t a = ((const cache_file *)first)->facts.st_mtime;
    time_t b = ((const cache_file *)second)->facts.st_mtime;
    return (a < b) - (a > b);
}

static void drop_oldest(const char *folder) {
    g_autoptr(GPtrArray) paths = folder_paths(folder, "");
    g_autofree cache_file *files = g_new0(cache_file, paths->len + 1);
    for (guint i = 0; i < paths->len; i++) {
        files[i].path = paths->pdata[i];
        g_stat(files[i].path, &files[i].facts);
    }
    qsort(files, paths->len, sizeof *files, newest_first);
    int64_t kept = 0;
    for (guint i = 0; i < paths->len; i++) {
        kept += files[i].facts.st_size;
        if (kept > MOST_BYTES) {
            g_unlink(files[i].path);
        }
    }
}

void build_cache_store(const build_key *key, const char *output) {
    g_autofree char *folder = cache_path("");
    g_autofree char *path = cache_path(key->entry);
    char *bytes = NULL;
    size_t length = 0;
    if (key->entry[0] == '\0' || g_mkdir_with_parents(folder, 0700) != 0 ||
        !g_file_get_contents(output, &bytes, &length, NULL)) {
        return;
    }
    uint64_t hash = XXH3_64bits(bytes, length);
    g_autoptr(GByteArray) entry = g_byte_array_new_take((guint8 *)bytes, length);
    g_byte_array_append(entry, (const guint8 *)&hash, sizeof hash);
    g_file_set_contents_full(path, (char *)entry->data, entry->len, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    drop_oldest(folder);
}
