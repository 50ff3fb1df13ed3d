/* What passes between the NPU target and its worker. The tensors themselves lie in a shared block. */
#ifndef OPFUZZ_TARGETS_NPU_MESSAGES_H
#define OPFUZZ_TARGETS_NPU_MESSAGES_H

#include "harness/targets/external/mirror.h"
#include "harness/targets/npu/op_device.h"

enum { NPU_NAME_SIZE = 128, NPU_PATH_SIZE = 4096 };

/* The worker's first message. */
typedef struct {
    char failure[2 * NPU_PATH_SIZE]; /* if it is not "", the worker has ended and the rest means nothing */
    char soc_name[NPU_NAME_SIZE];
    soc_family soc;
    char version[NPU_NAME_SIZE];
    char driver[NPU_NAME_SIZE];
    char libraries[NPU_OP_LIMIT][NPU_PATH_SIZE]; /* the file that has each operator's entry point, or "" */
} npu_greeting;

typedef struct {
    bool absent;
    bool plain; /* dense, and with no offset */
    opfuzz_dtype dtype;
    int32_t rank;
    int64_t shape[CASE_MAX_RANK];
    int64_t strides[CASE_MAX_RANK];
    int64_t offset;
    int64_t storage_count; /* elements from the storage's start to the tensor's end */
    mirror_place place;
} npu_tensor;

typedef struct {
    int op;
    int32_t milliseconds;
    size_t block_size;
    attr_value attrs[CALL_MAX_ATTRS];
    npu_tensor tensors[CASE_MAX_OPERANDS];
} npu_order;

typedef struct {
    acl_status status;   /* of the first function that failed */
    acl_meaning meaning; /* after a fault or a timeout the worker ends */
    char function[NPU_NAME_SIZE];
    char message[FINDING_MESSAGE_SIZE]; /* the vendor's */
} npu_outcome;

/* Whether the device may be stuck or unsound, so that only the end of the process can release it. */
static inline bool npu_outcome_is_fatal(const npu_outcome *result) {
    return result->meaning == ACL_MEANS_FAULT || result->meaning == ACL_MEANS_TIMEOUT;
}

#endif
