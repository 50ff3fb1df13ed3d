#include "harness/run/session/session.h"

#include "harness/base/process/scratch.h"
#include "harness/case/circumstances.h"
#include "harness/run/session/worker.h"
#include "harness/targets/npu/device_lock.h"
#include "harness/targets/plugin_build.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct session {
    check_settings settings;
    target_summary summaries[CHECK_MAX_TARGETS];
    int op_count;   /* when the worker started */
    GArray *builds; /* open descriptors */
    GString *log;
    cutoff stop;
    checker *local; /* one of these two */
    session_worker *worker;
    session *for_races; /* made when a case first asks for ThreadSanitizer */
};

static bool needs_worker(const check_settings *settings) {
    bool needed = false;
    for (int i = 0; i < settings->target_count; i++) {
        needed = needed || (settings->targets[i].kind != TARGET_ORACLE && settings->targets[i].kind != TARGET_RECORDED);
    }
    return needed;
}

/* A build is kept by its descriptor alone, so that nothing is left on disk however the run ends. */
static bool hold_build(session *self, target_spec *spec, GError **error) {
    int descriptor = open(spec->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return fail(error, STATUS_CANNOT_RUN, "%s: the compiler left no library: %s", spec->name, g_strerror(errno));
    }
    g_array_append_val(self->builds, descriptor);
    g_snprintf(spec->path, sizeof spec->path, "/proc/%d/fd/%d", getpid(), descriptor);
    return true;
}

static bool build_plugins(session *self, GError **error) {
    g_autoptr(scratch_folder) folder = scratch_folder_create(error);
    if (folder == NULL) {
        return false;
    }
    bool built = plugin_build_all(&self->settings, BUILD_FOR_LIBFUZZER, scratch_folder_path(folder), error);
    for (int i = 0; built && i < self->settings.target_count; i++) {
        target_spec *spec = &self->settings.targets[i];
        built = spec->kind != TARGET_SOURCE || hold_build(self, spec, error);
    }
    return built;
}

/* Has the targets look for the operators that were registered since they loaded. */
static bool refresh_targets(session *self, GError **error) {
    if (self->worker == NULL || self->op_count == op_count()) {
        return true;
    }
    session_worker_stop(self->worker);
    bool started = session_worker_start(self->worker, self->summaries, error);
    self->op_count = started ? op_count() : 0;
    return started;
}

static bool load_targets(session *self, GError **error) {
    const check_settings *settings = &self->settings;
    if (needs_worker(settings)) {
        self->worker = session_worker_create(settings);
        return refresh_targets(self, error);
    }
    self->local = checker_create(settings, NULL, error);
    if (self->local != NULL) {
        summarize_targets(self->local, settings->target_count, self->summaries);
    }
    return self->local != NULL;
}

session *session_create(const check_settings *settings, GError **error) {
    if (!npu_claim_device(settings, error)) {
        return NULL;
    }
    g_autoptr(session) self = g_new0(session, 1);
    self->settings = *settings;
    self->builds = g_array_new(FALSE, FALSE, sizeof(int));
    self->log = g_string_new("");
    bool built = !has_target_kind(settings, TARGET_SOURCE) || build_plugins(self, error);
    return built && load_targets(self, error) ? g_steal_pointer(&self) : NULL;
}

void session_destroy(session *self) {
    if (self == NULL) {
        return;
    }
    g_clear_pointer(&self->worker, session_worker_destroy);
    session_destroy(self->for_races);
    g_clear_pointer(&self->local, checker_destroy);
    for (guint i = 0; i < self->builds->len; i++) {
        close(g_array_index(self->builds, int, i));
    }
    g_array_unref(self->builds);
    g_string_free(self->log, TRUE);
    g_free(self);
}

const check_settings *session_settings(const session *self) {
    return &self->settings;
}

op_set session_target_ops(const session *self, int index) {
    return self->summaries[index].ops;
}

const char *session_target_build(const session *self, int index) {
    return self->summaries[index].build;
}

