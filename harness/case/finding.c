#include "harness/case/finding.h"

const char *finding_kind_name(finding_kind kind) {
    static const char *const names[KIND_COUNT] = {
        [KIND_WRONG_VALUE] = "wrong-value",
        [KIND_UNWRITTEN] = "unwritten",
        [KIND_WRONG_SHAPE] = "wrong-shape",
        [KIND_NONDETERMINISTIC] = "nondeterministic",
        [KIND_READ_OUTSIDE] = "read-outside",
        [KIND_WRITE_OUTSIDE] = "write-outside",
        [KIND_WRITE_GAP] = "write-gap",
        [KIND_WRITE_INPUT] = "write-input",
        [KIND_REFUSED_VALID] = "refused-valid",
        [KIND_ACCEPTED_INVALID] = "accepted-invalid",
        [KIND_WROTE_ON_REFUSAL] = "wrote-on-refusal",
        [KIND_WRONG_STATUS] = "wrong-status",
        [KIND_CRASH] = "crash",
        [KIND_UNDEFINED_BEHAVIOUR] = "undefined-behaviour",
        [KIND_HANG] = "hang",
        [KIND_LEAK] = "leak",
        [KIND_OUT_OF_MEMORY] = "out-of-memory",
        [KIND_EXCEPTION] = "exception",
        [KIND_DEVICE_FAULT] = "device-fault",
        [KIND_DATA_RACE] = "data-race",
        [KIND_BROKEN_RULE] = "broken-rule",
    };
    return names[kind];
}

const char *miss_class_name(miss_class miss) {
    static const char *const names[MISS_COUNT] = {
        [MISS_NEAR] = "near", [MISS_FAR] = "far", [MISS_ZERO_SIGN] = "zero-sign", [MISS_NON_FINITE] = "non-finite"};
    return names[miss];
}

bool finding_is_of_values(const finding *found) {
    return found->kind == KIND_WRONG_VALUE || found->kind == KIND_UNWRITTEN || found->kind == KIND_NONDETERMINISTIC;
}

bool finding_is_nondeterminism(const finding *found) {
    return found->kind == KIND_NONDETERMINISTIC;
}

bool finding_is_of_element(const finding *found) {
    return found->kind == KIND_WRONG_VALUE || found->kind == KIND_UNWRITTEN;
}

void finding_init(finding *found, finding_kind kind, const char *format, ...) {
    *found = (finding){.kind = kind, .slot = -1, .count = 1};
    va_list values;
    va_start(values, format);
    g_vsnprintf(found->message, sizeof found->message, format, values);
    va_end(values);
}
