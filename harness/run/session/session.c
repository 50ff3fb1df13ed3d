#include "harness/run/session/session.h"

#include "harness/base/process/scratch.h"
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
    checker *local; /* one of these two */
    session_worker *worker;
};

static int count_targets(const check_settings *settings, target_kind kind) {
    int count = 0;
    for (int i = 0; i < settings->target_count; i++) {
        count += settings->targets[i].kind == kind;
    }
    return count;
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

bool session_refresh(session *self, GError **error) {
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
    if (count_targets(settings, TARGET_ORACLE) + count_targets(settings, TARGET_RECORDED) < settings->target_count) {
        self->worker = session_worker_create(settings);
        return session_refresh(self, error);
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
    bool built = count_targets(settings, TARGET_SOURCE) == 0 || build_plugins(self, error);
    return built && load_targets(self, error) ? g_steal_pointer(&self) : NULL;
}

void session_destroy(session *self) {
    if (self == NULL) {
        return;
    }
    g_clear_pointer(&self->worker, session_worker_destroy);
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
        if (!session_worker_check(self->worker, c, &request, part, record, self->log, &died, error)) {
            return false;
        }
        verdict_merge(result, part);
        request.skip_targets |= part->fatal_targets;
    }
    if (died && record != NULL) {
        case_copy(record, c);
        case_drop_recordings(record);
    }
    return true;
}

bool session_check(session *self, const op_case *c, const check_request *request, verdict *result, op_case *record,
                   GError **error) {
    check_request asked = request != NULL ? *request : (check_request){0};
    g_string_truncate(self->log, 0);
    if (c->op->number >= self->op_count && !session_refresh(self, error)) {
        return false;
    }
    return self->local != NULL ? checker_check(self->local, c, &asked, result, record, error)
                               : check_in_worker(self, c, asked, result, record, error);
}

void session_set_timeout(session *self, double seconds) {
    self->settings.timeout = seconds;
}

void session_interrupt(session *self, bool on) {
    if (self->worker != NULL) {
        session_worker_interrupt(self->worker, on);
    }
}

void session_suspend(session *self) {
    if (self->worker != NULL) {
        session_worker_stop(self->worker);
    }
}

const char *session_log(const session *self) {
    return self->log->str;
}
