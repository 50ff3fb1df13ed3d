/* The SoC that is modelled, chosen with -DASCENDC_SOC=ascend950 (the default), ascend910b or ascend910_93. */
#ifndef ASCENDC_MODEL_RUNTIME_SOC_H
#define ASCENDC_MODEL_RUNTIME_SOC_H

#include <ascendc_model/runtime/standard.h>

#ifndef ASCENDC_SOC
#define ASCENDC_SOC ascend950
#endif

#define ASCENDC_MODEL_JOIN_TOKENS(a, b) a##b
#define ASCENDC_MODEL_JOIN(a, b) ASCENDC_MODEL_JOIN_TOKENS(a, b)
#define ASCENDC_MODEL_SOC_ascend910b 1
#define ASCENDC_MODEL_SOC_ascend910_93 2
#define ASCENDC_MODEL_SOC_ascend950 3
#define ASCENDC_MODEL_SOC ASCENDC_MODEL_JOIN(ASCENDC_MODEL_SOC_, ASCENDC_SOC)

#if ASCENDC_MODEL_SOC == ASCENDC_MODEL_SOC_ascend950
#define __NPU_ARCH__ 3510
#define __DAV_C310__ 1
#elif ASCENDC_MODEL_SOC != 0
#define __NPU_ARCH__ 2201
#define __DAV_C220_VEC__ 1
#else
#error "ASCENDC_SOC must be ascend950, ascend910b or ascend910_93"
#endif

namespace AscendC::model {

constexpr bool has_registers = __NPU_ARCH__ == 3510;
constexpr int most_cores = has_registers ? 64 : 48;
/* What a kernel may allocate. The 950 keeps 8 KiB of its 256 for the compiler. */
constexpr int64_t unified_buffer_bytes = (has_registers ? 248 : 192) * int64_t{1024};
constexpr int64_t system_workspace_bytes = int64_t{16} << 20;
constexpr int64_t block_bytes = 32;
constexpr int vector_bytes = 256;

constexpr int64_t divide_up(int64_t value, int64_t unit) {
    return (value + unit - 1) / unit;
}

constexpr int64_t whole_blocks(int64_t bytes) {
    return divide_up(bytes, block_bytes) * block_bytes;
}

/* Stirs a value into a seed. Everything that the model varies comes from such seeds, so that a call repeats. */
constexpr uint64_t mix(uint64_t seed, uint64_t value) {
    uint64_t bits = (seed ^ value) * 0x9e3779b97f4a7c15U + 0x632be59bd9b4e019U;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    return bits ^ bits >> 32;
}

} // namespace AscendC::model

#endif
