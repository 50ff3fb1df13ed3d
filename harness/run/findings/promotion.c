#include "harness/run/findings/promotion.h"

#include "harness/base/json.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/run/findings/saved.h"

static bool check_name(const char *name, GError **error) {
    if (strpbrk(name, "/\\") != NULL) {
        return fail(error, STATUS_BAD_INPUT, "\"%s\" is a path; give a plain name, and the folder with --corpus", name);
    }
    return g_regex_match_simple("^[^.[:cntrl:]][^[:cntrl:]]{0,199}$", name, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) ||
           fail(error, STATUS_BAD_INPUT, "a name has 1 to 200 bytes, no control character and no dot at its start");
}

/* A file that a replay of its folder passes over would never be checked. */
static bool check_replayable(const char *file, GError **error) {
    return !case_file_is_record(file) ||
           fail(error, STATUS_BAD_INPUT, "%s is the name of a run's own record; choose another", file);
}

static bool holds_case(const char *path, const op_case *c) {
    g_auto(op_case) other = {0};
    if (!case_file_read(path, INT64_MAX, &other, NULL, NULL)) {
        return false;
    }
    g_autofree char *ours = case_file_format(c, NULL);
    g_autofree char *theirs = case_file_format(&other, NULL);
    return g_str_equal(ours, theirs);
}

static bool copy_case(const char *from, const char *to, const char *note, bool *added, GError **error) {
    g_auto(op_case) c = {0};
    g_auto(op_case) golden = {0};
    bool has_golden = false;
    g_autoptr(json_t) about = NULL;
    if (!case_file_read(from, INT64_MAX, &c, &about, error) ||
        !case_file_read_golden(from, INT64_MAX, &golden, &has_golden, error)) {
        return false;
    }
    *added = !g_file_test(to, G_FILE_TEST_EXISTS);
    if (!*added) {
        return holds_case(to, &c) ||
               fail(error, STATUS_BAD_INPUT, "%s holds a different case; choose another name, or remove it", to);
    }
    if (note != NULL) {
        json_object_set_new(about, "note", json_text(note));
    }
    return case_file_write_golden(to, &c, has_golden ? &golden : NULL, about, error);
}

char *promote_case(const char *source, const char *corpus, const char *name, const char *note, bool *added,
                   GError **error) {
    g_autofree char *from = saved_case_path(source);
    g_autofree char *file = g_strconcat(name, g_str_has_suffix(name, ".json") ? "" : ".json", NULL);
    g_autofree char *to = g_build_filename(corpus, file, NULL);
    bool copied = check_name(name, error) && check_replayable(file, error) && copy_case(from, to, note, added, error);
    return copied ? g_steal_pointer(&to) : NULL;
}
