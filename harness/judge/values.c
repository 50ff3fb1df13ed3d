#include "harness/judge/values.h"

#include "harness/base/random.h"
#include "harness/case/scalar.h"
#include "harness/judge/conventions.h"

#include <inttypes.h>
#include <math.h>

/* The band of a binary32 result is several steps wide, so its near misses lie further out. */
enum { NEAR_STEPS_NARROW = 2, NEAR_STEPS_WIDE = 32 };

enum { LEAST_REUSE = 8, CONFIRMED_TERMS = 1 << 21, FEWEST_MISMATCHES = 256 };

miss_class miss_classify(opfuzz_dtype dtype, uint64_t got, uint64_t wanted) {
    double got_value = scalar_to_double(dtype, got);
    double wanted_value = scalar_to_double(dtype, wanted);
    if (!isfinite(got_value) || !isfinite(wanted_value)) {
        return MISS_NON_FINITE;
    }
    if (dtype_is_float(dtype) && got_value == 0 && wanted_value == 0) {
        return MISS_ZERO_SIGN;
    }
    double steps = fabs((double)scalar_ordinal(dtype, got) - (double)scalar_ordinal(dtype, wanted));
    bool wide = dtype_is_float(dtype) && dtype_size(dtype) >= 4;
    return steps <= (wide ? NEAR_STEPS_WIDE : NEAR_STEPS_NARROW) ? MISS_NEAR : MISS_FAR;
}

typedef struct {
    const op_case *c;
    const value_judging *how;
    verdict *result;
    int first_finding; /* those before it are of other kinds */
    int64_t seen;
} gathering;

static finding *group_of(gathering *state, int slot, int rule, miss_class miss) {
    verdict *result = state->result;
    for (int i = state->first_finding; i < result->finding_count; i++) {
        finding *group = &result->findings[i];
        if (group->slot == slot && group->rule == rule && group->miss == miss) {
            return group;
        }
    }
    int position = result->finding_count;
    finding fresh = {.kind = KIND_WRONG_VALUE, .target = state->how->target, .slot = slot, .rule = rule, .miss = miss};
    verdict_add(result, &fresh);
    return position < result->finding_count ? &result->findings[position] : NULL;
}

/* Keeps the first and the latest, and between them a fair draw of the rest that depends only on their order. */
void value_finding_add(finding *group, const mismatch *found) {
    finding_sample sample = {found->index, found->got, found->wanted};
    group->count++;
    if (group->sample_count < FINDING_SAMPLES) {
        group->samples[group->sample_count++] = sample;
        return;
    }
    uint64_t place = 1 + random_mix((uint64_t)group->count) % (uint64_t)(group->count - 2);
    if (place < FINDING_SAMPLES - 1) {
        group->samples[place] = group->samples[FINDING_SAMPLES - 1];
    }
    group->samples[FINDING_SAMPLES - 1] = sample;
}

static bool gather(void *context, const mismatch *found) {
    gathering *state = context;
    int slot = state->c->op->input_count + found->output;
    if (!is_marked(&state->how->unwritten[found->output], found->index)) {
        miss_class miss = miss_classify(state->c->operands[slot].dtype, found->got, found->wanted);
        finding *group = group_of(state, slot, found->rule, miss);
        if (group != NULL) {
            value_finding_add(group, found);
        }
        if (state->how->mismatches != NULL) {
            g_array_append_vals(state->how->mismatches, found, 1);
        }
    }
    return ++state->seen < state->how->most_mismatches;
}

void value_finding_describe(const op_case *c, finding *group, bool cut_short) {
    const operand *output = &c->operands[group->slot];
    const finding_sample *first = &group->samples[0];
    char others[64] = "";
    if (group->count > 1) {
        g_snprintf(others, sizeof others, "; %s%" PRId64 " more like it", cut_short ? "at least " : "",
                   group->count - 1);
    }
    group->index = first->index;
    g_snprintf(group->message, sizeof group->message, "%s%s is %s, but should be %s%s",
               c->op->operands[group->slot].name, operand_format_index(output, first->index).text,
               scalar_format_with_bits(output->dtype, first->got).text,
               scalar_format_with_bits(output->dtype, first->wanted).text, others);
}

int64_t affordable_mismatches(const op_case *c, int64_t most) {
    int64_t outputs = MAX(case_output_count(c), 1);
    int64_t work = case_work(c);
    bool reuses_inputs = work / LEAST_REUSE > MAX(case_input_count(c), outputs);
    return reuses_inputs ? MIN(most, MAX(CONFIRMED_TERMS / (work / outputs), FEWEST_MISMATCHES)) : most;
}

void judge_values(oracle_workspace *workspace, const op_case *c, const op_call *call, const value_judging *how,
                  verdict *result) {
    gathering state = {c, how, result, result->finding_count, 0};
    conventions_judge(workspace, c, call, how->rules, gather, &state, &result->tally);
    result->judged[how->target] = result->tally.judged;
    result->cut_short = state.seen >= how->most_mismatches;
    for (int i = state.first_finding; i < result->finding_count; i++) {
        value_finding_describe(c, &result->findings[i], result->cut_short);
    }
}
