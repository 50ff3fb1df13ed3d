#include "oracles/swiglu_mx_quant/judge.h"

#include "oracles/swiglu_mx_quant/activation.h"
#include "oracles/swiglu_mx_quant/tile_trial.h"

/* MPFR's verdict, with its mismatches reported. */
static bool confirm_block(const tile_trial *trial, judge_context *session, int scale) {
    block_evidence block;
    block_verdict verdict;
    tile_trial_evidence(trial, scale, true, &block);
    if (block_passes(trial->tiling.plan, trial->rules, &block, &verdict)) {
        return true;
    }
    if (verdict.scale_is_wrong) {
        judge_context_report(session, (mismatch){OUTPUT_SCALES, trial->tiling.first_scale + scale,
                                                 tile_screen_scale_rule(&trial->estimate, scale), block.scale,
                                                 verdict.wanted_scale});
    }
    for (uint32_t wrong = verdict.wrong_codes; wrong != 0; wrong &= wrong - 1) {
        int i = __builtin_ctz(wrong);
        judge_context_report(session, (mismatch){OUTPUT_CODES,
                                                 quant_tiling_index(&trial->tiling, tile_trial_place(trial, scale, i)),
                                                 tile_screen_code_rule(&trial->estimate, scale), block.codes[i],
                                                 verdict.wanted_codes[i]});
    }
    return false;
}

static bool screen_sets_pass(const tile_trial *trial, int scale) {
    if (trial->rules->level == ACCURACY_EXACT) {
        return false;
    }
    block_evidence block;
    block_verdict verdict;
    tile_trial_evidence(trial, scale, false, &block);
    return block_passes(trial->tiling.plan, trial->rules, &block, &verdict);
}

static void record_margin(const tile_trial *trial, judge_context *session, int rule, int place) {
    double margin =
        activation_margin(&trial->tiling.plan->activation, trial->rules, trial->bits->operands[OPERAND_GATE][place],
                          trial->bits->operands[OPERAND_LINEAR][place]);
    judge_context_record_error(session, rule, margin, 0);
}

/* Whether a block is just what the estimates give. Where it is not, some activation used part of its band. */
static bool compare_block(const tile_trial *trial, judge_context *session, int scale) {
    const tile_estimate *estimate = &trial->estimate;
    bool same_scale = trial->bits->scales[scale] == estimate->scales[scale];
    bool same = same_scale;
    for (int i = 0; i < estimate->blocks[scale].count; i++) {
        int place = tile_trial_place(trial, scale, i);
        if (trial->bits->codes[place] != estimate->codes[place]) {
            same = false;
            record_margin(trial, session, tile_screen_code_rule(estimate, scale), place);
        }
        if (!same_scale && fabs(estimate->rounded[place]) == estimate->maxima[scale]) {
            record_margin(trial, session, tile_screen_scale_rule(estimate, scale), place);
        }
    }
    return same;
}

static void judge_tile(const tile_trial *trial, judge_context *session) {
    const tile_bits *bits = trial->bits;
    const tile_estimate *estimate = &trial->estimate;
    bool all_same = memcmp(bits->codes, estimate->codes, bits->count * sizeof *bits->codes) == 0 &&
                    memcmp(bits->scales, estimate->scales, bits->scale_count * sizeof *bits->scales) == 0;
    for (int scale = 0; scale < bits->scale_count && !session->stopped; scale++) {
        session->tally->rules_reached |=
            1U << tile_screen_scale_rule(estimate, scale) | 1U << tile_screen_code_rule(estimate, scale);
        bool same = all_same || compare_block(trial, session, scale);
        int count = estimate->blocks[scale].count;
        if (trial->rules->no_screen || !(same || screen_sets_pass(trial, scale))) {
            confirm_block(trial, session, scale);
        } else if (count > 0 && workspace_audit_turn(trial->workspace, SCREEN_ACTIVATION, 1) >= 0) {
            judge_context_record_audit(session, count + 1, confirm_block(trial, session, scale));
        }
    }
}

static bool same_bits(const tile_bits *a, const tile_bits *b) {
    size_t size = a->count * sizeof *a->codes;
    return a->count == b->count && a->scale_count == b->scale_count && memcmp(a->codes, b->codes, size) == 0 &&
           memcmp(a->operands[0], b->operands[0], size) == 0 && memcmp(a->operands[1], b->operands[1], size) == 0 &&
           memcmp(a->scales, b->scales, a->scale_count * sizeof *a->scales) == 0;
}

void quant_judge(judge_context *session, const quant_plan *plan) {
    tile_trial trial;
    tile_trial_open(&trial, session->workspace, plan, session->rules);
    tile_bits bits[2];
    int passed_rows = 0; /* of the last tile, or 0 if it failed */
    for (int side = 0; !session->stopped && quant_tiling_next(&trial.tiling); side ^= 1) {
        quant_tiling_read_operands(&trial.tiling, &bits[side]);
        quant_tiling_read_outputs(&trial.tiling, &bits[side]);
        session->tally->judged += bits[side].count + bits[side].scale_count;

        /* A giant tensor mostly repeats itself, and the same bits get the same verdicts. */
        if (trial.tiling.rows != passed_rows || !same_bits(&bits[0], &bits[1])) {
            int64_t mismatches = session->tally->mismatches;
            tile_trial_screen(&trial, &bits[side]);
            judge_tile(&trial, session);
            passed_rows = session->tally->mismatches == mismatches ? trial.tiling.rows : 0;
        }
    }
}
