#include "harness/search/shapes/shape.h"

#include "harness/search/pick.h"

#include <math.h>
#include <string.h>

/* A sound kernel may walk the other axes of an empty tensor, so they stay small too. */
static int64_t frame_volume(const frame *shape) {
    int64_t volume = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (__builtin_mul_overflow(volume, MAX(shape->extents[axis], 1), &volume)) {
            return INT64_MAX;
        }
    }
    return volume;
}

int64_t frame_count(const frame *shape) {
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->extents[axis] == 0) {
            return 0;
        }
    }
    return frame_volume(shape);
}

int frame_longest_axis(const frame *shape) {
    int longest = 0;
    for (int axis = 1; axis < shape->rank; axis++) {
        longest = shape->extents[axis] > shape->extents[longest] ? axis : longest;
    }
    return longest;
}

void frame_read(frame *shape, int32_t rank, const int64_t *extents) {
    shape->rank = MIN(rank, OPFUZZ_MAX_RANK);
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = extents[rank - shape->rank + axis];
        shape->extents[axis] = extent < 0 ? 1 : MIN(extent, INT32_MAX);
    }
}

void frame_insert_axis(frame *shape, int axis, int64_t extent) {
    memmove(&shape->extents[axis + 1], &shape->extents[axis], (size_t)(shape->rank - axis) * sizeof(int64_t));
    shape->extents[axis] = extent;
    shape->rank++;
}

static void remove_axis(frame *shape, int axis) {
    shape->rank--;
    memmove(&shape->extents[axis], &shape->extents[axis + 1], (size_t)(shape->rank - axis) * sizeof(int64_t));
}

void frame_fold(frame *shape, int32_t rank) {
    while (shape->rank > rank) {
        shape->extents[1] *= shape->extents[0];
        remove_axis(shape, 0);
    }
}

/* A power of two, or a core count or decimal tile, that is at most `most`. */
static int64_t round_unit(rng *random, int64_t most) {
    static const int64_t others[] = {3, 6, 10, 12, 20, 24, 40, 48, 56, 96, 100, 192, 384, 1000, 3072, 10000};
    int64_t other = PICK(random, others);
    if (other <= most && pick_percent(random, 20)) {
        return other;
    }
    int top = floor_log2(most);
    return INT64_C(1) << pick_between(random, pick_percent(random, 60) ? MAX(top - 1, 0) : MIN(top, 2), top);
}

int64_t extent_near(rng *random, int64_t about) {
    if (about < 4 || pick_percent(random, 30)) {
        return MAX(about, 1);
    }
    int64_t unit = round_unit(random, about);
    int64_t tails[] = {0, 0, 0, 1, 1, -1, -1, 2, unit / 2, pick_between(random, 1, MIN(unit, 64))};
    return about / unit * unit + PICK(random, tails);
}

int64_t position_within(rng *random, int64_t extent) {
    int64_t unit = INT64_C(1) << pick_between(random, 0, floor_log2(extent));
    int64_t positions[] = {0,
                           extent - 1,
                           extent - 1,
                           extent - 2,
                           (extent - 1) / unit * unit,
                           unit,
                           unit - 1,
                           unit + 1,
                           random_below(random, extent) / unit * unit};
    int64_t position = pick_percent(random, 30) ? random_below(random, extent) : PICK(random, positions);
    return CLAMP(position, 0, extent - 1);
}

void frame_pick_place(const frame *shape, rng *random, int64_t *coordinates) {
    bool last = pick_percent(random, 15);
    for (int axis = 0; axis < shape->rank; axis++) {
        coordinates[axis] = last ? shape->extents[axis] - 1 : position_within(random, shape->extents[axis]);
    }
}

typedef enum { SPLIT_ONE_LONG, SPLIT_TWO_LONG, SPLIT_EVEN, SPLIT_ANY, SPLIT_TWOS } split_style;

