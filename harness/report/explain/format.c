#include "harness/report/explain/explain.h"

#include "harness/base/names.h"

#include <math.h>

enum { MOST_LOG_LINES = 30 };

static const json_t *member(const json_t *object, const char *name) {
    return json_object_get(object, name);
}

G_GNUC_PRINTF(3, 4) static void row(GString *text, const char *label, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_string_append_printf(text, "  %-14s", label);
    g_string_append_vprintf(text, format, values);
    g_string_append_c(text, '\n');
    va_end(values);
}

static void format_block(GString *text, const json_t *block) {
    row(text, "block", "largest activation %s", json_member_text(block, "maximum"));
    row(text, "scale", "%s = %s; admitted: %s", json_member_text(block, "scale_place"),
        json_member_text(block, "scale"), json_member_text(block, "admitted_scales"));
    g_string_append_printf(text, "    %-14s %-16s %-28s %-18s %s\n", "element", "activation", "admitted activations",
                           "code", "code of the exact one");
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach(member(block, "members"), i, entry) {
        g_string_append_printf(text, "    %-14s %-16s %-28s %-18s %s%s\n", json_member_text(entry, "place"),
                               json_member_text(entry, "activation"), json_member_text(entry, "admitted_activations"),
                               json_member_text(entry, "code"), json_member_text(entry, "exact_code"),
                               json_member_is_true(entry, "admitted") ? "" : "  <- wrong");
    }
}

static void format_steps(GString *text, const json_t *steps) {
    row(text, "steps", "%-5s %-28s %-16s %s", "line", "step", "exact", "a sound kernel holds");
    size_t i = 0;
    const json_t *step = NULL;
    json_array_foreach(steps, i, step) {
        char line[24] = "";
        if (json_member_integer(step, "line") > 0) {
            g_snprintf(line, sizeof line, "%lld", json_member_integer(step, "line"));
        }
        row(text, "", "%-5s %-28s %-16s %s", line, json_member_text(step, "step"), json_member_text(step, "exact"),
            json_member_text(step, "admitted"));
    }
}

static void format_inputs(GString *text, const json_t *element) {
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach(member(element, "inputs"), i, entry) {
        row(text, i == 0 ? "inputs" : "", "%s = %s", json_member_text(entry, "place"),
            json_member_text(entry, "value"));
    }
    if (json_member_integer(element, "input_count") > (long long)i) {
        row(text, "", "and %lld more", json_member_integer(element, "input_count") - (long long)i);
    }
}

static void format_element(GString *text, const json_t *element) {
    row(text, "element", "%s", json_member_text(element, "place"));
    format_inputs(text, element);
    row(text, "exact", "%s", json_member_text(element, "exact"));
    row(text, "admitted", "%s", json_member_text(element, "band"));
    if (json_member_text(element, "also_admitted")[0] != '\0') {
        row(text, "also admitted", "%s", json_member_text(element, "also_admitted"));
    }
    row(text, "result", "%s", json_member_text(element, "result"));
    if (json_is_real(member(element, "ulps"))) {
        double ulps = json_real_value(member(element, "ulps"));
        row(text, "error", fabs(ulps) < 1e9 ? "%+.3f ulp" : "%+.3e ulp", ulps);
    }
    row(text, "rule", "%s", json_member_text(element, "reason"));
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach(member(element, "results"), i, entry) {
        if (json_array_size(member(element, "results")) > 1) {
            row(text, i == 0 ? "side by side" : "", "%-32s %-9s %s", json_member_text(entry, "result"),
                json_member_is_true(entry, "admitted") ? "admitted" : "wrong", json_member_text(entry, "target"));
        }
    }
    if (member(element, "steps") != NULL) {
        format_steps(text, member(element, "steps"));
    }
    if (member(element, "block") != NULL) {
        format_block(text, member(element, "block"));
    }
}

static void format_causes(GString *text, const json_t *causes) {
    if (json_array_size(causes) == 0) {
        row(text, "likely cause", "none of the known mistakes gives these bits");
    }
    size_t i = 0;
    const json_t *cause = NULL;
    json_array_foreach(causes, i, cause) {
        row(text, i == 0 ? "likely cause" : "or", "%s: %s", json_member_text(cause, "name"),
            json_member_text(cause, "description"));
        if (json_is_false(member(cause, "exact_bits"))) {
            row(text, "", "(it gives %s but for the last bits, which another order of operations changes)",
                json_member_is_true(cause, "whole_case") ? "the whole case" : "this element");
            continue;
        }
        row(text, "", "(it gives the exact bits of %s)",
            json_member_is_true(cause, "whole_case") ? "the whole case" : "this element, but not of the whole case");
    }
}

static void format_finding(GString *text, const json_t *found) {
    g_string_append_printf(text, "\n%s\n  %s\n", json_member_text(found, "key"), json_member_text(found, "message"));
    if (json_member_text(found, "variant")[0] != '\0') {
        row(text, "variant", "%s", json_member_text(found, "variant"));
    }
    if (member(found, "element") != NULL) {
        format_element(text, member(found, "element"));
        format_causes(text, member(found, "causes"));
    }
    if (json_member_is_true(found, "causes_may_be_chance") && json_array_size(member(found, "causes")) > 0) {
        row(text, "", "Many mistakes give a zero, an infinity or a NaN. With a --target, opfuzz tests these causes.");
    }
}

