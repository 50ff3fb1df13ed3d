/* Calls that reorder the unified buffer: gathers, Scatter, interleaving and transposes. */
#ifndef ASCENDC_MODEL_MEMORY_GATHER_H
#define ASCENDC_MODEL_MEMORY_GATHER_H

#include <ascendc_model/memory/arithmetic.h>

namespace AscendC {

enum class GatherMaskMode { VERSION_V1, VERSION_V2 };

struct GatherMaskParams {
    model::Field<uint8_t> src0BlockStride = 1;
    model::Field<uint16_t> repeatTimes = 0, src0RepeatStride = 8;
    model::Field<uint8_t> src1RepeatStride = 8;

    constexpr GatherMaskParams() = default;
    constexpr GatherMaskParams(model::Number block, model::Number repeats, model::Number src0_repeat,
                               model::Number src1_repeat)
        : src0BlockStride(block.value), repeatTimes(repeats.value), src0RepeatStride(src0_repeat.value),
          src1RepeatStride(src1_repeat.value) {}
};

struct TransDataTo5HDParams {
    bool dstHighHalf = false, srcHighHalf = false;
    model::Field<uint8_t> repeatTimes = 0;
    model::Field<uint16_t> dstRepStride = 0, srcRepStride = 0;

    constexpr TransDataTo5HDParams() = default;
    constexpr TransDataTo5HDParams(bool dst_high, bool src_high, model::Number repeats, model::Number dst_repeat,
                                   model::Number src_repeat)
        : dstHighHalf(dst_high), srcHighHalf(src_high), repeatTimes(repeats.value), dstRepStride(dst_repeat.value),
          srcRepStride(src_repeat.value) {}
};

namespace model {

/* Moves between the lanes of `dense` and the elements of `sparse` at byte offsets. A gather may read any part of the
 * unified buffer, since kernels gather lanes that they then drop. */
inline void move_by_offsets(const Walk &walk, const Operand &dense, const Place &sparse, const Place &offsets,
                            uint32_t base, bool gathers) {
    int64_t size = dense.bits / 8;
    for (int64_t repeat = 0; repeat < walk.repeats; repeat++) {
        check_alignment("its offsets", offsets.at);
        check_alignment(gathers ? "src" : "dst", sparse.at);
        Vector vector = {};
        if (!gathers) {
            load(walk, dense, repeat, vector);
        }
        for (int i = 0, used = walk.used(repeat); i < used; i++) {
            if (walk.is_on(i)) {
                int64_t offset = static_cast<int32_t>(base + read_element<uint32_t>(offsets, repeat * walk.lanes + i));
                check_alignment("an offset", sparse.at + offset, size);
                uint8_t *lane = vector.bytes + i * size;
                gathers ? memcpy(lane, read_local(anywhere(sparse.at), offset, size), size)
                        : memcpy(write_local(sparse, offset, size), lane, size);
            }
        }
        if (gathers) {
            store(walk, dense, repeat, vector);
        }
    }
}

/* `pattern` is null for the built-in pattern `number`. Returns how many elements it kept. */
template <class T>
uint64_t gather_masked(const Place &dst, const Place &src, const Place *pattern, int number, int64_t length,
                       const GatherMaskParams &params) {
    counted("GatherMask", 0, lanes_of<T>());
    check_alignment("dst", dst.at);
    check_alignment("src0", src.at);
    constexpr int64_t block = block_bytes / sizeof(T);
    int64_t period = number == 7   ? 1
                     : number <= 2 ? 2
                                   : 4,
            phase = number == 7   ? 0
                    : number <= 2 ? number - 1
                                  : number - 3;
    int64_t kept = 0, block_step = params.src0BlockStride.checked("src0BlockStride");
    for (int64_t repeat = 0; repeat < params.repeatTimes.checked("repeatTimes"); repeat++) {
        int64_t start = repeat > 0 ? repeat * params.src0RepeatStride.checked("src0RepeatStride") : 0;
        for (int64_t i = 0; i < length; i++) {
            int64_t byte = repeat * params.src1RepeatStride.value * block_bytes + i / 8;
            if (pattern != nullptr ? get_bit(read_local(*pattern, byte, 1), i % 8) : i % period == phase) {
                write_element(dst, kept++,
                              read_element<T>(anywhere(src.at), (start + i / block * block_step) * block + i % block));
            }
        }
    }
    return kept;
}

/* Sixteen blocks in and sixteen out. A row of 32-bit results takes two blocks, and one of 8-bit results half of one. */
template <class T> void transpose_blocks(const Place *dst, const Place *src, const TransDataTo5HDParams &params) {
    int64_t repeats = params.repeatTimes.checked("repeatTimes");
    constexpr int64_t columns = sizeof(T) == 4 ? 8 : 16, size = sizeof(T);
    for (int64_t repeat = 0; repeat < repeats; repeat++) {
        /* A single repeat takes one step first. */
        int64_t steps = (repeats == 1 ? 1 : repeat) * block_bytes;
        int64_t from = steps * params.srcRepStride.checked("srcRepStride") + (size == 1 && params.srcHighHalf ? 16 : 0);
        int64_t to = steps * params.dstRepStride.checked("dstRepStride") + (size == 1 && params.dstHighHalf ? 16 : 0);
        uint8_t turned[2 * vector_bytes];
        for (int row = 0; row < 16; row++) {
            check_alignment("src", src[row].at);
            const uint8_t *at = read_local(anywhere(src[row].at), from, columns * size);
            for (int64_t column = 0; column < columns; column++) {
                set_lane(turned, column * 16 + row, get_lane<T>(at, column));
            }
        }
        for (int i = 0; i < 16; i++) {
            check_alignment("dst", dst[i].at);
            memcpy(write_local(dst[i], to, columns * size), turned + i * columns * size, columns * size);
        }
    }
}

/* Treats each pair of tensors as one of twice the count, and moves element from(i) to i. */
template <class T, class From>
void permute(const char *name, const Place (&dst)[2], const Place (&src)[2], int64_t count, From from) {
    counted(name, count, lanes_of<T>());
    std::vector<uint8_t> values;
    for (const Place &place : src) {
        const uint8_t *at = read_local(place, 0, count * sizeof(T));
        values.insert(values.end(), at, at + count * sizeof(T));
    }
    for (int part = 0; part < 2; part++) {
        check_alignment("dst", dst[part].at);
        uint8_t *at = write_local(dst[part], 0, count * sizeof(T));
        for (int64_t i = 0; i < count; i++) {
            set_lane(at, i, get_lane<T>(values.data(), from(part * count + i)));
        }
    }
}

} // namespace model

#define ASCENDC_MODEL_BY_OFFSETS(Name, dense, sparse, gathers)                                                         \
    template <class T>                                                                                                 \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &offsets,              \
              uint32_t base, model::Number count) {                                                                    \
        model::move_by_offsets(model::counted(#Name, count, model::lanes_of<T>()), model::operand(dense, !(gathers)),  \
                               (sparse).place, offsets.place, base, gathers);                                          \
    }                                                                                                                  \
    template <class T>                                                                                                 \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &offsets,              \
              uint32_t base, model::Mask mask, model::Number repeatTime, model::Number repeatStride) {                 \
        model::Strides strides{1, repeatStride.value};                                                                 \
        model::move_by_offsets(model::repeated(#Name, mask, repeatTime, model::lanes_of<T>(), true, strides, strides), \
                               model::operand(dense, !(gathers)), (sparse).place, offsets.place, base, gathers);       \
    }
ASCENDC_MODEL_BY_OFFSETS(Gather, dst, src, true)
ASCENDC_MODEL_BY_OFFSETS(Scatter, src, dst, false)

template <class T, class U, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<U> &pattern, bool counts,
                uint32_t mask, const GatherMaskParams &params, uint64_t &kept) {
    kept =
        model::gather_masked<T>(dst.place, src.place, &pattern.place, 7, counts ? mask : model::lanes_of<T>(), params);
}

