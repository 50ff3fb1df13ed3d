/* The register API's calls that move values between lanes: reductions, interleaving, packing and gathers. */
#ifndef ASCENDC_MODEL_REG_REARRANGE_H
#define ASCENDC_MODEL_REG_REARRANGE_H

#include <ascendc_model/reg/arithmetic.h>

namespace AscendC {
namespace model {

/* Both directions, for two vectors of `count` elements of `size` bytes. */
inline void interleave(void *dst0, void *dst1, const void *src0, const void *src1, int count, int size, bool undo) {
    uint8_t in[4 * vector_bytes], out[4 * vector_bytes];
    size_t bytes = static_cast<size_t>(count) * size;
    memcpy(in, src0, bytes);
    memcpy(in + bytes, src1, bytes);
    for (int i = 0; i < 2 * count; i++) {
        int apart = i % 2 * count + i / 2;
        for (int j = 0; j < size; j++) {
            out[(undo ? apart : i) * size + j] = in[(undo ? i : apart) * size + j];
        }
    }
    memcpy(dst0, out, bytes);
    memcpy(dst1, out + bytes, bytes);
}

/* One result for each `group` lanes, from lane 0 on. An extreme of the whole register is followed by its index. */
template <class U, class V>
void reduce_register(ReduceType type, U &dst, const V &src, const Reg::MaskReg &mask, int group) {
    using T = typename U::ActualT;
    T values[V::lanes], nothing = neutral<T>(type);
    for (int i = 0; i < V::lanes; i++) {
        values[i] = mask.on[i * V::mask_step] ? static_cast<T>(src.get(i)) : nothing;
    }
    dst.clear();
    for (int i = 0; i < V::lanes / group; i++) {
        Reduced<T> found = reduce<T>(type, reinterpret_cast<const uint8_t *>(values), int64_t{i} * group, group);
        dst.set(i, found.value);
        if (group == V::lanes && type != ReduceType::SUM) {
            set_lane(dst.bytes, 1, static_cast<BitsOf<T>>(found.index));
        }
    }
}

} // namespace model

namespace Reg {

enum class PairReduce { SUM };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };

template <ReduceType type = ReduceType::SUM, class T = DefaultType, class S = DefaultType,
          MaskMergeMode = MaskMergeMode::ZEROING, ASCENDC_MODEL_REGISTER(U), class V>
void Reduce(U &dst, const V &src, const MaskReg &mask) {
    model::reduce_register(type, dst, src, mask, V::lanes);
}

template <ReduceType type = ReduceType::SUM, class T = DefaultType, MaskMergeMode = MaskMergeMode::ZEROING,
          ASCENDC_MODEL_REGISTER(U)>
void ReduceDataBlock(U &dst, const U &src, const MaskReg &mask) {
    model::reduce_register(type, dst, src, mask, U::lanes / 8);
}

template <PairReduce = PairReduce::SUM, class T = DefaultType, MaskMergeMode = MaskMergeMode::ZEROING,
          ASCENDC_MODEL_REGISTER(U)>
void PairReduceElem(U &dst, const U &src, const MaskReg &mask) {
    model::reduce_register(ReduceType::SUM, dst, src, mask, 2);
}

#define ASCENDC_MODEL_REG_OLDER_REDUCTIONS(Name, type)                                                                 \
    template <class T = DefaultType, class S = DefaultType, ASCENDC_MODEL_REGISTER(U), class V>                        \
    void Name(U &dst, const V &src, const MaskReg &mask) {                                                             \
        Reduce<ReduceType::type>(dst, src, mask);                                                                      \
    }                                                                                                                  \
    template <class T = DefaultType, ASCENDC_MODEL_REGISTER(U)>                                                        \
    void Name##WithDataBlock(U &dst, const U &src, const MaskReg &mask) {                                              \
        ReduceDataBlock<ReduceType::type>(dst, src, mask);                                                             \
    }
ASCENDC_MODEL_REG_OLDER_REDUCTIONS(ReduceSum, SUM)
ASCENDC_MODEL_REG_OLDER_REDUCTIONS(ReduceMax, MAX)
ASCENDC_MODEL_REG_OLDER_REDUCTIONS(ReduceMin, MIN)

