/* A CPU model of the Ascend C vector API, written from its public manual. It is not a device: see docs/ascendc.md. */
#ifndef ASCENDC_MODEL_API_H
#define ASCENDC_MODEL_API_H

#include <ascendc_model/runtime/standard.h>

/* The model checks its own accesses, and its loops would only slow the sanitizers and blur the kernel's coverage. */
#if defined(__clang__)
#pragma clang attribute push(__attribute__((no_sanitize("address", "undefined", "coverage"))), apply_to = function)
/* A tail call would take the kernel's frame off the stack that a report shows. */
#pragma clang attribute push(__attribute__((not_tail_called)), apply_to = function)
#endif

#include <ascendc_model/library/functions.h>
#include <ascendc_model/library/reduce.h>
#include <ascendc_model/memory/cast.h>
#include <ascendc_model/memory/compare.h>
#include <ascendc_model/memory/copy_nd.h>
#include <ascendc_model/memory/fill.h>
#include <ascendc_model/memory/gather.h>
#include <ascendc_model/memory/lists.h>
#include <ascendc_model/memory/operators.h>
#include <ascendc_model/runtime/launch.h>
#include <ascendc_model/scalar.h>
#include <ascendc_model/sync.h>
#include <ascendc_model/tiling_data.h>

#if __NPU_ARCH__ == 3510
#include <ascendc_model/reg/cast.h>
#include <ascendc_model/reg/rearrange.h>
#include <ascendc_model/reg/store.h>
#include <ascendc_model/simt/arithmetic.h>
#include <ascendc_model/simt/threads.h>
#endif

#if defined(__clang__)
#pragma clang attribute pop
#pragma clang attribute pop
#endif

/* These go through plain pointers, which only the sanitizers check. */
#if __NPU_ARCH__ == 3510
#include <ascendc_model/simt/memory.h>
#endif

#endif
