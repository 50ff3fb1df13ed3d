/* The register API's registers: vectors, masks and offsets. Only the 950 has them. */
#ifndef ASCENDC_MODEL_REG_REGISTERS_H
#define ASCENDC_MODEL_REG_REGISTERS_H

#include <ascendc_model/language.h>
#include <ascendc_model/runtime/options.h>

namespace AscendC::Reg {

struct DefaultType {};
struct RegTrait {
    int REG_NUM;
};
inline constexpr RegTrait RegTraitNumOne{1}, RegTraitNumTwo{2};

enum class MaskMergeMode { UNKNOWN = -1, MERGING, ZEROING };
enum class HighLowPart { LOWEST, HIGHEST };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
using AscendC::ClearSpr, AscendC::GetSpr, AscendC::ReduceType;

/* Kernels cast a reference to a register to change its type, so every type has the same layout. */
template <class T, const RegTrait &trait = RegTraitNumOne> struct RegTensor {
    using ActualT = T;
    static constexpr int REG_NUM = trait.REG_NUM;
    static constexpr int lanes = model::vector_bytes / sizeof(T) * REG_NUM;
    /* A mask has a bit for each byte of one vector, and a lane obeys the first of its bits. */
    static constexpr int mask_step = model::vector_bytes / lanes;

    alignas(8) uint8_t bytes[REG_NUM * model::vector_bytes];

    RegTensor() {
        memset(bytes, 0xff, sizeof bytes);
    }
    T get(int lane) const {
        return model::get_lane<T>(bytes, lane);
    }
    void set(int lane, T value) {
        model::set_lane(bytes, lane, value);
    }
    void clear() {
        memset(bytes, 0, sizeof bytes);
    }
};

struct MaskReg {
    bool on[model::vector_bytes] = {};
};

/* In bytes. */
struct AddrReg {
    int64_t offset = 0;
};

/* The model moves unaligned data at once, so these hold nothing. */
struct UnalignReg {};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

/* For a template parameter that must be a register, so that the memory API's call of the same name is no rival. */
#define ASCENDC_MODEL_REGISTER(U) class U, class = typename U::ActualT

template <class T, MaskPattern pattern = MaskPattern::ALL, const RegTrait &trait = RegTraitNumOne>
MaskReg CreateMask() {
    using U = RegTensor<T, trait>;
    constexpr int counts[] = {U::lanes,     1, 2, 3, 4, 8, 16, 32, 64, 128, U::lanes, U::lanes, U::lanes / 2,
                              U::lanes / 4, 0, 0};
    constexpr int period = pattern == MaskPattern::M3 ? 3 : pattern == MaskPattern::M4 ? 4 : 1;
    MaskReg mask;
    for (int i = 0; i < std::min<int>(counts[static_cast<int>(pattern)], U::lanes); i += period) {
        mask.on[i * U::mask_step] = true;
    }
    return mask;
}

/* Takes up to one register's lanes from `left`. */
template <class T, const RegTrait &trait = RegTraitNumOne> MaskReg UpdateMask(uint32_t &left) {
    using U = RegTensor<T, trait>;
    MaskReg mask;
    for (int i = 0; i < U::lanes && left > 0; i++, left--) {
        mask.on[i * U::mask_step] = true;
    }
    return mask;
}

/* The memory API's mask. */
template <class T> MaskReg MoveMask() {
    MaskReg mask;
    for (size_t i = 0; i < min(model::vector_bytes / sizeof(T), 128U); i++) {
        mask.on[i * sizeof(T)] = (model::core().mask[i / 64] >> i % 64 & 1) != 0;
    }
    return mask;
}

template <class T>
AddrReg CreateAddrReg(uint16_t i0, uint32_t stride0, uint16_t i1 = 0, uint32_t stride1 = 0, uint16_t i2 = 0,
                      uint32_t stride2 = 0, uint16_t i3 = 0, uint32_t stride3 = 0) {
    return {static_cast<int32_t>(i0 * stride0 + i1 * stride1 + i2 * stride2 + i3 * stride3) * int64_t{sizeof(T)}};
}

template <MemType, MemType> void LocalMemBar() {}

} // namespace AscendC::Reg

namespace AscendC {

namespace MicroAPI = Reg;

template <auto function, class... Arguments>
auto asc_vf_call(Arguments &&...arguments) -> decltype(function(arguments...)) {
    function(arguments...);
}

template <auto function, class... Arguments>
auto VF_CALL(Arguments &&...arguments) -> decltype(function(arguments...)) {
    function(arguments...);
}

} // namespace AscendC

using AscendC::asc_vf_call;

/* The compiler's own spellings of masks. */
using vector_bool = AscendC::Reg::MaskReg;
enum { PAT_ALL };
inline vector_bool pset_b8(int) {
    return AscendC::Reg::CreateMask<uint8_t>();
}
enum { POST_UPDATE };
inline AscendC::Reg::MaskReg plt_b16(uint32_t &left, int) {
    return AscendC::Reg::UpdateMask<uint16_t>(left);
}
inline AscendC::Reg::MaskReg plt_b32(uint32_t &left, int) {
    return AscendC::Reg::UpdateMask<uint32_t>(left);
}

#endif
