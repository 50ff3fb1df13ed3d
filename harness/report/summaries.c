#include "harness/report/summaries.h"

#include "harness/base/files.h"
#include "harness/base/names.h"
#include "harness/report/history.h"
#include "harness/report/html/report.h"
#include "harness/run/findings/unchecked.h"
#include "harness/run/fuzz/run_junit.h"

enum { LONGEST_MESSAGE = 200, DATE_LENGTH = 10 };

static const char suite_name[] = "opfuzz campaign";

static GPtrArray *chosen_targets(const json_t *history, const char *only) {
    GPtrArray *chosen = g_ptr_array_new();
    size_t i = 0;
    json_t *target = NULL;
    json_array_foreach(json_object_get(history, "targets"), i, target) {
        if (only == NULL || g_str_equal(json_member_text(target, "name"), only)) {
            g_ptr_array_add(chosen, target);
        }
    }
    return chosen;
}

/* One line of text that Markdown will not read as markup. */
static void append_plain(GString *page, const char *text, size_t most) {
    size_t length = 0;
    for (; *text != '\0' && (length < most || (*text & 0xc0) == 0x80); text++, length++) {
        bool in_word = *text == '_' && length > 0 && g_ascii_isalnum(text[-1]) && g_ascii_isalnum(text[1]);
        if (!in_word && strchr("\\`*_[]<>|&~$@#!", *text) != NULL) {
            g_string_append_c(page, '\\');
        }
        g_string_append_c(page, g_ascii_iscntrl(*text) ? ' ' : *text);
    }
    g_string_append(page, *text != '\0' ? "..." : "");
}

/* Lines after the first, such as a compiler's, become an indented block, in which Markdown reads no markup. */
static void append_bullet(GString *page, const char *lead, const char *sentence) {
    g_auto(GStrv) lines = g_strsplit(sentence, "\n", -1);
    g_string_append_printf(page, "- %s", lead);
    append_plain(page, lines[0] != NULL ? lines[0] : "", G_MAXSIZE);
    for (guint i = 1; i < g_strv_length(lines); i++) {
        g_autofree char *line = printable_line(lines[i]);
        g_string_append_printf(page, "%s\n      %s", i == 1 ? "\n" : "", line);
    }
    g_string_append_c(page, '\n');
}

static void append_bullets(GString *page, const char *lead, const json_t *sentences) {
    for (size_t i = 0; i < json_array_size(sentences); i++) {
        const json_t *sentence = json_array_get(sentences, i);
        append_bullet(page, lead, json_is_string(sentence) ? json_string_value(sentence) : "");
    }
}

/* A finding that was fixed before the latest round is in the report, and no longer here. */
static bool is_current(const json_t *target, const json_t *entry) {
    const json_t *fixed = json_object_get(entry, "fixed");
    return fixed == NULL || json_member_integer(fixed, "round") == json_member_integer(target, "round");
}

/* Each finding that is current, and after it the one of its key that it replaced. */
static json_t *current_findings(const json_t *target) {
    json_t *current = json_array();
    size_t i = 0;
    json_t *entry = NULL;
    json_array_foreach(json_object_get(target, "findings"), i, entry) {
        for (; entry != NULL && is_current(target, entry); entry = json_object_get(entry, "replaces")) {
            json_array_append(current, entry);
        }
    }
    return current;
}

static void append_headline(GString *page, const json_t *findings) {
    static const char *const states[] = {"new", "back again", "still open", "fixed", "known"};
    for (size_t state = 0; state < G_N_ELEMENTS(states); state++) {
        int count = 0;
        size_t i = 0;
        const json_t *entry = NULL;
        json_array_foreach(findings, i, entry) {
            count += g_str_equal(finding_state_words(entry), states[state]);
        }
        if (state == 0 || count > 0) {
            g_string_append_printf(page, "%s%d %s", state == 0 ? "**" : ", ", count, states[state]);
        }
    }
    g_string_append(page, "**\n\n");
}

