#include "harness/search/comparisons/walk.h"

#include "harness/case/wire.h"
#include "harness/search/comparisons/edits.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

#include <math.h>

enum {
    KEYS = 1 << 14,
    STEPS = 8,       /* after the last sign of progress */
    MOST_STEPS = 40, /* in all */
    ATTEMPTS = 12,
    NEARBY = 3,
    ELEMENTS_A_STEP = 1 << 12,
    TINY = 16,
    EASY_EFFORT = 16,
};

struct comparison_walk {
    op_case c;
    comparison_log log;
    int steps_left;
    int steps_taken;
    int focus;     /* the place in the log of what the walk last came closer to, or returned to, or -1 */
    bool stepping; /* toward `goal` */
    uint32_t goal;
    double goal_distance;
    int returning_to; /* the comparison whose witness starts the walk, or -1 */
    /* What was spent on each comparison, in small cases, plus 1; 0 until it is seen. The least goes next. */
    uint32_t efforts[KEYS];
    /* For each comparison that was never met, a case that reached it: the first, or a tiny one. */
    GHashTable *witnesses;
};

comparison_walk *walk_create(void) {
    comparison_walk *self = g_new0(comparison_walk, 1);
    self->witnesses = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    return self;
}

void walk_destroy(comparison_walk *self) {
    if (self != NULL) {
        case_release(&self->c);
        g_hash_table_unref(self->witnesses);
        g_free(self);
    }
}

static double distance(const comparison *entry) {
    return entry->met ? 0 : fabs((double)entry->wanted - (double)entry->observed[0]);
}

/* The tests of one expression follow one another, and must hold together. */
static const comparison *choose_goal(const comparison_walk *self, rng *random) {
    bool nearby = self->focus >= 0 && pick_percent(random, 70);
    int end = nearby ? MIN(self->focus + NEARBY + 1, self->log.count) : self->log.count;
    const comparison *best = NULL;
    double least = INFINITY;
    for (int i = nearby ? MAX(self->focus - NEARBY, 0) : 0; i < end; i++) {
        const comparison *entry = &self->log.entries[i];
        double effort =
            entry->met ? INFINITY : random_fraction(random) + (nearby ? 0 : self->efforts[entry->key % KEYS]);
        if (effort < least) {
            least = effort;
            best = entry;
        }
    }
    return best;
}

/* The number itself; a neighbour, to pass a limit; or a multiple, by a small number or by another that is compared. */
static int64_t choose_aim(const comparison_walk *self, rng *random, int64_t wanted) {
    int64_t other = self->log.entries[random_below(random, self->log.count)].wanted;
    if (pick_percent(random, 60) || wanted < 0 || wanted > INT32_MAX) {
        return wanted;
    }
    int64_t aims[] = {wanted + 1,
                      wanted + 1,
                      wanted + 1,
                      wanted - 1,
                      wanted * pick_between(random, 2, 4),
                      wanted * CLAMP(other, 1, INT32_MAX)};
    return PICK(random, aims);
}

/* A comparison deep in the target is seldom reached by chance, so half of the walks start where one was. */
static bool return_to_witness(comparison_walk *self, draft *d) {
    GHashTableIter all;
    void *key = NULL;
    void *witness = NULL;
    GBytes *best = NULL;
    uint32_t *least = NULL;
    for (g_hash_table_iter_init(&all, self->witnesses); g_hash_table_iter_next(&all, &key, &witness);) {
        uint32_t *effort = &self->efforts[GPOINTER_TO_UINT(key)];
        if (least == NULL || *effort < *least) {
            least = effort;
            best = witness;
        }
    }
    if (best == NULL || pick_percent(&d->random, 50) ||
        !wire_decode(g_bytes_get_data(best, NULL), g_bytes_get_size(best), INT64_MAX, &d->call, NULL)) {
        return false;
    }
    *least += 1 + (uint32_t)(case_work(&d->call) / ELEMENTS_A_STEP);
    self->returning_to = (int)(least - self->efforts);
    return true;
}

bool walk_step(comparison_walk *self, draft *d) {
    bool going_on = self->steps_left-- > 0 && self->steps_taken++ < MOST_STEPS;
    for (int attempt = 0; going_on && attempt < ATTEMPTS; attempt++) {
        const comparison *goal = choose_goal(self, &d->random);
        if (goal == NULL) {
            continue;
        }
        uint32_t *effort = &self->efforts[goal->key % KEYS];
        int64_t aim = *effort > 1 ? choose_aim(self, &d->random, goal->wanted) : goal->wanted;
        ++*effort;
        case_copy(&d->call, &self->c);
        if (edit_toward(d, PICK(&d->random, goal->observed), aim) && case_work(&d->call) <= d->most_work) {
            fills_finish(d);
            *effort += (uint32_t)(case_work(&d->call) / ELEMENTS_A_STEP);
            self->goal = goal->key;
            self->goal_distance = distance(goal);
            self->stepping = true;
            return true;
        }
    }
    self->steps_left = 0;
    self->stepping = false;
    self->returning_to = -1;
    return return_to_witness(self, d);
}

static GBytes *encode(const op_case *c) {
    size_t size = wire_encode(c, NULL, 0);
    uint8_t *bytes = g_malloc(size);
    return g_bytes_new_take(bytes, wire_encode(c, bytes, size));
}

void walk_learn(comparison_walk *self, const op_case *c, const comparison_log *log) {
    bool news = false;
    int focus = -1;
    g_autoptr(GBytes) witness = NULL;
    for (int i = 0; i < log->count; i++) {
        const comparison *entry = &log->entries[i];
        uint32_t *effort = &self->efforts[entry->key % KEYS];
        news = news || *effort == 0;
        if (entry->met) {
            g_hash_table_remove(self->witnesses, GUINT_TO_POINTER(entry->key % KEYS));
        } else if (*effort == 0 || (case_work(c) <= TINY &&
                                    g_hash_table_contains(self->witnesses, GUINT_TO_POINTER(entry->key % KEYS)))) {
            witness = witness != NULL ? witness : encode(c);
            g_hash_table_insert(self->witnesses, GUINT_TO_POINTER(entry->key % KEYS), g_bytes_ref(witness));
        }
        /* What chance meets needs little help. */
        *effort += *effort == 0 || (entry->met && *effort < EASY_EFFORT);
        focus = self->stepping && entry->key == self->goal && distance(entry) < self->goal_distance ? i : focus;
        focus = !self->stepping && (int)(entry->key % KEYS) == self->returning_to ? i : focus;
    }
    if (self->stepping && !news && focus < 0) {
        return;
    }
    self->steps_left = news || !self->stepping ? STEPS : MAX(self->steps_left, STEPS / 4);
    self->steps_taken = self->stepping ? self->steps_taken : 0;
    self->focus = focus;
    case_copy(&self->c, c);
    self->log.count = log->count;
    memcpy(self->log.entries, log->entries, (size_t)log->count * sizeof *log->entries);
}
