#include "harness/run/shrink/shrink.h"
#include "harness/base/names.h"
#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/cli/shared_options.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/run/findings/saved.h"
#include "harness/run/findings/store.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const char *path;
    const char *out;
    const char *key; /* NULL leaves the choice to the case */
    double seconds;
    bool json;
    op_case c;
    json_t *about;
    verdict result;
} job;

static void job_destroy(job *work) {
    case_release(&work->c);
    json_decref(work->about);
    g_free(work);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(job, job_destroy)

/* What the options leave open comes from the case. */
static bool read_job(const arguments *given, job *work, check_settings *settings, GError **error) {
    if (work->out == NULL) {
        return fail(error, STATUS_BAD_INPUT, "shrink needs --out FILE");
    }
    if (!read_check_settings(given, settings, error) || !arguments_duration(given, "time", &work->seconds, error) ||
        !case_file_read(work->path, settings->memory_limit, &work->c, &work->about, error)) {
        return false;
    }
    if (!arguments_has(given, "accuracy") &&
        !saved_rules(json_object_get(work->about, "finding"), &settings->rules, error)) {
        return false;
    }
    if (!arguments_has(given, "target") && case_has_any_recording(&work->c)) {
        settings->target_count = 0;
        return settings_add_target(settings, "recorded", error);
    }
    return true;
}

static const finding *choose_finding(const job *work, const check_settings *settings, GError **error) {
    const verdict *result = &work->result;
    const char *name = settings->target_count == 1 ? settings->targets[0].name : "every target";
    if (result->outcome == OUTCOME_SKIP) {
        fail(error, STATUS_CANNOT_RUN, "%s skipped %s: %s", name, work->path, result->reason);
        return NULL;
    }
    if (result->outcome == OUTCOME_PASS) {
        fail(error, STATUS_BAD_INPUT, "%s passes on %s, so there is nothing to shrink; name the --target that fails it",
             work->path, name);
        return NULL;
    }
    const char *saved_key = json_member_text(json_object_get(work->about, "finding"), "key");
    const finding *found = verdict_find(result, work->key != NULL ? work->key : saved_key);
    if (found != NULL || work->key == NULL) {
        return found != NULL ? found : &result->findings[0];
    }
    const char *keys[VERDICT_MAX_FINDINGS + 1] = {NULL};
    for (int i = 0; i < result->finding_count; i++) {
        keys[i] = result->findings[i].key;
    }
    fail_suggesting(error, work->key, keys, "--key %s: the case gives no such finding", work->key);
    return NULL;
}

static void print_outcome(const job *work, const finding *found, int64_t inputs_before) {
    g_autofree char *summary = case_summarize(&work->c);
    if (work->json) {
        g_autoptr(json_t) document =
            json_pack("{sssosososIsI}", "key", found->key, "case", json_text(work->out), "summary", json_text(summary),
                      "message", json_text(found->message), "inputs_before", (json_int_t)inputs_before, "inputs_after",
                      (json_int_t)case_input_count(&work->c));
        print_json(document);
    } else {
        g_autofree char *message = printable_line(found->message);
        printf("%s\n  %s\n  %s\ninput elements: %" PRId64 " before, %" PRId64 " now; written to %s\n", found->key,
               summary, message, inputs_before, case_input_count(&work->c), work->out);
    }
}

/* Cut out of its recording, an element may fit a known mistake, and so get another key. */
static const finding *find_again(const verdict *result, const finding *original, const check_settings *settings) {
    const finding *found = verdict_find(result, original->key);
    bool recorded = settings->targets[original->target].kind == TARGET_RECORDED;
    for (int i = 0; recorded && found == NULL && i < result->finding_count; i++) {
        found = result->findings[i].target == original->target ? &result->findings[i] : NULL;
    }
    return found;
}

static bool shrink_and_save(job *work, session *checking, GError **error) {
    const check_settings *settings = session_settings(checking);
    if (!session_check(checking, &work->c, NULL, &work->result, NULL, error)) {
        return false;
    }
    const finding *chosen = choose_finding(work, settings, error);
    if (chosen == NULL) {
        return false;
    }
    finding original = *chosen;
    int64_t inputs_before = case_input_count(&work->c);
    if (!shrink_case(checking, &work->c, &original, work->seconds, error) ||
        !session_check(checking, &work->c, NULL, &work->result, NULL, error)) {
        return false;
    }
    const finding *found = find_again(&work->result, &original, settings);
    if (found == NULL) {
        return fail(error, STATUS_CANNOT_RUN, "%s comes and goes from one call to the next, so nothing was written",
                    original.key);
    }
    if (!finish_shrunk_case(checking, &work->c, &work->result, found, work->about, error) ||
        !case_file_write(work->out, &work->c, work->about, error)) {
        return false;
    }
    print_outcome(work, found, inputs_before);
    return true;
}

static exit_status run(arguments *given, GError **error) {
    g_autofree char *path = saved_case_path(arguments_operands(given)[0]);
    g_autoptr(job) work = g_new0(job, 1);
    work->path = path;
    work->out = arguments_text(given, "out");
    work->key = arguments_text(given, "key");
    work->json = arguments_has(given, "json");
    work->seconds = 60;
    check_settings settings;
    if (!read_job(given, work, &settings, error)) {
        return STATUS_BAD_INPUT;
    }
    g_autoptr(session) checking = session_create(&settings, error);
    return checking != NULL && shrink_and_save(work, checking, error) ? STATUS_CLEAN : STATUS_BAD_INPUT;
}

static const option_spec shrink_options[] = {
    {"out", "FILE", "where to write the shrunk case"},
    {"key", "KEY", "the finding to keep (default: the one that the case records, or its first)"},
    {"time", "T", "stop after this long, with the smallest case so far (default: 60s)"},
    {"json", NULL, "print one JSON document"},
    {0},
};

const command shrink_command = {
    .name = "shrink",
    .operands = "CASE",
    .summary = "write the smallest case with the same finding",
    .example = "opfuzz shrink case.json --target my_kernel.c --out small.json",
    .options = {shrink_options, check_options},
    .keeps_what_it_reads = true,
    .run = run,
};
