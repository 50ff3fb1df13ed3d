#include "harness/run/findings/replay.h"

#include "harness/base/json.h"
#include "harness/case/allowances.h"
#include "harness/case/op_sources.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/run/findings/store.h"

/* After so many checks in a row could not run, the rest would only fail more slowly. */
enum { MOST_ERRORS_IN_A_ROW = 3 };

struct replay {
    session *checking;
    const check_settings *settings;
    known_list *known;
    op_set ops;
    replay_listener listener;
    void *context;

    json_t *results;
    /* Counts of the stored findings whose target or accuracy differ from this run's. */
    json_t *origins;        /* by those two */
    json_t *repeat_options; /* by all the options that repeat them */
    struct {
        int passed, refused, failed, known, skipped, errors, left_out;
    } counts;
    int unjudged_recordings;
    struct {
        bool skipped, passed, worked; /* in some case; to work is to fail, or to give an element that is judged */
    } targets[CHECK_MAX_TARGETS];
    int64_t open_elements;
    int errors_in_a_row;
    exit_status status;
    verdict latest;
};

replay *replay_create(session *checking, known_list *known, op_set ops, replay_listener listener, void *context) {
    replay *self = g_new(replay, 1);
    *self = (replay){.checking = checking,
                     .settings = session_settings(checking),
                     .known = known,
                     .ops = ops,
                     .listener = listener,
                     .context = context,
                     .results = json_array(),
                     .origins = json_object(),
                     .repeat_options = json_object()};
    return self;
}

void replay_destroy(replay *self) {
    if (self != NULL) {
        json_decref(self->results);
        json_decref(self->origins);
        json_decref(self->repeat_options);
        g_free(self);
    }
}

static json_t *new_result(const char *path, const char *verdict_name, const char *key, const char *reason) {
    return json_pack("{so ss so so sb s[]}", "case", json_text(path), "verdict", verdict_name, "key", json_text(key),
                     "reason", json_text(reason), "known", false, "findings");
}

static void add_result(replay *self, json_t *result) {
    json_array_append_new(self->results, result);
    if (self->listener != NULL) {
        self->listener(self->context, result);
    }
}

static void add_error(replay *self, const char *path, const GError *error) {
    self->counts.errors++;
    self->status = MAX(self->status, error_status(error));
    add_result(self, new_result(path, "error", "", error->message));
}

/* The result names the first finding that is not known, if there is one. */
static json_t *failure_result(replay *self, const char *path, const op_case *c) {
    const verdict *judged = &self->latest;
    const finding *leading = NULL;
    json_t *findings = json_array();
    for (int i = 0; i < judged->finding_count; i++) {
        const finding *found = &judged->findings[i];
        const char *reason = known_list_match(self->known, found->key);
        json_t *record = finding_to_json(self->settings, c, judged, found);
        json_object_set_new(record, "known", json_boolean(reason != NULL));
        if (reason != NULL) {
            json_object_set_new(record, "known_reason", json_text(reason));
        } else if (leading == NULL) {
            leading = found;
        }
        json_array_append_new(findings, record);
    }
    /* A full list may have had no room for one that is not known. */
    bool known = leading == NULL && judged->finding_count < VERDICT_MAX_FINDINGS;
    leading = leading != NULL ? leading : &judged->findings[0];
    json_t *result = new_result(path, "fail", leading->key, leading->message);
    json_object_set_new(result, "known", json_boolean(known));
    json_object_set_new(result, "findings", findings);
    self->counts.known += known;
    self->counts.failed += !known;
    self->status = MAX(self->status, known ? STATUS_CLEAN : STATUS_FINDING);
    return result;
}

static void add_verdict(replay *self, const char *path, const op_case *c, double seconds) {
    const verdict *judged = &self->latest;
    self->counts.passed += judged->outcome == OUTCOME_PASS && judged->valid;
    self->counts.refused += judged->outcome == OUTCOME_PASS && !judged->valid;
    self->counts.skipped += judged->outcome == OUTCOME_SKIP;
    for (int i = 0; i < self->settings->target_count; i++) {
        self->targets[i].skipped |= judged->outcomes[i] == OUTCOME_SKIP;
        self->targets[i].passed |= judged->outcomes[i] == OUTCOME_PASS;
        self->targets[i].worked |= judged->outcomes[i] == OUTCOME_FAIL || judged->judged[i] > 0;
    }
    json_t *result = judged->outcome == OUTCOME_FAIL
                         ? failure_result(self, path, c)
                         : new_result(path, outcome_name(judged->outcome), "", judged->reason);
    const char *log = session_log(self->checking);
    if (judged->outcome == OUTCOME_FAIL || (judged->outcome == OUTCOME_SKIP && log[0] != '\0')) {
        json_object_set_new(result, "log", json_text(log));
    }
    json_object_set_new(result, "op", json_string(c->op->name));
    json_object_set_new(result, "formula", op_describe_formula(c->op));
    json_object_set_new(result, "elements", json_integer(judged->tally.judged));
    json_object_set_new(result, "seconds", json_real(seconds));
    if (judged->tally.judged > 0 && c->op->context != NULL) {
        json_t *widths = json_array();
        for (int i = 0; i < WIDTH_CLASSES; i++) {
            json_array_append_new(widths, json_integer(judged->tally.widths[i]));
        }
        json_object_set_new(result, "widths", widths);
    }
    if (judged->tally.open > 0) {
        json_object_set_new(result, "open", json_integer(judged->tally.open));
        self->open_elements += judged->tally.open;
    }
    if (self->settings->target_count > 1) {
        json_object_set_new(result, "right", targets_with_outcome(self->settings, judged, OUTCOME_PASS));
        json_object_set_new(result, "wrong", targets_with_outcome(self->settings, judged, OUTCOME_FAIL));
        json_object_set_new(result, "skipped", targets_with_outcome(self->settings, judged, OUTCOME_SKIP));
    }
    add_result(self, result);
}

