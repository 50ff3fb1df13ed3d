/* Lists of tensors in global memory. A list is 64-bit words: the byte offset of its pointers; then for each tensor its
 * rank, with its index in the upper half, and its extents; and then the pointers. */
#ifndef ASCENDC_MODEL_MEMORY_LISTS_H
#define ASCENDC_MODEL_MEMORY_LISTS_H

#include <ascendc_model/memory/tensors.h>

namespace AscendC {

template <class T> class TensorDesc {
  public:
    void SetShapeAddr(uint64_t *extents) {
        shape = extents;
    }
    uint64_t GetDim() const {
        return static_cast<uint32_t>(*words);
    }
    uint64_t GetIndex() const {
        return *words >> 32;
    }
    uint64_t GetShape(uint32_t axis) const {
        return shape[axis];
    }
    T *GetDataPtr() const {
        return data;
    }
    GlobalTensor<T> GetDataObj() const {
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data);
        return tensor;
    }

  private:
    friend class ListTensorDesc;
    const uint64_t *words = nullptr;
    uint64_t *shape = nullptr;
    T *data = nullptr;
};

class ListTensorDesc {
  public:
    ListTensorDesc() = default;
    ListTensorDesc(const void *list, uint32_t = 0, uint32_t = 0) {
        Init(list);
    }
    void Init(const void *list, uint32_t = 0, uint32_t = 0) {
        words = static_cast<const uint64_t *>(list);
    }

    uint32_t GetSize() const {
        uint32_t count = 0;
        while (describe(count) < words + words[0] / 8) {
            count++;
        }
        return count;
    }

    template <class T> T *GetDataPtr(uint32_t index) const {
        model::current_call = "GetDataPtr";
        return reinterpret_cast<T *>(words[words[0] / 8 + model::in_range("index", index, 0, int64_t{GetSize()} - 1)]);
    }

    template <class T> void GetDesc(TensorDesc<T> &tensor, uint32_t index) const {
        tensor.data = GetDataPtr<T>(index);
        tensor.words = describe(index);
        for (uint64_t axis = 0; axis < tensor.GetDim(); axis++) {
            tensor.shape[axis] = tensor.words[1 + axis];
        }
    }

  private:
    const uint64_t *words = nullptr;

    const uint64_t *describe(uint32_t index) const {
        const uint64_t *at = words + 1;
        for (; index > 0; index--) {
            at += 1 + static_cast<uint32_t>(*at);
        }
        return at;
    }
};

} // namespace AscendC

#endif
