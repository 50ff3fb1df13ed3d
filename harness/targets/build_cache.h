/* Compiled source plug-ins, kept in $XDG_CACHE_HOME/opfuzz/plugins. Any number of runs may use it at once. The cache is
 * only a short cut, so nothing here fails: what cannot be read or written is compiled anew. */
#ifndef OPFUZZ_TARGETS_BUILD_CACHE_H
#define OPFUZZ_TARGETS_BUILD_CACHE_H

#include "harness/base/error.h"

/* Both are "" if the sources do not preprocess, or the flags link libraries that the command does not name as files. */
typedef struct {
    char content[17]; /* a hash of the code and the flags, wherever the files lie */
    char entry[33];   /* the same with their paths and the compiler */
} build_key;

/* Preprocesses with `command`, which names no output, and hashes the result. So a change in any header shows, and so
 * does a new header that hides another. */
build_key build_key_of(GStrv command, GStrv environment);

/* Copies the entry to `output`. Returns whether there is a whole one. */
bool build_cache_fetch(const build_key *key, const char *output);

/* Keeps a copy of `output`, and drops the least recently used entries beyond 256 MiB. */
void build_cache_store(const build_key *key, const char *output);

#endif
