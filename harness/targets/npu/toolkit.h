/* Finds and loads CANN's libraries. They are never unloaded, so only the NPU worker may call this. */
#ifndef OPFUZZ_TARGETS_NPU_TOOLKIT_H
#define OPFUZZ_TARGETS_NPU_TOOLKIT_H

#include "harness/targets/npu/op_device.h"

/* Both phases come from one file. */
typedef struct {
    const char *library; /* NULL if no file has the operator */
    op_function plan;
    acl_launch *launch;
} toolkit_operator;

typedef struct {
    acl_api api;
    toolkit_operator operators[NPU_OP_LIMIT];
} toolkit;

/* An error says what is missing. */
bool toolkit_load(toolkit *kit, GError **error);

#endif
