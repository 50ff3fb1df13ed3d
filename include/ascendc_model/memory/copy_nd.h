/* The DataCopy that walks up to five axes, and the calls that fill global memory. */
#ifndef ASCENDC_MODEL_MEMORY_COPY_ND_H
#define ASCENDC_MODEL_MEMORY_COPY_ND_H

#include <ascendc_model/memory/copy.h>

namespace AscendC {

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xffff;
    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
    bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig;

/* Axis 0 is the innermost. */
template <uint8_t axes> struct NdDmaLoopInfo {
    uint64_t loopSrcStride[axes] = {};
    uint32_t loopDstStride[axes] = {}, loopSize[axes] = {};
    uint8_t loopLpSize[axes] = {}, loopRpSize[axes] = {};
};

template <class T, uint8_t axes> struct NdDmaParams {
    NdDmaLoopInfo<axes> loopInfo;
    T constantValue;
};

using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultMultiCopyConfig;
template <uint8_t axes> using MultiCopyLoopInfo = NdDmaLoopInfo<axes>;
template <class T, uint8_t axes> using MultiCopyParams = NdDmaParams<T, axes>;

namespace model {

struct AxisCopy {
    struct Axis {
        int64_t source_stride, target_stride, size, left, right;
    };

    Place to;
    const void *origin, *constant;
    int64_t element;
    bool pads_with_nearest;
    Axis axes[5];

    void run(int last, uintptr_t from, int64_t target, bool is_padding) const {
        if (last < 0) {
            uint8_t *at = write_local(to, target, element);
            is_padding ? static_cast<void>(memcpy(at, constant, element))
                       : global_memory().read(origin, from, at, element);
            return;
        }
        const Axis &axis = axes[last];
        if (last == 0 && !is_padding && axis.left + axis.right == 0 && axis.source_stride == 1 &&
            axis.target_stride == 1) {
            global_memory().read(origin, from, write_local(to, target, axis.size * element), axis.size * element);
            return;
        }
        for (int64_t i = -axis.left; i < axis.size + axis.right; i++) {
            int64_t nearest = i < 0 ? 0 : i < axis.size ? i : axis.size - 1;
            run(last - 1, from + nearest * axis.source_stride * element,
                target + (i + axis.left) * axis.target_stride * element,
                is_padding || (nearest != i && !pads_with_nearest));
        }
    }
};

} // namespace model

template <class T, uint8_t axes, const NdDmaConfig &config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const NdDmaParams<T, axes> &params) {
    static_assert(axes >= 1 && axes <= 5, "DataCopy walks 1 to 5 axes");
    model::current_call = "DataCopy";
    model::AxisCopy copy{dst.place, src.origin, &params.constantValue, sizeof(T), config.isNearestValueMode, {}};
    const NdDmaLoopInfo<axes> &info = params.loopInfo;
    for (int i = 0; i < axes; i++) {
        int64_t size = model::in_range("loopSize", info.loopSize[i], 0, (1 << 20) - 1);
        auto source_stride = static_cast<int64_t>(size > 1 ? info.loopSrcStride[i] : 0);
        copy.axes[i] = {model::in_range("loopSrcStride", source_stride, 0, (int64_t{1} << 40) - 1),
                        info.loopDstStride[i], size,
                        config.loopLpSize != NdDmaConfig::unsetPad ? config.loopLpSize : info.loopLpSize[i],
                        config.loopRpSize != NdDmaConfig::unsetPad ? config.loopRpSize : info.loopRpSize[i]};
        if (size == 0) {
            return;
        }
    }
    copy.run(axes - 1, src.address, 0, false);
}

template <class T> void Fill(const GlobalTensor<T> &dst, uint64_t count, model::Given<T> value) {
    model::current_call = "Fill";
    T values[256];
    for (T &each : values) {
        each = value;
    }
    for (uint64_t done = 0; done < count; done += 256) {
        model::global_memory().write(dst.origin, dst[done].address, values,
                                     (count - done < 256 ? count - done : 256) * sizeof(T));
    }
}

template <class T> void InitGlobalMemory(const GlobalTensor<T> &dst, uint64_t count, model::Given<T> value) {
    Fill(dst, count, value);
}

template <class T> void InitOutput(const GlobalTensor<T> &dst, uint32_t count, model::Given<T> value = 0) {
    Fill(dst, count, value);
}

} // namespace AscendC

#endif
