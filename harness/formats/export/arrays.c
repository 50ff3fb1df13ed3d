#include "harness/formats/export/arrays.h"

#include "harness/base/files.h"
#include "harness/case/descriptor.h"
#include "harness/case/limits.h"
#include "harness/case/memory/arena.h"
#include "harness/case/memory/view.h"
#include "harness/case/validity.h"
#include "harness/formats/data_file.h"

bool arrays_make_dense(const op_case *c, int64_t memory_limit, op_case *dense, GError **error) {
    case_reset(dense, c->op);
    memcpy(dense->attrs, c->attrs, sizeof dense->attrs);
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        operand *tensor = &dense->operands[slot];
        tensor->absent = c->operands[slot].absent;
        tensor->null_data = c->operands[slot].null_data;
        tensor->dtype = c->operands[slot].dtype;
        operand_set_shape(tensor, c->operands[slot].rank, c->operands[slot].shape);
    }
    g_autoptr(arena) memory = arena_create();
    if (!case_check_size(dense, memory_limit, error) || !arena_place(memory, c, ARENA_RECORDED, error)) {
        return false;
    }
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        operand *tensor = &dense->operands[slot];
        bool given = slot < c->op->input_count || c->operands[slot].elements.kind != FILL_NONE;
        if (given && !tensor->absent && (!tensor->null_data || operand_count(tensor) == 0)) {
            fill_reset(&tensor->elements, FILL_CYCLE, tensor->dtype, operand_count(tensor));
            view_read(arena_view(memory, slot), 0, tensor->elements.count, tensor->elements.values);
        }
    }
    return true;
}

bool arrays_compute_outputs(op_case *c, GError **error) {
    case_drop_recordings(c);
    g_autoptr(arena) memory = arena_create();
    if (!arena_place(memory, c, ARENA_BANDED, error)) {
        return false;
    }
    arena_prefill(memory, 0);
    oracle_workspace *workspace = oracle_workspace_create();
    c->op->oracle->compute(workspace, arena_call(memory));
    oracle_workspace_destroy(workspace);
    arena_record(memory, c);
    return true;
}

bool arrays_write(const char *folder, const char *name, const operand *tensor, bool npy, GError **error) {
    g_autoptr(GString) bytes = data_file_format(tensor, npy);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return file_write(path, bytes->str, (gssize)bytes->len, error);
}

static bool write_slots(const op_case *c, int first, const char *suffix, const char *folder, GString *listing,
                        GError **error) {
    for (int slot = first; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        if (tensor->elements.kind == FILL_NONE) {
            continue;
        }
        g_autofree char *name = g_strconcat(c->op->operands[slot].name, suffix, NULL);
        if (!arrays_write(folder, name, tensor, true, error)) {
            return false;
        }
        g_string_append_printf(listing, "  %s  %s%s%s\n", name, dtype_name(tensor->dtype),
                               format_list(tensor->shape, tensor->rank).text,
                               npy_has_dtype(tensor->dtype) ? "" : ", as unsigned bit patterns");
    }
    return true;
}

bool arrays_export_npy(const op_case *c, const char *folder, int64_t memory_limit, GString *listing, GError **error) {
    g_auto(op_case) dense = {0};
    const char *broken_rule = case_broken_rule(c);
    if (!arrays_make_dense(c, memory_limit, &dense, error) || !write_slots(&dense, 0, ".npy", folder, listing, error)) {
        return false;
    }
    if (broken_rule != NULL) {
        g_string_append_printf(listing, "  nothing is expected of an invalid call: %s\n", broken_rule);
        return true;
    }
    return arrays_compute_outputs(&dense, error) &&
           write_slots(&dense, c->op->input_count, ".expected.npy", folder, listing, error);
}
