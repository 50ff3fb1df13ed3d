#include "harness/run/fuzz/run_junit.h"

#include "harness/base/names.h"
#include "harness/run/findings/unchecked.h"

#include <inttypes.h>

/* Returns how many of them are new. */
static int add_findings(junit_suite *suite, const op_descriptor *op, const GArray *findings) {
    int new_count = 0;
    for (guint i = 0; i < findings->len; i++) {
        const fuzz_finding *entry = &g_array_index(findings, fuzz_finding, i);
        if (entry->op == op) {
            g_autofree char *path = shell_word(entry->path);
            g_autofree char *next = g_strconcat("opfuzz explain ", path, NULL);
            bool known = entry->known != NULL;
            junit_suite_add(suite, &(junit_test){op->name, entry->found.key, known ? JUNIT_SKIPPED : JUNIT_FAILED, 0,
                                                 known ? entry->known : entry->found.message, next});
            new_count += !known;
        }
    }
    return new_count;
}

void junit_add_unchecked(junit_suite *suite, const char *group, const json_t *counts) {
    g_autofree char *dtypes = unchecked_describe_dtypes(counts);
    if (dtypes != NULL) {
        junit_suite_add(suite, &(junit_test){group, "every --dtype was checked", JUNIT_SKIPPED, 0, dtypes, NULL});
    }
    const char *op = NULL;
    const json_t *own = NULL;
    json_object_foreach(json_object_get(counts, "ops"), op, own) {
        g_autofree char *name = g_strconcat(op, " was checked in every size, layout and dtype", NULL);
        g_autofree char *never = unchecked_describe_op(counts, op);
        if (never != NULL && json_member_integer(own, "skipped") > 0) {
            junit_suite_add(suite, &(junit_test){group, name, JUNIT_SKIPPED, 0, never, NULL});
        }
    }
}

bool run_write_junit(const char *path, const search_settings *search, const fuzz_summary *summary, const json_t *counts,
                     const GError *failure, GError **error) {
    g_autoptr(junit_suite) suite = junit_suite_create("opfuzz fuzz");
    int64_t all_cases = MAX(fuzz_summary_totals(summary).cases, 1);
    for (int op = 0; op < op_count(); op++) {
        const op_counts *totals = &summary->ops[op].totals;
        if (op_set_has(search->ops, op_at(op)) && add_findings(suite, op_at(op), summary->findings) == 0) {
            g_autofree char *done =
                g_strdup_printf("%" PRId64 " cases, %" PRId64 " elements judged", totals->cases, totals->elements);
            double seconds = summary->seconds * (double)totals->cases / (double)all_cases;
            junit_suite_add(suite,
                            &(junit_test){op_at(op)->name, "fuzz", totals->elements > 0 ? JUNIT_PASSED : JUNIT_SKIPPED,
                                          seconds, done, NULL});
        }
    }
    junit_add_unchecked(suite, "opfuzz", counts);
    if (failure != NULL) {
        junit_suite_add(suite,
                        &(junit_test){"opfuzz", "run", JUNIT_ERROR, 0, "the run is incomplete", failure->message});
    }
    return junit_suite_write(suite, path, error);
}
