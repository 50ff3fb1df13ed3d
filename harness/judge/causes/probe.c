#include "harness/case/wire.h"
#include "harness/judge/causes/finder.h"
#include "harness/judge/values.h"

#include <math.h>
#include <xxhash.h>

enum { DRAWS_A_TIER = 768, WITNESSES = 12, ENOUGH_WITNESSES = 4, GROSS_TRIES = 12, GROSS_QUESTION = MISTAKES_MAX };

typedef enum { TIER_POSITIVE, TIER_SIGNED, TIER_FINITE, TIER_ANY = WITNESS_TIERS - 1 } tier;

void probe_prepare(cause_finder *self) {
    const op_case *like = self->c;
    const op_descriptor *op = like->op;
    op_case *probe = &self->probe;
    case_reset(probe, op);
    for (int attr = 0; attr < op->attr_count; attr++) {
        probe->attrs[attr].integer = like->attrs[attr].integer;
    }
    for (int slot = 0; slot < op->operand_count; slot++) {
        const operand *source = &like->operands[slot];
        if (!op->operands[slot].optional) {
            probe->operands[slot].dtype = source->dtype;
            operand_set_shape(&probe->operands[slot], source->rank, source->shape);
        }
    }
    for (int slot = 0; slot < op->operand_count && op_triage_of(op)->shape_probe == NULL; slot++) {
        operand_set_shape(&probe->operands[slot], 1, (int64_t[]){1});
    }
    if (op_triage_of(op)->shape_probe != NULL) {
        op_triage_of(op)->shape_probe(probe);
    }
    uint8_t bytes[1024];
    size_t size = wire_encode(probe, bytes, sizeof bytes);
    uint64_t seed = (uint64_t)self->plan.target_index << 32 | (uint32_t)self->plan.variant;
    self->probe_hash = XXH3_64bits_withSeed(bytes, MIN(size, sizeof bytes), seed);
}

static uint64_t draw_plain(rng *random, opfuzz_dtype dtype, tier level) {
    double magnitude = ldexp(1 + random_fraction(random), (int)random_below(random, 6) - 2);
    bool negative = level > TIER_POSITIVE && random_one_in(random, 3);
    if (!dtype_is_float(dtype)) {
        magnitude = dtype == OPFUZZ_BOOL ? random_fraction(random) : 1 + 7 * magnitude;
    } else if (level > TIER_POSITIVE && random_one_in(random, 4)) {
        magnitude = ceil(magnitude);
    }
    return scalar_from_double(dtype, negative ? -magnitude : magnitude);
}

static uint64_t draw_value(rng *random, opfuzz_dtype dtype, tier level, uint64_t previous) {
    const dtype_info *info = dtype_describe(dtype);
    int64_t largest = (int64_t)info->largest;
    int64_t ordinal = 0;
    switch (random_below(random, level == TIER_ANY ? 10 : level == TIER_FINITE ? 8 : level == TIER_SIGNED ? 3 : 1)) {
    case 2:
        return previous;
    case 3:
        return scalar_step(dtype, previous, random_below(random, 3) - 1);
    case 4:
        break;
    case 5:
        ordinal = random_below(random, largest);
        break;
    case 6:
        ordinal = random_below(random, INT64_C(2) << info->mantissa_bits);
        break;
    case 7:
        ordinal = largest - random_below(random, largest / 16 + 1);
        break;
    case 8:
        return info->quiet_nan != 0 ? info->quiet_nan | random_below(random, 2) : previous;
    case 9:
        return scalar_from_double(dtype, random_one_in(random, 2) ? INFINITY : -INFINITY);
    default:
        return draw_plain(random, dtype, level);
    }
    return scalar_from_ordinal(dtype, random_one_in(random, 2) ? ordinal : -1 - ordinal);
}

static uint64_t keep_within(rng *random, opfuzz_dtype dtype, uint64_t bits, double low, double high) {
    double value = scalar_to_double(dtype, bits);
    if (value >= low && value <= high) {
        return bits;
    }
    /* Near the end that is closest to zero, so that the value stays a plain one. */
    double start = CLAMP(0, low, high);
    double end = start < high ? MIN(high, 2 * start + 8) : MAX(low, 2 * start - 8);
    return scalar_from_double(dtype, start + (end - start) * (1 + 6 * random_fraction(random)) / 8);
}

static void draw_values(op_case *probe, const call_domain *domain, rng *random, tier level) {
    double previous = 1;
    for (int slot = 0; slot < probe->op->input_count; slot++) {
        operand *input = &probe->operands[slot];
        fill_reset(&input->elements, input->absent ? FILL_NONE : FILL_CYCLE, input->dtype, operand_count(input));
        double low = 0;
        double high = 0;
        bool limited = domain_input_range(domain, probe->op, slot, &low, &high);
        for (int64_t i = 0; i < input->elements.count; i++) {
            uint64_t bits = draw_value(random, input->dtype, level, scalar_from_double(input->dtype, previous));
            bits = limited ? keep_within(random, input->dtype, bits, low, high) : bits;
            fill_set_value(&input->elements, i, bits);
            previous = scalar_to_double(input->dtype, bits);
        }
    }
}

