/* Dense copies of strided and broadcast tensors, as a kernel wants them. */
#ifndef OPFUZZ_ASCENDC_PACKED_H
#define OPFUZZ_ASCENDC_PACKED_H

#include <ascendc_model/api.h>
#include <opfuzz/ops.h>

namespace opfuzz::ascendc {

/* A tensor as the kernel is to see it. A null tensor is an absent one. */
struct View {
    const opfuzz_tensor *tensor;
    std::vector<int64_t> extents; /* to which its axes are broadcast */
    std::vector<int64_t> shape;   /* that a tiling function is told */

    View(const opfuzz_tensor *given) : tensor(given) {
        if (given != nullptr) {
            shape = extents = std::vector<int64_t>(given->shape, given->shape + given->rank);
        }
    }
};

inline int64_t element_count(const View &view) {
    uint64_t count = 1; /* the other extents of an empty tensor may overflow */
    for (int64_t extent : view.extents) {
        count *= static_cast<uint64_t>(extent);
    }
    return view.tensor != nullptr ? static_cast<int64_t>(count) : 0;
}

/* The tensor repeated to the shape of `like`. */
inline View broadcast(const opfuzz_tensor *tensor, const opfuzz_tensor *like) {
    View view(like);
    view.tensor = tensor;
    return view;
}

/* The same elements under another shape, which must have as many. */
inline View reshape(View view, std::vector<int64_t> shape) {
    view.shape = std::move(shape);
    return view;
}

constexpr int element_bits(opfuzz_dtype dtype) {
    switch (dtype) {
    case OPFUZZ_FLOAT4_E2M1:
    case OPFUZZ_FLOAT4_E1M2:
        return 4;
    case OPFUZZ_FLOAT16:
    case OPFUZZ_BFLOAT16:
    case OPFUZZ_INT16:
        return 16;
    case OPFUZZ_FLOAT32:
    case OPFUZZ_INT32:
        return 32;
    case OPFUZZ_FLOAT64:
    case OPFUZZ_INT64:
        return 64;
    default:
        return 8;
    }
}

/* A device's allocator leaves some bytes after a tensor. With -DOPFUZZ_ASCENDC_SLACK=32 a kernel may stray into them.
 */
#ifndef OPFUZZ_ASCENDC_SLACK
#define OPFUZZ_ASCENDC_SLACK 0
#endif

/* A tensor's elements in row-major order. What changes in them goes back to the tensor when this ends, so it serves
 * for inputs and outputs alike, and an unwritten output or an overwritten input still shows. */
class Packed {
  public:
    explicit Packed(View given) : view(std::move(given)), count(element_count(view)) {
        if (view.tensor == nullptr) {
            return;
        }
        bits = element_bits(view.tensor->dtype);
        if (count > 0 && find_strides() && OPFUZZ_ASCENDC_SLACK == 0) {
            address = static_cast<uint8_t *>(view.tensor->data);
            return;
        }
        copy.assign(static_cast<size_t>(size()) + (size() == 0), 0xff);
        address = copy.data();
        transfer(false);
        before = copy;
    }

    Packed(const Packed &) = delete;
    Packed &operator=(const Packed &) = delete;

    ~Packed() {
        if (copy != before) {
            transfer(true);
        }
    }

    uint8_t *data() const {
        return address;
    }
    int64_t size() const {
        return (count * bits + 7) / 8 + OPFUZZ_ASCENDC_SLACK;
    }
    const View &source() const {
        return view;
    }

  private:
    View view;
    int64_t count;
    int bits = 0;
    uint8_t *address = nullptr;
    std::vector<int64_t> strides;
    std::vector<uint8_t> copy, before;

    /* Returns whether the tensor is dense already. */
    bool find_strides() {
        strides.assign(view.extents.size(), 0);
        bool dense = true;
        int64_t expected = 1;
        for (int axis = static_cast<int>(strides.size()), own = view.tensor->rank; axis-- > 0;) {
            strides[axis] = --own >= 0 && view.tensor->shape[own] != 1 ? view.tensor->strides[own] : 0;
            dense = dense && (view.extents[axis] == 1 || strides[axis] == expected);
            expected *= view.extents[axis];
        }
        return dense;
    }

    template <class T> void transfer_as(bool back) {
        using AscendC::model::get_lane, AscendC::model::set_lane;
        auto *elements = static_cast<uint8_t *>(view.tensor->data);
        const uint8_t *old = before.data();
        const int64_t *extents = view.extents.data(), *steps = strides.data();
        std::vector<int64_t> counters(strides.size());
        int64_t *index = counters.data(), offset = 0;
        int last = static_cast<int>(strides.size()) - 1;
        for (int64_t i = 0; i < count; i++) {
            if (!back) {
                set_lane(address, i, get_lane<T>(elements, offset));
            } else if (T now = get_lane<T>(address, i), then = get_lane<T>(old, i);
                       memcmp(&now, &then, sizeof now) != 0) {
                set_lane(elements, offset, now);
            }
            for (int axis = last; axis >= 0; index[axis--] = 0) {
                if (++index[axis] < extents[axis]) {
                    offset += steps[axis];
                    break;
                }
                offset -= steps[axis] * (extents[axis] - 1);
            }
        }
    }

    void transfer(bool back) {
        bits == 4    ? transfer_as<int4x2_t>(back)
        : bits == 8  ? transfer_as<uint8_t>(back)
        : bits == 16 ? transfer_as<uint16_t>(back)
        : bits == 32 ? transfer_as<uint32_t>(back)
                     : transfer_as<uint64_t>(back);
    }
};

/* Zeroes an output, for a kernel that adds into it. */
inline void clear(const opfuzz_tensor *tensor) {
    Packed packed(tensor);
    memset(packed.data(), 0, packed.size());
}

} // namespace opfuzz::ascendc

#endif
