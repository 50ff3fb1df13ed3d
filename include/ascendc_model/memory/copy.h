/* DataCopy and DataCopyPad: moves between global memory and the unified buffer, and within the latter. */
#ifndef ASCENDC_MODEL_MEMORY_COPY_H
#define ASCENDC_MODEL_MEMORY_COPY_H

#include <ascendc_model/memory/tensors.h>

namespace AscendC {

/* Lengths and gaps are in blocks for DataCopy. For DataCopyPad the length, and a gap in global memory, are in bytes. */
struct DataCopyParams {
    model::Field<uint16_t> blockCount = 1, blockLen = 0;
    union {
        model::Field<uint16_t> srcStride = 0, srcGap;
    };
    union {
        model::Field<uint16_t> dstStride = 0, dstGap;
    };

    constexpr DataCopyParams() {}
    constexpr DataCopyParams(model::Number count, model::Number length, model::Number source_gap,
                             model::Number target_gap)
        : blockCount(count.value), blockLen(length.value), srcStride(source_gap.value), dstStride(target_gap.value) {}
};

struct DataCopyExtParams {
    using Gap = model::Field<std::conditional_t<model::has_registers, int64_t, uint32_t>>;
    model::Field<uint16_t> blockCount = 1;
    model::Field<uint32_t> blockLen = 0;
    Gap srcStride = 0, dstStride = 0;
    uint32_t rsv = 0;

