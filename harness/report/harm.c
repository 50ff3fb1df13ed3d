#include "harness/report/harm.h"

#include "harness/base/names.h"
#include "harness/case/allowances.h"
#include "harness/case/memory/arena.h"
#include "harness/case/scalar.h"
#include "harness/case/validity.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/judge/op_triage.h"
#include "harness/run/findings/saved.h"
#include "harness/run/findings/store.h"
#include "harness/run/fuzz/counts.h"

/* A kind that is not listed ends the process, or corrupts or loses memory. */
static const struct kind_info {
    const char *kind;
    const char *deed;
    harm_class rank;
} kinds[] = {
    {"wrong-value", "gives a wrong result", HARM_ORDINARY},
    {"unwritten", "leaves part of its output unwritten", HARM_ORDINARY},
    {"wrong-shape", "returns the wrong shape or dtype", HARM_ORDINARY},
    {"nondeterministic", "answers one call in two ways", HARM_ORDINARY},
    {"refused-valid", "refuses a valid call", HARM_ORDINARY},
    {"accepted-invalid", "accepts an invalid call", HARM_EXTREME},
    {"wrote-on-refusal", "writes to an output of a call that it refuses", HARM_EXTREME},
    {"wrong-status", "refuses a call with the wrong status", HARM_EXTREME},
    {"read-outside", "reads outside a tensor", HARM_MEMORY},
    {"write-outside", "writes outside a tensor", HARM_MEMORY},
    {"write-gap", "writes between a tensor's elements", HARM_MEMORY},
    {"write-input", "changes an input", HARM_MEMORY},
    {"data-race", "has a data race", HARM_MEMORY},
    {"crash", "crashes", HARM_MEMORY},
    {"hang", "hangs", HARM_MEMORY},
    {"leak", "leaks memory", HARM_MEMORY},
    {"broken-rule", "breaks a rule of the hardware", HARM_MEMORY},
    {NULL, "fails", HARM_MEMORY},
};

static const int64_t giant_work = INT64_C(1) << 28;

static const struct kind_info *kind_of(const key_record *found) {
    const struct kind_info *info = kinds;
    while (info->kind != NULL && !g_str_equal(info->kind, found->kind)) {
        info++;
    }
    return info;
}

/* The part of a key that follows the operator and the kind. Free it. */
static char *key_detail(const char *key) {
    g_autofree char *bare = g_strndup(key, strcspn(key, "@"));
    g_auto(GStrv) parts = g_strsplit(bare, ".", -1);
    return g_strdup(g_strv_length(parts) >= 3 ? parts[2] : "");
}

static bool is_extreme_value(opfuzz_dtype dtype, uint64_t bits) {
    const dtype_info *info = dtype_describe(dtype);
    double size = fabs(scalar_to_double(dtype, bits));
    if (info->family != DTYPE_FLOAT) {
        return size >= 0x1p30;
    }
    double least = MAX(0x1p-32, ldexp(1, 1 - info->bias));
    return bits != 0 && !(size >= least && size <= MIN(0x1p32, scalar_to_double(dtype, info->largest) / 4));
}

/* By the inputs of its wrong element. Where a case needs a size or a layout to fail, their values do not matter. */
static void assess_wrong_value(harm *self, const op_case *c, const json_t *saved, bool values_matter) {
    int slot = op_slot_named(c->op, json_member_text(saved, "tensor"));
    g_autoptr(arena) memory = arena_create();
    judging_rules rules = {0};
    int64_t index = json_member_integer(saved, "index");
    const char *why = NULL;
    if (slot < c->op->input_count || !case_has_recordings(c) || !saved_rules(saved, &rules, NULL) ||
        !arena_place(memory, c, ARENA_RECORDED, NULL) ||
        c->op->oracle->validate(arena_call(memory), &why) != OPFUZZ_OK || index < 0 ||
        index >= c->op->oracle->specified(arena_call(memory), slot - c->op->input_count)) {
        return;
    }
    element_explanation element = {0};
    oracle_workspace *workspace = oracle_workspace_create();
    c->op->oracle->explain(workspace, arena_call(memory), &rules, slot - c->op->input_count, index, &element);
    oracle_workspace_destroy(workspace);
    double got = scalar_to_double(c->operands[slot].dtype, element.got);
    double wanted = scalar_to_double(c->operands[slot].dtype, element.wanted);
    self->error = !isfinite(got - wanted) ? 2 : got == wanted ? 0 : fabs(got - wanted) / MAX(fabs(got), fabs(wanted));
    for (int i = 0; values_matter && i < element.source_count; i++) {
        if (is_extreme_value(c->operands[element.sources[i].input].dtype, element.sources[i].bits)) {
            self->rank = HARM_EXTREME;
        }
    }
}

