#include "harness/cli/fuzz_display.h"

#include "harness/base/names.h"
#include "harness/run/findings/store.h"
#include "harness/run/findings/unchecked.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { TABLE_WIDTH = 79 };

/* A log gets a line after 5 s, and then ever more rarely, down to one in 5 minutes. */
static const double first_line_seconds = 5;
static const double longest_silence_seconds = 300;

typedef struct {
    char text[16];
} short_count;

/* Five characters at most: 99999, 123k, 1.23M. */
static short_count abbreviate(double count) {
    static const char units[] = "kMGTP";
    short_count result;
    int unit = -1;
    while (count >= (unit < 0 ? 99999.5 : 999.5) && units[unit + 1] != '\0') {
        count /= 1000;
        unit++;
    }
    int decimals = unit < 0 ? 0 : (count < 99.95) + (count < 9.995);
    g_snprintf(result.text, sizeof result.text, "%.*f%.*s", decimals, count, unit >= 0, &units[MAX(unit, 0)]);
    return result;
}

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

/* On a terminal too small for the table, redrawing it would smear. */
static bool can_redraw(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
           (size.ws_col == 0 || (size.ws_col > TABLE_WIDTH && size.ws_row > op_count() + 3));
}

/* Prints in one write, over the live table. */
static void replace_live_table(fuzz_display *self, const char *text, int live_lines) {
    g_autofree char *erase =
        self->live_lines > 0 ? g_strdup_printf("\r\033[%dA\033[J", self->live_lines) : g_strdup("");
    g_autofree char *whole = g_strconcat(erase, text, NULL);
    fputs(whole, stderr);
    self->live_lines = live_lines;
}

static int findings_of(const fuzz_summary *summary, const op_descriptor *op) {
    int count = 0;
    for (guint i = 0; i < summary->findings->len; i++) {
        count += g_array_index(summary->findings, fuzz_finding, i).op == op;
    }
    return count;
}

/* Returns its lines. */
static int append_table(GString *text, op_set ops, const fuzz_summary *summary) {
    int lines = 1;
    g_string_append_printf(text, "%-14s %6s %9s %8s %8s %6s %6s %9s %5s\n", "operator", "cases", "elements", "invalid",
                           "skipped", "far", "long", "worst ulp", "found");
    for (const op_descriptor *op = NULL; op_set_next(ops, &op);) {
        const op_counts *row = &summary->ops[op->number].totals;
        g_string_append_printf(text, "%-14s %6s %9s %8s %8s %6s %6s %9s %5d\n", op->name,
                               abbreviate((double)row->cases).text, abbreviate((double)row->elements).text,
                               abbreviate((double)row->invalid).text, abbreviate((double)row->skipped).text,
                               abbreviate((double)row->far).text, abbreviate((double)row->long_cases).text,
                               format_worst_ulps(row->worst_ulps, row->failed).text, findings_of(summary, op));
        lines++;
    }
    return lines;
}

static void append_status(GString *text, const fuzz_summary *summary) {
    op_counts totals = fuzz_summary_totals(summary);
    int found = fuzz_summary_new_findings(summary);
    int known = (int)summary->findings->len - found;
    g_string_append_printf(text, "%s cases (%s a second), %s elements, %d new finding%s",
                           abbreviate((double)totals.cases).text,
                           abbreviate((double)totals.cases / MAX(summary->seconds, 1e-3)).text,
                           abbreviate((double)totals.elements).text, found, plural(found));
    g_string_append_printf(text, known > 0 ? ", %d known\n" : "\n", known);
}

static void append_clock(GString *text, double seconds) {
    int64_t whole = (int64_t)seconds;
    if (whole >= 3600) {
        g_string_append_printf(text, "%" PRId64 ":%02d:%02d", whole / 3600, (int)(whole / 60 % 60), (int)(whole % 60));
    } else {
        g_string_append_printf(text, "%d:%02d", (int)(whole / 60), (int)(whole % 60));
    }
}

static void show_progress(void *context, const fuzz_summary *summary) {
    fuzz_display *self = context;
    bool live = can_redraw();
    if (!live && summary->seconds < self->next_line) {
        return;
    }
    self->next_line = summary->seconds + CLAMP(summary->seconds / 2, first_line_seconds, longest_silence_seconds);
    g_autoptr(GString) text = g_string_new(live ? "\033[?7l" : ""); /* no wrapping, so that the lines can be counted */
    int lines = live ? append_table(text, self->settings->search.ops, summary) + 1 : 0;
    append_clock(text, summary->seconds);
    if (self->settings->seconds > 0) {
        g_string_append_c(text, '/');
        append_clock(text, self->settings->seconds);
    }
    g_string_append(text, "  ");
    append_status(text, summary);
    g_string_append(text, live ? "\033[?7h" : "");
    replace_live_table(self, text->str, lines);
}

