/* The slots of SwigluMxQuant, and the parts of its descriptor. */
#ifndef OPFUZZ_OPS_SWIGLU_MX_QUANT_H
#define OPFUZZ_OPS_SWIGLU_MX_QUANT_H

#include "harness/case/registry.h"
#include "harness/ops/ops.h"

enum { SWIGLU_X, SWIGLU_GROUP_INDEX, SWIGLU_Y, SWIGLU_MXSCALE };
enum {
    SWIGLU_ACTIVATE_DIM,
    SWIGLU_ACTIVATE_LEFT,
    SWIGLU_MODE,
    SWIGLU_CLAMP_LIMIT,
    SWIGLU_GLU_ALPHA,
    SWIGLU_GLU_BIAS,
    SWIGLU_GROUP_MODE,
    SWIGLU_AXIS,
    SWIGLU_DST_TYPE,
    SWIGLU_ROUND_MODE,
    SWIGLU_SCALE_ALG,
    SWIGLU_MAX_DTYPE_VALUE,
};
/* The values of SWIGLU_MODE. */
enum { SWIGLU_PLAIN, SWIGLU_INTERLEAVED, SWIGLU_CLAMPED, SWIGLU_CAPPED };
enum { SWIGLU_BLOCK = 32, SWIGLU_BLOCK_PAIR = 64, SWIGLU_MAX_GROUPS = 256 };

/* Whether SWIGLU_ACTIVATE_DIM or SWIGLU_AXIS names the last axis but one, in either of its spellings. */
bool swiglu_names_rows(const op_case *c, int attr);

/* Whether the call's mode reads SWIGLU_CLAMP_LIMIT, SWIGLU_GLU_ALPHA or SWIGLU_GLU_BIAS. */
static inline bool swiglu_reads(const op_case *c, int attr) {
    int64_t mode = c->attrs[SWIGLU_MODE].integer;
    return mode != SWIGLU_PLAIN && (mode != SWIGLU_CAPPED || attr == SWIGLU_CLAMP_LIMIT);
}

extern const struct op_search swiglu_mx_quant_search;
extern const struct op_triage swiglu_mx_quant_triage;
extern const struct op_device swiglu_mx_quant_device;

#endif
