#include "harness/search/shapes/real_sizes.h"

#include "harness/search/pick.h"

/* A grid's second and third dimensions, and the block count of an Ascend launch, end here. */
enum { LAUNCH_LIMIT = 65535 };

/* Hidden and intermediate sizes of the BERT, GPT-2, Llama, Mistral, Qwen, Gemma, Phi and DeepSeek families. */
static const int64_t widths[] = {768,   896,   1024,  1152,  1280,  1408,  1536,  1600,  2048,  2304,
                                 2560,  2880,  3072,  3584,  4096,  4608,  4864,  5120,  5632,  6144,
                                 6656,  7168,  8192,  8960,  9216,  11008, 12288, 13824, 14336, 16384,
                                 18432, 18944, 22016, 24576, 27648, 28672, 29568, 53248};
static const int64_t vocabularies[] = {30522,  32000,  32768,  50257,  50304,  65024,
                                       102400, 128256, 129280, 151936, 152064, 256000};
static const int64_t head_sizes[] = {40, 64, 80, 96, 112, 128, 160, 192, 256, 512, 576};
static const int64_t head_counts[] = {8, 12, 16, 28, 32, 40, 64, 96, 128};

#define IN_TURN(array, turn) ((array)[(turn) % G_N_ELEMENTS(array)])

/* The long axis, with `before` short ones before it and `after` after it, one of which has two elements. */
static void generate_past_launch(frame *shape, rng *random, int64_t tile, int before, int after) {
    *shape = (frame){before + 1 + after, {1, 1, 1, 1, 1, 1}};
    shape->extents[before] = (LAUNCH_LIMIT + 1) * tile + pick_between(random, 1, 2 * tile);
    shape->extents[before + pick_between(random, 1, after)]++;
}

void frame_generate_model(frame *shape, rng *random, uint64_t turn) {
    static const int64_t tiles[] = {1, 1, 2, 1, 4, 1, 8};
    uint64_t round = turn / 16;
    uint64_t place = turn % 16;
    int64_t rows = pick_percent(random, 25) ? pick_spread(random, 1, 9) : 2;
    if (place < 10) {
        *shape = (frame){2, {rows, IN_TURN(widths, 10 * round + place)}};
    } else if (place < 14) {
        *shape = (frame){3, {rows, PICK(random, head_counts), IN_TURN(head_sizes, 4 * round + place)}};
    } else if (place == 14) {
        *shape = (frame){2, {MIN(rows, 2), IN_TURN(vocabularies, round)}};
    } else {
        /* An operator may have up to three axes of its own after its batch. */
        generate_past_launch(shape, random, IN_TURN(tiles, round), (int)(round % 3), (int)pick_between(random, 1, 3));
        return;
    }
    if (pick_percent(random, 30)) {
        frame_insert_axis(shape, 0, pick_between(random, 1, 2));
    }
}

void frame_generate_wide(frame *shape, rng *random, uint64_t turn) {
    /* Each passes the powers of two that it names, the most even first. */
    static const frame wholes[] = {{2, {4096, 4096}},  {2, {2048, 8192}},   {3, {4, 2048, 1024}},
                                   {2, {16384, 1024}}, {2, {64, 151936}},   {4, {2, 32, 2048, 128}},
                                   {2, {512, 32768}},  {3, {256, 256, 256}}};
    static const int64_t tiles[] = {64, 128, 32, 256};
    if (turn % 3 == 2) {
        generate_past_launch(shape, random, IN_TURN(tiles, turn / 3), (int)(turn / 12 % 2), 1);
        return;
    }
    if (turn % 3 == 1) {
        /* A batch of tokens at a model's very width, which takes the paths that are written for it. */
        int64_t width = PICK(random, widths);
        *shape = (frame){2, {INT64_C(1) << (24 - g_bit_storage((gulong)width - 1)), width}};
        shape->extents[0] = MIN(shape->extents[0], 4096) + pick_percent(random, 50);
        return;
    }
    *shape = IN_TURN(wholes, turn / 3);
    for (int axis = 0; axis < shape->rank; axis++) {
        /* Rows stay a multiple of every vector, as fast paths need, except in every second round. */
        int64_t step = axis == shape->rank - 1 && turn / 12 % 2 == 0 ? 128 : 1;
        shape->extents[axis] += shape->extents[axis] >= 256 && shape->extents[axis] < 1 << 16 ? step : 0;
    }
}
