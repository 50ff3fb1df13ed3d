/* What the device's compiler adds to C++: qualifiers, which mean nothing on a CPU, and a few built-in names. */
#ifndef ASCENDC_MODEL_LANGUAGE_H
#define ASCENDC_MODEL_LANGUAGE_H

#include <ascendc_model/runtime/convert.h>

#define __aicore__
#define __global__
#define __gm__
#define __ubuf__
#define __local_mem__
#define __vector__
#define __mix__(cube, vector)
#define __schedmode__(mode)
#define __simd_vf__
#define __simd_callee__
#define __no_simd_vf_fusion__
#define __host_aicore__
#define __forceinline__ inline
#define __VEC_SCOPE__
#define GM_ADDR uint8_t *
#define __bf16 bfloat16_t

#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define ASCEND_IS_NOT_AIV constexpr(false)
#define ASCEND_IS_NOT_AIC constexpr(true)
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

/* A device checks these only in a debug build, so kernels that work may hold false ones. */
#ifndef ASSERT
#define ASSERT(...)
#endif
#define ASCENDC_ASSERT(...)
#define ASSERT_MSG(...)
#define ASCENDC_MODEL_ASSERT(condition, ...)                                                                           \
    ((condition)                                                                                                       \
         ? void()                                                                                                      \
         : (AscendC::model::current_call = "assert", AscendC::model::broken("assertion", "fails: %s", #condition)))
#define ascendc_assert(...) ASCENDC_MODEL_ASSERT(__VA_ARGS__, )

constexpr int32_t g_coreType = 1; /* AscendC::AIV */

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

template <class A, class B, class = decltype(A{} * B{})> constexpr auto min(A a, B b) {
    using Both = std::conditional_t<std::is_same_v<A, B>, A, decltype(a + b)>;
    return static_cast<Both>(b) < static_cast<Both>(a) ? static_cast<Both>(b) : static_cast<Both>(a);
}

template <class A, class B, class = decltype(A{} * B{})> constexpr auto max(A a, B b) {
    using Both = std::conditional_t<std::is_same_v<A, B>, A, decltype(a + b)>;
    return static_cast<Both>(a) < static_cast<Both>(b) ? static_cast<Both>(b) : static_cast<Both>(a);
}

namespace AscendC {

constexpr int32_t AIC = 0, AIV = 1;
using ::g_coreType;
constexpr uint16_t ONE_BLK_SIZE = 32, ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t ONE_BLK_FLOAT_NUM = 8, ONE_BLK_HALF_NUM = 16, ONE_REPEAT_FLOAT_SIZE = 64, ONE_REPEAT_HALF_SIZE = 128;
constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, DEFAULT_C0_SIZE = 32, BLOCK_CUBE = 16;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4, MAX_REPEAT_TIMES = 255;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8, ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64, NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr uint32_t TOTAL_UB_SIZE = model::unified_buffer_bytes, VECTOR_REG_WIDTH = model::vector_bytes;

template <class A, class B> using IsSameType = std::is_same<A, B>;
template <bool Condition, class A, class B> using Conditional = std::conditional<Condition, A, B>;
template <class T> using PrimT = T;

template <class T, class... Choices> constexpr bool SupportType() {
    return (std::is_same_v<T, Choices> || ...);
}

template <class T, int... Sizes> constexpr bool SupportBytes() {
    return ((sizeof(T) == Sizes) || ...);
}

namespace Std {
using ::max, ::min;
using std::abs, std::sqrt, std::get, std::make_tuple, std::tuple, std::tuple_size, std::tuple_element;
using std::add_const, std::add_pointer, std::remove_const, std::remove_cv, std::remove_pointer, std::remove_reference;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::remove_cv_t, std::remove_reference_t;
using std::index_sequence, std::integer_sequence, std::make_index_sequence;
using std::is_base_of, std::is_const, std::is_convertible, std::is_integral, std::is_integral_v, std::is_pointer;
using std::is_same, std::is_same_v, std::is_void;
template <class T>
using is_floating_point = std::bool_constant<std::is_convertible_v<T, float> && !std::is_integral_v<T>>;
template <class T> constexpr bool is_floating_point_v = is_floating_point<T>::value;
template <class T, class... Choices> constexpr bool is_one_of_v = SupportType<T, Choices...>();
} // namespace Std

} // namespace AscendC

#endif
