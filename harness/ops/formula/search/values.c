/* Chooses among the ways to give a formula's inputs their values. */
#include "harness/case/scalar.h"
#include "harness/ops/formula/search/hooks.h"
#include "harness/ops/formula/search/sample.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"
#include "harness/search/values/ranges.h"

enum { COSTLY_FROM = 1 << 9, MOST_DRAWS = 4 };

void formula_confine(draft *d) {
    const formula_graph *graph = formula_search_of(&d->call)->graph;
    for (int slot = 0; slot < graph->input_count; slot++) {
        if (graph->inputs[slot]->has_range) {
            ranges_confine(&d->call.operands[slot], graph->inputs[slot]->low, graph->inputs[slot]->high);
        }
    }
}

/* A result that is not a number, or is past float32's range, is most often open, and at best checks little. */
static bool gives_numbers(draft *d) {
    int64_t coordinates[OPFUZZ_MAX_RANK];
    frame_pick_place(&d->frame, &d->random, coordinates);
    g_auto(cell_sample) sample = {0};
    if (!sample_take(&sample, &d->call, coordinates, COSTLY_FROM)) {
        return true;
    }
    formula_probe_reset(sample.values.probe, &(probe_setting){.float32 = true});
    double values[SAMPLED_ELEMENTS];
    int count = sample_step(&sample, sample.binding->variant->results[0], values);
    int numbers = 0;
    for (int i = 0; i < count; i++) {
        numbers += isfinite(values[i]) != 0;
    }
    return 2 * numbers >= count;
}

/* The domain of a logarithm or a root is the commonest reason for results that are no numbers. */
static void drop_signs(operand *tensor) {
    for (int64_t i = 0; dtype_is_float(tensor->dtype) && i < tensor->elements.count; i++) {
        fill_set_value(&tensor->elements, i,
                       fill_value(&tensor->elements, i) & ~palette_sign_bit(dtype_describe(tensor->dtype)));
    }
}

static void draw(draft *d) {
    const formula_search *self = formula_search_of(&d->call);
    bool costly = frame_count(&d->frame) >= COSTLY_FROM;
    int row_percent = d->call.op->element_wise ? 0 : !self->hooks.counts_elements ? 25 : costly ? 85 : 60;
    int draws = costly && pick_percent(&d->random, 85) ? MOST_DRAWS : 1;
    for (int turn = 1; turn <= draws; turn++) {
        (pick_percent(&d->random, row_percent) ? formula_fill_rows : fills_draw)(d);
        if (turn > 1 && pick_percent(&d->random, 50)) {
            drop_signs(&d->call.operands[random_below(&d->random, d->call.op->input_count)]);
        }
        formula_confine(d);
        if (turn < draws && gives_numbers(d)) {
            return;
        }
    }
}

void formula_fill(draft *d) {
    draw(d);
    /* A second goal often keeps the first, since it moves another input. */
    for (int percent = 25; frame_count(&d->frame) > 0 && pick_percent(&d->random, percent); percent = 35) {
        int64_t coordinates[OPFUZZ_MAX_RANK];
        frame_pick_place(&d->frame, &d->random, coordinates);
        formula_aim(d, coordinates, true);
    }
}

/* An element that stands out from what is there, and yet leaves its line finite. */
static uint64_t spike_at(rng *random, const operand *tensor, const int64_t *own) {
    double value = scalar_to_double(tensor->dtype, operand_element(tensor, own));
    double size = isfinite(value) && value != 0 && fabs(value) < 0x1p12 ? fabs(value) : 1;
    double spike = ldexp(size, (int)pick_between(random, 1, 16)) * (pick_percent(random, 75) ? 1 : -1);
    return scalar_step(tensor->dtype, scalar_from_double(tensor->dtype, spike), 0);
}

void formula_spot(draft *d, const int64_t *coordinates) {
    rng *random = &d->random;
    const op_search *hooks = op_search_of(d->call.op);
    if (pick_percent(random, 12)) {
        formula_aim(d, coordinates, false);
        return;
    }
    /* A special value spoils the whole of a long line. */
    int spike_percent = !hooks->counts_elements ? 0 : frame_count(&d->frame) >= COSTLY_FROM ? 60 : 25;
    bool spike = pick_percent(random, spike_percent);
    int64_t only = !spike && pick_percent(random, 40) ? -1 : random_below(random, d->call.op->input_count);
    uint64_t variety = random_bits(random);
    for (int slot = 0; slot < d->call.op->input_count; slot++) {
        operand *tensor = &d->call.operands[slot];
        if (only < 0 || only == slot) {
            int64_t own[OPFUZZ_MAX_RANK] = {0};
            formula_input_place(d, slot, coordinates, variety, own);
            fills_put_own(tensor, own,
                          spike ? spike_at(random, tensor, own)
                                : palette_special(dtype_describe(tensor->dtype), random));
        }
    }
}