/* One of `sharers` axes takes its part of `left` elements. */
static int64_t draw_extent(rng *random, split_style style, int64_t left, int sharers) {
    if (style == SPLIT_TWOS) {
        return 2;
    }
    if (style == SPLIT_ANY) {
        return extent_near(random, pick_spread(random, 1, left));
    }
    if (style == SPLIT_EVEN) {
        double even = pow((double)left, 1.0 / sharers);
        return extent_near(random, llround(even * (0.8 + 0.5 * random_fraction(random))));
    }
    if (style == SPLIT_TWO_LONG && sharers == 2) {
        int64_t side = llround(sqrt((double)left));
        return extent_near(random, pick_spread(random, MAX(side / 6, 1), MIN(6 * side, left)));
    }
    /* Short axes cost their product, and 2 and 3 show most of what more would. */
    static const int64_t short_extents[] = {1, 2, 2, 2, 3, 3, 4, 5, 8};
    int64_t extent = sharers > 3 ? pick_between(random, 1, 2) : PICK(random, short_extents);
    return MIN(extent, left);
}

static int32_t pick_rank(rng *random, int64_t low) {
    static const uint8_t small_weights[] = {3, 18, 32, 20, 12, 4, 3, 3, 5};
    /* Large cases are few, and their faults lie in long axes, not in many. */
    static const uint8_t large_weights[] = {0, 18, 44, 25, 8, 2, 1, 1, 1};
    int32_t rank = low > 1024 ? PICK_WEIGHTED(random, large_weights) : PICK_WEIGHTED(random, small_weights);
    return MAX(rank, low > 1);
}

/* Limits are mostly powers of two, so these extents pass the most limits for their cost. */
static void generate_tight(frame *shape, rng *random, int exponent) {
    int exponents[OPFUZZ_MAX_RANK] = {0};
    int first = (int)random_below(random, shape->rank);
    int second = (first + (int)pick_between(random, 1, MAX(shape->rank - 1, 1))) % shape->rank;
    int least = pick_percent(random, 50) ? exponent / 3 : 2;
    int shared = pick_percent(random, 35) ? 0 : (int)pick_between(random, least, exponent / 2);
    /* Of so many lengths, few would fall on a tile's edge by chance. */
    int edge_percent = exponent < 15 ? 25 : 45;
    exponents[first] = exponent - shared;
    exponents[second] += shared;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t power = INT64_C(1) << exponents[axis];
        int64_t excess =
            pick_percent(random, edge_percent) ? random_below(random, 2) : pick_spread(random, 1, power / 4 + 1);
        shape->extents[axis] = power + (power > 1 ? excess : pick_percent(random, shape->rank > 3 ? 30 : 70));
    }
}

void frame_generate(frame *shape, rng *random, int64_t low, int64_t high) {
    static const uint8_t style_weights[] = {
        [SPLIT_ONE_LONG] = 35, [SPLIT_TWO_LONG] = 30, [SPLIT_EVEN] = 15, [SPLIT_ANY] = 20};
    shape->rank = pick_rank(random, low);
    if (low > 128 && pick_percent(random, low > 1024 ? 55 : 25)) {
        generate_tight(shape, random, (int)pick_between(random, floor_log2(low), floor_log2(MAX(high / 2, low))));
        return;
    }
    split_style style = (split_style)PICK_WEIGHTED(random, style_weights);
    /* Kernels drop axes of length 1, so only these shapes keep a high rank. */
    style = shape->rank > 4 && high >> shape->rank > 0 && pick_percent(random, 55) ? SPLIT_TWOS : style;
    int64_t least = shape->rank > 4 || pick_percent(random, 70) ? MIN(INT64_C(2) << shape->rank, high) : 1;
    int64_t left = pick_spread(random, MAX(low, least), high);
    uint32_t open = (UINT32_C(1) << shape->rank) - 1;
    bool in_order = pick_percent(random, 25);
    for (int sharers = shape->rank; sharers > 0; sharers--) {
        int axis = in_order ? shape->rank - sharers : pick_bit(random, open);
        open &= ~(UINT32_C(1) << axis);
        shape->extents[axis] = sharers > 1 ? draw_extent(random, style, left, sharers) : extent_near(random, left);
        left = MAX(left / shape->extents[axis], 1);
    }
    if (low == 1 && shape->rank > 0 && pick_percent(random, 7)) {
        shape->extents[random_below(random, shape->rank)] = 0;
    }
}

