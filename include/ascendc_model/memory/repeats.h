/* How a call of the memory API walks its operands: by a count, or by a mask, repeats and strides. */
#ifndef ASCENDC_MODEL_MEMORY_REPEATS_H
#define ASCENDC_MODEL_MEMORY_REPEATS_H

#include <ascendc_model/memory/tensors.h>
#include <ascendc_model/runtime/options.h>

namespace AscendC {

struct UnaryRepeatParams {
    model::Field<uint16_t> dstBlkStride = 1, srcBlkStride = 1;
    model::Field<uint8_t> dstRepStride = 8, srcRepStride = 8;

    constexpr UnaryRepeatParams() = default;
    constexpr UnaryRepeatParams(model::Number dst_block, model::Number src_block, model::Number dst_repeat,
                                model::Number src_repeat)
        : dstBlkStride(dst_block.value), srcBlkStride(src_block.value), dstRepStride(dst_repeat.value),
          srcRepStride(src_repeat.value) {}
};

struct BinaryRepeatParams {
    model::Field<uint8_t> dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    model::Field<uint8_t> dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;

    constexpr BinaryRepeatParams() = default;
    constexpr BinaryRepeatParams(model::Number dst_block, model::Number src0_block, model::Number src1_block,
                                 model::Number dst_repeat, model::Number src0_repeat, model::Number src1_repeat)
        : dstBlkStride(dst_block.value), src0BlkStride(src0_block.value), src1BlkStride(src1_block.value),
          dstRepStride(dst_repeat.value), src0RepStride(src0_repeat.value), src1RepStride(src1_repeat.value) {}
};

enum class MaskMode : uint8_t { NORMAL, COUNTER };
constexpr uint64_t MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {0, 0};

namespace model {

/* A mask argument: a count of leading lanes, or a bit for each lane. */
struct Mask {
    int64_t count = 0;
    const uint64_t *bits = nullptr;

    template <class T, std::enable_if_t<std::is_convertible_v<T, int64_t>, int> = 0>
    Mask(T lanes) : count(static_cast<int64_t>(lanes)) {}
    Mask(const uint64_t *words) : bits(words) {}
};

constexpr uint64_t low_bits(int64_t count) {
    return count >= 64 ? ~uint64_t{0} : count <= 0 ? 0 : (uint64_t{1} << count) - 1;
}

/* The lanes of one repeat, which the widest of a call's types decides. */
template <class... T> constexpr int lanes_of() {
    int widest = 8;
    ((widest = bits_of<T> > widest ? bits_of<T> : widest), ...);
    return 8 * vector_bytes / widest;
}

inline void set_mask(Mask mask, int lanes) {
    uint64_t *words = core().mask;
    if (core().counter_mode) {
        words[0] = mask.bits != nullptr ? mask.bits[0] : mask.count;
    } else if (mask.bits == nullptr) {
        in_range("mask", mask.count, 0, lanes);
        words[0] = low_bits(mask.count);
        words[1] = low_bits(mask.count - 64);
    } else {
        /* For wider types the manual lets the array have one word. */
        words[0] = mask.bits[0];
        words[1] = lanes > 64 ? mask.bits[1] : 0;
    }
}

/* A stride in blocks, with the most that its field holds. It is checked only if the call takes such a step. */
struct Stride {
    int64_t value, most;

    template <class T> Stride(Field<T> field) : value(field.value), most(std::numeric_limits<T>::max()) {}
    Stride(int64_t blocks, int64_t limit = 65535) : value(blocks), most(limit) {}
};

struct Strides {
    Stride block, repeat;

    Strides(Stride between_blocks = 1, Stride between_repeats = 8) : block(between_blocks), repeat(between_repeats) {}
};

/* Which lanes of which repeats a call works on. */
struct Walk {
    int lanes;
    int64_t repeats;
    int64_t count; /* over all repeats, or -1 if the mask chooses */
    bool dense;    /* the strides are not used */
    uint64_t mask[4] = {};
    Strides strides[3] = {Strides(), Strides(), Strides()}; /* of the result and two sources */

