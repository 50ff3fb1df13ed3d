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
    html(page, "<p class=\"alarm\">%s: %s</p>\n", lead, record_text(cause->message));
    json_array_add_text_once(warnings, cause->message);
}

/* Returns whether the recording has a wrong element. */
static bool draw_wrong_elements(GString *page, const op_case *c, const json_t *saved) {
    judging_rules rules = {0};
    bool judged = case_has_recordings(c) && saved_rules(saved, &rules, NULL);
    g_autoptr(survey) surveyed = judged ? survey_create(c, &rules, NULL) : NULL;
    bool drawn = false;
    for (int i = 0; surveyed != NULL && i < surveyed->output_count; i++) {
        if (surveyed->outputs[i].failed.count > 0) {
            g_autoptr(json_t) profile = json_object();
            profile_add(profile, &surveyed->outputs[i]);
            chart_failure_map(page, &surveyed->outputs[i]);
            chart_errors(page, profile, "this case");
            drawn = true;
        }
    }
    return drawn;
}

/* From the case as it was found, since the shrunk one has hardly any elements. */
static void append_figures(GString *page, const char *folder, const char *key, int64_t memory_limit, json_t *warnings) {
    g_autofree char *path = g_build_filename(folder, "findings", key, "original.json", NULL);
    g_auto(op_case) c = {0};
    g_autoptr(json_t) about = NULL;
    g_autoptr(GError) cause = NULL;
    if (!case_file_read(path, memory_limit, &c, &about, &cause)) {
        warn(page, "Its original case could not be read", cause, warnings);
        return;
    }
    const json_t *saved = json_object_get(about, "finding");
    const char *kind = json_member_text(saved, "kind");
    bool stray = g_str_has_suffix(kind, "-outside") || g_str_equal(kind, "write-gap");
    g_string_append(page, "<div class=\"figures\">");
    bool drawn = !stray && draw_wrong_elements(page, &c, saved);
    int slot = op_slot_named(c.op, json_member_text(saved, "tensor"));
    if (!drawn && slot >= 0) {
        chart_place(page, &c, slot, json_member_integer(saved, "index"), stray);
    }
    g_string_append(page, "</div>\n");
}

/* The first cause that gives the wrong element's exact bits, or "" if there is none or it may be chance. */
static const char *likely_cause_of(const json_t *explanation) {
    const char *description = "";
    int by_chance = 0;
    json_unpack((json_t *)explanation, "{s[{s[{s[{ss}] sb}]}]}", "targets", "findings", "causes", "description",
                &description, "causes_may_be_chance", &by_chance);
    return by_chance ? "" : description;
}

/* All but the closing tag, before which a fault's other symptoms go. */
static void open_finding(GString *page, const char *folder, const finding_history *entry, json_t *warnings) {
    const key_record *found = &entry->latest;
    bool urgent = finding_is_news(entry) && entry->symptom_of == NULL;
    g_autofree char *sentence = finding_sentence(found, entry->harm.rank);
    html(page,
         "<details class=\"finding\"%s><summary><span class=\"state %s\">%s</span> <code>%s</code> <span "
         "class=\"faint\">%s</span><p>%s</p></summary>\n",
         urgent ? " open" : "",
         urgent                 ? "urgent"
         : entry->fixed != NULL ? "fixed"
                                : "",
         entry->symptom_of != NULL   ? "symptom"
         : entry->first_seen != NULL ? finding_state_words(entry)
                                     : "saved",
         found->key, harm_words(entry->harm.rank), sentence);
    g_autofree char *path = store_case_path(folder, found->key);
    g_autofree check_settings *settings = g_new(check_settings, 1);
    settings_init(settings);
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) explanation = explain_file(path, settings, false, &cause);
    if (explanation == NULL) {
        warn(page, "Its case could not be explained", cause, warnings);
    } else {
        html(page, "<pre class=\"command\">%s</pre>\n", json_member_text(explanation, "repeat"));
        json_object_del(explanation, "repeat");
        append_figures(page, folder, found->key, settings->memory_limit, warnings);
    }
    g_string_append(page, "<dl class=\"faint\">");
    append_fact(page, "Likely cause", likely_cause_of(explanation)[0] != '\0' ? likely_cause_of(explanation) : NULL);
    append_night(page, "First seen", entry->first_seen);
    append_night(page, "Last seen", entry->last_seen != entry->first_seen ? entry->last_seen : NULL);
    append_night(page, "Passed", entry->fixed);
    append_night(page, "An earlier fault with this key passed",
                 entry->replaces != NULL ? entry->replaces->fixed : NULL);
    append_fact(page, "Known", found->known);
    append_fact(page, "Not seen, but", found->unverified);
    append_fact(page, "Flaky", found->repeats ? NULL : "its case did not fail again in a fresh process");
    g_string_append(page, "</dl>\n");
    if (explanation != NULL) {
        g_autofree char *text = explanation_format(explanation);
        html(page, "<details><summary>The shrunk case, explained</summary><pre>%s</pre></details>\n", text);
    }
}

void section_findings(GString *page, const char *folder, const GPtrArray *findings, json_t *warnings) {
    for (guint i = 0; i < findings->len;) {
        const finding_history *fault = findings->pdata[i];
        open_finding(page, folder, fault, warnings);
        for (i++; i < findings->len && ((const finding_history *)findings->pdata[i])->symptom_of == fault; i++) {
            open_finding(page, folder, findings->pdata[i], warnings);
            g_string_append(page, "</details>\n");
        }
        g_string_append(page, "</details>\n");
    }
}

void section_unrecorded_finding(GString *page, const char *folder, const char *key, json_t *warnings) {
    g_autofree char *path = store_case_path(folder, key);
    g_autoptr(json_t) document = json_read(path, NULL);
    const json_t *saved = json_object_get(document, "finding");
    finding_history entry = {.latest = {key, true, json_member_text(saved, "op"), json_member_text(saved, "kind"),
                                        json_member_text(saved, "message"),
                                        .repeats = !json_is_false(json_object_get(saved, "repeats"))}};
    entry.harm = harm_assess(folder, &entry.latest);
    open_finding(page, folder, &entry, warnings);
    g_string_append(page, "</details>\n");
    harm_release(&entry.harm);
}
