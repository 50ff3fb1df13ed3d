#include "harness/run/sweep/sweep.h"

#include "harness/case/allowances.h"
#include "harness/case/op_sources.h"
#include "harness/run/findings/store.h"
#include "harness/run/sweep/piece.h"

#include <math.h>

/* Each such call costs a new worker, so a target that fails on most inputs would take hours to show nothing more. */
enum { MOST_UNANSWERED = 1000, TICK_MICROSECONDS = 20000 };
static const double shrink_seconds = 10;

typedef struct {
    const sweep_settings *settings;
    sweep_journal *journal;
    atomic_bool stopping;
    atomic_int running;
    atomic_int unanswered;

    GMutex lock; /* over the journal, the folder and what follows */
    int64_t next;
    int64_t done;
    GHashTable *saved_keys;
    GError *error;
} sweep;

typedef struct {
    sweep *shared;
    piece_checker checker;
    GThread *thread;
} sweep_job;

json_t *sweep_subject(const session *checking, const op_case *call, const sweep_space *space) {
    const check_settings *settings = session_settings(checking);
    g_autofree char *label = settings_target_label(settings, 0);
    g_autofree char *accuracy = accuracy_format(&settings->rules);
    g_autofree char *allowed = allowances_format(&settings->rules);
    json_t *attrs = json_object();
    for (int i = 0; i < call->op->attr_count; i++) {
        const attr_spec *spec = &call->op->attrs[i];
        const char *word = attr_choice_name(spec, call->attrs[i].integer);
        json_object_set_new(attrs, spec->name,
                            word != NULL              ? json_text(word)
                            : spec->type == ATTR_REAL ? json_sprintf("%.9g", call->attrs[i].real)
                                                      : json_integer(call->attrs[i].integer));
    }
    return json_pack("{ss so* ss so ss ss so so}", "op", call->op->name, "formula", op_describe_formula(call->op),
                     "target", label, "build", json_text(session_target_build(checking, 0)), "accuracy", accuracy,
                     "allow", allowed, "attrs", attrs, "inputs", space_to_json(space, call->op));
}

static bool save_finding(void *context, session *checking, const op_case *c, const verdict *result,
                         const finding *found, GError **error) {
    sweep *self = context;
    const char *folder = self->settings->folder;
    g_autofree char *log = g_strdup(session_log(checking));
    g_autofree char *superseded = NULL;
    g_mutex_lock(&self->lock);
    bool is_new = g_hash_table_add(self->saved_keys, g_strdup(found->key));
    bool saved = !is_new || (store_supersede(folder, found->key, &superseded, error) &&
                             store_save(folder, session_settings(checking), c, result, found, log, error));
    if (is_new) {
        g_autofree char *sentence = g_strconcat("found ", found->key, NULL);
        self->settings->notice(sentence);
    }
    g_mutex_unlock(&self->lock);
    return saved && (!is_new || store_shrink(folder, found->key, checking, shrink_seconds, error));
}

/* Stores what the job has just checked, if anything, and gives it a piece to do, or -1. */
static int64_t exchange_pieces(sweep *self, json_t *checked, GError *failure) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_autoptr(GError) cause = failure;
    self->done += checked != NULL && journal_add(self->journal, checked, &cause);
    if (cause != NULL && !self->stopping) {
        self->error = g_steal_pointer(&cause);
        self->stopping = true;
    }
    while (self->next < self->journal->piece_count && self->journal->pieces[self->next] != NULL) {
        self->next += self->settings->shard_count;
    }
    int64_t number = self->next;
    self->next += self->settings->shard_count;
    return number < self->journal->piece_count && !self->stopping && self->unanswered < MOST_UNANSWERED ? number : -1;
}

static void *work(void *context) {
    sweep_job *job = context;
    for (int64_t number = exchange_pieces(job->shared, NULL, NULL); number >= 0;) {
        GError *failure = NULL;
        g_autoptr(json_t) piece = piece_check(&job->checker, number, &failure);
        number = exchange_pieces(job->shared, piece, failure);
    }
    job->shared->running--;
    return NULL;
}

