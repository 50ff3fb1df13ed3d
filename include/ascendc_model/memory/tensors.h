/* LocalTensor and GlobalTensor. A tensor's bounds are checked when it is used, not when it is made. */
#ifndef ASCENDC_MODEL_MEMORY_TENSORS_H
#define ASCENDC_MODEL_MEMORY_TENSORS_H

#include <ascendc_model/language.h>
#include <ascendc_model/runtime/global_memory.h>

namespace AscendC {

enum class TPosition { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, MAX };
using QuePosition = TPosition;
enum class Hardware { GM, UB };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT };
enum class CacheRwMode { READ = 1, WRITE, RW };

template <class T> class LocalTensor {
  public:
    using PrimType = T;
    model::Place place;

    LocalTensor() = default;
    explicit LocalTensor(const model::Place &buffer) : place(buffer), length(buffer.end - buffer.at) {}
    LocalTensor(TPosition, uint32_t address, uint32_t count) {
        model::current_call = "LocalTensor";
        place = model::core().add_buffer(address, model::whole_blocks(bytes(count)));
        length = bytes(count);
    }

    /* Local addresses have 32 bits, so an offset that wrapped below zero still counts back. */
    LocalTensor operator[](uint32_t offset) const {
        LocalTensor later = *this;
        later.place.at += bytes(static_cast<int32_t>(offset));
        later.length -= bytes(static_cast<int32_t>(offset));
        return later;
    }

    template <class Pending, class = decltype(Pending::assign_to)> LocalTensor &operator=(const Pending &call) {
        call.assign_to(*this);
        return *this;
    }

    template <class U> LocalTensor<U> ReinterpretCast() const {
        LocalTensor<U> other(place);
        other.SetBufferLen(static_cast<uint32_t>(length));
        return other;
    }

    T GetValue(uint32_t index) const {
        model::current_call = "GetValue";
        return model::read_element<T>(place, static_cast<int32_t>(index));
    }

    template <class U> void SetValue(uint32_t index, U value) const {
        model::current_call = "SetValue";
        model::write_element(place, static_cast<int32_t>(index), model::to_element<T>(value));
    }

    T &operator()(uint32_t index) const {
        model::current_call = "operator()";
        const uint8_t *at = model::read_local(place, bytes(static_cast<int32_t>(index)), sizeof(T));
        model::core().touch(at, sizeof(T));
        return *reinterpret_cast<T *>(const_cast<uint8_t *>(at));
    }

    T *GetPhyAddr(uint32_t offset = 0) const {
        if (place.begin != nullptr) {
            model::core().touch(place.begin, place.end - place.begin);
        }
        return reinterpret_cast<T *>((*this)[offset].place.at);
    }

    uint32_t GetSize() const {
        return static_cast<uint32_t>(length * 8 / model::bits_of<T>);
    }
    uint32_t GetLength() const {
        return static_cast<uint32_t>(length);
    }
    void SetSize(uint32_t count) {
        length = bytes(count);
    }
    void SetBufferLen(uint32_t byte_count) {
        length = byte_count;
    }
    template <class U> void SetAddrWithOffset(const LocalTensor<U> &other, uint32_t offset) {
        *this = other[offset].template ReinterpretCast<T>();
    }

  private:
    int64_t length = 0;

    static constexpr int64_t bytes(int64_t count) {
        return count * model::bits_of<T> / 8;
    }
};

template <class T> class GlobalTensor {
  public:
    using PrimType = T;
    const void *origin = nullptr;
    uintptr_t address = 0;

    /* A device does not hold a kernel to `count`, so the bounds are those of the memory itself. */
    void SetGlobalBuffer(const T *buffer, uint64_t count = 0) {
        origin = buffer;
        address = reinterpret_cast<uintptr_t>(buffer);
        size = count;
    }

    GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor later = *this;
        later.address += model::bits_of<T> == 4 ? offset / 2 : offset * sizeof(T);
        later.size -= offset;
        return later;
    }

    template <class U> GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> other;
        other.SetGlobalBuffer(static_cast<const U *>(origin), size * model::bits_of<T> / model::bits_of<U>);
        other.address = address;
        return other;
    }

    std::remove_const_t<T> GetValue(uint64_t index) const {
        model::current_call = "GetValue";
        uint8_t value[sizeof(T)];
        model::global_memory().read(origin, (*this)[index].address, value, sizeof value);
        return model::get_lane<std::remove_const_t<T>>(value, 0);
    }

    void SetValue(uint64_t index, T value) const {
        model::current_call = "SetValue";
        model::global_memory().write(origin, (*this)[index].address, &value, sizeof value);
    }

    T &operator()(uint64_t index) const {
        model::current_call = "operator()";
        model::global_memory().check_bounds(origin, (*this)[index].address, sizeof(T), "reaches");
        return *GetPhyAddr(index);
    }

    T *GetPhyAddr(uint64_t offset = 0) const {
        return reinterpret_cast<T *>((*this)[offset].address);
    }
    uint64_t GetSize() const {
        return size;
    }
    /* A hint changes speed alone. */
    template <CacheRwMode = CacheRwMode::RW> void SetL2CacheHint(CacheMode) {}

  private:
    uint64_t size = 0;
};

template <Hardware = Hardware::UB> class LocalMemAllocator {
  public:
    template <class T> LocalTensor<T> Alloc(uint32_t count) {
        LocalTensor<T> tensor(TPosition::VECCALC, used, count);
        used += static_cast<uint32_t>(tensor.place.end - tensor.place.begin);
        return tensor;
    }
    template <class T, uint32_t count> LocalTensor<T> Alloc() {
        return Alloc<T>(count);
    }
    template <TPosition, class T> LocalTensor<T> Alloc(uint32_t count) {
        return Alloc<T>(count);
    }
    template <TPosition, class T, uint32_t count> LocalTensor<T> Alloc() {
        return Alloc<T>(count);
    }
    uint32_t GetCurAddr() const {
        return used;
    }

  private:
    uint32_t used = 0;
};

} // namespace AscendC

#endif
