#include "harness/cli/export_ttk.h"

#include "harness/base/files.h"
#include "harness/base/names.h"
#include "harness/case/circumstances.h"
#include "harness/case/validity.h"
#include "harness/cli/output.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/formats/export/ttk.h"
#include "harness/formats/ttk_names.h"
#include "harness/judge/oracle_query.h"
#include "harness/run/findings/saved.h"
#include "harness/targets/npu/op_device.h"

typedef struct {
    const char *out;
    const check_settings *settings;
    bool accuracy_given;
    GHashTable *names;
    GString *csv;
    bool needs_close;
    GArray *failing; /* the entries of cases that show a fault */
} ttk_batch;

void note_lost_layout(const op_case *c) {
    if (!case_is_plain(c)) {
        puts("  note: these files are dense; only a reproducer keeps the case's strides and offsets");
    }
    if (case_has_circumstances(c) || c->around.thread_sanitizer) {
        puts("  note: these files hold one plain call; only a reproducer keeps what else the fault needs");
    }
}

/* A finding's case.json goes by the name of its folder, which is its key. */
static char *name_of(const char *path) {
    g_autofree char *full = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(full);
    char *name = g_path_get_basename(g_str_has_suffix(full, "/case.json") ? folder : full);
    if (g_str_has_suffix(name, ".json")) {
        *strrchr(name, '.') = '\0';
    }
    return name;
}

/* Rewrites a call as the vendor's kernel has it. Returns why no kernel takes it, or NULL. */
static const char *fit_vendor_kernel(op_case *c) {
    const op_device *device = c->op->device;
    if (device == NULL || case_broken_rule(c) != NULL) {
        return "the vendor has no such operator";
    }
    const char *obstacle = device->fit_kernel != NULL ? device->fit_kernel(c) : NULL;
    g_auto(op_case) dense = {0};
    case_copy(&dense, c);
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        operand_set_dense_strides(&dense.operands[slot]);
    }
    return obstacle != NULL ? obstacle : device->obstacle(&dense, true, SOC_950);
}

static bool recording_is_wrong(const op_case *c, const judging_rules *rules) {
    g_autoptr(oracle_query) query = oracle_query_create();
    g_autoptr(GArray) wrong = oracle_query_list_wrong(query, rules, c, c->op->input_count, 1, &(int64_t){0});
    return wrong->len > 0;
}

static bool export_case(ttk_batch *batch, const char *path, GError **error) {
    g_auto(op_case) c = {0};
    g_autoptr(json_t) about = NULL;
    g_autofree check_settings *settings = g_memdup2(batch->settings, sizeof *settings);
    if (!case_file_read(path, settings->memory_limit, &c, &about, error)) {
        return false;
    }
    const json_t *record = json_object_get(about, "finding");
    g_autofree char *wanted = name_of(path);
    ttk_entry entry = {.name = ttk_case_name(wanted, batch->names), .note = json_member_text(about, "note")};
    const char *obstacle = fit_vendor_kernel(&c);
    if ((!batch->accuracy_given && !saved_rules(record, &settings->rules, error)) ||
        !ttk_export(&c, batch->out, settings, &entry, batch->csv, error)) {
        return fail_in(error, path);
    }
    printf("wrote %s/%s\n", batch->out, entry.name);
    note_lost_layout(&c);
    if (obstacle != NULL) {
        printf("  warning: no vendor kernel takes this row: %s\n", obstacle);
    }
    if (entry.partly_open != NULL) {
        printf("  warning: the end of %s is unspecified, yet TTK compares it; a sound kernel that writes there fails\n",
               entry.partly_open);
    }
    if (entry.comparison.too_strict) {
        puts("  warning: some element has several right results and TTK takes one, so a sound kernel may fail");
    }
    batch->needs_close = batch->needs_close || entry.comparison.needs_close;
    bool wrong = case_has_recordings(&c) && recording_is_wrong(&c, &settings->rules);
    if (wrong || record != NULL) {
        entry.comparison.close_shows = entry.comparison.close_shows && wrong;
        entry.comparison.binary_shows = entry.comparison.binary_shows && wrong;
        g_array_append_val(batch->failing, entry);
    }
    return true;
}

static void print_command(const ttk_batch *batch, const char *path) {
    const char *method = batch->needs_close ? "close" : "binary";
    for (guint i = 0; i < batch->failing->len; i++) {
        const ttk_entry *entry = &g_array_index(batch->failing, ttk_entry, i);
        if (!(batch->needs_close ? entry->comparison.close_shows : entry->comparison.binary_shows)) {
            bool alone = entry->comparison.binary_shows && !entry->comparison.needs_close;
            printf("warning: TTK would pass the fault of %s%s\n", entry->name,
                   alone ? "; export it alone, for a comparison of bits" : "; send a reproducer instead");
        }
    }
    g_autofree char *file = shell_word(path);
    g_autofree char *folder = shell_word(batch->out);
    printf("next: python3 -m ttk kernel -i %s --manual-data-dirs %s --compare %s\n", file, folder, method);
}

exit_status export_ttk(const GPtrArray *paths, const char *out, const check_settings *settings, bool accuracy_given,
                       GError **error) {
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) csv = g_string_new(ttk_header);
    g_autoptr(GArray) failing = g_array_new(FALSE, FALSE, sizeof(ttk_entry));
    ttk_batch batch = {out, settings, accuracy_given, names, csv, false, failing};
    exit_status status = STATUS_CLEAN;
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) cause = NULL;
        if (!export_case(&batch, paths->pdata[i], &cause)) {
            exit_status earned = print_error(cause);
            status = MAX(status, earned);
        }
    }
    g_autofree char *path = g_build_filename(out, "cases.csv", NULL);
    if (csv->len > strlen(ttk_header) && file_write(path, csv->str, -1, error)) {
        print_command(&batch, path);
    }
    return status;
}
