/* TPipe and TBufPool, which give queues and buffers their memory. */
#ifndef ASCENDC_MODEL_MEMORY_PIPE_H
#define ASCENDC_MODEL_MEMORY_PIPE_H

#include <ascendc_model/memory/queues.h>

namespace AscendC {

enum class HardEvent : uint8_t {
    MTE2_V,
    V_MTE2,
    MTE3_V,
    V_MTE3,
    MTE2_MTE3,
    MTE3_MTE2,
    S_V,
    V_S,
    S_MTE2,
    MTE2_S,
    S_MTE3,
    MTE3_S,
    V_V,
    MTE2_MTE2,
    MTE3_MTE3,
    MAX
};
using TEventID = int8_t;

namespace model {

/* Hands out a part of the unified buffer from its start: all of it for a TPipe, less for a TBufPool. */
class Pool {
  public:
    int64_t begin = 0, used = 0, size = unified_buffer_bytes;

    bool InitBuffer(Queue &queue, Number count, Number bytes) {
        current_call = "InitBuffer";
        int &taken = own_slots != nullptr ? own_slot_count : core().slot_count;
        Slot *first = (own_slots != nullptr ? own_slots : core().slots) + taken;
        int wanted = static_cast<int>(in_range("num", count.value, 0, 255));
        in_range("a count of buffers", taken += wanted, 0, Core::most_buffers);
        for (int i = 0; i < wanted; i++) {
            int64_t length = whole_blocks(static_cast<uint32_t>(bytes.value));
            Place place = core().add_buffer(take(length), length);
            first[i] = {place.begin, place.end, false};
        }
        queue.assign(first, wanted);
        return true;
    }

    bool InitBuffer(Queue &buffer, Number bytes) {
        return InitBuffer(buffer, 1, bytes);
    }

    bool InitBufPool(Pool &pool, uint32_t bytes) {
        current_call = "InitBufPool";
        pool.size = whole_blocks(bytes);
        pool.begin = take(pool.size);
        pool.Reset();
        return true;
    }

    bool InitBufPool(Pool &pool, uint32_t bytes, const Pool &shared) {
        current_call = "InitBufPool";
        pool.size = in_range("len", whole_blocks(bytes), 0, shared.size);
        pool.begin = shared.begin;
        pool.Reset();
        return true;
    }

    /* The memory keeps its contents. */
    void Reset() {
        used = 0;
        (own_slots != nullptr ? own_slot_count : core().slot_count) = 0;
    }

  protected:
    Slot *own_slots = nullptr;

  private:
    int own_slot_count = 0;

    int64_t take(int64_t bytes) {
        if (used + bytes > size) {
            broken("unified-buffer-full", "brings the buffers to %lld bytes, and the %s has %lld",
                   static_cast<long long>(used) + bytes, own_slots != nullptr ? "pool" : "unified buffer",
                   static_cast<long long>(size));
        }
        used += bytes;
        return begin + used - bytes;
    }
};

} // namespace model

template <TPosition, uint32_t buffer_count = 4> class TBufPool : public model::Pool {
  public:
    TBufPool() {
        own_slots = storage;
        size = 0;
    }

  private:
    model::Slot storage[model::Core::most_buffers];
};

class TPipe : public model::Pool {
  public:
    TPipe() {
        Init();
    }
    void Init() {
        model::current_call = "TPipe";
        used = 0;
        model::core().pipe = this;
    }
    void Destroy() {
        Reset();
    }
    void DestroyWithoutPipeAll() {
        Reset();
    }

    /* No flag is ever waited for, so one number serves all. */
    TEventID FetchEventID(HardEvent) {
        return 0;
    }
    template <HardEvent> TEventID FetchEventID() {
        return 0;
    }
    template <HardEvent> TEventID AllocEventID() {
        return 0;
    }
    template <HardEvent> void ReleaseEventID(TEventID) {}
};

inline TPipe *GetTPipePtr() {
    return model::core().pipe;
}

/* All that the pipe has not handed out. */
template <class T, TPosition> bool PopStackBuffer(LocalTensor<T> &tensor) {
    int64_t used = GetTPipePtr() != nullptr ? GetTPipePtr()->used : 0;
    tensor = LocalTensor<T>(model::core().add_buffer(used, model::unified_buffer_bytes - used));
    return true;
}

} // namespace AscendC

using AscendC::GetTPipePtr;

#endif
