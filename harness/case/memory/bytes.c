#include "harness/case/memory/bytes.h"

#include <string.h>

/* Not memcmp: libFuzzer intercepts it, and would spend its time on our comparisons. */
enum { STEP = 64 };

static uint64_t word_at(const uint8_t *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

const uint8_t *bytes_find_other(const uint8_t *begin, const uint8_t *end, uint8_t expected) {
    uint64_t pattern = expected * UINT64_C(0x0101010101010101);
    for (; end - begin >= STEP; begin += STEP) {
        uint64_t changed = 0;
        for (int i = 0; i < STEP; i += 8) {
            changed |= word_at(begin + i) ^ pattern;
        }
        if (changed != 0) {
            break;
        }
    }
    for (; begin < end; begin++) {
        if (*begin != expected) {
            return begin;
        }
    }
    return NULL;
}

int64_t bytes_find_difference(const uint8_t *a, const uint8_t *b, int64_t size) {
    int64_t position = 0;
    while (size - position >= 8 && word_at(a + position) == word_at(b + position)) {
        position += 8;
    }
    while (position < size && a[position] == b[position]) {
        position++;
    }
    return position < size ? position : -1;
}
