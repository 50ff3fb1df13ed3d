/* oracle-speed: the CPU time to judge an element of a large case of random values, audit included. The peer is the
 * least that plain MPFR could do: the formula once at 128 bits, with no band, quantising or comparison. Prints JSON.
 * The first pass also fills the tables, so it is shown apart. A formula's peer is the same judging with no screen, on
 * fewer rows; `once_ns` is then the formula once. */
#include "benchmarks/oracle/specimen.h"
#include "oracles/core/ieee.h"
#include "oracles/core/traversal.h"

#include <mpfr.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROWS = 1024, COLUMNS = 2048, PEER_ELEMENTS = 8192, ROUNDS = 5, PEER_PRECISION = 128, PEER_ROWS = 8 };

typedef void (*peer_formula)(mpfr_ptr result, mpfr_ptr scratch, double a, double b);

static void peer_xlog1py(mpfr_ptr result, mpfr_ptr scratch, double x, double y) {
    mpfr_set_d(scratch, y, MPFR_RNDN);
    mpfr_log1p(result, scratch, MPFR_RNDN);
    mpfr_mul_d(result, result, x, MPFR_RNDN);
}

static void peer_swiglu(mpfr_ptr result, mpfr_ptr scratch, double g, double l) {
    mpfr_set_d(scratch, -g, MPFR_RNDN);
    mpfr_exp(result, scratch, MPFR_RNDN);
    mpfr_add_ui(result, result, 1, MPFR_RNDN);
    mpfr_d_div(result, g * l, result, MPFR_RNDN);
}

static void peer_rms_norm(mpfr_ptr result, mpfr_ptr scratch, double x, double gamma) {
    mpfr_set_d(scratch, x, MPFR_RNDN);
    mpfr_sqr(result, scratch, MPFR_RNDN);
    mpfr_add(result, result, scratch, MPFR_RNDN);
    mpfr_mul(result, result, scratch, MPFR_RNDN);
    mpfr_mul_d(result, result, gamma, MPFR_RNDN);
}

static void peer_softmax(mpfr_ptr result, mpfr_ptr scratch, double x, double peak) {
    mpfr_set_d(scratch, x, MPFR_RNDN);
    mpfr_sub_d(scratch, scratch, peak, MPFR_RNDN);
    mpfr_exp(result, scratch, MPFR_RNDN);
    mpfr_add(scratch, scratch, result, MPFR_RNDN);
    mpfr_div(result, result, scratch, MPFR_RNDN);
}

static void peer_gelu(mpfr_ptr result, mpfr_ptr scratch, double x, double unused) {
    (void)unused;
    mpfr_set_d(scratch, x, MPFR_RNDN);
    mpfr_mul_d(scratch, scratch, M_SQRT1_2, MPFR_RNDN);
    mpfr_erf(result, scratch, MPFR_RNDN);
    mpfr_add_ui(result, result, 1, MPFR_RNDN);
    mpfr_mul_d(result, result, x / 2, MPFR_RNDN);
}

static double cpu_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double value_at(const opfuzz_tensor *tensor, int64_t index) {
    return ieee_decode(ieee_format_of(tensor->dtype), (uint32_t)oracle_element(tensor, index));
}

static double time_peer(const specimen *self, peer_formula formula) {
    static double operands[PEER_ELEMENTS][2];
    const opfuzz_tensor *second = self->call.inputs[self->call.inputs[1] != NULL];
    for (int i = 0; i < PEER_ELEMENTS; i++) {
        operands[i][0] = value_at(self->call.inputs[0], i);
        operands[i][1] = value_at(second, (PEER_ELEMENTS + i) % oracle_elements(second));
    }
    MPFR_DECL_INIT(result, PEER_PRECISION);
    MPFR_DECL_INIT(scratch, PEER_PRECISION);
    double start = cpu_nanoseconds();
    for (int i = 0; i < PEER_ELEMENTS; i++) {
        formula(result, scratch, operands[i][0], operands[i][1]);
    }
    return (cpu_nanoseconds() - start) / PEER_ELEMENTS;
}

static double time_judge(const specimen *self, oracle_workspace *workspace, bool no_screen) {
    specimen_outcome outcome;
    double start = cpu_nanoseconds();
    if (specimen_judge(self, workspace, (judging_rules){.no_screen = no_screen}, &outcome) != 0) {
        fprintf(stderr, "oracle-speed: the oracle failed its own results\n");
        exit(1);
    }
    return (cpu_nanoseconds() - start) / (double)oracle_elements(self->call.outputs[0]);
}

static double print_rounds(const char *key, const double *times) {
    double total = 0;
    printf(", \"%s\": ", key);
    for (int round = 0; round < ROUNDS; round++) {
        printf("%s%.2f", round == 0 ? "[" : ", ", times[round]);
        total += times[round];
    }
    printf("]");
    return total / ROUNDS;
}

