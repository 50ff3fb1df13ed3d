/* What a run is to check, and whether it did. */
#include "harness/case/prototype.h"
#include "harness/run/findings/unchecked.h"
#include "harness/run/fuzz/fuzz.h"
#include "harness/search/op_search.h"

#include <inttypes.h>

/* About how many times more an element costs there than in the built-in kernels. */
enum { SOURCE_SLOWNESS = 3, PYTHON_SLOWNESS = 20, NPU_SLOWNESS = 10 };

static bool fit_to_targets(const session *checking, bool ops_named, search_settings *search, GError **error) {
    const check_settings *settings = session_settings(checking);
    op_set offered = {0};
    for (int i = 0; i < settings->target_count; i++) {
        offered = op_set_union(offered, session_target_ops(checking, i));
    }
    g_autofree char *lacking = op_set_format(op_set_without(search->ops, offered));
    g_autofree char *present = op_set_format(offered);
    search->ops = op_set_common(search->ops, offered);
    if (lacking[0] != '\0' && (ops_named || op_set_size(search->ops) == 0)) {
        g_autofree char *prototypes =
            has_target_kind(settings, TARGET_SOURCE) || has_target_kind(settings, TARGET_SHARED_OBJECT)
                ? op_formula_prototypes(true)
                : g_strdup("");
        return fail(error, STATUS_CANNOT_RUN, "%s has no %s; it has %s%s%s",
                    settings->target_count == 1 ? settings->targets[0].name : "the set of targets", lacking, present,
                    prototypes[0] != '\0' ? ". The expected prototype is:" : "", prototypes);
    }
    return true;
}

static bool check_no_target_is_idle(const session *checking, op_set searched, GError **error) {
    const check_settings *settings = session_settings(checking);
    for (int i = 0; i < settings->target_count; i++) {
        if (op_set_size(op_set_common(session_target_ops(checking, i), searched)) == 0) {
            g_autofree char *wanted = op_set_format(searched);
            return fail(error, STATUS_CANNOT_RUN, "%s has none of the operators to search: %s",
                        settings->targets[i].name, wanted);
        }
    }
    return true;
}

bool fuzz_fit_search(const session *checking, bool ops_named, search_settings *search, GError **error) {
    const check_settings *settings = session_settings(checking);
    if (has_target_kind(settings, TARGET_RECORDED)) {
        return fail(
            error, STATUS_BAD_INPUT,
            "--target recorded cannot be fuzzed, since it only holds old answers; `opfuzz replay` judges those");
    }
    if (has_external_target(settings)) {
        search->slowness = has_target_kind(settings, TARGET_NPU) ? NPU_SLOWNESS : PYTHON_SLOWNESS;
    } else if (has_target_kind(settings, TARGET_SOURCE)) {
        search->slowness = SOURCE_SLOWNESS;
    }
    if (!fit_to_targets(checking, ops_named, search, error)) {
        return false;
    }
    op_set possible = search_possible_ops(search);
    g_autofree char *impossible = op_set_format(op_set_without(search->ops, possible));
    search->ops = possible;
    if (impossible[0] != '\0' && (ops_named || op_set_size(search->ops) == 0)) {
        return fail(error, STATUS_CANNOT_RUN,
                    search->domain.attr_count + search->domain.range_count > 0
                        ? "--attr, --range and --dtype together leave no valid call of %s to check"
                        : "--dtype leaves no call of %s to check; `opfuzz ops` lists the dtypes",
                    impossible);
    }
    return check_no_target_is_idle(checking, search->ops, error);
}

static void describe_shortfall(GString *text, const op_descriptor *op, const op_counts *totals, const char *name) {
    g_string_append_printf(text, "\n  %s on %s: %" PRId64 " cases", op->name, name, totals->cases);
    for (int i = 0; i < SKIP_REASONS && totals->skips[i].count > 0; i++) {
        g_string_append_printf(text, "; %" PRId64 " skipped: %s", totals->skips[i].count, totals->skips[i].reason);
    }
    if (totals->open > 0) {
        g_string_append_printf(text, "; %" PRId64 " elements open, for which anything passes", totals->open);
    }
    if (totals->invalid > 0) {
        g_string_append_printf(text, "; %" PRId64 " invalid calls", totals->invalid);
    }
    if (totals->failed > 0) {
        g_string_append_printf(text, "; %" PRId64 " failed before they could be judged", totals->failed);
    }
}

