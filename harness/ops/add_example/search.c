#include "harness/case/scalar.h"
#include "harness/ops/add_example/add_example.h"
#include "harness/search/op_search.h"
#include "harness/search/pick.h"
#include "harness/search/values/palette.h"

#include <float.h>
#include <math.h>

static uint64_t float_partner(rng *random, uint32_t relation, uint64_t bits) {
    static const double targets[] = {FLT_MAX, FLT_MIN, 0x1p-149, 1};
    double value = scalar_to_double(OPFUZZ_FLOAT32, bits);
    double half_ulp = isnormal(value) ? ldexp(pick_sign(random), ilogb(value) - FLT_MANT_DIG) : 0;
    /* Cancellation, doubling, a tie, a tie in the binade below, and a sum at an end of the range. */
    double partners[] = {-value, value, half_ulp * (double)(1 + 2 * random_below(random, 4)), half_ulp / 2,
                         copysign(PICK(random, targets), value) - value};
    return scalar_from_double(OPFUZZ_FLOAT32, partners[relation % G_N_ELEMENTS(partners)]);
}

static uint64_t integer_partner(uint32_t relation, uint64_t bits) {
    static const uint32_t sums[] = {0, INT32_MAX, UINT32_C(1) << 31, (1 << 24) + 1, 1 << 16};
    return (uint32_t)(sums[relation % G_N_ELEMENTS(sums)] - bits);
}

static void relate(draft *d, uint32_t relation, uint64_t bits[CALL_MAX_INPUTS]) {
    const dtype_info *info = dtype_describe(d->call.operands[ADD_X1].dtype);
    int given = (int)random_below(&d->random, 2);
    uint64_t partner = info->family == DTYPE_FLOAT ? float_partner(&d->random, relation, bits[given])
                                                   : integer_partner(relation, bits[given]);
    bits[1 - given] = pick_percent(&d->random, 50) ? partner : palette_nudge(info, &d->random, partner, 1);
}

const op_search add_example_search = {.element_cost = 6, .relate = relate};
