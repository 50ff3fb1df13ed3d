/* The modes that both APIs take: comparisons, reductions, and the precision of Exp, Ln, Div and the roots. */
#ifndef ASCENDC_MODEL_RUNTIME_OPTIONS_H
#define ASCENDC_MODEL_RUNTIME_OPTIONS_H

#include <ascendc_model/runtime/operations.h>

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class ReduceType { SUM, MAX, MIN };
enum class SpecialPurposeReg { AR };

enum class ExpAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LnAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class ReciprocalAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class SqrtAlgo {
    INTRINSIC,
    FAST_INVERSE,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE
};
enum class RsqrtAlgo {
    INTRINSIC,
    FAST_INVERSE,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE
};
enum class DivAlgo {
    INTRINSIC,
    DIFF_COMPENSATION,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE
};

namespace model {

template <class Algo> struct Precision { Algo algo{}; };

template <class Algo> constexpr Rounding rounding_of(Algo algo) {
    bool one_instruction = algo == Algo::INTRINSIC || algo == Algo::PRECISION_1ULP_FTZ_TRUE;
    Rounding rounding{one_instruction || algo == Algo::PRECISION_1ULP_FTZ_FALSE, one_instruction};
    if constexpr (std::is_same_v<Algo, DivAlgo>) {
        rounding.flushes = algo < DivAlgo::PRECISION_0ULP_FTZ_FALSE;
    }
    return rounding;
}

constexpr Rounding one_ulp{true, true};

template <class V> bool holds(CMPMODE mode, V a, V b) {
    bool answers[] = {(a < b), (a > b), a == b, a <= b, a >= b, a != b};
    return answers[static_cast<int>(mode)];
}

template <class T> struct Reduced {
    T value;
    int64_t index;
};

/* What a lane that takes no part counts as. */
template <class T> T neutral(ReduceType type) {
    return narrow<T>(type == ReduceType::SUM ? 0.0 : type == ReduceType::MAX ? -HUGE_VAL : HUGE_VAL);
}

/* Sums in pairs, rounding to T at each step. An extreme comes with its first index. */
template <class T> Reduced<T> reduce(ReduceType type, const uint8_t *vector, int64_t first, int64_t count) {
    if (count <= 1) {
        return {count == 1 ? get_lane<T>(vector, first) : neutral<T>(type), first};
    }
    int64_t half_count = 1;
    while (2 * half_count < count) {
        half_count *= 2;
    }
    Reduced<T> low = reduce<T>(type, vector, first, half_count);
    Reduced<T> high = reduce<T>(type, vector, first + half_count, count - half_count);
    Wide<T> a = widen(low.value), b = widen(high.value);
    if (type == ReduceType::SUM) {
        return {rounded<T>(op::add::of(a, b), arithmetic<T>()), first};
    }
    Wide<T> best = type == ReduceType::MAX ? larger(a, b) : smaller(a, b);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the two zeros must differ */
    return __builtin_isnan(static_cast<double>(a)) || memcmp(&a, &best, sizeof a) == 0 ? low : high;
}

} // namespace model

using ExpConfig = model::Precision<ExpAlgo>;
using LnConfig = model::Precision<LnAlgo>;
using ReciprocalConfig = model::Precision<ReciprocalAlgo>;
using SqrtConfig = model::Precision<SqrtAlgo>;
using RsqrtConfig = model::Precision<RsqrtAlgo>;
using DivConfig = model::Precision<DivAlgo>;
inline constexpr ExpConfig DEFAULT_EXP_CONFIG;
inline constexpr LnConfig DEFAULT_LN_CONFIG;
inline constexpr ReciprocalConfig DEFAULT_RECIPROCAL_CONFIG;
inline constexpr SqrtConfig DEFAULT_SQRT_CONFIG;
inline constexpr RsqrtConfig DEFAULT_RSQRT_CONFIG;
inline constexpr DivConfig DEFAULT_DIV_CONFIG;

} // namespace AscendC

#endif