static bool runs_target(const check_settings *settings, const char *name) {
    g_autofree char *wanted = g_path_get_basename(name);
    for (int i = 0; i < settings->target_count; i++) {
        g_autofree char *base = g_path_get_basename(settings->targets[i].name);
        if (g_str_equal(base, wanted)) {
            return true;
        }
    }
    return false;
}

static void note_origin(replay *self, const json_t *record) {
    const char *name = json_member_text(record, "target");
    const char *accuracy = json_member_text(record, "accuracy");
    g_autofree char *ours = accuracy_format(&self->settings->rules);
    const char *allow = json_member_text(record, "allow");
    g_autofree char *allowed = allowances_format(&self->settings->rules);
    bool alike = runs_target(self->settings, name) && g_str_equal(accuracy, ours) && g_str_equal(allow, allowed);
    if (name[0] != '\0' && accuracy[0] != '\0' && !alike) {
        g_autofree char *origin = g_strdup_printf("--target %s --accuracy %s%s%s", name, accuracy,
                                                  allow[0] != '\0' ? " --allow " : "", allow);
        const char *options = json_member_text(record, "options");
        json_member_increment(self->origins, origin);
        json_member_increment(self->repeat_options, options[0] != '\0' ? options : origin);
    }
}

static bool check(replay *self, const op_case *c, GError **error) {
    if (self->errors_in_a_row >= MOST_ERRORS_IN_A_ROW) {
        return fail(error, STATUS_CANNOT_RUN, "not run, after %d cases in a row could not be", MOST_ERRORS_IN_A_ROW);
    }
    bool ran = session_check(self->checking, c, NULL, &self->latest, NULL, error);
    self->errors_in_a_row = ran ? 0 : self->errors_in_a_row + 1;
    return ran;
}

static void replay_file(replay *self, const char *path) {
    g_auto(op_case) c = {0};
    g_autoptr(json_t) about = NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(GTimer) timer = g_timer_new();
    if (!case_file_read(path, self->settings->memory_limit, &c, &about, &error)) {
        add_error(self, path, error);
    } else if (!op_set_has(self->ops, c.op)) {
        self->counts.left_out++;
    } else if (!check(self, &c, &error)) {
        g_prefix_error(&error, "%s: ", path);
        add_error(self, path, error);
    } else {
        const json_t *record = json_object_get(about, "finding");
        note_origin(self, record);
        self->unjudged_recordings +=
            record == NULL && case_has_any_recording(&c) && !runs_target(self->settings, "recorded");
        add_verdict(self, path, &c, g_timer_elapsed(timer, NULL));
    }
}

void replay_path(replay *self, const char *path) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    if (!case_file_list(path, files, &error)) {
        add_error(self, path, error);
    }
    for (guint i = 0; i < files->len; i++) {
        replay_file(self, files->pdata[i]);
    }
}

json_t *replay_document(const replay *self) {
    g_autoptr(GPtrArray) unseen = known_list_unseen(self->known);
    return json_pack("{si sO s{si si si si si si si} si so sO sO so}", "opfuzz", 1, "results", self->results, "counts",
                     "passed", self->counts.passed, "refused", self->counts.refused, "failed", self->counts.failed,
                     "known", self->counts.known, "skipped", self->counts.skipped, "errors", self->counts.errors,
                     "left_out", self->counts.left_out, "unjudged_recordings", self->unjudged_recordings,
                     "known_not_seen", json_texts(unseen), "found_with", self->origins, "repeat_with",
                     self->repeat_options, "targets", targets_to_json(self->checking));
}

exit_status replay_status(const replay *self, GError **error) {
    int judged =
        self->counts.passed + self->counts.refused + self->counts.failed + self->counts.known + self->counts.skipped;
    if (judged == 0 && self->counts.errors == 0) {
        fail(error, STATUS_CANNOT_RUN, "nothing was checked: %s",
             self->counts.left_out > 0 ? "--op left out every case" : "there is no case file or engine input there");
        return STATUS_CANNOT_RUN;
    }
    /* A target that declines everything also refuses invalid calls, so those count only if it skipped nothing. */
    for (int i = 0; i < self->settings->target_count; i++) {
        if (self->targets[i].skipped && !self->targets[i].worked) {
            fail(error, STATUS_CANNOT_RUN, "nothing was checked on %s: it skipped every case%s",
                 self->settings->targets[i].name, self->targets[i].passed ? " that has an output element" : "");
            return STATUS_CANNOT_RUN;
        }
        if (self->open_elements > 0 && !self->targets[i].worked) {
            fail(error, STATUS_CANNOT_RUN,
                 "nothing was checked on %s: every output element is open, so anything passes",
                 self->settings->targets[i].name);
            return STATUS_CANNOT_RUN;
        }
    }
    return self->status;
}
