/* Runs a kernel on each core, one core at a time. Only a core that waits at a barrier needs a thread of its own. */
#ifndef ASCENDC_MODEL_RUNTIME_SCHEDULER_H
#define ASCENDC_MODEL_RUNTIME_SCHEDULER_H

#include <ascendc_model/runtime/global_memory.h>

/* The compiler's own name for GetBlockIdx(). */
inline int64_t block_idx;

namespace AscendC::model {

/* A kernel with its arguments. */
struct Body {
    void (*call)(void *);
    void *context;
};

class Scheduler {
  public:
    const std::vector<int> &order;

    Scheduler(const std::vector<int> &core_order, Body kernel) : order(core_order), body(kernel) {}

    void run() {
        work();
        {
            std::lock_guard<std::mutex> hold(turn);
            all_finished.wait(turn, [this] { return finished == order.size(); });
        }
        for (std::thread &thread : threads) {
            thread.join();
        }
        running_core = nullptr;
    }

    /* Returns when `needed` cores have come. */
    void barrier(size_t needed) {
        if (order.size() > most_cores) {
            broken("endless-wait", "waits for %zu cores, and the SoC runs %d at once", order.size(), most_cores);
        }
        Waiter self;
        Core *own = running_core;
        waiting.push_back(&self);
        if (waiting.size() >= needed) {
            ready.insert(ready.end(), waiting.begin(), waiting.end());
            waiting.clear();
            running_memory->barriers++;
        }
        pass_turn();
        self.wake.wait(turn, [&] { return self.may_run; });
        running_core = own;
        block_idx = own->index;
        if (self.stuck) {
            current_call = "SyncAll";
            broken("endless-wait", "on core %d waits for %zu cores, and only %zu come", own->index, needed,
                   waiting.size());
        }
    }

  private:
    struct Waiter {
        std::condition_variable_any wake;
        bool may_run = false, stuck = false;
    };

    /* Cores are large, so they are kept from launch to launch. */
    static inline std::vector<std::unique_ptr<Core>> idle_cores;
    Body body;
    std::mutex turn; /* held by the core that runs */
    std::condition_variable_any all_finished;
    std::vector<std::thread> threads;
    std::vector<Waiter *> waiting, ready;
    size_t started = 0, finished = 0;

    void work() noexcept {
        std::lock_guard<std::mutex> hold(turn);
        if (idle_cores.empty()) {
            idle_cores.push_back(std::make_unique<Core>());
        }
        std::unique_ptr<Core> own = std::move(idle_cores.back());
        idle_cores.pop_back();
        while (started < order.size()) {
            running_core = own.get();
            own->start(order[started++]);
            block_idx = own->index;

            body.call(body.context);
            finished++;
        }
        idle_cores.push_back(std::move(own));
        pass_turn();
    }

    void pass_turn() {
        if (started < order.size()) {
            threads.emplace_back([this] { work(); });
        } else if (finished == order.size()) {
            all_finished.notify_one();
        } else {
            Waiter *next = ready.empty() ? waiting.front() : ready.front();
            next->stuck = ready.empty();
            next->may_run = true;
            if (!ready.empty()) {
                ready.erase(ready.begin());
            }
            next->wake.notify_one();
        }
    }
};

inline Scheduler *running_scheduler;
inline uint64_t running_tiling_key;

} // namespace AscendC::model

#endif
