#include "harness/cli/workers/trace_hooks.h"

#include "harness/base/random.h"

#include <dlfcn.h>
#include <glib.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SITES = 1 << 14, LONGEST_TABLE = 64, SMALL = 8, MOST_WITHOUT_NEWS = 1 << 14 };

/* Where a comparison is made. A helper function counts once for each place that calls it. */
typedef struct {
    const void *address;
    const void *caller;
} code_place;

typedef struct {
    code_place place;
    uint64_t name; /* unlike an address, it is the same in every run */
    uint32_t call; /* in which the next two were set */
    int hits;
    int entries[2]; /* in the log: of its first constant, or of the latest value of each variable; or -1 */
} site;

static struct {
    comparison_log log;
    site sites[SITES];
    uint32_t site_count;
    uint32_t call;
} * shared;

static int64_t made_at_news;
static bool exits;
static _Thread_local bool tracing; /* other threads would make a run unrepeatable */

comparison_log *trace_hooks_open(void) {
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_atfork(NULL, NULL, trace_hooks_stop); /* for a child of the target's own */
    return shared != MAP_FAILED ? &shared->log : NULL;
}

void trace_hooks_start(bool may_exit) {
    shared->call++;
    made_at_news = shared->log.made;
    exits = may_exit;
    tracing = true;
}

void trace_hooks_stop(void) {
    tracing = false;
}

static uint64_t offset_in_file(const void *address) {
    Dl_info file;
    return dladdr(address, &file) != 0 ? (uintptr_t)address - (uintptr_t)file.dli_fbase : 0;
}

static site *visit(code_place place) {
    uint64_t slot = ((uintptr_t)place.address * 31 + (uintptr_t)place.caller) * RANDOM_INCREMENT >> 32;
    site *at = &shared->sites[slot % SITES];
    while (at->place.address != NULL && (at->place.address != place.address || at->place.caller != place.caller)) {
        at = &shared->sites[++slot % SITES];
    }
    if (++shared->log.made - made_at_news > MOST_WITHOUT_NEWS && exits) {
        shared->log.ending = TRACE_WHOLE;
        _exit(0);
    }
    if (at->place.address == NULL) {
        if (shared->site_count >= SITES / 2) {
            return NULL;
        }
        shared->site_count++;
        at->name = random_mix(offset_in_file(place.address) << 32 ^ offset_in_file(place.caller));
    }
    if (at->call != shared->call) {
        *at = (site){place, at->name, shared->call, 0, {-1, -1}};
        made_at_news = shared->log.made;
    }
    return at;
}

/* Returns its place in the log, or -1. */
static int append(const site *at, int which, bool is_literal, int64_t wanted, int64_t observed) {
    comparison_log *log = &shared->log;
    if (log->count >= MOST_COMPARISONS) {
        return -1;
    }
    uint32_t key = (uint32_t)random_mix(at->name + (uint64_t)which);
    log->entries[log->count] = (comparison){key, side_bit(observed, wanted), is_literal, wanted, {observed, observed}};
    return log->count++;
}

static void repeat(int place, int64_t observed) {
    comparison *entry = &shared->log.entries[place];
    entry->sides |= side_bit(observed, entry->wanted);
    entry->observed[1] = observed;
}

static void note_constants(code_place place, int64_t observed, const int64_t *constants, int count) {
    site *at = visit(place);
    for (int i = 0; at != NULL && i < count; i++) {
        if (at->hits == 0) {
            int entry = append(at, i, true, constants[i], observed);
            at->entries[0] = i == 0 ? entry : at->entries[0];
        } else if (at->entries[0] >= 0 && at->entries[0] + i < MOST_COMPARISONS) {
            repeat(at->entries[0] + i, observed);
        }
    }
    if (at != NULL) {
        at->hits = 1;
    }
}

/* Either side may be a constant from a table or an argument. One that starts at 0 is a loop's counter, and a side that
 * changes is a table only while the other does not. */
static void note_variables(code_place place, int64_t a, int64_t b) {
    site *at = visit(place);
    if (at == NULL || at->hits == LONGEST_TABLE) {
        return;
    }
    at->hits = at->hits == 0 && (a == 0 || b == 0) ? LONGEST_TABLE : at->hits + 1;
    for (int side = 0; side < 2 && at->hits < LONGEST_TABLE; side++) {
        int64_t wanted = side == 0 ? a : b;
        int64_t observed = side == 0 ? b : a;
        int last = at->entries[side];
        if (last >= 0 && shared->log.entries[last].wanted == wanted) {
            repeat(last, observed);
        } else if (wanted > SMALL && (last < 0 || shared->log.entries[last].observed[1] == observed)) {
            at->entries[side] = append(at, 2 * at->hits + side, false, wanted, observed);
        }
    }
}

/* On x86-64 and AArch64, a frame starts with its caller's frame and its return address. */
#define CALLING_PLACE ((code_place){__builtin_return_address(0), (*(void ***)__builtin_frame_address(0))[1]})

#define CALLBACKS(bytes, type)                                                                                         \
    void __sanitizer_cov_trace_const_cmp##bytes(type constant, type observed);                                         \
    void __sanitizer_cov_trace_const_cmp##bytes(type constant, type observed) {                                        \
        if (tracing) {                                                                                                 \
            note_constants(CALLING_PLACE, observed, &(int64_t){constant}, 1);                                          \
        }                                                                                                              \
    }                                                                                                                  \
    void __sanitizer_cov_trace_cmp##bytes(type a, type b);                                                             \
    void __sanitizer_cov_trace_cmp##bytes(type a, type b) {                                                            \
        if (tracing) {                                                                                                 \
            note_variables(CALLING_PLACE, a, b);                                                                       \
        }                                                                                                              \
    }
CALLBACKS(1, uint8_t)
CALLBACKS(2, uint16_t)
CALLBACKS(4, int32_t)
CALLBACKS(8, int64_t)

/* The table holds the number of cases, their width, and then the cases. */
void __sanitizer_cov_trace_switch(int64_t observed, const int64_t *table);
void __sanitizer_cov_trace_switch(int64_t observed, const int64_t *table) {
    if (tracing) {
        note_constants(CALLING_PLACE, observed, table + 2, (int)MIN(table[0], LONGEST_TABLE));
    }
}

/* clang traces only beside some kind of coverage, of which this is the cheapest. */
void __sanitizer_cov_bool_flag_init(const bool *begin, const bool *end);
void __sanitizer_cov_bool_flag_init(G_GNUC_UNUSED const bool *begin, G_GNUC_UNUSED const bool *end) {}
