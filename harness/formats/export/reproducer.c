#include "harness/formats/export/reproducer.h"

#include "harness/case/circumstances.h"

#include <inttypes.h>
#include <math.h>

enum { VALUES_IN_LINE = 8, NOTE_LENGTH = 400, UNOPTIMISED_SLOWDOWN = 2 };

bool reproducer_check_size(const op_case *c, GError **error) {
    for (int slot = 0; slot < c->op->input_count; slot++) {
        if (c->operands[slot].elements.count > REPRODUCER_MAX_VALUES) {
            return fail(error, STATUS_BAD_INPUT,
                        "%s lists more than the %d elements that a reproducer can hold; use opfuzz shrink first",
                        c->op->operands[slot].name, REPRODUCER_MAX_VALUES);
        }
    }
    return true;
}

void reproducer_append_heading(GString *out, const reproducer *plan, const char *prefix) {
    g_autofree char *summary = case_summarize(plan->c);
    g_autofree char *accuracy = accuracy_format(&plan->settings->rules);
    g_string_append_printf(out, "%sA stand-alone reproducer, written by opfuzz " OPFUZZ_VERSION ".\n", prefix);
    g_string_append_printf(out, "%s%s\n%sAccuracy: %s%s\n", prefix, summary, prefix, accuracy,
                           plan->settings->rules.flush_subnormals ? ", and subnormals may be flushed" : "");
    g_auto(GStrv) around = case_describe_circumstances(plan->c);
    for (char **line = around; *line != NULL; line++) {
        g_string_append_printf(out, "%s  %s\n", prefix, *line);
    }
    if (plan->note[0] != '\0') {
        g_string_append_printf(out, "%sNote: \"", prefix);
        const char *at = plan->note;
        for (int length = 0; *at != '\0' && length < NOTE_LENGTH; at = g_utf8_next_char(at), length++) {
            gunichar letter = g_utf8_get_char(at);
            g_string_append_unichar(out, g_unichar_isgraph(letter) ? letter : ' ');
        }
        /* The closing quote keeps a backslash from joining the next line to the comment. */
        g_string_append(out, *at != '\0' ? "...\"\n" : "\"\n");
    }
    g_string_append_printf(out, "%sExit status: 0 if it passes, 1 if it fails, 3 if nothing was checked.\n", prefix);
}

void reproducer_append_values(GString *out, const operand *tensor) {
    const fill *recipe = &tensor->elements;
    bool none = recipe->kind == FILL_NONE || recipe->count == 0;
    for (int64_t i = 0; i < (none ? 1 : recipe->count); i++) {
        g_string_append_printf(out, "%s0x%" PRIx64,
                               i == 0                    ? ""
                               : i % VALUES_IN_LINE == 0 ? ",\n    "
                                                         : ", ",
                               none ? 0 : fill_value(recipe, i));
    }
}

int reproducer_append_patches(GString *out, const operand *tensor, char open, char close) {
    int written = 0;
    for (int i = 0; i < tensor->elements.patch_count; i++) {
        const fill_patch *patch = &tensor->elements.patches[i];
        if (patch->index >= 0 && patch->index < operand_stored_count(tensor)) {
            g_string_append_printf(out, "%s%c%" PRId64 ", 0x%" PRIx64 "%c", written++ > 0 ? ", " : "", open,
                                   patch->index, patch->bits, close);
        }
    }
    return written;
}

int reproducer_time_limit(const reproducer *plan) {
    return (int)fmin(ceil(UNOPTIMISED_SLOWDOWN * settings_call_limit(plan->settings, plan->c)), 1e6);
}
