#include "harness/base/names.h"
#include "harness/base/overwrite.h"
#include "harness/cli/help.h"
#include "harness/cli/output.h"
#include "harness/ops/ops.h"

#include <errno.h>

static const command *const commands[] = {
#define OPFUZZ_COMMAND(name) &name##_command,
#include "harness/cli/commands.inc"
#undef OPFUZZ_COMMAND
    NULL,
};

static const command *find_command(const char *name, GError **error) {
    const char *names[G_N_ELEMENTS(commands)] = {NULL};
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(commands[i]->name, name)) {
            return commands[i];
        }
        names[i] = commands[i]->name;
    }
    fail_suggesting(error, name, names, "unknown command \"%s\"", name);
    return NULL;
}

static bool asks_for_help(const char *word) {
    return g_str_equal(word, "--help") || g_str_equal(word, "-h");
}

static bool check_operand_count(const command *chosen, const char *const *operands, GError **error) {
    g_auto(GStrv) usage = g_strsplit(chosen->operands, " ", -1);
    guint named = g_strv_length(usage);
    guint count = g_strv_length((char **)operands);
    if (count < named && usage[count][0] != '[') {
        return fail(error, STATUS_BAD_INPUT, "%s needs %s; for example: %s", chosen->name, chosen->operands,
                    chosen->example);
    }
    return count <= named || strstr(chosen->operands, "...") != NULL ||
           fail(error, STATUS_BAD_INPUT, "%s did not expect \"%s\"; for example: %s", chosen->name, operands[named],
                chosen->example);
}

/* Every write is checked. Checking the named outputs here too spares a long run that could not save its result. */
static bool guard_files(const command *chosen, const arguments *given, GError **error) {
    static const char *const inputs[] = {"" /* the operands */, "target", "known", "seeds", "regressions", "config"};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        for (const char *const *path = arguments_all(given, inputs[i]); *path != NULL; path++) {
            overwrite_forbid(*path);
        }
    }
    if (chosen->keeps_what_it_reads) {
        overwrite_forbid_reads();
    }
    const char *out = arguments_text(given, "out");
    const char *junit = arguments_text(given, "junit");
    return (out == NULL || g_file_test(out, G_FILE_TEST_IS_DIR) || overwrite_check(out, error)) &&
           (junit == NULL || overwrite_check(junit, error));
}

static exit_status run_command(const char *name, char **words, bool help, GError **error) {
    const command *chosen = find_command(name, error);
    if (chosen == NULL) {
        return STATUS_BAD_INPUT;
    }
    for (char **word = words; *word != NULL && !g_str_equal(*word, "--"); word++) {
        help = help || asks_for_help(*word);
    }
    if (help) {
        print_command_help(chosen);
        return STATUS_CLEAN;
    }
    g_autoptr(arguments) given = arguments_create(chosen->options, words, error);
    bool ready = given != NULL && check_operand_count(chosen, arguments_operands(given), error) &&
                 guard_files(chosen, given, error);
    return ready ? chosen->run(given, error) : STATUS_BAD_INPUT;
}

static exit_status run(char **words, GError **error) {
    if (words[0] == NULL) {
        print_overview(stderr, commands);
        return STATUS_BAD_INPUT;
    }
    bool help = asks_for_help(words[0]) || g_str_equal(words[0], "help");
    if (g_str_equal(words[0], "--version")) {
        puts("opfuzz " OPFUZZ_VERSION);
    } else if (g_str_equal(words[0], "--man")) {
        print_manual_page(commands);
    } else if (help && words[1] == NULL) {
        print_overview(stdout, commands);
    } else {
        return run_command(words[help], words + help + 1, help, error);
    }
    return STATUS_CLEAN;
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    ops_register();
    g_autoptr(GError) error = NULL;
    exit_status status = run(argv + 1, &error);
    if (error == NULL && (fflush(stdout) != 0 || ferror(stdout))) {
        fail(&error, STATUS_CANNOT_RUN, "cannot write to standard output: %s", g_strerror(errno));
    }
    exit_status earned = error != NULL ? print_error(error) : STATUS_CLEAN;
    return (int)MAX(status, earned);
}
