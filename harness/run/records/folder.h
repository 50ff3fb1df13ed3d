/* A campaign's folder: its lock, its format version, its damaged files and its size. docs/campaigns.md has the layout.
 */
#ifndef OPFUZZ_RUN_RECORDS_FOLDER_H
#define OPFUZZ_RUN_RECORDS_FOLDER_H

#include "harness/base/json.h"

enum { CAMPAIGN_VERSION = 1 };

typedef struct {
    char *path;
    int lock;
    json_t *notes; /* sentences for the summary: what was set aside or left out */
} campaign_folder;

/* Makes it if need be, and holds it against other campaigns and merges until it is closed or the process dies.
 * A folder of other files is bad input, and stays untouched. */
campaign_folder *campaign_folder_open(const char *path, GError **error);

/* For a plain fuzzing run: if the folder is a campaign's, keeps campaigns and merges out, or fails if one is in it. */
campaign_folder *campaign_folder_visit(const char *path, GError **error);

void campaign_folder_close(campaign_folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(campaign_folder, campaign_folder_close)

/* Fails for a folder that a later version wrote. */
bool campaign_check_version(const char *path, GError **error);

void campaign_note(campaign_folder *folder, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Moves a file or folder to damaged/, and notes why. */
bool campaign_set_aside(campaign_folder *folder, const char *path, const char *cause, GError **error);

/* Sets aside every record, case and corpus entry that cannot be read. A finding keeps whichever case is whole. */
bool campaign_repair(campaign_folder *folder, GError **error);

/* Deletes engine inputs, largest first, until the folder fits. It deletes nothing else. */
void campaign_fit_disk(campaign_folder *folder, int64_t limit);

/* The folders that hold cases of a key, in an array that frees them: findings/KEY first, then those it superseded. */
GPtrArray *finding_places(const char *folder, const char *key);

#endif
