#include "harness/targets/npu/launch.h"

/* Stands for a function that reports failure only by a null result. */
enum { ACL_BAD_ALLOC = 200000 };

/* All that a launch holds. It must live until the stream is synchronised. */
typedef struct {
    const npu_device *device;
    const acl_api *api;
    const npu_order *order;
    const op_descriptor *op;
    npu_outcome *result;
    void *memory[CASE_MAX_OPERANDS];
    void *workspace;
    acl_tensor *tensors[CASE_MAX_OPERANDS];
    acl_description *descriptions[CASE_MAX_OPERANDS];
    acl_buffer *buffers[CASE_MAX_OPERANDS];
    acl_attributes *attributes;
} launch;

static bool must(const launch *run, acl_status status, const char *function) {
    return device_check(run->device, status, function, false, run->result);
}

static bool may_refuse(const launch *run, acl_status status, const char *function) {
    return device_check(run->device, status, function, true, run->result);
}

static bool made(const launch *run, const void *handle, const char *function) {
    return must(run, handle != NULL ? 0 : ACL_BAD_ALLOC, function);
}

static bool allocate(const launch *run, void **memory, size_t size) {
    void *allocated = NULL;
    bool done = must(run, run->api->aclrtMalloc(&allocated, size, ACL_HUGE_FIRST), "aclrtMalloc");
    *memory = done ? allocated : NULL;
    return done;
}

static bool copy(const launch *run, void *to, const void *from, size_t size, int direction) {
    return must(run, run->api->aclrtMemcpy(to, size, from, size, direction), "aclrtMemcpy");
}

static bool upload(launch *run, const char *block) {
    bool done = true;
    for (int slot = 0; done && slot < run->op->operand_count; slot++) {
        const mirror_place *place = &run->order->tensors[slot].place;
        done = run->order->tensors[slot].absent ||
               (allocate(run, &run->memory[slot], (size_t)place->size) &&
                copy(run, run->memory[slot], block + place->begin, (size_t)place->size, ACL_HOST_TO_DEVICE));
    }
    return done;
}

static void download(const launch *run, char *block) {
    bool done = true;
    for (int slot = 0; done && slot < run->op->operand_count; slot++) {
        const mirror_place *place = &run->order->tensors[slot].place;
        done = run->order->tensors[slot].absent ||
               copy(run, block + place->begin, run->memory[slot], (size_t)place->size, ACL_DEVICE_TO_HOST);
    }
}

static void *storage_of(const launch *run, int slot) {
    const mirror_place *place = &run->order->tensors[slot].place;
    return (char *)run->memory[slot] + (place->storage - place->begin);
}

static bool create_tensor(launch *run, int slot) {
    const npu_tensor *tensor = &run->order->tensors[slot];
    const int64_t *storage_shape = tensor->plain ? tensor->shape : &tensor->storage_count;
    run->tensors[slot] = run->api->aclCreateTensor(tensor->shape, (uint64_t)tensor->rank, tensor->dtype,
                                                   tensor->strides, tensor->offset, ACL_FORMAT_ND, storage_shape,
                                                   tensor->plain ? tensor->rank : 1, storage_of(run, slot));
    return made(run, run->tensors[slot], "aclCreateTensor");
}

static void queue_aclnn(launch *run) {
    for (int slot = 0; slot < run->op->operand_count; slot++) {
        if (!run->order->tensors[slot].absent && !create_tensor(run, slot)) {
            return;
        }
    }
    const toolkit_operator *entry = &run->device->kit.operators[run->order->op];
    g_autofree char *plan_name = g_strdup_printf("aclnn%sGetWorkspaceSize", run->op->name);
    g_autofree char *launch_name = g_strdup_printf("aclnn%s", run->op->name);
    acl_plan plan = {0};
    if (!may_refuse(run, run->op->device->plan(entry->plan, run->tensors, run->order->attrs, &plan), plan_name)) {
        return;
    }
    /* The second phase frees the executor, whatever it returns. */
    if (plan.workspace_size == 0 || allocate(run, &run->workspace, plan.workspace_size)) {
        may_refuse(run, entry->launch(run->workspace, plan.workspace_size, plan.executor, run->device->stream),
                   launch_name);
    } else if (run->api->aclDestroyAclOpExecutor != NULL) {
        run->api->aclDestroyAclOpExecutor(plan.executor);
    }
}

