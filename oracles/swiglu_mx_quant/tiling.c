#include "oracles/swiglu_mx_quant/tiling.h"

#include <stddef.h>

/* The gates, or the linear operands, are a view of x with the shape of y. */
static void open_operand(quant_tiling *tiling, int operand) {
    const quant_plan *plan = tiling->plan;
    opfuzz_tensor view = *plan->call->inputs[0];
    int64_t strides[OPFUZZ_MAX_RANK];
    memcpy(strides, view.strides, view.rank * sizeof *strides);
    int axis = plan->halved_axis;
    if ((operand == OPERAND_GATE) != plan->gate_first) {
        view.data = (uint16_t *)view.data + strides[axis] * (plan->interleaved ? 1 : plan->shape.extents[axis]);
    }
    strides[axis] *= plan->interleaved ? 2 : 1;
    view.shape = plan->shape.extents;
    view.strides = strides;
    traversal_open(&tiling->operands[operand], &view);
}

void quant_tiling_open(quant_tiling *tiling, const quant_plan *plan) {
    tiling->plan = plan;
    tiling->run = tiling->rows_done = tiling->row = tiling->column = tiling->first_scale = 0;
    tiling->rows = tiling->columns = tiling->scale_count = 0;
    for (int i = 0; i < 2; i++) {
        open_operand(tiling, i);
        traversal_open(&tiling->outputs[i], plan->call->outputs[i]);
    }
}

static int at_most(int64_t value, int limit) {
    return value < limit ? (int)value : limit;
}

static int scales_in_row(const quant_tiling *tiling) {
    return 2 * (int)quant_plan_pairs(tiling->columns);
}

bool quant_tiling_next(quant_tiling *tiling) {
    const quant_plan *plan = tiling->plan;
    tiling->first_scale += tiling->scale_count;
    tiling->column += tiling->columns;
    if (tiling->column == plan->columns) {
        tiling->column = 0;
        tiling->row += tiling->rows;
        tiling->rows_done += tiling->rows;
    }
    while (tiling->rows_done == quant_plan_run_length(plan, tiling->run)) {
        tiling->rows_done = 0;
        if (++tiling->run == plan->run_count) {
            return false;
        }
    }
    int64_t rows_left = quant_plan_run_length(plan, tiling->run) - tiling->rows_done;
    int64_t columns_left = plan->columns - tiling->column;
    if (plan->blocks_run_down) {
        tiling->rows = at_most(rows_left, 2 * BLOCK_LENGTH);
        tiling->columns = at_most(columns_left, at_most(TILE_SIZE / tiling->rows, TILE_SCALES / 2));
        tiling->scale_count = 2 * tiling->columns;
    } else {
        tiling->columns = at_most(columns_left, TILE_SIZE);
        int fitting = at_most(TILE_SIZE / tiling->columns, TILE_SCALES / scales_in_row(tiling));
        tiling->rows = tiling->columns == plan->columns ? at_most(rows_left, fitting) : 1;
        tiling->scale_count = tiling->rows * scales_in_row(tiling);
    }
    return true;
}

tile_block quant_tiling_block(const quant_tiling *tiling, int scale) {
    tile_block block;
    if (tiling->plan->blocks_run_down) {
        int row = scale % 2 * BLOCK_LENGTH;
        block = (tile_block){row * tiling->columns + scale / 2, tiling->columns, tiling->rows - row};
    } else {
        int per_row = scales_in_row(tiling);
        int column = scale % per_row * BLOCK_LENGTH;
        block = (tile_block){scale / per_row * tiling->columns + column, 1, tiling->columns - column};
    }
    block.count = block.count < 0 ? 0 : at_most(block.count, BLOCK_LENGTH);
    return block;
}

int64_t quant_tiling_index(const quant_tiling *tiling, int place) {
    return (tiling->row + place / tiling->columns) * tiling->plan->columns + tiling->column + place % tiling->columns;
}

int quant_tiling_find(quant_tiling *tiling, int output, int64_t index) {
    const quant_plan *plan = tiling->plan;
    while (quant_tiling_next(tiling)) {
        int64_t row = index / plan->columns - tiling->row;
        int64_t column = index % plan->columns - tiling->column;
        if (output == OUTPUT_SCALES && index < tiling->first_scale + tiling->scale_count) {
            return (int)(index - tiling->first_scale);
        }
        if (output == OUTPUT_CODES && row < tiling->rows && column < tiling->columns) {
            return (int)(plan->blocks_run_down ? 2 * column + row / BLOCK_LENGTH
                                               : row * scales_in_row(tiling) + column / BLOCK_LENGTH);
        }
    }
    return -1;
}

/* A tile of whole rows is one stretch of y, and any other has a stretch for each row. */
static int stretch_length(const quant_tiling *tiling) {
    return tiling->columns == tiling->plan->columns ? tiling->rows * tiling->columns : tiling->columns;
}

static void read_tile(const quant_tiling *tiling, traversal *walk, uint32_t *bits) {
    int length = stretch_length(tiling);
    int64_t index = quant_tiling_index(tiling, 0);
    for (int place = 0; place < tiling->rows * tiling->columns; place += length, index += tiling->plan->columns) {
        traversal_read(walk, index, length, bits + place);
    }
}

void quant_tiling_read_operands(quant_tiling *tiling, tile_bits *bits) {
    bits->count = tiling->rows * tiling->columns;
    bits->scale_count = tiling->scale_count;
    read_tile(tiling, &tiling->operands[OPERAND_GATE], bits->operands[OPERAND_GATE]);
    read_tile(tiling, &tiling->operands[OPERAND_LINEAR], bits->operands[OPERAND_LINEAR]);
}

void quant_tiling_read_outputs(quant_tiling *tiling, tile_bits *bits) {
    read_tile(tiling, &tiling->outputs[OUTPUT_CODES], bits->codes);
    traversal_read(&tiling->outputs[OUTPUT_SCALES], tiling->first_scale, tiling->scale_count, bits->scales);
}

void quant_tiling_write_outputs(quant_tiling *tiling, const tile_bits *bits) {
    int length = stretch_length(tiling);
    for (int place = 0; place < bits->count; place += length) {
        traversal_write(&tiling->outputs[OUTPUT_CODES], quant_tiling_index(tiling, place), length, bits->codes + place);
    }
    traversal_write(&tiling->outputs[OUTPUT_SCALES], tiling->first_scale, tiling->scale_count, bits->scales);
}
