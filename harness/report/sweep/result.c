#include "harness/report/sweep/result.h"

#include "harness/base/names.h"
#include "harness/case/scalar.h"
#include "harness/run/findings/store.h"

/* Past so many ranges of one finding, each further one widens the last. */
enum { MOST_RANGES = 64, SHOWN_RANGES = 6 };

typedef struct {
    input_box box;
    int64_t count;
} failing_range;

static input_box box_around(const sweep_space *space, input_box a, const input_box *b) {
    for (int input = 0; input < space->input_count; input++) {
        a.low[input] = MIN(a.low[input], b->low[input]);
        a.high[input] = MAX(a.high[input], b->high[input]);
    }
    return a;
}

/* Ranges in which every input fails are joined only into another such. Others are joined across a piece's border. */
static bool belong_together(const sweep_space *space, const failing_range *a, const failing_range *b) {
    bool both_full = a->count == box_size(space, &a->box) && b->count == box_size(space, &b->box);
    input_box joined = box_around(space, a->box, &b->box);
    bool near = true;
    for (int input = 0; input < space->input_count; input++) {
        near = near && MAX(a->box.low[input], b->box.low[input]) - MIN(a->box.high[input], b->box.high[input]) <=
                           space->steps[input];
    }
    return both_full ? box_size(space, &joined) == a->count + b->count : near;
}

static void add_range(const sweep_space *space, GArray *ranges, failing_range added) {
    for (guint i = ranges->len; i-- > 0;) {
        failing_range range = g_array_index(ranges, failing_range, i);
        if (ranges->len >= MOST_RANGES || belong_together(space, &range, &added)) {
            g_array_remove_index(ranges, i);
            add_range(space, ranges,
                      (failing_range){box_around(space, range.box, &added.box), range.count + added.count});
            return;
        }
    }
    g_array_append_val(ranges, added);
}

static void add_failures(const sweep_space *space, GTree *by_key, const json_t *failures) {
    for (size_t i = 0; i < json_array_size(failures); i++) {
        const json_t *failure = json_array_get(failures, i);
        const char *key = json_member_text(failure, "key");
        failing_range range = {.count = CLAMP(json_member_integer(failure, "count"), 0, UINT32_MAX)};
        for (int input = 0; input < space->input_count; input++) {
            json_int_t low = json_integer_value(json_array_get(json_object_get(failure, "low"), input));
            json_int_t high = json_integer_value(json_array_get(json_object_get(failure, "high"), input));
            range.box.low[input] = CLAMP(low, space->whole.low[input], space->whole.high[input]);
            range.box.high[input] = CLAMP(high, range.box.low[input], space->whole.high[input]);
        }
        if (g_tree_lookup(by_key, key) == NULL) {
            g_tree_insert(by_key, (char *)key, g_array_new(FALSE, FALSE, sizeof range));
        }
        add_range(space, g_tree_lookup(by_key, key), range);
    }
}

static json_t *describe_corner(const sweep_journal *journal, const int64_t *ordinals) {
    json_t *values = json_object();
    for (int input = 0; input < journal->space.input_count; input++) {
        opfuzz_dtype dtype = journal->space.dtypes[input];
        json_object_set_new(
            values, json_member_text(json_array_get(json_object_get(journal->subject, "inputs"), input), "name"),
            json_string(scalar_format_with_bits(dtype, ordinal_bits(dtype, ordinals[input])).text));
    }
    return values;
}

static json_t *describe_finding(const sweep_journal *journal, const char *folder, const char *key,
                                const GArray *ranges) {
    json_t *list = json_array();
    json_int_t total = 0;
    for (guint i = 0; i < ranges->len; i++) {
        const failing_range *range = &g_array_index(ranges, failing_range, i);
        total += range->count;
        json_array_append_new(list, json_pack("{so so sI sI}", "from", describe_corner(journal, range->box.low), "to",
                                              describe_corner(journal, range->box.high), "inputs",
                                              (json_int_t)box_size(&journal->space, &range->box), "failing",
                                              (json_int_t)range->count));
    }
    g_autofree char *path = store_case_path(folder, key);
    return json_pack("{ss so sI so}", "key", key, "case", json_text(path), "failing", total, "ranges", list);
}

