/* z = x * ln(1 + y) in Ascend C's register API, on the CPU model: opfuzz fuzz --target examples/ascendc/xlog1py.cpp
 *
 * With u = 1 + y as it rounds, ln(1 + y) = ln(u) * (y / (u - 1)) to within half a float32 rounding. Ln may lose two
 * roundings, and the exact division and the product one each. The last product is the result's own rounding. */
#include "elementwise.h"

#include <opfuzz/ascendc.h>

using namespace AscendC;

static ge::graphStatus tile_xlog1py(gert::TilingContext *context) {
    ge::DataType dtype = context->GetOutputDesc(0)->GetDataType();
    if (context->GetInputDesc(0)->GetDataType() != dtype || context->GetInputDesc(1)->GetDataType() != dtype) {
        return ge::GRAPH_FAILED;
    }
    return split_elements(context, int64_t{3} * 2 * ge::GetSizeByDataType(dtype));
}

IMPL_OP_OPTILING(Xlog1py).Tiling(tile_xlog1py);

using Floats = Reg::RegTensor<float>;
constexpr Reg::CastTrait nearest{Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                 RoundMode::CAST_RINT};
constexpr Reg::DivSpecificMode exactly{Reg::MaskMergeMode::ZEROING, true, DivAlgo::PRECISION_0ULP_FTZ_FALSE};

template <class T> __simd_callee__ inline void load(Floats &values, __ubuf__ T *from, Reg::MaskReg &mask) {
    if constexpr (IsSameType<T, float>::value) {
        Reg::LoadAlign(values, from);
    } else {
        Reg::RegTensor<T> narrow;
        Reg::LoadAlign<T, Reg::LoadDist::DIST_UNPACK_B16>(narrow, from);
        Reg::Cast<float, T, nearest>(values, narrow, mask);
    }
}

template <class T> __simd_callee__ inline void store(__ubuf__ T *to, Floats &values, Reg::MaskReg &mask) {
    if constexpr (IsSameType<T, float>::value) {
        Reg::StoreAlign(to, values, mask);
    } else {
        Reg::RegTensor<T> narrow;
        Reg::Cast<T, float, nearest>(narrow, values, mask);
        Reg::StoreAlign<T, Reg::StoreDist::DIST_PACK_B32>(to, narrow, mask);
    }
}

template <class T> __simd_vf__ inline void compute(__ubuf__ T *zs, __ubuf__ T *xs, __ubuf__ T *ys, uint32_t count) {
    Floats x, y, u, ratio, z, zero;
    Reg::MaskReg special;
    Reg::Duplicate(zero, 0.0f);
    for (uint32_t done = 0, left = count; done < count; done += GetVecLen() / sizeof(float)) {
        Reg::MaskReg mask = Reg::UpdateMask<float>(left);
        load(x, xs + done, mask);
        load(y, ys + done, mask);
        Reg::Adds(u, y, 1.0f, mask);
        Reg::Adds(ratio, u, -1.0f, mask);
        Reg::Div<float, &exactly>(ratio, y, ratio, mask);
        Reg::Ln(z, u, mask);
        Reg::Mul(z, z, ratio, mask);
        /* The ratio has no value where y is tiny or infinite, and there the logarithm is y. */
        Reg::Compares<float, CMPMODE::EQ>(special, u, 1.0f, mask);
        Reg::Select(z, y, z, special);
        Reg::Compares<float, CMPMODE::EQ>(special, u, INFINITY, mask);
        Reg::Select(z, y, z, special);
        Reg::Mul(z, x, z, mask);
        /* A zero x gives 0, whatever y is. */
        Reg::Compares<float, CMPMODE::EQ>(special, x, 0.0f, mask);
        Reg::Select(z, zero, z, special);
        store(zs + done, z, mask);
    }
}

template <class T> __aicore__ inline void run(GM_ADDR x, GM_ADDR y, GM_ADDR z, const Tiling &tiling) {
    TPipe pipe;
    each_tile<T>(pipe, x, y, z, tiling, [](auto &zs, auto &xs, auto &ys, uint32_t count) {
        asc_vf_call<compute<T>>(zs.GetPhyAddr(), xs.GetPhyAddr(), ys.GetPhyAddr(), count);
    });
}

extern "C" __global__ __aicore__ void xlog1py(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR, GM_ADDR tiling_data) {
    GET_TILING_DATA_WITH_STRUCT(Tiling, tiling, tiling_data);
    if (TILING_KEY_IS(0)) {
        run<float>(x, y, z, tiling);
    } else if (TILING_KEY_IS(1)) {
        run<half>(x, y, z, tiling);
    } else if (TILING_KEY_IS(27)) {
        run<bfloat16_t>(x, y, z, tiling);
    }
}

opfuzz_status opfuzz_xlog1py(const opfuzz_tensor *x, const opfuzz_tensor *y, const opfuzz_tensor *z) {
    using opfuzz::ascendc::broadcast;
    return opfuzz::ascendc::Operator("Xlog1py", {broadcast(x, z), broadcast(y, z)}, {z}).run(xlog1py);
}