/* Shrinking takes away any layout that a finding does not need. A sum needs its broadcast, so there the key decides. */
static fault_sign sign_of(const op_case *c, const char *kind, const char *detail, bool shrunk) {
    if (g_strv_contains((const char *[]){"needs-strides", "needs-broadcast", "needs-far-offsets", NULL}, detail)) {
        return SIGN_LAYOUT;
    }
    /* A formula's row seldom keeps its sums when it is cut, so an error of arithmetic often seems to need its size. */
    if (g_str_equal(detail, "needs-size") && op_triage_of(c->op)->keyed_by_miss && !c->op->element_wise) {
        return SIGN_UNEXPLAINED;
    }
    if (g_str_equal(kind, "wrong-value")) {
        return g_str_equal(detail, "needs-size")                                     ? SIGN_EXTENT
               : g_str_has_prefix(detail, "needs-") || op_has_mistake(c->op, detail) ? SIGN_OWN
                                                                                     : SIGN_UNEXPLAINED;
    }
    unsigned layouts = 1U << LAYOUT_STRIDED | 1U << LAYOUT_OFFSET | 1U << LAYOUT_BROADCAST;
    if (shrunk && case_broken_rule(c) == NULL && (case_layout_classes(c) & layouts) != 0) {
        return SIGN_LAYOUT;
    }
    return g_str_has_suffix(kind, "-outside") || g_str_equal(kind, "unwritten") ? SIGN_EXTENT : SIGN_OWN;
}

/* A fault whose saved case merely loses a zero's sign is no convention, for it does worse on other inputs. */
static bool is_convention(const key_record *found, const char *detail) {
    const char *allowance = allowance_in_message(found->message);
    const op_descriptor *op = op_find(found->op, NULL);
    bool other_mistake = op != NULL && op_has_mistake(op, detail) && convention_bit(detail) == 0;
    return allowance != NULL && !(g_str_equal(allowance, "zero-sign-lost") && other_mistake);
}

harm harm_assess(const char *folder, const key_record *found) {
    g_autofree char *detail = key_detail(found->key);
    harm result = {is_convention(found, detail) ? HARM_CONVENTION : kind_of(found)->rank, .error = 2};
    g_autofree char *path = store_case_path(folder, found->key);
    g_auto(op_case) c = {0};
    g_autoptr(json_t) about = NULL;
    if (result.rank == HARM_CONVENTION || !case_file_read(path, INT64_MAX, &c, &about, NULL)) {
        return result;
    }
    const json_t *saved = json_object_get(about, "finding");
    bool shrunk = json_member_is_true(saved, "shrunk");
    result.also = shrunk ? json_incref(json_object_get(saved, "also")) : NULL;
    result.sign = sign_of(&c, found->kind, detail, shrunk);
    if (result.rank == HARM_ORDINARY && (case_work(&c) >= giant_work || g_str_equal(detail, "needs-far-offsets") ||
                                         g_str_equal(detail, "special-values"))) {
        result.rank = HARM_EXTREME;
    } else if (g_str_equal(found->kind, "wrong-value")) {
        assess_wrong_value(&result, &c, saved, !g_str_has_prefix(detail, "needs-"));
    }
    return result;
}

void harm_release(harm *self) {
    g_clear_pointer(&self->also, json_decref);
}

int harm_compare(const harm *a, const harm *b) {
    return a->rank != b->rank ? (int)a->rank - (int)b->rank : (a->error < b->error) - (a->error > b->error);
}

bool harm_same_fault(const key_record *a, const harm *of_a, const key_record *b, const harm *of_b) {
    bool comparable = a->op == b->op && g_strcmp0(strchr(a->key, '@'), strchr(b->key, '@')) == 0 &&
                      of_a->rank != HARM_CONVENTION && of_b->rank != HARM_CONVENTION;
    return comparable && (json_array_has_text(of_a->also, b->key) || json_array_has_text(of_b->also, a->key) ||
                          (of_a->sign == of_b->sign && of_a->sign != SIGN_OWN));
}

const char *harm_name(harm_class rank) {
    return (const char *[]){"memory", "ordinary", "extreme", "convention"}[rank];
}

const char *harm_words(harm_class rank) {
    return (const char *[]){"memory fault or crash", "wrong on ordinary inputs", "wrong on extreme inputs",
                            "convention"}[rank];
}

char *finding_sentence(const key_record *found, harm_class rank) {
    g_autofree char *message = replace_matches(found->message, " \\(0x[0-9a-f]+\\)|\\.?\\n(?s:.*)|\\.$", 0, "");
    return g_strdup_printf("%s %s: %s.", found->op,
                           rank == HARM_CONVENTION ? "follows another convention" : kind_of(found)->deed, message);
}
