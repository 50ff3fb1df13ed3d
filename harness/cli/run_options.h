/* What `fuzz` and `campaign` take alike. */
#ifndef OPFUZZ_CLI_RUN_OPTIONS_H
#define OPFUZZ_CLI_RUN_OPTIONS_H

#include "harness/cli/arguments.h"
#include "harness/run/fuzz/fuzz.h"

/* --runs, --seed, --shard, --seeds, --max-elements, --known, --require, --json, --junit */
extern const option_spec run_options[];

/* Reads those, --time, --out and the search options into `settings`, which holds the defaults of the last two. */
bool read_run_settings(const arguments *given, const check_settings *checks, fuzz_settings *settings, GError **error);

/* Leaves both alone without --shard. */
bool read_shard(const arguments *given, int64_t *shard, int64_t *count, GError **error);

/* Leaves `engine` alone without --engine. It fails for an engine that is not installed. */
bool read_engine(const arguments *given, engine_kind *engine, GError **error);

/* From now on Ctrl-C and SIGTERM only set the flag that it returns. */
const atomic_bool *catch_signals(void);

#endif
