#include "harness/run/fuzz/run_file.h"

#include "harness/case/allowances.h"
#include "harness/judge/key.h"
#include "harness/run/findings/store.h"
#include "harness/run/findings/unchecked.h"
#include "harness/run/fuzz/giants.h"

#include <inttypes.h>
#include <math.h>

static void set_count(json_t *object, const char *name, int64_t count) {
    json_object_set_new(object, name, json_integer(count));
}

/* JSON has no infinity. */
static void set_real(json_t *object, const char *name, double value) {
    json_object_set_new(object, name, json_real(isfinite(value) ? value : G_MAXDOUBLE));
}

/* Every choice is listed, so that those never exercised show; of an integer, only the values that were sent. */
static json_t *attr_to_json(const attr_spec *spec, const int64_t *counts) {
    json_t *values = json_object();
    for (int place = 0; place < MODE_VALUES; place++) {
        bool other = place == MODE_VALUES - 1;
        const char *choice = other || !attr_holds(spec, place + MODE_LEAST_VALUE)
                                 ? NULL
                                 : attr_choice_name(spec, place + MODE_LEAST_VALUE);
        g_autofree char *number = g_strdup_printf("%d", place + MODE_LEAST_VALUE);
        if (choice != NULL || counts[place] > 0) {
            set_count(values, choice != NULL ? choice : (other ? "other" : number), counts[place]);
        }
    }
    return values;
}

static json_t *operand_to_json(const int64_t *counts) {
    json_t *dtypes = json_object();
    for (int place = 0; place <= DTYPE_COUNT; place++) {
        if (counts[place] > 0) {
            set_count(dtypes, place == MODE_ABSENT ? "absent" : dtype_table[place].name, counts[place]);
        }
    }
    return dtypes;
}

static json_t *dtype_to_json(const op_descriptor *op, const dtype_counts *row) {
    json_t *layouts = json_object();
    for (layout_class kind = 0; kind < LAYOUT_COUNT; kind++) {
        if (kind != LAYOUT_IN_PLACE || row->layouts[kind] > 0) { /* few runs ask for it */
            set_count(layouts, layout_class_name(kind), row->layouts[kind]);
        }
    }
    json_t *operands = json_object();
    for (int slot = 1; slot < op->operand_count; slot++) {
        json_object_set_new(operands, op->operands[slot].name, operand_to_json(row->operand_dtypes[slot]));
    }
    json_t *attrs = json_object();
    for (int i = 0; i < op->attr_count; i++) {
        if (op->attrs[i].type != ATTR_REAL) {
            json_object_set_new(attrs, op->attrs[i].name, attr_to_json(&op->attrs[i], row->attrs[i]));
        }
    }
    json_t *object = json_pack("{so so so}", "layouts", layouts, "operands", operands, "attrs", attrs);
    set_count(object, "cases", row->cases);
    set_count(object, "elements", row->elements);
    set_real(object, "worst_ulps", row->worst_ulps);
    return object;
}

static void set_widths(json_t *object, const op_counts *totals) {
    json_t *widths = json_object();
    for (int i = 0; i < WIDTH_CLASSES; i++) {
        int64_t least = (INT64_C(1) << 2 * i) / 4;
        g_autofree char *name = i < WIDTH_CLASSES - 1
                                    ? g_strdup_printf("%" PRId64 " to %" PRId64, least, INT64_C(1) << 2 * i)
                                    : g_strdup_printf("%" PRId64 " or more", least);
        if (totals->widths[i] > 0) {
            set_count(widths, name, totals->widths[i]);
        }
    }
    json_object_set_new(object, "widths", widths);
}

static void set_totals(json_t *object, const op_counts *totals, int target_count) {
    json_t *skips = json_object();
    for (int i = 0; i < SKIP_REASONS && totals->skips[i].count > 0; i++) {
        g_autofree char *reason = g_utf8_make_valid(totals->skips[i].reason, -1);
        set_count(skips, reason, totals->skips[i].count);
    }
    json_t *by_target = json_array();
    for (int i = 0; i < target_count; i++) {
        json_array_append_new(by_target, json_integer(totals->judged[i]));
    }
    json_object_set_new(object, "skips", skips);
    json_object_set_new(object, "elements_by_target", by_target);
    for (const count_field *field = count_fields; field->name != NULL; field++) {
        set_count(object, field->name, G_STRUCT_MEMBER(int64_t, totals, field->offset));
    }
    set_real(object, "worst_ulps", totals->worst_ulps);
    set_real(object, "worst_margin", totals->worst_margin);
    set_widths(object, totals);
}

json_t *op_summary_to_json(const op_descriptor *op, const op_summary *row, int target_count) {
    json_t *dtypes = json_object();
    for (int place = 0; place < DTYPE_COUNT; place++) {
        if ((op->dtypes & DTYPE_BIT(dtype_table[place].dtype)) != 0) {
            json_object_set_new(dtypes, dtype_table[place].name, dtype_to_json(op, &row->modes.dtypes[place]));
        }
    }
    json_t *object = json_pack("{so}", "dtypes", dtypes);
    set_totals(object, &row->totals, target_count);
    set_count(object, "features", row->features);
    set_count(object, "edges", row->edges);
    set_count(object, "new_entries", row->new_entries);
    return object;
}

