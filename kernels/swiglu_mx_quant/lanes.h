/* SwigluMxQuant's routines for one instruction set. */
#ifndef OPFUZZ_KERNELS_SWIGLU_MX_QUANT_LANES_H
#define OPFUZZ_KERNELS_SWIGLU_MX_QUANT_LANES_H

#include "kernels/common/view.h"

enum {
    OFK_BLOCK = 32,                  /* elements that share a scale */
    OFK_BLOCK_PAIR = 2 * OFK_BLOCK,  /* scales are stored two blocks at a time */
    OFK_STRIP = 256,                 /* the most columns that are quantised at once */
    OFK_STRIP_PITCH = OFK_STRIP + 16 /* between a strip's rows; a power of two would crowd one cache set */
};

/* By swiglu_mode. All but the first clamp the linear part. */
typedef enum {
    OFK_SWIGLU_PLAIN,
    OFK_SWIGLU_INTERLEAVED,  /* as the next, but gates and linear parts alternate */
    OFK_SWIGLU_CLAMPED_GATE, /* with alpha and bias */
    OFK_SWIGLU_CLAMPED_SILU,
} ofk_swiglu_mode;

static inline bool ofk_has_alpha_and_bias(ofk_swiglu_mode mode) {
    return mode == OFK_SWIGLU_INTERLEAVED || mode == OFK_SWIGLU_CLAMPED_GATE;
}

typedef struct {
    opfuzz_dtype dtype;
    ofk_swiglu_mode mode;
    float limit;
    float alpha;
    float bias;
} ofk_activation;

typedef struct {
    int bits;
    int fraction_width;
    int max_exponent;
    float least_normal;
    float largest;
} ofk_mx_format;

typedef struct {
    ofk_mx_format format;
    opfuzz_round_mode round_mode;
    bool scale_rounds_up; /* scale_alg 1 */
} ofk_quantizer;

typedef struct {
    /* Writes activations, rounded to x's dtype and widened again. When interleaved, both spans hold the pairs. */
    void (*activate)(const ofk_activation *activation, ofk_span gates, ofk_span linears, int64_t count, float *results);

    /* Quantises consecutive blocks. Codes take a byte each. */
    void (*quantize_row)(const ofk_quantizer *quantizer, const float *values, int64_t blocks, uint8_t *codes,
                         uint8_t *scales);

    /* Quantises one block down each column. Rows of values and of codes are OFK_STRIP_PITCH elements apart. */
    void (*quantize_columns)(const ofk_quantizer *quantizer, const float *values, int64_t rows, int64_t columns,
                             uint8_t *codes, uint8_t *scales);

    /* Packs 4-bit codes in place, two to a byte. */
    void (*pack_nibbles)(uint8_t *codes, int64_t count);
} ofk_swiglu_lanes;

extern const ofk_swiglu_lanes ofk_swiglu_portable, ofk_swiglu_native;

#endif
