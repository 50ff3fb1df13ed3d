#include "harness/judge/op_triage.h"

const struct op_triage *op_triage_of(const op_descriptor *op) {
    static const struct op_triage defaults = {0};
    return op->triage != NULL ? op->triage : &defaults;
}

int form_count_of(const op_descriptor *op) {
    return MAX(op_triage_of(op)->form_count, 1);
}

bool op_has_mistake(const op_descriptor *op, const char *name) {
    bool named = false;
    for (int i = 0; i < op_triage_of(op)->mistake_count; i++) {
        named = named || g_str_equal(op_triage_of(op)->mistakes[i].name, name);
    }
    return named;
}
