/* y = x1 + x2 in Ascend C, on the CPU model: opfuzz fuzz --target examples/ascendc/add_example.cpp */
#include "elementwise.h"

#include <opfuzz/ascendc.h>

static ge::graphStatus tile_add(gert::TilingContext *context) {
    return split_elements(context, sizeof(float) * 3 * 2); /* three queues of two buffers */
}

IMPL_OP_OPTILING(AddExample).Tiling(tile_add);

template <class T> __aicore__ inline void add(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, const Tiling &tiling) {
    AscendC::TPipe pipe;
    each_tile<T>(pipe, x1, x2, y, tiling,
                 [](auto &sum, auto &a, auto &b, uint32_t count) { AscendC::Add(sum, a, b, count); });
}

extern "C" __global__ __aicore__ void add_example(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, GM_ADDR, GM_ADDR tiling_data) {
    GET_TILING_DATA_WITH_STRUCT(Tiling, tiling, tiling_data);
    if (TILING_KEY_IS(0)) {
        add<float>(x1, x2, y, tiling);
    } else if (TILING_KEY_IS(3)) {
        add<int32_t>(x1, x2, y, tiling);
    }
}

opfuzz_status opfuzz_add_example(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y) {
    return opfuzz::ascendc::Operator("AddExample", {x1, x2}, {y}).run(add_example);
}