    /* One past the last lane in use. */
    int used(int64_t repeat) const {
        if (count >= 0) {
            return count - repeat * lanes < lanes ? static_cast<int>(count - repeat * lanes) : lanes;
        }
        int end = lanes;
        while (end > 0 && !is_on(end - 1)) {
            end--;
        }
        return end;
    }

    /* For a lane before `used`. */
    bool is_on(int lane) const {
        return count >= 0 || (mask[lane / 64] >> lane % 64 & 1) != 0;
    }
};

inline Walk plain_walk(const char *name, int64_t count, int lanes) {
    current_call = name;
    return {lanes, divide_up(in_range("count", count, 0, INT32_MAX), lanes), count, true};
}

/* A counted call leaves the mask as a kernel starts with it. */
inline Walk counted(const char *name, Number count, int lanes, bool sets_mask = true) {
    Core &own = core();
    if (!sets_mask) {
        return plain_walk(name, own.counter_mode ? static_cast<int64_t>(own.mask[0]) : count.value, lanes);
    }
    own.counter_mode = false;
    own.mask[0] = own.mask[1] = ~uint64_t{0};
    return plain_walk(name, count.value, lanes);
}

inline Walk repeated(const char *name, Mask mask, Number repeats, int lanes, bool sets_mask, Strides result,
                     Strides first = {}, Strides second = {}, int64_t most_repeats = 255) {
    current_call = name;
    if (sets_mask) {
        set_mask(mask, lanes);
    }
    const uint64_t *words = core().mask;
    Walk walk{lanes, 0, -1, false, {words[0], words[1]}, {result, first, second}};
    if (core().counter_mode) {
        walk.count = in_range("mask", static_cast<int64_t>(words[0]), 0, INT32_MAX);
        walk.repeats = divide_up(walk.count, lanes);
        return walk;
    }
    /* The register has no bits for the upper lanes of 8-bit types. */
    for (int i = 2; i < 4; i++) {
        walk.mask[i] = sets_mask && mask.bits == nullptr ? low_bits(mask.count - 64 * int64_t{i}) : 0;
    }
    in_range("repeatTime", repeats.value, 0, most_repeats);
    walk.repeats = walk.used(0) > 0 ? repeats.value : 0;
    return walk;
}

inline Walk repeated(const char *name, Mask mask, Number repeats, int lanes, bool sets_mask,
                     const UnaryRepeatParams &p) {
    Strides source{p.srcBlkStride, p.srcRepStride};
    return repeated(name, mask, repeats, lanes, sets_mask, Strides{p.dstBlkStride, p.dstRepStride}, source, source);
}

inline Walk repeated(const char *name, Mask mask, Number repeats, int lanes, bool sets_mask,
                     const BinaryRepeatParams &p) {
    return repeated(name, mask, repeats, lanes, sets_mask, Strides{p.dstBlkStride, p.dstRepStride},
                    {p.src0BlkStride, p.src0RepStride}, {p.src1BlkStride, p.src1RepStride});
}

} // namespace model

inline void SetMaskCount() {
    model::core().counter_mode = true;
}
inline void SetMaskNorm() {
    model::core().counter_mode = false;
}

template <class T, MaskMode = MaskMode::NORMAL> void SetVectorMask(uint64_t high, uint64_t low) {
    model::core().mask[0] = low;
    model::core().mask[1] = high;
}

template <class T, MaskMode mode = MaskMode::NORMAL> void SetVectorMask(int32_t count) {
    model::current_call = "SetVectorMask";
    if (mode == MaskMode::COUNTER) {
        SetVectorMask<T>(0, count);
    } else {
        model::in_range("len", count, 0, sizeof(T) > 2 ? model::lanes_of<T>() : 128);
        SetVectorMask<T>(model::low_bits(count - 64), model::low_bits(count));
    }
}

struct AscendCUtils {
    template <class T> static void SetMask(int32_t count) {
        model::set_mask(count, sizeof(T) > 2 ? model::lanes_of<T>() : 128);
    }
    template <class T> static void SetMask(uint64_t high, uint64_t low) {
        SetVectorMask<T>(high, low);
    }
};

inline void ResetMask() {
    SetVectorMask<half>(~uint64_t{0}, ~uint64_t{0});
}

} // namespace AscendC

#endif