static void show_finding(void *context, const fuzz_finding *entry) {
    g_autofree char *message = printable_line(entry->known != NULL ? entry->known : entry->found.message);
    g_autofree char *path = shell_word(entry->path);
    const char *doubt =
        entry->repeats ? ""
                       : "  it did not repeat in a fresh process, even after the calls before it or in many tries\n";
    g_autofree char *text =
        entry->known != NULL
            ? g_strdup_printf("known %s: %s\n", entry->found.key, message)
            : g_strdup_printf("FOUND %s after %" PRId64 " case%s\n  %s\n%s  next: opfuzz explain %s\n",
                              entry->found.key, entry->cases, plural(entry->cases), message, doubt, path);
    replace_live_table(context, text, 0);
}

static void show_notice(void *context, const char *sentence) {
    g_autofree char *text = g_strdup_printf("note: %s\n", sentence);
    replace_live_table(context, text, 0);
}

fuzz_observer fuzz_display_begin(fuzz_display *self) {
    static const char *const titles[ENGINE_COUNT] = {"libFuzzer", "AFL++"};
    const fuzz_settings *settings = self->settings;
    self->next_line = first_line_seconds;
    g_autoptr(GString) text = g_string_new("Fuzzing ");
    for (int i = 0; i < self->checks->target_count; i++) {
        g_string_append_printf(text, "%s%s", i > 0 ? " and " : "", self->checks->targets[i].name);
    }
    for (int engine = 0; engine < ENGINE_COUNT; engine++) {
        if (settings->jobs[engine] > 0) {
            g_string_append_printf(text, " with %s (%d job%s),", titles[engine], settings->jobs[engine],
                                   plural(settings->jobs[engine]));
        }
    }
    fprintf(stderr, "%s seed %" PRIu64 ", into %s\n", text->str, settings->seed, settings->folder);
    g_autofree char *left_out = op_set_format(op_set_without(op_set_native(), settings->search.ops));
    if (left_out[0] != '\0' && op_set_size(op_set_common(op_set_native(), settings->search.ops)) > 0) {
        fprintf(stderr, "Left out by the target, --op or --dtype: %s\n", left_out);
    }
    return (fuzz_observer){self, show_progress, show_finding, show_notice};
}

static void append_skips(GString *text, const fuzz_summary *summary) {
    for (int op = 0; op < op_count(); op++) {
        const skip_count *skips = summary->ops[op].totals.skips;
        for (int i = 0; i < SKIP_REASONS && skips[i].count > 0; i++) {
            g_string_append_printf(text, "%s: %" PRId64 " skipped: %s\n", op_at(op)->name, skips[i].count,
                                   skips[i].reason);
        }
    }
}

static void append_giants(GString *text, const GArray *giants) {
    static const char *const statuses[] = {
        [GIANT_PASSED] = "passed, checked whole",          [GIANT_FAILED] = "FAILED",
        [GIANT_SKIPPED] = "skipped by the target",         [GIANT_NO_MEMORY] = "left out: it needs more --memory",
        [GIANT_NO_TIME] = "left out: the run ended first",
    };
    for (guint i = 0; i < giants->len; i++) {
        const giant_outcome *giant = &g_array_index(giants, giant_outcome, i);
        g_autofree char *size = g_format_size_full((guint64)giant->bytes, G_FORMAT_SIZE_IEC_UNITS);
        g_string_append_printf(text, "giant %s, %s (%s): %s\n", giant->op->name, giant->purpose, size,
                               statuses[giant->status]);
    }
}

static void append_faults(GString *text, const char *folder, const GPtrArray *findings) {
    for (guint i = 0; i < findings->len && finding_is_news(findings->pdata[i]); i++) {
        const finding_history *entry = findings->pdata[i];
        g_autofree char *sentence = finding_sentence(&entry->latest, entry->harm.rank);
        g_autofree char *line = printable_line(sentence);
        g_autofree char *path = store_case_path(folder, entry->latest.key);
        g_autofree char *word = shell_word(path);
        if (entry->symptom_of != NULL) {
            g_string_append_printf(text, "  another symptom: %s\n", entry->latest.key);
        } else {
            g_string_append_printf(text, "\n%s (%s)\n  %s\n  opfuzz explain %s\n", entry->latest.key,
                                   harm_words(entry->harm.rank), line, word);
        }
    }
}

void fuzz_display_end(fuzz_display *self, const fuzz_summary *summary, const target_history *recorded) {
    g_autoptr(GString) text = g_string_new("");
    append_table(text, self->settings->search.ops, summary);
    append_skips(text, summary);
    g_autoptr(json_t) unchecked = unchecked_sentences(recorded->latest->counts);
    for (size_t i = 0; i < json_array_size(unchecked); i++) {
        g_string_append_printf(text, "%s\n", json_element_text(unchecked, i));
    }
    append_giants(text, summary->giants);
    g_autoptr(GPtrArray) unseen = known_list_unseen(self->settings->known);
    for (guint i = 0; i < unseen->len; i++) {
        g_string_append_printf(text, "known, but did not occur: %s\n", (const char *)unseen->pdata[i]);
    }
    if (summary->pruned_entries > 0) {
        g_string_append_printf(text, "pruned %" PRId64 " corpus entries that reach nothing new\n",
                               summary->pruned_entries);
    }
    g_string_append_printf(text, "%s %.1f s: ", summary->interrupted ? "Interrupted after" : "In", summary->seconds);
    append_status(text, summary);
    append_faults(text, self->settings->folder, recorded->findings);
    replace_live_table(self, text->str, 0);
}
