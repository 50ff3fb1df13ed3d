/* Loads into registers. A load takes a whole vector, so it may run past a buffer: only the unified buffer bounds it. */
#ifndef ASCENDC_MODEL_REG_LOAD_H
#define ASCENDC_MODEL_REG_LOAD_H

#include <ascendc_model/reg/registers.h>

namespace AscendC {
namespace Reg {

enum class LoadDist {
    DIST_NORM,
    DIST_BRC_B8,
    DIST_BRC_B16,
    DIST_BRC_B32,
    DIST_US_B8,
    DIST_US_B16,
    DIST_DS_B8,
    DIST_DS_B16,
    DIST_UNPACK_B8,
    DIST_UNPACK_B16,
    DIST_UNPACK_B32,
    DIST_UNPACK4_B8,
    DIST_BLK,
    DIST_E2B_B16,
    DIST_E2B_B32,
    DIST_DINTLV_B8,
    DIST_DINTLV_B16,
    DIST_DINTLV_B32
};
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };

} // namespace Reg

namespace model {

/* Returns the pointer, and moves it on by `bytes` if the mode says so. */
template <Reg::PostLiteral mode, class T> uint8_t *step_past(T *&pointer, int64_t bytes) {
    auto *at = reinterpret_cast<uint8_t *>(const_cast<std::remove_const_t<T> *>(pointer));
    if (mode == Reg::PostLiteral::POST_MODE_UPDATE) {
        pointer = reinterpret_cast<T *>(at + bytes);
    }
    return at;
}

inline const uint8_t *read_pointer(const char *name, const void *pointer, int64_t offset, int64_t bytes,
                                   int64_t alignment) {
    current_call = name;
    check_alignment("srcAddr", static_cast<const uint8_t *>(pointer) + offset, alignment);
    return read_local(anywhere(pointer), offset, bytes);
}

/* `second` takes the odd elements of a load that parts them. */
inline void load_register(Reg::LoadDist dist, const void *pointer, int64_t offset, uint8_t *first, int bytes,
                          uint8_t *second = nullptr) {
    /* Each element of `size` bytes fills `slots` places, the later ones with zeros if `zeros`. Every `step`th is taken.
     */
    struct Spread {
        int size, slots, step;
        bool zeros;
    };
    static constexpr Spread spreads[] = {{1, 1, 1, false},  {1, 256, 1, false}, {2, 128, 1, false}, {4, 64, 1, false},
                                         {1, 2, 1, false},  {2, 2, 1, false},   {1, 1, 2, false},   {2, 1, 2, false},
                                         {1, 2, 1, true},   {2, 2, 1, true},    {4, 2, 1, true},    {1, 4, 1, true},
                                         {32, 8, 1, false}, {2, 16, 1, false},  {4, 8, 1, false},   {1, 1, 2, false},
                                         {2, 1, 2, false},  {4, 1, 2, false}};
    Spread spread = spreads[static_cast<int>(dist)];
    int taken = bytes / spread.slots * spread.step;
    const uint8_t *at = read_pointer("LoadAlign", pointer, offset, taken, taken < block_bytes ? taken : block_bytes);
    if (dist == Reg::LoadDist::DIST_NORM) {
        memcpy(first, at, bytes);
        return;
    }
    for (int i = 0; i < bytes; i++) {
        int place = i >> __builtin_ctz(spread.size);
        int from = (place >> __builtin_ctz(spread.slots)) * spread.step * spread.size + (i & (spread.size - 1));
        first[i] = spread.zeros && (place & (spread.slots - 1)) != 0 ? 0 : at[from];
        if (second != nullptr) {
            second[i] = at[from + spread.size];
        }
    }
}

inline void load_mask(Reg::MaskDist dist, const void *pointer, int64_t offset, Reg::MaskReg &mask) {
    int halves = dist == Reg::MaskDist::DIST_US ? 1 : dist == Reg::MaskDist::DIST_DS ? 4 : 2;
    const uint8_t *at = read_pointer("LoadAlign", pointer, offset, int64_t{16} * halves, halves == 1 ? 16 : 32);
    for (int i = 0; i < vector_bytes; i++) {
        mask.on[i] = get_bit(at, i * halves / 2);
    }
}

inline void load_blocks(const void *pointer, int64_t first, int64_t stride, const Reg::MaskReg &mask, uint8_t *vector) {
    for (int64_t i = 0; i < vector_bytes; i += block_bytes) {
        bool wanted = memchr(mask.on + i, 1, block_bytes) != nullptr;
        wanted ? memcpy(vector + i,
                        read_pointer("LoadAlign", pointer, first * block_bytes + i * stride, block_bytes, block_bytes),
                        block_bytes)
               : memset(vector + i, 0, block_bytes);
    }
}

} // namespace model

