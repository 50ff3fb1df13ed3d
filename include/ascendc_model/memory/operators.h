/* `dst = a + b` and its kin, which work on the whole of a tensor. */
#ifndef ASCENDC_MODEL_MEMORY_OPERATORS_H
#define ASCENDC_MODEL_MEMORY_OPERATORS_H

#include <ascendc_model/memory/compare.h>

namespace AscendC {
namespace model {

/* A call that waits for its result tensor. */
template <class Call> struct Pending { Call assign_to; };
template <class Call> Pending(Call) -> Pending<Call>;

} // namespace model

#define ASCENDC_MODEL_OPERATOR(symbol, ...)                                                                            \
    template <class T> auto operator symbol(const LocalTensor<T> &a, const LocalTensor<T> &b) {                        \
        return model::Pending{[=](const auto &dst) { __VA_ARGS__; }};                                                  \
    }
ASCENDC_MODEL_OPERATOR(+, Add(dst, a, b, dst.GetSize()))
ASCENDC_MODEL_OPERATOR(-, Sub(dst, a, b, dst.GetSize()))
ASCENDC_MODEL_OPERATOR(*, Mul(dst, a, b, dst.GetSize()))
ASCENDC_MODEL_OPERATOR(/, Div(dst, a, b, dst.GetSize()))
ASCENDC_MODEL_OPERATOR(&, And(dst, a, b, dst.GetSize()))
ASCENDC_MODEL_OPERATOR(|, Or(dst, a, b, dst.GetSize()))
ASCENDC_MODEL_OPERATOR(<, Compare(dst, a, b, CMPMODE::LT, a.GetSize()))
ASCENDC_MODEL_OPERATOR(>, Compare(dst, a, b, CMPMODE::GT, a.GetSize()))
ASCENDC_MODEL_OPERATOR(<=, Compare(dst, a, b, CMPMODE::LE, a.GetSize()))
ASCENDC_MODEL_OPERATOR(>=, Compare(dst, a, b, CMPMODE::GE, a.GetSize()))
ASCENDC_MODEL_OPERATOR(==, Compare(dst, a, b, CMPMODE::EQ, a.GetSize()))
ASCENDC_MODEL_OPERATOR(!=, Compare(dst, a, b, CMPMODE::NE, a.GetSize()))

} // namespace AscendC

#endif
