/* The cause finder. It recomputes wrong values under known mistakes, and runs the target on cases of its own making,
 * at the run's accuracy. Keys take one cause for each element from it, and `explain` all that fit. */
#ifndef OPFUZZ_JUDGE_CAUSES_FINDER_H
#define OPFUZZ_JUDGE_CAUSES_FINDER_H

#include "harness/base/random.h"
#include "harness/judge/causes/model.h"
#include "harness/judge/cut.h"
#include "harness/judge/oracle_query.h"
#include "harness/judge/trial.h"

/* Mistakes are tried on a longer cell only once it has been narrowed, and a larger case is not modelled whole. */
enum { SHORT_CELL = 1 << 8, LARGEST_MODELLED = 1 << 28 };

typedef struct cause_finder {
    const judging_rules *rules;
    oracle_query *query;
    const op_case *c;        /* the failing case */
    mistake_set confirmed;   /* the mistakes that have been found in it; wrong values that they give no longer count */
    const live_target *live; /* in a process that does not hold the target; may be NULL */

    /* The rest is only for a finder with a target. */
    const check_settings *settings;
    call_status *current;
    trial *running;
    trial_plan plan; /* its mismatches are those of the latest run */
    verdict result;
    GError *error;
    op_case probe;       /* a tiny case with the dtypes and attributes of `c` */
    uint64_t probe_hash; /* of the probe without its values, the target and the variant */
    GHashTable *answers; /* of probes, kept for as long as the targets are */
} cause_finder;

cause_finder *finder_create(const check_settings *settings, call_status *current);
void finder_destroy(cause_finder *self);

/* Runs in between go to this plan's target and variant. The end says whether all of them could be made. */
void finder_begin(cause_finder *self, const op_case *c, const trial_plan *plan);
bool finder_end(cause_finder *self, GError **error);

/* Whether the target is a recording, which can be cut into cells but not run on anything new. */
bool finder_has_recording(const cause_finder *self);

/* Whether the target cannot be given new values, for that or because it died of some. */
bool finder_cannot_probe(const cause_finder *self);

/* Runs a case, unless it is invalid or too large. A run that gives no values counts as a skip. `record` may be NULL. */
outcome finder_run(cause_finder *self, const op_case *c, op_case *record);

/* The same, leaving only the mismatches that no confirmed mistake gives. */
outcome finder_run_past_confirmed(cause_finder *self, const op_case *c);

/* Whether a recording has a wrong element. */
bool finder_finds_wrong(cause_finder *self, const op_case *c);

/* Whether two recordings of one call have the very same wrong elements. */
bool finder_errs_alike(cause_finder *self, const op_case *a, const op_case *b);

/* fit.c: whether a known mistake gives a wrong value. */

/* One wrong element, cut out with its cell. It starts as all zeros. */
typedef struct {
    op_case cell; /* with the target's outputs as recordings, where they are known */
    int slot;
    int64_t index; /* in the cell */
    uint64_t got;
    op_case sound[FORMS_MAX]; /* the cell recomputed with no mistake, by form, as far as it has been asked */
} wrong_element;

void wrong_element_set(wrong_element *self, const op_case *c, int slot, int64_t index, uint64_t got);
void wrong_element_release(wrong_element *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wrong_element, wrong_element_release)

/* Whether in some form a mistake gives the element's bits, and just the wrong elements that the cell's recordings have.
 */
bool mistake_fits(cause_finder *self, wrong_element *element, int number);

/* Whether a recording is right in many of the cells where the mistake would show. A match is then chance. */
bool mistake_is_chance(cause_finder *self, int slot, int number);

/* Moves the mismatches of `c` that a choice gives from one array to the other, which may be NULL. With
 * `unless_sound`, those stay that its form gives without the mistakes too. */
void take_modelled(const op_case *c, model_choice choice, bool unless_sound, GArray *from, GArray *to);

/* The same, in every form. */
void take_explained(const cause_finder *self, const op_case *c, mistake_set mistakes, GArray *from, GArray *to);

/* A new array of about 64 of the mismatches, spread evenly. */
GArray *mismatches_poll(const GArray *all);

/* probe.c: whether the target makes a mistake consistently. Probes are the same in every run. */

enum { UNTRIED_SCORE = 1 };

void probe_prepare(cause_finder *self);

/* A search for witnesses: values on which a mistake would show. They are the same in every run. Odd ones come only when
 * plainer ones give too few, so that they set off no other fault. */
typedef struct {
    op_case *call; /* gets each draw */
    const call_domain *domain;
    int64_t draws_a_tier; /* of oddness */
    int enough;           /* with so many tried, it goes on to no odder values */
    int most;
    /* The rest starts as zeros. */
    rng random;
    int draws;
    int tried;  /* the caller counts the witnesses that the target has answered, */
    int missed; /* and those of them on which it did not make the mistake */
} witness_search;

enum { WITNESS_TIERS = 4 };

/* Gives the call its next values. False once the search is over. */
bool witness_draw(witness_search *search);

/* One wrong element matches a mistake by chance. This is 0 unless the target also makes it on most values where it
 * would show, or that cannot be tried. One mistake may imply a narrower one, so the wider scores higher. */
uint32_t probe_score(cause_finder *self, int number);

/* Whether the score is known to be 0. */
bool probe_has_refuted(const cause_finder *self, int number);

/* If the target is wrong on nearly all plain values, the oracle's rules that it then breaks, as bits. Otherwise 0. */
uint32_t probe_gross_rules(cause_finder *self);

/* chance.c: whether a mistake gives a finding only by chance. */

/* Whether an earlier sample of the finding has the same bits. */
bool sample_repeats_a_result(const finding *found, int sample);

/* Makes `result` a copy of the valid call `c`, with what the mistake gives as its recordings. */
typedef void mistaken_model(op_case *result, const op_case *c, const void *context);

/* Whether the finding tells little, and the live target is right on most other values where the mistake would show. */
bool cause_is_refuted(cause_finder *self, const finding *found, mistaken_model *model, const void *context);

/* needs.c: what a fault needs in order to appear. */

/* Cuts down a cell that fails while it goes on failing. Returns whether few elements are left. */
bool narrow_cell(cause_finder *self, op_case *cell);

/* For a case whose wrong element is right when it is cut out alone: the word for what it needs. */
const char *position_need(cause_finder *self);

/* For a case with unwritten elements: the word for what it needs if that is its outputs' strides, or NULL. */
const char *unwritten_need(cause_finder *self);

/* Whether some tensor reaches past 2^31 bytes with few elements. */
bool case_has_far_offsets(const op_case *c);

extern const char needs_size[];

/* wrong_values.c: uses up `mismatches`, and adds to `sorted` one finding for each cause, whose word is its `detail`. */
void sort_wrong_values(cause_finder *finder, GArray *mismatches, const verdict *unkeyed, verdict *sorted);

/* causes.c: all the causes that fit. */

/* With fewer samples than this a match may be chance, so the rest of the case must bear it out. */
enum { CONVINCING_SAMPLES = 3 };

/* Lists a cause once by name, where one that gives the whole case replaces one that does not. Returns the new count. */
int causes_add(likely_cause causes[CAUSES_MAX], int count, likely_cause cause);

#endif
