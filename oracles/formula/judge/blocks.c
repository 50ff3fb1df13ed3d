#include "oracles/formula/judge/blocks.h"

block_place quantised_place(const formula_binding *binding, int output, int64_t index) {
    const formula_step *step = &binding->variant->steps[binding->variant->results[output]];
    const oracle_shape *shape = &binding->steps[step->args[0]].shape;
    int partner = formula_quantised_partner(binding->graph, binding->variant, output);
    bool is_code = step->op == STEP_MX_CODES;
    block_place place = {
        .codes_output = is_code ? output : partner,
        .scales_output = is_code ? partner : output,
        .source = step->args[0],
        .quantiser = {*microscaling_format(step->code_dtype), step->round_mode, false},
        .stride = oracle_product(shape->extents + step->axis + 1, shape->rank - step->axis - 1),
    };
    int64_t length = shape->extents[step->axis];
    int64_t pairs = quant_plan_pairs(length);
    int64_t inner = (is_code ? index : index / 2) % place.stride;
    int64_t row = (is_code ? index : index / 2) / place.stride;
    int64_t outer = row / (is_code ? length : pairs);
    int64_t block = is_code ? row % length / BLOCK_LENGTH : row % pairs * 2 + index % 2;
    int64_t left = length - block * BLOCK_LENGTH;
    place.scale_index = ((outer * pairs + block / 2) * place.stride + inner) * 2 + block % 2;
    place.first = (outer * length + block * BLOCK_LENGTH) * place.stride + inner;
    place.count = left < 0 ? 0 : left < BLOCK_LENGTH ? (int)left : BLOCK_LENGTH;
    return place;
}

uint32_t quantise_block(const block_place *place, const double *values, uint32_t *codes) {
    double maximum = 0;
    for (int i = 0; i < place->count; i++) {
        maximum = greater(lesser(fabsf((float)values[i]), INFINITY), maximum);
    }
    uint32_t scale = microscaling_scale(&place->quantiser, maximum);
    for (int i = 0; i < place->count; i++) {
        codes[i] = scale == SCALE_NAN
                       ? 0
                       : microscaling_code(&place->quantiser, (float)values[i] * microscaling_multiplier(scale));
    }
    return scale;
}

uint32_t quantised_bits(const block_place *place, const double *values, int output, int64_t index) {
    uint32_t codes[BLOCK_LENGTH] = {0};
    uint32_t scale = quantise_block(place, values, codes);
    return output == place->scales_output ? scale : codes[(index - place->first) / place->stride];
}

void quantised_values(set_finder *finder, const block_place *place, double *values) {
    for (int i = 0; i < place->count; i++) {
        values[i] = finder_value(finder, place->source, place->first + i * place->stride, OPFUZZ_FLOAT32);
    }
}

int64_t quantised_source(set_finder *finder, int output, int64_t index) {
    block_place place = quantised_place(&finder->binding, output, index);
    if (output == place.codes_output || place.count == 0) {
        return place.count > 0 ? index : -1;
    }
    double values[BLOCK_LENGTH];
    quantised_values(finder, &place, values);
    int largest = 0;
    for (int i = 1; i < place.count; i++) {
        largest = isnan(values[i]) || fabs(values[i]) > fabs(values[largest]) ? i : largest;
    }
    return place.first + largest * place.stride;
}

void quantised_compute(set_finder *finder, int output, int64_t index, traversal *outputs) {
    block_place place = quantised_place(&finder->binding, output, index);
    double values[BLOCK_LENGTH];
    quantised_values(finder, &place, values);
    uint32_t codes[BLOCK_LENGTH];
    traversal_write(&outputs[output], index, 1, &(uint32_t){quantise_block(&place, values, codes)});
    for (int i = 0; i < place.count; i++) {
        traversal_write(&outputs[place.codes_output], place.first + i * place.stride, 1, &codes[i]);
    }
}
