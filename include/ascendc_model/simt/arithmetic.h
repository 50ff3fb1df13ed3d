/* Arithmetic on one value in a SIMT thread. Functions with the C library's names, such as expf, are the C library's. */
#ifndef ASCENDC_MODEL_SIMT_ARITHMETIC_H
#define ASCENDC_MODEL_SIMT_ARITHMETIC_H

#include <ascendc_model/runtime/convert.h>

namespace AscendC::model {

template <class T> constexpr T high_product(T a, T b) {
    return static_cast<T>(static_cast<__uint128_t>(a) * b >> bits_of<T>);
}

} // namespace AscendC::model

using std::isfinite, std::isinf, std::isnan, std::signbit;

/* A template, so that it gives way to the one that newer C libraries have. */
template <class = void> float rsqrtf(float x) {
    return static_cast<float>(1 / std::sqrt(double{x}));
}

#define ASCENDC_MODEL_CONVERSION(name, To, From)                                                                       \
    constexpr To name(From x) {                                                                                        \
        return x;                                                                                                      \
    }
ASCENDC_MODEL_CONVERSION(__half2float, float, AscendC::half)
ASCENDC_MODEL_CONVERSION(__bfloat162float, float, AscendC::bfloat16_t)
ASCENDC_MODEL_CONVERSION(__float2half, AscendC::half, float)
ASCENDC_MODEL_CONVERSION(__float2half_rn, AscendC::half, float)
ASCENDC_MODEL_CONVERSION(__float2bfloat16, AscendC::bfloat16_t, float)
ASCENDC_MODEL_CONVERSION(__float2bfloat16_rn, AscendC::bfloat16_t, float)

#define ASCENDC_MODEL_BIT_CAST(name, To, From)                                                                         \
    constexpr To name(From x) {                                                                                        \
        return __builtin_bit_cast(To, x);                                                                              \
    }
ASCENDC_MODEL_BIT_CAST(__float_as_int, int32_t, float)
ASCENDC_MODEL_BIT_CAST(__float_as_uint, uint32_t, float)
ASCENDC_MODEL_BIT_CAST(__int_as_float, float, int32_t)
ASCENDC_MODEL_BIT_CAST(__uint_as_float, float, uint32_t)

inline bool __hisnan(float x) {
    return isnan(x);
}
inline bool __hisinf(float x) {
    return isinf(x);
}
constexpr uint32_t __umulhi(uint32_t a, uint32_t b) {
    return AscendC::model::high_product(a, b);
}
constexpr uint64_t __umul64hi(uint64_t a, uint64_t b) {
    return AscendC::model::high_product(a, b);
}

namespace AscendC {

/* The manual only names this pair. It is Granlund and Montgomery's division by a product, which is what kernels that
 * work out the numbers themselves use. */
template <class T> void GetUintDivMagicAndShift(T &magic, T &shift, T divisor) {
    static_assert(std::is_unsigned_v<T>);
    constexpr __uint128_t one = 1;
    for (shift = 0; one << shift < divisor;) {
        shift++;
    }
    magic = divisor == 0 ? 0 : static_cast<T>((((one << shift) - divisor) << model::bits_of<T>) / divisor + 1);
}

namespace Simt {

template <class T> T UintDiv(T dividend, T magic, T shift) {
    static_assert(std::is_unsigned_v<T>);
    return static_cast<T>((static_cast<__uint128_t>(model::high_product(dividend, magic)) + dividend) >> (shift % 128));
}

} // namespace Simt
} // namespace AscendC

#endif
