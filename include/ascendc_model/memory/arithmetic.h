/* The memory API's elementwise arithmetic and logic. Each call has a counted form and a masked, repeated one. */
#ifndef ASCENDC_MODEL_MEMORY_ARITHMETIC_H
#define ASCENDC_MODEL_MEMORY_ARITHMETIC_H

#include <ascendc_model/memory/operands.h>

namespace AscendC {

/* Which source of Adds and its kin is the scalar, when both are tensors. */
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG;
struct BinaryDefaultType {};

namespace model {

template <class T> constexpr bool is_local = false;
template <class T> constexpr bool is_local<LocalTensor<T>> = true;

/* One source of a call that takes a tensor and a scalar in either order. A tensor may stand for its first element. */
template <class T, class S, class Other>
Source<T> flexible(const S &value, const Other &, bool is_the_scalar, int position = 1) {
    static_assert(is_local<S> || is_local<Other>, "one source must be a tensor");
    if constexpr (is_local<S> && is_local<Other>) {
        return is_the_scalar ? constant<T>(read_element<T>(value.place, 0)) : source(value, position);
    } else {
        return either<T>(value, position);
    }
}

} // namespace model

#define ASCENDC_MODEL_LIST(...) __VA_ARGS__

/* Both forms of a call. The first three lists hold template parameters: those before isSetMask, those after it in the
 * counted form, and those after it in the other. `types` decide the lanes, and the rest is the body. */
#define ASCENDC_MODEL_FORMS(Name, leading, counted_only, trailing, parameters, Params, types, ...)                     \
    template <ASCENDC_MODEL_LIST leading, ASCENDC_MODEL_LIST counted_only>                                             \
    void Name(ASCENDC_MODEL_LIST parameters, model::Number count) {                                                    \
        model::Walk walk = model::counted(#Name, count, model::lanes_of<ASCENDC_MODEL_LIST types>(), isSetMask);       \
        __VA_ARGS__;                                                                                                   \
    }                                                                                                                  \
    template <ASCENDC_MODEL_LIST leading, ASCENDC_MODEL_LIST trailing>                                                 \
    void Name(ASCENDC_MODEL_LIST parameters, model::Mask mask, model::Number repeatTime, const Params &params) {       \
        model::Walk walk =                                                                                             \
            model::repeated(#Name, mask, repeatTime, model::lanes_of<ASCENDC_MODEL_LIST types>(), isSetMask, params);  \
        __VA_ARGS__;                                                                                                   \
    }

#define ASCENDC_MODEL_CALL(Name, leading, ...)                                                                         \
    ASCENDC_MODEL_FORMS(Name, leading, (bool isSetMask = true), (bool isSetMask = true), __VA_ARGS__)

#define ASCENDC_MODEL_PRECISE_CALL(Name, DEFAULT, ...)                                                                 \
    ASCENDC_MODEL_FORMS(Name, (class T), (const Name##Config &config = DEFAULT, bool isSetMask = true),                \
                        (bool isSetMask = true, const Name##Config &config = DEFAULT), __VA_ARGS__)

#define ASCENDC_MODEL_ONE_SOURCE(S) (const LocalTensor<T> &dst, const LocalTensor<S> &src), UnaryRepeatParams, (T, S)
#define ASCENDC_MODEL_TWO_SOURCES(S)                                                                                   \
    (const LocalTensor<T> &dst, const LocalTensor<S> &src0, const LocalTensor<S> &src1), BinaryRepeatParams, (T, S)

#define ASCENDC_MODEL_UNARY(Name, Op)                                                                                  \
    ASCENDC_MODEL_CALL(Name, (class T), ASCENDC_MODEL_ONE_SOURCE(T),                                                   \
                       model::apply<model::op::Op>(walk, model::arithmetic<T>(), dst, model::source(src, 1)))

#define ASCENDC_MODEL_PRECISE_UNARY(Name, DEFAULT, Op)                                                                 \
    ASCENDC_MODEL_PRECISE_CALL(Name, DEFAULT, ASCENDC_MODEL_ONE_SOURCE(T),                                             \
                               model::apply<model::op::Op>(walk,                                                       \
                                                           model::arithmetic<T>(model::rounding_of(config.algo)), dst, \
                                                           model::source(src, 1)))

#define ASCENDC_MODEL_BINARY(Name, Op)                                                                                 \
    ASCENDC_MODEL_CALL(Name, (class T), ASCENDC_MODEL_TWO_SOURCES(T),                                                  \
                       model::apply<model::op::Op>(walk, model::arithmetic<T>(), dst, model::source(src0, 1),          \
                                                   model::source(src1, 2)))

#define ASCENDC_MODEL_CONVERTING(Name, Op, rounding)                                                                   \
    ASCENDC_MODEL_CALL(                                                                                                \
        Name, (class T, class U), ASCENDC_MODEL_TWO_SOURCES(U),                                                        \
        model::apply<model::op::Op>(walk, rounding, dst, model::source(src0, 1), model::source(src1, 2)))

#define ASCENDC_MODEL_FLEXIBLE                                                                                         \
    (bool isSetMask = true, const BinaryConfig &config = DEFAULT_BINARY_CONFIG, class T, class A, class B)

#define ASCENDC_MODEL_WITH_SCALAR(Name, Op, rounding)                                                                  \
    ASCENDC_MODEL_FORMS(Name, (class Named = BinaryDefaultType), ASCENDC_MODEL_FLEXIBLE, ASCENDC_MODEL_FLEXIBLE,       \
                        (const LocalTensor<T> &dst, const A &src0, const B &src1), UnaryRepeatParams, (T),             \
                        model::apply<model::op::Op>(walk, model::arithmetic<T>(rounding), dst,                         \
                                                    model::flexible<T>(src0, src1, config.scalarTensorIndex == 0),     \
                                                    model::flexible<T>(src1, src0, config.scalarTensorIndex != 0)))    \
    template <class T, class U, bool isSetMask = true>                                                                 \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const model::Given<U> &scalar,                     \
              model::Number count) {                                                                                   \
        Name<T, isSetMask>(dst, src, scalar, count);                                                                   \
    }

ASCENDC_MODEL_UNARY(Abs, absolute)
ASCENDC_MODEL_UNARY(Neg, negate)
ASCENDC_MODEL_UNARY(Relu, relu)
ASCENDC_MODEL_UNARY(Not, bit_not)
ASCENDC_MODEL_PRECISE_UNARY(Exp, DEFAULT_EXP_CONFIG, exponential)
ASCENDC_MODEL_PRECISE_UNARY(Ln, DEFAULT_LN_CONFIG, logarithm)
ASCENDC_MODEL_PRECISE_UNARY(Sqrt, DEFAULT_SQRT_CONFIG, root)
ASCENDC_MODEL_PRECISE_UNARY(Rsqrt, DEFAULT_RSQRT_CONFIG, reciprocal_root)
ASCENDC_MODEL_PRECISE_UNARY(Reciprocal, DEFAULT_RECIPROCAL_CONFIG, reciprocal)

ASCENDC_MODEL_BINARY(Add, add)
ASCENDC_MODEL_BINARY(Sub, subtract)
ASCENDC_MODEL_BINARY(Mul, multiply)
ASCENDC_MODEL_BINARY(Max, maximum)
ASCENDC_MODEL_BINARY(Min, minimum)
ASCENDC_MODEL_BINARY(And, bit_and)
ASCENDC_MODEL_BINARY(Or, bit_or)
ASCENDC_MODEL_BINARY(AddRelu, add_relu)
ASCENDC_MODEL_BINARY(SubRelu, subtract_relu)
ASCENDC_MODEL_BINARY(AbsSub, distance)
ASCENDC_MODEL_BINARY(Prelu, leaky_relu)
ASCENDC_MODEL_PRECISE_CALL(Div, DEFAULT_DIV_CONFIG, ASCENDC_MODEL_TWO_SOURCES(T),
                           model::apply<model::op::divide>(walk, model::arithmetic<T>(model::rounding_of(config.algo)),
                                                           dst, model::source(src0, 1), model::source(src1, 2)))

ASCENDC_MODEL_CONVERTING(MulCast, multiply, model::conversion<T>(RoundMode::CAST_RINT))
ASCENDC_MODEL_CONVERTING(AddReluCast, add_relu, model::conversion<T>(RoundMode::CAST_RINT))
ASCENDC_MODEL_CONVERTING(SubReluCast, subtract_relu, model::conversion<T>(RoundMode::CAST_RINT))
ASCENDC_MODEL_CONVERTING(ExpSub, exponential_of_difference, model::one_ulp)

ASCENDC_MODEL_WITH_SCALAR(Adds, add, {})
ASCENDC_MODEL_WITH_SCALAR(Subs, subtract, {})
ASCENDC_MODEL_WITH_SCALAR(Muls, multiply, {})
ASCENDC_MODEL_WITH_SCALAR(Divs, divide, model::one_ulp)
ASCENDC_MODEL_WITH_SCALAR(Maxs, maximum, {})
ASCENDC_MODEL_WITH_SCALAR(Mins, minimum, {})
ASCENDC_MODEL_WITH_SCALAR(Ands, bit_and, {})
ASCENDC_MODEL_WITH_SCALAR(Ors, bit_or, {})
ASCENDC_MODEL_WITH_SCALAR(LeakyRelu, leaky_relu, {})

/* dst += src0 * src1 */
ASCENDC_MODEL_CALL(MulAddDst, (class T, class U), ASCENDC_MODEL_TWO_SOURCES(U),
                   model::apply<model::op::multiply_add>(walk, model::arithmetic<T>(), dst, model::source(src0, 1),
                                                         model::source(src1, 2), model::source(dst, 0)))

/* dst += src * scalar */
ASCENDC_MODEL_CALL(Axpy, (class T, class U),
                   (const LocalTensor<T> &dst, const LocalTensor<U> &src, model::Given<U> scalar), UnaryRepeatParams,
                   (T, U),
                   model::apply<model::op::multiply_add>(walk, model::arithmetic<T>(), dst, model::source(src, 1),
                                                         model::constant<U>(scalar), model::source(dst, 0)))

/* dst = dst * src0 + src1 */
#define ASCENDC_MODEL_SCALING(Name, Op)                                                                                \
    ASCENDC_MODEL_CALL(Name, (class T), ASCENDC_MODEL_TWO_SOURCES(T),                                                  \
                       model::apply<model::op::Op>(walk, model::arithmetic<T>(), dst, model::source(dst, 0),           \
                                                   model::source(src0, 1), model::source(src1, 2)))
ASCENDC_MODEL_SCALING(FusedMulAdd, multiply_add)
ASCENDC_MODEL_SCALING(FusedMulAddRelu, multiply_add_relu)
ASCENDC_MODEL_SCALING(MulAddRelu, multiply_add_relu)

#define ASCENDC_MODEL_SHIFT(Name, Op)                                                                                  \
    ASCENDC_MODEL_CALL(                                                                                                \
        Name, (class T), (const LocalTensor<T> &dst, const LocalTensor<T> &src, model::Number bits),                   \
        UnaryRepeatParams, (T),                                                                                        \
        model::apply<model::op::Op>(walk, {}, dst, model::source(src, 1), model::constant<T>(bits.value)))             \
    template <class T, class U>                                                                                        \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<U> &bits, model::Number count) { \
        model::apply<model::op::Op>(model::counted(#Name, count, model::lanes_of<T, U>()), {}, dst,                    \
                                    model::source(src, 1), model::source(bits, 2));                                    \
    }
ASCENDC_MODEL_SHIFT(ShiftLeft, shift_left)
ASCENDC_MODEL_SHIFT(ShiftRight, shift_right)

template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T> &dst, const LocalTensor<T> &src, model::Number bits, model::Mask mask,
                model::Number repeatTime, const UnaryRepeatParams &params, bool rounds) {
    if (!rounds || std::is_unsigned_v<T>) {
        return ShiftRight<T, isSetMask>(dst, src, bits, mask, repeatTime, params);
    }
    model::apply<model::op::shift_right_rounded>(
        model::repeated("ShiftRight", mask, repeatTime, model::lanes_of<T>(), isSetMask, params), {}, dst,
        model::source(src, 1), model::constant<T>(bits.value));
}

} // namespace AscendC

#endif
