/* Known lists: findings that are reported as known and do not fail a run. docs/known.md gives the format. */
#ifndef OPFUZZ_RUN_FINDINGS_KNOWN_H
#define OPFUZZ_RUN_FINDINGS_KNOWN_H

#include "harness/case/settings.h"

typedef struct known_list known_list;

/* Joins the files of a NULL-terminated array, which may be NULL or empty. It keeps the entries that are for the targets
 * of `settings`, and gives those settings the entries' scopes, which last as long as the list. Only one that
 * `grows` takes more entries. */
known_list *known_list_create(const char *const *paths, check_settings *settings, bool grows, GError **error);
void known_list_destroy(known_list *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(known_list, known_list_destroy)

/* Adds an entry for a key as this run gives it. Workers that are running see its scope, an array of `condition`. */
bool known_list_add(known_list *list, const char *key, const char *reason, const GArray *scope, GError **error);

/* The reason given for a key, or NULL if it is not listed. Notes that the entry occurred. */
const char *known_list_match(known_list *list, const char *key);

/* The keys that have not occurred, in an array that borrows them. */
GPtrArray *known_list_unseen(const known_list *list);

#endif
