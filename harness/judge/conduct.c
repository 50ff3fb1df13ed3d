#include "harness/judge/conduct.h"

#include <inttypes.h>

static void point_at(finding *found, int slot, int64_t index) {
    found->slot = slot;
    found->index = index;
}

void describe_stray_write(finding *found, const op_case *c, const stray_write *place) {
    const char *name = c->op->operands[place->slot].name;
    const operand *tensor = &c->operands[place->slot];
    if (place->place == STRAY_ELEMENT) {
        finding_init(found, KIND_WRITE_INPUT, "the input %s%s was overwritten", name,
                     operand_format_index(tensor, place->index).text);
    } else if (place->place == STRAY_GAP) {
        finding_init(found, KIND_WRITE_GAP,
                     "a gap between the elements of %s was written, at offset %" PRId64 " with strides %s", name,
                     place->index, format_list(tensor->strides, tensor->rank).text);
    } else {
        finding_init(found, KIND_WRITE_OUTSIDE,
                     "memory %s %s was written, at offset %" PRId64 "; %s spans %" PRId64 " elements",
                     place->index < 0 ? "before" : "after", name, place->index, name, operand_span(tensor));
    }
    point_at(found, place->slot, place->index);
}

void describe_unwritten(finding *found, const op_case *c, int slot, const element_marks *marks) {
    const operand *tensor = &c->operands[slot];
    finding_init(found, KIND_UNWRITTEN, "%s%s was never written (%" PRId64 " of its %" PRId64 " elements were not)",
                 c->op->operands[slot].name, operand_format_index(tensor, marks->first).text, marks->count,
                 operand_count(tensor));
    point_at(found, slot, marks->first);
    found->count = marks->count;
}

void describe_nondeterminism(finding *found, const op_case *c, int slot) {
    finding_init(found, KIND_NONDETERMINISTIC, "two calls with the same inputs gave different results in %s",
                 c->op->operands[slot].name);
    point_at(found, slot, 0);
}

void describe_write_on_refusal(finding *found, const op_case *c, int slot, int64_t index, const char *broken_rule) {
    finding_init(found, KIND_WROTE_ON_REFUSAL, "an invalid call was refused, but %s%s had been written (%s)",
                 c->op->operands[slot].name, operand_format_index(&c->operands[slot], index).text, broken_rule);
    point_at(found, slot, index);
}

void describe_late_decline(finding *found, const op_case *c) {
    g_autofree char *call = case_summarize(c);
    finding_init(found, KIND_REFUSED_VALID, "it declined a call that it had taken before (%s)", call);
    g_strlcpy(found->detail, "declined after taking", sizeof found->detail);
}

bool describe_wrong_status(finding *found, const target *tested, const target_reply *reply, opfuzz_status wanted,
                           const char *broken_rule) {
    const char *separator = reply->message[0] != '\0' ? ": " : "";
    if (reply->status == wanted) {
        return false;
    }
    if (wanted == OPFUZZ_OK) {
        finding_init(found, KIND_REFUSED_VALID, "a valid call was refused with status %d%s%s", reply->status, separator,
                     reply->message);
        g_snprintf(found->detail, sizeof found->detail, "%d", reply->status);
        return true;
    }
    if (reply->status == OPFUZZ_OK) {
        finding_init(found, KIND_ACCEPTED_INVALID, "an invalid call was accepted (%s)", broken_rule);
    } else {
        finding_init(found, KIND_WRONG_STATUS, "an invalid call (%s) got status %d in place of %d%s%s", broken_rule,
                     reply->status, wanted, separator, reply->message);
    }
    /* What follows a semicolon was added after keys were made from the rule. */
    g_strlcpy(found->detail, broken_rule, MIN(strcspn(broken_rule, ";") + 1, sizeof found->detail));
    return reply->status == OPFUZZ_OK || tested->strict;
}
