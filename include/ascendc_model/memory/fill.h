/* Calls that fill or spread within the unified buffer: Duplicate, Copy, Brcb, Broadcast and the counting ones. */
#ifndef ASCENDC_MODEL_MEMORY_FILL_H
#define ASCENDC_MODEL_MEMORY_FILL_H

#include <ascendc_model/memory/arithmetic.h>

namespace AscendC {

struct CopyRepeatParams {
    model::Field<uint16_t> dstStride = 1, srcStride = 1, dstRepeatSize = 8, srcRepeatSize = 8;

    constexpr CopyRepeatParams() = default;
    constexpr CopyRepeatParams(model::Number dst_block, model::Number src_block, model::Number dst_repeat,
                               model::Number src_repeat)
        : dstStride(dst_block.value), srcStride(src_block.value), dstRepeatSize(dst_repeat.value),
          srcRepeatSize(src_repeat.value) {}
};

struct BrcbRepeatParams {
    model::Field<uint16_t> dstBlkStride = 1, dstRepStride = 8;

    constexpr BrcbRepeatParams() = default;
    constexpr BrcbRepeatParams(model::Number block, model::Number repeat)
        : dstBlkStride(block.value), dstRepStride(repeat.value) {}
};

template <class T, class S> void Duplicate(const LocalTensor<T> &dst, const S &value, model::Number count) {
    model::Walk walk = model::counted("Duplicate", count, model::lanes_of<T>());
    model::apply<model::op::copy>(walk, {}, dst, model::flexible<T>(value, dst, true));
}

template <class T, bool isSetMask = true, class S>
void Duplicate(const LocalTensor<T> &dst, const S &value, model::Mask mask, model::Number repeatTime,
               model::Number blockStride, model::Number repeatStride) {
    model::Strides strides{blockStride.value, {repeatStride.value, 255}};
    model::apply<model::op::copy>(
        model::repeated("Duplicate", mask, repeatTime, model::lanes_of<T>(), isSetMask, strides), {}, dst,
        model::constant<T>(value));
}

template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T> &dst, const LocalTensor<T> &src, model::Number count) {
    model::apply<model::op::copy>(model::counted("Copy", count, model::lanes_of<T>()), {}, dst, model::source(src, 1));
}

template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T> &dst, const LocalTensor<T> &src, model::Mask mask, model::Number repeatTime,
          const CopyRepeatParams &params) {
    model::Strides to{params.dstStride, {params.dstRepeatSize.value, 4095}},
        from{params.srcStride, {params.srcRepeatSize.value, 4095}};
    model::Walk walk = model::repeated("Copy", mask, repeatTime, model::lanes_of<T>(), isSetMask, to, from);
    if (walk.count < 0) {
        return model::apply<model::op::copy>(walk, {}, dst, model::source(src, 1));
    }
    /* Here the counter gives the length of each repeat, however many blocks that takes. */
    walk.strides[0].repeat = 8 * to.block.value;
    walk.strides[1].repeat = 8 * from.block.value;
    for (int64_t i = 0, block = model::block_bytes / sizeof(T);
         i < model::in_range("repeatTime", repeatTime.value, 0, 255); i++) {
        model::apply<model::op::copy>(walk, {}, dst[i * to.repeat.value * block],
                                      model::source(src[i * from.repeat.value * block], 1));
    }
}

/* Each repeat spreads eight elements over a block each. */
template <class T>
void Brcb(const LocalTensor<T> &dst, const LocalTensor<T> &src, model::Number repeatTime,
          const BrcbRepeatParams &params) {
    model::current_call = "Brcb";
    int64_t block_stride = model::in_range("dstBlkStride", params.dstBlkStride.value, 1, 65535);
    for (int64_t i = 0; i < 8 * model::in_range("repeatTime", repeatTime.value, 0, 255); i++) {
        model::check_alignment("dst", dst.place.at);
        model::check_alignment("src", src.place.at);
        T value = model::read_element<T>(src.place, i);
        int64_t block = i % 8 * block_stride + (i >= 8 ? i / 8 * params.dstRepStride.checked("dstRepStride") : 0);
        uint8_t *at = model::write_local(dst.place, block * model::block_bytes, model::block_bytes);
        for (size_t lane = 0; lane < model::block_bytes / sizeof(T); lane++) {
            model::set_lane(at, lane, value);
        }
    }
}