/* A death takes the other targets' verdicts with it, so they are asked again without the one that died. */
static bool check_in_worker(session *self, const op_case *c, check_request request, verdict *result, op_case *record,
                            GError **error) {
    uint32_t everyone = (UINT32_C(1) << self->settings.target_count) - 1;
    g_autofree verdict *part = g_new(verdict, 1);
    bool died = true;
    verdict_clear(result);
    while (died && (everyone & ~request.skip_targets) != 0) {
        /* A sequence starts from a fresh process, and leaves its state to no other case. */
        if (c->around.earlier != NULL) {
            session_suspend(self);
        }
        bool checked = session_worker_check(self->worker, c, &request, part, record, self->log, &died, error);
        if (c->around.earlier != NULL) {
            session_suspend(self);
        }
        if (!checked) {
            return false;
        }
        verdict_merge(result, part);
        request.skip_targets |= part->fatal_targets;
    }
    if (died && record != NULL) {
        case_copy_call(record, c);
    }
    return true;
}

/* Wrong values that the last call also gives without the earlier ones are an ordinary fault, with an ordinary key. */
static bool recheck_alone(session *self, const op_case *c, check_request request, verdict *result, GError **error) {
    g_auto(op_case) alone = {0};
    case_copy(&alone, c);
    calls_set(&alone.around.earlier, NULL);
    g_autofree verdict *own = g_new(verdict, 1);
    for (int index = 0; index < self->settings.target_count; index++) {
        const finding *found = verdict_find_of_target(result, index, finding_is_of_values);
        request.skip_targets = ~(UINT32_C(1) << index);
        if (found != NULL && !check_in_worker(self, &alone, request, own, NULL, error)) {
            return false;
        }
        if (found != NULL && verdict_find_of_target(own, index, finding_is_of_values) != NULL) {
            result->findings[found - result->findings] = result->findings[--result->finding_count];
            verdict_merge(result, own);
        }
    }
    return true;
}

/* Cases that ask for ThreadSanitizer go to a second session, with its own builds and worker. */
static session *session_for(session *self, const op_case *c, GError **error) {
    if (!c->around.thread_sanitizer || self->settings.thread_sanitizer ||
        !has_target_kind(&self->settings, TARGET_SOURCE)) {
        return self;
    }
    if (self->for_races == NULL) {
        g_autofree check_settings *settings = g_memdup2(&self->settings, sizeof self->settings);
        settings->thread_sanitizer = true;
        self->for_races = session_create(settings, error);
    }
    if (self->for_races != NULL) {
        self->for_races->settings.timeout = self->settings.timeout;
        session_set_cutoff(self->for_races, self->stop);
    }
    return self->for_races;
}

static bool check_until_failure(session *self, const op_case *c, check_request request, verdict *result,
                                op_case *record, GError **error) {
    int tries = 0;
    do {
        g_string_truncate(self->log, 0);
        if (!check_in_worker(self, c, request, result, record, error)) {
            return false;
        }
    } while (result->outcome == OUTCOME_PASS && ++tries < c->around.tries);
    return c->around.earlier == NULL || recheck_alone(self, c, request, result, error);
}

bool session_check(session *self, const op_case *c, const check_request *request, verdict *result, op_case *record,
                   GError **error) {
    check_request asked = request != NULL ? *request : (check_request){0};
    g_string_truncate(self->log, 0);
    if (self->local != NULL) {
        return checker_check(self->local, c, &asked, result, record, error);
    }
    session *chosen = session_for(self, c, error);
    bool has_other_calls = c->around.earlier != NULL || c->around.concurrent != NULL;
    if (chosen == NULL || ((has_other_calls || c->op->number >= chosen->op_count) && !refresh_targets(chosen, error))) {
        return false;
    }
    bool checked = check_until_failure(chosen, c, asked, result, record, error);
    if (chosen != self) {
        g_string_assign(self->log, chosen->log->str);
    }
    return checked;
}

void session_set_timeout(session *self, double seconds) {
    self->settings.timeout = seconds;
}

void session_set_cutoff(session *self, cutoff stop) {
    self->stop = stop;
    if (self->worker != NULL) {
        session_worker_set_cutoff(self->worker, stop);
    }
}

cutoff session_cutoff(const session *self) {
    return self->stop;
}

void session_suspend(session *self) {
    if (self->worker != NULL) {
        session_worker_stop(self->worker);
    }
    if (self->for_races != NULL) {
        session_suspend(self->for_races);
    }
}

void session_renew(session *self) {
    if (!has_external_target(&self->settings)) {
        session_suspend(self);
    }
}

const char *session_log(const session *self) {
    return self->log->str;
}
