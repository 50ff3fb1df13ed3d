#include "harness/run/extent/known_drafts.h"

#include "harness/base/random.h"
#include "harness/case/circumstances.h"
#include "harness/case/limits.h"
#include "harness/case/scalar.h"
#include "harness/case/validity.h"
#include "harness/case/wire.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/run/extent/probe.h"
#include "harness/run/extent/widening.h"
#include "harness/run/shrink/shrink.h"

/* The search of an operator ends after QUIET_CASES that needed no new entry; a restart of the target, or a large case
 * that fails, counts as many. */
enum { QUIET_CASES = 3000, MOST_CASES = 20 * QUIET_CASES, RESTART_COST = 30, SLOW_RESTART_COST = 600 };
enum { MOST_ENTRIES = 4, MOST_PARENTS = 256, MOST_WAITING = 8, USUAL_WORK = 1 << 12, SHRINK_SECONDS = 10 };

typedef struct {
    const draft_request *request;
    GPtrArray *drafts;
    GHashTable *given_keys;
    GQueue waiting;      /* encoded cases that may need an entry */
    GHashTable *backlog; /* by key, how many were queued since it last got one */
    GPtrArray *parents;  /* encoded cases that fail */
    int64_t largest;     /* the most work of a case that was measured */
    rng random;
    verdict result;
    GError *error;
} drafter;

static void draft_destroy(void *item) {
    g_array_unref(((known_draft *)item)->scope);
    g_free(item);
}

static bool stopped(const drafter *self) {
    return self->error != NULL || *self->request->interrupted;
}

static bool check(drafter *self, const op_case *c) {
    return !stopped(self) && session_check(self->request->checking, c, NULL, &self->result, NULL, &self->error);
}

static void hear(void *context, const op_case *c, const verdict *result) {
    drafter *self = context;
    for (const finding *found = result->findings; found < result->findings + result->finding_count; found++) {
        gsize queued = GPOINTER_TO_SIZE(g_hash_table_lookup(self->backlog, found->key));
        if (known_list_match(self->request->list, found->key) == NULL && queued < MOST_WAITING) {
            g_hash_table_insert(self->backlog, g_strdup(found->key), GSIZE_TO_POINTER(queued + 1));
            g_queue_push_tail(&self->waiting, wire_encode_bytes(c));
        }
    }
}

static void add_parent(drafter *self, const op_case *c) {
    if (self->parents->len == MOST_PARENTS) { /* the later half, so that the first cases stay */
        g_ptr_array_remove_index_fast(self->parents,
                                      (guint)(MOST_PARENTS / 2 + random_below(&self->random, MOST_PARENTS / 2)));
    }
    g_ptr_array_add(self->parents, wire_encode_bytes(c));
}

/* By value, or by place in the dtype's order, which keeps a subnormal or a huge value so. */
static void convert(op_case *c, opfuzz_dtype to, bool by_value) {
    opfuzz_dtype from = c->operands[0].dtype;
    double scale = (double)dtype_describe(to)->largest / (double)dtype_describe(from)->largest;
    for (operand *tensor = c->operands; tensor < c->operands + c->op->operand_count; tensor++) {
        if (tensor->absent || tensor->dtype != from) {
            continue;
        }
        fill list = {0};
        fill_reset(&list, tensor->elements.kind != FILL_NONE ? FILL_CYCLE : FILL_NONE, to,
                   tensor->elements.kind != FILL_NONE ? operand_stored_count(tensor) : 0);
        for (int64_t i = 0; i < list.count; i++) {
            uint64_t bits = fill_element(&tensor->elements, from, i);
            double value = scalar_to_double(from, bits);
            double place = fmin((double)scalar_ordinal(from, bits) * scale, 0x1.fffffffffffffp62);
            fill_set_value(&list, i,
                           by_value || value == 0 || !isfinite(value)
                               ? scalar_from_double(to, value)
                               : scalar_from_ordinal(to, (int64_t)fmax(place, -0x1p63)));
        }
        fill_release(&tensor->elements);
        tensor->elements = list;
        tensor->dtype = to;
    }
}

static void queue_other_dtypes(drafter *self, const op_case *c) {
    g_auto(op_case) other = {0};
    for (int i = 0; i < 2 * DTYPE_COUNT && case_work(c) <= 1 << 20 && case_broken_rule(c) == NULL; i++) {
        case_copy(&other, c);
        convert(&other, dtype_table[i / 2].dtype, i % 2 == 0);
        if (case_check_size(&other, self->request->search.memory_limit, NULL) && case_broken_rule(&other) == NULL &&
            search_admits(&self->request->search, &other)) {
            g_queue_push_tail(&self->waiting, wire_encode_bytes(&other));
        }
    }
}

static bool is_sibling(const known_draft *draft, const char *key, finding_place *place) {
    const condition *dtype = scope_find(draft->scope, ON_DTYPE);
    return g_str_equal(draft->found.key, key) && (dtype == NULL || condition_holds(dtype, place));
}

