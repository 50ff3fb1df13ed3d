/* A launch, and the rules that only a whole launch can show. Those are checked by undoing its writes and running it
 * again with one thing changed, so a kernel is blamed only if a result really depends on that thing. */
#ifndef ASCENDC_MODEL_RUNTIME_LAUNCH_H
#define ASCENDC_MODEL_RUNTIME_LAUNCH_H

#include <ascendc_model/runtime/scheduler.h>

namespace AscendC::model {

class Launch {
  public:
    /* The seed picks the order of the cores, and the second filling of unwritten memory. */
    Launch(int cores, Body kernel, std::vector<Region> regions, uint64_t launch_seed)
        : body(kernel), seed(launch_seed) {
        memory.regions = std::move(regions);
        memory.reserve(cores);
        order.reserve(cores);
        for (int i = 0; i < cores; i++) {
            order.push_back(i);
            uint64_t other = seed % 4 == 0 ? i : mix(seed, i) % (i + 1);
            std::swap(order[i], order[other]);
        }
    }

    void run(uint64_t tiling_key) {
        static std::mutex one_at_a_time;
        std::lock_guard<std::mutex> hold(one_at_a_time);
        running_memory = &memory;
        running_tiling_key = tiling_key;
        run_once({});
        int64_t unwritten_reads = junk.reads;
        if (memory.recorded && order.size() > 1) {
            check_cores();
        }
        if (memory.recorded && unwritten_reads > 0) {
            check_unwritten_reads(unwritten_reads);
        }
    }

  private:
    /* Two cores that reach one byte with no barrier between them. Both accesses begin at that byte. */
    struct Conflict {
        bool found = false;
        Access own{}, other{};
    };

    Body body;
    uint64_t seed;
    std::vector<int> order;
    GlobalMemory memory;
    std::vector<Access> results;
    std::vector<uint8_t> result_bytes;
    char text[300] = "";

    void run_once(const Junk &filling) {
        junk = filling;
        Scheduler scheduler(order, body);
        running_scheduler = &scheduler;
        scheduler.run();
        running_scheduler = nullptr;
    }

    void run_again(const Junk &filling = {}) {
        memory.undo();
        run_once(filling);
    }

    struct Name {
        char text[64];
    };

    Name name_byte(uintptr_t address) {
        Name name{"a byte of global memory"};
        if (const Region *region = memory.region_at(address)) {
            snprintf(name.text, sizeof name.text, "byte %zu of argument %d", size_t{address - region->begin},
                     region->argument);
        }
        return name;
    }

    /* A plain pointer that the kernel also reads from may be a workspace, where junk does no harm. */
    bool is_result(uintptr_t address, bool even_if_read) {
        const Region *region = memory.region_at(address);
        return region == nullptr || region->role == Region::result ||
               (region->role == Region::unknown && (even_if_read || !region->was_read));
    }

    void keep_results(bool even_if_read) {
        results.clear();
        result_bytes.clear();
        for (const Access &write : memory.writes) {
            if (is_result(write.begin, even_if_read)) {
                results.push_back(write);
                result_bytes.insert(result_bytes.end(), reinterpret_cast<uint8_t *>(write.begin),
                                    reinterpret_cast<uint8_t *>(write.end));
            }
        }
    }

    /* The address of a kept result that is now different, or 0. */
    uintptr_t changed_result() const {
        const uint8_t *kept = result_bytes.data();
        for (const Access &write : results) {
            const auto *now = reinterpret_cast<const uint8_t *>(write.begin);
            if (memcmp(now, kept, write.end - write.begin) != 0) {
                while (*now == *kept++) {
                    now++;
                }
                return reinterpret_cast<uintptr_t>(now);
            }
            kept += write.end - write.begin;
        }
        return 0;
    }

    /* Runs up to the access, so that the report has the kernel's stack. */
    [[noreturn]] void report_at(const Access &access, const char *rule) {
        memory.fatal = &access;
        memory.fatal_rule = rule;
        memory.fatal_text = text;
        run_again();
        current_call = "the kernel";
        broken(rule, "%s", text);
    }

    static int by_barrier_and_address(const void *first, const void *second) {
        const Access &a = *static_cast<const Access *>(first), &b = *static_cast<const Access *>(second);
        auto compare = [](auto x, auto y) { return (x > y) - (x < y); };
        return compare(a.barriers, b.barriers) * 8 + compare(a.begin, b.begin) * 4 + compare(a.core, b.core);
    }