    constexpr DataCopyExtParams() = default;
    constexpr DataCopyExtParams(model::Number count, model::Number length, model::Number source_gap,
                                model::Number target_gap, model::Number)
        : blockCount(count.value), blockLen(length.value), srcStride(source_gap.value), dstStride(target_gap.value) {}
};

template <class T> struct DataCopyPadExtParams {
    bool isPad = false;
    model::Field<uint8_t> leftPadding = 0, rightPadding = 0;
    T paddingValue{};

    constexpr DataCopyPadExtParams() = default;
    template <class V = T>
    constexpr DataCopyPadExtParams(model::Number pads, model::Number left, model::Number right, V value)
        : isPad(pads.value != 0), leftPadding(left.value), rightPadding(right.value),
          paddingValue(model::to_element<T>(value)) {}
};

/* Its value is the bits of an element. */
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

enum class PaddingMode : uint8_t { Normal, Compact };
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct LoopModeParams {
    uint32_t loop1Size = 0, loop2Size = 0;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

namespace model {

/* Rows of `length` bytes. The gaps are in bytes too. */
struct Rows {
    int64_t count, length, source_gap, target_gap;
};

struct Padding {
    int64_t left = 0, right = 0, element = 1; /* bytes */
    const void *value = nullptr;
};

inline Rows counted_rows(Number count, int bits) {
    current_call = "DataCopy";
    int64_t bytes = in_range("count", count.value, 0, UINT32_MAX) * bits / 8;
    if (bytes % block_bytes != 0) {
        broken("partial-block", "of %lld elements is %lld bytes, which the device cuts to %lld",
               static_cast<long long>(count.value), static_cast<long long>(bytes),
               static_cast<long long>(bytes) / block_bytes * block_bytes);
    }
    return {1, bytes, 0, 0};
}

/* With one row the gaps mean nothing, and kernels leave any value there. */
inline Rows rows_of(const char *name, const DataCopyParams &params, int64_t unit, int64_t source_unit,
                    int64_t target_unit) {
    current_call = name;
    Rows rows{params.blockCount.checked("blockCount", 4095), params.blockLen.checked("blockLen") * unit, 0, 0};
    if (rows.count > 1) {
        rows.source_gap = params.srcStride.checked("srcStride") * source_unit;
        rows.target_gap = params.dstStride.checked("dstStride") * target_unit;
    }
    return rows;
}

inline Rows block_rows(const DataCopyParams &params) {
    return rows_of("DataCopy", params, block_bytes, block_bytes, block_bytes);
}

inline Rows padded_rows(const DataCopyParams &params, bool inward) {
    return rows_of("DataCopyPad", params, 1, inward ? 1 : block_bytes, inward ? block_bytes : 1);
}

inline Rows padded_rows(const DataCopyExtParams &params, bool inward) {
    current_call = "DataCopyPad";
    Rows rows{params.blockCount.checked("blockCount", 4095), params.blockLen.checked("blockLen", 2097151), 0, 0};
    int64_t global_most = has_registers ? (int64_t{1} << 40) - 1 : UINT32_MAX,
            local_most = has_registers ? 65535 : UINT32_MAX;
    if (rows.count > 1 && inward) {
        rows.source_gap = in_range("srcStride", params.srcStride.value, has_registers ? -rows.length : 0, global_most);
        rows.target_gap = params.dstStride.checked("dstStride", local_most) * block_bytes;
    } else if (rows.count > 1) {
        rows.source_gap = params.srcStride.checked("srcStride", local_most) * block_bytes;
        rows.target_gap = params.dstStride.checked("dstStride", global_most);
    }
    return rows;
}

/* Calls `copy` with the source's and the target's offset for each turn of the loops that SetLoopModePara set. */
template <class Copy> void each_turn(DataCopyMVType direction, const Rows &rows, const Place &local, Copy copy) {
    if (rows.count == 0 || rows.length == 0) {
        return;
    }
    check_alignment(direction == DataCopyMVType::OUT_TO_UB ? "dst" : "src", local.at);
    const CopyLoop &loop = core().loops[static_cast<int>(direction)];
    for (int64_t outer = 0; outer < loop.sizes[1]; outer++) {
        for (int64_t inner = 0; inner < loop.sizes[0]; inner++) {
            copy(outer * loop.source_strides[1] + inner * loop.source_strides[0],
                 outer * loop.target_strides[1] + inner * loop.target_strides[0]);
        }
    }
}

inline void pad(uint8_t *at, int64_t bytes, const void *value, int64_t element) {
    if (value == nullptr) {
        core().spoil(at, bytes);
    }
    for (int64_t i = 0; value != nullptr && i < bytes; i++) {
        at[i] = static_cast<const uint8_t *>(value)[i % element];
    }
}

inline void copy_in(const Place &to, const void *origin, uintptr_t from, const Rows &rows, Padding padding = {},
                    bool compact = false) {
    /* Compact rows lie end to end, and are padded as one. */
    int64_t groups = compact ? 1 : rows.count, joined = compact ? rows.count : 1;
    int64_t left = compact ? 0 : padding.left, data = joined * rows.length;
    int64_t size = whole_blocks(left + data + (compact ? 0 : padding.right));
    bool repeats_first = padding.left + padding.right == 0 && (padding.value == nullptr || !has_registers);
    each_turn(DataCopyMVType::OUT_TO_UB, rows, to, [&](int64_t source, int64_t target) {
        for (int64_t group = 0; group < groups; group++) {
            uint8_t *at = write_local(to, target + group * (size + rows.target_gap), size);
            for (int64_t row = 0; row < joined; row++) {
                global_memory().read(origin, from + source + (group + row) * (rows.length + rows.source_gap),
                                     at + left + row * rows.length, rows.length);
            }
            if (size > data) {
                pad(at, left, padding.value, padding.element);
                pad(at + left + data, size - left - data, repeats_first ? at : padding.value, padding.element);
            }
        }
    });
}

inline void copy_out(const void *origin, uintptr_t to, const Place &from, const Rows &rows, bool compact = false) {
    int64_t pitch = compact ? rows.length : whole_blocks(rows.length) + rows.source_gap;
    each_turn(DataCopyMVType::UB_TO_OUT, rows, from, [&](int64_t source, int64_t target) {
        for (int64_t row = 0; row < rows.count; row++) {
            const uint8_t *at = read_local(from, source + row * pitch, rows.length);
            uintptr_t address = to + target + row * (rows.length + rows.target_gap);
            if (core().atomic == Atomic::none) {
                global_memory().write(origin, address, at, rows.length);
            } else {
                global_memory().update(origin, address, at, rows.length, core().combine, core().atomic);
            }
        }
    });
}

inline void copy_within(const Place &to, const Place &from, const Rows &rows) {
    for (int64_t row = 0; row < rows.count && rows.length > 0; row++) {
        check_alignment("dst", to.at);
        check_alignment("src", from.at);
        const uint8_t *at = read_local(from, row * (rows.length + rows.source_gap), rows.length);
        memmove(write_local(to, row * (rows.length + rows.target_gap), rows.length), at, rows.length);
    }
}

template <class V> Padding padding_of(const DataCopyPadExtParams<V> &params, int64_t element) {
    const void *preset = core().has_pad_value ? core().pad_value : nullptr;
    return {params.leftPadding.checked("leftPadding", block_bytes / element) * element,
            params.rightPadding.checked("rightPadding", block_bytes / element) * element, element,
            params.isPad ? &params.paddingValue : preset};
}

} // namespace model

template <class T> void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, model::Number count) {
    model::copy_in(dst.place, src.origin, src.address, model::counted_rows(count, model::bits_of<T>));
}

template <class T> void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<T> &src, model::Number count) {
    model::copy_out(dst.origin, dst.address, src.place, model::counted_rows(count, model::bits_of<T>));
}