template <class T, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T> &dst, const LocalTensor<T> &src, uint8_t pattern, bool counts, uint32_t mask,
                const GatherMaskParams &params, uint64_t &kept) {
    model::current_call = "GatherMask";
    model::in_range("src1Pattern", pattern, 1, 7);
    kept =
        model::gather_masked<T>(dst.place, src.place, nullptr, pattern, counts ? mask : model::lanes_of<T>(), params);
}

template <class T>
void Interleave(const LocalTensor<T> &dst0, const LocalTensor<T> &dst1, const LocalTensor<T> &src0,
                const LocalTensor<T> &src1, int32_t count) {
    model::permute<T>("Interleave", {dst0.place, dst1.place}, {src0.place, src1.place}, count,
                      [=](int64_t i) { return i % 2 * count + i / 2; });
}

template <class T>
void DeInterleave(const LocalTensor<T> &dst0, const LocalTensor<T> &dst1, const LocalTensor<T> &src0,
                  const LocalTensor<T> &src1, int32_t count) {
    model::permute<T>("DeInterleave", {dst0.place, dst1.place}, {src0.place, src1.place}, count,
                      [=](int64_t i) { return i % count * 2 + i / count; });
}

template <class T>
void DeInterleave(const LocalTensor<T> &dst0, const LocalTensor<T> &dst1, const LocalTensor<T> &src, int32_t count) {
    DeInterleave(dst0, dst1, src, src[count / 2], count / 2);
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16],
                    const TransDataTo5HDParams &params) {
    model::current_call = "TransDataTo5HD";
    model::Place to[16], from[16];
    for (int i = 0; i < 16; i++) {
        to[i] = dst[i].place;
        from[i] = src[i].place;
    }
    model::transpose_blocks<T>(to, from, params);
}

template <class T> void TransDataTo5HD(const uint64_t *dst, const uint64_t *src, const TransDataTo5HDParams &params) {
    model::current_call = "TransDataTo5HD";
    model::Place to[16], from[16];
    for (int i = 0; i < 16; i++) {
        to[i] = model::anywhere(reinterpret_cast<void *>(dst[i]));
        from[i] = model::anywhere(reinterpret_cast<void *>(src[i]));
    }
    model::transpose_blocks<T>(to, from, params);
}

template <class T> void Transpose(const LocalTensor<T> &dst, const LocalTensor<T> &src) {
    static_assert(sizeof(T) == 2, "Transpose takes 16 by 16 elements of 16 bits");
    model::current_call = "Transpose";
    model::Place to[16], from[16];
    for (int i = 0; i < 16; i++) {
        to[i] = dst[16 * i].place;
        from[i] = src[16 * i].place;
    }
    model::transpose_blocks<T>(to, from, {false, false, 1, 0, 0});
}

} // namespace AscendC

#endif
