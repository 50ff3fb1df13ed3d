/* An operator's attributes, as a tiling function reads them. */
#ifndef ASCENDC_MODEL_HOST_ATTRIBUTES_H
#define ASCENDC_MODEL_HOST_ATTRIBUTES_H

#include <ascendc_model/runtime/standard.h>

#include <optional>

namespace gert {

template <class T> struct TypedContinuousVector {
    const T *elements;
    size_t count;

    size_t GetSize() const {
        return count;
    }
    const T *GetData() const {
        return elements;
    }
};
using ContinuousVector = TypedContinuousVector<void>;

/* As in a graph, an integer is kept in 64 bits and a real in 32, and a tiling function may read it as any type. */
class Attribute {
  public:
    template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0> Attribute(T value) {
        std::conditional_t<std::is_floating_point_v<T>, float, int64_t> kept = value;
        memcpy(&bits, &kept, sizeof kept);
    }
    Attribute(const char *value) : text(value) {}
    Attribute(std::vector<int64_t> values) : integers(std::move(values)) {}

    const void *address() const {
        if (integers.has_value()) {
            list = {integers->data(), integers->size()};
            return &list;
        }
        return text != nullptr ? static_cast<const void *>(text) : &bits;
    }

  private:
    int64_t bits = 0;
    const char *text = nullptr;
    std::optional<std::vector<int64_t>> integers;
    mutable ContinuousVector list = {};
};

struct RuntimeAttrs {
    std::vector<Attribute> values;

    size_t GetAttrNum() const {
        return values.size();
    }
    template <class T> const T *GetAttrPointer(size_t index) const {
        return index < values.size() ? static_cast<const T *>(values[index].address()) : nullptr;
    }
    const int64_t *GetInt(size_t index) const {
        return GetAttrPointer<int64_t>(index);
    }
    const float *GetFloat(size_t index) const {
        return GetAttrPointer<float>(index);
    }
    const bool *GetBool(size_t index) const {
        return GetAttrPointer<bool>(index);
    }
    const char *GetStr(size_t index) const {
        return GetAttrPointer<char>(index);
    }
    const TypedContinuousVector<int64_t> *GetListInt(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
};

} // namespace gert

#endif
