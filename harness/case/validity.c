#include "harness/case/validity.h"

#include "harness/case/descriptor.h"
#include "harness/case/memory/arena.h"

bool case_find_broken_rule(const op_case *c, const char **broken_rule, GError **error) {
    g_autoptr(arena) memory = arena_create();
    if (!arena_place(memory, c, ARENA_RECORDED, error)) {
        return false;
    }
    if (c->op->oracle->validate(arena_call(memory), broken_rule) == OPFUZZ_OK) {
        *broken_rule = NULL;
    }
    return true;
}
