/* A SIMT thread's atomics, loads and stores. Threads and cores run one at a time, so every update is atomic as it is.
 */
#ifndef ASCENDC_MODEL_SIMT_MEMORY_H
#define ASCENDC_MODEL_SIMT_MEMORY_H

#include <ascendc_model/runtime/convert.h>

namespace AscendC::model {

/* Integers are added without a sign, so that they wrap. */
template <class T> using Wrapping = std::conditional_t<std::is_integral_v<T>, BitsOf<T>, float>;

} // namespace AscendC::model

/* Each returns the value from before. */
#define ASCENDC_MODEL_ATOMIC(name, ...)                                                                                \
    template <class T> T name(T *address, AscendC::model::Given<T> value) {                                            \
        using W [[maybe_unused]] = AscendC::model::Wrapping<T>;                                                        \
        T old = *address;                                                                                              \
        *address = static_cast<T>(__VA_ARGS__);                                                                        \
        return old;                                                                                                    \
    }
ASCENDC_MODEL_ATOMIC(asc_atomic_add, W(old) + W(value))
ASCENDC_MODEL_ATOMIC(asc_atomic_sub, W(old) - W(value))
ASCENDC_MODEL_ATOMIC(asc_atomic_max, old < value ? value : old)
ASCENDC_MODEL_ATOMIC(asc_atomic_min, value < old ? value : old)
ASCENDC_MODEL_ATOMIC(asc_atomic_and, (old & value))
ASCENDC_MODEL_ATOMIC(asc_atomic_or, old | value)
ASCENDC_MODEL_ATOMIC(asc_atomic_xor, old ^ value)
ASCENDC_MODEL_ATOMIC(asc_atomic_exch, value)
ASCENDC_MODEL_ATOMIC(asc_atomic_inc, old >= value ? 0 : old + 1)
ASCENDC_MODEL_ATOMIC(asc_atomic_dec, old == 0 || old > value ? value : old - 1)

template <class T> T asc_atomic_cas(T *address, AscendC::model::Given<T> expected, AscendC::model::Given<T> value) {
    return asc_atomic_exch(address, *address == expected ? value : *address);
}

/* These differ from a plain access only in how a device caches. */
template <class T> T asc_ldcg(const T *address) {
    return *address;
}
template <class T> T asc_ldca(const T *address) {
    return *address;
}
template <class T> void asc_stcg(T *address, AscendC::model::Given<T> value) {
    *address = value;
}
template <class T> void asc_stwt(T *address, AscendC::model::Given<T> value) {
    *address = value;
}
inline void asc_threadfence() {}
inline void asc_threadfence_block() {}

#endif
