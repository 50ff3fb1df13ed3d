/* launch(): a kernel on each core, with tensors for its pointers. */
#ifndef OPFUZZ_ASCENDC_LAUNCH_H
#define OPFUZZ_ASCENDC_LAUNCH_H

#include <opfuzz/ascendc/packed.h>

#include <list>

namespace opfuzz::ascendc {

/* Scratch memory in global memory. It starts as junk, and nothing in it counts as a result. */
class Workspace {
  public:
    /* Most kernels ask for megabytes and use a few bytes, so only the start is filled. */
    explicit Workspace(size_t size) : bytes(size), memory(static_cast<uint8_t *>(calloc(size + (size == 0), 1)), free) {
        if (memory != nullptr) {
            memset(memory.get(), 0xff, size < 65536 ? size : 65536);
        }
    }

    uint8_t *data() const {
        return memory.get();
    }
    int64_t size() const {
        return static_cast<int64_t>(bytes);
    }

  private:
    size_t bytes;
    std::unique_ptr<uint8_t, void (*)(void *)> memory;
};

namespace detail {

using AscendC::model::mix, AscendC::model::Region;

inline uint64_t mix_shape(uint64_t seed, const View &view) {
    for (int64_t extent : view.extents) {
        seed = mix(seed, extent);
    }
    return mix(seed, view.tensor != nullptr ? view.tensor->dtype : -1);
}

/* Converts to the pointer that the kernel declares. */
struct Address {
    uint8_t *bytes;

    template <class T> operator T *() const {
        return reinterpret_cast<T *>(bytes);
    }
};

/* Turns each argument into what the kernel gets, and notes its memory. */
class Arguments {
  public:
    uint64_t seed = 0;

    template <class T> decltype(auto) add(T &value) {
        using Plain = std::decay_t<T>;
        if constexpr (std::is_same_v<Plain, Packed>) {
            seed = mix_shape(seed, value.source());
            return add_memory(value.data(), value.size(), Region::result);
        } else if constexpr (std::is_same_v<Plain, Workspace>) {
            return add_memory(value.data(), value.size(), Region::scratch);
        } else if constexpr (std::is_same_v<Plain, View> || std::is_same_v<Plain, const opfuzz_tensor *> ||
                             std::is_same_v<Plain, opfuzz_tensor *>) {
            return add(copies.emplace_back(value));
        } else if constexpr (std::is_pointer_v<Plain> && std::is_convertible_v<Plain, const void *>) {
            Address address = add_memory(value, -1, Region::unknown);
            if constexpr (std::is_void_v<std::remove_pointer_t<Plain>>) {
                return address;
            } else {
                return static_cast<Plain>(value);
            }
        } else {
            if constexpr (std::is_integral_v<Plain>) {
                seed = mix(seed, value);
            }
            count++;
            return value;
        }
    }

    Address add_memory(const void *begin, int64_t bytes, Region::Role role) {
        count++;
        if (begin != nullptr) {
            regions.push_back({reinterpret_cast<uintptr_t>(begin), bytes, role, count});
        }
        return {static_cast<uint8_t *>(const_cast<void *>(begin))};
    }

    template <class Call> opfuzz_status run(int64_t cores, uint64_t tiling_key, Call call) {
        if (cores < 1 || cores > 65535) {
            fprintf(stderr, "a launch needs 1 to 65535 cores, not %lld\n", static_cast<long long>(cores));
            return OPFUZZ_INVALID_ARGUMENT;
        }
        AscendC::model::Body body{[](void *context) { (*static_cast<Call *>(context))(); }, &call};
        AscendC::model::Launch(static_cast<int>(cores), body, std::move(regions), mix(seed, cores)).run(tiling_key);
        return OPFUZZ_OK;
    }

  private:
    int count = 0;
    std::list<Packed> copies;
    std::vector<Region> regions;
};

} // namespace detail

/* A count of cores for a call on these tensors: often the SoC's, and otherwise a smaller one. It follows from their
 * shapes and dtypes, so the search varies it and a case replays with the same. */
inline int core_count([[maybe_unused]] std::initializer_list<View> tensors) {
#ifdef ASCENDC_CORES
    return ASCENDC_CORES;
#else
    uint64_t seed = 1;
    for (const View &view : tensors) {
        seed = detail::mix_shape(seed, view);
    }
    constexpr int most = AscendC::model::most_cores;
    return seed % 3 == 0 ? most : 1 + static_cast<int>(seed / 3 % (seed % 3 == 1 ? 8 : most));
#endif
}

/* Runs kernel(arguments...) on each core, in an order that follows from the arguments. A tensor, a View, a Packed or a
 * Workspace reaches the kernel as a pointer to dense memory, and anything else as it is. A kernel that breaks a rule
 * ends the process, as a sanitizer does. It may be run more than once. */
template <class Kernel, class... Given> opfuzz_status launch(int64_t cores, Kernel &&kernel, Given &&...arguments) {
    detail::Arguments all;
    std::tuple<decltype(all.add(arguments))...> passed{all.add(arguments)...};
    return all.run(cores, 0, [&] { std::apply(kernel, passed); });
}

} // namespace opfuzz::ascendc

#endif
