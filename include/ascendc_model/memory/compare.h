/* Compare, which writes a bit for each element, and Select, which reads them. */
#ifndef ASCENDC_MODEL_MEMORY_COMPARE_H
#define ASCENDC_MODEL_MEMORY_COMPARE_H

#include <ascendc_model/memory/arithmetic.h>

namespace AscendC {

enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

namespace model {

/* Before the 950 a comparison takes whole repeats: it ignores a mask, and drops what a count has over. */
inline Walk comparing(Walk walk) {
    if (!has_registers && walk.count >= 0 && walk.dense) {
        walk.repeats = walk.count / walk.lanes;
    } else if (!has_registers) {
        walk.mask[0] = walk.mask[1] = ~uint64_t{0};
    }
    return walk;
}

template <class T>
void compare_repeat(const Walk &walk, int64_t repeat, const Operand &src0, const Operand &src1, CMPMODE mode,
                    Vector (&in)[2], uint8_t *bits) {
    load(walk, src0, repeat, in[0]);
    load(walk, src1, repeat, in[1]);
    for (int i = 0, used = walk.used(repeat); i < walk.lanes; i++) {
        set_bit(bits, i,
                i < used && walk.is_on(i) &&
                    holds(mode, widen(get_lane<T>(in[0].bytes, i)), widen(get_lane<T>(in[1].bytes, i))));
    }
}

template <class T>
void compare(const Walk &given, const Place &dst, const Source<T> &src0, const Source<T> &src1, CMPMODE mode) {
    Walk walk = comparing(given);
    Vector in[2] = {};
    for (int64_t repeat = 0; repeat < walk.repeats; repeat++) {
        check_alignment("dst", dst.at);
        uint8_t bits[vector_bytes / 8] = {};
        compare_repeat<T>(walk, repeat, src0, src1, mode, in, bits);
        memcpy(write_local(dst, repeat * walk.lanes / 8, walk.lanes / 8), bits, walk.lanes / 8);
    }
}

/* `bits` is null for the register that Compare or SetCmpMask left. */
inline void select(const Walk &walk, const Operand &dst, const Place *bits, const Operand &src0, const Operand &src1,
                   SELMODE mode) {
    Vector in[2] = {}, out = {};
    int size = dst.bits / 8;
    for (int64_t repeat = 0; repeat < walk.repeats; repeat++) {
        int used = walk.used(repeat);
        const uint8_t *chosen = core().compare_mask;
        if (bits != nullptr) {
            check_alignment("selMask", bits->at);
            chosen =
                read_local(*bits, mode == SELMODE::VSEL_CMPMASK_SPR ? 0 : repeat * walk.lanes / 8, divide_up(used, 8));
        }
        load(walk, src0, repeat, in[0]);
        load(walk, src1, repeat, in[1]);
        for (int lane = 0, i = 0; lane < used; lane++) {
            for (const Vector &from = in [get_bit(chosen, lane) ? 0 : 1]; i < (lane + 1) * size; i++) {
                out.bytes[i] = from.bytes[i];
            }
        }
        store(walk, dst, repeat, out);
    }
}

template <class A, class B> using ElementOf = typename std::conditional_t<is_local<A>, A, B>::PrimType;

} // namespace model

ASCENDC_MODEL_CALL(Compare, (class T, class U),
                   (const LocalTensor<U> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, CMPMODE mode),
                   BinaryRepeatParams, (T),
                   model::compare(walk, dst.place, model::source(src0, 1), model::source(src1, 2), mode))

#define ASCENDC_MODEL_COMPARE_TYPES                                                                                    \
    (bool isSetMask = true, const BinaryConfig &config = DEFAULT_BINARY_CONFIG, class U, class A, class B,             \
     class T = model::ElementOf<A, B>)
#define ASCENDC_MODEL_COMPARE_SCALAR(Name)                                                                             \
    ASCENDC_MODEL_FORMS(Name, (class Named = BinaryDefaultType, class NamedBits = BinaryDefaultType),                  \
                        ASCENDC_MODEL_COMPARE_TYPES, ASCENDC_MODEL_COMPARE_TYPES,                                      \
                        (const LocalTensor<U> &dst, const A &src0, const B &src1, CMPMODE mode), UnaryRepeatParams,    \
                        (T),                                                                                           \
                        model::compare(walk, dst.place, model::flexible<T>(src0, src1, config.scalarTensorIndex == 0), \
                                       model::flexible<T>(src1, src0, config.scalarTensorIndex != 0), mode))
ASCENDC_MODEL_COMPARE_SCALAR(Compares)
ASCENDC_MODEL_COMPARE_SCALAR(CompareScalar)

/* One repeat, into a register. */
template <class T, bool isSetMask = true>
void Compare(const LocalTensor<T> &src0, const LocalTensor<T> &src1, CMPMODE mode, model::Mask mask,
             const BinaryRepeatParams &params) {
    model::Vector in[2] = {};
    model::compare_repeat<T>(model::repeated("Compare", mask, 1, model::lanes_of<T>(), isSetMask, params), 0,
                             model::source(src0, 1), model::source(src1, 2), mode, in, model::core().compare_mask);
}

template <class T> void GetCmpMask(const LocalTensor<T> &dst) {
    model::current_call = "GetCmpMask";
    memcpy(model::write_local(dst.place, 0, 16), model::core().compare_mask, 16);
}

template <class T> void SetCmpMask(const LocalTensor<T> &src) {
    model::current_call = "SetCmpMask";
    memcpy(model::core().compare_mask, model::read_local(src.place, 0, 16), 16);
}

#define ASCENDC_MODEL_SELECT_TYPES (bool isSetMask = true, class T, class U, class A, class B)
ASCENDC_MODEL_FORMS(Select, (class Named = BinaryDefaultType, class NamedBits = BinaryDefaultType),
                    ASCENDC_MODEL_SELECT_TYPES, ASCENDC_MODEL_SELECT_TYPES,
                    (const LocalTensor<T> &dst, const LocalTensor<U> &bits, const A &src0, const B &src1, SELMODE mode),
                    BinaryRepeatParams, (T),
                    model::select(walk, model::operand(dst, 0), &bits.place, model::either<T>(src0, 1),
                                  mode == SELMODE::VSEL_TENSOR_SCALAR_MODE ? model::flexible<T>(src1, src0, true, 2)
                                                                           : model::either<T>(src1, 2),
                                  mode))

/* The scalar is what SetCmpMask was given. */
template <class T, class U>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &bits, const LocalTensor<T> &src0, model::Number repeatTime,
            const BinaryRepeatParams &params) {
    Select<T, U, false>(dst, bits, src0, model::get_lane<T>(model::core().compare_mask, 0),
                        SELMODE::VSEL_TENSOR_SCALAR_MODE, 0, repeatTime, params);
}

/* SetCmpMask was given the bits, or in the mode for two tensors their address. */
template <class T, SELMODE mode>
void Select(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, model::Number repeatTime,
            const BinaryRepeatParams &params) {
    model::Walk walk = model::repeated("Select", 0, repeatTime, model::lanes_of<T>(), false, params);
    /* Kernels may keep only the low half of the address. */
    model::Place bits = model::anywhere(model::core().memory);
    bits.at += model::get_lane<uint32_t>(model::core().compare_mask, 0) -
               static_cast<uint32_t>(reinterpret_cast<uintptr_t>(bits.at));
    model::select(walk, model::operand(dst, 0), mode == SELMODE::VSEL_CMPMASK_SPR ? nullptr : &bits,
                  model::source(src0, 1), model::source(src1, 2), mode);
}

} // namespace AscendC

#endif
