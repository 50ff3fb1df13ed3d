#include "harness/case/memory/arena.h"

#include "harness/case/circumstances.h"
#include "harness/case/descriptor.h"
#include "harness/case/memory/placement.h"
#include "harness/case/memory/view.h"

/* In every dtype these are large and negative, so that junk which leaks into a result shows. They differ by slot, so
 * that junk copied from one band to another shows too. FP4 needs equal nibbles, which only the first five have. */
static uint8_t junk_for(const op_case *c, int slot) {
    static const uint8_t junk[CASE_MAX_OPERANDS] = {0xee, 0xdd, 0xcc, 0xbb, 0xaa, 0xed,
                                                    0xdc, 0xcb, 0xec, 0xdb, 0xde, 0xcd};
    return junk[dtype_is_packed(c->operands[slot].dtype) ? slot % 5 : slot];
}

typedef struct {
    opfuzz_tensor view;
    int64_t shape[CASE_MAX_RANK];
    int64_t strides[CASE_MAX_RANK];
} lent_tensor;

struct arena {
    const op_case *placed;
    bool in_place;
    placement placements[CASE_MAX_OPERANDS];
    arena_extent extents[CASE_MAX_OPERANDS];
    op_call call;
    op_call lent_call;
    lent_tensor lent[CASE_MAX_OPERANDS];
};

arena *arena_create(void) {
    return g_new0(arena, 1);
}

void arena_destroy(arena *memory) {
    for (int slot = 0; slot < CASE_MAX_OPERANDS; slot++) {
        placement_release(&memory->placements[slot]);
    }
    g_free(memory);
}

static void set_call_tensor(op_call *call, const op_descriptor *op, int slot, const opfuzz_tensor *view) {
    if (slot < op->input_count) {
        call->inputs[slot] = view;
    } else {
        call->outputs[slot - op->input_count] = view;
    }
}

static arena_extent extent_of(const placement *place) {
    return (arena_extent){
        .reserved_begin = (uintptr_t)(place->home->begin - place->home->guard_zone),
        .reserved_end = (uintptr_t)(place->home->end + place->home->guard_zone),
        .banded_begin = (uintptr_t)place->front,
        .banded_end = (uintptr_t)place->back,
        .begin = (uintptr_t)place->begin,
        .end = (uintptr_t)place->end,
    };
}

bool arena_place(arena *memory, const op_case *c, arena_mode mode, GError **error) {
    arena_trim(memory, false);
    memory->placed = c;
    memory->in_place = false;
    memory->call = (op_call){.attrs = c->attrs, .context = c->op->context};
    memset(memory->extents, 0, sizeof memory->extents);
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        placement *place = &memory->placements[slot];
        bool load = slot < c->op->input_count || mode == ARENA_RECORDED;
        if (!placement_make(place, &c->operands[slot], junk_for(c, slot), mode, load, error)) {
            return false;
        }
        set_call_tensor(&memory->call, c->op, slot, arena_view(memory, slot));
        if (place->home != NULL) {
            memory->extents[slot] = extent_of(place);
        }
    }
    return true;
}

const op_call *arena_call(const arena *memory) {
    return &memory->call;
}

const opfuzz_tensor *arena_view(const arena *memory, int slot) {
    return memory->placed->operands[slot].absent ? NULL : &memory->placements[slot].view;
}

const arena_extent *arena_extents(const arena *memory) {
    return memory->extents;
}

void arena_share_in_place(arena *memory) {
    memory->in_place = true;
}

static int shared_input(const arena *memory, int slot) {
    return memory->in_place ? case_in_place_input(memory->placed, slot) : -1;
}

void arena_prefill(arena *memory, uint8_t byte) {
    for (int slot = memory->placed->op->input_count; slot < memory->placed->op->operand_count; slot++) {
        int input = shared_input(memory, slot);
        if (input >= 0) {
            placement_load(&memory->placements[slot], &memory->placed->operands[input]);
        } else {
            placement_fill(&memory->placements[slot], byte);
        }
    }
}

const op_call *arena_lend(arena *memory) {
    const op_case *c = memory->placed;
    memory->lent_call = memory->call;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        lent_tensor *lent = &memory->lent[slot];
        for (int axis = 0; axis < CASE_MAX_RANK; axis++) {
            lent->shape[axis] = axis < c->operands[slot].rank ? c->operands[slot].shape[axis] : 0;
            lent->strides[axis] = axis < c->operands[slot].rank ? c->operands[slot].strides[axis] : 0;
        }
        lent->view = memory->placements[slot].view;
        lent->view.shape = lent->shape;
        lent->view.strides = lent->strides;
        set_call_tensor(&memory->lent_call, c->op, slot, c->operands[slot].absent ? NULL : &lent->view);
        placement_poison(&memory->placements[slot], true);
        if (shared_input(memory, slot) >= 0) {
            memory->lent[shared_input(memory, slot)].view.data = lent->view.data;
        }
    }
    return &memory->lent_call;
}

void arena_reclaim(arena *memory) {
    for (int slot = 0; slot < memory->placed->op->operand_count; slot++) {
        placement_poison(&memory->placements[slot], false);
    }
}

static int64_t index_of_stored(const operand *tensor, int64_t stored) {
    int64_t coordinates[CASE_MAX_RANK] = {0};
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (tensor->strides[axis] != 0) {
            coordinates[axis] = stored % tensor->shape[axis];
            stored /= tensor->shape[axis];
        }
    }
    return operand_index(tensor, coordinates);
}

int arena_inspect_inputs(arena *memory, stray_write *found) {
    int count = 0;
    for (int slot = 0; slot < memory->placed->op->input_count; slot++) {
        int64_t stored = placement_restore(&memory->placements[slot]);
        if (stored >= 0) {
            found[count++] =
                (stray_write){slot, STRAY_ELEMENT, index_of_stored(&memory->placed->operands[slot], stored)};
        }
    }
    return count;
}

int arena_inspect_surroundings(arena *memory, stray_write *found) {
    int count = 0;
    for (int slot = 0; slot < memory->placed->op->operand_count; slot++) {
        int64_t offset = 0;
        if (placement_find_write_in_bands(&memory->placements[slot], &offset)) {
            found[count++] = (stray_write){slot, STRAY_OUTSIDE, offset};
        }
        if (placement_find_write_in_gaps(&memory->placements[slot], &offset)) {
            found[count++] = (stray_write){slot, STRAY_GAP, offset};
        }
    }
    return count;
}

void arena_trim(arena *memory, bool after_failure) {
    for (int slot = 0; slot < CASE_MAX_OPERANDS; slot++) {
        placement_trim(&memory->placements[slot], after_failure);
    }
}

void arena_record(const arena *memory, op_case *c) {
    case_drop_recordings(c);
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        operand *output = &c->operands[slot];
        if (op_output_enabled(c, slot)) {
            fill_reset(&output->elements, FILL_CYCLE, output->dtype, operand_count(output));
            view_read(arena_view(memory, slot), 0, operand_count(output), output->elements.values);
        }
        /* A bool that holds junk is recorded as true, since a case cannot hold anything else. */
        for (int64_t i = 0; output->dtype == OPFUZZ_BOOL && i < output->elements.count; i++) {
            output->elements.values[i] = output->elements.values[i] != 0;
        }
    }
}

int arena_locate(const arena_extent extents[CASE_MAX_OPERANDS], uintptr_t address) {
    for (int slot = 0; slot < CASE_MAX_OPERANDS; slot++) {
        if (address >= extents[slot].reserved_begin && address < extents[slot].reserved_end) {
            return slot;
        }
    }
    return -1;
}
