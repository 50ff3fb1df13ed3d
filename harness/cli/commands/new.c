#include "harness/base/files.h"
#include "harness/base/names.h"
#include "harness/cli/command.h"
#include "harness/cli/shared_options.h"
#include "harness/ops/formula/formula.h"

#include <stdio.h>

static exit_status run(arguments *given, GError **error) {
    const op_descriptor *op = read_one_op(given, error);
    const char *out = arguments_text(given, "out");
    if (op == NULL) {
        return STATUS_BAD_INPUT;
    }
    if (op->definition == NULL) {
        fail(error, STATUS_BAD_INPUT, "--op %s: new is for formulas; examples/ has plug-ins for the native operators",
             op->name);
        return STATUS_BAD_INPUT;
    }
    g_autofree char *path = out != NULL ? g_strdup(out) : g_strconcat(op->name, ".c", NULL);
    if (!g_regex_match_simple("\\.(c|cc|cpp|cxx|py)$", path, G_REGEX_RAW, 0)) {
        fail(error, STATUS_BAD_INPUT, "--out %s: name a .c, .cpp or .py file", path);
        return STATUS_BAD_INPUT;
    }
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        fail(error, STATUS_BAD_INPUT, "%s exists, and is left as it is; --out names another file", path);
        return STATUS_BAD_INPUT;
    }
    g_autofree char *text = g_str_has_suffix(path, ".py") ? formula_starter_in_python(op) : formula_starter_in_c(op);
    if (!file_write(path, text, -1, error)) {
        return STATUS_BAD_INPUT;
    }
    g_autofree char *op_word = shell_word(arguments_text(given, "op"));
    g_autofree char *path_word = shell_word(path);
    printf("wrote %s\nnext: add the arithmetic, and run: opfuzz fuzz --op %s --target %s\n", path, op_word, path_word);
    return STATUS_CLEAN;
}

static const option_spec new_options[] = {
    {"op", "FILE.py:NAME", "the formula: yours, or the name of one in the catalogue"},
    {"out", "FILE", "the .c, .cpp or .py file to write (default: NAME.c)"},
    {"python", "PATH", "the interpreter that traces the formula (default: python3)"},
    {0},
};

const command new_command = {
    .name = "new",
    .operands = "",
    .summary = "write a plug-in or a Python model of a formula operator, to start from",
    .example = "opfuzz new --op norms.py:rms_norm --out kernel.c",
    .options = {new_options},
    .run = run,
};
