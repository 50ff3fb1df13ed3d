#include "harness/judge/op_triage.h"

const struct op_triage *op_triage_of(const op_descriptor *op) {
    static const struct op_triage defaults = {0};
    return op->triage != NULL ? op->triage : &defaults;
}

int form_count_of(const op_descriptor *op) {
    return MAX(op_triage_of(op)->form_count, 1);
}
