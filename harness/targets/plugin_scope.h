/* Loads a plug-in so that its names mean what they would in the user's own program. */
#ifndef OPFUZZ_TARGETS_PLUGIN_SCOPE_H
#define OPFUZZ_TARGETS_PLUGIN_SCOPE_H

/* As dlopen, of an absolute path. A name is looked for in the plug-in, then among the sanitizers' interceptors, then in
 * the libraries that the plug-in links, and only then in ours. The allocator alone is always ours. */
void *plugin_scope_open(const char *path);

#endif
