#include "oracles/formula/judge/quantised.h"

#include "oracles/core/explanation.h"
#include "oracles/swiglu_mx_quant/block.h"

#include <float.h>
#include <stdio.h>

typedef struct {
    set_finder *finder;
    output_rule rule;
    block_place place;
    quant_plan plan;
    block_evidence block;
    block_verdict verdict;
    bool open;
} block_trial;

static void open_trial(block_trial *trial, set_finder *finder, int output) {
    trial->finder = finder;
    trial->rule = finder_output_rule(finder, output);
    trial->plan.activation =
        (activation_setting){.dtype = finder->binding.dtype, .format = ieee_format_of(OPFUZZ_FLOAT32)};
}

static void read_block(block_trial *trial, traversal *outputs, int output, int64_t index) {
    trial->place = quantised_place(&trial->finder->binding, output, index);
    const block_place *place = &trial->place;
    trial->plan.quantiser = place->quantiser;
    trial->block.count = place->count;
    trial->block.scale = (uint32_t)traversal_get(&outputs[place->scales_output], place->scale_index);
    for (int i = 0; i < place->count; i++) {
        trial->block.codes[i] =
            (uint32_t)traversal_get(&outputs[place->codes_output], place->first + i * place->stride);
    }
}

/* In a block's sets, NaN stands for any value that is not finite. One open value leaves its whole block open. */
static bool try_block(block_trial *trial, finder_engine engine) {
    const block_place *place = &trial->place;
    trial->open = false;
    for (int i = 0; i < place->count; i++) {
        int64_t index = place->first + i * place->stride;
        element_set set = finder_set(trial->finder, &trial->rule, index, engine);
        double exact = engine == BY_MPFR ? finder_value(trial->finder, place->source, index, OPFUZZ_FLOAT32) : 0;
        trial->open |= set.rule == RULE_OPEN;
        set.band.flags |= set.band.low == -INFINITY || set.band.high == INFINITY ? MAY_BE_NAN : 0;
        set.band.low = greater(set.band.low, -FLT_MAX);
        set.band.high = lesser(set.band.high, FLT_MAX);
        element_set_list(&set, trial->plan.activation.format, exact, &trial->block.sets[i]);
    }
    trial->verdict = (block_verdict){0};
    return trial->open || block_passes(&trial->plan, trial->finder->rules, &trial->block, &trial->verdict);
}

/* Most blocks are just what the middles of the screen's intervals give. */
static bool middles_give_block(block_trial *trial) {
    const block_place *place = &trial->place;
    evaluator *screen = finder_evaluator(trial->finder, ENCLOSE_SOUND_KERNELS, BY_SCREEN);
    double middles[BLOCK_LENGTH];
    uint32_t codes[BLOCK_LENGTH];
    for (int done = 0; done < place->count;) {
        strip part = evaluator_read(screen, place->source, place->first + done * place->stride,
                                    place->stride == 1 ? place->count - done : 1);
        for (int i = 0; i < part.count; i++, done++) {
            value_bounds bounds = ((const value_bounds *)part.first)[(ptrdiff_t)i * part.stride];
            middles[done] = bounds.low / 2 + bounds.high / 2;
            if (bounds.flags != 0 || isnan(middles[done])) {
                return false;
            }
        }
    }
    trial->open = false;
    return quantise_block(place, middles, codes) == trial->block.scale &&
           memcmp(codes, trial->block.codes, place->count * sizeof *codes) == 0;
}

static bool screen_block(block_trial *trial) {
    return (trial->finder->rules->level != ACCURACY_EXACT && middles_give_block(trial)) || try_block(trial, BY_SCREEN);
}

static bool confirm_block(block_trial *trial, judge_context *session) {
    const formula_binding *binding = &trial->finder->binding;
    const block_place *place = &trial->place;
    if (try_block(trial, BY_MPFR)) {
        return true;
    }
    if (trial->verdict.scale_is_wrong) {
        judge_context_report(session,
                             (mismatch){place->scales_output,
                                        formula_output_index(binding, place->scales_output, place->scale_index),
                                        RULE_SCALE, trial->block.scale, trial->verdict.wanted_scale});
    }
    for (uint32_t wrong = trial->verdict.wrong_codes; wrong != 0; wrong &= wrong - 1) {
        int i = __builtin_ctz(wrong);
        int64_t index = formula_output_index(binding, place->codes_output, place->first + i * place->stride);
        judge_context_report(session, (mismatch){place->codes_output, index, RULE_CODE, trial->block.codes[i],
                                                 trial->verdict.wanted_codes[i]});
    }
    return false;
}