static void append_findings(GString *page, const json_t *findings) {
    const char *header = "| State | Finding | First seen | What |\n|---|---|---|---|\n";
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach(findings, i, entry) {
        g_string_append_printf(page, "%s| %s | ", header, finding_state_words(entry));
        header = "";
        append_plain(page, json_member_text(entry, "key"), G_MAXSIZE);
        g_autofree char *date = g_strndup(json_member_text(json_object_get(entry, "first_seen"), "time"), DATE_LENGTH);
        g_string_append(page, " | ");
        append_plain(page, date, G_MAXSIZE);
        g_string_append(page, " | ");
        bool unverified = json_object_get(entry, "unverified") != NULL;
        g_string_append(page, unverified ? "not seen, but " : "");
        g_string_append(page,
                        !unverified && json_is_false(json_object_get(entry, "repeats")) ? "does not repeat: " : "");
        append_plain(page, json_member_text(entry, unverified ? "unverified" : "message"), LONGEST_MESSAGE);
        g_string_append(page, " |\n");
    }
    g_string_append(page, header[0] == '\0' ? "\n" : "");
}

static void append_giants(GString *page, const json_t *giants) {
    size_t checked = 0;
    for (size_t i = 0; i < json_array_size(giants); i++) {
        checked += g_str_equal(json_member_text(json_array_get(giants, i), "checked"), "whole");
    }
    if (json_array_size(giants) > 0) {
        g_string_append_printf(page, "- Giant cases: %zu checked whole, %zu left out\n", checked,
                               json_array_size(giants) - checked);
    }
}

/* A shard that finished cannot know about the others. Only a merge can. */
static const json_t *missing_shards(const json_t *target, const char *only) {
    bool own_part_done = only != NULL && json_is_true(json_object_get(target, "finished"));
    return own_part_done ? NULL : json_object_get(target, "missing_shards");
}

static void append_work(GString *page, const json_t *target, const char *only) {
    const json_t *totals = json_object_get(target, "totals");
    const json_t *replayed = json_object_get(target, "regressions");
    const json_t *lines = json_object_get(target, "line_coverage");
    g_string_append(page, "- Ended ");
    append_plain(page, json_member_text(target, "ended"), LONGEST_MESSAGE);
    g_string_append_printf(page, "\n- Fuzzed %lld cases (%lld skipped) and judged %lld elements, on build ",
                           json_member_integer(totals, "cases"), json_member_integer(totals, "skipped"),
                           json_member_integer(totals, "elements"));
    append_plain(page, json_member_text(target, "build"), LONGEST_MESSAGE);
    g_string_append_c(page, '\n');
    if (replayed != NULL) {
        g_string_append_printf(page, "- Regression cases: %lld passed, %lld failed, %lld skipped, %lld not run\n",
                               json_member_integer(replayed, "pass"), json_member_integer(replayed, "fail"),
                               json_member_integer(replayed, "skip"),
                               json_member_integer(replayed, "error") + json_member_integer(replayed, "no_time"));
    }
    append_giants(page, json_object_get(totals, "giants"));
    g_autoptr(GPtrArray) unchecked = unchecked_sentences(totals);
    for (guint i = 0; i < unchecked->len; i++) {
        append_bullet(page, "", unchecked->pdata[i]);
    }
    if (lines != NULL) {
        g_string_append_printf(page, "- The corpus reaches %lld of the target's %lld lines\n",
                               json_member_integer(lines, "covered"), json_member_integer(lines, "total"));
    }
    append_bullets(page, "**Missing:** shard ", missing_shards(target, only));
    if (json_member_text(target, "error")[0] != '\0') {
        append_bullet(page, "**Error:** ", json_member_text(target, "error"));
    }
    append_bullets(page, "", json_object_get(target, "notes"));
}

char *summary_format(const json_t *history, const char *only) {
    GString *page = g_string_new("");
    g_autoptr(GPtrArray) targets = chosen_targets(history, only);
    for (guint i = 0; i < targets->len; i++) {
        g_string_append(page, i > 0 ? "\n## opfuzz: " : "## opfuzz: ");
        append_plain(page, json_member_text(targets->pdata[i], "name"), G_MAXSIZE);
        g_string_append_printf(page, ", night %lld%s\n\n", json_member_integer(targets->pdata[i], "round"),
                               json_is_true(json_object_get(targets->pdata[i], "finished")) ? "" : " (cut short)");
        g_autoptr(json_t) findings = current_findings(targets->pdata[i]);
        append_headline(page, findings);
        append_findings(page, findings);
        append_work(page, targets->pdata[i], only);
    }
    append_bullets(
        page, "Saved by a run that left no record: ", only == NULL ? json_object_get(history, "unattributed") : NULL);
    append_bullets(page, "", json_object_get(history, "notes"));
    return g_string_free(page, FALSE);
}

