#include "harness/report/summaries.h"

#include "harness/base/files.h"
#include "harness/base/names.h"
#include "harness/report/html/report.h"
#include "harness/report/junit.h"
#include "harness/run/findings/unchecked.h"

#include <inttypes.h>

enum { LONGEST_MESSAGE = 200, DATE_LENGTH = 10 };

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
        append_bullet(page, lead, json_element_text(sentences, i));
    }
}

/* A finding that was fixed before the latest round is in the report, and no longer here. */
static GPtrArray *current_findings(const target_history *target) {
    GPtrArray *current = g_ptr_array_new();
    for (guint i = 0; i < target->findings->len; i++) {
        for (finding_history *entry = target->findings->pdata[i];
             entry != NULL && (entry->fixed == NULL || entry->fixed->round == target->latest->round);
             entry = entry->replaces) {
            g_ptr_array_add(current, entry);
        }
    }
    return current;
}

static void append_headline(GString *page, const GPtrArray *findings) {
    static const char *const states[] = {"new", "back again", "still open", "fixed", "known"};
    for (size_t state = 0; state < G_N_ELEMENTS(states); state++) {
        int count = 0;
        for (guint i = 0; i < findings->len; i++) {
            const finding_history *entry = findings->pdata[i];
            count += entry->symptom_of == NULL && g_str_equal(finding_state_words(entry), states[state]);
        }
        if (state == 0 || count > 0) {
            g_string_append_printf(page, "%s%d %s", state == 0 ? "**" : ", ", count, states[state]);
        }
    }
    g_string_append(page, findings->len > 0
                              ? "**\n\n| State | Finding | Harm | First seen | What |\n|---|---|---|---|---|\n"
                              : "**\n");
}

static void append_finding(GString *page, const finding_history *entry) {
    const key_record *found = &entry->latest;
    g_autofree char *date = g_strndup(entry->first_seen->ended, DATE_LENGTH);
    g_string_append_printf(page, entry->symptom_of != NULL ? "| | another symptom: " : "| %s | ",
                           finding_state_words(entry));
    append_plain(page, found->key, G_MAXSIZE);
    g_string_append_printf(page, " | %s | ", harm_words(entry->harm.rank));
    append_plain(page, date, G_MAXSIZE);
    g_string_append(page, found->unverified != NULL ? " | not seen, but "
                          : found->repeats          ? " | "
                                                    : " | does not repeat: ");
    append_plain(page, found->unverified != NULL ? found->unverified : found->message, LONGEST_MESSAGE);
    g_string_append(page, " |\n");
}

static void append_work(GString *page, const run_record *run) {
    const int64_t *replayed = run->regressions;
    append_bullet(page, "Ended ", run->ended);
    g_autofree char *done =
        g_strdup_printf("Fuzzed %lld cases (%lld skipped) and judged %lld elements, on build ",
                        json_member_integer(run->counts, "cases"), json_member_integer(run->counts, "skipped"),
                        json_member_integer(run->counts, "elements"));
    append_bullet(page, done, run->build);
    if (run->ran_regressions) {
        g_string_append_printf(page,
                               "- Regression cases: %" PRId64 " passed, %" PRId64 " failed, %" PRId64
                               " skipped, %" PRId64 " not run\n",
                               replayed[OUTCOME_PASS], replayed[OUTCOME_FAIL], replayed[OUTCOME_SKIP],
                               replayed[REGRESSION_UNREADABLE] + replayed[REGRESSION_NO_TIME]);
    }
    size_t giants = json_array_size(json_object_get(run->counts, "giants"));
    size_t left_out = unchecked_giants(run->counts);
    if (giants > 0) {
        g_string_append_printf(page, "- Giant cases: %zu checked whole, %zu left out\n", giants - left_out, left_out);
    }
    g_autoptr(json_t) unchecked = unchecked_sentences(run->counts);
    append_bullets(page, "", unchecked);
    if (run->lines_total > 0) {
        g_string_append_printf(page, "- The corpus reaches %" PRId64 " of the target's %" PRId64 " lines\n",
                               run->lines_covered, run->lines_total);
    }
}

static void append_target(GString *page, const history *all, const target_history *target) {
    const run_record *run = target->latest;
    append_plain(g_string_append(page, page->len > 0 ? "\n## opfuzz: " : "## opfuzz: "), run->target, G_MAXSIZE);
    g_string_append_printf(page, ", night %" PRId64 "%s\n\n", run->round, run->finished ? "" : " (cut short)");
    g_autoptr(GPtrArray) findings = current_findings(target);
    append_headline(page, findings);
    for (guint i = 0; i < findings->len; i++) {
        append_finding(page, findings->pdata[i]);
    }
    append_work(g_string_append_c(page, '\n'), run);
    append_bullets(page, "**Missing:** shard ", history_missing_shards(all, target));
    if (run->error != NULL) {
        append_bullet(page, "**Error:** ", run->error);
    }
    append_bullets(page, "", run->notes);
}

char *summary_format(const history *all) {
    GString *page = g_string_new("");
    for (guint i = 0; i < all->targets->len; i++) {
        if (history_covers(all, all->targets->pdata[i])) {
            append_target(page, all, all->targets->pdata[i]);
        }
    }
    append_bullets(page, "Saved by a run that left no record: ", all->own == NULL ? all->unattributed : NULL);
    append_bullets(page, "", all->notes);
    return g_string_free(page, FALSE);
}

static bool write_page_and_junit(const char *folder, const char *page, const char *junit, const char *junit_path,
                                 GError **error) {
    g_autofree char *page_path = g_build_filename(folder, "summary.md", NULL);
    g_autofree char *own_junit_path = g_build_filename(folder, "junit.xml", NULL);
    return file_write(page_path, page, -1, error) && file_write(own_junit_path, junit, -1, error) &&
           (junit_path == NULL || file_write(junit_path, junit, -1, error));
}

bool summaries_write(const history *all, const char *junit_path, GError **error) {
    g_autofree char *page = summary_format(all);
    g_autofree char *junit = junit_of_history(all);
    g_autofree char *json_path = g_build_filename(all->folder, "summary.json", NULL);
    g_autoptr(json_t) document = history_to_json(all);
    g_autoptr(json_t) warnings = json_array(); /* the night has named its damaged files already */
    return json_write(json_path, document, error) &&
           write_page_and_junit(all->folder, page, junit, junit_path, error) && report_write(all, warnings, error);
}

bool summaries_write_failure(const char *folder, const char *cause, const char *junit_path, GError **error) {
    g_autofree char *junit = junit_of_failure(cause);
    g_autoptr(GString) page = g_string_new("## opfuzz: the night could not start\n\n");
    append_bullet(page, "**Error:** ", cause);
    return write_page_and_junit(folder, page->str, junit, junit_path, error);
}