/* `sample` is NULL, or a few rows of a formula to judge with no screen. */
static void measure(specimen *self, const specimen *sample, peer_formula formula, const char *name, const char *dtype,
                    bool first) {
    oracle_workspace *workspace = oracle_workspace_create();
    self->oracle->compute(workspace, &self->call);
    oracle_workspace_destroy(workspace);

    workspace = oracle_workspace_create();
    printf("%s\n  {\"name\": \"%s %s\", \"first_pass_ns\": %.2f", first ? "" : ",", name, dtype,
           time_judge(self, workspace, false));
    double ours[ROUNDS];
    double peer[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = time_judge(self, workspace, false);
        peer[round] = sample != NULL ? time_judge(sample, workspace, true) : time_peer(self, formula);
    }
    double our_mean = print_rounds("ours_ns", ours);
    double peer_mean = print_rounds("peer_ns", peer);
    if (sample != NULL) {
        printf(", \"once_ns\": %.2f, \"target_ratio\": 50", time_peer(self, formula));
    }
    printf(", \"elements_per_second\": %.0f, \"ratio\": %.0f}", 1e9 / our_mean, peer_mean / our_mean);
    oracle_workspace_destroy(workspace);
    specimen_close(self);
}

static void fill(const opfuzz_tensor *tensor, double low, double high) {
    traversal walk;
    traversal_open(&walk, tensor);
    for (int64_t i = 0, count = oracle_elements(tensor); i < count; i++) {
        uint32_t bits = ieee_encode(ieee_format_of(tensor->dtype), draw_between(low, high));
        traversal_write(&walk, i, 1, &bits);
    }
}

static void measure_formula(const char *path, peer_formula formula, opfuzz_dtype dtype, const char *dtype_name) {
    char message[FORMULA_MESSAGE];
    json_t *json = json_load_file(path, 0, NULL);
    formula_graph *graph = formula_graph_read(json, message);
    json_decref(json);
    if (graph == NULL) {
        fprintf(stderr, "oracle-speed: %s: %s\n", path, message);
        exit(1);
    }
    specimen cases[2];
    for (int i = 0; i < 2; i++) {
        int64_t rows = i == 0 ? ROWS : PEER_ROWS;
        specimen_open_formula(&cases[i], graph, dtype, graph->name_count > 0 ? SHAPE(rows) : SHAPE(rows, COLUMNS),
                              (int64_t[]){COLUMNS});
        for (int input = 0; input < graph->input_count; input++) {
            fill(cases[i].call.inputs[input], -5, 5);
        }
    }
    oracle_workspace *workspace = oracle_workspace_create();
    formula_oracle.compute(workspace, &cases[1].call);
    oracle_workspace_destroy(workspace);
    measure(&cases[0], &cases[1], formula, graph->name, dtype_name, false);
    specimen_close(&cases[1]);
    formula_graph_destroy(graph);
}

int main(void) {
    const opfuzz_dtype dtypes[] = {OPFUZZ_FLOAT32, OPFUZZ_FLOAT16, OPFUZZ_BFLOAT16};
    const char *const dtype_names[] = {"float32", "float16", "bfloat16"};
    specimen self;
    draw_seed(1);
    printf("{\"elements\": %d, \"rows\": [", ROWS * COLUMNS);
    for (int i = 0; i < 3; i++) {
        specimen_open(&self, &xlog1py_oracle);
        fill(specimen_input(&self, 0, dtypes[i], SHAPE(ROWS, COLUMNS)), -5, 5);
        fill(specimen_input(&self, 1, dtypes[i], SHAPE(ROWS, COLUMNS)), -0.99, 5);
        specimen_output(&self, 0, dtypes[i], SHAPE(ROWS, COLUMNS));
        measure(&self, NULL, peer_xlog1py, "Xlog1py", dtype_names[i], i == 0);
    }
    for (int i = 2; i < 6; i++) {
        opfuzz_swiglu_mx_quant_attrs attrs = specimen_quant_defaults();
        bool second = i % 2 != 0;
        attrs.swiglu_mode = second;
        attrs.axis = second ? -2 : -1;
        attrs.dst_type = second ? OPFUZZ_FLOAT8_E4M3FN : OPFUZZ_FLOAT4_E2M1;
        specimen_open_quant(&self, dtypes[i / 2], &attrs, ROWS, COLUMNS);
        fill(self.call.inputs[0], -5, 5);
        measure(&self, NULL, peer_swiglu,
                second ? "SwigluMxQuant mode 1, axis -2, FP8," : "SwigluMxQuant mode 0, axis -1, FP4,",
                dtype_names[i / 2], false);
    }
    for (int i = 0; i < 3; i += 2) {
        measure_formula(FORMULA_FOLDER "/rms_norm.json", peer_rms_norm, dtypes[i], dtype_names[i]);
        measure_formula(FORMULA_FOLDER "/softmax.json", peer_softmax, dtypes[i], dtype_names[i]);
        measure_formula(FORMULA_FOLDER "/gelu.json", peer_gelu, dtypes[i], dtype_names[i]);
    }
    printf("]}\n");
    return 0;
}
