/* Finds opfuzz's own files. A build folder and an installed prefix are laid out alike, and either may be moved. */
#ifndef OPFUZZ_BASE_INSTALLATION_H
#define OPFUZZ_BASE_INSTALLATION_H

#include <glib.h>

/* The absolute path of, say, "libexec/opfuzz-worker", "include" or "share/opfuzz/corpora/seeds". Free it. */
char *installation_path(const char *relative);

/* The text of such a file. Free it. */
char *installation_read(const char *relative, GError **error);

/* The path of "clang", "llvm-cov" and their like, in the release of LLVM that built the workers. Free it. */
char *installation_llvm_tool(const char *name);

#endif
