/* One thing that a target did wrong on one case. It holds no pointers, so it passes between processes as bytes. */
#ifndef OPFUZZ_CASE_FINDING_H
#define OPFUZZ_CASE_FINDING_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    KIND_WRONG_VALUE,
    KIND_UNWRITTEN,
    KIND_WRONG_SHAPE, /* a target that returns its outputs gave another shape or dtype */
    KIND_NONDETERMINISTIC,
    KIND_READ_OUTSIDE,
    KIND_WRITE_OUTSIDE,
    KIND_WRITE_GAP,
    KIND_WRITE_INPUT,
    KIND_REFUSED_VALID,
    KIND_ACCEPTED_INVALID,
    KIND_WROTE_ON_REFUSAL,
    KIND_WRONG_STATUS, /* a built-in kernel refused with the wrong code */
    KIND_CRASH,
    KIND_UNDEFINED_BEHAVIOUR,
    KIND_HANG,
    KIND_LEAK,
    KIND_OUT_OF_MEMORY,
    KIND_EXCEPTION,
    KIND_DEVICE_FAULT,
    KIND_DATA_RACE,
    KIND_BROKEN_RULE, /* of the hardware, as the Ascend C model reports it */
    KIND_COUNT
} finding_kind;

/* How a wrong value misses the right one. */
typedef enum {
    MISS_NEAR,       /* finite, and within a few steps */
    MISS_FAR,        /* finite */
    MISS_ZERO_SIGN,  /* the other zero */
    MISS_NON_FINITE, /* one of the two is NaN or infinite */
    MISS_COUNT
} miss_class;

enum { FINDING_KEY_SIZE = 160, FINDING_DETAIL_SIZE = 96, FINDING_MESSAGE_SIZE = 1024, FINDING_SAMPLES = 4 };

typedef struct {
    int64_t index;
    uint64_t got;
    uint64_t wanted;
} finding_sample;

typedef struct {
    char key[FINDING_KEY_SIZE]; /* safe as a file name; the same for the same cause in every run */
    finding_kind kind;
    int target;       /* its position in the settings */
    char variant[24]; /* of the target, or "" */
    int slot;         /* the tensor, or -1 */
    int64_t index;    /* row-major; for a stray access, elements from the tensor's first */
    int64_t count;    /* elements that failed alike */
    /* For KIND_WRONG_VALUE: the oracle's rule, the miss, and the first, the last and some elements between. */
    int rule;
    miss_class miss;
    int sample_count;
    finding_sample samples[FINDING_SAMPLES];
    /* For the other kinds, what tells one cause from another: a function, a broken rule, a status. No addresses. */
    char detail[FINDING_DETAIL_SIZE];
    char message[FINDING_MESSAGE_SIZE]; /* names the tensor and index; a target's own text may be any bytes */
} finding;

/* Lower case with hyphens, as keys and JSON have it. */
const char *finding_kind_name(finding_kind kind);
const char *miss_class_name(miss_class miss);

/* Whether it is about the values in the outputs: wrong, unwritten or nondeterministic. */
bool finding_is_of_values(const finding *found);
bool finding_is_nondeterminism(const finding *found);

/* Whether it points at an output element, which is wrong or unwritten. */
bool finding_is_of_element(const finding *found);

/* Starts a finding with no tensor, key or detail. */
void finding_init(finding *found, finding_kind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