void frame_generate_past(frame *shape, rng *random, int64_t border, uint64_t turn) {
    /* An odd excess of a few tiles, so that several positions past the border exist and the count is no float. */
    int64_t tails[] = {1, -1, 2 * random_below(random, 2048) + 1};
    int64_t length = border + 4096 * pick_between(random, 1, 4) + PICK(random, tails);
    int64_t width = extent_near(random, pick_spread(random, 2, turn % 16 < 8 ? 8192 : 64));
    *shape = (frame){1, {length}};
    switch (turn % 8) {
    case 1:
        *shape = (frame){2, {length / width + 2, width}};
        break;
    case 3:
        *shape = (frame){2, {length, pick_between(random, 1, 2)}};
        break;
    case 5:
        *shape = (frame){2, {width, length / width + 1}};
        break;
    case 7:
        *shape = (frame){3, {3, length / width / 3 + 2, width}};
        break;
    default:
        break;
    }
}

static void mutate_extent(frame *shape, rng *random, int axis) {
    int64_t extent = shape->extents[axis];
    int64_t unit = INT64_C(4) << random_below(random, 5);
    int64_t choices[] = {extent + 1,
                         extent - 1,
                         extent * 2,
                         extent / 2,
                         extent + unit,
                         extent + unit - extent % unit,
                         1,
                         2,
                         extent + pick_between(random, 2, 8)};
    extent =
        pick_percent(random, 30) ? extent_near(random, pick_spread(random, 1, 4 * extent + 64)) : PICK(random, choices);
    shape->extents[axis] = pick_percent(random, 2) ? 0 : MAX(extent, 1);
}

void frame_mutate(frame *shape, rng *random) {
    int change = shape->rank == 0 ? 0 : (int)random_below(random, 10);
    int axis = shape->rank == 0 ? 0 : (int)random_below(random, shape->rank);
    if (change == 0 && shape->rank < OPFUZZ_MAX_RANK) {
        frame_insert_axis(shape, axis + (int)random_below(random, 1 + (shape->rank > 0)), pick_between(random, 1, 3));
    } else if (change == 1) {
        remove_axis(shape, axis);
    } else if (change == 2) {
        int64_t last = shape->extents[shape->rank - 1];
        shape->extents[shape->rank - 1] = shape->extents[axis];
        shape->extents[axis] = last;
    } else if (change == 3 && shape->rank > 1) {
        /* Equal extents let a mix-up of two axes through a shape test. */
        shape->extents[axis] = shape->extents[(axis + 1) % shape->rank];
    } else {
        mutate_extent(shape, random, change < 6 ? shape->rank - 1 : axis);
    }
}

static void grow(frame *shape, rng *random, int64_t wanted) {
    if (shape->rank == 0 || (shape->rank < 4 && pick_percent(random, 20))) {
        frame_insert_axis(shape, 0, 1);
    }
    for (int axis = 0; axis < shape->rank; axis++) {
        shape->extents[axis] = MAX(shape->extents[axis], 1);
    }
    int axis = (int)random_below(random, shape->rank);
    shape->extents[axis] = 1;
    shape->extents[axis] = extent_near(random, wanted / frame_volume(shape) + 1);
}

bool frame_fit(frame *shape, rng *random, int64_t low, int64_t high) {
    bool changed = false;
    while (frame_volume(shape) > high + high / 2) {
        int64_t *extent = &shape->extents[frame_longest_axis(shape)];
        /* The tail is what makes an extent interesting, so it stays for as long as it can. */
        *extent = *extent >= 128 ? *extent / 128 * 64 + *extent % 64 : *extent / 2;
        changed = true;
    }
    if (low > 1 && frame_count(shape) < low / 2) {
        grow(shape, random, pick_spread(random, low, high));
        changed = true;
    }
    return changed;
}
