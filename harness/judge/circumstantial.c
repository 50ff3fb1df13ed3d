#include "harness/judge/circumstantial.h"

#include "harness/case/circumstances.h"
#include "harness/judge/key.h"

bool circumstances_are_needless(const op_case *c, const verdict *first, const verdict *plain) {
    int target_index = first->findings[0].target;
    const finding *before = verdict_find_of_target(first, target_index, finding_is_of_element);
    const finding *again = verdict_find_of_target(plain, target_index, finding_is_of_element);
    if (c->around.tries == 0) {
        return verdict_find_of_target(plain, target_index, finding_is_of_values) != NULL;
    }
    return before != NULL && again != NULL && before->index == again->index && before->count == again->count &&
           verdict_find_of_target(first, target_index, finding_is_nondeterminism) == NULL &&
           verdict_find_of_target(plain, target_index, finding_is_nondeterminism) == NULL;
}

static void name_circumstance(const op_case *c, finding *found) {
    guint earlier = calls_count(c->around.earlier);
    g_autofree char *after = g_strdup_printf(", after %u earlier call%s", earlier, earlier == 1 ? "" : "s");
    const char *detail = "";
    if (earlier > 0) {
        detail = "after earlier calls";
        g_strlcat(found->message, after, sizeof found->message);
    } else if (c->around.concurrent != NULL) {
        detail = "concurrent";
        g_strlcat(found->message, ", while other threads were calling", sizeof found->message);
    } else if (c->around.tries == 0) {
        detail = "in place";
        g_strlcat(found->message, ", in place", sizeof found->message);
    }
    g_strlcpy(found->detail, detail, sizeof found->detail);
    if (c->around.tries > 0 || c->around.concurrent != NULL) {
        found->kind = KIND_NONDETERMINISTIC;
    }
}

void circumstantial_add(const check_settings *settings, const op_case *c, const verdict *unkeyed, verdict *result) {
    int target_index = unkeyed->findings[0].target;
    const finding *leading = verdict_find_of_target(unkeyed, target_index, finding_is_of_element);
    leading = leading != NULL ? leading : verdict_find_of_target(unkeyed, target_index, finding_is_nondeterminism);
    for (const finding *next = unkeyed->findings; next < unkeyed->findings + unkeyed->finding_count; next++) {
        finding found = *next;
        if (next == leading) {
            name_circumstance(c, &found);
        }
        if (next == leading || !finding_is_of_values(next)) {
            key_assign(settings, c, &found);
            verdict_add(result, &found);
        }
    }
}
