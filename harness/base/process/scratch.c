#include "harness/base/process/scratch.h"

#include "harness/base/files.h"
#include "harness/base/process/process.h"

struct scratch_folder {
    char *path;
    cleanup_process remover;
};

/* Its pause lets our other children die first, as they may still be writing there. */
static bool start_remover(scratch_folder *self, GError **error) {
    g_autofree char *path = g_canonicalize_filename(self->path, NULL);
    return cleanup_process_start(&self->remover, "sleep 1; rm -rf -- \"$0\"", path, NULL, error);
}

scratch_folder *scratch_folder_create(GError **error) {
    g_autoptr(scratch_folder) self = g_new0(scratch_folder, 1);
    self->path = g_dir_make_tmp("opfuzz-XXXXXX", error);
    return self->path != NULL && start_remover(self, error) ? g_steal_pointer(&self) : NULL;
}

void scratch_folder_destroy(scratch_folder *self) {
    if (self->path != NULL) {
        folder_remove(self->path);
    }
    cleanup_process_stop(&self->remover);
    g_free(self->path);
    g_free(self);
}

const char *scratch_folder_path(const scratch_folder *self) {
    return self->path;
}
