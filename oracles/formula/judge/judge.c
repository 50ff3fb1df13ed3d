/* Goes through the batch a few cells at a time. */
#include "oracles/formula/judge/judge.h"

#include "oracles/core/workspace.h"
#include "oracles/formula/judge/quantised.h"

enum { CHUNK_ELEMENTS = 4096, AUDIT_COST_PER_TURN = 4, FIRST_AUDIT_COST = 4096 };

/* An audit may need MPFR for a whole cell, so costly cells are audited more rarely. Each class of cost keeps its own
 * account, or cheap cells would take every turn. */
int judging_audit_turn(formula_judging *judging, int count) {
    oracle_workspace *workspace = judging->session->workspace;
    int turn = workspace_audit_turn(workspace, SCREEN_FORMULA, count);
    if (turn < 0) {
        return -1;
    }
    int64_t cost = judging->finder.binding.cell_cost;
    int64_t *debt = &workspace->audit_debt[(63 - __builtin_clzll(cost)) / 2];
    *debt -= AUDIT_COST_PER_TURN;
    if (*debt > (cost <= FIRST_AUDIT_COST ? 0 : -cost)) {
        return -1;
    }
    *debt = cost <= FIRST_AUDIT_COST ? cost : 0;
    return turn;
}

static bool repeats_in_tensor(const opfuzz_tensor *tensor, int64_t start, int64_t length) {
    traversal earlier;
    traversal later;
    traversal_open(&earlier, tensor);
    traversal_open(&later, tensor);
    uint64_t bits[2][PIECE];
    bool wide = earlier.width == 64;
    for (int64_t done = 0; done < length; done += PIECE) {
        int count = traversal_piece(done, length);
        if (wide) {
            traversal_read_wide(&earlier, start - length + done, count, bits[0]);
            traversal_read_wide(&later, start + done, count, bits[1]);
        } else {
            traversal_read(&earlier, start - length + done, count, (uint32_t *)bits[0]);
            traversal_read(&later, start + done, count, (uint32_t *)bits[1]);
        }
        if (memcmp(bits[0], bits[1], count * (wide ? sizeof(uint64_t) : sizeof(uint32_t))) != 0) {
            return false;
        }
    }
    return true;
}

/* Whether these cells have the inputs and outputs of as many cells before them. */
static bool repeats_cells(const set_finder *finder, int64_t first, int64_t count) {
    const formula_binding *binding = &finder->binding;
    const formula_graph *graph = binding->graph;
    for (int i = 0; i < graph->input_count + graph->output_count; i++) {
        cell_view view;
        int output = i - graph->input_count;
        if (output < 0 ? !graph->inputs[i]->batch
                       : !binding->variant->steps[binding->variant->results[output]].batched) {
            continue;
        }
        (output < 0 ? formula_view_input : formula_view_output)(binding, finder->call, output < 0 ? i : output, &view);
        int64_t size = oracle_elements(&view.tensor) / binding->cells;
        if (!repeats_in_tensor(&view.tensor, first * size, count * size)) {
            return false;
        }
    }
    return true;
}

static void judge_cells(formula_judging *judging, bool batched, int64_t first, int64_t count) {
    const formula_binding *binding = &judging->finder.binding;
    for (int output = 0; output < binding->graph->output_count; output++) {
        int result = binding->variant->results[output];
        const formula_step *step = &binding->variant->steps[result];
        int64_t size = binding->steps[result].size;
        if (step->batched == batched && step->op == STEP_MX_SCALES) {
            judge_quantised(judging, output, first * size, (first + count) * size);
        } else if (step->batched == batched && step->op != STEP_MX_CODES) {
            judge_elements(judging, output, first * size, (first + count) * size);
        }
    }
}

/* Adds what a tally has gained between two of its states. */
static void count_again(judging_tally *tally, const judging_tally *before, const judging_tally *after) {
    tally->judged += after->judged - before->judged;
    tally->misrounded += after->misrounded - before->misrounded;
    tally->open += after->open - before->open;
    for (int i = 0; i < WIDTH_CLASSES; i++) {
        tally->widths[i] += after->widths[i] - before->widths[i];
    }
}

/* A giant tensor mostly repeats itself, and the same bits get the same verdicts. */
static void judge_batch(formula_judging *judging) {
    const formula_binding *binding = &judging->finder.binding;
    judging_tally *tally = judging->session->tally;
    int64_t group = evaluator_group_length(binding);
    int64_t chunk = group * (1 + CHUNK_ELEMENTS / (group * binding->largest_step + 1));
    judging_tally before = *tally;
    judging_tally after = *tally;
    for (int64_t first = 0; first < binding->cells && !judging->session->stopped; first += chunk) {
        int64_t end = binding->cells - first < chunk ? binding->cells : first + chunk;
        if (first > 0 && end - first == chunk && before.mismatches == after.mismatches &&
            repeats_cells(&judging->finder, first, chunk)) {
            count_again(tally, &before, &after);
            continue;
        }
        before = *tally;
        for (int64_t cell = first; cell < end; cell += group) {
            judge_cells(judging, true, cell, end - cell < group ? end - cell : group);
        }
        after = *tally;
    }
}

void formula_judge(judge_context *session, const op_call *call) {
    formula_judging judging;
    judging.session = session;
    judging.probe = NULL;
    finder_open(&judging.finder, call, session->rules);
    finder_open_outputs(&judging.finder, judging.outputs);
    judge_cells(&judging, false, 0, 1);
    judge_batch(&judging);
    formula_probe_destroy(judging.probe);
    finder_close(&judging.finder);
}
