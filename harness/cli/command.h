/* The commands. Each has a file of its own here, and a line in commands.inc. Only this folder prints or exits. */
#ifndef OPFUZZ_CLI_COMMAND_H
#define OPFUZZ_CLI_COMMAND_H

#include "harness/cli/arguments.h"

enum { COMMAND_MAX_GROUPS = 6 };

typedef struct {
    const char *name;
    const char *operands; /* as the usage line shows them: a word for each, "PATH..." for many, "[PATH...]" for any */
    const char *summary;
    const char *example;
    const option_spec *options[COMMAND_MAX_GROUPS + 1];
    bool keeps_what_it_reads; /* no file that it reads may be one of its outputs */
    /* An error that it sets is printed for it, and raises the exit status to the error's own. */
    exit_status (*run)(arguments *given, GError **error);
} command;

#define OPFUZZ_COMMAND(name) extern const command name##_command;
#include "harness/cli/commands.inc"
#undef OPFUZZ_COMMAND

#endif