bool witness_draw(witness_search *search) {
    if (search->draws >= WITNESS_TIERS * search->draws_a_tier ||
        search->tried >= (search->draws % search->draws_a_tier == 0 ? search->enough : search->most)) {
        return false;
    }
    draw_values(search->call, search->domain, &search->random, (tier)(search->draws++ / search->draws_a_tier));
    return true;
}

static bool makes_mistake(cause_finder *self, const op_case *answered, int number) {
    g_auto(op_case) modelled = {0};
    for (int form = 0; form < form_count_of(answered->op); form++) {
        model_run(&modelled, &self->probe, (model_choice){MISTAKE_BIT(number), form}, 0);
        if (finder_errs_alike(self, &modelled, answered)) {
            return true;
        }
    }
    return false;
}

/* Never missing comes first, and then how common the values that show the mistake are. */
static uint32_t score_of(int draws, int tried, int missed) {
    const uint32_t whole = 1 << 20;
    if (4 * missed > tried) {
        return 0;
    }
    return UNTRIED_SCORE + (tried > 0 && missed == 0 ? whole : 0) + whole * (uint32_t)tried / (uint32_t)(draws + 1);
}

/* All mistakes get the same draws, so that two that come to the same score alike. */
static uint32_t try_witnesses(cause_finder *self, int number) {
    g_auto(op_case) sound = {0};
    g_auto(op_case) flawed = {0};
    witness_search search = {&self->probe, &self->settings->domain, DRAWS_A_TIER, .enough = ENOUGH_WITNESSES,
                             .most = WITNESSES};
    while (4 * search.missed <= WITNESSES && witness_draw(&search)) {
        model_run(&sound, &self->probe, (model_choice){0}, 0);
        model_run(&flawed, &self->probe, (model_choice){MISTAKE_BIT(number), 0}, 0);
        if (finder_errs_alike(self, &sound, &flawed)) {
            continue;
        }
        if (finder_run(self, &self->probe, &flawed) == OUTCOME_SKIP || !case_has_recordings(&flawed)) {
            return score_of(search.draws - 1, search.tried, search.missed);
        }
        search.tried++;
        search.missed += !makes_mistake(self, &flawed, number);
    }
    return score_of(search.draws, search.tried, search.missed);
}

static uint32_t try_plain_values(cause_finder *self) {
    rng random = {GROSS_QUESTION};
    uint32_t rules = 0;
    int spared = 0;
    for (int i = 0; i < GROSS_TRIES && 4 * spared <= GROSS_TRIES; i++) {
        draw_values(&self->probe, &self->settings->domain, &random, TIER_POSITIVE);
        finder_run(self, &self->probe, NULL);
        bool gross = false;
        for (guint k = 0; k < self->plan.mismatches->len; k++) {
            const mismatch *wrong = &g_array_index(self->plan.mismatches, mismatch, k);
            opfuzz_dtype dtype = self->probe.operands[self->probe.op->input_count + wrong->output].dtype;
            gross =
                gross || !dtype_is_wide_float(dtype) || miss_classify(dtype, wrong->got, wrong->wanted) != MISS_NEAR;
            rules |= 1U << wrong->rule;
        }
        spared += !gross;
    }
    return 4 * spared <= GROSS_TRIES ? rules : 0;
}

/* Answers are stored one up, so that 0 is none. */
static gsize recall(const cause_finder *self, int question) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(self->answers, GSIZE_TO_POINTER(self->probe_hash + (gsize)question)));
}

static uint32_t answer(cause_finder *self, int question) {
    gsize stored = recall(self, question);
    if (stored == 0) {
        stored = 1 + (gsize)(question == GROSS_QUESTION ? try_plain_values(self) : try_witnesses(self, question));
        g_hash_table_insert(self->answers, GSIZE_TO_POINTER(self->probe_hash + (gsize)question),
                            GSIZE_TO_POINTER(stored));
    }
    return (uint32_t)(stored - 1);
}

uint32_t probe_score(cause_finder *self, int number) {
    return finder_cannot_probe(self) ? UNTRIED_SCORE : answer(self, number);
}

bool probe_has_refuted(const cause_finder *self, int number) {
    return !finder_cannot_probe(self) && recall(self, number) == 1;
}

uint32_t probe_gross_rules(cause_finder *self) {
    return finder_cannot_probe(self) ? 0 : answer(self, GROSS_QUESTION);
}
