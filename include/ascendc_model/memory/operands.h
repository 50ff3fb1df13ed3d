/* Moves a call's operands through the lanes of each repeat. */
#ifndef ASCENDC_MODEL_MEMORY_OPERANDS_H
#define ASCENDC_MODEL_MEMORY_OPERANDS_H

#include <ascendc_model/memory/repeats.h>

namespace AscendC::model {

/* A tensor or a scalar in a call. */
struct Operand {
    Place place;
    int bits = 0;
    int position = 0; /* which of the walk's strides it takes: 0 for the result's */
    bool is_scalar = false;
    uint8_t scalar[8] = {};
};

template <class T> Operand operand(const LocalTensor<T> &tensor, int position) {
    return {tensor.place, bits_of<T>, position};
}

template <class T> Operand scalar_operand(T value) {
    Operand made{{}, 8 * sizeof value, 0, true};
    memcpy(made.scalar, &value, sizeof value);
    return made;
}

struct Vector {
    alignas(8) uint8_t bytes[vector_bytes];
};

/* Calls move(offset in the tensor, offset in a vector, bytes) for each unbroken piece of one repeat. */
template <class Move> void each_piece(const Walk &walk, const Operand &tensor, int64_t repeat, Move move) {
    static constexpr const char *names[] = {"dst", "its first source", "its second source"};
    check_alignment(names[tensor.position], tensor.place.at);
    const Strides &strides = walk.strides[tensor.position];
    int used = walk.used(repeat);
    int64_t start = repeat * walk.lanes * tensor.bits / 8, block_step = 1;
    if (!walk.dense) {
        start = repeat > 0
                    ? repeat * in_range("a repeat stride", strides.repeat.value, 0, strides.repeat.most) * block_bytes
                    : 0;
        block_step = int64_t{used} * tensor.bits > 8 * block_bytes
                         ? in_range("a block stride", strides.block.value, 0, strides.block.most)
                         : 1;
    }
    for (int first = 0, end = 0; first < used; first = end + 1) {
        for (end = walk.count >= 0 ? used : first; end < used && walk.is_on(end);) {
            end++;
        }
        int64_t from = int64_t{first} * tensor.bits / 8, to = divide_up(int64_t{end} * tensor.bits, 8);
        while (end > first && from < to) {
            int64_t stop = block_step == 1 || to < whole_blocks(from + 1) ? to : whole_blocks(from + 1);
            move(start + from / block_bytes * block_step * block_bytes + from % block_bytes, from, stop - from);
            from = stop;
        }
    }
}

inline void load(const Walk &walk, const Operand &source, int64_t repeat, Vector &vector) {
    if (!source.is_scalar) {
        each_piece(walk, source, repeat, [&](int64_t offset, int64_t lane_offset, int64_t bytes) {
            memcpy(vector.bytes + lane_offset, read_local(source.place, offset, bytes), bytes);
        });
    } else if (repeat == 0) {
        for (int i = 0; i < vector_bytes; i++) {
            vector.bytes[i] = source.scalar[i & (source.bits / 8 - 1)];
        }
    }
}

inline void store(const Walk &walk, const Operand &result, int64_t repeat, const Vector &vector) {
    each_piece(walk, result, repeat, [&](int64_t offset, int64_t lane_offset, int64_t bytes) {
        memcpy(write_local(result.place, offset, bytes), vector.bytes + lane_offset, bytes);
    });
}

/* Each repeat reads all its sources before it writes. */
inline void run_lanes(const Walk &walk, LaneLoop loop, const Rounding &rounding, const Operand &result,
                      const Operand *sources, int count) {
    Vector in[3] = {}, out = {};
    const uint8_t *inputs[] = {in[0].bytes, in[1].bytes, in[2].bytes};
    for (int64_t repeat = 0; repeat < walk.repeats; repeat++) {
        for (int i = 0; i < count; i++) {
            load(walk, sources[i], repeat, in[i]);
        }
        loop(out.bytes, inputs, walk.used(repeat), rounding);
        store(walk, result, repeat, out);
    }
}

/* An operand that knows its type. */
template <class T> struct Source : Operand {};

template <class T> Source<T> source(const LocalTensor<T> &tensor, int position) {
    return {operand(tensor, position)};
}

template <class T, class S> Source<T> constant(const S &value) {
    return {scalar_operand(to_element<T>(value))};
}

/* A tensor, or a scalar that stands for one. */
template <class T, class S> Source<T> either(const S &value, int position) {
    if constexpr (std::is_same_v<S, LocalTensor<T>>) {
        return source(value, position);
    } else {
        return constant<T>(value);
    }
}

template <class Op, class D, class... S>
void apply(const Walk &walk, const Rounding &rounding, const LocalTensor<D> &dst, const Source<S> &...sources) {
    const Operand list[] = {sources...};
    run_lanes(walk, lane_loop<Op, D, S...>, rounding, operand(dst, 0), list, sizeof...(S));
}

} // namespace AscendC::model

#endif
