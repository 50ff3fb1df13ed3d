/* Reads the sanitizer's report in a dead worker's log. */
#ifndef OPFUZZ_RUN_SESSION_SANITIZER_REPORT_H
#define OPFUZZ_RUN_SESSION_SANITIZER_REPORT_H

#include "harness/case/settings.h"

typedef enum { ACCESS_UNKNOWN, ACCESS_READ, ACCESS_WRITE } access_kind;

/* What the log does not say is "" or 0. */
typedef struct {
    char type[64];      /* the sanitizer's word: "SIGSEGV", "heap-buffer-overflow", "signed-integer-overflow" */
    bool undefined;     /* it came from UndefinedBehaviorSanitizer */
    bool race;          /* ThreadSanitizer saw one; `words` then tell of the other access */
    char words[320];    /* the text of that, of a failed assertion, or of an exception */
    char exception[64]; /* the type of one that nothing caught */
    char rule[32];      /* the one that the Ascend C model says was broken; `words` has its text */
    access_kind access;
    uintptr_t address;
    uintptr_t size;
    char function[64]; /* the innermost of the target's own, without parameters or a compiler's suffix */
    char place[320];   /* " in FUNCTION at FILE:LINE" */
} sanitizer_report;

/* `log` comes from symbolizer_annotate. */
void sanitizer_report_read(sanitizer_report *report, const char *log, const target_spec *blamed);

#endif