template <class T> void DataCopy(const LocalTensor<T> &dst, const LocalTensor<T> &src, model::Number count) {
    model::copy_within(dst.place, src.place, model::counted_rows(count, model::bits_of<T>));
}

template <class T> void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const DataCopyParams &params) {
    model::copy_in(dst.place, src.origin, src.address, model::block_rows(params));
}

template <class T> void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const DataCopyParams &params) {
    model::copy_out(dst.origin, dst.address, src.place, model::block_rows(params));
}

template <class T> void DataCopy(const LocalTensor<T> &dst, const LocalTensor<T> &src, const DataCopyParams &params) {
    model::copy_within(dst.place, src.place, model::block_rows(params));
}

#define ASCENDC_MODEL_PADDED_COPY(Params, Pad)                                                                         \
    template <class T, PaddingMode mode = PaddingMode::Normal>                                                         \
    void DataCopyPad(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const Params &params, const Pad &pad) {    \
        model::Rows rows = model::padded_rows(params, true);                                                           \
        model::copy_in(dst.place, src.origin, src.address, rows, model::padding_of(pad, sizeof(T)),                    \
                       mode == PaddingMode::Compact);                                                                  \
    }                                                                                                                  \
    template <class T, PaddingMode mode = PaddingMode::Normal>                                                         \
    void DataCopyPad(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const Params &params) {                    \
        model::copy_out(dst.origin, dst.address, src.place, model::padded_rows(params, false),                         \
                        mode == PaddingMode::Compact);                                                                 \
    }
ASCENDC_MODEL_PADDED_COPY(DataCopyParams, DataCopyPadParams)
ASCENDC_MODEL_PADDED_COPY(DataCopyExtParams, DataCopyPadExtParams<T>)

template <class T, TPosition = TPosition::MAX> void SetPadValue(T value) {
    model::core().has_pad_value = true;
    model::set_lane(model::core().pad_value, 0, value);
}

inline void SetLoopModePara(const LoopModeParams &params, DataCopyMVType direction) {
    auto number = [](uint64_t value) { return static_cast<int64_t>(value); };
    model::core().loops[static_cast<int>(direction)] = {{params.loop1Size, params.loop2Size},
                                                        {number(params.loop1SrcStride), number(params.loop2SrcStride)},
                                                        {number(params.loop1DstStride), number(params.loop2DstStride)}};
}

inline void ResetLoopModePara(DataCopyMVType direction) {
    model::core().loops[static_cast<int>(direction)] = {};
}

} // namespace AscendC

#endif
