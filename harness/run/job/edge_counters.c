#include "harness/run/job/edge_counters.h"

void edge_counters_add(edge_counters *live, uint8_t *counters, size_t count) {
    for (int i = 0; i < live->span_count; i++) {
        if (live->edges[i].counters == counters) {
            return; /* each object file of a module announces the whole module */
        }
    }
    if (live->span_count < COUNTERS_MAX_SPANS) {
        count = MIN(count, COUNTERS_MAX_EDGES - live->edge_count);
        live->edges[live->span_count++] = (counter_span){counters, count};
        live->edge_count += count;
    }
}

void edge_counters_clear(const edge_counters *live) {
    memset(live->features, 0, FEATURE_COUNT);
    for (int i = 0; i < live->span_count; i++) {
        memset(live->edges[i].counters, 0, live->edges[i].count);
    }
}

/* AddressSanitizer's memcpy is safe here: it puts no red zones around counters. */
void edge_counters_save(const edge_counters *live, edge_counters_copy *copy) {
    memcpy(copy->features, live->features, FEATURE_COUNT);
    uint8_t *edges = copy->edges;
    for (int i = 0; i < live->span_count; i++) {
        edges = mempcpy(edges, live->edges[i].counters, live->edges[i].count);
    }
}

void edge_counters_restore(const edge_counters *live, const edge_counters_copy *copy) {
    memcpy(live->features, copy->features, FEATURE_COUNT);
    const uint8_t *edges = copy->edges;
    for (int i = 0; i < live->span_count; i++) {
        memcpy(live->edges[i].counters, edges, live->edges[i].count);
        edges += live->edges[i].count;
    }
}

/* 1, 2, 3, 4 to 7, 8 to 15, 16 to 31, 32 to 127 and more: the sizes that both engines tell apart. */
static uint8_t size_bit(uint8_t count) {
    static const uint8_t small[] = {0, 1, 2, 4, 8, 8, 8, 8, 16, 16, 16, 16, 16, 16, 16, 16};
    static const uint8_t by_sixteens[] = {0, 32, 64, 64, 64, 64, 64, 64, 128, 128, 128, 128, 128, 128, 128, 128};
    return (uint8_t)(small[count % 16] * (count < 16)) | by_sixteens[count / 16];
}

/* It writes only what is new, since other jobs read the same memory. */
static bool absorb_bytes(const uint8_t *counters, uint8_t *seen, size_t count) {
    unsigned fresh = 0;
    for (size_t i = 0; i < count; i++) {
        fresh |= size_bit(counters[i]) & ~seen[i];
    }
    for (size_t i = 0; fresh != 0 && i < count; i++) {
        seen[i] |= size_bit(counters[i]);
    }
    return fresh != 0;
}

/* Nearly all counters are zero, so it looks at them a word at a time. */
static bool absorb_span(const uint8_t *counters, uint8_t *seen, size_t count) {
    size_t whole = count - count % sizeof(uint64_t);
    bool novel = absorb_bytes(counters + whole, seen + whole, count - whole);
    for (size_t i = 0; i < whole; i += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, counters + i, sizeof word);
        if (word != 0) {
            novel |= absorb_bytes(counters + i, seen + i, sizeof word);
        }
    }
    return novel;
}

bool edge_counters_absorb(const edge_counters *live, uint8_t seen[COUNTERS_MAX_EDGES]) {
    bool novel = false;
    for (int i = 0; i < live->span_count; i++) {
        novel |= absorb_span(live->edges[i].counters, seen, live->edges[i].count);
        seen += live->edges[i].count;
    }
    return novel;
}
