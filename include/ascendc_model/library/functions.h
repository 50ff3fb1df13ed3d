/* The high-level API's elementwise functions. The manual states no error for them, so each gives the nearest value to
 * the C library's, where a device has a polynomial. They do not use their work buffer. */
#ifndef ASCENDC_MODEL_LIBRARY_FUNCTIONS_H
#define ASCENDC_MODEL_LIBRARY_FUNCTIONS_H

#include <ascendc_model/memory/arithmetic.h>

namespace AscendC {
namespace model {

namespace op {
ASCENDC_MODEL_OPERATION(sigmoid, false, 1 / (1 + exp(-a)));
ASCENDC_MODEL_OPERATION(swish, false, a / (1 + exp(-a * b)));
ASCENDC_MODEL_OPERATION(raise, false, power(a, b));
ASCENDC_MODEL_OPERATION(remainder, false, fmod(a, b));
ASCENDC_MODEL_OPERATION(hypotenuse, false, hypot(a, b));
ASCENDC_MODEL_OPERATION(clamp, false, smaller(larger(a, b), c));
ASCENDC_MODEL_OPERATION(choose, false, c != 0 ? a : b);
ASCENDC_MODEL_OPERATION(is_nan, false, int64_t{a != a});
ASCENDC_MODEL_OPERATION(is_infinite, false, int64_t{fabs(a) == HUGE_VAL});
ASCENDC_MODEL_OPERATION(is_finite, false, int64_t{fabs(a) < HUGE_VAL});
} // namespace op

using Work = LocalTensor<uint8_t>;
inline constexpr int any_algorithm = 0;

/* What may follow the sources: a work buffer, a count, both or neither. Without a count the source's size serves. */
inline int64_t count_of(int64_t size) {
    return size;
}
inline int64_t count_of(int64_t size, const Work &) {
    return size;
}
inline int64_t count_of(int64_t, Number count) {
    return count.value;
}
inline int64_t count_of(int64_t, const Work &, Number count) {
    return count.value;
}

template <class T, class A, class B> int64_t size_of_either(const A &a, const B &b) {
    if constexpr (is_local<A>) {
        return a.GetSize();
    } else {
        return b.GetSize();
    }
}

} // namespace model

/* These choose among a device's approximations. */
enum class PowerAlgo { INTRINSIC, DOUBLE_FLOAT_TECH };
enum class TanhAlgo { INTRINSIC, SUBSECTION_COMPENSATION };
enum class ErfAlgo { PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class SinAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class AtanAlgo { TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION };
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
using CosAlgo = SinAlgo;
using PowerConfig = model::Precision<PowerAlgo>;
using TanhConfig = model::Precision<TanhAlgo>;
using ErfConfig = model::Precision<ErfAlgo>;
using SinConfig = model::Precision<SinAlgo>;
using CosConfig = SinConfig;
using AtanConfig = model::Precision<AtanAlgo>;
constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};

#define ASCENDC_MODEL_FUNCTION(Name, ...)                                                                              \
    namespace model::op {                                                                                              \
    ASCENDC_MODEL_OPERATION(Name, false, __VA_ARGS__);                                                                 \
    }                                                                                                                  \
    template <class T, bool isReuseSource = false, const auto &config = model::any_algorithm, class... Rest>           \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const Rest &...rest) {                             \
        model::Walk walk = model::counted(#Name, model::count_of(src.GetSize(), rest...), model::lanes_of<T>());       \
        model::apply<model::op::Name>(walk, {}, dst, model::source(src, 1));                                           \
    }

ASCENDC_MODEL_FUNCTION(Log, log(a))
ASCENDC_MODEL_FUNCTION(Log2, log2(a))
ASCENDC_MODEL_FUNCTION(Log10, log10(a))
ASCENDC_MODEL_FUNCTION(Sin, sin(a))
ASCENDC_MODEL_FUNCTION(Cos, cos(a))
ASCENDC_MODEL_FUNCTION(Tan, tan(a))
ASCENDC_MODEL_FUNCTION(Asin, asin(a))
ASCENDC_MODEL_FUNCTION(Acos, acos(a))
ASCENDC_MODEL_FUNCTION(Atan, atan(a))
ASCENDC_MODEL_FUNCTION(Sinh, sinh(a))
ASCENDC_MODEL_FUNCTION(Cosh, cosh(a))
ASCENDC_MODEL_FUNCTION(Tanh, tanh(a))
ASCENDC_MODEL_FUNCTION(Asinh, asinh(a))
ASCENDC_MODEL_FUNCTION(Acosh, acosh(a))
ASCENDC_MODEL_FUNCTION(Atanh, atanh(a))
ASCENDC_MODEL_FUNCTION(Erf, erf(a))
ASCENDC_MODEL_FUNCTION(Erfc, erfc(a))
ASCENDC_MODEL_FUNCTION(Lgamma, lgamma(a))
ASCENDC_MODEL_FUNCTION(Ceil, ceil(a))
ASCENDC_MODEL_FUNCTION(Floor, floor(a))
ASCENDC_MODEL_FUNCTION(Trunc, trunc(a))
ASCENDC_MODEL_FUNCTION(Round, nearbyint(a))
ASCENDC_MODEL_FUNCTION(Rint, nearbyint(a))
ASCENDC_MODEL_FUNCTION(Frac, a - trunc(a))
ASCENDC_MODEL_FUNCTION(Sign, V((a > 0) - (a < 0)))
ASCENDC_MODEL_FUNCTION(Sigmoid, sigmoid::of(a))
ASCENDC_MODEL_FUNCTION(Silu, swish::of(a, 1))

#define ASCENDC_MODEL_GELU(Name, ...)                                                                                  \
    namespace model::op {                                                                                              \
    ASCENDC_MODEL_OPERATION(Name, false, __VA_ARGS__);                                                                 \
    }                                                                                                                  \
    template <class T, bool highPrecision = false, bool highPerformance = false, class... Rest>                        \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const Rest &...rest) {                             \
        model::Walk walk = model::counted(#Name, model::count_of(src.GetSize(), rest...), model::lanes_of<T>());       \
        model::apply<model::op::Name>(walk, {}, dst, model::source(src, 1));                                           \
    }
ASCENDC_MODEL_GELU(Gelu, swish::of(a, 1.5957691216057308 * (1 + 0.044715 * a * a)))
ASCENDC_MODEL_GELU(FasterGelu, swish::of(a, 1.702))

/* Either source may be a scalar. */
#define ASCENDC_MODEL_FUNCTION_OF_TWO(Name, Op)                                                                        \
    template <class T, bool isReuseSource = false, const auto &config = model::any_algorithm, class A, class B,        \
              class... Rest>                                                                                           \
    void Name(const LocalTensor<T> &dst, const A &src0, const B &src1, const Rest &...rest) {                          \
        int64_t count = model::count_of(model::size_of_either<T>(src0, src1), rest...);                                \
        model::apply<model::op::Op>(model::counted(#Name, count, model::lanes_of<T>()), {}, dst,                       \
                                    model::either<T>(src0, 1), model::either<T>(src1, 2));                             \
    }
ASCENDC_MODEL_FUNCTION_OF_TWO(Power, raise)
ASCENDC_MODEL_FUNCTION_OF_TWO(Fmod, remainder)
ASCENDC_MODEL_FUNCTION_OF_TWO(Hypot, hypotenuse)
ASCENDC_MODEL_FUNCTION_OF_TWO(Xor, bit_xor)

template <class T, uint8_t taylorLevel, bool isReuseSource = false>
void Exp(const LocalTensor<T> &dst, const LocalTensor<T> &src, const model::Work &, model::Number count) {
    Exp(dst, src, count);
}

template <class T, class U, bool isReuseSource = false>
void Axpy(const LocalTensor<T> &dst, const LocalTensor<U> &src, model::Given<U> scalar, const model::Work &,
          model::Number count) {
    Axpy(dst, src, scalar, count);
}

template <class T, bool isReuseSource = false>
void Swish(const LocalTensor<T> &dst, const LocalTensor<T> &src, model::Number count, model::Given<T> beta) {
    model::apply<model::op::swish>(model::counted("Swish", count, model::lanes_of<T>()), {}, dst, model::source(src, 1),
                                   model::constant<T>(beta));
}

template <class T, class... Rest>
void Fma(const LocalTensor<T> &dst, const LocalTensor<T> &a, const LocalTensor<T> &b, const LocalTensor<T> &c,
         const Rest &...rest) {
    model::Walk walk = model::counted("Fma", model::count_of(a.GetSize(), rest...), model::lanes_of<T>());
    model::apply<model::op::multiply_add>(walk, {}, dst, model::source(a, 1), model::source(b, 2), model::source(c, 2));
}

template <class T, class A, class B>
void Clamp(const LocalTensor<T> &dst, const LocalTensor<T> &src, const A &least, const B &most, model::Number count) {
    model::apply<model::op::clamp>(model::counted("Clamp", count, model::lanes_of<T>()), {}, dst, model::source(src, 1),
                                   model::either<T>(least, 2), model::either<T>(most, 2));
}

#define ASCENDC_MODEL_CLAMP(Name, Call)                                                                                \
    template <class T, bool isReuseSource = false>                                                                     \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, model::Given<T> bound, model::Number count) {      \
        Call(dst, src, bound, count);                                                                                  \
    }                                                                                                                  \
    template <class T, bool isReuseSource = false>                                                                     \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const model::Work &, model::Given<T> bound,        \
              model::Number count) {                                                                                   \
        Call(dst, src, bound, count);                                                                                  \
    }
ASCENDC_MODEL_CLAMP(ClampMax, Mins)
ASCENDC_MODEL_CLAMP(ClampMin, Maxs)

template <class T, class A, class B>
void Where(const LocalTensor<T> &dst, const A &src0, const B &src1, const LocalTensor<bool> &condition,
           model::Number count) {
    model::apply<model::op::choose>(model::counted("Where", count, model::lanes_of<T>()), {}, dst,
                                    model::either<T>(src0, 1), model::either<T>(src1, 2), model::source(condition, 2));
}

#define ASCENDC_MODEL_TEST(Name, Op)                                                                                   \
    template <class T, class U, class... Rest>                                                                         \
    void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src, const Rest &...rest) {                             \
        model::Walk walk = model::counted(#Name, model::count_of(src.GetSize(), rest...), model::lanes_of<T, U>());    \
        model::apply<model::op::Op>(walk, {}, dst, model::source(src, 1));                                             \
    }
ASCENDC_MODEL_TEST(IsNan, is_nan)
ASCENDC_MODEL_TEST(IsInf, is_infinite)
ASCENDC_MODEL_TEST(IsFinite, is_finite)

} // namespace AscendC

#endif
