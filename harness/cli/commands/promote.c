#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/run/findings/promotion.h"

#include <stdio.h>

static exit_status run(arguments *given, GError **error) {
    const char *const *operands = arguments_operands(given);
    const char *corpus = arguments_has(given, "corpus") ? arguments_text(given, "corpus") : "corpora/regressions";
    bool added = false;
    g_autofree char *path =
        promote_case(operands[0], corpus, operands[1], arguments_text(given, "note"), &added, error);
    if (path == NULL) {
        return STATUS_BAD_INPUT;
    }
    if (arguments_has(given, "json")) {
        g_autoptr(json_t) document = json_pack("{so sb}", "case", json_text(path), "added", added);
        print_json(document);
    } else {
        printf(added ? "added %s\n" : "%s holds this case already, and stays as it is\n", path);
    }
    return STATUS_CLEAN;
}

static const option_spec promote_options[] = {
    {"corpus", "DIR", "the regression corpus (default: corpora/regressions below the current folder)"},
    {"note", "TEXT", "what the case guards against; kept as its note"},
    {"json", NULL, "print one JSON document"},
    {0},
};

const command promote_command = {
    .name = "promote",
    .operands = "FINDING NAME",
    .summary = "add a finding to the regression corpus",
    .example = "opfuzz promote run/findings/KEY xlog1py-tiny-y",
    .options = {promote_options},
    .run = run,
};