#define ASCENDC_MODEL_REG_INTERLEAVE(Name, undo)                                                                       \
    template <class T = DefaultType, ASCENDC_MODEL_REGISTER(U)>                                                        \
    void Name(U &dst0, U &dst1, const U &src0, const U &src1) {                                                        \
        model::interleave(dst0.bytes, dst1.bytes, src0.bytes, src1.bytes, U::lanes, sizeof(typename U::ActualT),       \
                          undo);                                                                                       \
    }                                                                                                                  \
    template <class T> void Name(MaskReg &dst0, MaskReg &dst1, const MaskReg &src0, const MaskReg &src1) {             \
        model::interleave(dst0.on, dst1.on, src0.on, src1.on, RegTensor<T>::lanes, sizeof(T), undo);                   \
    }                                                                                                                  \
    template <class T> void Mask##Name(MaskReg &dst0, MaskReg &dst1, const MaskReg &src0, const MaskReg &src1) {       \
        Name<T>(dst0, dst1, src0, src1);                                                                               \
    }
ASCENDC_MODEL_REG_INTERLEAVE(Interleave, false)
ASCENDC_MODEL_REG_INTERLEAVE(DeInterleave, true)

/* Keeps the low half of each element. */
template <class T = DefaultType, class S = DefaultType, HighLowPart part = HighLowPart::LOWEST,
          ASCENDC_MODEL_REGISTER(U), class V>
void Pack(U &dst, const V &src) {
    using Bits = model::BitsOf<typename U::ActualT>;
    static_assert(2 * sizeof(Bits) == sizeof(typename V::ActualT), "Pack halves each element");
    V copy = src;
    dst.clear();
    for (int i = 0; i < V::lanes; i++) {
        model::set_lane(dst.bytes, (static_cast<int>(part) * V::lanes + i) % U::lanes,
                        model::get_lane<Bits>(copy.bytes, 2 * i));
    }
}

template <class T = DefaultType, class S = DefaultType, HighLowPart part = HighLowPart::LOWEST,
          ASCENDC_MODEL_REGISTER(U), class V>
void UnPack(U &dst, const V &src) {
    static_assert(std::is_integral_v<typename V::ActualT>, "UnPack takes integers");
    V copy = src;
    for (int i = 0; i < U::lanes; i++) {
        dst.set(i, copy.get((static_cast<int>(part) * U::lanes + i) % V::lanes));
    }
}

/* Moves the chosen lanes to the front. */
template <class T = DefaultType, GatherMaskMode mode = GatherMaskMode::NO_STORE_REG, ASCENDC_MODEL_REGISTER(U)>
void Squeeze(U &dst, const U &src, const MaskReg &mask) {
    U copy = src;
    dst.clear();
    int kept = 0;
    for (int i = 0; i < U::lanes; i++) {
        if (mask.on[i * U::mask_step]) {
            dst.set(kept++, copy.get(i));
        }
    }
    if (mode == GatherMaskMode::STORE_REG) {
        model::core().last_squeezed_bytes = kept * sizeof(typename U::ActualT);
        model::core().squeezed_bytes += model::core().last_squeezed_bytes;
    }
}

template <class T = DefaultType, GatherMaskMode mode = GatherMaskMode::NO_STORE_REG, ASCENDC_MODEL_REGISTER(U)>
void GatherMask(U &dst, const U &src, const MaskReg &mask) {
    Squeeze<T, mode>(dst, src, mask);
}

/* Counts the chosen lanes before each lane. */
template <class T = DefaultType, ASCENDC_MODEL_REGISTER(U)> void Unsqueeze(U &dst, const MaskReg &mask) {
    for (int i = 0, before = 0; i < U::lanes; before += mask.on[i++ * U::mask_step]) {
        dst.set(i, static_cast<typename U::ActualT>(before));
    }
}

template <class T = DefaultType, class S = DefaultType, ASCENDC_MODEL_REGISTER(U), class V>
void Gather(U &dst, const U &src, const V &indices) {
    U result;
    for (int i = 0; i < U::lanes; i++) {
        result.set(i, src.get(static_cast<int>(static_cast<uint64_t>(indices.get(i)) % U::lanes)));
    }
    dst = result;
}

} // namespace Reg
} // namespace AscendC

#endif
