/* SwiGLU, then MX block quantisation. Activations live only in a tile on the stack, between the two. */
#include <string.h>

#include "kernels/common/check.h"
#include "kernels/swiglu_mx_quant/lanes.h"
#include "kernels/swiglu_mx_quant/plan.h"

enum { CACHE_LINE = 64, ROWS_AHEAD = 4 };

static const ofk_mx_format formats[] = {
    [OPFUZZ_FLOAT8_E5M2] = {.bits = 8, .fraction_width = 2, .max_exponent = 15, 0x1p-14F, 57344.0F},
    [OPFUZZ_FLOAT8_E4M3FN] = {.bits = 8, .fraction_width = 3, .max_exponent = 8, 0x1p-6F, 448.0F},
    [OPFUZZ_FLOAT4_E2M1] = {.bits = 4, .fraction_width = 1, .max_exponent = 2, 1.0F, 6.0F},
    [OPFUZZ_FLOAT4_E1M2] = {.bits = 4, .fraction_width = 2, .max_exponent = 0, 1.0F, 1.75F},
};

typedef struct {
    const ofk_swiglu_lanes *lanes;
    const ofk_swiglu_plan *plan;
    ofk_activation activation;
    ofk_quantizer quantizer;
    ofk_view gates; /* all of x when interleaved */
    ofk_view linears;
    uint8_t *y;
    uint8_t *mxscale;
} swiglu_job;

/* A vector of pairs spans two of the view's, so the view's own padding may be too short. */
static ofk_span read_pairs(const swiglu_job *job, ofk_tile tile, ofk_buffer *buffer) {
    ofk_span pairs = ofk_read(&job->gates, (ofk_tile){2 * tile.first, 2 * tile.count}, buffer);
    if (tile.count % OFK_VECTOR == 0) {
        return pairs;
    }
    size_t pair_size = 2 * sizeof(uint16_t);
    memmove(buffer, pairs.data, tile.count * pair_size);
    memset((char *)buffer + tile.count * pair_size, 0, OFK_VECTOR * pair_size);
    return (ofk_span){(char *)buffer, 0, false};
}

/* Where a tile of y lies, in bytes. */
static ofk_tile bytes_of(const swiglu_job *job, ofk_tile tile) {
    int packed = job->quantizer.format.bits == 4;
    return (ofk_tile){tile.first >> packed, tile.count >> packed};
}

static void prefetch_codes(const swiglu_job *job, ofk_tile tile) {
    ofk_tile bytes = bytes_of(job, tile);
    for (int64_t i = 0; i < bytes.count; i += CACHE_LINE) {
        __builtin_prefetch(job->y + bytes.first + i, 1);
    }
}

/* Tiles are of y. Results are padded with junk to a whole vector. */
static void activate(const swiglu_job *job, ofk_tile tile, ofk_buffer buffers[2], float *results) {
    bool interleaved = job->activation.mode == OFK_SWIGLU_INTERLEAVED;
    ofk_span gates = interleaved ? read_pairs(job, tile, buffers) : ofk_read(&job->gates, tile, &buffers[0]);
    ofk_span linears = interleaved ? gates : ofk_read(&job->linears, tile, &buffers[1]);
    prefetch_codes(job, tile);
    job->lanes->activate(&job->activation, gates, linears, tile.count, results);
}

static void write_codes(const swiglu_job *job, ofk_tile tile, uint8_t *codes) {
    if (job->quantizer.format.bits == 4) {
        job->lanes->pack_nibbles(codes, tile.count);
    }
    ofk_tile bytes = bytes_of(job, tile);
    memcpy(job->y + bytes.first, codes, bytes.count);
}

/* For axis -1. A unit is a pair of blocks, and so a pair of scales. */
static void quantize_rows(const void *opaque, ofk_share share) {
    const swiglu_job *job = opaque;
    ofk_buffer buffers[2];
    _Alignas(64) float values[OFK_TILE];
    uint8_t codes[OFK_TILE];
    int64_t columns = job->plan->columns;
    int64_t pairs_in_row = ofk_pieces(columns, OFK_BLOCK_PAIR);
    for (int64_t unit = share.first, pairs; unit < share.end; unit += pairs) {
        int64_t row = unit / pairs_in_row;
        int64_t pair = unit % pairs_in_row;
        pairs = ofk_min(share.tile / OFK_BLOCK_PAIR, ofk_min(pairs_in_row - pair, share.end - unit));
        int64_t column = pair * OFK_BLOCK_PAIR;
        ofk_tile tile = {row * columns + column, ofk_min(pairs * OFK_BLOCK_PAIR, columns - column)};
        activate(job, tile, buffers, values);
        /* Zeros fill a short block, and give a spare one the scale 0. */
        memset(values + tile.count, 0, (pairs * OFK_BLOCK_PAIR - tile.count) * sizeof values[0]);
        job->lanes->quantize_row(&job->quantizer, values, 2 * pairs, codes, job->mxscale + 2 * unit);
        write_codes(job, tile, codes);
    }
}

/* For axis -2: the rows of y, 1 to 64 of them, whose scales make up one pair-row of mxscale. */
static ofk_tile rows_of_band(const ofk_swiglu_plan *plan, int64_t band) {
    int64_t start = 0;
    int64_t rows = plan->rows;
    if (plan->group_count == 0) {
        int64_t bands_in_batch = ofk_pieces(rows, OFK_BLOCK_PAIR);
        start = band / bands_in_batch * rows;
        band %= bands_in_batch;
    } else {
        const int64_t *group = plan->group_rows;
        for (; band >= ofk_pieces(*group, OFK_BLOCK_PAIR); group++) {
            band -= ofk_pieces(*group, OFK_BLOCK_PAIR);
            start += *group;
        }
        rows = *group;
    }
    return (ofk_tile){start + band * OFK_BLOCK_PAIR, ofk_min(OFK_BLOCK_PAIR, rows - band * OFK_BLOCK_PAIR)};
}

