/* group_index: how rows are cut into groups, and how that can be wrong. */
#include "harness/case/scalar.h"
#include "harness/ops/swiglu_mx_quant/search.h"
#include "harness/search/pick.h"

/* Rows of y that groups can take. */
static int64_t groupable_rows(const draft *d) {
    return frame_count(&d->frame) / d->frame.extents[d->frame.rank - 1];
}

bool swiglu_groups_read(const op_case *c, int64_t rows, group_sizes *groups) {
    const operand *index = &c->operands[SWIGLU_GROUP_INDEX];
    if (index->absent || index->rank != 1 || index->shape[0] < 1 || index->shape[0] > SWIGLU_MAX_GROUPS) {
        return false;
    }
    groups->count = (int)index->shape[0];
    int64_t total = 0;
    for (int64_t g = 0; g < groups->count; g++) {
        int64_t entry = scalar_ordinal(index->dtype, operand_element(index, &g));
        int64_t before = c->attrs[SWIGLU_GROUP_MODE].integer == 1 ? total : 0;
        if (entry < before || entry - before > rows - total) {
            return false;
        }
        groups->sizes[g] = entry - before;
        total += groups->sizes[g];
    }
    return true;
}

/* Sums wrap, as they would in the caller's own code. */
static void write_entries(op_case *c, const int64_t *sizes, int count) {
    operand *index = &c->operands[SWIGLU_GROUP_INDEX];
    index->absent = false;
    operand_set_shape(index, 1, &(int64_t){count});
    fill_reset(&index->elements, FILL_CYCLE, index->dtype, count);
    uint64_t entry = 0;
    for (int g = 0; g < count; g++) {
        entry = (c->attrs[SWIGLU_GROUP_MODE].integer == 1 ? entry : 0) + (uint64_t)sizes[g];
        fill_set_value(&index->elements, g, entry);
    }
}

static int pick_group_count(rng *random) {
    static const int counts[] = {1, 2, 2, 3, 3, 4, SWIGLU_MAX_GROUPS - 1, SWIGLU_MAX_GROUPS};
    int64_t count = pick_percent(random, 45) ? PICK(random, counts) : extent_near(random, pick_spread(random, 2, 200));
    return (int)MIN(count, SWIGLU_MAX_GROUPS);
}

static int64_t pick_total(rng *random, int64_t rows) {
    int64_t short_totals[] = {0, 1, rows - 1, rows - 1, position_within(random, rows), position_within(random, rows)};
    return pick_percent(random, rows > 1 << 12 ? 85 : 60) ? rows : PICK(random, short_totals);
}

static int64_t pick_size(rng *random, int64_t average, bool bordered) {
    static const int64_t tails[] = {0, 0, 0, 1, -1};
    int64_t size = pick_between(random, 1, 2 * average + 1);
    if (bordered) {
        int64_t unit = random_one_in(random, 2) ? SWIGLU_BLOCK : SWIGLU_BLOCK_PAIR;
        size = MAX(size / unit, 1) * unit + PICK(random, tails);
    }
    return size;
}

static void choose_sizes(rng *random, int64_t rows, group_sizes *groups) {
    static const int empty_percents[] = {0, 0, 20, 50, 90};
    groups->count = pick_group_count(random);
    /* A tall tensor is rare, and should mostly hold a tall group. */
    if (rows > 1 << 14 && pick_percent(random, 60)) {
        groups->count = (int)pick_between(random, 1, 3);
    }
    /* Often few enough that each can be several blocks tall. */
    if (pick_percent(random, 35)) {
        groups->count = (int)MIN(groups->count, MAX(rows / SWIGLU_BLOCK_PAIR, 3));
    }
    int64_t left = pick_total(random, rows);
    int empty_percent = PICK(random, empty_percents);
    int bordered_percent = pick_percent(random, 40) ? 70 : 0;
    bool equal = pick_percent(random, 10);
    int64_t average = MAX(left / MAX(groups->count * (100 - empty_percent) / 100, 1), 1);
    for (int g = 0; g < groups->count; g++) {
        int64_t size = pick_size(random, average, pick_percent(random, bordered_percent));
        size = equal ? left / (groups->count - g) : pick_percent(random, empty_percent) ? 0 : size;
        groups->sizes[g] = MIN(size, left);
        left -= groups->sizes[g];
    }
    groups->sizes[position_within(random, groups->count)] += left;
    /* Rows run out before the groups do, so without this the empty ones would always come last. */
    for (int times = pick_percent(random, 60) ? groups->count : 0; times > 0; times--) {
        int64_t other = random_below(random, times);
        int64_t size = groups->sizes[other];
        groups->sizes[other] = groups->sizes[times - 1];
        groups->sizes[times - 1] = size;
    }
}

static bool entries_are_equal(const fill *entries) {
    return memcmp(entries->values, entries->values + entries->width, (size_t)((entries->count - 1) * entries->width)) ==
           0;
}

