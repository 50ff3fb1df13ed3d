/* Checks a folder of cases on every variant of the kernels that are linked in, in this process, so that their coverage
 * counters are written when it ends. scripts/coverage runs it. */
#include "harness/formats/case_file/case_file.h"
#include "harness/judge/checker.h"

static bool replay(checker *checking, int64_t memory_limit, const GPtrArray *paths, GError **error) {
    g_auto(op_case) c = {0};
    g_autofree verdict *result = g_new(verdict, 1);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!case_file_read(path, memory_limit, &c, NULL, error) ||
            !checker_check(checking, &c, &(check_request){0}, result, NULL, error)) {
            return false;
        }
        if (result->outcome != OUTCOME_PASS) {
            return fail(error, STATUS_FINDING, "%s does not pass", path);
        }
    }
    g_print("%u cases replayed\n", paths->len);
    return true;
}

static bool run(const char *folder, GError **error) {
    g_autofree check_settings *settings = g_new(check_settings, 1);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    settings_init(settings);
    if (!settings_add_target(settings, "builtin", error) || !case_file_list(folder, paths, error)) {
        return false;
    }
    g_autoptr(checker) checking = checker_create(settings, NULL, error);
    return checking != NULL && replay(checking, settings->memory_limit, paths, error);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    if (argc == 2 ? run(argv[1], &error) : fail(&error, STATUS_BAD_INPUT, "usage: coverage-replay FOLDER")) {
        return STATUS_CLEAN;
    }
    g_printerr("coverage-replay: %s\n", error->message);
    return error_status(error);
}
