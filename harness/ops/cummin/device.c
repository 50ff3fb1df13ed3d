#include "harness/ops/cummin/cummin.h"
#include "harness/targets/npu/op_device.h"

enum { ENTRY_ACLNN, ENTRY_INT32, ENTRY_INT64 };

static const char *const entries[] = {
    [ENTRY_ACLNN] = "aclnnCummin", [ENTRY_INT32] = "CumminOutInt32", [ENTRY_INT64] = "CumminOutInt64", NULL};

static bool lacks_dtype(soc_family soc, opfuzz_dtype dtype) {
    return soc == SOC_EARLIER && dtype == OPFUZZ_BFLOAT16;
}

static const char *unit(int entry, soc_family soc, opfuzz_dtype dtype) {
    bool native =
        dtype == OPFUZZ_FLOAT32 || dtype == OPFUZZ_FLOAT16 || dtype == OPFUZZ_BFLOAT16 || dtype == OPFUZZ_INT32;
    bool byte = dtype == OPFUZZ_INT8 || dtype == OPFUZZ_UINT8;
    if (entry != ENTRY_ACLNN) {
        bool on_core = soc == SOC_950 ? native : entry == ENTRY_INT32 && (native || byte);
        return on_core ? "AiCore" : "AiCpu";
    }
    if (lacks_dtype(soc, dtype)) {
        return NULL;
    }
    if (!native && !byte && dtype != OPFUZZ_BOOL) {
        return "AiCpu";
    }
    return soc == SOC_950 && !native ? "AiCore as float16" : "AiCore";
}

static const char *obstacle(const op_case *c, G_GNUC_UNUSED bool valid, soc_family soc) {
    const operand *self = &c->operands[CUMMIN_SELF];
    if (lacks_dtype(soc, self->dtype)) {
        return "this SoC has no bfloat16";
    }
    int64_t dim = c->attrs[CUMMIN_DIM].integer;
    int64_t length = dim >= -self->rank && dim < self->rank ? self->shape[dim < 0 ? dim + self->rank : dim] : 0;
    bool overflows = c->operands[CUMMIN_INDICES].dtype == OPFUZZ_INT32 && length - 1 > INT32_MAX;
    return overflows ? "aclnnCummin does not check that the indices fit in int32" : NULL;
}

static const char *fit_kernel(op_case *c) {
    operand *indices = &c->operands[CUMMIN_INDICES];
    fill narrow = {0};
    if (indices->elements.kind != FILL_NONE) {
        fill_reset(&narrow, FILL_CYCLE, OPFUZZ_INT32, operand_stored_count(indices));
    }
    for (int64_t i = 0; i < narrow.count; i++) {
        fill_set_value(&narrow, i, (uint32_t)fill_element(&indices->elements, indices->dtype, i));
    }
    fill_release(&indices->elements);
    indices->elements = narrow;
    indices->dtype = OPFUZZ_INT32;
    if (!g_str_equal(unit(ENTRY_INT32, SOC_910B, c->operands[CUMMIN_SELF].dtype), "AiCore")) {
        return "this dtype runs only on AiCpu";
    }
    return c->operands[CUMMIN_SELF].rank == 0 ? "the kernel takes no scalar" : NULL;
}

static acl_status plan(op_function function, acl_tensor *const *tensors, const attr_value *attrs, acl_plan *made) {
    typedef acl_status phase_one(acl_tensor *, int64_t, acl_tensor *, acl_tensor *, uint64_t *, acl_executor **);
    return ((phase_one *)function)(tensors[CUMMIN_SELF], attrs[CUMMIN_DIM].integer, tensors[CUMMIN_VALUES],
                                   tensors[CUMMIN_INDICES], &made->workspace_size, &made->executor);
}

const op_device cummin_device = {
    .socs = SOC_BIT(SOC_950) | SOC_BIT(SOC_910_93) | SOC_BIT(SOC_910B) | SOC_BIT(SOC_EARLIER),
    .note = "it may add casts and transposes around the kernel",
    .obstacle = obstacle,
    .plan = plan,
    .entries = entries,
    .unit = unit,
    .fit_kernel = fit_kernel,
};
