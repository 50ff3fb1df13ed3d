/* How Ascend devices run one operator: on which chips, what may be sent there, and the call. */
#ifndef OPFUZZ_TARGETS_NPU_OP_DEVICE_H
#define OPFUZZ_TARGETS_NPU_OP_DEVICE_H

#include "harness/case/registry.h"
#include "harness/targets/npu/acl.h"
#include "harness/targets/npu/soc.h"

/* Room for the native operators, which are registered first. No other runs on a device. */
enum { NPU_OP_LIMIT = 16 };

typedef struct op_device op_device;
struct op_device {
    soc_set socs;
    const char *note; /* for `opfuzz ops`: what limits the entry point */

    /* Why a call must stay off the device, as a fixed phrase; NULL to send it. An invalid call may go only if the
     * vendor's host code is known to check what is wrong with it. Every required tensor is there. */
    const char *(*obstacle)(const op_case *c, bool valid, soc_family soc);

    /* Calls `function`, which is aclnn<Name>GetWorkspaceSize. An operator without this has no aclnn entry point, and
     * goes by the single-operator route under its own name, with its attributes by theirs. */
    acl_status (*plan)(op_function function, acl_tensor *const *tensors, const attr_value *attrs, acl_plan *plan);

    /* For an operator that does not always run on AiCore: its entry points, NULL-terminated, and the unit that runs a
     * dtype through one of them. */
    const char *const *entries;
    const char *(*unit)(int entry, soc_family soc, opfuzz_dtype dtype);

    /* For a bare kernel that takes less than `obstacle` lets through: rewrites a valid call as the kernel has it, and
     * returns why it cannot, or NULL. */
    const char *(*fit_kernel)(op_case *c);
};

static inline bool op_runs_on(const op_descriptor *op, soc_family soc) {
    return op->device != NULL && (op->device->socs & SOC_BIT(soc)) != 0;
}

#endif
