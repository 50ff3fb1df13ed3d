/* One line of a known entry's scope, such as "input y subnormal" or "elements%8 1 to 7". docs/known.md lists them. */
#ifndef OPFUZZ_JUDGE_SCOPES_CONDITION_H
#define OPFUZZ_JUDGE_SCOPES_CONDITION_H

#include "harness/base/error.h"

/* In the order that they are written. */
typedef enum {
    ON_DTYPE,
    ON_ATTR,
    ON_LAYOUT,
    ON_INPUT,
    ON_RANK,
    ON_ELEMENTS,
    ON_ROWS,
    ON_ROW_LENGTH,
    ON_INDEX,
    ON_FROM_END,
    ON_COLUMN,
    ON_FROM_ROW_END,
    ON_ERROR_ULP,
    ON_ERROR_ABS,
    SUBJECT_COUNT
} condition_subject;

enum { CONDITION_MAX_RANGES = 64, CONDITION_MAX_WORDS = 64 };

typedef struct {
    double low;
    double high;
} number_range;

/* It holds where its subject has one of the words, or lies in one of the ranges. Texts are interned. */
typedef struct {
    condition_subject subject;
    const char *name; /* of the input or attribute, or NULL */
    int modulus;      /* that the subject is reduced by, or 0 */
    bool single;      /* its ends are written as float32 */
    bool every;       /* of an input: all the values that feed the element must be listed, and not just one */
    int word_count;
    const char *words[CONDITION_MAX_WORDS];
    int range_count;
    number_range ranges[CONDITION_MAX_RANGES]; /* rising, and apart */
} condition;

/* These return false when there is no room. */
bool condition_add_word(condition *self, const char *word);
bool condition_add_range(condition *self, double low, double high);

bool condition_has_word(const condition *self, const char *word);

/* With `single`, the ends count as the nearest float32, which is how the values of narrower floats are written. */
bool condition_has_number(const condition *self, double value, bool single);

bool condition_parse(const char *line, condition *self, GError **error);

/* Free it. */
char *condition_format(const condition *self);

#endif
