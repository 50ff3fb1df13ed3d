#include "harness/judge/keys/key.h"

#include "harness/judge/keys/needs.h"
#include "harness/judge/keys/wrong_values.h"

#include <stdlib.h>
#include <xxhash.h>

/* With the longest operator, kind and label, a key still fits. */
enum { LONGEST_DETAIL = 64, HASH_DIGITS = 6 };

struct key_maker {
    const check_settings *settings;
    rerunner *rerun;
    verdict values;
};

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

void key_assign(const check_settings *settings, const op_case *c, finding *found) {
    g_autoptr(GString) key = g_string_new(NULL);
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
    g_strlcpy(found->key, key->str, sizeof found->key);
}

key_maker *key_maker_create(const check_settings *settings, flight_record *flight) {
    key_maker *self = g_new0(key_maker, 1);
    self->settings = settings;
    self->rerun = rerunner_create(settings, flight);
    return self;
}

void key_maker_destroy(key_maker *self) {
    rerunner_destroy(self->rerun);
    g_free(self);
}

static void add_keyed(const key_maker *self, const op_case *c, finding found, verdict *result) {
    key_assign(self->settings, c, &found);
    verdict_add(result, &found);
}

/* A step that is skipped is skipped for every output, so the first with unwritten elements stands for them all. */
static void add_conduct(const key_maker *self, const op_case *c, const verdict *unkeyed, verdict *result) {
    bool unwritten = false;
    for (int i = 0; i < unkeyed->finding_count; i++) {
        finding found = unkeyed->findings[i];
        if (found.kind == KIND_WRONG_VALUE || (found.kind == KIND_UNWRITTEN && unwritten)) {
            continue;
        }
        unwritten = unwritten || found.kind == KIND_UNWRITTEN;
        const char *need = found.kind == KIND_UNWRITTEN ? unwritten_need(self->rerun, c) : NULL;
        if (need != NULL) {
            g_strlcpy(found.detail, need, sizeof found.detail);
        }
        add_keyed(self, c, found, result);
    }
}

bool key_maker_add(key_maker *self, const op_case *c, const trial_plan *plan, const verdict *unkeyed, verdict *result,
                   GError **error) {
    rerunner_begin(self->rerun, plan);
    add_conduct(self, c, unkeyed, result);
    verdict_clear(&self->values);
    if (plan->mismatches->len > 0) {
        regroup_wrong_values(self->rerun, c, plan->mismatches, unkeyed, &self->values);
    }
    for (int i = 0; i < self->values.finding_count; i++) {
        add_keyed(self, c, self->values.findings[i], result);
    }
    return rerunner_end(self->rerun, error);
}
