#include "harness/report/junit.h"

#include "harness/base/names.h"
#include "harness/run/findings/store.h"
#include "harness/run/findings/unchecked.h"

typedef enum { TEST_PASSED, TEST_FAILED, TEST_SKIPPED, TEST_ERROR, TEST_RESULTS } test_result;

typedef struct {
    GString *body;
    int counts[TEST_RESULTS];
    double seconds;
} suite;

/* The texts may be any bytes, and the last two NULL. */
typedef struct {
    const char *group;
    const char *name;
    test_result result;
    const char *message;
    const char *details;
    double seconds;
} test;

/* XML 1.0 cannot hold most control characters, even escaped. Free it. */
static char *escape(const char *bytes) {
    static const char unwritable[] = "[^\\t\\n\\r\\x{20}-\\x{fffd}\\x{10000}-\\x{10ffff}]";
    g_autofree char *valid = g_utf8_make_valid(bytes != NULL ? bytes : "", -1);
    g_autofree char *text = replace_matches(valid, unwritable, 0, "\xEF\xBF\xBD");
    return g_markup_escape_text(text, -1);
}

static void add(suite *tests, test one) {
    static const char *const tags[] = {[TEST_FAILED] = "failure", [TEST_SKIPPED] = "skipped", [TEST_ERROR] = "error"};
    tests->counts[one.result]++;
    tests->seconds += one.seconds;
    g_autofree char *group = escape(one.group);
    g_autofree char *name = escape(one.name);
    g_autofree char *message = escape(one.message);
    g_autofree char *details = escape(one.details);
    g_string_append_printf(tests->body, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">", group, name,
                           one.seconds);
    if (one.result != TEST_PASSED) {
        g_string_append_printf(tests->body, "<%s message=\"%s\">%s</%s>", tags[one.result], message, details,
                               tags[one.result]);
    } else if (details[0] != '\0') {
        g_string_append_printf(tests->body, "<system-out>%s</system-out>", details);
    }
    g_string_append(tests->body, "</testcase>\n");
}

/* Adds a test only if there is something to say. */
static void add_remark(suite *tests, const char *group, const char *name, test_result result, const char *remark) {
    if (remark != NULL) {
        add(tests, (test){group, name, result, remark, .details = result == TEST_ERROR ? remark : NULL});
    }
}

static char *finish(suite *tests, const char *command) {
    const int *counts = tests->counts;
    g_autofree char *body = g_string_free(tests->body, FALSE);
    return g_strdup_printf(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"opfuzz %s\" "
        "tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"%d\" time=\"%.3f\">\n%s  </testsuite>\n</testsuites>\n",
        command, counts[TEST_PASSED] + counts[TEST_FAILED] + counts[TEST_SKIPPED] + counts[TEST_ERROR],
        counts[TEST_FAILED], counts[TEST_ERROR], counts[TEST_SKIPPED], tests->seconds, body);
}

static bool is_plain(const history *all) {
    return all->own != NULL && record_is_plain_run(all->own);
}

/* One test for a fault, which names its other symptoms. */
static void add_fault(suite *tests, const history *all, const char *tested, const GPtrArray *findings,
                      const finding_history *entry) {
    const key_record *found = &entry->latest;
    g_autofree char *path = store_case_path(all->folder, found->key);
    g_autofree char *word = shell_word(path);
    g_autoptr(GString) details = g_string_new(harm_words(entry->harm.rank));
    g_string_append_printf(details, "\nopfuzz explain %s", word);
    for (guint i = 0; i < findings->len; i++) {
        const finding_history *other = findings->pdata[i];
        if (other->symptom_of == entry) {
            g_string_append_printf(details, "\nanother symptom: %s: %s", other->latest.key, other->latest.message);
        }
    }
    g_autofree char *message = is_plain(all) ? g_strdup(found->known != NULL ? found->known : found->message)
                                             : g_strconcat(finding_state_words(entry), ": ", found->message, NULL);
    test_result result = finding_is_news(entry) ? TEST_FAILED : entry->fixed != NULL ? TEST_PASSED : TEST_SKIPPED;
    add(tests, (test){is_plain(all) ? found->op : tested, found->key, result, message, .details = details->str});
}

