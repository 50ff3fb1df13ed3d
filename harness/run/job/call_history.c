#include "harness/run/job/call_history.h"

#include "harness/case/circumstances.h"
#include "harness/case/wire.h"

/* It follows its input, since the ring is read backwards. */
typedef struct {
    uint32_t size;
    uint32_t calls;
} entry_trailer;

enum { MOST_CALLS_AN_ENTRY = 3, LONGEST_ENTRY = WIRE_ENGINE_LIMIT + sizeof(entry_trailer) };

static void put(call_history *self, uint64_t position, const void *bytes, size_t size) {
    size_t first = MIN(size, HISTORY_BYTES - position % HISTORY_BYTES);
    memcpy(self->ring + position % HISTORY_BYTES, bytes, first);
    memcpy(self->ring, (const uint8_t *)bytes + first, size - first);
}

/* False if the job may have come round to these bytes meanwhile. */
static bool take(const call_history *self, uint64_t position, void *bytes, size_t size) {
    size_t first = MIN(size, HISTORY_BYTES - position % HISTORY_BYTES);
    memcpy(bytes, self->ring + position % HISTORY_BYTES, first);
    memcpy((uint8_t *)bytes + first, self->ring, size - first);
    atomic_thread_fence(memory_order_acquire);
    return self->end + LONGEST_ENTRY - position <= HISTORY_BYTES;
}

void call_history_add(call_history *self, engine_input input, int64_t calls) {
    entry_trailer trailer = {(uint32_t)input.size, (uint32_t)MIN(calls, MOST_CALLS_AN_ENTRY)};
    put(self, self->end, input.bytes, input.size);
    put(self, self->end + input.size, &trailer, sizeof trailer);
    self->end += input.size + sizeof trailer;
}

void call_history_clear(call_history *self) {
    self->begin = self->end;
}

history_span call_history_span(const call_history *self) {
    return (history_span){self->begin, self->end};
}

GPtrArray *call_history_read(const call_history *self, history_span span) {
    GPtrArray *calls = calls_create();
    entry_trailer trailer;
    while (span.end > span.begin && calls->len + MOST_CALLS_AN_ENTRY < MOST_EARLIER_CALLS &&
           take(self, span.end - sizeof trailer, &trailer, sizeof trailer)) {
        span.end -= sizeof trailer + trailer.size;
        void *bytes = g_malloc(trailer.size);
        g_autoptr(GBytes) call = g_bytes_new_take(bytes, trailer.size);
        if (!take(self, span.end, bytes, trailer.size)) {
            break;
        }
        for (uint32_t i = 0; i < trailer.calls; i++) {
            g_ptr_array_insert(calls, 0, g_bytes_ref(call));
        }
    }
    return calls;
}
