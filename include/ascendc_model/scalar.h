/* Calls on scalars: facts about the core, special registers, conversions, bit counts, and limits. */
#ifndef ASCENDC_MODEL_SCALAR_H
#define ASCENDC_MODEL_SCALAR_H

#include <ascendc_model/language.h>
#include <ascendc_model/runtime/options.h>
#include <ascendc_model/runtime/scheduler.h>

namespace AscendC {

inline int64_t GetBlockIdx() {
    return model::core().index;
}

inline int64_t GetBlockNum() {
    model::core();
    return static_cast<int64_t>(model::running_scheduler->order.size());
}

/* Each block is one vector core, as in a launch without the cube unit. */
constexpr int64_t GetSubBlockIdx() {
    return 0;
}
constexpr int64_t GetSubBlockNum() {
    return 1;
}
constexpr int64_t GetTaskRatio() {
    return 1;
}
constexpr int64_t GetTaskRation() {
    return 1;
}
constexpr uint32_t GetVecLen() {
    return model::vector_bytes;
}
constexpr int16_t GetDataBlockSizeInBytes() {
    return model::block_bytes;
}
constexpr uint32_t GetUBSizeInBytes() {
    return model::unified_buffer_bytes;
}
constexpr uint32_t GetRuntimeUBSize() {
    return model::unified_buffer_bytes;
}

/* A kernel is given only its own part of the workspace, and no modelled call uses the system's. */
inline uint8_t *GetUserWorkspace(uint8_t *workspace) {
    return workspace;
}
inline void SetSysWorkSpace(uint8_t *workspace) {
    model::core().system_workspace = workspace;
}
inline void SetSysWorkspace(uint8_t *workspace) {
    SetSysWorkSpace(workspace);
}
inline uint8_t *GetSysWorkSpacePtr() {
    return model::core().system_workspace;
}

template <int8_t first, int8_t last> void SetCtrlSpr(int64_t value) {
    static_assert(first > 10 || last < 6, "atomics through SetCtrlSpr are not modelled; use SetAtomicAdd");
    uint64_t field = ~uint64_t{0} >> (63 - last + first) << first;
    model::core().control = (model::core().control & ~field) | (static_cast<uint64_t>(value) << first & field);
}

template <int8_t first, int8_t last> int64_t GetCtrlSpr() {
    return static_cast<int64_t>(model::core().control << (63 - last) >> (63 - last + first));
}

template <int8_t first, int8_t last> void ResetCtrlSpr() {
    SetCtrlSpr<first, last>(static_cast<int64_t>(model::Registers{}.control >> first));
}

/* Every core starts in the state that this sets. */
inline void InitSocState() {}

template <SpecialPurposeReg> int64_t GetSpr() {
    return model::core().squeezed_bytes;
}
template <SpecialPurposeReg> void ClearSpr() {
    model::core().squeezed_bytes = 0;
}

[[noreturn]] inline void Trap() {
    model::current_call = "Trap";
    model::broken("trap", "was called");
}

using ::printf;
template <class... Arguments> void PRINTF(const char *format, Arguments... arguments) {
    printf(format, arguments...);
}

constexpr int32_t CeilDivision(int32_t dividend, int32_t divisor) {
    return divisor == 0 ? 0 : static_cast<int32_t>(model::divide_up(dividend, divisor));
}

/* A kernel's own function of either name is a better match than these. */
constexpr uint32_t DivCeil(model::Number dividend, model::Number divisor) {
    return static_cast<uint32_t>(model::divide_up(static_cast<uint32_t>(dividend.value), divisor.value));
}
constexpr uint32_t AlignUp(model::Number value, model::Number unit) {
    return static_cast<uint32_t>(DivCeil(value, unit) * unit.value);
}

template <class A, class B, class = decltype(A{} % B{})> constexpr auto Ceil(A dividend, B divisor) {
    return divisor == 0 ? 0 : (dividend + divisor - 1) / divisor;
}

template <class T> constexpr float ToFloat(const T &value) {
    return static_cast<float>(value);
}
inline bfloat16_t ToBfloat16(float value) {
    return value;
}
inline bfloat16_t Cast(float value) {
    return value;
}

template <class T, class U = float, std::enable_if_t<!std::is_arithmetic_v<T>, int> = 0> constexpr U Cast(T value) {
    return static_cast<U>(model::widen(value));
}

template <class From, class To, RoundMode mode> To Cast(From value) {
    return model::narrow<To>(model::widen(value), mode, model::is_integer<To>);
}

template <class From, class To, RoundMode mode> To ScalarCast(From value) {
    return Cast<From, To, mode>(value);
}

template <int bit> int64_t GetBitCount(uint64_t value) {
    return __builtin_popcountll(bit != 0 ? value : ~value);
}

template <int bit> int64_t GetSFFValue(uint64_t value) {
    return __builtin_ffsll(static_cast<long long>(bit != 0 ? value : ~value)) - 1;
}

inline int64_t CountLeadingZero(uint64_t value) {
    return value == 0 ? 64 : __builtin_clzll(value);
}
template <int bit> int64_t ScalarGetCountOfValue(uint64_t value) {
    return GetBitCount<bit>(value);
}
template <int bit> int64_t ScalarGetSFFValue(uint64_t value) {
    return GetSFFValue<bit>(value);
}
inline int64_t ScalarCountLeadingZero(uint64_t value) {
    return CountLeadingZero(value);
}

template <class T> class NumericLimits {
    static constexpr T coded(uint32_t code) {
        return __builtin_bit_cast(T, static_cast<model::BitsOf<T>>(code));
    }
    static constexpr const model::Format *format = model::format_of<T>;
    static constexpr uint32_t sign = sizeof(T) <= 4 ? 1U << (8 * sizeof(T) - 1) % 32 : 0;

  public:
    static constexpr T Max() {
        if constexpr (std::is_arithmetic_v<T>) {
            return std::numeric_limits<T>::max();
        } else {
            return coded(format->largest);
        }
    }
    static constexpr T Lowest() {
        if constexpr (std::is_arithmetic_v<T>) {
            return std::numeric_limits<T>::lowest();
        } else {
            return coded(sign | format->largest);
        }
    }
    static constexpr T Min() {
        if constexpr (std::is_arithmetic_v<T>) {
            return std::numeric_limits<T>::min();
        } else {
            return coded(1U << format->fraction_bits);
        }
    }
    static constexpr T Infinity() {
        return coded(format->overflow);
    }
    static constexpr T NegativeInfinity() {
        return coded(sign | format->overflow);
    }
    static constexpr T QuietNaN() {
        return coded(format->nan);
    }
    static constexpr T DeNormMin() {
        return coded(1);
    }
};

} // namespace AscendC

#endif
