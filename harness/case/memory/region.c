#include "harness/case/memory/region.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* An offset that wrapped to a negative int32, times eight bytes, still lands in the guard zone. */
#define WIDE_GUARD_ZONE (INT64_C(1) << 35)
enum { NARROW_GUARD_ZONE = 1 << 21, SMALLEST_REGION = 1 << 21 };

__attribute__((weak)) void __tsan_init(void);
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *address, size_t size);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *address, size_t size);

void memory_poison(const uint8_t *begin, const uint8_t *end, bool poisoned) {
    if (__asan_poison_memory_region != NULL && begin < end) {
        (poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)(begin, (size_t)(end - begin));
    }
}

void region_release(region *space) {
    if (space->begin != NULL) {
        munmap(space->begin - space->guard_zone, (size_t)(space->end - space->begin + 2 * space->guard_zone));
    }
    *space = (region){0};
}

/* ThreadSanitizer leaves a program too little of it for wide zones. */
static bool address_space_is_capped(void) {
    struct rlimit limit;
    return __tsan_init != NULL || (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY);
}

bool region_reserve(region *space, int64_t size, GError **error) {
    if (space->begin != NULL && space->end - space->begin >= size) {
        return true;
    }
    region_release(space);
    int64_t guard_zone = address_space_is_capped() ? NARROW_GUARD_ZONE : WIDE_GUARD_ZONE;
    int64_t length = (size / SMALLEST_REGION + 1) * SMALLEST_REGION;
    uint8_t *whole =
        mmap(NULL, (size_t)(length + 2 * guard_zone), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (whole == MAP_FAILED) {
        return fail(error, STATUS_CANNOT_RUN, "cannot map %" G_GINT64_FORMAT " bytes of address space: %s", length,
                    g_strerror(errno));
    }
    uint8_t *end = whole + guard_zone + length;
    *space = (region){.begin = whole + guard_zone, .open = end, .end = end, .guard_zone = guard_zone};
    madvise(space->begin, (size_t)length, MADV_NOHUGEPAGE);
    madvise(space->begin, (size_t)length, MADV_DONTDUMP);
    return true;
}

bool region_open_from(region *space, const uint8_t *needed, GError **error) {
    int64_t step = getpagesize();
    uint8_t *open = space->end - (space->end - needed + step - 1) / step * step;
    uint8_t *low = MIN(open, space->open);
    uint8_t *high = MAX(open, space->open);
    if (low < high && mprotect(low, (size_t)(high - low), low == open ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) {
        return fail(error, STATUS_CANNOT_RUN, "cannot map %td bytes of memory: %s", space->end - open,
                    g_strerror(errno));
    }
    space->open = open;
    return true;
}

void region_use_huge_pages(region *space, bool wanted) {
    if (space->huge_pages != wanted) {
        madvise(space->begin, (size_t)(space->end - space->begin), wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
        space->huge_pages = wanted;
    }
}

void region_empty(region *space) {
    if (space->dirty > 0) {
        madvise(space->begin, (size_t)(space->end - space->begin), MADV_DONTNEED);
        space->dirty = 0;
    }
}