/* What a short run never sent is only named. What a target always declined is a skipped test. */
static void add_operator(suite *tests, const history *all, const run_record *run, const char *op,
                         const json_t *counts) {
    g_autofree char *name = g_strconcat(op, " was checked", NULL);
    g_autofree char *wholly = g_strconcat(name, " in every size, layout and dtype", NULL);
    g_autofree char *never = unchecked_describe_op(run->counts, op);
    g_autofree char *open = unchecked_describe_open(run->counts, op);
    g_autofree char *details = g_strjoin("\n", never != NULL ? never : "", open, NULL);
    double share =
        (double)json_member_integer(counts, "cases") / (double)MAX(json_member_integer(run->counts, "cases"), 1);
    const char *group = is_plain(all) ? op : run->target;
    add(tests, (test){group, is_plain(all) ? "fuzz" : name,
                      json_member_integer(counts, "elements") > 0 ? TEST_PASSED : TEST_SKIPPED,
                      "no output element was judged", details, share * json_member_number(run->counts, "seconds")});
    add_remark(tests, group, wholly, TEST_SKIPPED, json_member_integer(counts, "skipped") > 0 ? never : NULL);
}

static void add_target(suite *tests, const history *all, const target_history *tested) {
    const run_record *run = tested->latest;
    const char *group = is_plain(all) ? "opfuzz" : run->target;
    for (guint i = 0; i < tested->findings->len; i++) {
        const finding_history *entry = tested->findings->pdata[i];
        if (entry->symptom_of == NULL) {
            add_fault(tests, all, group, tested->findings, entry);
        }
    }
    g_autofree char *dtypes = unchecked_describe_dtypes(run->counts);
    add_remark(tests, group, "every --dtype was checked", TEST_SKIPPED, dtypes);
    const char *op = NULL;
    const json_t *counts = NULL;
    json_object_foreach(json_object_get(run->counts, "ops"), op, counts) {
        add_operator(tests, all, run, op, counts);
    }
    const json_t *missing = is_plain(all) ? NULL : history_missing_shards(all, tested);
    for (size_t i = 0; i < json_array_size(missing); i++) {
        add_remark(tests, group, json_element_text(missing, i), TEST_ERROR, "this shard is missing");
    }
    add_remark(tests, group, is_plain(all) ? "run" : "the night ran", TEST_ERROR, run->error);
}

char *junit_of_history(const history *all) {
    suite tests = {.body = g_string_new("")};
    for (guint i = 0; i < all->targets->len; i++) {
        if (history_covers(all, all->targets->pdata[i])) {
            add_target(&tests, all, all->targets->pdata[i]);
        }
    }
    for (size_t i = 0; all->own == NULL && i < json_array_size(all->unattributed); i++) {
        add_remark(&tests, "saved", json_element_text(all->unattributed, i), TEST_FAILED,
                   "saved by a run that left no record");
    }
    return finish(&tests, is_plain(all) ? "fuzz" : "campaign");
}

char *junit_of_failure(const char *cause) {
    suite tests = {.body = g_string_new("")};
    add(&tests, (test){"opfuzz", "the night ran", TEST_ERROR, "it could not start", .details = cause});
    return finish(&tests, "campaign");
}

static void add_replayed_case(suite *tests, const json_t *result) {
    const char *word = json_member_text(result, "verdict");
    const char *op = json_member_text(result, "op");
    g_autoptr(GString) details = g_string_new("");
    size_t i = 0;
    const json_t *found = NULL;
    json_array_foreach(json_object_get(result, "findings"), i, found) {
        const char *reason = json_member_text(found, "known_reason");
        g_string_append_printf(details, "%s: %s%s%s\n", json_member_text(found, "key"),
                               json_member_text(found, "message"), reason[0] != '\0' ? "; known: " : "", reason);
    }
    g_string_append(details, json_member_text(result, "log"));
    bool known = json_member_is_true(result, "known");
    g_autofree char *message = g_strconcat(known ? "known: " : "", json_member_text(result, "reason"), NULL);
    add(tests, (test){op[0] != '\0' ? op : "opfuzz", json_member_text(result, "case"),
                      known || g_str_equal(word, "skip") ? TEST_SKIPPED
                      : g_str_equal(word, "pass")        ? TEST_PASSED
                      : g_str_equal(word, "fail")        ? TEST_FAILED
                                                         : TEST_ERROR,
                      message, details->str, json_member_number(result, "seconds")});
}

char *junit_of_replay(const json_t *results, const char *note, const GError *failure) {
    suite tests = {.body = g_string_new("")};
    for (size_t i = 0; i < json_array_size(results); i++) {
        add_replayed_case(&tests, json_array_get(results, i));
    }
    add_remark(&tests, "opfuzz", "the recordings were judged", TEST_SKIPPED, note);
    add_remark(&tests, "opfuzz", "something was checked", TEST_ERROR, failure != NULL ? failure->message : NULL);
    return finish(&tests, "replay");
}
