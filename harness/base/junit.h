/* JUnit XML, as CI servers read it. */
#ifndef OPFUZZ_BASE_JUNIT_H
#define OPFUZZ_BASE_JUNIT_H

#include "harness/base/error.h"

typedef enum { JUNIT_PASSED, JUNIT_FAILED, JUNIT_SKIPPED, JUNIT_ERROR } junit_result;

/* The texts may be any bytes, and the last two NULL. A known finding is JUNIT_SKIPPED, with its reason. */
typedef struct {
    const char *group; /* such as the operator */
    const char *name;
    junit_result result;
    double seconds;
    const char *message; /* one line */
    const char *details;
} junit_test;

typedef struct junit_suite junit_suite;
junit_suite *junit_suite_create(const char *name);
void junit_suite_destroy(junit_suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(junit_suite, junit_suite_destroy)

void junit_suite_add(junit_suite *suite, const junit_test *test);

/* All or nothing. */
bool junit_suite_write(const junit_suite *suite, const char *path, GError **error);

#endif
