#include "harness/base/installation.h"

char *installation_path(const char *relative) {
    /* Every program of ours lies one folder below the prefix. */
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(program, "..", "..", relative, NULL);
    return g_canonicalize_filename(path, NULL);
}

char *installation_read(const char *relative, GError **error) {
    g_autofree char *path = installation_path(relative);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, error);
    return text;
}

char *installation_llvm_tool(const char *name) {
    return g_build_filename(OPFUZZ_LLVM_FOLDER, name, NULL);
}
