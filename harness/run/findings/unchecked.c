#include "harness/run/findings/unchecked.h"

char *unchecked_dtypes_describe(json_t *dtypes_checked) {
    g_autoptr(GString) names = g_string_new("");
    const char *name = NULL;
    const json_t *checked = NULL;
    json_object_foreach(dtypes_checked, name, checked) {
        if (!json_is_true(checked)) {
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", name);
        }
    }
    return names->len > 0 ? g_strconcat("named by --dtype, but not checked: ", names->str, NULL) : NULL;
}

void unchecked_dtypes_add_test(junit_suite *suite, const char *group, json_t *dtypes_checked) {
    g_autofree char *unchecked = unchecked_dtypes_describe(dtypes_checked);
    if (unchecked != NULL) {
        junit_suite_add(suite, &(junit_test){group, "every --dtype was checked", JUNIT_SKIPPED, 0, unchecked, NULL});
    }
}