static acl_status set_attribute(const launch *run, const attr_spec *spec, attr_value value) {
    switch (spec->type) {
    case ATTR_BOOL:
        return run->api->aclopSetAttrBool(run->attributes, spec->name, value.integer != 0);
    case ATTR_REAL:
        return run->api->aclopSetAttrFloat(run->attributes, spec->name, value.real);
    case ATTR_CHOICE:
        return run->api->aclopSetAttrString(run->attributes, spec->name, attr_choice_name(spec, value.integer));
    default:
        return run->api->aclopSetAttrInt(run->attributes, spec->name, value.integer);
    }
}

static bool describe_buffer(launch *run, int slot) {
    const npu_tensor *tensor = &run->order->tensors[slot];
    size_t size = (size_t)dtype_bytes(tensor->dtype, tensor->storage_count);
    run->descriptions[slot] = run->api->aclCreateTensorDesc(tensor->dtype, tensor->rank, tensor->shape, ACL_FORMAT_ND);
    run->buffers[slot] = run->api->aclCreateDataBuffer(storage_of(run, slot), size);
    return made(run, run->descriptions[slot], "aclCreateTensorDesc") &&
           made(run, run->buffers[slot], "aclCreateDataBuffer");
}

static void queue_single_op(launch *run) {
    const op_descriptor *op = run->op;
    run->attributes = run->api->aclopCreateAttr();
    bool ready = made(run, run->attributes, "aclopCreateAttr");
    for (int i = 0; ready && i < op->attr_count; i++) {
        ready = may_refuse(run, set_attribute(run, &op->attrs[i], run->order->attrs[i]), "aclopSetAttr");
    }
    for (int slot = 0; ready && slot < op->operand_count; slot++) {
        ready = describe_buffer(run, slot);
    }
    if (ready) {
        int inputs = op->input_count;
        acl_status status = run->api->aclopCompileAndExecute(
            op->name, inputs, run->descriptions, run->buffers, op->operand_count - inputs, run->descriptions + inputs,
            run->buffers + inputs, run->attributes, ACL_ENGINE_SYS, ACL_COMPILE_SYS, NULL, run->device->stream);
        may_refuse(run, status, "aclopCompileAndExecute");
    }
}

static void free_memory(const launch *run, void *memory) {
    if (memory != NULL) {
        must(run, run->api->aclrtFree(memory), "aclrtFree");
    }
}

static void release(const launch *run) {
    for (int slot = 0; slot < run->op->operand_count; slot++) {
        run->api->aclDestroyTensor(run->tensors[slot]);
        if (run->descriptions[slot] != NULL) {
            run->api->aclDestroyTensorDesc(run->descriptions[slot]);
        }
        if (run->buffers[slot] != NULL) {
            run->api->aclDestroyDataBuffer(run->buffers[slot]);
        }
        free_memory(run, run->memory[slot]);
    }
    if (run->attributes != NULL) {
        run->api->aclopDestroyAttr(run->attributes);
    }
    free_memory(run, run->workspace);
}

static bool synchronise(const launch *run) {
    return must(run, run->api->aclrtSynchronizeStreamWithTimeout(run->device->stream, run->order->milliseconds),
                "aclrtSynchronizeStreamWithTimeout");
}

void launch_order(const npu_device *device, const npu_order *order, char *block, npu_outcome *result) {
    launch run = {.device = device, .api = &device->kit.api, .order = order, .op = op_at(order->op), .result = result};
    *result = (npu_outcome){0};
    if (upload(&run, block)) {
        (run.op->device->plan != NULL ? queue_aclnn : queue_single_op)(&run);
        /* After a refusal too: it may have queued some work, and the judge looks for what that wrote. */
        if (!npu_outcome_is_fatal(result) && synchronise(&run)) {
            download(&run, block);
        }
    }
    if (!npu_outcome_is_fatal(result)) {
        release(&run);
    }
}
