#include "harness/session/scratch.h"

#include "harness/base/files.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

struct scratch_folder {
    char *path;
    /* The sweeper removes the folder when the lifeline closes, which the system does however we end. */
    pid_t sweeper;
    int lifeline;
};

static void leave_group(G_GNUC_UNUSED void *unused) {
    setpgid(0, 0);
}

/* Its pause lets our other children die first, as they may still be writing there. */
static bool start_sweeper(scratch_folder *self, GError **error) {
    g_autofree char *path = g_canonicalize_filename(self->path, NULL);
    const char *const argv[] = {"/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; sleep 1; rm -rf -- \"$0\"", path,
                                NULL};
    GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    return g_spawn_async_with_pipes_and_fds("/", argv, NULL, flags, leave_group, NULL, -1, -1, -1, NULL, NULL, 0,
                                            &self->sweeper, &self->lifeline, NULL, NULL, error);
}

scratch_folder *scratch_folder_create(GError **error) {
    g_autoptr(scratch_folder) self = g_new0(scratch_folder, 1);
    self->path = g_dir_make_tmp("opfuzz-XXXXXX", error);
    return self->path != NULL && start_sweeper(self, error) ? g_steal_pointer(&self) : NULL;
}

void scratch_folder_destroy(scratch_folder *self) {
    if (self->path != NULL) {
        folder_remove(self->path);
    }
    if (self->sweeper > 0) {
        kill(self->sweeper, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(self->sweeper, NULL, 0));
        close(self->lifeline);
    }
    g_free(self->path);
    g_free(self);
}

const char *scratch_folder_path(const scratch_folder *self) {
    return self->path;
}
