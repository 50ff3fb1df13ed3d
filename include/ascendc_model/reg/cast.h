/* The register API's conversions. The narrower type takes one place in each group, and the layout says which. */
#ifndef ASCENDC_MODEL_REG_CAST_H
#define ASCENDC_MODEL_REG_CAST_H

#include <ascendc_model/reg/arithmetic.h>

namespace AscendC {
namespace Reg {

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait default_cast_trait;

} // namespace Reg

namespace model {

/* Calls convert(lane of dst, lane of src) for each element that the mask, which follows the source, lets through. */
template <class U, class V, class Convert>
void each_pairing(Reg::RegLayout layout, const Reg::MaskReg &mask, Convert convert) {
    /* 4-bit elements go in pairs, so their lanes count in bytes and the other type's in twos. */
    constexpr bool to_pairs = bits_of<typename U::ActualT> == 4, from_pairs = bits_of<typename V::ActualT> == 4;
    constexpr int to = U::lanes / (from_pairs ? 2 : 1), from = V::lanes / (to_pairs ? 2 : 1);
    constexpr int groups = to < from ? to : from, together = to_pairs || from_pairs ? 2 : 1;
    int place = layout == Reg::RegLayout::UNKNOWN ? 0 : static_cast<int>(layout);
    for (int i = 0; i < groups; i++) {
        int target = i * (to / groups) + place % (to / groups), source = i * (from / groups) + place % (from / groups);
        for (int j = 0; j < together && mask.on[ptrdiff_t{source} * (vector_bytes / from)]; j++) {
            convert(target * together + j, source * together + j);
        }
    }
}

} // namespace model

namespace Reg {

template <class T = DefaultType, class S = DefaultType, const CastTrait &trait = default_cast_trait,
          ASCENDC_MODEL_REGISTER(U), class V>
void Cast(U &dst, const V &src, const MaskReg &mask) {
    using To = typename U::ActualT;
    using From = typename V::ActualT;
    model::Rounding rounding = model::conversion<To>(trait.roundMode, trait.satMode == SatMode::SAT);
    if (model::is_integer<From> && (!model::is_integer<To> || sizeof(To) > sizeof(From))) {
        rounding.saturates = true;
    }
    bool keeps_nan = model::bits_of<To> == 8 && !model::is_integer<To> && model::control_bit(50);
    U result = dst;
    if (!model::merges(trait.mrgMode)) {
        result.clear();
    }
    model::each_pairing<U, V>(trait.layoutMode, mask, [&](int to, int from) {
        auto value = model::widen(src.get(from));
        result.set(to, model::narrow<To>(value, rounding.mode, rounding.saturates && !(keeps_nan && value != value)));
    });
    dst = result;
}

template <class T = DefaultType, RoundMode rounding = RoundMode::CAST_NONE, MaskMergeMode mode = MaskMergeMode::ZEROING,
          ASCENDC_MODEL_REGISTER(U)>
void Truncate(U &dst, const U &src, const MaskReg &mask) {
    model::compute<model::op::whole>(dst, mask, model::merges(mode), {}, src,
                                     model::spread<RegTensor<int8_t>>(rounding));
}

#define ASCENDC_MODEL_REG_EXP_SUB(Name)                                                                                \
    template <class T = DefaultType, class S = DefaultType, RegLayout layout = RegLayout::ZERO,                        \
              MaskMergeMode mode = MaskMergeMode::ZEROING, ASCENDC_MODEL_REGISTER(U), class V>                         \
    void Name(U &dst, const V &a, const V &b, const MaskReg &mask) {                                                   \
        U result;                                                                                                      \
        result.clear();                                                                                                \
        model::each_pairing<U, V>(layout, mask, [&](int to, int from) {                                                \
            double value =                                                                                             \
                model::op::exponential_of_difference::of(model::widen(a.get(from)), model::widen(b.get(from)));        \
            result.set(to, model::rounded<typename U::ActualT>(value, model::one_ulp));                                \
        });                                                                                                            \
        dst = result;                                                                                                  \
    }
ASCENDC_MODEL_REG_EXP_SUB(ExpSub)
ASCENDC_MODEL_REG_EXP_SUB(FusedExpSub)

} // namespace Reg
} // namespace AscendC

#endif
