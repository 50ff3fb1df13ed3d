/* Finds out which engines and targets work on this machine, by starting them. */
#ifndef OPFUZZ_CLI_HEALTH_CHECKS_H
#define OPFUZZ_CLI_HEALTH_CHECKS_H

#include "harness/base/json.h"
#include "harness/case/settings.h"

/* An array of {"name", "ok", "needed", "detail", "remedy"}. What is needed is libFuzzer, and what the targets of
 * `settings` rest on. */
json_t *doctor_examine(const check_settings *settings);

#endif
