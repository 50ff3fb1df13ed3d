/* Compiles a source plug-in with coverage and sanitizers. */
#ifndef OPFUZZ_TARGETS_PLUGIN_BUILD_H
#define OPFUZZ_TARGETS_PLUGIN_BUILD_H

#include "harness/case/settings.h"

/* Each engine needs its own instrumentation. libFuzzer's build also serves for replay. The build for tracing reports
 * its comparisons, and nothing else. */
typedef enum { BUILD_FOR_LIBFUZZER, BUILD_FOR_AFL, BUILD_FOR_TRACING } plugin_flavour;

/* Builds every source plug-in of `settings` into `folder`, and points its `path` there. A failure carries the
 * compiler's own message. */
bool plugin_build_all(check_settings *settings, plugin_flavour flavour, const char *folder, GError **error);

#endif
