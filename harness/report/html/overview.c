#include "harness/report/html/sections.h"

#include "harness/report/html/html.h"
#include "harness/run/findings/unchecked.h"

/* So that the first screen holds it all. The rest is further down. */
enum { MOST_ITEMS = 3 };

typedef enum { FAILED, INCOMPLETE, PASSED, VERDICTS } target_verdict;
static const char *const verdict_names[VERDICTS] = {"failed", "incomplete", "passed"};

static void append_items(GString *page, const char *label, const json_t *items, const char *otherwise) {
    html(page, "<dt>%s</dt><dd>%s", label, json_array_size(items) == 0 ? otherwise : "");
    for (size_t i = 0; i < MIN(json_array_size(items), MOST_ITEMS); i++) {
        html(page, "<p>%s</p>", json_element_text(items, i));
    }
    if (json_array_size(items) > MOST_ITEMS) {
        html(page, "<p class=\"faint\">and %zu more, below</p>", json_array_size(items) - MOST_ITEMS);
    }
    g_string_append(page, "</dd>\n");
}

static json_t *not_checked(const target_history *target) {
    const run_record *run = target->latest;
    json_t *items = json_array();
    for (size_t i = 0; i < json_array_size(target->missing_shards); i++) {
        json_array_append_new(items, json_sprintf("Missing: shard %s", json_element_text(target->missing_shards, i)));
    }
    g_autoptr(json_t) sentences = unchecked_sentences(run->counts);
    for (size_t i = 0; i < json_array_size(sentences); i++) {
        const char *sentence = json_element_text(sentences, i);
        json_array_append_new(
            items, json_string(sentence + (g_str_has_prefix(sentence, NEVER_CHECKED) ? strlen(NEVER_CHECKED) : 0)));
    }
    size_t giants = json_array_size(json_object_get(run->counts, "giants"));
    size_t left_out = unchecked_giants(run->counts);
    if (left_out > 0 || giants == 0) {
        json_array_append_new(items, left_out > 0 ? json_sprintf("%zu of the %zu giant cases", left_out, giants)
                                                  : json_string("giant cases, of 2^31 elements or more"));
    }
    if (json_member_integer(run->counts, "skipped") > 0) {
        json_array_append_new(items, json_sprintf("%s cases, which were skipped",
                                                  html_count(json_member_integer(run->counts, "skipped")).text));
    }
    g_autofree char *operators = operators_left_out(run);
    json_array_append_new(items, operators[0] != '\0' ? json_sprintf("other operators: %s", operators) : NULL);
    return items;
}

static target_verdict verdict_of(const target_history *target) {
    const run_record *run = target->latest;
    bool whole = run->finished && run->error == NULL && json_array_size(target->missing_shards) == 0 &&
                 json_member_integer(run->counts, "elements") > 0;
    return target->findings->len > 0 && finding_is_news(target->findings->pdata[0]) ? FAILED
           : whole                                                                  ? PASSED
                                                                                    : INCOMPLETE;
}

static void append_verdict(GString *page, const target_history *target, size_t news, size_t unmended) {
    const run_record *run = target->latest;
    html(page, "<section class=\"overview %s\"><h2>", verdict_names[verdict_of(target)]);
    if (news > 0) {
        html(page, "Failed: %zu new fault%s", news, news == 1 ? "" : "s");
    } else {
        g_string_append(page, verdict_of(target) == PASSED ? "Passed: nothing new" : "Incomplete");
    }
    if (unmended > news) {
        html(page, ", and %zu open or known", unmended - news);
    }
    html(page,
         "</h2>\n<p class=\"faint\"><b>%s</b>, night %" G_GINT64_FORMAT
         ": %s cases and %s judged elements, up to %s, on build %s.%s</p>\n",
         run->target, run->round, html_count(json_member_integer(run->counts, "cases")).text,
         html_count(json_member_integer(run->counts, "elements")).text, run->ended, run->build,
         run->finished || run->error != NULL ? "" : " The latest run did not finish.");
    if (run->error != NULL) {
        html(page, "<pre class=\"alarm\">%s</pre>\n", run->error);
    }
}

static void append_overview(GString *page, const target_history *target) {
    g_autoptr(json_t) news = json_array();
    g_autoptr(json_t) worst = json_array();
    const finding_history *most_harmful = NULL;
    size_t unmended = 0;
    for (guint i = 0; i < target->findings->len; i++) {
        const finding_history *entry = target->findings->pdata[i];
        if (entry->symptom_of != NULL || entry->state == STATE_FIXED) {
            continue;
        }
        unmended++;
        most_harmful =
            most_harmful == NULL || harm_compare(&entry->harm, &most_harmful->harm) < 0 ? entry : most_harmful;
        if (finding_is_news(entry)) {
            json_array_append_new(news, json_sprintf("%s (%s)", entry->latest.key, harm_words(entry->harm.rank)));
        }
    }
    if (most_harmful != NULL) {
        g_autofree char *sentence = finding_sentence(&most_harmful->latest, most_harmful->harm.rank);
        json_array_append_new(worst, finding_is_news(most_harmful)
                                         ? json_string(sentence)
                                         : json_sprintf("%s (%s)", sentence, finding_state_words(most_harmful)));
    }
    g_autoptr(json_t) unchecked = not_checked(target);
    append_verdict(page, target, json_array_size(news), unmended);
    g_string_append(page, "<dl>");
    append_items(page, "New", news, "Nothing.");
    append_items(page, "Worst", worst, "No fault is open.");
    append_items(page, "Not checked", unchecked, "Nothing that the options allow was left out.");
    g_string_append(page, "</dl></section>\n");
}

void section_overview(GString *page, const history *all) {
    g_autoptr(GString) overviews = g_string_new("");
    int counts[VERDICTS] = {0};
    for (target_verdict reached = FAILED; reached < VERDICTS; reached++) {
        for (guint i = 0; i < all->targets->len; i++) {
            if (verdict_of(all->targets->pdata[i]) == reached) {
                counts[reached]++;
                append_overview(overviews, all->targets->pdata[i]);
            }
        }
    }
    if (all->targets->len > 1) {
        html(page, "<h2>%u targets: %d failed, %d incomplete, %d passed</h2>\n", all->targets->len, counts[FAILED],
             counts[INCOMPLETE], counts[PASSED]);
    }
    size_t unrecorded = json_array_size(all->unattributed);
    if (unrecorded > 0) {
        html(page, "<p class=\"alarm\">Earlier runs saved %zu more finding%s here, listed below.</p>\n", unrecorded,
             unrecorded == 1 ? "" : "s");
    }
    g_string_append(page, overviews->str);
}
