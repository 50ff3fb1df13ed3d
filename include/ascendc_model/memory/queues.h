/* TQue and TBuf. Calls finish in program order, so a wait that is not over at once never ends.
 */
#ifndef ASCENDC_MODEL_MEMORY_QUEUES_H
#define ASCENDC_MODEL_MEMORY_QUEUES_H

#include <ascendc_model/memory/tensors.h>

namespace AscendC {

/* These let a device's compiler work out more ahead of time, and change no result. */
struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

namespace model {

class Queue {
  public:
    explicit Queue(int queue_depth) : depth(queue_depth) {}

    void assign(Slot *first, int count) {
        slots = first;
        slot_count = count;
        next = queued_count = 0;
        whole = count > 0 ? Place{first->begin, first->begin, first->end, first} : Place{};
    }

    template <class T> LocalTensor<T> AllocTensor() {
        return LocalTensor<T>(allocate());
    }
    template <class T> void AllocTensor(LocalTensor<T> &tensor) {
        tensor = AllocTensor<T>();
    }
    template <class T> bool EnQue(const LocalTensor<T> &tensor) {
        return push(tensor.place.slot);
    }
    template <TPosition, TPosition, class T> bool EnQue(const LocalTensor<T> &tensor) {
        return EnQue(tensor);
    }
    template <class T = uint8_t> LocalTensor<T> DeQue() {
        return LocalTensor<T>(pop());
    }
    template <TPosition, TPosition, class T> LocalTensor<T> DeQue() {
        return DeQue<T>();
    }
    template <class T> void DeQue(LocalTensor<T> &tensor) {
        tensor = DeQue<T>();
    }
    template <class T> void FreeTensor(const LocalTensor<T> &tensor) {
        release(tensor.place.slot);
    }

    bool HasTensorInQue() const {
        return queued_count > 0;
    }
    int32_t GetTensorCountInQue() const {
        return queued_count;
    }
    bool VacantInQue() const {
        return queued_count < depth;
    }
    bool HasIdleBuffer() const {
        return find_free() >= 0;
    }
    void FreeAllEvent() {}

  protected:
    Place whole;

  private:
    static constexpr int most_queued = 64;
    Slot *slots = nullptr, *queued[most_queued];
    int depth, slot_count = 0, next = 0, queued_count = 0;

    int find_free() const {
        for (int i = 0; i < slot_count; i++) {
            if (!slots[(next + i) % slot_count].taken) {
                return (next + i) % slot_count;
            }
        }
        return -1;
    }

    Place allocate() {
        current_call = "AllocTensor";
        int found = find_free();
        if (found < 0) {
            broken("endless-wait", "waits for a free buffer, and the queue's %d %s taken", slot_count,
                   slot_count == 1 ? "is" : "are");
        }
        next = found + 1;
        Slot &slot = slots[found];
        slot.taken = true;
        return {slot.begin, slot.begin, slot.end, &slot};
    }

    bool push(Slot *slot) {
        current_call = "EnQue";
        if (slot == nullptr) {
            broken("local-overrun", "is given a tensor that no queue allocated");
        }
        /* A depth of 0 marks a queue whose tensors are used in place. */
        if (queued_count == most_queued || (depth > 0 && queued_count == depth)) {
            broken("queue-full", "adds a tensor to a queue of depth %d that holds %d", depth, queued_count);
        }
        queued[queued_count++] = slot;
        return true;
    }

    void remove(int position) {
        for (queued_count--; position < queued_count; position++) {
            queued[position] = queued[position + 1];
        }
    }

    Place pop() {
        current_call = "DeQue";
        if (queued_count == 0) {
            broken("endless-wait", "waits for a tensor, and nothing is queued");
        }
        Slot *slot = queued[0];
        remove(0);
        return {slot->begin, slot->begin, slot->end, slot};
    }

    void release(Slot *slot) {
        for (int i = queued_count; i-- > 0;) {
            if (queued[i] == slot) {
                remove(i);
            }
        }
        if (slot != nullptr) {
            slot->taken = false;
        }
    }
};

constexpr bool is_vector_position(TPosition position) {
    return position == TPosition::GM || position >= TPosition::VECIN;
}

} // namespace model

template <TPosition from, TPosition to, int32_t queue_depth, auto mask = 0> class TQueBind : public model::Queue {
    static_assert(model::is_vector_position(from) && model::is_vector_position(to),
                  "the cube unit's buffers are not modelled");

  public:
    TQueBind() : Queue(queue_depth) {}
};

template <TPosition position, int32_t queue_depth, auto mask = 0>
class TQue : public TQueBind<position == TPosition::VECIN ? TPosition::GM : position,
                             position == TPosition::VECOUT ? TPosition::GM : position, queue_depth, mask> {};

template <TPosition position = TPosition::LCM> class TBuf : public TQueBind<position, position, 0> {
  public:
    template <class T> LocalTensor<T> Get() const {
        return LocalTensor<T>(this->whole);
    }
    template <class T> LocalTensor<T> Get(uint32_t count) const {
        return GetWithOffset<T>(count, 0);
    }
    template <class T> LocalTensor<T> GetWithOffset(uint32_t count, uint32_t byte_offset) const {
        LocalTensor<T> tensor = Get<uint8_t>()[byte_offset].template ReinterpretCast<T>();
        tensor.SetSize(count);
        return tensor;
    }

    /* A TBuf has nothing to wait for. */
    template <class T> LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    template <class T> bool EnQue(const LocalTensor<T> &) const {
        return true;
    }
    template <class T> LocalTensor<T> DeQue() const {
        return Get<T>();
    }
};

} // namespace AscendC

#endif