bool summary_has_news(const json_t *history, const char *only) {
    bool news = only == NULL && json_array_size(json_object_get(history, "unattributed")) > 0;
    g_autoptr(GPtrArray) targets = chosen_targets(history, only);
    for (guint i = 0; i < targets->len; i++) {
        /* The most urgent comes first. */
        const json_t *first = json_array_get(json_object_get(targets->pdata[i], "findings"), 0);
        news = news || (first != NULL && finding_is_news(first));
    }
    return news;
}

static void add_target_tests(junit_suite *suite, const json_t *target, const char *only) {
    const char *group = json_member_text(target, "name");
    const char *op = NULL;
    size_t i = 0;
    json_t *entry = NULL;
    json_array_foreach(json_object_get(target, "findings"), i, entry) {
        bool fixed = json_object_get(entry, "fixed") != NULL;
        g_autofree char *message =
            g_strconcat(finding_state_words(entry), ": ", json_member_text(entry, "message"), NULL);
        junit_suite_add(suite, &(junit_test){group, json_member_text(entry, "key"),
                                             finding_is_news(entry) ? JUNIT_FAILED
                                             : fixed                ? JUNIT_PASSED
                                                                    : JUNIT_SKIPPED,
                                             0, message, NULL});
    }
    json_object_foreach(json_object_get(json_object_get(target, "totals"), "ops"), op, entry) {
        g_autofree char *name = g_strconcat(op, " was checked", NULL);
        bool checked = json_member_integer(entry, "elements") > 0;
        junit_suite_add(suite, &(junit_test){group, name, checked ? JUNIT_PASSED : JUNIT_SKIPPED, 0,
                                             checked ? NULL : "no output element was judged", NULL});
    }
    junit_add_unchecked(suite, group, json_object_get(target, "totals"));
    json_array_foreach(missing_shards(target, only), i, entry) {
        junit_suite_add(suite,
                        &(junit_test){group, json_string_value(entry), JUNIT_ERROR, 0, "this shard is missing", NULL});
    }
    if (json_member_text(target, "error")[0] != '\0') {
        junit_suite_add(suite,
                        &(junit_test){group, "the night ran", JUNIT_ERROR, 0, json_member_text(target, "error"), NULL});
    }
}

static bool write_page_and_junit(const char *folder, const char *page, const junit_suite *suite, const char *junit_path,
                                 GError **error) {
    g_autofree char *page_path = g_build_filename(folder, "summary.md", NULL);
    g_autofree char *own_junit_path = g_build_filename(folder, "junit.xml", NULL);
    return file_write(page_path, page, -1, error) && junit_suite_write(suite, own_junit_path, error) &&
           (junit_path == NULL || junit_suite_write(suite, junit_path, error));
}

bool summaries_write(const char *folder, const json_t *history, const char *only, const char *junit_path,
                     GError **error) {
    g_autoptr(junit_suite) suite = junit_suite_create(suite_name);
    g_autoptr(GPtrArray) targets = chosen_targets(history, only);
    for (guint i = 0; i < targets->len; i++) {
        add_target_tests(suite, targets->pdata[i], only);
    }
    const json_t *unattributed = only == NULL ? json_object_get(history, "unattributed") : NULL;
    for (size_t i = 0; i < json_array_size(unattributed); i++) {
        junit_suite_add(suite, &(junit_test){"saved", json_string_value(json_array_get(unattributed, i)), JUNIT_FAILED,
                                             0, "saved by a run that left no record", NULL});
    }
    g_autofree char *page = summary_format(history, only);
    g_autofree char *json_path = g_build_filename(folder, "summary.json", NULL);
    g_autoptr(json_t) warnings = json_array(); /* the night has named its damaged files already */
    return json_write(json_path, history, error) && write_page_and_junit(folder, page, suite, junit_path, error) &&
           report_write(folder, history, warnings, error);
}

bool summaries_write_failure(const char *folder, const char *cause, const char *junit_path, GError **error) {
    g_autoptr(junit_suite) suite = junit_suite_create(suite_name);
    junit_suite_add(suite, &(junit_test){"opfuzz", "the night ran", JUNIT_ERROR, 0, "it could not start", cause});
    g_autoptr(GString) page = g_string_new("## opfuzz: the night could not start\n\n");
    append_bullet(page, "**Error:** ", cause);
    return write_page_and_junit(folder, page->str, suite, junit_path, error);
}