static json_t *giants_to_json(const GArray *giants) {
    json_t *list = json_array();
    for (guint i = 0; i < giants->len; i++) {
        const giant_outcome *giant = &g_array_index(giants, giant_outcome, i);
        bool ran = giant->status == GIANT_PASSED || giant->status == GIANT_FAILED;
        json_array_append_new(list,
                              json_pack("{ss ss ss ss sI sI}", "op", giant->op->name, "purpose", giant->purpose,
                                        "outcome", giant_status_name(giant->status), "checked", ran ? "whole" : "not",
                                        "bytes", (json_int_t)giant->bytes, "elements", (json_int_t)giant->elements));
    }
    return list;
}

static json_t *findings_to_json(const GArray *findings) {
    json_t *list = json_array();
    for (guint i = 0; i < findings->len; i++) {
        const fuzz_finding *entry = &g_array_index(findings, fuzz_finding, i);
        json_array_append_new(list, json_pack("{so ss ss so sb so* sb so sf sI}", "key", json_text(entry->found.key),
                                              "op", entry->op->name, "kind", finding_kind_name(entry->found.kind),
                                              "case", json_text(entry->path), "known", entry->known != NULL,
                                              "known_reason", entry->known != NULL ? json_text(entry->known) : NULL,
                                              "repeats", entry->repeats, "message", json_text(entry->found.message),
                                              "seconds", entry->seconds, "cases", (json_int_t)entry->cases));
    }
    return list;
}

static json_t *options_to_json(const check_settings *checks, const fuzz_settings *settings) {
    const search_settings *search = &settings->search;
    json_t *dtypes = json_array();
    for (int place = 0; place < DTYPE_COUNT; place++) {
        if ((search->dtypes & DTYPE_BIT(dtype_table[place].dtype)) != 0) {
            json_array_append_new(dtypes, json_string(dtype_table[place].name));
        }
    }
    g_autofree char *accuracy = accuracy_format(&checks->rules);
    g_autofree char *allowances = allowances_format(&checks->rules);
    g_autofree char *checking = settings_format_options(checks);
    return json_pack("{so ss ss sb so ss sb sb sb sb sb sf sI sI sI}", "checking", json_text(checking), "accuracy",
                     accuracy, "allow", allowances, "flush_subnormals", checks->rules.flush_subnormals, "dtypes",
                     dtypes, "layout", search->contiguous_only ? "contiguous" : "any", "broadcast",
                     !search->no_broadcast, "invalid", search->invalid, "feedback", !search->no_feedback, "giant",
                     settings->giant, "stop_on_finding", settings->stop_on_finding, "time", settings->seconds, "runs",
                     (json_int_t)settings->runs, "memory", (json_int_t)checks->memory_limit, "max_elements",
                     (json_int_t)search->max_elements);
}

static json_t *engines_to_json(const fuzz_settings *settings, const fuzz_summary *summary) {
    json_t *engines = json_object();
    for (engine_kind engine = 0; engine < ENGINE_COUNT; engine++) {
        if (settings->jobs[engine] > 0) {
            json_object_set_new(engines, engine_name(engine),
                                json_pack("{si sI}", "jobs", settings->jobs[engine], "mutations",
                                          (json_int_t)summary->mutations[engine]));
        }
    }
    return engines;
}

json_t *run_to_json(const session *checking, const fuzz_settings *settings, const fuzz_summary *summary) {
    const check_settings *checks = session_settings(checking);
    g_autoptr(GPtrArray) unseen = settings->known != NULL ? known_list_unseen(settings->known) : NULL;
    json_t *ops = json_object();
    for (const op_descriptor *op = NULL; op_set_next(settings->search.ops, &op);) {
        const op_summary *row = &summary->ops[op->number];
        json_t *counts = op_summary_to_json(op, row, checks->target_count);
        json_object_set_new(counts, "checked", fuzz_classes_checked(checking, &settings->search, op, &row->modes));
        json_object_set_new(ops, op->name, counts);
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *ended = g_date_time_format(now, "%FT%TZ");
    json_t *shard = settings->shard_count == 0 ? json_null()
                                               : json_pack("{sI sI}", "index", (json_int_t)settings->shard, "count",
                                                           (json_int_t)settings->shard_count);
    op_counts totals = fuzz_summary_totals(summary);
    json_t *document = json_pack("{sf sb so so so so sI sI sI sI}", "seconds", summary->seconds, "interrupted",
                                 summary->interrupted, "findings", findings_to_json(summary->findings), "known_unseen",
                                 json_texts(unseen), "giants", giants_to_json(summary->giants), "dtypes_checked",
                                 fuzz_dtypes_checked(&settings->search, summary), "cases", totals.cases, "elements",
                                 totals.elements, "skipped", totals.skipped, "seed", settings->seed);
    json_object_update_new(document,
                           json_pack("{si ss si ss so so so so so sI}", "opfuzz_run", RUN_FILE_VERSION, "version",
                                     OPFUZZ_VERSION, "key_version", KEY_VERSION, "ended", ended, "targets",
                                     targets_to_json(checking), "options", options_to_json(checks, settings), "engines",
                                     engines_to_json(settings, summary), "shard", shard, "ops", ops, "corpus_entries",
                                     (json_int_t)summary->corpus_entries));
    json_object_set_new(document, "unchecked", unchecked_to_json(document));
    return document;
}
