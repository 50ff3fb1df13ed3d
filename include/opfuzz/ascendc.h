/* Runs Ascend C kernels and their tiling functions on the CPU model, from a C++ plug-in. See docs/ascendc.md.
 * The model is not a device, and its arithmetic is not a device's. */
#ifndef OPFUZZ_ASCENDC_H
#define OPFUZZ_ASCENDC_H

#include <opfuzz/ascendc/launch.h>
#include <opfuzz/ascendc/operator.h>

#endif