bool fuzz_checked_everything(const session *checking, const fuzz_settings *run, const fuzz_summary *summary,
                             const json_t *counts, GError **error) {
    const check_settings *settings = session_settings(checking);
    g_autoptr(GString) text = g_string_new("");
    bool tried = false;
    for (const op_descriptor *op = NULL; op_set_next(run->search.ops, &op);) {
        const op_counts *totals = &summary->ops[op->number].totals;
        for (int i = 0; i < settings->target_count; i++) {
            if (op_set_has(session_target_ops(checking, i), op) && totals->judged[i] == 0) {
                describe_shortfall(text, op, totals, settings->targets[i].name);
                tried = tried || totals->skipped > 0 || totals->elements > 0;
            }
        }
    }
    if (text->len == 0 && !summary->interrupted && op_set_size(summary->unanswered) > 0) {
        g_autofree char *ops = op_set_format(summary->unanswered);
        return fail(error, STATUS_CANNOT_RUN,
                    "a call of %s had not answered when the time was up, and may hang. Give the run more --time, or a "
                    "shorter --timeout",
                    ops);
    }
    return text->len == 0 ? !run->require || unchecked_require_none(counts, error)
                          : fail(error, STATUS_CANNOT_RUN, "no output element was judged for%s\n%s", text->str,
                                 tried ? "Fit the search to what the target takes with --dtype, --layout contiguous "
                                         "and --no-broadcast, "
                                         "or leave the operator out with --op."
                                       : "Give the run more --time or --runs.");
}

static bool dtype_was_judged(const mode_counts *modes, int place) {
    bool judged = modes->dtypes[place].elements > 0;
    for (int first = 0; first < DTYPE_COUNT; first++) {
        const dtype_counts *row = &modes->dtypes[first];
        for (int slot = 1; slot < CASE_MAX_OPERANDS; slot++) {
            judged = judged || (row->elements > 0 && row->operand_dtypes[slot][place] > 0);
        }
    }
    return judged;
}

json_t *fuzz_dtypes_checked(const search_settings *search, const fuzz_summary *summary) {
    json_t *checked = json_object();
    for (int place = 0; place < DTYPE_COUNT; place++) {
        bool judged = false;
        for (int op = 0; op < op_count(); op++) {
            judged = judged || dtype_was_judged(&summary->ops[op].modes, place);
        }
        if ((search->dtypes & DTYPE_BIT(dtype_table[place].dtype)) != 0) {
            json_object_set_new(checked, dtype_table[place].name, json_boolean(judged));
        }
    }
    return checked;
}

/* The object in which a class says, by the first input's dtype, whether it was checked. */
static json_t *class_entry(json_t *checked, const char *aspect, const char *name) {
    json_t *classes = json_object_get(checked, aspect);
    if (json_object_get(classes, name) == NULL) {
        json_object_set_new(classes, name, json_object());
    }
    return json_object_get(classes, name);
}

static json_t *size_entry(json_t *checked, int size) {
    int64_t least = size_class_starts[size];
    g_autofree char *name = size == 0 ? g_strdup("1")
                            : size == SIZE_COUNT - 1
                                ? g_strdup_printf("%" PRId64 " or more", least)
                                : g_strdup_printf("%" PRId64 " to %" PRId64, least, size_class_starts[size + 1] - 1);
    return class_entry(checked, "sizes", name);
}

static void enter_classes(json_t *checked, const op_descriptor *op, int place, const case_classes *sent,
                          const case_classes *done) {
    const char *dtype = dtype_table[place].name;
    for (int bit = 0; bit < DTYPE_COUNT; bit++) {
        if (sent->sizes >> bit & 1) {
            json_object_set_new(size_entry(checked, bit), dtype, json_boolean(done->sizes >> bit & 1));
        }
        if (sent->layouts >> bit & 1) {
            json_object_set_new(class_entry(checked, "layouts", layout_class_name((layout_class)bit)), dtype,
                                json_boolean(done->layouts >> bit & 1));
        }
        for (int slot = 1; slot < op->operand_count; slot++) {
            if ((sent->operand_dtypes[slot] >> bit & 1) && op_search_of(op)->own_dtypes[slot] != 0) {
                g_autofree char *name = g_strdup_printf("%s %s", op->operands[slot].name, dtype_table[bit].name);
                json_object_set_new(class_entry(checked, "operands", name), dtype,
                                    json_boolean(done->operand_dtypes[slot] >> bit & 1));
            }
        }
    }
}

