/* What to check and how. It holds no pointers, so a worker receives it as bytes. */
#ifndef OPFUZZ_CASE_SETTINGS_H
#define OPFUZZ_CASE_SETTINGS_H

#include "harness/case/domain.h"
#include "harness/case/verdict.h"

enum { SETTING_TEXT_SIZE = 4096 };

#define DEFAULT_PYTHON "python3"

typedef enum {
    TARGET_BUILTIN,
    TARGET_ORACLE,
    TARGET_RECORDED,
    TARGET_SOURCE, /* .c or .cpp */
    TARGET_SHARED_OBJECT,
    TARGET_SCALAR, /* LIBRARY:SYMBOL */
    TARGET_PYTHON,
    TARGET_TORCH,
    TARGET_NPU,
} target_kind;

typedef struct {
    target_kind kind;
    char name[SETTING_TEXT_SIZE]; /* as the user gave it */
    char path[SETTING_TEXT_SIZE]; /* the absolute file to load; for a source plug-in, its build, once that is made */
    char content[17];             /* a hash of a source plug-in's code and flags, or "" */
} target_spec;

typedef struct {
    int target_count;
    target_spec targets[CHECK_MAX_TARGETS];
    judging_rules rules;
    call_domain domain;    /* a case outside it is skipped */
    bool thread_sanitizer; /* source plug-ins get it in place of AddressSanitizer */
    char cflags[SETTING_TEXT_SIZE];
    char python[SETTING_TEXT_SIZE];
    char device[SETTING_TEXT_SIZE]; /* "" for the target's default */
    char scopes[64];                /* a file with the scopes of known entries, which only grows; or "" */
    double timeout;                 /* seconds for one call; 0 lets the case's size decide */
    int64_t memory_limit;           /* bytes for one case's tensors */
} check_settings;

/* No targets, the default accuracy, and half of the free memory. */
void settings_init(check_settings *settings);

/* Adds a target by the name that --target takes. */
bool settings_add_target(check_settings *settings, const char *name, GError **error);

bool has_target_kind(const check_settings *settings, target_kind kind);

/* Whether targets of this kind come with opfuzz, and so take the `later_values` of attributes unasked. */
static inline bool target_kind_is_current(target_kind kind) {
    return kind == TARGET_BUILTIN || kind == TARGET_ORACLE || kind == TARGET_RECORDED || kind == TARGET_TORCH;
}

/* Whether some target runs in a process of its own: Python or an NPU. */
bool has_external_target(const check_settings *settings);

/* What follows the "@" of a key: the file's base name made safe, and a number if an earlier target has it too. Free it.
 */
char *settings_target_label(const check_settings *settings, int index);

/* Seconds that one call of this case may take. */
double settings_call_limit(const check_settings *settings, const op_case *c);

/* Reads "exact", "fp32", "storage" or "ulp:N" into `rules`. */
bool accuracy_parse(const char *text, judging_rules *rules, GError **error);

/* The inverse. Free it. */
char *accuracy_format(const judging_rules *rules);

/* The options that give these settings again, quoted for a shell, each with a space before it. Free it. */
char *settings_format_options(const check_settings *settings);

#endif
