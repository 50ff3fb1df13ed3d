/* How a kernel gets its tiling data and key. */
#ifndef ASCENDC_MODEL_TILING_DATA_H
#define ASCENDC_MODEL_TILING_DATA_H

#include <ascendc_model/runtime/scheduler.h>

namespace AscendC::model {

/* A kernel may name a larger struct than the tiling function filled, and then use only the start. */
template <class T> T tiling_data(const uint8_t *address) {
    T data;
    memset(static_cast<void *>(&data), 0xff, sizeof data);
    const Region *region = global_memory().region_at(reinterpret_cast<uintptr_t>(address));
    size_t known = region != nullptr && region->bytes >= 0
                       ? region->begin + region->bytes - reinterpret_cast<uintptr_t>(address)
                       : sizeof data;
    memcpy(static_cast<void *>(&data), address, known < sizeof data ? known : sizeof data);
    return data;
}

} // namespace AscendC::model

/* A kernel that registers no struct needs `using AscendcTilingData = ...;` before it. */
#define REGISTER_TILING_DEFAULT(...) using AscendcTilingData [[maybe_unused]] = __VA_ARGS__
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) static_assert(true)
#define REGISTER_NONE_TILING static_assert(true)
#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) Type name = AscendC::model::tiling_data<Type>(address);
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(AscendcTilingData, name, address)
#define GET_TILING_DATA_MEMBER(Type, member, name, address)                                                            \
    auto name = AscendC::model::tiling_data<Type>(address).member;
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, address) Type *name = (Type *)(address);
#define __tiling_data_ptr__
#define TILING_KEY_IS(key) (AscendC::model::running_tiling_key == static_cast<uint64_t>(key))
#define TILING_KEY_VAR AscendC::model::running_tiling_key
#define KERNEL_TASK_TYPE_DEFAULT(type)
#define KERNEL_TASK_TYPE(key, type)

#endif
