#include "harness/judge/causes/spot_check.h"

#include "harness/base/random.h"
#include "harness/judge/causes/model.h"
#include "harness/judge/cut.h"

enum { LISTED_WRONG = 4096, WRONG_SPOTS = 64, DRAWN_SPOTS = 256, WITNESSES = 16, WITNESS_WORK = 1 << 18 };

static void spot_destroy(void *cell) {
    case_release(cell);
    g_free(cell);
}

static void add_spot(GPtrArray *spots, const op_case *c, int slot, int64_t index) {
    if (!case_cells_are_cheaper(c, slot, index, WRONG_SPOTS + DRAWN_SPOTS)) {
        return;
    }
    op_case *cell = g_new0(op_case, 1);
    case_isolate(cell, c, slot, index);
    if (case_has_recordings(cell)) {
        g_ptr_array_add(spots, cell);
    } else {
        spot_destroy(cell);
    }
}

GPtrArray *spots_create(oracle_query *query, const judging_rules *rules, const op_case *c, int slot) {
    GPtrArray *spots = g_ptr_array_new_with_free_func(spot_destroy);
    if (case_work(c) < CELLS_PAY_FROM) {
        return spots;
    }
    int64_t specified = 0;
    g_autoptr(GArray) wrong = oracle_query_list_wrong(query, rules, c, slot, LISTED_WRONG, &specified);
    for (guint i = 0; i < wrong->len; i += 1 + wrong->len / WRONG_SPOTS) {
        const mismatch *found = &g_array_index(wrong, mismatch, i);
        add_spot(spots, c, c->op->input_count + found->output, found->index);
    }
    rng random = {0};
    for (int i = 0; i < DRAWN_SPOTS && specified > 0; i++) {
        add_spot(spots, c, slot, random_below(&random, specified));
    }
    return spots;
}

spot_verdict spots_check(const GPtrArray *spots, oracle_query *query, const judging_rules *rules, model_choice choice) {
    g_auto(op_case) modelled = {0};
    spot_verdict reached = SPOTS_MAY_FIT;
    for (guint i = 0; i < spots->len; i++) {
        model_run(&modelled, spots->pdata[i], choice, 0);
        if (!oracle_query_errors_recur(query, rules, &modelled, spots->pdata[i])) {
            return SPOTS_REFUTE;
        }
        if (!oracle_query_errors_recur(query, rules, spots->pdata[i], &modelled)) {
            reached = SPOTS_FIT_PART;
        }
    }
    return reached;
}

static bool is_wrong(oracle_query *query, const judging_rules *rules, const op_case *c, int slot, int64_t *specified) {
    g_autoptr(GArray) wrong = oracle_query_list_wrong(query, rules, c, slot, 1, specified);
    return wrong->len > 0;
}

static bool shows_in_every_form(oracle_query *query, const judging_rules *rules, const op_case *cell, int slot,
                                mistake_set mistakes) {
    g_auto(op_case) modelled = {0};
    bool shows = true;
    for (int form = 0; shows && form < form_count_of(cell->op); form++) {
        model_run(&modelled, cell, (model_choice){mistakes, form}, 0);
        shows = is_wrong(query, rules, &modelled, slot, &(int64_t){0});
    }
    return shows;
}

bool spots_speak_against(oracle_query *query, const judging_rules *rules, const op_case *c, int slot,
                         mistake_set mistakes) {
    int64_t specified = 0;
    is_wrong(query, rules, c, slot, &specified);
    g_auto(op_case) cell = {0};
    rng random = {0};
    int witnesses = 0;
    int right = 0;
    for (int64_t i = 0, work = 0; i < MIN(specified, DRAWN_SPOTS) && witnesses < WITNESSES && work < WITNESS_WORK;
         i++) {
        case_isolate(&cell, c, slot, random_below(&random, specified));
        work += case_work(&cell);
        if (case_has_recordings(&cell) && shows_in_every_form(query, rules, &cell, slot, mistakes)) {
            witnesses++;
            right += !is_wrong(query, rules, &cell, slot, &(int64_t){0});
        }
    }
    return 4 * right > witnesses;
}
