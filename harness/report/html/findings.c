#include "harness/report/html/sections.h"

#include "harness/formats/case_file/case_file.h"
#include "harness/report/explain/explain.h"
#include "harness/report/html/charts.h"
#include "harness/report/html/html.h"
#include "harness/run/findings/saved.h"
#include "harness/run/findings/store.h"

static void append_night(GString *page, const char *label, const run_record *run) {
    if (run != NULL) {
        html(page, "<dt>%s</dt><dd>night %" G_GINT64_FORMAT ", %s, build %s</dd>", label, run->round, run->ended,
             run->build);
    }
}

static void append_fact(GString *page, const char *label, const char *text) {
    if (text != NULL) {
        html(page, "<dt>%s</dt><dd>%s</dd>", label, text);
    }
}

static void warn(GString *page, const char *lead, const GError *cause, json_t *warnings) {
    g_autofree char *message = g_utf8_make_valid(cause->message, -1);
    html(page, "<p class=\"alarm\">%s: %s</p>\n", lead, message);
    json_array_add_text_once(warnings, message);
}

/* From the case as it was found, since the shrunk one has hardly any elements. */
static void append_figures(GString *page, const char *case_path, int64_t memory_limit, json_t *warnings) {
    g_autofree char *place = g_path_get_dirname(case_path);
    g_autofree char *path = g_build_filename(place, "original.json", NULL);
    g_auto(op_case) c = {0};
    g_autoptr(json_t) about = NULL;
    judging_rules rules = {0};
    g_autoptr(GError) cause = NULL;
    if (!case_file_read(path, memory_limit, &c, &about, &cause)) {
        warn(page, "Its original case could not be read", cause, warnings);
        return;
    }
    if (!case_has_recordings(&c) || !saved_rules(json_object_get(about, "finding"), &rules, NULL)) {
        return;
    }
    g_autoptr(survey) surveyed = survey_create(&c, &rules, NULL);
    for (int i = 0; surveyed != NULL && i < surveyed->output_count; i++) {
        if (surveyed->outputs[i].failed.count > 0) {
            g_autoptr(json_t) profile = json_object();
            profile_add(profile, &surveyed->outputs[i]);
            g_string_append(page, "<div class=\"figures\">");
            chart_errors(page, profile, "this case");
            chart_failure_map(page, &surveyed->outputs[i]);
            g_string_append(page, "</div>\n");
        }
    }
}

static void append_explanation(GString *page, const char *path, json_t *warnings) {
    g_autofree check_settings *settings = g_new(check_settings, 1);
    settings_init(settings);
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) explanation = explain_file(path, settings, false, &cause);
    if (explanation == NULL) {
        warn(page, "Its case could not be explained", cause, warnings);
        return;
    }
    html(page, "<pre class=\"command\">%s</pre>\n", json_member_text(explanation, "repeat"));
    json_object_del(explanation, "repeat");
    g_autofree char *text = explanation_format(explanation);
    html(page, "<pre>%s</pre>\n", text);
    append_figures(page, path, settings->memory_limit, warnings);
}

void section_finding(GString *page, const char *folder, const char *key, const finding_history *entry,
                     json_t *warnings) {
    const finding_history *facts = entry != NULL ? entry : &(finding_history){.latest.message = ""};
    bool urgent = finding_is_news(facts);
    html(page,
         "<details class=\"finding\"%s><summary><span class=\"state %s\">%s</span> <code>%s</code> <span "
         "class=\"message\">%s</span></summary>\n<dl>",
         urgent ? " open" : "",
         urgent                 ? "urgent"
         : facts->fixed != NULL ? "fixed"
                                : "",
         entry != NULL ? finding_state_words(entry) : "saved", key, facts->latest.message);
    append_night(page, "First seen", facts->first_seen);
    append_night(page, "Last seen", facts->last_seen);
    append_night(page, "Passed", facts->fixed);
    append_fact(page, "Known", facts->latest.known);
    append_fact(page, "Not seen, but", facts->latest.unverified);
    g_string_append(page, "</dl>\n");
    g_autofree char *path = store_case_path(folder, key);
    append_explanation(page, path, warnings);
    g_string_append(page, "</details>\n");
}
