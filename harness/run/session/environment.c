#include "harness/run/session/environment.h"

#include "harness/base/installation.h"
#include "harness/case/registry.h"

/* Reports are symbolised by the parent, which remembers what it looked up. Leaks are judged call by call, not at exit,
 * so the sanitizer need not follow MPFR's many uses of thread-local storage.
 * A kernel that asks for too much memory gets NULL, as it would without the sanitizer. */
#define COMMON_OPTIONS                                                                                                 \
    "abort_on_error=1:symbolize=0:color=never:handle_abort=1:handle_sigill=1:handle_sigtrap=1:"                        \
    "allocator_may_return_null=1:leak_check_at_exit=0"

GStrv worker_environment(void) {
    static const char *const settings[][2] = {
        {"ASAN_OPTIONS", COMMON_OPTIONS ":detect_odr_violation=0:print_legend=0:quarantine_size_mb=16:"
                                        "malloc_context_size=8:intercept_tls_get_addr=0"},
        {"UBSAN_OPTIONS", COMMON_OPTIONS ":print_stacktrace=1:report_error_type=1"},
        /* It cannot see how libraries without instrumentation synchronise. */
        {"TSAN_OPTIONS", COMMON_OPTIONS ":halt_on_error=1:ignore_noninstrumented_modules=1:report_thread_leaks=0:"
                                        "report_signal_unsafe=0:die_after_fork=0:atexit_sleep_ms=0:detect_deadlocks=0:"
                                        "stack_trace_format='    #%n %p (%m+%o)'"},
        {"OMP_WAIT_POLICY", "passive"},
    };
    GStrv environment = g_environ_unsetenv(op_pass_definitions(g_get_environ()), "LSAN_OPTIONS");
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        environment = g_environ_setenv(environment, settings[i][0], settings[i][1], TRUE);
    }
    /* Archer tells ThreadSanitizer how OpenMP synchronises. conda-forge ships it under the second name. */
    static const char *const archer[] = {"../lib/libarcher.so", "../lib/libarcher.so.bak"};
    for (size_t i = 0; i < G_N_ELEMENTS(archer); i++) {
        g_autofree char *path = installation_llvm_tool(archer[i]);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            environment = g_environ_setenv(environment, "OMP_TOOL_LIBRARIES", path, FALSE);
        }
    }
    return environment;
}

char *worker_program(const check_settings *settings) {
    return installation_path(settings->thread_sanitizer ? "libexec/opfuzz-race-worker" : "libexec/opfuzz-worker");
}

int64_t worker_memory_bound(int64_t case_bytes) {
    enum { COPIES_OF_A_CASE = 4 };
    return (INT64_C(2) << 30) + COPIES_OF_A_CASE * MIN(case_bytes, INT64_MAX / 2 / COPIES_OF_A_CASE);
}
