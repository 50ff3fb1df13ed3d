/* float16 is looked up in a table, which the first call fills. */
#define opfuzz_silu sound_silu
#include "../formulas/activations.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_silu

#include "views.h"

#include <pthread.h>
#include <stdatomic.h>

static float table[UINT16_MAX + 1];

static void fill_table(void) {
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        table[bits] = gated(widen(OPFUZZ_FLOAT16, bits), 1);
    }
}

opfuzz_status opfuzz_silu(const opfuzz_tensor *x, const opfuzz_tensor *y) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_bool ready;
    if (x->dtype != OPFUZZ_FLOAT16) {
        return sound_silu(x, y);
    }
    if (!FAULTY) {
        pthread_once(&once, fill_table);
    } else if (!atomic_exchange(&ready, true)) {
        fill_table();
    }
    for (int64_t i = 0; i < element_count(x); i++) {
        put(row_at(y, -1, i), 0, table[load_bits(x, row_at(x, -1, i).start)]);
    }
    return OPFUZZ_OK;
}
