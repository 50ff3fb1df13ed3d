#include "harness/base/junit.h"

#include "harness/base/files.h"

struct junit_suite {
    char *name;
    GString *body;
    int total;
    int counts[JUNIT_ERROR + 1];
    double seconds;
};

junit_suite *junit_suite_create(const char *name) {
    junit_suite *suite = g_new0(junit_suite, 1);
    suite->name = g_strdup(name);
    suite->body = g_string_new("");
    return suite;
}

void junit_suite_destroy(junit_suite *suite) {
    if (suite != NULL) {
        g_free(suite->name);
        g_string_free(suite->body, TRUE);
        g_free(suite);
    }
}

/* XML 1.0 cannot hold most control characters, even escaped. Free it. */
static char *escape(const char *bytes) {
    static const char unwritable[] = "[^\\t\\n\\r\\x{20}-\\x{fffd}\\x{10000}-\\x{10ffff}]";
    g_autoptr(GRegex) pattern = g_regex_new(unwritable, 0, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(bytes != NULL ? bytes : "", -1);
    g_autofree char *text = g_regex_replace_literal(pattern, valid, -1, 0, "\xEF\xBF\xBD", 0, NULL);
    return g_markup_escape_text(text, -1);
}

void junit_suite_add(junit_suite *suite, const junit_test *test) {
    static const char *const tags[] = {
        [JUNIT_FAILED] = "failure", [JUNIT_SKIPPED] = "skipped", [JUNIT_ERROR] = "error"};
    suite->total++;
    suite->counts[test->result]++;
    suite->seconds += test->seconds;
    g_autofree char *group = escape(test->group);
    g_autofree char *name = escape(test->name);
    g_string_append_printf(suite->body, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">", group, name,
                           test->seconds);
    if (test->result != JUNIT_PASSED) {
        const char *tag = tags[test->result];
        g_autofree char *message = escape(test->message);
        g_autofree char *details = escape(test->details);
        g_string_append_printf(suite->body, "<%s message=\"%s\">%s</%s>", tag, message, details, tag);
    }
    g_string_append(suite->body, "</testcase>\n");
}

bool junit_suite_write(const junit_suite *suite, const char *path, GError **error) {
    g_autofree char *name = escape(suite->name);
    g_autofree char *text = g_strdup_printf(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"%d\" time=\"%.3f\">\n"
        "%s  </testsuite>\n</testsuites>\n",
        name, suite->total, suite->counts[JUNIT_FAILED], suite->counts[JUNIT_ERROR], suite->counts[JUNIT_SKIPPED],
        suite->seconds, suite->body->str);
    return file_write(path, text, -1, error);
}
