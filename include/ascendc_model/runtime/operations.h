/* What each elementwise call computes. The memory API and the register API share these.
 * This is not a device's arithmetic: results come from the C library in double, and are rounded once. */
#ifndef ASCENDC_MODEL_RUNTIME_OPERATIONS_H
#define ASCENDC_MODEL_RUNTIME_OPERATIONS_H

#include <ascendc_model/runtime/core.h>

namespace AscendC::model {

/* How a call rounds. */
struct Rounding {
    bool may_miss = false; /* the manual allows 1 ulp */
    bool flushes = false;  /* the manual says that subnormals count as 0 */
    bool saturates = false;
    RoundMode mode = RoundMode::CAST_RINT;
};

#ifdef ASCENDC_NEAREST
constexpr bool always_nearest = true;
#else
constexpr bool always_nearest = false;
#endif
#ifdef ASCENDC_FLUSH_SUBNORMALS
constexpr bool honours_flushing = true;
#else
constexpr bool honours_flushing = false;
#endif

/* Integers wrap. */
template <class V> constexpr auto modular(V value) {
    return static_cast<std::conditional_t<std::is_same_v<V, double>, double, uint64_t>>(value);
}

template <class V> constexpr V larger(V a, V b) {
    if constexpr (std::is_same_v<V, double>) {
        return __builtin_isunordered(a, b) ? a + b : a == b ? (__builtin_signbit(a) ? b : a) : a > b ? a : b;
    }
    return a > b ? a : b;
}

template <class V> constexpr V smaller(V a, V b) {
    if constexpr (std::is_same_v<V, double>) {
        return -larger(-a, -b);
    }
    return a < b ? a : b;
}

template <class V> constexpr V negated(V a) {
    return static_cast<V>(-modular(a));
}

template <class V> V magnitude(V a) {
    if constexpr (std::is_same_v<V, double>) {
        return fabs(a);
    }
    return a > 0 ? a : negated(a);
}

template <class V> V quotient(V a, V b) {
    if constexpr (std::is_same_v<V, double>) {
        return a / b;
    }
    return b == 0 ? V(-1) : std::is_signed_v<V> && b == V(-1) ? negated(a) : a / b;
}

/* The product of two floats is exact in a double. The sum is made odd if it is not, so that it rounds only once. */
template <class V> V fused(V a, V b, V c) {
    if constexpr (std::is_same_v<V, double>) {
        double product = a * b, sum = product + c, part = sum - product;
        double lost = (product - (sum - part)) + (c - part);
        bool is_even = (__builtin_bit_cast(uint64_t, sum) & 1) == 0;
        return lost == lost && lost != 0 && is_even ? nextafter(sum, lost * HUGE_VAL) : sum;
    }
    return static_cast<V>(modular(a) * modular(b) + modular(c));
}

template <class V> V power(V base, V exponent) {
    if constexpr (std::is_same_v<V, double>) {
        return pow(base, exponent);
    } else {
        uint64_t result = exponent > 0 || exponent == 0 || magnitude(base) == 1, square = modular(base);
        for (uint64_t left = modular(magnitude(exponent)); left != 0; left /= 2, square *= square) {
            result *= left % 2 != 0 ? square : 1;
        }
        return static_cast<V>(result);
    }
}

/* An operation's `of` takes and returns Wide values. A bitwise one gets the elements as unsigned integers. */
#define ASCENDC_MODEL_OPERATION(name, is_bitwise, ...)                                                                 \
    struct name {                                                                                                      \
        static constexpr bool bitwise = is_bitwise;                                                                    \
        template <class V, class B = V, class C = V>                                                                   \
        static auto of([[maybe_unused]] V a, [[maybe_unused]] B b = 0, [[maybe_unused]] C c = 0) {                     \
            return __VA_ARGS__;                                                                                        \
        }                                                                                                              \
    }

namespace op {
ASCENDC_MODEL_OPERATION(copy, true, a);
ASCENDC_MODEL_OPERATION(convert, false, a);
ASCENDC_MODEL_OPERATION(add, false, V(modular(a) + modular(b)));
ASCENDC_MODEL_OPERATION(subtract, false, V(modular(a) - modular(b)));
ASCENDC_MODEL_OPERATION(multiply, false, V(modular(a) * modular(b)));
ASCENDC_MODEL_OPERATION(divide, false, quotient(a, b));
ASCENDC_MODEL_OPERATION(maximum, false, larger(a, b));
ASCENDC_MODEL_OPERATION(minimum, false, smaller(a, b));
ASCENDC_MODEL_OPERATION(absolute, false, magnitude(a));
ASCENDC_MODEL_OPERATION(negate, false, negated(a));
ASCENDC_MODEL_OPERATION(relu, false, larger(a, V{0}));
ASCENDC_MODEL_OPERATION(leaky_relu, false, a > 0 || __builtin_bit_cast(uint64_t, a) == 0 ? a : a * b);
ASCENDC_MODEL_OPERATION(add_relu, false, relu::of(add::of(a, b)));
ASCENDC_MODEL_OPERATION(subtract_relu, false, relu::of(subtract::of(a, b)));
ASCENDC_MODEL_OPERATION(distance, false, magnitude(subtract::of(a, b)));
ASCENDC_MODEL_OPERATION(multiply_add, false, fused(a, b, c));
ASCENDC_MODEL_OPERATION(multiply_add_relu, false, relu::of(fused(a, b, c)));
ASCENDC_MODEL_OPERATION(exponential, false, exp(a));
ASCENDC_MODEL_OPERATION(exponential_of_difference, false, exp(static_cast<double>(static_cast<float>(a - b))));
ASCENDC_MODEL_OPERATION(logarithm, false, log(a));
ASCENDC_MODEL_OPERATION(logarithm2, false, log2(a));
ASCENDC_MODEL_OPERATION(logarithm10, false, log10(a));
ASCENDC_MODEL_OPERATION(root, false, sqrt(a));
ASCENDC_MODEL_OPERATION(reciprocal_root, false, 1 / sqrt(a));
ASCENDC_MODEL_OPERATION(reciprocal, false, quotient(V{1}, a));
ASCENDC_MODEL_OPERATION(whole, false, round_to_whole(a, static_cast<RoundMode>(b)));
ASCENDC_MODEL_OPERATION(bit_and, true, a &b);
ASCENDC_MODEL_OPERATION(bit_or, true, a | b);
ASCENDC_MODEL_OPERATION(bit_xor, true, a ^ b);
ASCENDC_MODEL_OPERATION(bit_not, true, ~a);
ASCENDC_MODEL_OPERATION(shift_left, false, modular(b) < 64 ? V(modular(a) << b) : V{0});
ASCENDC_MODEL_OPERATION(shift_right, false, modular(b) < 64 ? a >> b : a >> 63 >> 1);
ASCENDC_MODEL_OPERATION(shift_right_rounded, false,
                        shift_right::of(a, b) + (b > 0 ? shift_right::of(a, b - 1) & 1 : 0));
} // namespace op

template <class T, class V> V flushed(V value, const Rounding &rounding) {
    if constexpr (honours_flushing && std::is_same_v<V, double> && format_of<T> != nullptr) {
        return rounding.flushes && fabs(value) < power_of_two(1 - format_of<T>->bias) ? value * 0 : value;
    }
    return value;
}

/* A result that may miss by 1 ulp is one of the exact value's two neighbours. The value itself picks which. */
template <class T, class V> T rounded(V value, const Rounding &rounding) {
    RoundMode mode = rounding.mode;
    if constexpr (!always_nearest && std::is_same_v<V, double> && format_of<T> != nullptr) {
        constexpr double least = power_of_two(1 - format_of<T>->bias),
                         most = decode(format_of<T>->largest, *format_of<T>);
        if (rounding.may_miss && fabs(value) >= least && fabs(value) <= most) {
            mode = mix(0, __builtin_bit_cast(uint64_t, fabs(value))) % 2 == (value < 0) ? RoundMode::CAST_FLOOR
                                                                                        : RoundMode::CAST_CEIL;
        }
    }
    return narrow<T>(flushed<T>(value, rounding), mode, rounding.saturates);
}

/* Whether arithmetic on T saturates, by the control register. */
template <class T> Rounding arithmetic(Rounding rounding = {}) {
    rounding.saturates =
        is_integer<T> ? control_bit(53) : std::is_same_v<T, half> && control_bit(60) && !control_bit(48);
    return rounding;
}

/* The same for a conversion to T. `wanted` is what a register's Cast asks for. */
template <class T> Rounding conversion(RoundMode mode, bool wanted = is_integer<T>) {
    return {false, false, control_bit(60) ? !control_bit(is_integer<T> ? 59 : 48) : wanted, mode};
}

/* Computes `count` lanes from up to three vectors. */
using LaneLoop = void (*)(uint8_t *out, const uint8_t *const *in, int count, const Rounding &rounding);

template <class Op, class D, class... S, size_t... I>
void each_lane(uint8_t *out, const uint8_t *const *in, int count, const Rounding &rounding, std::index_sequence<I...>) {
    for (int i = 0; i < count; i++) {
        if constexpr (Op::bitwise && !std::is_same_v<D, bool>) {
            set_lane(out, i, static_cast<BitsOf<D>>(Op::of(get_lane<BitsOf<D>>(in[I], i)...)));
        } else if constexpr (Op::bitwise) {
            set_lane(out, i, (Op::of(int{get_lane<bool>(in[I], i)}...) & 1) != 0);
        } else {
            set_lane(out, i, rounded<D>(Op::of(flushed<S>(widen(get_lane<S>(in[I], i)), rounding)...), rounding));
        }
    }
}

template <class Op, class D, class... S>
void lane_loop(uint8_t *out, const uint8_t *const *in, int count, const Rounding &rounding) {
    each_lane<Op, D, S...>(out, in, count, rounding, std::index_sequence_for<S...>{});
}

} // namespace AscendC::model

#endif
