/* A shared object that exports some of the functions of ops.h: a user's own, or one that plugin_build_all made. */
#ifndef OPFUZZ_TARGETS_PLUGIN_H
#define OPFUZZ_TARGETS_PLUGIN_H

#include "harness/targets/native.h"

/* Loads the file, and gives a target that has no operators yet. */
native_target *plugin_open(const target_spec *spec, void **library, GError **error);

target *plugin_target_create(const target_spec *spec, GError **error);

#endif