void swiglu_groups_settle(draft *d) {
    operand *index = &d->call.operands[SWIGLU_GROUP_INDEX];
    int64_t rows = groupable_rows(d);
    group_sizes groups;
    if ((d->form & FORM_GROUPED) == 0) {
        index->absent = true;
        return;
    }
    if ((d->form & FORM_EVEN_GROUPS) != 0) {
        groups = (group_sizes){4, {rows / 3, 0, rows - rows / 3 - SWIGLU_BLOCK - 1, SWIGLU_BLOCK + 1}};
    } else if ((d->form & FORM_NEW_GROUPS) != 0 || d->reshaped || !swiglu_groups_read(&d->call, rows, &groups)) {
        choose_sizes(&d->random, rows, &groups);
    }
    write_entries(&d->call, groups.sizes, groups.count);
    if (!entries_are_equal(&index->elements)) {
        d->layouts[SWIGLU_GROUP_INDEX].repeated = 0;
    }
}

/* Sizes that are wrong, though a careless sum of them may look right. */
static void break_sizes(rng *random, opfuzz_dtype dtype, int64_t rows, group_sizes *groups) {
    int64_t *sizes = groups->sizes;
    int64_t spare = rows;
    for (int g = 0; g < groups->count; g++) {
        spare -= sizes[g];
    }
    int64_t first = position_within(random, groups->count);
    int64_t second = (first + 1 + random_below(random, MAX(groups->count - 1, 1))) % groups->count;
    int64_t largest = dtype == OPFUZZ_INT32 ? INT32_MAX : INT64_MAX;
    int64_t borders[] = {INT64_C(1) << 31, INT64_C(1) << 32, INT64_C(1) << 32, 1 << 16};
    switch (random_below(random, 6)) {
    case 0:
        sizes[first] += spare + 1;
        break;
    case 1: /* as many rows as x has, or a few too many */
        sizes[first] += spare + (random_one_in(random, 2) ? rows : pick_spread(random, 1, 128));
        break;
    case 2: /* a negative count, which another makes up for */
        sizes[second] += sizes[first] + 1;
        sizes[first] = -1;
        break;
    case 3:
        sizes[first] = random_one_in(random, 2) ? -pick_spread(random, 1, 64) : -largest - 1;
        break;
    case 4: /* right once cut to fewer bits */
        sizes[first] += PICK(random, borders);
        break;
    default: /* a sum that wraps to a negative number, or all the way round */
        largest = random_one_in(random, 2) ? INT32_MAX : largest;
        *groups = (group_sizes){(int)pick_between(random, 2, 3), {largest, largest, 2 + pick_between(random, 0, rows)}};
    }
}

void swiglu_groups_break(draft *d) {
    static const int64_t none[2 * SWIGLU_MAX_GROUPS] = {1};
    static const int counts[] = {0, SWIGLU_MAX_GROUPS + 1, SWIGLU_MAX_GROUPS + 1, 2 * SWIGLU_MAX_GROUPS};
    operand *index = &d->call.operands[SWIGLU_GROUP_INDEX];
    group_sizes groups;
    if (pick_percent(&d->random, 75) && swiglu_groups_read(&d->call, groupable_rows(d), &groups)) {
        break_sizes(&d->random, index->dtype, groupable_rows(d), &groups);
        write_entries(&d->call, groups.sizes, groups.count);
    } else {
        write_entries(&d->call, none, PICK(&d->random, counts));
    }
    draft_infer_outputs(d);
}

static int size_class(int64_t size) {
    int64_t blocks = (size + SWIGLU_BLOCK - 1) / SWIGLU_BLOCK;
    return size == 0 ? 0 : 1 + (size % SWIGLU_BLOCK != 0) + 2 * (blocks % 2 == 0);
}

void swiglu_groups_features(const op_case *c, const feature_sink *sink) {
    const operand *y = &c->operands[SWIGLU_Y];
    int64_t rows = operand_count(y) / y->shape[y->rank - 1];
    group_sizes groups;
    if (!swiglu_groups_read(c, rows, &groups)) {
        return;
    }
    bool block_rows = swiglu_names_rows(c, SWIGLU_AXIS);
    int64_t total = 0;
    int previous = -1;
    for (int g = 0; g < groups.count; g++) {
        feature_add(sink, 10, block_rows, previous + 1, size_class(groups.sizes[g]));
        previous = size_class(groups.sizes[g]);
        total += groups.sizes[g];
    }
    int64_t kind = block_rows + 2 * swiglu_names_rows(c, SWIGLU_ACTIVATE_DIM) + 4 * c->attrs[SWIGLU_GROUP_MODE].integer;
    feature_add(sink, 11, kind, (total > 0) + (total == rows), c->operands[SWIGLU_GROUP_INDEX].dtype);
    feature_add(sink, 12, block_rows, floor_log2(groups.count), previous == 0);
}