json_t *sweep_result(const sweep_journal *journal, const char *folder) {
    g_autoptr(GTree) by_key =
        g_tree_new_full((GCompareDataFunc)(void (*)(void))strcmp, NULL, NULL, (GDestroyNotify)g_array_unref);
    json_int_t elements = 0;
    json_int_t open = 0;
    json_int_t misrounded = 0;
    json_int_t unchecked = 0;
    json_t *reasons = json_array();
    for (int64_t number = 0; number < journal->piece_count; number++) {
        const json_t *piece = journal->pieces[number];
        input_box box = space_piece(&journal->space, number);
        elements += (uint32_t)json_member_integer(piece, "elements");
        open += (uint32_t)json_member_integer(piece, "open");
        misrounded += (uint32_t)json_member_integer(piece, "misrounded");
        unchecked +=
            piece != NULL ? (uint32_t)json_member_integer(piece, "unchecked") : box_size(&journal->space, &box);
        if (piece == NULL || json_object_get(piece, "reason") != NULL) {
            json_array_add_text_once(reasons, piece != NULL ? json_member_text(piece, "reason") : "not swept yet");
        }
        add_failures(&journal->space, by_key, json_object_get(piece, "failures"));
    }
    json_t *findings = json_array();
    for (GTreeNode *node = g_tree_node_first(by_key); node != NULL; node = g_tree_node_next(node)) {
        json_array_append_new(findings,
                              describe_finding(journal, folder, g_tree_node_key(node), g_tree_node_value(node)));
    }
    json_t *piece = journal_worst_piece(journal);
    json_t *worst = json_object_get(piece, "worst");
    json_t *result =
        json_pack("{sI sI sI sI so sb sf sO? so? so}", "combinations",
                  (json_int_t)box_size(&journal->space, &journal->space.whole), "elements", elements, "open", open,
                  "unchecked", unchecked, "unchecked_because", reasons, "complete", unchecked == 0, "worst_ulps",
                  json_member_number(worst != NULL ? worst : piece, "ulps"), "worst", worst, "correctly_rounded",
                  elements > 0 ? json_real(1 - (double)misrounded / (double)elements) : NULL, "findings", findings);
    json_object_update(result, journal->subject);
    json_object_set_new(result, "inputs",
                        json_pack("{soso}", "from", describe_corner(journal, journal->space.whole.low), "to",
                                  describe_corner(journal, journal->space.whole.high)));
    json_object_set_new(result, "dtype", json_string(dtype_name(journal->space.dtypes[0])));
    return result;
}

/* "x = 1, y from 2 to 3". */
static void append_values(GString *text, json_t *from, const json_t *to) {
    const char *name = NULL;
    json_t *value = NULL;
    const char *comma = "";
    json_object_foreach(from, name, value) {
        bool single = json_equal(value, json_object_get(to, name));
        g_string_append_printf(text, "%s%s %s %s%s%s", comma, name, single ? "=" : "from", json_string_value(value),
                               single ? "" : " to ", single ? "" : json_member_text(to, name));
        comma = ", ";
    }
}

static void append_finding(GString *text, const json_t *found) {
    const json_t *ranges = json_object_get(found, "ranges");
    g_autofree char *path = shell_word(json_member_text(found, "case"));
    g_string_append_printf(text, "FAIL  %s\n", json_member_text(found, "key"));
    for (size_t i = 0; i < MIN(json_array_size(ranges), SHOWN_RANGES); i++) {
        const json_t *range = json_array_get(ranges, i);
        json_int_t failing = json_member_integer(range, "failing");
        json_int_t inputs = json_member_integer(range, "inputs");
        g_string_append(text, "      ");
        append_values(text, json_object_get(range, "from"), json_object_get(range, "to"));
        if (failing == 0) {
            g_string_append(text, ": calls fail, but no one input is to blame");
        } else if (inputs > 1) {
            g_string_append_printf(text, ": %lld of these %lld inputs", failing, inputs);
        }
        g_string_append_c(text, '\n');
    }
    if (json_array_size(ranges) > SHOWN_RANGES) {
        g_string_append_printf(text, "      and %zu more ranges, which sweep.json lists\n",
                               json_array_size(ranges) - SHOWN_RANGES);
    }
    g_string_append_printf(text, "      opfuzz explain %s\n", path);
}

static void append_errors(GString *text, const json_t *result) {
    const json_t *worst = json_object_get(result, "worst");
    g_string_append_printf(text, "The worst finite error is %.5g ulp", json_member_number(result, "worst_ulps"));
    if (json_is_object(worst)) {
        append_values(g_string_append(text, ", at "), json_object_get(worst, "inputs"),
                      json_object_get(worst, "inputs"));
        g_string_append_printf(text, ": %s is %s, and the exact value is %s", json_member_text(worst, "output"),
                               json_member_text(worst, "got"), json_member_text(worst, "exact"));
    }
    /* Rounded down, so that 100% means all. */
    g_string_append_printf(text, ".\n%.4f%% of the results are correctly rounded.\n",
                           floor(1e6 * json_member_number(result, "correctly_rounded")) / 1e4);
}

char *sweep_result_format(const json_t *result) {
    g_autoptr(GString) text = g_string_new(NULL);
    const json_t *findings = json_object_get(result, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        append_finding(text, json_array_get(findings, i));
    }
    if (json_member_integer(result, "elements") > 0) {
        append_errors(text, result);
    }
    if (json_member_integer(result, "open") > 0) {
        g_string_append_printf(text, "%lld results were not judged, because the formula admits anything there.\n",
                               json_member_integer(result, "open"));
    }
    g_string_append_printf(text, "The sweep of %s in %s on %s judged %lld elements, with %zu finding%s. It is ",
                           json_member_text(result, "op"), json_member_text(result, "dtype"),
                           json_member_text(result, "target"), json_member_integer(result, "elements"),
                           json_array_size(findings), json_array_size(findings) == 1 ? "" : "s");
    const json_t *reasons = json_object_get(result, "unchecked_because");
    if (json_member_is_true(result, "complete")) {
        g_string_append(text, "complete");
    } else {
        g_string_append_printf(text, "unfinished: %lld of %lld inputs are unchecked",
                               json_member_integer(result, "unchecked"), json_member_integer(result, "combinations"));
    }
    for (size_t i = 0; i < json_array_size(reasons); i++) {
        g_string_append_printf(text, "; %s", json_element_text(reasons, i));
    }
    return printable_lines(g_string_append(text, ".\n")->str);
}
