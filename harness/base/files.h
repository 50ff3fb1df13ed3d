/* Whole files and folders. */
#ifndef OPFUZZ_BASE_FILES_H
#define OPFUZZ_BASE_FILES_H

#include "harness/base/error.h"

/* A user's text file, without its byte-order mark. Failing to read it is bad input. Free it. */
char *file_read_text(const char *path, size_t *length, GError **error);

/* Writes all or nothing, durably, and makes the folders above it. It replaces only what overwrite.h allows. A length of
 * -1 means a string. */
bool file_write(const char *path, const void *bytes, gssize length, GError **error);

/* Makes a folder and those above it. */
bool folder_make(const char *path, GError **error);

/* Renames a file or folder, and makes the folders above its new place. */
bool folder_move(const char *from, const char *to, GError **error);

/* Copies a file into a folder, unless that has one of its name. Without `durable` it is not synced. */
bool file_copy(const char *from, const char *to_folder, bool durable, GError **error);

/* Copies the files of a folder to a new one, all or nothing, by way of the folder `draft`. */
bool folder_copy(const char *from, const char *to, const char *draft, GError **error);

/* The names in a folder, sorted, in an array that frees them. A missing folder has none. */
GPtrArray *folder_list(const char *path);

/* The same for `folder`/`below`, as paths, and without the hidden ones. */
GPtrArray *folder_paths(const char *folder, const char *below);

/* Whether a file or folder of this name is in it. */
bool folder_has(const char *folder, const char *name);

/* The SHA-1 of a file in hexadecimal, or NULL if it cannot be read. Free it. */
char *file_hash(const char *path);

/* Removes a file, or a folder and all in it. Links are not followed. */
void folder_remove(const char *path);

#endif
