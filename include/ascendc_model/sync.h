/* Barriers, flags and atomics. Within a core every call ends before the next begins, so barriers between pipes and
 * cache maintenance have nothing left to do, and a missing one is not found. */
#ifndef ASCENDC_MODEL_SYNC_H
#define ASCENDC_MODEL_SYNC_H

#include <ascendc_model/memory/pipe.h>
#include <ascendc_model/runtime/operations.h>
#include <ascendc_model/runtime/scheduler.h>

inline void pipe_barrier(pipe_t) {}
inline void set_flag(pipe_t, pipe_t, int) {}
inline void wait_flag(pipe_t, pipe_t, int) {}

namespace AscendC {

enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class MemDsbT { ALL, DDR, UB, SEQ };

template <pipe_t> void PipeBarrier() {}
template <HardEvent> void SetFlag(int32_t) {}
template <HardEvent> void WaitFlag(int32_t) {}
template <MemDsbT> void DataSyncBarrier() {}
template <class T, CacheLine, DcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T> &) {}
template <class T> void DataCachePreload(const GlobalTensor<uint64_t> &, T) {}
inline void ICachePreLoad(int64_t) {}
inline void NdDmaDci() {}
inline void PRELOAD(int64_t) {}

/* A mutex orders the pipes of one core. */
using MutexID = uint8_t;
inline MutexID AllocMutexID() {
    return 0;
}
inline void ReleaseMutexID(MutexID) {}
struct Mutex {
    template <pipe_t> static void Lock(MutexID) {}
    template <pipe_t> static void Unlock(MutexID) {}
};

template <pipe_t, pipe_t> struct TQueSync {
    void SetFlag(TEventID) {}
    void WaitFlag(TEventID) {}
};

template <bool vector_only = true> void SyncAll() {
    model::current_call = "SyncAll";
    model::core();
    model::running_scheduler->barrier(model::running_scheduler->order.size());
}

template <bool vector_only = true>
void SyncAll(const GlobalTensor<int32_t> &flags, const LocalTensor<int32_t> &, int32_t cores = 0) {
    model::current_call = "SyncAll";
    model::Region *region = model::global_memory().region_at(flags.address);
    if (region != nullptr && region->role == model::Region::unknown) {
        region->role = model::Region::scratch; /* every core may clear the flags */
    }
    auto all = static_cast<int64_t>(model::running_scheduler->order.size());
    model::running_scheduler->barrier(cores == 0 ? all : model::in_range("usedCores", cores, 1, all));
}

namespace model {

template <class T> void combine(uint8_t *old_values, const uint8_t *new_values, int64_t bytes, Atomic kind) {
    for (int64_t i = 0; i < bytes / int64_t{sizeof(T)}; i++) {
        Wide<T> a = widen(get_lane<T>(old_values, i)), b = widen(get_lane<T>(new_values, i));
        set_lane(old_values, i,
                 narrow<T>(kind == Atomic::add   ? op::add::of(a, b)
                           : kind == Atomic::max ? larger(a, b)
                                                 : smaller(a, b)));
    }
}

template <class T> void set_atomic(Atomic kind) {
    core().atomic = kind;
    core().combine = combine<T>;
}

template <class T> T update_scalar(const char *name, T *address, T value, Atomic kind) {
    current_call = name;
    global_memory().check_bounds(address, reinterpret_cast<uintptr_t>(address), sizeof value, "writes");
    T old = *address;
    global_memory().update(address, reinterpret_cast<uintptr_t>(address), reinterpret_cast<uint8_t *>(&value),
                           sizeof value, combine<T>, kind);
    return old;
}

} // namespace model

template <class T> void SetAtomicAdd() {
    model::set_atomic<T>(model::Atomic::add);
}
template <class T> void SetAtomicMax() {
    model::set_atomic<T>(model::Atomic::max);
}
template <class T> void SetAtomicMin() {
    model::set_atomic<T>(model::Atomic::min);
}
template <class T> void SetAtomicType() {
    model::set_atomic<T>(model::core().atomic);
}
inline void SetAtomicNone() {
    model::core().atomic = model::Atomic::none;
}
inline void DisableDmaAtomic() {
    SetAtomicNone();
}

template <class T> T AtomicAdd(T *address, model::Given<T> value) {
    return model::update_scalar("AtomicAdd", address, value, model::Atomic::add);
}

template <class T> T AtomicMax(T *address, model::Given<T> value) {
    return model::update_scalar("AtomicMax", address, value, model::Atomic::max);
}

template <class T> T AtomicMin(T *address, model::Given<T> value) {
    return model::update_scalar("AtomicMin", address, value, model::Atomic::min);
}

} // namespace AscendC

#endif
