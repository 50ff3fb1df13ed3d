#include "harness/run/extent/widening.h"

#include "harness/run/extent/probe.h"

#include <math.h>

condition *scope_find(const GArray *scope, condition_subject subject) {
    for (guint i = 0; i < scope->len; i++) {
        if (g_array_index(scope, condition, i).subject == subject) {
            return &g_array_index(scope, condition, i);
        }
    }
    return NULL;
}

bool scope_is_a_point(const GArray *scope) {
    int points = 0;
    for (guint i = 0; i < scope->len; i++) {
        const condition *limit = &g_array_index(scope, condition, i);
        points += limit->subject == ON_INPUT && limit->range_count > 0 &&
                  limit->ranges[0].low == limit->ranges[0].high && isnormal(limit->ranges[0].low);
    }
    return points > 1;
}

bool scope_is_near(const GArray *scope, finding_place *place) {
    bool has[SUBJECT_COUNT] = {false};
    bool broken[SUBJECT_COUNT] = {false};
    for (guint i = 0; i < scope->len; i++) {
        const condition *limit = &g_array_index(scope, condition, i);
        has[limit->subject] = true;
        broken[limit->subject] = broken[limit->subject] || !condition_holds(limit, place);
    }
    bool sized = false;
    bool fits = false;
    for (condition_subject subject = ON_ELEMENTS; subject <= ON_ROW_LENGTH; subject++) {
        sized = sized || has[subject];
        fits = fits || (has[subject] && !broken[subject]);
    }
    return !broken[ON_DTYPE] && !broken[ON_INPUT] && (has[ON_INPUT] || !sized || fits);
}

/* A bound that was passed once may be passed again, so it grows by more than it was set with. */
static bool widen(condition *limit, finding_place *place) {
    if (limit->subject < ON_ERROR_ULP) {
        return limit->subject == ON_ATTR && condition_add_attr(limit, place->c);
    }
    double bound = bound_above(place_measure(place, limit->subject), limit->subject == ON_ERROR_ULP ? 4 : 256);
    return bound < (limit->subject == ON_ERROR_ULP ? INFINITY : 1) && condition_add_range(limit, -INFINITY, bound);
}

void scope_widen(GArray *scope, finding_place *place) {
    for (guint i = scope->len; i-- > 0;) {
        condition *limit = &g_array_index(scope, condition, i);
        if (!condition_holds(limit, place) && !widen(limit, place)) {
            g_array_remove_index(scope, i);
        }
    }
}

static void add_classes(condition *limit, number_range range) {
    const struct {
        bool meets;
        const char *word;
    } classes[] = {{range.low < 0 && range.high > -INFINITY, "negative"},
                   {range.low <= 0 && range.high >= 0, "zero"},
                   {range.high > 0 && range.low < INFINITY, "positive"}};
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        if (classes[i].meets) {
            condition_add_word(limit, classes[i].word);
        }
    }
    if (isinf(range.low)) {
        condition_add_range(limit, range.low, range.low);
    }
}

/* Returns false if the two together leave out nothing that matters. */
static bool join(condition *limit, const condition *other) {
    condition both = {.subject = limit->subject,
                      .name = limit->name,
                      .modulus = limit->modulus,
                      .every = limit->every && other->every};
    bool fits = true;
    for (const condition *part = limit; part != NULL; part = part == limit ? other : NULL) {
        for (int i = 0; i < part->word_count; i++) {
            fits = condition_add_word(&both, part->words[i]) && fits;
        }
        for (int i = 0; i < part->range_count; i++) {
            if (limit->subject == ON_INPUT) {
                add_classes(&both, part->ranges[i]);
            } else {
                fits = condition_add_range(&both, part->ranges[i].low, part->ranges[i].high) && fits;
            }
        }
    }
    *limit = both;
    return fits && !(condition_has_word(limit, "negative") && condition_has_word(limit, "positive"));
}

void scope_join(GArray *scope, const GArray *other) {
    for (guint i = scope->len; i-- > 0;) {
        condition *limit = &g_array_index(scope, condition, i);
        const condition *like = NULL;
        for (guint k = other->len; k-- > 0;) {
            const condition *next = &g_array_index(other, condition, k);
            like = next->subject == limit->subject && next->name == limit->name && next->modulus == limit->modulus
                       ? next
                       : like;
        }
        if (like == NULL || !join(limit, like)) {
            g_array_remove_index(scope, i);
        }
    }
}
