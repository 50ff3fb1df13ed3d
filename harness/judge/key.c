#include "harness/judge/key.h"

#include "harness/judge/conventions.h"
#include "harness/judge/scopes/scope.h"

#include <xxhash.h>

/* With the longest operator, kind and label, a key still fits. */
enum { LONGEST_DETAIL = 64, HASH_DIGITS = 6 };

/* Words joined by hyphens. A long text is cut, and a hash of it keeps it apart from others. */
static void append_words(GString *key, const char *text) {
    gsize start = key->len;
    for (const char *next = text; *next != '\0'; next++) {
        if (g_ascii_isalnum(*next) || *next == '_') {
            bool joined = next > text && (g_ascii_isalnum(next[-1]) || next[-1] == '_');
            g_string_append(key, key->len == start ? "." : joined ? "" : "-");
            g_string_append_c(key, *next);
        }
    }
    if (key->len - start > LONGEST_DETAIL) {
        g_string_truncate(key, start + LONGEST_DETAIL - HASH_DIGITS - 1);
        g_string_append_printf(key, "-%0*x", HASH_DIGITS, XXH32(text, strlen(text), 0) >> (32 - 4 * HASH_DIGITS));
    }
}

/* One loop that strays takes several tensors with it, and which is hit first is chance. */
static bool names_tensor(finding_kind kind) {
    return kind == KIND_UNWRITTEN || kind == KIND_WRITE_INPUT || kind == KIND_WRONG_SHAPE;
}

/* A process that died cannot be experimented on. Where no site tells crashes apart, far offsets at least do. */
static bool may_need_far_offsets(const op_case *c, const finding *found) {
    return found->kind == KIND_CRASH && strstr(found->detail, " in ") == NULL && case_has_far_offsets(c);
}

char *key_of(const check_settings *settings, const op_case *c, const finding *found) {
    GString *key = g_string_new(NULL);
    /* Results that go to the wrong places leave some elements wrong and some unwritten, which is one finding. */
    finding_kind kind = found->kind == KIND_UNWRITTEN && found->detail[0] != '\0' ? KIND_WRONG_VALUE : found->kind;
    g_string_printf(key, "%s.%s", c->op->name, finding_kind_name(kind));
    if (found->slot >= 0 && names_tensor(kind)) {
        append_words(key, c->op->operands[found->slot].name);
    }
    append_words(key, may_need_far_offsets(c, found) ? "far offsets" : found->detail);
    if (settings->target_count > 1) {
        g_autofree char *label = settings_target_label(settings, found->target);
        g_string_append_printf(key, "@%s", label);
    }
    return g_string_free(key, FALSE);
}

void key_assign(const check_settings *settings, const op_case *c, finding *found) {
    g_autofree char *key = key_of(settings, c, found);
    g_autoptr(GPtrArray) scopes = scopes_of(settings, key);
    g_auto(finding_place) place = {0};
    bool outside = false;
    for (int i = 0; scopes != NULL && !outside && place_at_sample(&place, c, found, i); i++) {
        outside = !scopes_cover(scopes, &place);
    }
    int length = (int)strcspn(key, "@");
    g_snprintf(found->key, sizeof found->key, "%.*s%s%s", length, key, outside ? OUTSIDE_SCOPE : "", key + length);
}

bool keys_add(cause_finder *finder, const op_case *c, const trial_plan *plan, const verdict *unkeyed, verdict *result,
              GError **error) {
    g_autofree verdict *sorted = g_new(verdict, 1);
    verdict_clear(sorted);
    finder_begin(finder, c, plan);
    /* A step that is skipped is skipped for every output, so the first with unwritten elements stands for them all. */
    bool unwritten = false;
    for (int i = 0; i < unkeyed->finding_count; i++) {
        finding found = unkeyed->findings[i];
        if (found.kind == KIND_WRONG_VALUE || (found.kind == KIND_UNWRITTEN && unwritten)) {
            continue;
        }
        unwritten = unwritten || found.kind == KIND_UNWRITTEN;
        const char *need = found.kind == KIND_UNWRITTEN ? unwritten_need(finder) : NULL;
        if (need != NULL) {
            g_strlcpy(found.detail, need, sizeof found.detail);
        }
        key_assign(finder->settings, c, &found);
        verdict_add(result, &found);
    }
    if (plan->mismatches->len > 0) {
        sort_wrong_values(finder, plan->mismatches, unkeyed, sorted);
    }
    for (int i = 0; i < sorted->finding_count; i++) {
        conventions_hint(c, finder->rules, &sorted->findings[i]);
        key_assign(finder->settings, c, &sorted->findings[i]);
        verdict_add(result, &sorted->findings[i]);
    }
    return finder_end(finder, error);
}