/* An integer has too many values to list, so only those count that --attr names, and the axes nearest each end. */
static void enter_attr_values(json_t *checked, const call_domain *domain, const op_descriptor *op, int place,
                              const case_classes *sent, const case_classes *done) {
    for (int attr = 0; attr < op->attr_count; attr++) {
        const attr_spec *spec = &op->attrs[attr];
        bool limited = domain_attr_values(domain, spec, (attr_value[DOMAIN_MAX_VALUES]){0}) >= 0;
        for (int bit = 0; spec->type != ATTR_REAL && bit < MODE_VALUES - 1; bit++) {
            int value = bit + MODE_LEAST_VALUE;
            const char *choice = attr_holds(spec, value) ? attr_choice_name(spec, value) : NULL;
            bool named = limited && domain_has_attr_value(domain, spec, (attr_value){.integer = value});
            bool was_sent = sent->attrs[attr] >> bit & 1;
            if (named || (was_sent && (choice != NULL || (spec->is_axis && value >= -2 && value <= 1)))) {
                g_autofree char *name = choice != NULL ? g_strdup_printf("%s=%s", spec->name, choice)
                                                       : g_strdup_printf("%s=%d", spec->name, value);
                json_t *entry = class_entry(checked, "attrs", name);
                if (was_sent) {
                    json_object_set_new(entry, dtype_table[place].name, json_boolean(done->attrs[attr] >> bit & 1));
                }
            }
        }
    }
}

/* What every target that has the operator was checked on. */
static case_classes checked_on_all(const session *checking, const op_descriptor *op, const dtype_counts *row) {
    case_classes common = row->sent;
    for (int i = 0; i < session_settings(checking)->target_count; i++) {
        if (op_set_has(session_target_ops(checking, i), op)) {
            common.sizes &= row->checked[i].sizes;
            common.layouts &= row->checked[i].layouts;
            for (int slot = 0; slot < CASE_MAX_OPERANDS; slot++) {
                common.operand_dtypes[slot] &= row->checked[i].operand_dtypes[slot];
            }
            for (int attr = 0; attr < CALL_MAX_ATTRS; attr++) {
                common.attrs[attr] &= row->checked[i].attrs[attr];
            }
        }
    }
    return common;
}

json_t *fuzz_classes_checked(const session *checking, const search_settings *search, const op_descriptor *op,
                             const mode_counts *modes) {
    json_t *checked = json_pack("{s{} s{} s{} s{} s{}}", "dtypes", "sizes", "layouts", "operands", "attrs");
    unsigned sizes_sent = 0;
    for (int place = 0; place < DTYPE_COUNT; place++) {
        const dtype_counts *row = &modes->dtypes[place];
        case_classes done = checked_on_all(checking, op, row);
        if ((op_search_dtypes(op, 0, search) & DTYPE_BIT(dtype_table[place].dtype)) != 0) {
            json_object_set_new(json_object_get(checked, "dtypes"), dtype_table[place].name,
                                json_boolean(done.sizes != 0));
            enter_classes(checked, op, place, &row->sent, &done);
            enter_attr_values(checked, &search->domain, op, place, &row->sent, &done);
            sizes_sent |= row->sent.sizes;
        }
    }
    /* These are in reach of the options, so they are listed even if the run was too short to send one. */
    for (int size = 0; size < SIZE_COUNT; size++) {
        if (sizes_sent >> size == 0 &&
            (search->max_elements == 0 || 2 * size_class_starts[size] <= search->max_elements)) {
            size_entry(checked, size);
        }
    }
    if (!search->contiguous_only) {
        class_entry(checked, "layouts", layout_class_name(LAYOUT_STRIDED));
    }
    if (!search->no_broadcast && op_search_of(op)->broadcasts) {
        class_entry(checked, "layouts", layout_class_name(LAYOUT_BROADCAST));
    }
    return checked;
}
