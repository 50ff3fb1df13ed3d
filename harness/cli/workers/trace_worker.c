/* The other end of run/job/tracer.h. It is sent the settings and then engine inputs, and answers each with a log. */
#include "harness/base/process/channel.h"
#include "harness/base/process/process.h"
#include "harness/base/process/scratch.h"
#include "harness/base/random.h"
#include "harness/case/wire.h"
#include "harness/ops/ops.h"
#include "harness/search/comparisons/comparison.h"
#include "harness/targets/plugin_build.h"
#include "harness/targets/target.h"

#include <sys/resource.h>
#include <unistd.h>

enum { SITES = 1 << 16, LONGEST_TABLE = 64, SMALL = 8, MOST_KIBIBYTES = 1 << 19 };

/* A comparison in the code. Its number, unlike its address, is the same in every run. */
typedef struct {
    const void *address;
    uint32_t number;
    uint32_t call; /* in which the next two were set */
    int hits;
    int first_entry;
} site;

static site sites[SITES];
static uint32_t site_count;
static uint32_t call_number;
static comparison_log trace;
static _Thread_local bool tracing; /* other threads would make a run unrepeatable */

static site *visit(const void *address) {
    uint64_t place = (uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> 48;
    while (tracing && sites[place].address != address && sites[place].address != NULL) {
        place = (place + 1) % SITES;
    }
    site *at = &sites[place];
    if (!tracing || (at->address == NULL && site_count >= SITES / 2)) {
        return NULL;
    }
    if (at->address == NULL || at->call != call_number) {
        *at = (site){address, at->address != NULL ? at->number : site_count++, call_number, 0, trace.count};
    }
    trace.made++;
    return at;
}

static void append(const site *at, int which, bool is_literal, int64_t wanted, int64_t observed) {
    if (trace.count < MOST_COMPARISONS) {
        uint32_t key = (uint32_t)random_mix((uint64_t)at->number << 32 | (uint32_t)which);
        trace.entries[trace.count++] = (comparison){key, wanted == observed, is_literal, wanted, {observed, observed}};
    }
}

static void note_constants(const void *address, int64_t observed, const int64_t *constants, int count) {
    site *at = visit(address);
    for (int i = 0; at != NULL && i < count; i++) {
        if (at->hits == 0) {
            append(at, i, true, constants[i], observed);
        } else if (at->first_entry + i < MOST_COMPARISONS) {
            trace.entries[at->first_entry + i].met |= constants[i] == observed;
            trace.entries[at->first_entry + i].observed[1] = observed;
        }
    }
    if (at != NULL) {
        at->hits = 1;
    }
}

/* Either side may be a constant from a table or an argument. One that starts at 0 is a loop's counter. */
static void note_variables(const void *address, int64_t a, int64_t b) {
    site *at = visit(address);
    if (at == NULL || at->hits == LONGEST_TABLE) {
        return;
    }
    at->hits = at->hits == 0 && (a == 0 || b == 0) ? LONGEST_TABLE : at->hits + 1;
    for (int side = 0; side < 2 && at->hits < LONGEST_TABLE; side++) {
        if ((side == 0 ? a : b) > SMALL) {
            append(at, 2 * at->hits + side, false, side == 0 ? a : b, side == 0 ? b : a);
        }
    }
}

/* What clang's -fsanitize-coverage=trace-cmp calls. */
#define CALLBACKS(bytes, type)                                                                                         \
    void __sanitizer_cov_trace_const_cmp##bytes(type constant, type observed);                                         \
    void __sanitizer_cov_trace_const_cmp##bytes(type constant, type observed) {                                        \
        note_constants(__builtin_return_address(0), observed, &(int64_t){constant}, 1);                                \
    }                                                                                                                  \
    void __sanitizer_cov_trace_cmp##bytes(type a, type b);                                                             \
    void __sanitizer_cov_trace_cmp##bytes(type a, type b) {                                                            \
        note_variables(__builtin_return_address(0), a, b);                                                             \
    }
CALLBACKS(1, uint8_t)
CALLBACKS(2, uint16_t)
CALLBACKS(4, int32_t)
CALLBACKS(8, int64_t)

/* The table holds the number of cases, their width, and then the cases. */
void __sanitizer_cov_trace_switch(int64_t observed, const int64_t *table);
void __sanitizer_cov_trace_switch(int64_t observed, const int64_t *table) {
    note_constants(__builtin_return_address(0), observed, table + 2, (int)MIN(table[0], LONGEST_TABLE));
}

/* clang traces only beside some kind of coverage, of which this is the cheapest. */
void __sanitizer_cov_bool_flag_init(const bool *begin, const bool *end);
void __sanitizer_cov_bool_flag_init(G_GNUC_UNUSED const bool *begin, G_GNUC_UNUSED const bool *end) {}

static int load_targets(check_settings *settings, target **targets) {
    g_autoptr(scratch_folder) folder = scratch_folder_create(NULL);
    int count = 0;
    bool built = folder != NULL && plugin_build_all(settings, BUILD_FOR_TRACING, scratch_folder_path(folder), NULL);
    for (int i = 0; built && i < settings->target_count; i++) {
        targets[count] = settings->targets[i].kind == TARGET_SOURCE ? target_create(settings, i, NULL) : NULL;
        count += targets[count] != NULL;
    }
    return count;
}

static void trace_call(target *traced, arena *memory, const op_case *c) {
    static target_reply reply;
    if (op_set_has(traced->ops, c->op) && arena_place(memory, c, ARENA_BANDED, NULL)) {
        target_request request = {
            .source = c, .call = arena_lend(memory), .extents = arena_extents(memory), .valid = true};
        tracing = true;
        traced->call(traced, &request, &reply, NULL);
        tracing = false;
        arena_reclaim(memory);
        arena_trim(memory, false);
    }
}

/* A plug-in that leaks is judged elsewhere. Here it only needs a new process. */
static bool has_grown(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss > MOST_KIBIBYTES;
}

int main(void) {
    static check_settings settings;
    static uint8_t input[WIRE_ENGINE_LIMIT];
    static op_case c;
    target *targets[CHECK_MAX_TARGETS];
    const int channel = PROCESS_FIRST_DESCRIPTOR;
    ops_register_in_worker();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    bool told = channel_receive(channel, &settings, sizeof settings, NULL, CHANNEL_FOREVER) == CHANNEL_OK;
    int count = told ? load_targets(&settings, targets) : 0;
    arena *memory = arena_create();
    size_t size = 0;
    while (
        count > 0 && !has_grown() &&
        channel_send(channel, &trace, offsetof(comparison_log, entries) + (size_t)trace.count * sizeof(comparison)) &&
        channel_receive(channel, input, sizeof input, &size, CHANNEL_FOREVER) == CHANNEL_OK &&
        wire_decode(input, size, INT64_MAX, &c, NULL)) {
        call_number++;
        trace.made = trace.count = 0;
        for (int i = 0; i < count; i++) {
            trace_call(targets[i], memory, &c);
        }
    }
    _exit(0);
}
