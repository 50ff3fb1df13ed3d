/* The register API's elementwise arithmetic, logic, comparisons and fills. */
#ifndef ASCENDC_MODEL_REG_ARITHMETIC_H
#define ASCENDC_MODEL_REG_ARITHMETIC_H

#include <ascendc_model/reg/masks.h>

namespace AscendC {
namespace Reg {

template <class Algo> struct SpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    Algo algo = Algo::INTRINSIC;
};

template <class Algo> struct PreciseMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    bool precisionMode = false;
    Algo algo = Algo::INTRINSIC;
};

using ExpSpecificMode = SpecificMode<ExpAlgo>;
using LnSpecificMode = SpecificMode<LnAlgo>;
using LogSpecificMode = SpecificMode<LogAlgo>;
using DivSpecificMode = PreciseMode<DivAlgo>;
using SqrtSpecificMode = PreciseMode<SqrtAlgo>;
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };

} // namespace Reg

namespace model {

/* A call's mode is a MaskMergeMode, or points to one with a precision. */
constexpr bool merges(Reg::MaskMergeMode mode) {
    return mode == Reg::MaskMergeMode::MERGING;
}
template <class Mode> constexpr bool merges(const Mode *mode) {
    return merges(mode->mrgMode);
}
constexpr Rounding precision_of(Reg::MaskMergeMode) {
    return one_ulp;
}
template <class Algo> constexpr Rounding precision_of(const Reg::SpecificMode<Algo> *mode) {
    return rounding_of(mode->algo);
}
template <class Algo> constexpr Rounding precision_of(const Reg::PreciseMode<Algo> *mode) {
    return mode->precisionMode && mode->algo == Algo::INTRINSIC ? Rounding{false, true} : rounding_of(mode->algo);
}

/* Writes the lanes of `result` that the mask chooses. The others become 0, unless they merge. */
template <class U> void commit(U &dst, const U &result, const Reg::MaskReg &mask, bool merging) {
    using Bits = BitsOf<typename U::ActualT>;
    for (int i = 0; i < U::lanes; i++) {
        if (mask.on[i * U::mask_step] || !merging) {
            set_lane(dst.bytes, i, mask.on[i * U::mask_step] ? get_lane<Bits>(result.bytes, i) : Bits{0});
        }
    }
}

template <class Op, class U, class... S>
void compute(U &dst, const Reg::MaskReg &mask, bool merging, const Rounding &rounding, const S &...sources) {
    using T = typename U::ActualT;
    int used = U::lanes;
    while (used > 0 && !mask.on[(used - 1) * U::mask_step]) {
        used--;
    }
    const uint8_t *inputs[] = {sources.bytes...};
    U result;
    lane_loop<Op, T, typename S::ActualT...>(result.bytes, inputs, used, arithmetic<T>(rounding));
    commit(dst, result, mask, merging);
}

template <class U, class S> U spread(const S &scalar) {
    using T = typename U::ActualT;
    U all;
    auto bits = __builtin_bit_cast(BitsOf<T>, to_element<T>(scalar));
    for (int i = 0; i < U::lanes; i++) {
        set_lane(all.bytes, i, bits);
    }
    return all;
}

} // namespace model

