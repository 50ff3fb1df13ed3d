/* The memory API's conversions. */
#ifndef ASCENDC_MODEL_MEMORY_CAST_H
#define ASCENDC_MODEL_MEMORY_CAST_H

#include <ascendc_model/memory/arithmetic.h>

namespace AscendC {
namespace model {

namespace op {
ASCENDC_MODEL_OPERATION(dequantize, false, static_cast<double>(a) * b);
}

template <class T, class U>
void cast(const Walk &walk, const LocalTensor<T> &dst, const LocalTensor<U> &src, RoundMode mode) {
    if constexpr (std::is_same_v<T, float> && std::is_same_v<U, float>) {
        if (mode != RoundMode::CAST_NONE) {
            return apply<op::whole>(walk, {}, dst, source(src, 1), constant<int8_t>(mode));
        }
    } else if constexpr (std::is_same_v<T, half> && std::is_same_v<U, int32_t>) {
        return apply<op::dequantize>(walk, conversion<T>(RoundMode::CAST_RINT), dst, source(src, 1),
                                     constant<float>(core().dequantize_scale));
    }
    apply<op::convert>(walk, conversion<T>(mode), dst, source(src, 1));
}

} // namespace model

/* From float to float it rounds to a whole number. From int32 to half it multiplies by SetDeqScale's factor. */
ASCENDC_MODEL_CALL(Cast, (class T, class U), (const LocalTensor<T> &dst, const LocalTensor<U> &src, RoundMode mode),
                   UnaryRepeatParams, (T, U), model::cast(walk, dst, src, mode))

inline void SetDeqScale(half scale) {
    model::core().dequantize_scale = model::widen(scale);
}

template <class T, RoundMode mode>
void Truncate(const LocalTensor<T> &dst, const LocalTensor<T> &src, model::Number count) {
    model::apply<model::op::whole>(model::counted("Truncate", count, model::lanes_of<T>()), {}, dst,
                                   model::source(src, 1), model::constant<int8_t>(mode));
}

} // namespace AscendC

#endif
