/* The counts of run.json, against a tally of the same cases that shares no code with them. */
#include "harness/run/findings/unchecked.h"
#include "harness/run/fuzz/run_file.h"
#include "harness/run/records/record.h"

#include "tests/search/children.h"

enum { CASES = 1500 };

static void count(json_t *tally, const op_case *c, const char *group, const char *name, const char *value) {
    g_autofree char *path = g_strjoin("/", "", "dtypes", dtype_name(c->operands[0].dtype), group, name, value, NULL);
    json_member_increment(tally, path);
}

static void tally_layouts(json_t *tally, const op_case *c) {
    bool strided = false, repeated = false, offset = false, far = false, scalar = false, empty = false;
    for (const operand *tensor = c->operands; tensor < c->operands + c->op->operand_count; tensor++) {
        int64_t elements = 1;
        int64_t span = 1;
        bool gaps = false;
        bool zero_stride = false;
        for (int axis = tensor->absent ? -1 : tensor->rank - 1; axis >= 0; axis--) {
            gaps |= tensor->shape[axis] > 1 && tensor->strides[axis] != elements;
            zero_stride |= tensor->shape[axis] > 1 && tensor->strides[axis] == 0;
            span += (tensor->shape[axis] - 1) * tensor->strides[axis];
            elements *= tensor->shape[axis];
        }
        strided |= gaps && elements > 0;
        repeated |= zero_stride && elements > 0;
        far |= gaps && elements > 0 && dtype_bytes(tensor->dtype, span) > INT32_MAX;
        offset |= !tensor->absent && tensor->offset != 0;
        scalar |= !tensor->absent && tensor->rank == 0;
        empty |= elements == 0;
    }
    bool broadcast = false;
    for (int slot = 1; slot < c->op->input_count && c->op != &swiglu_mx_quant_descriptor; slot++) {
        broadcast |= !operand_same_shape(&c->operands[slot], &c->operands[0]);
    }
    const char *names[] = {"contiguous", "strided", "stride-0", "offset", "far", "broadcast", "scalar", "empty"};
    bool present[] = {!strided, strided, repeated, offset, far, broadcast, scalar, empty};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (present[i]) {
            count(tally, c, "layouts", names[i], NULL);
        }
    }
    if (far) {
        json_member_increment(tally, "/far");
    }
}

static void tally_valid_case(json_t *tally, const op_case *c) {
    json_member_increment(tally, "/elements");
    count(tally, c, "cases", NULL, NULL);
    count(tally, c, "elements", NULL, NULL);
    if (case_work(c) > 32768) {
        json_member_increment(tally, "/long");
    }
    tally_layouts(tally, c);
    for (int slot = 1; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        count(tally, c, "operands", c->op->operands[slot].name, tensor->absent ? "absent" : dtype_name(tensor->dtype));
    }
    for (int i = 0; i < c->op->attr_count; i++) {
        const attr_spec *spec = &c->op->attrs[i];
        int64_t value = c->attrs[i].integer;
        g_autofree char *number = g_strdup_printf("%d", (int)value);
        if (spec->type != ATTR_REAL) {
            count(tally, c, "attrs", spec->name,
                  spec->type == ATTR_BOOL     ? (value ? "true" : "false")
                  : spec->type == ATTR_CHOICE ? spec->choices[value]
                  : value < -16 || value > 47 ? "other"
                                              : number);
        }
    }
}

/* Every count above zero, by its path. */
static void flatten(json_t *flat, const char *path, json_t *value) {
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach(value, name, member) {
        g_autofree char *below = g_strconcat(path, "/", name, NULL);
        flatten(flat, below, member);
    }
    if (json_integer_value(value) > 0) {
        json_object_set(flat, path, value);
    }
}

static void every_count_is_that_of_the_cases_sent(UNUSED_STATE) {
    for (int number = 0; number < op_count(); number++) {
        g_autoptr(child_source) source =
            child_source_create((search_settings){.ops = op_set_of(op_at(number)), .invalid = true});
        g_autofree op_summary *job = g_new0(op_summary, 1);
        g_autofree op_summary *run = g_new0(op_summary, 1);
        g_autofree verdict *result = g_new0(verdict, 1);
        g_autoptr(json_t) wanted = json_object();
        for (int i = 0; i < CASES; i++) {
            const op_case *c = child_source_next(source);
            result->valid = case_broken_rule(c) == NULL;
            result->outcome = i % 7 == 0 ? OUTCOME_SKIP : i % 5 == 0 ? OUTCOME_FAIL : OUTCOME_PASS;
            result->tally.judged = result->valid;
            g_strlcpy(result->reason, "declined", sizeof result->reason);
            counts_add_case(&job->totals, &job->modes, c, result);
            json_member_increment(wanted, "/cases");
            if (result->outcome == OUTCOME_FAIL) {
                json_member_increment(wanted, "/failed");
            }
            if (result->outcome == OUTCOME_SKIP) {
                json_member_increment(wanted, "/skipped");
                json_member_increment(wanted, "/skips/declined");
            } else if (!result->valid) {
                json_member_increment(wanted, "/invalid");
            } else {
                tally_valid_case(wanted, c);
            }
        }
        counts_merge(&run->totals, &job->totals);
        counts_merge_modes(&run->modes, &job->modes);
        g_autoptr(json_t) written = op_summary_to_json(op_at(number), run, 1);
        g_autoptr(json_t) got = json_object();
        flatten(got, "", written);
        g_autofree char *got_text = json_dumps(got, JSON_SORT_KEYS);
        g_autofree char *wanted_text = json_dumps(wanted, JSON_SORT_KEYS);
        assert_string_equal(got_text, wanted_text);
    }
}

static void open_elements_and_widths_add_up_over_runs(UNUSED_STATE) {
    g_autoptr(child_source) source = child_source_create((search_settings){.ops = ONLY(add_example)});
    g_autofree op_summary *row = g_new0(op_summary, 1);
    g_autofree verdict *result = g_new(verdict, 1);
    *result =
        (verdict){OUTCOME_PASS, .valid = true, .tally = {.judged = 75, .open = 25, .widths = {30, 0, 40, [6] = 5}}};
    counts_add_case(&row->totals, &row->modes, child_source_next(source), result);
    g_autoptr(json_t) run = json_pack("{s{so}}", "ops", "f", op_summary_to_json(&add_example_descriptor, row, 1));
    g_autoptr(run_record) both = record_create();
    record_add_counts(both, run);
    record_add_counts(both, run);
    g_autofree char *sentence = unchecked_describe_open(both->counts, "f");
    assert_string_equal(sentence, "f: 25% of the elements were open, and not checked; the median set was 4 to 16 ulp "
                                  "wide, and the 99th percentile 1024 to 4096");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_count_is_that_of_the_cases_sent),
                                       cmocka_unit_test(open_elements_and_widths_add_up_over_runs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