static void publish(drafter *self, const known_draft *draft) {
    if (self->error == NULL) {
        known_list_add(self->request->list, draft->found.key, draft->found.message, draft->scope, &self->error);
    }
}

/* Returns false if some sample is near no entry. */
static bool widen_entries(drafter *self, const op_case *c, const finding *found, const char *key) {
    g_auto(finding_place) place = {0};
    for (int sample = 0; place_at_sample(&place, c, found, sample); sample++) {
        known_draft *near = NULL;
        for (guint i = 0; near == NULL && i < self->drafts->len; i++) {
            known_draft *draft = self->drafts->pdata[i];
            near =
                is_sibling(draft, key, &place) && (draft->joined || scope_is_near(draft->scope, &place)) ? draft : NULL;
        }
        if (near == NULL) {
            return false;
        }
        scope_widen(near->scope, &place);
        publish(self, near);
    }
    return true;
}

/* A copy of the scope of another symptom that covers the finding, error and all, and so is of the same fault. */
static GArray *shared_scope(const drafter *self, const op_case *c, const finding *found) {
    g_auto(finding_place) place = {0};
    place_at_sample(&place, c, found, 0);
    for (guint i = 0; i < self->drafts->len && is_keyed_by_symptom(c->op, found); i++) {
        const known_draft *draft = self->drafts->pdata[i];
        if (draft->op == c->op && draft->found.target == found->target && is_keyed_by_symptom(c->op, &draft->found) &&
            scope_find(draft->scope, ON_ERROR_ULP) != NULL && scope_holds(draft->scope, &place)) {
            return g_array_copy(draft->scope);
        }
    }
    return NULL;
}

static GArray *measure(drafter *self, const op_case *c, const finding *found, const char *key) {
    extent_probe probe = {.checking = self->request->checking,
                          .search = &self->request->search,
                          .c = c,
                          .found = found,
                          .listener = hear,
                          .context = self};
    self->request->notice(key);
    return extent_measure(&probe, &self->error);
}

static void add_entry(drafter *self, const op_case *c, const finding *found, const char *key) {
    GArray *scope = shared_scope(self, c, found);
    scope = scope != NULL ? scope : measure(self, c, found, key);
    if (scope == NULL) {
        return;
    }
    known_draft *added = g_new(known_draft, 1);
    *added = (known_draft){c->op, *found, !g_hash_table_contains(self->given_keys, key), false, scope};
    g_strlcpy(added->found.key, key, sizeof added->found.key);
    g_auto(finding_place) place = {0};
    place_at_sample(&place, c, found, 0);
    int siblings = 0;
    bool related = false;
    for (guint i = 0; i < self->drafts->len; i++) {
        const known_draft *other = self->drafts->pdata[i];
        siblings += is_sibling(other, key, &place);
        related =
            related || (is_sibling(other, key, &place) && scope_is_a_point(other->scope) && scope_is_a_point(scope));
    }
    for (guint i = self->drafts->len; (related || siblings >= MOST_ENTRIES) && i-- > 0;) {
        if (is_sibling(self->drafts->pdata[i], key, &place)) {
            scope_join(scope, ((known_draft *)self->drafts->pdata[i])->scope);
            g_ptr_array_remove_index(self->drafts, i);
            added->joined = true;
        }
    }
    g_ptr_array_add(self->drafts, added);
    publish(self, added);
    if (siblings == 0 && scope_find(scope, ON_DTYPE) != NULL && self->request->searches) {
        queue_other_dtypes(self, c);
    }
}

/* Covers a finding of the last verdict that is not known. Returns false if there is none. */
static bool cover_finding(drafter *self, const op_case *c) {
    const finding *next = self->result.findings;
    const finding *end = next + self->result.finding_count;
    while (next < end && known_list_match(self->request->list, next->key) != NULL) {
        next++;
    }
    if (next == end) {
        return false;
    }
    /* A large miss shows a fault's extent best, so it is measured before the other symptoms. */
    for (const finding *later = next; later < end; later++) {
        next = later->miss == MISS_FAR && known_list_match(self->request->list, later->key) == NULL ? later : next;
    }
    finding found = *next;
    g_autofree char *key = key_within_scope(found.key);
    g_auto(op_case) small = {0};
    case_copy(&small, c);
    g_hash_table_remove(self->backlog, found.key);
    if (widen_entries(self, c, &found, key)) {
        return true;
    }
    if (extent_can_be_measured(session_settings(self->request->checking), &found)) {
        bool shrunk =
            shrink_case(self->request->checking, &small, &found, SHRINK_SECONDS, &self->error) && check(self, &small);
        if (shrunk && verdict_find(&self->result, found.key) != NULL) {
            found = *verdict_find(&self->result, found.key);
        } else {
            case_copy(&small, c);
        }
        add_parent(self, &small);
        self->largest = MAX(self->largest, case_work(&small));
    }
    if (!stopped(self) && !widen_entries(self, &small, &found, key)) {
        add_entry(self, &small, &found, key);
    }
    return true;
}

