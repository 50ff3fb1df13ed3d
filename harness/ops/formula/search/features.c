/* Features from a formula's extents, and from the values that its inner steps take. */
#include "harness/ops/formula/search/hooks.h"
#include "harness/ops/formula/search/sample.h"

#include <float.h>
#include <math.h>

enum { FAMILY_EXTENT, FAMILY_AXIS, FAMILY_VARIANT, FAMILY_STEP };
enum { MOST_STEPS = 24, LARGEST_SAMPLE = 256 };

/* By the limits of float16 and float32, and by sign where the value is ordinary. */
static int classify(double value) {
    static const double limits[] = {0, FLT_MIN, 0x1p-24, 0x1p-14, 65504, FLT_MAX, DBL_MAX};
    int size = 0;
    while (size < (int)G_N_ELEMENTS(limits) && fabs(value) > limits[size]) {
        size++;
    }
    return isnan(value) ? 8 : size == 4 && value < 0 ? 9 : size;
}

static void add_steps(const op_case *c, const feature_sink *sink) {
    g_auto(cell_sample) sample = {0};
    if (!sample_take(&sample, c, NULL, LARGEST_SAMPLE)) {
        return;
    }
    const formula_variant *variant = sample.binding->variant;
    /* A long formula gives only some of its steps, or the corpus would grow with it. */
    for (int i = variant->step_count - 1; i >= 0; i -= 1 + variant->step_count / (2 * MOST_STEPS)) {
        const formula_step *step = &variant->steps[i];
        double values[SAMPLED_ELEMENTS];
        int count =
            step->used && !step->only_moved && !formula_op_is_move(step->op) ? sample_step(&sample, i, values) : 0;
        uint32_t classes = 0;
        for (int k = 0; k < count; k++) {
            classes |= 1U << classify(values[k]);
        }
        for (; classes != 0; classes &= classes - 1) {
            feature_add(sink, FAMILY_STEP, i, __builtin_ctz(classes), sample.binding->dtype == OPFUZZ_FLOAT16);
        }
    }
}

void formula_features(const op_case *c, const feature_sink *sink) {
    const formula_graph *graph = formula_search_of(c)->graph;
    formula_sizes sizes = sizes_read(c);
    int64_t variant = formula_graph_variant(graph, c->attrs) - graph->variants;
    bool many = oracle_product(sizes.batch.extents, sizes.batch.rank) > 1;
    for (int name = 0; name < graph->name_count; name++) {
        feature_add(sink, FAMILY_EXTENT, name, feature_extent_class(sizes.extents[name]), many);
    }
    if (graph->axis_attr >= 0) {
        feature_add(sink, FAMILY_AXIS, c->attrs[graph->axis_attr].integer + OPFUZZ_MAX_RANK, MIN(sizes.batch.rank, 3),
                    0);
    }
    feature_add(sink, FAMILY_VARIANT, variant, c->operands[0].dtype, many);
    add_steps(c, sink);
}
