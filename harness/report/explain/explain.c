#include "harness/report/explain/explain.h"

#include "harness/case/allowances.h"
#include "harness/case/circumstances.h"
#include "harness/case/op_sources.h"
#include "harness/judge/causes/causes.h"
#include "harness/report/explain/element.h"
#include "harness/report/explain/origin.h"
#include "harness/report/explain/pattern.h"
#include "harness/report/explain/standards.h"

/* A target's outputs are brought back from its worker only up to this many elements. */
enum { MOST_RECORDED = 1 << 27 };

/* What one target, or the golden file, gave. */
typedef struct {
    const char *name;
    verdict result;
    op_case own;
    survey *surveyed; /* NULL when it gave no outputs */
    char *log;
    session *checking; /* NULL for a recording */
    int index;         /* of the target */
} answer;

static void answer_destroy(void *data) {
    answer *given = data;
    g_clear_pointer(&given->surveyed, survey_destroy);
    case_release(&given->own);
    g_free(given->log);
    g_free(given);
}

static bool ask(session *checking, int index, const op_case *c, answer *given, GError **error) {
    const check_settings *settings = session_settings(checking);
    bool recorded = settings->targets[index].kind == TARGET_RECORDED;
    op_case *record = !recorded && case_output_count(c) <= MOST_RECORDED ? &given->own : NULL;
    if (!session_check(checking, c, &(check_request){.skip_targets = ~(1U << index)}, &given->result, record, error)) {
        return false;
    }
    given->checking = recorded ? NULL : checking;
    given->index = index;
    given->log = g_strdup(session_log(checking));
    const op_case *outputs = recorded ? c : record;
    if (outputs == NULL || outputs->op == NULL || given->result.judged[index] == 0 || !case_has_recordings(outputs)) {
        return true;
    }
    given->surveyed = survey_create(outputs, &settings->rules, error);
    return given->surveyed != NULL;
}

static json_t *side_by_side(const GPtrArray *answers, int slot, int64_t index) {
    json_t *results = json_array();
    for (guint i = 0; i < answers->len; i++) {
        const answer *given = answers->pdata[i];
        if (given->surveyed != NULL) {
            const output_survey *output = &given->surveyed->outputs[slot - given->surveyed->c->op->input_count];
            json_array_append_new(results, json_pack("{s:o, s:o, s:b}", "target", json_text(given->name), "result",
                                                     element_value(given->surveyed, slot, index), "admitted",
                                                     !is_marked(&output->failed, index)));
        }
    }
    return results;
}

static json_t *explain_element(const GPtrArray *answers, const answer *given, int slot, int64_t index) {
    json_t *element = element_explain(given->surveyed, slot, index);
    json_object_set_new(element, "results", side_by_side(answers, slot, index));
    return element;
}

static outcome check_again(void *context, const op_case *c) {
    const answer *given = context;
    g_autofree verdict *result = g_new0(verdict, 1);
    check_request request = {.skip_targets = ~(1U << given->index), .no_experiments = true};
    return session_check(given->checking, c, &request, result, NULL, NULL) ? result->outcome : OUTCOME_SKIP;
}

static json_t *explain_causes(const answer *given, const finding *found) {
    const survey *surveyed = given->surveyed;
    live_target live = {check_again, (void *)given,
                        given->checking != NULL ? &session_settings(given->checking)->domain : NULL};
    likely_cause causes[CAUSES_MAX];
    int count = causes_find(surveyed->c, found, surveyed->rules, given->checking != NULL ? &live : NULL, causes);
    json_t *list = json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(list, json_pack("{s:s, s:s, s:b, s:b}", "name", causes[i].name, "description",
                                              causes[i].description, "whole_case", causes[i].whole_case, "exact_bits",
                                              !causes[i].approximate));
    }
    return list;
}

static json_t *explain_finding(const GPtrArray *answers, const answer *given, const finding *found) {
    json_t *entry = json_pack("{s:s, s:s, s:s, s:o}", "key", found->key, "kind", finding_kind_name(found->kind),
                              "variant", found->variant, "message", json_text(found->message));
    if (finding_is_of_element(found) && given->surveyed != NULL) {
        json_object_set_new(entry, "element", explain_element(answers, given, found->slot, found->index));
        json_object_set_new(entry, "causes", explain_causes(given, found));
        const char *first = json_member_text(json_array_get(json_object_get(entry, "causes"), 0), "name");
        bool tells_little = found->sample_count > 0 && count_telling_samples(given->surveyed->c, found) == 0 &&
                            !g_str_equal(first, found->detail);
        json_object_set_new(entry, "causes_may_be_chance", json_boolean(given->checking == NULL && tells_little));
    }
    return entry;
}

typedef struct {
    int64_t different;
    int slot;
    int visited_slot;
    int64_t index;
    double ulps;
} largest_difference;

static void note_difference(void *context, const surveyed_element *element) {
    largest_difference *largest = context;
    if (!element->identical && (largest->different++ == 0 || element->ulps > largest->ulps)) {
        largest->slot = largest->visited_slot;
        largest->index = element->index;
        largest->ulps = element->ulps;
    }
}

/* For an answer that passes: how many elements are not the correctly rounded ones, and why the worst is admitted. */
static void explain_pass(json_t *entry, const GPtrArray *answers, const answer *given) {
    largest_difference largest = {0};
    for (int i = 0; i < given->surveyed->output_count; i++) {
        largest.visited_slot = given->surveyed->outputs[i].slot;
        survey_visit(&given->surveyed->outputs[i], note_difference, &largest);
    }
    json_object_set_new(entry, "not_correctly_rounded", json_integer(largest.different));
    if (largest.different > 0) {
        json_object_set_new(entry, "worst_element", explain_element(answers, given, largest.slot, largest.index));
    }
}

