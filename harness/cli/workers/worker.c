/* The worker for sessions and for libFuzzer: `opfuzz-worker serve`, or `opfuzz-worker fuzz FLAGS...`. */
#include "harness/ops/ops.h"
#include "harness/run/job/input_source.h"
#include "harness/run/job/isolation.h"
#include "harness/run/session/serve.h"

#include <unistd.h>

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*callback)(const uint8_t *bytes, size_t size));
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                                 uint8_t *child, size_t capacity, unsigned seed);

/* Each instrumented module announces its counters to the first. The second is libFuzzer's own, which the build renames.
 */
void __sanitizer_cov_8bit_counters_init(uint8_t *begin, uint8_t *end);
void libfuzzer_counters_init(uint8_t *begin, uint8_t *end);

/* The build sends libFuzzer's calls of atexit here. */
int libfuzzer_atexit(void (*handler)(void));
int libfuzzer_atexit(G_GNUC_UNUSED void (*handler)(void)) {
    return 0;
}

/* One counter past the features is always set: libFuzzer quits if its first input, which is no case, shows nothing. */
__attribute__((used, aligned(64),
               section("__libfuzzer_extra_counters"))) static uint8_t extra_counters[FEATURE_COUNT + 64];

static edge_counters live = {.features = extra_counters};
static isolation cases;
static input_source *proposing;

void __sanitizer_cov_8bit_counters_init(uint8_t *begin, uint8_t *end) {
    edge_counters_add(&live, begin, (size_t)(end - begin));
    libfuzzer_counters_init(begin, end);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, G_GNUC_UNUSED size_t capacity,
                               G_GNUC_UNUSED unsigned seed) {
    return input_source_next(proposing, (engine_input){bytes, size}, (engine_input){0}, bytes);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                                 uint8_t *child, G_GNUC_UNUSED size_t capacity, G_GNUC_UNUSED unsigned seed) {
    return input_source_next(proposing, (engine_input){first, first_size}, (engine_input){second, second_size}, child);
}

static int run_input(const uint8_t *bytes, size_t size) {
    if (runner_accept(cases.running, bytes, size) && !isolation_check(&cases)) {
        _exit(0);
    }
    extra_counters[FEATURE_COUNT] = 1;
    return 0;
}

static int fuzz(int argc, char **argv) {
    const exchange *link = exchange_attach(NULL);
    runner *running = link != NULL ? runner_create(link, &live) : NULL;
    if (running == NULL) {
        return STATUS_CANNOT_RUN;
    }
    cases = (isolation){.link = link, .live = &live, .running = running};
    proposing = input_source_create(link);
    return LLVMFuzzerRunDriver(&argc, &argv, run_input);
}

int main(int argc, char **argv) {
    ops_register_in_worker();
    if (argc == 2 && g_str_equal(argv[1], "serve")) {
        return session_serve();
    }
    return argc >= 2 && g_str_equal(argv[1], "fuzz") ? fuzz(argc - 1, argv + 1) : STATUS_BAD_INPUT;
}