namespace Reg {

#define ASCENDC_MODEL_REG_LOADS(Name)                                                                                  \
    template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, ASCENDC_MODEL_REGISTER(U)>                   \
    void Name(U &dst, const T *src, AddrReg offset = {}) {                                                             \
        model::load_register(dist, src, offset.offset, dst.bytes, sizeof dst.bytes);                                   \
    }                                                                                                                  \
    template <class T = DefaultType, PostLiteral post, LoadDist dist = LoadDist::DIST_NORM, ASCENDC_MODEL_REGISTER(U)> \
    void Name(U &dst, T *&src, int32_t step) {                                                                         \
        model::load_register(dist, model::step_past<post>(src, step * int64_t{sizeof(T)}), 0, dst.bytes,               \
                             sizeof dst.bytes);                                                                        \
    }                                                                                                                  \
    template <class T = DefaultType, LoadDist dist, ASCENDC_MODEL_REGISTER(U)>                                         \
    void Name(U &even, U &odd, const T *src, AddrReg offset = {}) {                                                    \
        model::load_register(dist, src, offset.offset, even.bytes, sizeof even.bytes, odd.bytes);                      \
    }                                                                                                                  \
    template <class T = DefaultType, PostLiteral post, LoadDist dist, ASCENDC_MODEL_REGISTER(U)>                       \
    void Name(U &even, U &odd, T *&src, int32_t step) {                                                                \
        model::load_register(dist, model::step_past<post>(src, step * int64_t{sizeof(T)}), 0, even.bytes,              \
                             sizeof even.bytes, odd.bytes);                                                            \
    }                                                                                                                  \
    template <class T = DefaultType, DataCopyMode, ASCENDC_MODEL_REGISTER(U)>                                          \
    void Name(U &dst, const T *src, uint32_t blockStride, const MaskReg &mask) {                                       \
        model::load_blocks(src, 0, blockStride, mask, dst.bytes);                                                      \
    }                                                                                                                  \
    template <class T = DefaultType, DataCopyMode, PostLiteral post, ASCENDC_MODEL_REGISTER(U)>                        \
    void Name(U &dst, T *&src, uint32_t blockStride, uint32_t repeatStride, const MaskReg &mask) {                     \
        model::load_blocks(model::step_past<post>(src, repeatStride * model::block_bytes),                             \
                           post == PostLiteral::POST_MODE_NORMAL ? repeatStride : 0, blockStride, mask, dst.bytes);    \
    }                                                                                                                  \
    template <class T, MaskDist dist = MaskDist::DIST_NORM>                                                            \
    void Name(MaskReg &dst, const T *src, AddrReg offset = {}) {                                                       \
        model::load_mask(dist, src, offset.offset, dst);                                                               \
    }                                                                                                                  \
    template <class T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                                          \
    void Name(MaskReg &dst, T *&src, int32_t bytes) {                                                                  \
        model::load_mask(dist, model::step_past<post>(src, bytes), 0, dst);                                            \
    }
ASCENDC_MODEL_REG_LOADS(LoadAlign)
ASCENDC_MODEL_REG_LOADS(DataCopy)

template <class T = DefaultType, ASCENDC_MODEL_REGISTER(U)> void Load(U &dst, const T *src) {
    memcpy(dst.bytes, model::read_pointer("LoadUnAlign", src, 0, sizeof dst.bytes, sizeof(T)), sizeof dst.bytes);
}

#define ASCENDC_MODEL_REG_UNALIGNED_LOADS(Name)                                                                        \
    template <class T> void Name##Pre(UnalignReg &, const T *, AddrReg = {}) {}                                        \
    template <class T = DefaultType, ASCENDC_MODEL_REGISTER(U)> void Name(U &dst, UnalignReg &, const T *src) {        \
        Load(dst, src);                                                                                                \
    }                                                                                                                  \
    template <class T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, ASCENDC_MODEL_REGISTER(U)>      \
    void Name(U &dst, UnalignReg &, T *&src, uint32_t step) {                                                          \
        Load(dst,                                                                                                      \
             reinterpret_cast<T *>(model::step_past<post>(src, static_cast<int32_t>(step) * int64_t{sizeof(T)})));     \
    }
ASCENDC_MODEL_REG_UNALIGNED_LOADS(LoadUnAlign)
ASCENDC_MODEL_REG_UNALIGNED_LOADS(DataCopyUnAlign)

/* Bytes widen to 16 bits with zeros. */
#define ASCENDC_MODEL_REG_GATHER(Name)                                                                                 \
    template <class Named = DefaultType, class T, class Index = DefaultType, ASCENDC_MODEL_REGISTER(U), class V>       \
    void Name(U &dst, const T *base, const V &indices, const MaskReg &mask) {                                          \
        U result;                                                                                                      \
        result.clear();                                                                                                \
        for (int i = 0; i < U::lanes && i < V::lanes; i++) {                                                           \
            if (mask.on[i * U::mask_step]) {                                                                           \
                const uint8_t *at = model::read_pointer(#Name, base, static_cast<int64_t>(indices.get(i) * sizeof(T)), \
                                                        sizeof(T), sizeof(T));                                         \
                model::set_lane<model::BitsOf<typename U::ActualT>>(result.bytes, i,                                   \
                                                                    model::get_lane<model::BitsOf<T>>(at, 0));         \
            }                                                                                                          \
        }                                                                                                              \
        dst = result;                                                                                                  \
    }
ASCENDC_MODEL_REG_GATHER(Gather)
ASCENDC_MODEL_REG_GATHER(DataCopyGather)

} // namespace Reg
} // namespace AscendC

#endif
