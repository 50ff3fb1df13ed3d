/* A temporary folder that goes with its owner, even after Ctrl-C or kill -9. */
#ifndef OPFUZZ_BASE_PROCESS_SCRATCH_H
#define OPFUZZ_BASE_PROCESS_SCRATCH_H

#include "harness/base/error.h"

typedef struct scratch_folder scratch_folder;

scratch_folder *scratch_folder_create(GError **error);

/* Removes the folder, and all in it. */
void scratch_folder_destroy(scratch_folder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scratch_folder, scratch_folder_destroy)

const char *scratch_folder_path(const scratch_folder *self);

#endif