/* Returns whether any entry changed. */
static bool cover_waiting(drafter *self) {
    g_auto(op_case) c = {0};
    bool changed = false;
    while (!g_queue_is_empty(&self->waiting)) {
        g_autoptr(GBytes) bytes = g_queue_pop_head(&self->waiting);
        bool decoded = wire_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), INT64_MAX, &c, NULL);
        for (int round = 0; decoded && round < VERDICT_MAX_FINDINGS && check(self, &c) && cover_finding(self, &c);
             round++) {
            changed = true;
        }
    }
    g_hash_table_remove_all(self->backlog);
    return changed;
}

static engine_input draw_parent(drafter *self) {
    engine_input parent = {0};
    parent.bytes =
        g_bytes_get_data(self->parents->pdata[random_below(&self->random, self->parents->len)], &parent.size);
    return parent;
}

static void search_around(drafter *self, const op_descriptor *op) {
    search_settings settings = self->request->search;
    settings.ops = op_set_of(op);
    memset(settings.weights, 0, sizeof settings.weights);
    int64_t usual = MAX(USUAL_WORK, 4 * MIN(self->largest, 1 << 18));
    settings.max_elements = settings.max_elements > 0 ? MIN(settings.max_elements, usual) : usual;
    if (self->parents->len == 0 || op_set_size(search_possible_ops(&settings)) == 0) {
        return;
    }
    mutator *source = mutator_create(&settings);
    g_autofree uint8_t *bytes = g_malloc(WIRE_ENGINE_LIMIT);
    g_auto(op_case) c = {0};
    for (int64_t quiet = 0, total = 0; quiet < QUIET_CASES && total < MOST_CASES && !stopped(self);) {
        engine_input parent = draw_parent(self);
        size_t size =
            mutator_mutate(source, parent, draw_parent(self), random_bits(&self->random), bytes, WIRE_ENGINE_LIMIT);
        bool checked = wire_decode(bytes, size, settings.memory_limit, &c, NULL) && check(self, &c);
        int64_t cost = checked && self->result.fatal_targets != 0 ? RESTART_COST : 1;
        for (int i = 0; checked && i < self->result.finding_count; i++) {
            cost = extent_can_be_measured(session_settings(self->request->checking), &self->result.findings[i])
                       ? cost
                       : SLOW_RESTART_COST;
        }
        if (checked) {
            mutator_learn(source, &c, self->result.outcome == OUTCOME_SKIP);
            hear(self, &c, &self->result);
        }
        if (checked && self->result.outcome == OUTCOME_FAIL && cost < SLOW_RESTART_COST) {
            add_parent(self, &c);
            cost += case_work(&c) / USUAL_WORK;
        }
        total += cost;
        quiet = cover_waiting(self) ? 0 : quiet + cost;
    }
    mutator_destroy(source);
}

GPtrArray *known_drafts_create(const draft_request *request, const GPtrArray *paths, GError **error) {
    g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func(draft_destroy);
    g_autoptr(GHashTable) given_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) backlog = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) parents = calls_create();
    g_autoptr(GPtrArray) failing = calls_create();
    g_autoptr(GPtrArray) ops = g_ptr_array_new(); /* of each failing case */
    drafter self = {
        .request = request, .drafts = drafts, .given_keys = given_keys, .backlog = backlog, .parents = parents};
    g_auto(op_case) c = {0};
    for (guint i = 0; i < paths->len; i++) {
        /* The run has told of any case that cannot be read. */
        bool checked = case_file_read(paths->pdata[i], request->search.memory_limit, &c, NULL, NULL) &&
                       op_set_has(request->search.ops, c.op) && check(&self, &c);
        for (int k = 0; checked && k < self.result.finding_count; k++) {
            if (known_list_match(request->list, self.result.findings[k].key) == NULL) {
                g_hash_table_add(given_keys, key_within_scope(self.result.findings[k].key));
                g_ptr_array_add(failing, wire_encode_bytes(&c));
                g_ptr_array_add(ops, (void *)c.op);
            }
        }
    }
    for (int op = 0; op < op_count(); op++) {
        for (guint i = 0; i < failing->len; i++) {
            if (ops->pdata[i] == op_at(op)) {
                g_queue_push_tail(&self.waiting, g_bytes_ref(failing->pdata[i]));
            }
        }
        if (cover_waiting(&self) && request->searches) {
            search_around(&self, op_at(op));
        }
        g_ptr_array_set_size(parents, 0);
        self.largest = 0;
    }
    if (*request->interrupted) { /* a check that the signal cut short must not cost the entries so far */
        g_clear_error(&self.error);
    }
    if (self.error != NULL) {
        g_propagate_error(error, self.error);
        return NULL;
    }
    return g_steal_pointer(&drafts);
}
