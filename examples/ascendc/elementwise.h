/* What both examples share: a tiling function that cuts a flat tensor into tiles, and a kernel's walk over them. */
#ifndef EXAMPLES_ASCENDC_ELEMENTWISE_H
#define EXAMPLES_ASCENDC_ELEMENTWISE_H

#include "kernel_operator.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

struct Tiling {
    int64_t total;    /* elements */
    int64_t per_core; /* the last core may get fewer */
    int64_t tile;     /* a multiple of 64, so that a tile of floats is whole repeats */
};

/* `bytes_per_element` is what the kernel's buffers need together. The key is the output's dtype. */
inline ge::graphStatus split_elements(gert::TilingContext *context, int64_t bytes_per_element) {
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t buffer_bytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, buffer_bytes);
    int64_t cores = platform.GetCoreNumAiv();
    auto *tiling = context->GetTilingData<Tiling>();
    tiling->total = context->GetOutputShape(0)->GetStorageShape().GetShapeSize();
    tiling->per_core = (tiling->total / cores / 64 + 1) * 64;
    tiling->tile = std::min(tiling->per_core, static_cast<int64_t>(buffer_bytes) / bytes_per_element / 64 * 64);
    context->SetBlockDim((tiling->total + tiling->per_core - 1) / tiling->per_core);
    context->SetTilingKey(context->GetOutputDesc(0)->GetDataType());
    return ge::GRAPH_SUCCESS;
}

/* Brings in a tile of each input, calls compute(out, first, second, count), and sends the result out. */
template <class T, class Compute>
__aicore__ inline void each_tile(AscendC::TPipe &pipe, GM_ADDR first, GM_ADDR second, GM_ADDR result,
                                 const Tiling &tiling, Compute compute) {
    using namespace AscendC;
    GlobalTensor<T> inputs[2], output;
    inputs[0].SetGlobalBuffer(reinterpret_cast<__gm__ T *>(first));
    inputs[1].SetGlobalBuffer(reinterpret_cast<__gm__ T *>(second));
    output.SetGlobalBuffer(reinterpret_cast<__gm__ T *>(result));
    TQue<TPosition::VECIN, 1> in[2];
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in[0], 2, tiling.tile * sizeof(T));
    pipe.InitBuffer(in[1], 2, tiling.tile * sizeof(T));
    pipe.InitBuffer(out, 2, tiling.tile * sizeof(T));

    int64_t end = min(tiling.total, (GetBlockIdx() + 1) * tiling.per_core);
    for (int64_t start = GetBlockIdx() * tiling.per_core; start < end; start += tiling.tile) {
        auto count = static_cast<uint32_t>(min(tiling.tile, end - start));
        DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        for (int i = 0; i < 2; i++) {
            LocalTensor<T> tile = in[i].AllocTensor<T>();
            DataCopyPad(tile, inputs[i][start], bytes, DataCopyPadExtParams<T>{});
            in[i].EnQue(tile);
        }

        LocalTensor<T> a = in[0].DeQue<T>(), b = in[1].DeQue<T>(), c = out.AllocTensor<T>();
        compute(c, a, b, count);
        out.EnQue(c);
        in[0].FreeTensor(a);
        in[1].FreeTensor(b);

        c = out.DeQue<T>();
        DataCopyPad(output[start], c, bytes);
        out.FreeTensor(c);
    }
}

#endif
