#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/run/findings/store.h"
#include "tests/unit.h"

/* 1 + 1, recorded as 3 in the last of four places. */
static const char wrong_sum[] =
    "{\"opfuzz\": 1, \"op\": \"AddExample\", \"outputs\": {\"y\": {\"data\": [2, 2, 2, 3]}}, \"inputs\": {"
    "\"x1\": {\"dtype\": \"float32\", \"shape\": [4], \"data\": [1, 1, 1, 1]},"
    "\"x2\": {\"dtype\": \"float32\", \"shape\": [4], \"data\": [1, 1, 1, 1]}}}";

typedef struct {
    char *folder;
    session *checking;
    op_case c;
    verdict result;
} fixture;

static int set_up(void **state) {
    fixture *f = g_new0(fixture, 1);
    *state = f;
    f->folder = g_dir_make_tmp("opfuzz-store-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(f->folder, "given.json", NULL);
    check_settings settings;
    settings_init(&settings);
    settings_add_target(&settings, "recorded", NULL);
    f->checking = session_create(&settings, NULL);
    return !(file_write(path, wrong_sum, -1, NULL) && case_file_read(path, INT64_MAX, &f->c, NULL, NULL) &&
             session_check(f->checking, &f->c, NULL, &f->result, NULL, NULL) && f->result.finding_count == 1);
}

static int tear_down(void **state) {
    fixture *f = *state;
    folder_remove(f->folder);
    g_free(f->folder);
    session_destroy(f->checking);
    case_release(&f->c);
    g_free(f);
    return 0;
}

static void save(fixture *f, const char *log) {
    assert_true(store_save(f->folder, session_settings(f->checking), &f->c, &f->result, f->result.findings, log, NULL));
}

static json_t *read_back(const fixture *f, const char *name, op_case *c) {
    g_autofree char *path = g_build_filename(f->folder, "findings", f->result.findings[0].key, name, NULL);
    g_autoptr(json_t) about = NULL;
    assert_true(case_file_read(path, INT64_MAX, c, &about, NULL));
    return json_incref(json_object_get(about, "finding"));
}

static void a_finding_is_saved_once(void **state) {
    fixture *f = *state;
    save(f, "first");
    save(f, "second");
    g_autofree char *place = g_build_filename(f->folder, "findings", NULL);
    g_autoptr(GPtrArray) names = folder_list(place);
    g_autoptr(GPtrArray) keys = store_list(f->folder);
    assert_int_equal(names->len, 1);
    assert_int_equal(keys->len, 1);
    assert_string_equal(keys->pdata[0], f->result.findings[0].key);
    g_autofree char *path = g_build_filename(place, keys->pdata[0], "log.txt", NULL);
    size_t length = 0;
    g_autofree char *log = file_read_text(path, &length, NULL);
    assert_string_equal(log, "first");

    g_auto(op_case) c = {0};
    g_autoptr(json_t) record = read_back(f, "original.json", &c);
    assert_string_equal(json_member_text(record, "kind"), "wrong-value");
    assert_string_equal(json_member_text(record, "target"), "recorded");
    assert_string_equal(json_member_text(record, "accuracy"), "fp32");
}

static void shrinking_leaves_the_original(void **state) {
    fixture *f = *state;
    save(f, NULL);
    assert_true(store_shrink(f->folder, f->result.findings[0].key, f->checking, 60, NULL));
    g_auto(op_case) c = {0};
    g_autoptr(json_t) record = read_back(f, "case.json", &c);
    assert_true(json_is_true(json_object_get(record, "shrunk")));
    assert_int_equal(case_output_count(&c), 1);
    assert_true(case_has_recordings(&c));
    json_decref(read_back(f, "original.json", &c));
    assert_int_equal(case_output_count(&c), 4);
}

static void a_finding_that_does_not_repeat_is_kept_and_marked(void **state) {
    fixture *f = *state;
    g_strlcpy(f->result.findings[0].key, "AddExample.crash", FINDING_KEY_SIZE);
    save(f, NULL);
    assert_true(store_shrink(f->folder, "AddExample.crash", f->checking, 60, NULL));
    g_auto(op_case) c = {0};
    g_autoptr(json_t) record = read_back(f, "case.json", &c);
    assert_true(json_is_false(json_object_get(record, "repeats")));
    assert_int_equal(case_output_count(&c), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_finding_is_saved_once, set_up, tear_down),
        cmocka_unit_test_setup_teardown(shrinking_leaves_the_original, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_finding_that_does_not_repeat_is_kept_and_marked, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