/* A block's codes are as wide as their values' sets allow, which is almost always one code. */
void judge_quantised(formula_judging *judging, int output, int64_t start, int64_t end) {
    judge_context *session = judging->session;
    block_trial trial;
    open_trial(&trial, &judging->finder, output);
    for (int64_t index = start; index < end && !session->stopped; index++) {
        read_block(&trial, judging->outputs, output, index);
        int elements = trial.place.count + 1;
        if (session->rules->no_screen || !screen_block(&trial)) {
            confirm_block(&trial, session);
        } else if (judging_audit_turn(judging, 1) >= 0) {
            judge_context_record_audit(session, elements, confirm_block(&trial, session));
        }
        session->tally->rules_reached |= trial.open ? 1U << RULE_OPEN : 1U << RULE_SCALE | 1U << RULE_CODE;
        session->tally->open += trial.open ? elements : 0;
        session->tally->judged += trial.open ? 0 : elements;
        session->tally->widths[0] += trial.open ? 0 : elements;
    }
}

static block_member describe_member(const block_trial *trial, int i) {
    const ieee_format *format = trial->plan.activation.format;
    const admitted_set *set = &trial->block.sets[i];
    const ordinal_span *band = admitted_band(set, format);
    return (block_member){
        .index = formula_output_index(&trial->finder->binding, trial->place.codes_output,
                                      trial->place.first + i * trial->place.stride),
        .exact = set->exact,
        .lowest = band != NULL ? ieee_decode(format, ieee_at_ordinal(format, band->low)) : NAN,
        .highest = band != NULL ? ieee_decode(format, ieee_at_ordinal(format, band->high)) : NAN,
        .code = trial->block.codes[i],
        .exact_code = block_code(&trial->plan, trial->block.scale, ieee_round(format, set->exact)),
        .admitted = (trial->verdict.wrong_codes >> i & 1) == 0,
    };
}

static void explain_code(const block_trial *trial, int i, element_explanation *explanation) {
    const block_member *member = &explanation->block.members[i];
    explanation->rule = RULE_CODE;
    explanation->admitted = member->admitted;
    explanation->got = member->code;
    explanation->wanted = member->admitted ? member->exact_code : trial->verdict.wanted_codes[i];
    explanation->lowest = block_code(&trial->plan, trial->block.scale, member->lowest);
    explanation->highest = block_code(&trial->plan, trial->block.scale, member->highest);
    snprintf(explanation->exact, sizeof explanation->exact, "%.17g", member->exact);
    bool admitted[UINT8_MAX + 1];
    block_list_codes(&trial->plan, trial->finder->rules, &trial->block, i, admitted);
    for (uint32_t code = 0; code <= UINT8_MAX; code++) {
        if (admitted[code] || trial->open) {
            explanation_add_range(explanation, code, code);
        }
    }
}

static void explain_scale(const block_trial *trial, element_explanation *explanation) {
    uint32_t wanted = microscaling_scale(&trial->plan.quantiser, explanation->block.maximum);
    explanation->rule = RULE_SCALE;
    explanation->admitted = !trial->verdict.scale_is_wrong;
    explanation->got = trial->block.scale;
    explanation->wanted = wanted;
    explanation->lowest = explanation->block.lowest_scale;
    explanation->highest = explanation->block.highest_scale;
    snprintf(explanation->exact, sizeof explanation->exact, "%.17g",
             wanted == SCALE_NAN ? NAN : 1 / microscaling_multiplier(wanted));
    for (uint32_t scale = 0; scale <= UINT8_MAX; scale++) {
        bool within = scale >= explanation->lowest && scale <= explanation->highest;
        if (trial->open || (within && block_admits_scale(&trial->plan, &trial->block, scale))) {
            explanation_add_range(explanation, scale, scale);
        }
    }
}

void explain_quantised(set_finder *finder, int output, int64_t index, element_explanation *explanation) {
    traversal outputs[FORMULA_MAX_OUTPUTS];
    block_trial trial;
    finder_open_outputs(finder, outputs);
    open_trial(&trial, finder, output);
    read_block(&trial, outputs, output, index);
    try_block(&trial, BY_MPFR);

    const block_place *place = &trial.place;
    *explanation = (element_explanation){.ulps = NAN};
    explanation->block.count = place->count;
    explanation->block.scale_index = formula_output_index(&finder->binding, place->scales_output, place->scale_index);
    explanation->block.scale = trial.block.scale;
    explanation->block.maximum = block_maximum(&trial.plan, &trial.block);
    block_scale_range(&trial.plan, &trial.block, &explanation->block.lowest_scale, &explanation->block.highest_scale);
    for (int i = 0; i < place->count; i++) {
        explanation->block.members[i] = describe_member(&trial, i);
    }
    if (output == place->scales_output) {
        explain_scale(&trial, explanation);
    } else {
        explain_code(&trial, (int)((index - place->first) / place->stride), explanation);
    }
    explanation->rule = trial.open ? RULE_OPEN : explanation->rule;
}
