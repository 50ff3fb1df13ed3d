#include "harness/run/findings/frequency.h"

#include "harness/base/cutoff.h"
#include "harness/case/circumstances.h"

enum { STEADY_CHECKS = 3, ENOUGH_FAILURES = 8, MOST_MEASURED_TRIES = 256, EXPECTED_FAILURES = 40 };

static const double steadiness_seconds = 0.2;

bool frequency_is_steady(session *checking, const op_case *c, const finding *found, bool *steady, GError **error) {
    cutoff stop = cutoff_after(steadiness_seconds);
    g_autofree verdict *result = g_new(verdict, 1);
    check_request request = {.skip_targets = ~(UINT32_C(1) << found->target)};
    g_strlcpy(request.variant, found->variant, sizeof request.variant);
    bool trusted = found->kind == KIND_HANG || found->kind == KIND_OUT_OF_MEMORY || found->kind == KIND_LEAK;
    *steady = true;
    for (int i = 0; !trusted && *steady && i < STEADY_CHECKS && !cutoff_passed(stop); i++) {
        session_renew(checking);
        if (!session_check(checking, c, &request, result, NULL, error)) {
            return false;
        }
        *steady = verdict_find(result, found->key) != NULL;
    }
    return true;
}

bool frequency_measure(session *checking, const op_case *c, int target_index, const char *key, double seconds,
                       frequency *measured, GError **error) {
    cutoff stop = cutoff_after(seconds);
    g_autofree verdict *result = g_new(verdict, 1);
    g_auto(op_case) once = {0};
    case_copy(&once, c);
    once.around.tries = 1;
    *measured = (frequency){0, 0};
    session_renew(checking);
    do {
        if (!session_check(checking, &once, &(check_request){.skip_targets = ~(UINT32_C(1) << target_index)}, result,
                           NULL, error)) {
            return false;
        }
        measured->tries++;
        measured->failures += key != NULL ? verdict_find(result, key) != NULL : result->outcome == OUTCOME_FAIL;
    } while (measured->failures < ENOUGH_FAILURES && measured->tries < MOST_MEASURED_TRIES && !cutoff_passed(stop));
    return true;
}

int frequency_tries_needed(frequency measured) {
    return MIN(EXPECTED_FAILURES * (measured.tries + 1) / MAX(measured.failures, 1), MOST_TRIES);
}
