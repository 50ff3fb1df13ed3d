/* Linked into each test of the harness, which starts with the native operators as every program does. */
#include "harness/ops/ops.h"

__attribute__((constructor)) static void register_operators(void) {
    ops_register();
}
