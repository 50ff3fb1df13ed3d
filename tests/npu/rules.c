/* Settings, the log of calls, the stages of a process, and handles. */
#include "tests/npu/standin.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const char *kind;
    void *contents;
} object;

static process_stage current_stage = STAGE_COLD;
static pid_t loading_thread;
static char message_text[512];
static bool has_message;
static GHashTable *objects;
static uintptr_t last_handle;

__attribute__((constructor)) static void load(void) {
    loading_thread = gettid();
    objects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

const char *standin_setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value != NULL ? value : otherwise;
}

int64_t standin_number(const char *name, const char *otherwise) {
    return g_ascii_strtoll(standin_setting(name, otherwise), NULL, 10);
}

bool standin_has_defect(const char *name) {
    g_auto(GStrv) names = g_strsplit(standin_setting("STANDIN_DEFECTS", ""), ",", -1);
    return g_strv_contains((const char *const *)names, name);
}

const char *standin_soc(void) {
    return standin_setting("STANDIN_SOC", "Ascend950PR_9599");
}

bool standin_is_950(void) {
    return g_str_has_prefix(standin_soc(), "Ascend950");
}

void standin_note(const char *format, ...) {
    const char *path = getenv("STANDIN_CALL_LOG");
    FILE *call_log = path != NULL ? fopen(path, "ae") : NULL;
    if (call_log != NULL) {
        va_list values;
        va_start(values, format);
        g_autofree char *line = g_strdup_vprintf(format, values);
        va_end(values);
        fprintf(call_log, "%d %s\n", getpid(), line);
        fclose(call_log);
    }
}

void standin_abort(const char *broken_rule) {
    standin_note("violation %s", broken_rule);
    fprintf(stderr, "stand-in: a rule was broken: %s\n", broken_rule);
    abort();
}

void standin_expect(process_stage stage) {
    standin_rule(gettid() == loading_thread, "stay on one thread, and do not fork");
    standin_rule(current_stage != STAGE_FAULTED, "after a fault the process must end");
    standin_rule(current_stage == stage, "initialise, set the device, work, reset the device, finalise");
}

void standin_advance(process_stage stage) {
    current_stage = stage;
}

int standin_refuse(int status, const char *message) {
    g_snprintf(message_text, sizeof message_text, "EZ9999: %s\n", message);
    has_message = true;
    return status;
}

const char *standin_take_message(void) {
    bool had_message = has_message;
    has_message = false;
    return had_message ? message_text : NULL;
}

void *standin_create(const char *kind, const void *contents, size_t size) {
    standin_expect(STAGE_DEVICE_SET);
    void *handle = GSIZE_TO_POINTER(++last_handle);
    object made = {kind, g_memdup2(contents, size)};
    g_hash_table_insert(objects, handle, g_memdup2(&made, sizeof made));
    return handle;
}

bool standin_is_alive(const void *handle) {
    return g_hash_table_contains(objects, handle);
}

void *standin_object(const char *kind, const void *handle) {
    standin_expect(STAGE_DEVICE_SET);
    const object *found = g_hash_table_lookup(objects, handle);
    standin_rule(found != NULL && g_str_equal(found->kind, kind), "a handle must be alive, and of the right kind");
    return found->contents;
}

void standin_destroy(const char *kind, const void *handle) {
    g_free(standin_object(kind, handle));
    g_hash_table_remove(objects, handle);
}

int standin_object_count(void) {
    return (int)g_hash_table_size(objects);
}
