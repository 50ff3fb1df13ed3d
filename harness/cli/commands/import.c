#include "harness/base/names.h"
#include "harness/case/validity.h"
#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/cli/shared_options.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/formats/import/dumps.h"
#include "harness/formats/import/ttk.h"

static const option_spec import_options[] = {
    {"out", "PATH", "the case file to write; for TTK files, the folder of cases"},
    {"op", "NAME", "the operator, or FILE.py:NAME; for TTK files, take only its rows (repeatable)"},
    {"python", "PATH", "the interpreter that traces a formula (default: python3)"},
    {"input", "TENSOR", "[NAME=]FILE[:DTYPE][:SHAPE], such as x=x.npy or y=y.bin:float16:4x8; repeatable"},
    {"output", "TENSOR", "what the device gave, which --target recorded then judges; repeatable"},
    {"golden", "TENSOR", "your reference for an output, which explain then judges too; repeatable"},
    {"attr", "NAME=VALUE", "an attribute, such as dim=1; repeatable"},
    {"note", "TEXT", "a note to keep in the case"},
    {"seed", "N", "TTK: the seed for data that a row gives only as a range (default: 0)"},
    {"data", "DIR", "TTK: take inputs and goldens from this replay layout"},
    {"memory", "SIZE", "the limit for one case's tensors (default: half of what is free)"},
    {0},
};

static bool refuse_options(const arguments *given, const char *const *names, const char *kind, GError **error) {
    for (; *names != NULL; names++) {
        if (arguments_has(given, *names)) {
            return fail(error, STATUS_BAD_INPUT, "--%s is for importing %s", *names, kind);
        }
    }
    return true;
}

static void print_next_step(const char *path, const op_case *c, bool has_golden) {
    g_autofree char *summary = case_summarize(c);
    g_autofree char *word = shell_word(path);
    printf("wrote %s\n  %s\n", path, summary);
    if (has_golden) {
        puts("  the golden is kept in the outputs' dtypes, rounded to nearest if it was wider");
    }
    if (case_has_recordings(c)) {
        printf("next: opfuzz explain --target recorded %s\n", word);
        return;
    }
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        if (op_output_enabled(c, slot) && c->operands[slot].elements.kind == FILL_NONE) {
            printf("  no --output for %s, so --target recorded will skip this case\n", c->op->operands[slot].name);
        }
    }
    printf("next: opfuzz replay %s%s\n", word, c->op->definition != NULL ? " --target KERNEL" : "");
}

static bool import_dumps(const arguments *given, int64_t memory_limit, GError **error) {
    if (!arguments_has(given, "op") || !arguments_has(given, "input")) {
        return fail(error, STATUS_BAD_INPUT, "import needs --op and --input, or a TTK file; for example: %s",
                    import_command.example);
    }
    dump_request request = {read_one_op(given, error),      arguments_all(given, "input"),
                            arguments_all(given, "output"), arguments_all(given, "golden"),
                            arguments_all(given, "attr"),   memory_limit};
    g_auto(op_case) c = {0};
    g_auto(op_case) golden = {0};
    if (request.op == NULL || !refuse_options(given, (const char *[]){"seed", "data", NULL}, "TTK files", error) ||
        !dumps_import(&request, &c, &golden, error)) {
        return false;
    }
    const char *broken_rule = case_broken_rule(&c);
    if (broken_rule != NULL && (request.outputs[0] != NULL || request.goldens[0] != NULL)) {
        g_autofree char *summary = case_summarize(&c);
        return fail(error, STATUS_BAD_INPUT, "not a valid call, so its outputs cannot be judged: %s (%s)", broken_rule,
                    summary);
    }
    const char *note = arguments_text(given, "note");
    const char *path = arguments_text(given, "out");
    g_autoptr(json_t) about = json_pack("{so*}", "note", note != NULL ? json_text(note) : NULL);
    if (!case_file_write_golden(path, &c, golden.op != NULL ? &golden : NULL, about, error)) {
        return false;
    }
    print_next_step(path, &c, golden.op != NULL);
    if (broken_rule != NULL) {
        printf("note: it is an invalid call, which a target must refuse: %s\n", broken_rule);
    }
    return true;
}