static json_t *explain_outputs(const survey *surveyed) {
    json_t *outputs = json_array();
    for (const output_survey *output = surveyed->outputs; output < surveyed->outputs + surveyed->output_count;
         output++) {
        if (output->count > 0) {
            json_array_append_new(outputs,
                                  json_pack("{s:s, s:I, s:I, s:b, s:o, s:o, s:o}", "name",
                                            surveyed->c->op->operands[output->slot].name, "elements",
                                            (json_int_t)output->count, "failures", (json_int_t)output->failed.count,
                                            "cut_short", output->cut_short, "pattern", pattern_describe(output),
                                            "origin", origin_describe(output), "standards", standards_apply(output)));
        }
    }
    return outputs;
}

static json_t *explain_answer(const GPtrArray *answers, const answer *given) {
    json_t *findings = json_array();
    for (int i = 0; i < given->result.finding_count; i++) {
        json_array_append_new(findings, explain_finding(answers, given, &given->result.findings[i]));
    }
    json_t *entry = json_pack("{s:o, s:s, s:o, s:o, s:o}", "target", json_text(given->name), "verdict",
                              outcome_name(given->result.outcome), "reason", json_text(given->result.reason),
                              "findings", findings, "log", json_text(given->log));
    if (given->surveyed != NULL) {
        json_object_set_new(entry, "outputs", explain_outputs(given->surveyed));
    }
    if (given->surveyed != NULL && given->result.outcome == OUTCOME_PASS) {
        explain_pass(entry, answers, given);
    }
    return entry;
}

static answer *add_answer(GPtrArray *answers, const char *name) {
    answer *given = g_new0(answer, 1);
    given->name = name;
    g_ptr_array_add(answers, given);
    return given;
}

static bool ask_golden(const check_settings *settings, const op_case *golden, answer *given, GError **error) {
    g_autofree check_settings *own = g_memdup2(settings, sizeof *settings);
    own->target_count = 0;
    g_autoptr(session) judging = settings_add_target(own, "recorded", error) ? session_create(own, error) : NULL;
    if (judging == NULL || !ask(judging, 0, golden, given, error)) {
        return false;
    }
    if (given->surveyed != NULL) {
        given->surveyed->rules = &settings->rules;
    }
    return true;
}

/* A pass needs every target to have passed. With `devices_only`, opfuzz's own targets do not count. */
static outcome joint_outcome(const check_settings *settings, const GPtrArray *answers, bool devices_only) {
    int counts[OUTCOME_FAIL + 1] = {0};
    for (int i = 0; i < settings->target_count; i++) {
        target_kind kind = settings->targets[i].kind;
        const answer *given = answers->pdata[i];
        counts[given->result.outcome] += !devices_only || (kind != TARGET_BUILTIN && kind != TARGET_ORACLE);
    }
    if (counts[OUTCOME_FAIL] > 0) {
        return OUTCOME_FAIL;
    }
    return counts[OUTCOME_PASS] > 0 && counts[OUTCOME_SKIP] == 0 ? OUTCOME_PASS : OUTCOME_SKIP;
}

static const char *who_is_wrong(outcome device, outcome golden) {
    if (device == OUTCOME_SKIP || golden == OUTCOME_SKIP) {
        return "unknown";
    }
    if (device == OUTCOME_FAIL) {
        return golden == OUTCOME_FAIL ? "both" : "device";
    }
    return golden == OUTCOME_FAIL ? "golden" : "neither";
}

json_t *explain_case(session *checking, const op_case *c, const op_case *golden, GError **error) {
    const check_settings *settings = session_settings(checking);
    g_autoptr(GPtrArray) answers = g_ptr_array_new_with_free_func(answer_destroy);
    for (int index = 0; index < settings->target_count; index++) {
        answer *given = add_answer(answers, settings->targets[index].name);
        if (!ask(checking, index, c, given, error)) {
            return NULL;
        }
    }
    answer *from_golden = golden != NULL ? add_answer(answers, "golden") : NULL;
    if (from_golden != NULL && !ask_golden(settings, golden, from_golden, error)) {
        return NULL;
    }
    g_autofree char *summary = case_summarize(c);
    g_autofree char *accuracy = accuracy_format(&settings->rules);
    json_t *targets = json_array();
    for (int index = 0; index < settings->target_count; index++) {
        json_array_append_new(targets, explain_answer(answers, answers->pdata[index]));
    }
    json_t *explanation = json_pack("{s:s, s:s, s:s, s:b, s:s, s:o}", "op", c->op->name, "call", summary, "accuracy",
                                    accuracy, "flush_subnormals", settings->rules.flush_subnormals, "verdict",
                                    outcome_name(joint_outcome(settings, answers, false)), "targets", targets);
    g_auto(GStrv) around = case_describe_circumstances(c);
    json_object_set_new(explanation, "circumstances", json_array());
    for (char **line = around; *line != NULL; line++) {
        json_array_append_new(json_object_get(explanation, "circumstances"), json_text(*line));
    }
    json_object_set_new(explanation, "formula", op_describe_formula(c->op));
    g_autofree char *allowances = allowances_format(&settings->rules);
    json_object_set_new(explanation, "allow", json_string(allowances));
    if (from_golden != NULL) {
        json_object_set_new(explanation, "golden", explain_answer(answers, from_golden));
        outcome device = joint_outcome(settings, answers, true);
        json_object_set_new(explanation, "wrong", json_string(who_is_wrong(device, from_golden->result.outcome)));
    }
    return explanation;
}