static void format_output(GString *text, const json_t *output) {
    g_string_append_printf(text, "\n%s: %s%lld of %lld elements wrong\n", json_member_text(output, "name"),
                           json_member_is_true(output, "cut_short") ? "at least " : "",
                           json_member_integer(output, "failures"), json_member_integer(output, "elements"));
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach(member(output, "pattern"), i, entry) {
        row(text, i == 0 ? "pattern" : "", "%s", json_string_value(entry));
    }
    json_array_foreach(member(output, "origin"), i, entry) {
        row(text, i == 0 ? "they equal" : "", "%s", json_string_value(entry));
    }
    g_string_append_printf(text, "  %-22s%s\n", "opfuzz",
                           json_member_integer(output, "failures") > 0 ? "fail" : "pass");
    json_array_foreach(member(output, "standards"), i, entry) {
        g_string_append_printf(text, "  %-22s%s  %s\n", json_member_text(entry, "name"),
                               json_member_is_true(entry, "pass") ? "pass" : "fail", json_member_text(entry, "detail"));
    }
}

static void format_log(GString *text, const char *log) {
    g_auto(GStrv) lines = g_strsplit(log, "\n", MOST_LOG_LINES + 1);
    for (int i = 0; i < MOST_LOG_LINES && lines[i] != NULL; i++) {
        g_string_append_printf(text, "%s  | %s\n", i == 0 ? "\nWhat the target printed:\n" : "", lines[i]);
    }
}

static void format_pass(GString *text, const json_t *given) {
    if (member(given, "worst_element") != NULL) {
        g_string_append_printf(
            text,
            "\nEvery element is admitted. %lld differ from the correctly rounded result, legitimately; the furthest:\n",
            json_member_integer(given, "not_correctly_rounded"));
        format_element(text, member(given, "worst_element"));
    } else if (member(given, "outputs") != NULL) {
        g_string_append(text, "\nEvery element is the correctly rounded result.\n");
    }
}

static void format_answer(GString *text, const json_t *given) {
    const char *judged = json_member_text(given, "verdict");
    const char *reason = json_member_text(given, "reason");
    bool refused = g_str_equal(judged, "pass") && reason[0] != '\0';
    g_string_append_printf(text, "\n== %s: %s%s%s%s\n", json_member_text(given, "target"), judged,
                           reason[0] != '\0' ? ": " : "", refused ? "it refuses this invalid call: " : "", reason);
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach(member(given, "findings"), i, entry) {
        format_finding(text, entry);
    }
    if (g_str_equal(judged, "pass")) {
        format_pass(text, given);
    }
    json_array_foreach(member(given, "outputs"), i, entry) {
        format_output(text, entry);
    }
    if (g_str_equal(judged, "fail")) {
        format_log(text, json_member_text(given, "log"));
    }
}

static const char *blame_sentence(const char *wrong) {
    static const char *const sentences[][2] = {
        {"device", "The device is wrong, and the golden is right."},
        {"golden", "The golden is wrong, and the device is right."},
        {"both", "Both the device and the golden are wrong."},
        {"neither", "Neither the device nor the golden is wrong: any difference is legitimate rounding."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++) {
        if (g_str_equal(wrong, sentences[i][0])) {
            return sentences[i][1];
        }
    }
    return "The device and the golden could not both be judged: one of them lacks an output.";
}

char *explanation_format(const json_t *explanation) {
    g_autoptr(GString) text = g_string_new(NULL);
    const char *allowed = json_member_text(explanation, "allow");
    g_string_append_printf(text, "%s\n", json_member_text(explanation, "call"));
    const json_t *around = json_object_get(explanation, "circumstances");
    for (size_t i = 0; i < json_array_size(around); i++) {
        g_string_append_printf(text, "  %s\n", json_element_text(around, i));
    }
    g_string_append_printf(text, "Judged at accuracy %s%s%s.\n", json_member_text(explanation, "accuracy"),
                           allowed[0] != '\0' ? ", allowing " : "", allowed);
    if (member(explanation, "note") != NULL) {
        g_string_append_printf(text, "Note: %s\n", json_member_text(explanation, "note"));
    }
    size_t i = 0;
    const json_t *given = NULL;
    json_array_foreach(member(explanation, "targets"), i, given) {
        format_answer(text, given);
    }
    if (member(explanation, "golden") != NULL) {
        format_answer(text, member(explanation, "golden"));
        g_string_append_printf(text, "\n%s\n", blame_sentence(json_member_text(explanation, "wrong")));
    }
    if (member(explanation, "repeat") != NULL) {
        g_string_append_printf(text, "\nTo run it on its target again: %s\n", json_member_text(explanation, "repeat"));
    }
    return printable_lines(text->str);
}