namespace model {

template <class T> void count_up(const Walk &walk, const LocalTensor<T> &dst, T first, T step) {
    for (int64_t repeat = 0; repeat < walk.repeats; repeat++) {
        Vector out = {};
        for (int i = 0; i < walk.used(repeat); i++) {
            set_lane(out.bytes, i,
                     narrow<T>(fused(static_cast<Wide<T>>(repeat * walk.lanes + i), widen(step), widen(first))));
        }
        store(walk, operand(dst, 0), repeat, out);
    }
}

inline void broadcast(const Operand &dst, const Operand &src, int rank, const uint32_t *dst_shape,
                      const uint32_t *src_shape) {
    current_call = "Broadcast";
    check_alignment("dst", dst.place.at);
    check_alignment("src", src.place.at);
    int64_t count = 1, size = dst.bits / 8;
    for (int axis = 0; axis < rank; axis++) {
        count *= dst_shape[axis];
        if (src_shape[axis] != 1) {
            in_range("an extent of srcShape", src_shape[axis], dst_shape[axis], dst_shape[axis]);
        }
    }
    for (int64_t i = 0; i < count; i++) {
        int64_t from = 0, rest = i, stride = 1;
        for (int axis = rank; axis-- > 0; stride *= src_shape[axis]) {
            from += rest % dst_shape[axis] % src_shape[axis] * stride;
            rest /= dst_shape[axis];
        }
        const uint8_t *value = read_local(src.place, from * size, size);
        memmove(write_local(dst.place, i * size, size), value, size);
    }
}

} // namespace model

template <class T> void CreateVecIndex(const LocalTensor<T> &dst, model::Given<T> first, model::Number count) {
    model::count_up<T>(model::counted("CreateVecIndex", count, model::lanes_of<T>()), dst, first, 1);
}

template <class T>
void CreateVecIndex(const LocalTensor<T> &dst, model::Given<T> first, model::Mask mask, model::Number repeatTime,
                    model::Number blockStride, model::Number repeatStride) {
    model::Strides strides{blockStride.value, {repeatStride.value, 255}};
    model::count_up<T>(model::repeated("CreateVecIndex", mask, repeatTime, model::lanes_of<T>(), true, strides), dst,
                       first, 1);
}

template <class T>
void Arange(const LocalTensor<T> &dst, model::Given<T> first, model::Given<T> step, model::Number count) {
    model::count_up<T>(model::counted("Arange", count, model::lanes_of<T>()), dst, first, step);
}

template <class T>
void ArithProgression(const LocalTensor<T> &dst, model::Given<T> first, model::Given<T> step, model::Number count) {
    Arange<T>(dst, first, step, count);
}

#define ASCENDC_MODEL_BROADCAST(Name)                                                                                  \
    template <class T, int32_t rank, int32_t axis, bool isReuseSource = false>                                         \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t *dstShape,                          \
              const uint32_t *srcShape, const LocalTensor<uint8_t> & = {}) {                                           \
        model::broadcast(model::operand(dst, 0), model::operand(src, 1), rank, dstShape, srcShape);                    \
    }
ASCENDC_MODEL_BROADCAST(Broadcast)
ASCENDC_MODEL_BROADCAST(BroadCast)

struct BroadcastTiling {
    int rank = 0;
};

template <class T, int constRank = -1>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t *, const uint32_t *, bool srcInnerPad,
                            BroadcastTiling &tiling) {
    model::current_call = "GetBroadcastTilingInfo";
    model::in_range("srcInnerPad", srcInnerPad, 0, 0);
    tiling.rank = static_cast<int>(rank);
}

template <class T, int constRank = -1>
void Broadcast(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t *dstShape, const uint32_t *srcShape,
               const BroadcastTiling *tiling) {
    model::broadcast(model::operand(dst, 0), model::operand(src, 1), tiling->rank, dstShape, srcShape);
}

} // namespace AscendC

#endif
