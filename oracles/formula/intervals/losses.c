#include "oracles/formula/intervals/intervals.h"

#include "oracles/core/elementary.h"

#include <float.h>

/* The screen gives up 2^-44 of a value for each u. One of its roundings costs 2^-53, and a function, which has 8u,
 * under 2^-44. */
#define SCREEN_SHARE (1 - 0x1p-20)

/* The sums of binary32 values are exact at the higher precision. An end that it leaves undecided is rounded outward. */
enum { SET_PRECISION = 64, EXACT_PRECISION = 320 };

enum { FUNCTION_ULPS = 4 };

static void take_kernel_losses(step_losses *losses, const judging_rules *rules) {
    const formula_binding *binding = losses->binding;
    losses->unit = UNIT_ROUNDOFF * losses->share;
    losses->tiny = FLT_TRUE_MIN * losses->share;
    losses->min_normal = FLT_MIN;
    losses->largest = FLT_MAX;
    if (rules->level == ACCURACY_STORAGE && binding->dtype != OPFUZZ_FLOAT32) {
        losses->storage = ieee_format_of(binding->dtype);
    }
    for (int i = 0; i < MATH_FUNCTIONS; i++) {
        double ulps = lesser(greater(rules->functions[i].ulps, binding->graph->errors[i].ulps), 0x1p60);
        double absolute = greater(rules->functions[i].absolute, binding->graph->errors[i].absolute);
        losses->functions[i] = (function_loss){2 * greater(ulps, FUNCTION_ULPS) * losses->unit,
                                               greater(ulps, 1) * losses->tiny, absolute * losses->share};
    }
}

static void take_binary64_losses(step_losses *losses) {
    losses->stands_for_reals = true;
    losses->share = 1 / SCREEN_SHARE;
    losses->unit = 0x1p-51;
    losses->tiny = 0x1p-940;
    losses->min_normal = 0x1p-900;
    losses->largest = 0x1p900;
    for (int i = 0; i < MATH_FUNCTIONS; i++) {
        losses->functions[i] = (function_loss){SCREEN_ERROR, losses->tiny, 0};
    }
}

void step_losses_init(step_losses *losses, const formula_binding *binding, const judging_rules *rules,
                      enclosure_kind kind, bool by_mpfr) {
    bool kernels = kind == ENCLOSE_SOUND_KERNELS;
    *losses = (step_losses){
        .binding = binding,
        .kind = kind,
        .precision = kernels ? SET_PRECISION : EXACT_PRECISION,
        .share = kernels && !by_mpfr ? SCREEN_SHARE : 1,
        .largest = INFINITY,
        .flush_below = rules->flush_subnormals && kind != ENCLOSE_AS_WRITTEN ? FLT_MIN : 0,
    };
    if (kernels) {
        take_kernel_losses(losses, rules);
    } else if (!by_mpfr) {
        take_binary64_losses(losses);
    }
}
