/* Global memory: the bounds of a launch's arguments, and a record of what each core reads and writes. */
#ifndef ASCENDC_MODEL_RUNTIME_GLOBAL_MEMORY_H
#define ASCENDC_MODEL_RUNTIME_GLOBAL_MEMORY_H

#include <ascendc_model/runtime/core.h>

/* Only a program with AddressSanitizer has it. */
extern "C" [[gnu::weak]] void *__asan_region_is_poisoned(void *begin, size_t size);

namespace AscendC::model {

/* The memory of one pointer argument. */
struct Region {
    enum Role { unknown, result, scratch };

    uintptr_t begin;
    int64_t bytes; /* or -1 for a plain pointer, which is taken to reach to the next region */
    Role role;
    int argument; /* from 1 */
    bool was_read = false;
};

struct Access {
    enum Kind { read, write, atomic };

    uintptr_t begin, end;
    int core, barriers; /* how many barriers the launch had passed */
    Kind kind;
};

class GlobalMemory {
  public:
    std::vector<Region> regions;
    std::vector<Access> reads, writes;
    int barriers = 0;
    bool has_atomics = false;
    /* False once a launch cannot be undone: it is too large to record, or writes in ways that are not recorded. */
    bool recorded = true;
    /* An access to report when it comes again. */
    const Access *fatal = nullptr;
    const char *fatal_rule = "", *fatal_text = "";

    /* Growing these a little at a time would cost more than a small kernel does. */
    void reserve(size_t cores) {
        reads.reserve(4 * cores);
        writes.reserve(2 * cores);
        int64_t largest = 0;
        for (const Region &region : regions) {
            largest = region.role == Region::result && region.bytes > largest ? region.bytes : largest;
        }
        old_bytes.reserve(largest < 1 << 22 ? largest : 1 << 22);
    }

    /* The last region that starts at or before the address, unless it is known to end before. */
    Region *region_at(uintptr_t address) {
        Region *found = nullptr;
        for (Region *r = regions.data(), *end = r + regions.size(); r != end; r++) {
            bool holds = r->begin <= address && (r->bytes < 0 || address <= r->begin + r->bytes);
            found = holds && (found == nullptr || r->begin > found->begin) ? r : found;
        }
        return found;
    }

    /* `origin` is where the kernel's global tensor was set. AddressSanitizer sees the copies, and so guards plain
     * pointers. */
    [[gnu::noinline]] void read(const void *origin, uintptr_t from, void *to, int64_t bytes) {
        note(origin, from, bytes, Access::read);
        memcpy(to, reinterpret_cast<const void *>(from), bytes);
    }

    [[gnu::noinline]] void write(const void *origin, uintptr_t to, const void *from, int64_t bytes,
                                 Access::Kind kind = Access::write) {
        note(origin, to, bytes, kind);
        auto *target = reinterpret_cast<uint8_t *>(to);
        if (recorded) {
            /* A stray write must not be reported as our read of the old bytes. */
            if (is_poisoned(to, bytes)) {
                memmove(target, from, bytes);
            }
            old_bytes.insert(old_bytes.end(), target, target + bytes);
        }
        memmove(target, from, bytes);
    }

    /* Combines bytes with those that are there. */
    void update(const void *origin, uintptr_t to, const uint8_t *from, int64_t bytes, Combine combine, Atomic kind) {
        check_bounds(origin, to, bytes, "writes");
        std::vector<uint8_t> values(reinterpret_cast<uint8_t *>(to), reinterpret_cast<uint8_t *>(to) + bytes);
        combine(values.data(), from, bytes, kind);
        has_atomics = true;
        write(origin, to, values.data(), bytes, Access::atomic);
    }

    void check_bounds(const void *origin, uintptr_t begin, int64_t bytes, const char *verb) {
        const Region *owner = region_at(reinterpret_cast<uintptr_t>(origin));
        if ((owner == nullptr || owner->bytes < 0) && is_poisoned(begin, bytes)) {
            /* A late core may set its tensor wholly past the end. */
            for (const Region &r : regions) {
                owner = r.bytes >= 0 && begin - r.begin - r.bytes < 4096 && (owner == nullptr || r.begin > owner->begin)
                            ? &r
                            : owner;
            }
        }
        auto offset = owner != nullptr ? static_cast<int64_t>(begin - owner->begin) : 0;
        if (owner != nullptr && owner->bytes >= 0 && (offset < 0 || offset > owner->bytes - bytes)) {
            broken("global-overrun", "on core %d %s %lld bytes at offset %lld of argument %d, which has %lld",
                   core().index, verb, static_cast<long long>(bytes), static_cast<long long>(offset), owner->argument,
                   static_cast<long long>(owner->bytes));
        }
    }

    /* Puts back what the launch overwrote, and forgets its accesses. */
    void undo() {
        size_t left = old_bytes.size();
        for (size_t i = writes.size(); i-- > 0;) {
            left -= writes[i].end - writes[i].begin;
            memcpy(reinterpret_cast<void *>(writes[i].begin), &old_bytes[left], writes[i].end - writes[i].begin);
        }
        old_bytes.clear();
        reads.clear();
        writes.clear();
        barriers = 0;
    }

  private:
    static constexpr size_t most_bytes = size_t{1} << 27, most_accesses = size_t{1} << 21;
    std::vector<uint8_t> old_bytes;

    static bool is_poisoned(uintptr_t begin, int64_t bytes) {
        return __asan_region_is_poisoned != nullptr &&
               __asan_region_is_poisoned(reinterpret_cast<void *>(begin), bytes) != nullptr;
    }

    void note(const void *origin, uintptr_t begin, int64_t bytes, Access::Kind kind) {
        check_bounds(origin, begin, bytes, kind == Access::read ? "reads" : "writes");
        Access access{begin, begin + bytes, core().index, barriers, kind};
        auto is_like = [&](const Access &other) {
            return other.core == access.core && other.barriers == barriers && other.kind == kind;
        };
        if (fatal != nullptr && is_like(*fatal) && fatal->begin >= begin && fatal->begin < access.end) {
            broken(fatal_rule, "%s", fatal_text);
        }
        if (Region *region = kind == Access::read ? region_at(begin) : nullptr) {
            region->was_read = true;
        }
        std::vector<Access> &list = kind == Access::read ? reads : writes;
        recorded = recorded && old_bytes.size() + bytes < most_bytes && list.size() < most_accesses;
        if (recorded && !list.empty() && list.back().end == begin && is_like(list.back())) {
            list.back().end = access.end;
        } else if (recorded && bytes > 0) {
            list.push_back(access);
        }
    }
};

inline GlobalMemory *running_memory;

inline GlobalMemory &global_memory() {
    core();
    return *running_memory;
}

} // namespace AscendC::model

#endif
