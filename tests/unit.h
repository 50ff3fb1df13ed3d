/* cmocka, with the headers that it needs first. It defines fail(), so include it after the harness's headers. */
#ifndef OPFUZZ_TESTS_UNIT_H
#define OPFUZZ_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* cmocka 2 deprecates macros whose successors cmocka 1 lacks. The spelling is its own. */
#define CMOCKA_DISABLE_DEPRECTATION_WARNINGS
#include <cmocka.h>

/* The parameter that cmocka hands to every test. */
typedef void **test_state;
#define UNUSED_STATE __attribute__((unused)) test_state state

#endif
