/* How much a finding matters, and whether two are symptoms of one fault, as their saved cases show. No target is run.
 */
#ifndef OPFUZZ_REPORT_HARM_H
#define OPFUZZ_REPORT_HARM_H

#include "harness/run/records/record.h"

/* The most harmful first. */
typedef enum { HARM_MEMORY, HARM_ORDINARY, HARM_EXTREME, HARM_CONVENTION } harm_class;

/* Signs that are too general to tell two faults apart, so the findings that share one are taken for one fault. */
typedef enum {
    SIGN_OWN,        /* none of the others: a known mistake, a crash or a broken rule speaks for itself */
    SIGN_LAYOUT,     /* it fails only with strides, an offset or a broadcast */
    SIGN_EXTENT,     /* in a dense tensor, it goes too far or not far enough */
    SIGN_UNEXPLAINED /* a wrong value that no known mistake gives */
} fault_sign;

typedef struct {
    harm_class rank;
    double error; /* of a wrong result, relative to the larger of it and the right one; 2 if it has none */
    fault_sign sign;
    json_t *also; /* the other keys that its shrunk case gave, or NULL */
} harm;

/* From DIR/findings/KEY, or else from the key and its kind alone. */
harm harm_assess(const char *folder, const key_record *found);
void harm_release(harm *self);

/* As strcmp, with the more harmful first. */
int harm_compare(const harm *a, const harm *b);

/* Whether the evidence says that two findings of one target have one cause. */
bool harm_same_fault(const key_record *a, const harm *of_a, const key_record *b, const harm *of_b);

/* One word for JSON, and a phrase for people. */
const char *harm_name(harm_class rank);
const char *harm_words(harm_class rank);

/* What went wrong, as one sentence. Free it. */
char *finding_sentence(const key_record *found, harm_class rank);

#endif
