/* The activation v = min(g sigmoid(alpha g), cap) w, where w = l + bias, and the set admitted for its rounded value. In
 * a set, NaN stands for any result that is not finite. `gate` and `linear` are the patterns of two elements of x. */
#ifndef OPFUZZ_ORACLES_SWIGLU_MX_QUANT_ACTIVATION_H
#define OPFUZZ_ORACLES_SWIGLU_MX_QUANT_ACTIVATION_H

#include "oracles/core/workspace.h"
#include "oracles/swiglu_mx_quant/plan.h"

/* In mode 3 an infinite gate acts as any other that is far above the cap. */
static inline double gate_limit(const activation_setting *setting) {
    return setting->capped ? 0x1p129 : setting->limit;
}

static inline double activated_gate_cap(const activation_setting *setting) {
    return setting->capped ? setting->limit : INFINITY;
}

/* The clamps let a NaN through. */
LANEWISE double clamp_gate(double limit, double gate) {
    return lesser(limit, gate);
}

LANEWISE double clamp_linear(double limit, double linear) {
    return greater(-limit, lesser(limit, linear));
}

/* MPFR's set. It stays valid until the workspace is next asked for one. */
const admitted_set *activation_decide(oracle_workspace *workspace, const activation_setting *setting,
                                      const judging_rules *rules, uint32_t gate, uint32_t linear);

/* MPFR's bounds with nothing flushed. */
real_bounds activation_bounds(oracle_workspace *workspace, const activation_setting *setting,
                              const judging_rules *rules, uint32_t gate, uint32_t linear);

/* The part of that set which binary64 can prove. Not for the level `exact`. */
void activation_screen(const activation_setting *setting, const judging_rules *rules, uint32_t gate, uint32_t linear,
                       admitted_set *set);

/* How much of its band the activation must use up to round to any other value than the nearest. */
double activation_margin(const activation_setting *setting, const judging_rules *rules, uint32_t gate, uint32_t linear);

#endif