static int64_t count_bands(const ofk_swiglu_plan *plan) {
    if (plan->group_count == 0) {
        return plan->rows_in_all / plan->rows * ofk_pieces(plan->rows, OFK_BLOCK_PAIR);
    }
    int64_t bands = 0;
    for (int group = 0; group < plan->group_count; group++) {
        bands += ofk_pieces(plan->group_rows[group], OFK_BLOCK_PAIR);
    }
    return bands;
}

/* One block down each of `columns`. */
static void quantize_strip(const swiglu_job *job, ofk_tile rows, ofk_tile columns, uint8_t *scales) {
    if (rows.count <= 0) {
        return;
    }
    ofk_buffer buffers[2];
    _Alignas(64) float values[OFK_BLOCK][OFK_STRIP_PITCH];
    uint8_t codes[OFK_BLOCK][OFK_STRIP_PITCH];
    int64_t pitch = job->plan->columns;
    for (int64_t row = 0; row < rows.count; row++) {
        activate(job, (ofk_tile){(rows.first + row) * pitch + columns.first, columns.count}, buffers, values[row]);
    }
    job->lanes->quantize_columns(&job->quantizer, (float *)values, rows.count, columns.count, (uint8_t *)codes, scales);
    for (int64_t row = 0; row < rows.count; row++) {
        write_codes(job, (ofk_tile){(rows.first + row) * pitch + columns.first, columns.count}, codes[row]);
    }
}

static void quantize_band(const swiglu_job *job, int64_t band, ofk_tile columns) {
    uint8_t scales[2][OFK_STRIP] = {{0}}; /* a block without rows keeps the scale 0 */
    ofk_tile rows = rows_of_band(job->plan, band);
    quantize_strip(job, (ofk_tile){rows.first, ofk_min(rows.count, OFK_BLOCK)}, columns, scales[0]);
    quantize_strip(job, (ofk_tile){rows.first + OFK_BLOCK, rows.count - OFK_BLOCK}, columns, scales[1]);
    uint8_t *pairs = job->mxscale + 2 * (band * job->plan->columns + columns.first);
    for (int64_t column = 0; column < columns.count; column++) {
        pairs[2 * column] = scales[0][column];
        pairs[2 * column + 1] = scales[1][column];
    }
}

/* Columns in a unit of quantize_bands(): whole vectors, and whole bytes of FP4. */
enum { UNIT_COLUMNS = 16 };

static void quantize_bands(const void *opaque, ofk_share share) {
    const swiglu_job *job = opaque;
    int64_t all_columns = job->plan->columns;
    int64_t units_in_band = ofk_pieces(all_columns, UNIT_COLUMNS);
    for (int64_t unit = share.first, units; unit < share.end; unit += units) {
        int64_t place = unit % units_in_band;
        units =
            ofk_min(ofk_min(share.tile, OFK_STRIP) / UNIT_COLUMNS, ofk_min(units_in_band - place, share.end - unit));
        ofk_tile columns = {place * UNIT_COLUMNS, ofk_min(units * UNIT_COLUMNS, all_columns - place * UNIT_COLUMNS)};
        quantize_band(job, unit / units_in_band, columns);
    }
}

static void view_operands(swiglu_job *job, const opfuzz_tensor *x, bool gate_first) {
    if (job->activation.mode == OFK_SWIGLU_INTERLEAVED) {
        ofk_shape shape = ofk_shape_of(x);
        job->gates = ofk_view_of(x, &shape, &ofk_row_major);
        return;
    }
    const ofk_swiglu_plan *plan = job->plan;
    job->gates = job->linears = ofk_view_of(x, &plan->y_shape, &ofk_row_major);
    ofk_view *second = gate_first ? &job->linears : &job->gates;
    second->data += plan->y_shape.extent[plan->halved_axis] * ofk_stride(x, plan->halved_axis) * second->size;
}

opfuzz_status opfuzz_swiglu_mx_quant(const opfuzz_tensor *x, const opfuzz_tensor *group_index,
                                     const opfuzz_swiglu_mx_quant_attrs *attrs, const opfuzz_tensor *y,
                                     const opfuzz_tensor *mxscale) {
    ofk_swiglu_plan plan;
    if (!ofk_plan_swiglu(x, group_index, attrs, y, mxscale, &plan)) {
        return ofk_refusal();
    }
    swiglu_job job = {.lanes = OFK_PICK_LANES(ofk_swiglu),
                      .plan = &plan,
                      .activation = {x->dtype, (ofk_swiglu_mode)attrs->swiglu_mode, attrs->clamp_limit,
                                     attrs->glu_alpha, attrs->glu_bias},
                      .quantizer = {formats[y->dtype], attrs->round_mode, attrs->scale_alg == 1},
                      .y = y->data,
                      .mxscale = mxscale->data};
    view_operands(&job, x, attrs->activate_left);
    int64_t elements = plan.rows_in_all * plan.columns;
    if (plan.column_blocks) {
        job.gates.ahead = job.linears.ahead = ROWS_AHEAD * ofk_stride(x, OFK_LAST_AXIS - 1) * job.gates.size;
        ofk_share_out(quantize_bands, &job, count_bands(&plan) * ofk_pieces(plan.columns, UNIT_COLUMNS), elements);
    } else {
        ofk_share_out(quantize_rows, &job, plan.rows_in_all * ofk_pieces(plan.columns, OFK_BLOCK_PAIR), elements);
    }
    return OPFUZZ_OK;
}