    void find_conflicts(Conflict &two_writes, Conflict &read_and_write) {
        std::vector<Access> all = memory.writes;
        uintptr_t lowest = UINTPTR_MAX, highest = 0;
        for (const Access *write = all.data(), *end = write + all.size(); write != end; write++) {
            lowest = write->begin < lowest ? write->begin : lowest;
            highest = write->end > highest ? write->end : highest;
        }
        /* Most reads are of inputs, far from any write. */
        for (const Access &read : memory.reads) {
            if (read.end > lowest && read.begin < highest) {
                all.push_back(read);
            }
        }
        if (all.empty()) {
            return;
        }
        qsort(all.data(), all.size(), sizeof(Access), by_barrier_and_address);
        /* For each kind, the access that reaches furthest, and the furthest of any other core. */
        Access furthest[3][2] = {};
        for (const Access *next = all.data(), *end = next + all.size(); next != end; next++) {
            auto reach = [&](const Access &earlier) { return earlier.barriers == next->barriers ? earlier.end : 0; };
            for (const auto &pair : furthest) {
                const Access &earlier = pair[pair[0].core == next->core];
                bool has_read = earlier.kind == Access::read || next->kind == Access::read;
                Conflict &conflict = has_read ? read_and_write : two_writes;
                if (!conflict.found && reach(earlier) > next->begin && earlier.core != next->core &&
                    (earlier.kind != next->kind || next->kind == Access::write) &&
                    (has_read || is_result(next->begin, true))) {
                    conflict =
                        earlier.kind < next->kind ? Conflict{true, earlier, *next} : Conflict{true, *next, earlier};
                    conflict.own.begin = conflict.other.begin = next->begin;
                }
            }
            Access(&own)[2] = furthest[next->kind];
            if (next->end > reach(own[0])) {
                own[1] = own[0].core != next->core ? own[0] : own[1];
                own[0] = *next;
            } else if (own[0].core != next->core && next->end > reach(own[1])) {
                own[1] = *next;
            }
        }
    }

    void check_cores() {
        Conflict writes, read;
        find_conflicts(writes, read);
        if (writes.found) {
            snprintf(text, sizeof text, "on core %d writes %s with no atomic add, and so does core %d%s",
                     writes.own.core, name_byte(writes.own.begin).text, writes.other.core,
                     writes.other.kind == Access::atomic ? " with one" : "");
            report_at(writes.own, "write-race");
        }
        /* Atomic sums of floats depend on the order by right. */
        if (!read.found || memory.has_atomics) {
            return;
        }
        keep_results(true);
        order = std::vector<int>(order.rbegin(), order.rend());
        run_again();
        order = std::vector<int>(order.rbegin(), order.rend());
        if (uintptr_t changed = changed_result()) {
            snprintf(text, sizeof text,
                     "on core %d reads %s, which core %d writes with no barrier between, and %s depends on their order",
                     read.own.core, name_byte(read.own.begin).text, read.other.core, name_byte(changed).text);
            report_at(read.own, "read-race");
        }
    }

    void check_unwritten_reads(int64_t count) {
        static constexpr uint8_t fillings[] = {0x5b, 0xdb, 0x00}; /* large, large and negative, zero */
        Junk other;
        other.byte = fillings[mix(seed, 0) % 3];
        keep_results(false);
        if (results.empty()) {
            return;
        }
        run_again(other);
        uintptr_t changed = changed_result();
        if (changed == 0) {
            return;
        }
        /* Many such reads are harmless, as of padding. Find the first one that changes a result. */
        Junk trial;
        trial.changed_byte = other.byte;
        int64_t harmless = 0, harmful = count;
        while (harmful - harmless > 1) {
            int64_t middle = (harmless + harmful) / 2;
            trial.changed_reads = middle < 2 * harmless + 1 ? middle : 2 * harmless + 1;
            run_again(trial);
            (changed_result() != 0 ? harmful : harmless) = trial.changed_reads;
        }
        snprintf(text, sizeof text, "%s depends on it", name_byte(changed).text);
        Junk last;
        last.fatal_read = harmless;
        last.consequence = text;
        run_again(last);
        current_call = "the kernel";
        broken("unwritten-read", "reads local memory that nothing has written, and %s", text);
    }
};

} // namespace AscendC::model

#endif