static void count_pieces(const sweep_journal *journal, const sweep_settings *settings, int64_t *done, int64_t *total) {
    *done = *total = 0;
    for (int64_t number = settings->shard; number < journal->piece_count; number += settings->shard_count) {
        *done += journal->pieces[number] != NULL;
        *total += 1;
    }
}

bool sweep_is_finished(const sweep_journal *journal, const sweep_settings *settings) {
    int64_t done = 0;
    int64_t total = 0;
    count_pieces(journal, settings, &done, &total);
    return done == total;
}

static void note_saved_keys(sweep *self) {
    for (int64_t number = 0; number < self->journal->piece_count; number++) {
        const json_t *failures = json_object_get(self->journal->pieces[number], "failures");
        for (size_t i = 0; i < json_array_size(failures); i++) {
            g_hash_table_add(self->saved_keys, g_strdup(json_member_text(json_array_get(failures, i), "key")));
        }
    }
}

static void supervise(sweep *self, sweep_job *jobs) {
    const sweep_settings *settings = self->settings;
    int64_t earlier = 0;
    int64_t total = 0;
    count_pieces(self->journal, settings, &earlier, &total);
    gint64 start = g_get_monotonic_time();
    cutoff stop =
        cutoff_within((cutoff){.flag = settings->interrupted}, settings->seconds > 0 ? settings->seconds : INFINITY);
    self->done = earlier;
    self->running = settings->jobs;
    for (sweep_job *job = jobs; job < jobs + settings->jobs; job++) {
        session_set_cutoff(job->checker.checking, (cutoff){.flag = &self->stopping});
        job->thread = g_thread_new("sweep", work, job);
    }
    while (self->running > 0) {
        g_usleep(TICK_MICROSECONDS);
        self->stopping |= cutoff_passed(stop);
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
        settings->progress(self->done, earlier, total, seconds_since(start));
    }
    for (sweep_job *job = jobs; job < jobs + settings->jobs; job++) {
        g_thread_join(job->thread);
        session_set_cutoff(job->checker.checking, (cutoff){0});
    }
    if (self->unanswered >= MOST_UNANSWERED) {
        settings->notice("the sweep stops here, since a thousand calls have failed before they could be judged");
    }
}

static bool confirm_worst(sweep *self, piece_checker *first_job, GError **error) {
    json_t *piece = journal_worst_piece(self->journal);
    return piece == NULL || json_object_get(piece, "worst") != NULL ||
           (piece_confirm_worst(first_job, piece, error) && journal_add(self->journal, piece, error));
}

bool sweep_run(session *checking, sweep_journal *journal, const sweep_settings *settings, GError **error) {
    if (sweep_is_finished(journal, settings) &&
        !journal_forget(journal, settings->shard_count, settings->shard, error)) {
        return false;
    }
    g_autoptr(GHashTable) saved_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sweep self = {.settings = settings, .journal = journal, .next = settings->shard, .saved_keys = saved_keys};
    g_autofree sweep_job *jobs = g_new0(sweep_job, settings->jobs);
    note_saved_keys(&self);
    for (int i = 0; self.error == NULL && i < settings->jobs; i++) {
        session *own = i == 0 ? checking : session_create(session_settings(checking), &self.error);
        jobs[i] = (sweep_job){&self, .checker = {&journal->space, own, .unanswered = &self.unanswered,
                                                 .on_finding = save_finding, .context = &self}};
        case_copy(&jobs[i].checker.c, settings->call);
    }
    if (self.error == NULL) {
        supervise(&self, jobs);
    }
    bool well = self.error == NULL && confirm_worst(&self, &jobs[0].checker, &self.error);
    for (int i = 0; i < settings->jobs; i++) {
        session_destroy(i > 0 ? jobs[i].checker.checking : NULL);
        case_release(&jobs[i].checker.c);
    }
    if (!well) {
        g_propagate_error(error, self.error);
    }
    return well;
}
