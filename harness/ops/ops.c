#include "harness/ops/ops.h"

#include "harness/ops/formula/formula.h"

#include <stdlib.h>

void ops_register(void) {
    op_set_maker(formula_make);
#define OPFUZZ_OPERATOR(name) op_register(&name##_descriptor, NULL);
#include <opfuzz/operators.inc>
#undef OPFUZZ_OPERATOR
}

void ops_register_in_worker(void) {
    g_autoptr(GError) error = NULL;
    ops_register();
    if (!op_inherit_definitions(&error)) {
        g_printerr("%s\n", error->message);
        exit(STATUS_CANNOT_RUN);
    }
}
