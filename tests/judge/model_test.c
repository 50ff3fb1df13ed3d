/* Properties of the models and of cutting, on the cases that the mutators make. */
#include "harness/case/wire.h"
#include "harness/judge/causes/causes.h"
#include "harness/judge/causes/model.h"
#include "harness/judge/cut.h"
#include "harness/judge/oracle_query.h"
#include "harness/judge/trial.h"
#include "harness/ops/ops.h"
#include "harness/search/search.h"
#include "tests/unit.h"

enum { CASES = 5000, MOST_ELEMENTS = 300, MEMORY = 1 << 28 };

typedef struct {
    check_settings settings;
    call_status current;
    target *recorded;
    trial *judging;
    verdict result;
} bench;

static bench *bench_create(void) {
    bench *self = g_new0(bench, 1);
    settings_init(&self->settings);
    assert_true(settings_add_target(&self->settings, "recorded", NULL));
    self->recorded = target_create(&self->settings, 0, NULL);
    self->judging = trial_create(&self->settings, &self->current);
    return self;
}

static void bench_destroy(bench *self) {
    trial_destroy(self->judging);
    self->recorded->destroy(self->recorded);
    g_free(self);
}

static outcome judge(bench *self, const op_case *c) {
    assert_true(trial_run(self->judging, c, &(trial_plan){.target = self->recorded}, &self->result, NULL));
    return self->result.outcome;
}

static void for_each_case(void (*check)(bench *judging, const op_case *c, uint64_t number)) {
    search_settings settings = {.ops = op_set_all(), .memory_limit = MEMORY, .max_elements = MOST_ELEMENTS};
    mutator *source = mutator_create(&settings);
    bench *judging = bench_create();
    g_autofree uint8_t *bytes = g_malloc(WIRE_ENGINE_LIMIT);
    g_auto(op_case) c = {0};
    for (uint64_t number = 0; number < CASES; number++) {
        size_t size = mutator_mutate(source, (engine_input){0}, (engine_input){0}, number, bytes, WIRE_ENGINE_LIMIT);
        assert_true(wire_decode(bytes, size, MEMORY, &c, NULL));
        if (op_triage_of(c.op)->model != NULL) {
            check(judging, &c, number);
        }
    }
    bench_destroy(judging);
    mutator_destroy(source);
}

static void check_sound_forms(bench *judging, const op_case *c, G_GNUC_UNUSED uint64_t number) {
    g_auto(op_case) modelled = {0};
    for (int form = 0; form < form_count_of(c->op); form++) {
        model_run(&modelled, c, (model_choice){0, form}, FIRST_PREFILL);
        if (judge(judging, &modelled) != OUTCOME_PASS) {
            fail_msg("form %d, %s: %s", form, case_summarize(c), judging->result.findings[0].message);
        }
    }
}

static void a_model_without_mistakes_is_sound(UNUSED_STATE) {
    for_each_case(check_sound_forms);
}

/* Returns false if the mistake does not show in this case. */
static bool make_mistake(bench *judging, const op_case *c, int which, op_case *modelled) {
    model_run(modelled, c, (model_choice){MISTAKE_BIT(which), 0}, FIRST_PREFILL);
    return judge(judging, modelled) == OUTCOME_FAIL;
}

static int shown;

static void check_cell(bench *judging, const op_case *c, uint64_t number) {
    g_auto(op_case) modelled = {0};
    g_auto(op_case) cell = {0};
    if (!make_mistake(judging, c, (int)(number % op_triage_of(c->op)->mistake_count), &modelled)) {
        return;
    }
    finding found = judging->result.findings[0];
    const finding_sample *last = &found.samples[found.sample_count - 1];
    int64_t index = case_isolate(&cell, &modelled, found.slot, last->index);
    assert_int_equal(recorded_element(&cell, found.slot, index), last->got);
    assert_int_equal(judge(judging, &cell), OUTCOME_FAIL);

    g_auto(op_case) sound = {0};
    model_run(&sound, c, (model_choice){0}, FIRST_PREFILL);
    case_isolate(&cell, &sound, found.slot, last->index);
    assert_int_equal(judge(judging, &cell), OUTCOME_PASS);
    shown++;
}

static void a_cell_keeps_its_verdict(UNUSED_STATE) {
    shown = 0;
    for_each_case(check_cell);
    assert_true(shown > CASES / 20);
}

static void check_cause(bench *judging, const op_case *c, uint64_t number) {
    const struct op_triage *triage = op_triage_of(c->op);
    int which = (int)(number % triage->mistake_count);
    g_auto(op_case) modelled = {0};
    if (!make_mistake(judging, c, which, &modelled)) {
        return;
    }
    likely_cause causes[CAUSES_MAX];
    int count = causes_find(&modelled, &judging->result.findings[0], &judging->settings.rules, NULL, causes);
    bool named = false;
    for (int i = 0; i < count; i++) {
        named = named || (g_str_equal(causes[i].name, triage->mistakes[which].name) && causes[i].whole_case);
    }
    if (!named) {
        fail_msg("%s is not named for %s", triage->mistakes[which].description, case_summarize(c));
    }
    shown++;
}

static void every_mistake_that_shows_is_named(UNUSED_STATE) {
    shown = 0;
    for_each_case(check_cause);
    assert_true(shown > CASES / 20);
}

static void an_operator_needs_no_hooks(UNUSED_STATE) {
    op_descriptor bare = xlog1py_descriptor;
    bare.triage = NULL;
    g_auto(op_case) c = {0};
    g_auto(op_case) cell = {0};
    case_reset(&c, &bare);
    for (int slot = 0; slot < bare.input_count; slot++) {
        operand_set_shape(&c.operands[slot], 2, (int64_t[]){slot == 0 ? 3 : 1, 4});
        fill_reset(&c.operands[slot].elements, FILL_RAMP, OPFUZZ_FLOAT32, 1);
        fill_set_value(&c.operands[slot].elements, 0, 100);
        c.operands[slot].elements.step = 1;
    }
    case_infer_outputs(&c);
    assert_int_equal(case_isolate(&cell, &c, bare.input_count, 9), 0);
    assert_int_equal(case_input_count(&cell), 2);
    assert_int_equal(recorded_element(&cell, 0, 0), 109);
    assert_int_equal(recorded_element(&cell, 1, 0), 101);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_without_mistakes_is_sound),
        cmocka_unit_test(a_cell_keeps_its_verdict),
        cmocka_unit_test(every_mistake_that_shows_is_named),
        cmocka_unit_test(an_operator_needs_no_hooks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
