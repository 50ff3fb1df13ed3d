#include "harness/report/explain/profile.h"

#include "harness/base/files.h"
#include "harness/formats/case_file/case_file.h"

#include <math.h>
#include <stdio.h>

enum { MOST_WORK = 4096, CASES_AN_OPERATOR = 150, MOST_MAGNITUDE = 160, MAGNITUDE_STEP = 2 };

/* A case that hangs is a finding already, and is not waited for again. */
static const double call_seconds = 0.5;

static void add_element(void *context, const surveyed_element *element) {
    double magnitude = log2(element->input_magnitude);
    if (!isfinite(magnitude)) {
        return;
    }
    char name[32];
    g_snprintf(name, sizeof name, "%d %d %d",
               MAGNITUDE_STEP * (int)floor(CLAMP(magnitude, -MOST_MAGNITUDE, MOST_MAGNITUDE) / MAGNITUDE_STEP),
               (int)round(CLAMP(2 * log2(element->ulps), PROFILE_LEAST_ERROR, PROFILE_MOST_ERROR)), element->failed);
    json_member_increment(context, name);
}

void profile_add(json_t *profile, const output_survey *output) {
    survey_visit(output, add_element, profile);
}

bool profile_read_bin(const char *name, profile_bin *bin) {
    return sscanf(name, "%4d %3d %1d", &bin->magnitude, &bin->error, &bin->failed) == 3;
}

static bool profile_case(session *checking, const op_case *c, json_t *counts) {
    g_auto(op_case) answered = {0};
    g_autofree verdict *result = g_new(verdict, 1);
    if (!session_check(checking, c, &(check_request){.sampled = true, .choice = 1}, result, &answered, NULL)) {
        return false;
    }
    bool has_outputs = result->tally.judged > 0 && case_has_recordings(&answered);
    g_autoptr(survey) surveyed =
        has_outputs ? survey_create(&answered, &session_settings(checking)->rules, NULL) : NULL;
    if (json_object_get(counts, "error_profile") == NULL) {
        json_object_set_new(counts, "error_profile", json_object());
    }
    for (int i = 0; surveyed != NULL && i < surveyed->output_count; i++) {
        if (dtype_is_float(surveyed->outputs[i].view->dtype)) {
            profile_add(json_object_get(counts, "error_profile"), &surveyed->outputs[i]);
        }
    }
    return true;
}

void profile_corpus(session *checking, const char *folder, const search_settings *search, double seconds, json_t *ops) {
    cutoff stop = cutoff_after(seconds);
    g_autoptr(GPtrArray) paths = folder_paths(folder, "corpus");
    g_auto(op_case) c = {0};
    int taken[OP_LIMIT] = {0};
    session_set_timeout(checking, call_seconds);
    for (guint i = 0; i < paths->len && !cutoff_passed(stop); i++) {
        if (!case_file_read(paths->pdata[i], INT64_MAX, &c, NULL, NULL) || case_work(&c) > MOST_WORK ||
            !search_admits(search, &c) || json_object_get(ops, c.op->name) == NULL) {
            continue;
        }
        if (taken[c.op->number]++ < CASES_AN_OPERATOR &&
            !profile_case(checking, &c, json_object_get(ops, c.op->name))) {
            return;
        }
    }
}