typedef struct {
    const char *source;
    const char *folder;
    int written;
    int skipped;
    int bad;
    GError *error; /* ends the import */
} ttk_progress;

static bool save_row(void *context, const ttk_result *row) {
    ttk_progress *progress = context;
    if (row->error != NULL) {
        fprintf(stderr, "opfuzz: %s: line %d: %s\n", progress->source, row->line, row->error->message);
        progress->bad++;
        return true;
    }
    if (row->skipped != NULL) {
        printf("skipped %s: %s\n", row->name, row->skipped);
        progress->skipped++;
        return true;
    }
    g_autofree char *file = g_strconcat(row->name, ".json", NULL);
    g_autofree char *path = g_build_filename(progress->folder, file, NULL);
    const char *broken_rule = case_broken_rule(row->c);
    if (!case_file_write_golden(path, row->c, row->golden, row->about, &progress->error)) {
        return false;
    }
    printf("wrote %s%s%s\n", path, broken_rule != NULL ? ", an invalid call: " : "",
           broken_rule != NULL ? broken_rule : "");
    progress->written++;
    return true;
}

static exit_status import_ttk(const arguments *given, int64_t memory_limit, GError **error) {
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ttk_settings settings = {
        .memory_limit = memory_limit, .data_folder = arguments_text(given, "data"), .names = names};
    int64_t seed = 0;
    if (!refuse_options(given, (const char *[]){"input", "output", "golden", "attr", "note", NULL},
                        "dumps, with no TTK file", error) ||
        !read_op_set(given, &settings.ops, error) || !arguments_integer(given, "seed", 0, UINT32_MAX, &seed, error)) {
        return STATUS_BAD_INPUT;
    }
    settings.seed = (uint64_t)seed;
    ttk_progress progress = {.folder = arguments_text(given, "out")};
    for (const char *const *path = arguments_operands(given); *path != NULL && progress.error == NULL; path++) {
        g_autoptr(GError) cause = NULL;
        progress.source = *path;
        if (!ttk_import(*path, &settings, save_row, &progress, &cause)) {
            print_error(cause);
            progress.bad++;
        }
    }
    printf("%d imported, %d skipped, %d unreadable\n", progress.written, progress.skipped, progress.bad);
    if (progress.error != NULL) {
        g_propagate_error(error, progress.error);
    } else if (progress.written + progress.bad == 0) {
        fail(error, STATUS_CANNOT_RUN, "no row is an enabled case of the operators asked for");
    }
    return progress.bad > 0 ? STATUS_BAD_INPUT : STATUS_CLEAN;
}

static exit_status run(arguments *given, GError **error) {
    check_settings defaults;
    settings_init(&defaults);
    if (!arguments_size(given, "memory", &defaults.memory_limit, error)) {
        return STATUS_BAD_INPUT;
    }
    if (!arguments_has(given, "out")) {
        fail(error, STATUS_BAD_INPUT, "import needs --out; for example: %s", import_command.example);
        return STATUS_BAD_INPUT;
    }
    if (arguments_operands(given)[0] != NULL) {
        return import_ttk(given, defaults.memory_limit, error);
    }
    return import_dumps(given, defaults.memory_limit, error) ? STATUS_CLEAN : STATUS_BAD_INPUT;
}

const command import_command = {
    .name = "import",
    .operands = "[TTK.csv...]",
    .summary = "make a case from .npy or raw dumps, or cases from TTK files",
    .example =
        "opfuzz import --op Xlog1py --input x=x.npy --input y=y.bin:float16:4x8 --output z=z.npy --out case.json",
    .options = {import_options},
    .keeps_what_it_reads = true,
    .run = run,
};
