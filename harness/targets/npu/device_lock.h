/* One job for each device. The system drops these locks when their process ends, however it ends. */
#ifndef OPFUZZ_TARGETS_NPU_DEVICE_LOCK_H
#define OPFUZZ_TARGETS_NPU_DEVICE_LOCK_H

#include "harness/case/settings.h"

/* The number that --device gives the NPU target: "1" or "npu:1", and 0 by default. */
bool npu_device_number(const check_settings *settings, int *device, GError **error);

/* For the command's own process: keeps other commands off the device until this one ends, also while it changes
 * workers. Fails at once if another has it. Does nothing without an NPU target. */
bool npu_claim_device(const check_settings *settings, GError **error);

/* For the process that opens the device. It waits a few seconds for a worker before it that is still dying. */
bool npu_occupy_device(int device, GError **error);

#endif