namespace Reg {

#define ASCENDC_MODEL_REG_CALL(Name, parameters, Op, rounding, ...)                                                    \
    template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, ASCENDC_MODEL_REGISTER(U)>                    \
    void Name parameters {                                                                                             \
        model::compute<model::op::Op>(dst, mask, model::merges(mode), rounding, __VA_ARGS__);                          \
    }
#define ASCENDC_MODEL_REG_UNARY(Name, Op, rounding)                                                                    \
    ASCENDC_MODEL_REG_CALL(Name, (U & dst, const U &a, const MaskReg &mask), Op, rounding, a)
#define ASCENDC_MODEL_REG_TWO(Name, Op, rounding, ...)                                                                 \
    ASCENDC_MODEL_REG_CALL(Name, (U & dst, const U &a, const U &b, const MaskReg &mask), Op, rounding, __VA_ARGS__)
#define ASCENDC_MODEL_REG_BINARY(Name, Op) ASCENDC_MODEL_REG_TWO(Name, Op, {}, a, b)
#define ASCENDC_MODEL_REG_SCALAR(Name, Op, ...)                                                                        \
    template <class T = DefaultType, class S, MaskMergeMode mode = MaskMergeMode::ZEROING, ASCENDC_MODEL_REGISTER(U)>  \
    void Name(U &dst, const U &a, S scalar, const MaskReg &mask) {                                                     \
        U b = model::spread<U>(scalar);                                                                                \
        model::compute<model::op::Op>(dst, mask, model::merges(mode), {}, __VA_ARGS__);                                \
    }
#define ASCENDC_MODEL_REG_SHIFT(Name, Op)                                                                              \
    template <class T = DefaultType, class S = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,               \
              ASCENDC_MODEL_REGISTER(U), class V>                                                                      \
    void Name(U &dst, const U &a, const V &bits, const MaskReg &mask) {                                                \
        model::compute<model::op::Op>(dst, mask, model::merges(mode), {}, a, bits);                                    \
    }

ASCENDC_MODEL_REG_UNARY(Abs, absolute, {})
ASCENDC_MODEL_REG_UNARY(Neg, negate, {})
ASCENDC_MODEL_REG_UNARY(Relu, relu, {})
ASCENDC_MODEL_REG_UNARY(Not, bit_not, {})
ASCENDC_MODEL_REG_UNARY(Exp, exponential, model::precision_of(mode))
ASCENDC_MODEL_REG_UNARY(Ln, logarithm, model::precision_of(mode))
ASCENDC_MODEL_REG_UNARY(Log, logarithm, model::precision_of(mode))
ASCENDC_MODEL_REG_UNARY(Log2, logarithm2, model::precision_of(mode))
ASCENDC_MODEL_REG_UNARY(Log10, logarithm10, model::precision_of(mode))
ASCENDC_MODEL_REG_UNARY(Sqrt, root, model::precision_of(mode))
ASCENDC_MODEL_REG_BINARY(Add, add)
ASCENDC_MODEL_REG_BINARY(Sub, subtract)
ASCENDC_MODEL_REG_BINARY(Mul, multiply)
ASCENDC_MODEL_REG_BINARY(Max, maximum)
ASCENDC_MODEL_REG_BINARY(Min, minimum)
ASCENDC_MODEL_REG_BINARY(And, bit_and)
ASCENDC_MODEL_REG_BINARY(Or, bit_or)
ASCENDC_MODEL_REG_BINARY(Xor, bit_xor)
ASCENDC_MODEL_REG_BINARY(Prelu, leaky_relu)
ASCENDC_MODEL_REG_BINARY(AbsSub, distance)
ASCENDC_MODEL_REG_BINARY(FusedAbsSub, distance)
ASCENDC_MODEL_REG_TWO(Div, divide, model::precision_of(mode), a, b)
ASCENDC_MODEL_REG_TWO(MulAddDst, multiply_add, {}, a, b, dst)
ASCENDC_MODEL_REG_TWO(Mula, multiply_add, {}, a, b, dst)
ASCENDC_MODEL_REG_TWO(MulDstAdd, multiply_add, {}, dst, a, b)
ASCENDC_MODEL_REG_TWO(FusedMulDstAdd, multiply_add, {}, dst, a, b)
ASCENDC_MODEL_REG_SCALAR(Adds, add, a, b)
ASCENDC_MODEL_REG_SCALAR(Muls, multiply, a, b)
ASCENDC_MODEL_REG_SCALAR(Maxs, maximum, a, b)
ASCENDC_MODEL_REG_SCALAR(Mins, minimum, a, b)
ASCENDC_MODEL_REG_SCALAR(LeakyRelu, leaky_relu, a, b)
ASCENDC_MODEL_REG_SCALAR(ShiftLefts, shift_left, a, b)
ASCENDC_MODEL_REG_SCALAR(ShiftRights, shift_right, a, b)
ASCENDC_MODEL_REG_SCALAR(Axpy, multiply_add, a, b, dst)
ASCENDC_MODEL_REG_SHIFT(ShiftLeft, shift_left)
ASCENDC_MODEL_REG_SHIFT(ShiftRight, shift_right)

/* The low and the high half of each product. */
template <class T = DefaultType, ASCENDC_MODEL_REGISTER(U)>
void Mull(U &low, U &high, const U &a, const U &b, const MaskReg &mask) {
    using E = typename U::ActualT;
    static_assert(std::is_integral_v<E> && sizeof(E) == 4, "Mull takes 32-bit integers");
    for (int i = 0; i < U::lanes; i++) {
        uint64_t product =
            mask.on[i * U::mask_step] ? model::modular(int64_t{a.get(i)}) * model::modular(int64_t{b.get(i)}) : 0;
        low.set(i, static_cast<E>(product));
        high.set(i, static_cast<E>(product >> 32));
    }
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, ASCENDC_MODEL_REGISTER(U)>
void Compare(MaskReg &dst, const U &a, const U &b, const MaskReg &mask) {
    MaskReg result;
    for (int i = 0; i < U::lanes; i++) {
        result.on[i * U::mask_step] =
            mask.on[i * U::mask_step] && model::holds(mode, model::widen(a.get(i)), model::widen(b.get(i)));
    }
    dst = result;
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U, class S>
void Compares(MaskReg &dst, const U &a, S scalar, const MaskReg &mask) {
    Compare<T, mode>(dst, a, model::spread<U>(scalar), mask);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U, class S>
void CompareScalar(MaskReg &dst, const U &a, S scalar, const MaskReg &mask) {
    Compares<T, mode>(dst, a, scalar, mask);
}

template <class T = DefaultType, ASCENDC_MODEL_REGISTER(U)>
void Select(U &dst, const U &a, const U &b, const MaskReg &mask) {
    U result = b;
    model::commit(result, a, mask, true);
    dst = result;
}

#define ASCENDC_MODEL_REG_MOVE(Name)                                                                                   \
    template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, ASCENDC_MODEL_REGISTER(U)>           \
    void Name(U &dst, const U &a, const MaskReg &mask) {                                                               \
        model::commit(dst, a, mask, model::merges(mode));                                                              \
    }                                                                                                                  \
    template <class T = DefaultType, ASCENDC_MODEL_REGISTER(U)> void Name(U &dst, const U &a) {                        \
        dst = a;                                                                                                       \
    }
ASCENDC_MODEL_REG_MOVE(Move)
ASCENDC_MODEL_REG_MOVE(Copy)

template <class T = DefaultType, class S, ASCENDC_MODEL_REGISTER(U)> void Duplicate(U &dst, S scalar) {
    dst = model::spread<U>(scalar);
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, ASCENDC_MODEL_REGISTER(U),
          std::enable_if_t<!std::is_same_v<S, U>, int> = 0>
void Duplicate(U &dst, S scalar, const MaskReg &mask) {
    model::commit(dst, model::spread<U>(scalar), mask, model::merges(mode));
}

template <class T = DefaultType, HighLowPart part = HighLowPart::LOWEST, MaskMergeMode mode = MaskMergeMode::ZEROING,
          ASCENDC_MODEL_REGISTER(U)>
void Duplicate(U &dst, const U &a, const MaskReg &mask) {
    model::commit(dst, model::spread<U>(a.get(part == HighLowPart::LOWEST ? 0 : U::lanes - 1)), mask,
                  model::merges(mode));
}

template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class S, ASCENDC_MODEL_REGISTER(U)>
void Arange(U &dst, S first) {
    using E = typename U::ActualT;
    for (int i = 0; i < U::lanes; i++) {
        model::Wide<E> step = order == IndexOrder::INCREASE_ORDER ? i : U::lanes - 1 - i;
        dst.set(i, model::narrow<E>(model::op::add::of(model::widen(model::to_element<E>(first)), step)));
    }
}

} // namespace Reg
} // namespace AscendC

#endif
