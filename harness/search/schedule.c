#include "harness/search/schedule.h"

#include "harness/case/limits.h"
#include "harness/search/admission.h"
#include "harness/search/op_search.h"

enum {
    CASE_COST = 30000,
    USUAL_ELEMENT_COST = 15,

    ROW_COST = 20,
    PAGE_COST = 1500,
    PAGE_BYTES = 4096,
    LEAST_BYTES_AN_ELEMENT = 6,
    LEAST_FAR_MEMORY = 1 << 18,
    ELEMENTS_A_VALUE = 4, /* drawing a value, and the first verdict on it, cost as much as this many elements */
};

/* The part of a case's cost that its share must have earned before it runs, so that cheap cases come first. */
static const double part_earned_first = 0.4;

static const struct {
    int share; /* about a percentage */
    int opens; /* after this many milliseconds of the run's work: most faults show in small cases, so those go first */
    int64_t low;
    int64_t high;
} kinds[SHARE_COUNT] = {
    [SHARE_SMALL] = {20, 0, 1, 1 << 9},
    [SHARE_INVALID] = {2, 0, 1, 1 << 7},
    [SHARE_FAR] = {2, 0, 2, 1 << 8},
    [SHARE_MEDIUM] = {15, 0, 1 << 8, 1 << 13},
    [SHARE_TILED] = {13, 100, 1 << 13, 1 << 15},
    [SHARE_LARGE] = {23, 300, 1 << 15, 3 << 16},
    [SHARE_LONG] = {9, 700, 1 << 18, 1 << 21},
    [SHARE_LONGEST] = {16, 1000, 1 << 24, 1 << 24},
    [SHARE_MODEL] = {6, 300, 1 << 13, 1 << 21},
    [SHARE_WIDE] = {12, 1500, 1 << 23, 1 << 25},
    [SHARE_TRACED] = {20, 100, 1, 1 << 15},
    [SHARE_TRACED_LONG] = {20, 200, 1 << 15, 1 << 24},
};

static int64_t native_cost(const op_descriptor *op) {
    int cost = op_search_of(op)->element_cost;
    return cost > 0 ? cost : USUAL_ELEMENT_COST;
}

static double element_cost(const search_settings *settings, const op_descriptor *op) {
    return (double)native_cost(op) * MAX(settings->slowness, 1);
}

static int64_t most_elements(const search_settings *settings) {
    return MAX(MIN(admission_elements(settings), admission_memory(settings) / LEAST_BYTES_AN_ELEMENT), 2);
}

static int share_of(const search_settings *settings, const op_descriptor *op, share_kind kind) {
    if ((kind == SHARE_INVALID && !settings->invalid) || (kind == SHARE_FAR && settings->contiguous_only) ||
        (kind == SHARE_FAR && admission_memory(settings) < LEAST_FAR_MEMORY) ||
        kinds[kind].low >= most_elements(settings)) {
        return 0;
    }
    if (kind >= SHARE_TRACED &&
        (!settings->traceable || settings->no_feedback || (settings->ignored_feedback & FEEDBACK_COMPARISONS) != 0)) {
        return 0;
    }
    if (kind == SHARE_INVALID) {
        return kinds[kind].share + op->attr_count / 4; /* each attribute has rules */
    }
    return kinds[kind].share * (kind == SHARE_LONGEST && op_search_of(op)->counts_elements ? 3 : 1);
}

/* About what a case of this kind costs. */
static double usual_cost(const search_settings *settings, const op_descriptor *op, share_kind kind) {
    return CASE_COST + element_cost(settings, op) * (double)MIN(2 * kinds[kind].low, kinds[kind].high);
}

static double weight_of(const schedule *self, int number) {
    bool weighted = false;
    for (int other = 0; other < op_count(); other++) {
        weighted = weighted || (op_set_has(self->ops, op_at(other)) && self->settings->weights[other] > 0);
    }
    return weighted ? self->settings->weights[number] : 1;
}

void schedule_init(schedule *self, const search_settings *settings) {
    *self = (schedule){.settings = settings, .ops = search_possible_ops(settings)};
    self->ops = op_set_size(self->ops) > 0 ? self->ops : op_set_native();
    for (int number = 0; number < op_count(); number++) {
        self->weights[number] = op_set_has(self->ops, op_at(number)) ? weight_of(self, number) : 0;
    }
}

void schedule_scramble(schedule *self, rng *random) {
    self->total_spent = 1e6 * kinds[SHARE_WIDE].opens;
    for (int number = 0; number < op_count(); number++) {
        for (share_kind kind = 0; kind < SHARE_COUNT; kind++) {
            double cost = usual_cost(self->settings, op_at(number), kind);
            self->spent[number][kind] = (random_fraction(random) - part_earned_first) * cost;
            self->turns[number][kind] = (uint32_t)random_bits(random);
        }
    }
}

static int op_furthest_behind(const schedule *self) {
    int best = -1;
    for (int number = 0; number < op_count(); number++) {
        if (self->weights[number] > 0 &&
            (best < 0 || self->op_spent[number] * self->weights[best] < self->op_spent[best] * self->weights[number])) {
            best = number;
        }
    }
    return best;
}

work_order schedule_next(schedule *self) {
    int number = op_furthest_behind(self);
    const op_descriptor *op = op_at(number);
    share_kind best = SHARE_SMALL;
    double soonest = G_MAXDOUBLE;
    for (share_kind kind = 0; kind < SHARE_COUNT; kind++) {
        int share = share_of(self->settings, op, kind);
        double due =
            (self->spent[number][kind] + part_earned_first * usual_cost(self->settings, op, kind)) / MAX(share, 1);
        if (share > 0 && due < soonest && self->total_spent >= 1e6 * kinds[kind].opens) {
            soonest = due;
            best = kind;
        }
    }
    int64_t high = MIN(kinds[best].high, most_elements(self->settings));
    if (best == SHARE_TRACED_LONG) {
        /* One large constant must not hold up all the others, so a case may cost about as much as all before it. */
        high = MIN(high, kinds[SHARE_LARGE].high +
                             (int64_t)(2 * MAX(self->spent[number][best], 0) / element_cost(self->settings, op)));
    }
    return (work_order){op, best, kinds[best].low, high, self->turns[number][best]++};
}

double schedule_cost(const search_settings *settings, const op_case *c) {
    double cost = CASE_COST + element_cost(settings, c->op) * (double)case_work(c);
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        int64_t count = operand_count(tensor);
        cost += (double)(ELEMENTS_A_VALUE * native_cost(c->op) * tensor->elements.count);
        if (count > 0 && tensor->rank > 1 && !operand_is_dense(tensor)) {
            cost += ROW_COST * (double)count / (double)tensor->shape[tensor->rank - 1];
        }
    }
    return cost + PAGE_COST * (double)case_memory(c) / PAGE_BYTES;
}

void schedule_charge(schedule *self, const work_order *order, double cost) {
    self->spent[order->op->number][order->kind] += cost;
    self->op_spent[order->op->number] += cost;
    self->total_spent += cost;
}
