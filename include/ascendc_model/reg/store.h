/* Stores from registers. Kernels store whole vectors past their last buffer, which harms nothing; into another is a
 * fault. */
#ifndef ASCENDC_MODEL_REG_STORE_H
#define ASCENDC_MODEL_REG_STORE_H

#include <ascendc_model/reg/load.h>

namespace AscendC {
namespace Reg {

enum class StoreDist {
    DIST_NORM_B8,
    DIST_NORM_B16,
    DIST_NORM_B32,
    DIST_FIRST_ELEMENT_B8,
    DIST_FIRST_ELEMENT_B16,
    DIST_FIRST_ELEMENT_B32,
    DIST_PACK_B16,
    DIST_PACK_B32,
    DIST_PACK_B64,
    DIST_PACK4_B32,
    DIST_INTLV_B8,
    DIST_INTLV_B16,
    DIST_INTLV_B32,
    DIST_NORM
};

} // namespace Reg

namespace model {

#ifdef ASCENDC_ALLOW_SPILLS
constexpr bool allows_spills = true;
#else
constexpr bool allows_spills = false;
#endif

inline uint8_t *write_pointer(const char *name, void *pointer, int64_t offset, int64_t bytes, int64_t alignment = 1) {
    current_call = name;
    uint8_t *at = static_cast<uint8_t *>(pointer) + offset;
    check_alignment("dstAddr", at, alignment);
    if (!allows_spills && core().spills_into_a_buffer(at, bytes)) {
        broken("local-overrun",
               "writes %lld bytes at offset %td of the unified buffer, which run on into the next buffer",
               static_cast<long long>(bytes), at - core().memory);
    }
    return bytes > 0 ? write_local(anywhere(pointer), offset, bytes) : at;
}

/* Stores the low `kept` bytes of each lane that the mask chooses, end to end. */
inline void store_lanes(uint8_t *at, const uint8_t *vector, int lanes, int size, int kept, const bool *mask,
                        int mask_step) {
    for (int first = 0, end = 0; first < lanes; first = end + 1) {
        for (end = first; end < lanes && mask[static_cast<ptrdiff_t>(end) * mask_step];) {
            end++;
        }
        if (end > first) {
            current_call = "StoreAlign";
            check_alignment("dstAddr", at);
            uint8_t *to = write_pointer("StoreAlign", at, int64_t{first} * kept, int64_t{end - first} * kept);
            for (int i = first * size; i < end * size; i++) {
                if ((i & (size - 1)) < kept) {
                    *to++ = vector[i];
                }
            }
        }
    }
}

inline void store_register(Reg::StoreDist dist, void *pointer, int64_t offset, int element, const uint8_t *vector,
                           int bytes, const Reg::MaskReg &mask, const uint8_t *second = nullptr) {
    using Reg::StoreDist;
    static constexpr int sizes[] = {1, 2, 4, 1, 2, 4, 2, 4, 8, 4, 1, 2, 4};
    int size = dist == StoreDist::DIST_NORM ? element : sizes[static_cast<int>(dist)];
    if (dist >= StoreDist::DIST_FIRST_ELEMENT_B8 && dist <= StoreDist::DIST_FIRST_ELEMENT_B32) {
        memcpy(write_pointer("StoreAlign", pointer, offset, size, size), vector, size);
    } else if (second != nullptr) {
        uint8_t *to = write_pointer("StoreAlign", pointer, offset, int64_t{2} * bytes, block_bytes);
        for (int i = 0; i < 2 * bytes; i++) {
            to[i] = (i / size % 2 == 0 ? vector : second)[i / size / 2 * size + i % size];
        }
    } else {
        int kept = dist == StoreDist::DIST_PACK4_B32                                      ? 1
                   : dist >= StoreDist::DIST_PACK_B16 && dist <= StoreDist::DIST_PACK_B64 ? size / 2
                                                                                          : size;
        store_lanes(static_cast<uint8_t *>(pointer) + offset, vector, bytes / size, size, kept, mask.on,
                    vector_bytes * size / bytes);
    }
}

/* Every `step`th bit. */
inline void store_mask(void *pointer, int64_t offset, const Reg::MaskReg &mask, int step, bool aligned = true) {
    int bytes = vector_bytes / 8 / step;
    uint8_t *at = write_pointer("StoreAlign", pointer, offset, bytes, aligned ? bytes : 1);
    for (int i = 0; i < vector_bytes; i += step) {
        set_bit(at, i / step, mask.on[i]);
    }
}

inline void store_blocks(uint8_t *at, int64_t stride, const uint8_t *vector, int size, const Reg::MaskReg &mask) {
    for (int64_t i = 0; i < vector_bytes; i += block_bytes) {
        store_lanes(at + i * stride, vector + i, static_cast<int>(block_bytes / size), size, size, mask.on + i, size);
    }
}

} // namespace model

namespace Reg {

#define ASCENDC_MODEL_REG_STORES(Name)                                                                                 \
    template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, ASCENDC_MODEL_REGISTER(U)>                 \
    void Name(T *dst, const U &src, AddrReg offset, const MaskReg &mask) {                                             \
        model::store_register(dist, dst, offset.offset, sizeof(T), src.bytes, sizeof src.bytes, mask);                 \
    }                                                                                                                  \
    template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, ASCENDC_MODEL_REGISTER(U)>                 \
    void Name(T *dst, const U &src, const MaskReg &mask) {                                                             \
        model::store_register(dist, dst, 0, sizeof(T), src.bytes, sizeof src.bytes, mask);                             \
    }                                                                                                                  \
    template <class T = DefaultType, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM,                          \
              ASCENDC_MODEL_REGISTER(U)>                                                                               \
    void Name(T *&dst, const U &src, int32_t step, const MaskReg &mask) {                                              \
        model::store_register(dist, model::step_past<post>(dst, step * int64_t{sizeof(T)}), 0, sizeof(T), src.bytes,   \
                              sizeof src.bytes, mask);                                                                 \
    }                                                                                                                  \
    template <class T = DefaultType, StoreDist dist, ASCENDC_MODEL_REGISTER(U)>                                        \
    void Name(T *dst, const U &even, const U &odd, AddrReg offset, const MaskReg &mask) {                              \
        model::store_register(dist, dst, offset.offset, sizeof(T), even.bytes, sizeof even.bytes, mask, odd.bytes);    \
    }                                                                                                                  \
    template <class T = DefaultType, StoreDist dist, ASCENDC_MODEL_REGISTER(U)>                                        \
    void Name(T *dst, const U &even, const U &odd, const MaskReg &mask) {                                              \
        model::store_register(dist, dst, 0, sizeof(T), even.bytes, sizeof even.bytes, mask, odd.bytes);                \
    }                                                                                                                  \
    template <class T = DefaultType, DataCopyMode, ASCENDC_MODEL_REGISTER(U)>                                          \
    void Name(T *dst, const U &src, uint32_t blockStride, const MaskReg &mask) {                                       \
        model::store_blocks(reinterpret_cast<uint8_t *>(dst), blockStride, src.bytes, sizeof(T), mask);                \
    }                                                                                                                  \
    template <class T = DefaultType, DataCopyMode, PostLiteral post, ASCENDC_MODEL_REGISTER(U)>                        \
    void Name(T *&dst, const U &src, uint32_t blockStride, uint32_t repeatStride, const MaskReg &mask) {               \
        int64_t step = repeatStride * model::block_bytes;                                                              \
        model::store_blocks(model::step_past<post>(dst, step) + (post == PostLiteral::POST_MODE_NORMAL ? step : 0),    \
                            blockStride, src.bytes, sizeof(T), mask);                                                  \
    }                                                                                                                  \
    template <class T, MaskDist dist = MaskDist::DIST_NORM>                                                            \
    void Name(T *dst, const MaskReg &src, AddrReg offset = {}) {                                                       \
        model::store_mask(dst, offset.offset, src, dist == MaskDist::DIST_PACK ? 2 : 1);                               \
    }                                                                                                                  \
    template <class T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                                          \
    void Name(T *&dst, const MaskReg &src, int32_t bytes) {                                                            \
        model::store_mask(model::step_past<post>(dst, bytes), 0, src, dist == MaskDist::DIST_PACK ? 2 : 1);            \
    }
ASCENDC_MODEL_REG_STORES(StoreAlign)
ASCENDC_MODEL_REG_STORES(DataCopy)

template <class T = DefaultType, ASCENDC_MODEL_REGISTER(U)>
void Store(T *dst, const U &src, uint32_t count = U::lanes) {
    model::current_call = "StoreUnAlign";
    int64_t bytes = model::in_range("a count", count, 0, sizeof src.bytes / sizeof(T)) * sizeof(T);
    memcpy(model::write_pointer("StoreUnAlign", dst, 0, bytes, sizeof(T)), src.bytes, bytes);
}

/* The form without a count stores what the last Squeeze kept, after what the earlier ones did. */
#define ASCENDC_MODEL_REG_UNALIGNED_STORES(Name)                                                                       \
    template <class T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, ASCENDC_MODEL_REGISTER(U)>      \
    void Name(T *&dst, const U &src, UnalignReg &, uint32_t count) {                                                   \
        Store(reinterpret_cast<T *>(model::step_past<post>(dst, count * sizeof(T))), src, count);                      \
    }                                                                                                                  \
    template <class T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, ASCENDC_MODEL_REGISTER(U)>      \
    void Name(T *dst, const U &src, UnalignReg &) {                                                                    \
        int64_t bytes = model::core().last_squeezed_bytes;                                                             \
        memcpy(model::write_pointer(#Name, dst, model::core().squeezed_bytes - bytes, bytes), src.bytes, bytes);       \
    }                                                                                                                  \
    template <class T> void Name(T *&dst, const MaskReg &src, UnalignReg &) {                                          \
        model::store_mask(model::step_past<PostLiteral::POST_MODE_UPDATE>(dst, 32 / sizeof(T)), 0, src, sizeof(T),     \
                          false);                                                                                      \
    }                                                                                                                  \
    template <class T, PostLiteral post = PostLiteral::POST_MODE_UPDATE>                                               \
    void Name##Post(T *&dst, UnalignReg &, int32_t step) {                                                             \
        model::step_past<post>(dst, step * int64_t{sizeof(T)});                                                        \
    }                                                                                                                  \
    template <class T> void Name##Post(T *, UnalignReg &) {}
ASCENDC_MODEL_REG_UNALIGNED_STORES(StoreUnAlign)
ASCENDC_MODEL_REG_UNALIGNED_STORES(DataCopyUnAlign)

/* With 16-bit indices, the even bytes of a register of bytes are stored. */
#define ASCENDC_MODEL_REG_SCATTER(Name)                                                                                \
    template <class T = DefaultType, class Index = DefaultType, ASCENDC_MODEL_REGISTER(U), class V>                    \
    void Name(T *base, const U &src, const V &indices, const MaskReg &mask) {                                          \
        constexpr int step = U::lanes > V::lanes ? U::lanes / V::lanes : 1;                                            \
        for (int i = 0; i < U::lanes; i += step) {                                                                     \
            if (mask.on[i * U::mask_step]) {                                                                           \
                int64_t offset = static_cast<int64_t>(indices.get(i / step) * sizeof(T));                              \
                model::set_lane(model::write_pointer(#Name, base, offset, sizeof(T), sizeof(T)), 0, src.get(i));       \
            }                                                                                                          \
        }                                                                                                              \
    }
ASCENDC_MODEL_REG_SCATTER(Scatter)
ASCENDC_MODEL_REG_SCATTER(DataCopyScatter)

} // namespace Reg
} // namespace AscendC

#endif
