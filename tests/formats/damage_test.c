/* Damaged copies of the samples get an error or a sound case, and never a crash. */
#include "harness/base/files.h"
#include "harness/base/random.h"
#include "tests/formats/readers.h"
#include "tests/unit.h"

enum { COPIES = 250 };

static void damage(GString *bytes, rng *random) {
    static const char *const words[] = {"-1", "0", "9223372036854775807", "null", "None", "[", "(", "\"", ",", "\n"};
    gssize at = random_below(random, (int64_t)bytes->len);
    switch (random_below(random, 4)) {
    case 0:
        bytes->str[at] = (char)random_bits(random);
        break;
    case 1:
        g_string_erase(bytes, at, MIN((gssize)bytes->len - at, 1 + at % 8));
        break;
    case 2:
        g_string_truncate(bytes, at);
        break;
    default:
        g_string_insert(bytes, at, words[random_below(random, G_N_ELEMENTS(words))]);
    }
}

static void readers_survive_damage(UNUSED_STATE) {
    g_autoptr(GPtrArray) names = folder_list(SOURCE_ROOT "/tests/formats/samples");
    rng random = {1};
    assert_true(names->len >= 6);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(SOURCE_ROOT "/tests/formats/samples", names->pdata[i], NULL);
        g_autofree char *sample = NULL;
        size_t size = 0;
        assert_true(g_file_get_contents(path, &sample, &size, NULL));
        int before = readers_accepted();
        LLVMFuzzerTestOneInput((const uint8_t *)sample, size);
        assert_true(readers_accepted() > before);
        for (int copy = 0; copy < COPIES; copy++) {
            g_autoptr(GString) bytes = g_string_new_len(sample, (gssize)size);
            damage(bytes, &random);
            LLVMFuzzerTestOneInput((const uint8_t *)bytes->str, bytes->len);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(readers_survive_damage)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
