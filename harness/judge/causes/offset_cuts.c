#include "harness/judge/causes/misreading.h"

enum { LARGEST_MISWRITTEN = 1 << 20 };

/* An offset that is held in too few bits. */
typedef struct {
    uint32_t slots; /* the tensors whose offsets are cut */
    int bits;       /* 16 or 32 */
    bool in_bytes;  /* the offset counts bytes, and not elements */
    int spared;     /* an axis, counted from the last, whose steps are added in full afterwards; or -1 */
} offset_cut;

static int64_t offset_limit(const offset_cut *cut, opfuzz_dtype dtype) {
    return (INT64_C(1) << cut->bits) / (cut->in_bytes ? dtype_size(dtype) : 1);
}

/* The ways in which the tensors from slot `first` to before `end` are large enough to go wrong. */
static GArray *offset_cuts_of(const op_case *c, int first, int end) {
    GArray *cuts = g_array_new(FALSE, FALSE, sizeof(offset_cut));
    for (int way = 0; way < 4; way++) {
        offset_cut cut = {.bits = way < 2 ? 32 : 16, .in_bytes = way % 2 == 1};
        uint32_t far = 0;
        int rank = 0;
        for (int slot = first; slot < end; slot++) {
            if (operand_span(&c->operands[slot]) > offset_limit(&cut, c->operands[slot].dtype)) {
                far |= 1U << slot;
                rank = MAX(rank, c->operands[slot].rank);
            }
        }
        for (cut.slots = far; cut.slots > 0; cut.slots = (cut.slots - 1) & far) {
            for (cut.spared = -1; cut.spared < (rank > 1 ? rank : 0); cut.spared++) {
                g_array_append_val(cuts, cut);
            }
        }
    }
    return cuts;
}

/* The offset of a stored element: cut, or in full if `cut` is NULL. */
static int64_t offset_of(const offset_cut *cut, const operand *tensor, int64_t number) {
    int64_t wrapped = 0;
    int64_t spared = 0;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        int64_t extent = tensor->strides[axis] != 0 ? tensor->shape[axis] : 1;
        *(cut == NULL || tensor->rank - 1 - axis == cut->spared ? &spared : &wrapped) +=
            number % extent * tensor->strides[axis];
        number /= extent;
    }
    return cut == NULL ? spared : wrapped % offset_limit(cut, tensor->dtype) + spared;
}

static uint64_t read_at_cut_offset(const misreading *way, const operand *input, const opfuzz_tensor *placed,
                                   int64_t number) {
    return bits_load(placed->data, dtype_size(input->dtype), offset_of(way->details, input, number));
}

/* Stores a recording again, in row-major order and at the cut offsets, over `untouched`. */
static void store_astray(const offset_cut *cut, operand *output, uint64_t untouched) {
    fill *list = &output->elements;
    g_autoptr(GHashTable) memory = g_hash_table_new(NULL, NULL);
    for (int64_t i = 0; i < list->count; i++) {
        g_hash_table_insert(memory, GSIZE_TO_POINTER(offset_of(cut, output, i)), GSIZE_TO_POINTER(fill_value(list, i)));
    }
    for (int64_t i = 0; i < list->count; i++) {
        void *stored = NULL;
        bool written =
            g_hash_table_lookup_extended(memory, GSIZE_TO_POINTER(offset_of(NULL, output, i)), NULL, &stored);
        fill_set_value(list, i, written ? GPOINTER_TO_SIZE(stored) : untouched);
    }
}

/* Any fault that skips an element leaves it as this one does, so only the whole case convinces. */
static bool try_miswriting(cause_finder *self, const offset_cut *cut, uint8_t background) {
    const op_case *c = self->c;
    uint64_t untouched[CASE_MAX_OPERANDS] = {0};
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        const operand *output = &c->operands[slot];
        int64_t last = operand_count(output) - 1;
        untouched[slot] = UINT64_MAX / UINT8_MAX * background >> (64 - dtype_describe(output->dtype)->bits);
        if ((cut->slots >> slot & 1) != 0 && (offset_of(cut, output, last) == offset_of(NULL, output, last) ||
                                              recorded_element(c, slot, last) != untouched[slot])) {
            return false;
        }
    }
    g_auto(op_case) modelled = {0};
    for (int form = 0; form < form_count_of(c->op); form++) {
        model_run(&modelled, c, (model_choice){0, form}, background);
        for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
            if ((cut->slots >> slot & 1) != 0) {
                store_astray(cut, &modelled.operands[slot], untouched[slot]);
            }
        }
        if (finder_errs_alike(self, &modelled, c)) {
            return true;
        }
    }
    return false;
}

static likely_cause cause_of(const offset_cut *cut, const char *side, bool whole) {
    g_autofree char *words =
        g_strdup_printf("an index cut to %d bits: the offset of an %s's element wraps", cut->bits, side);
    return (likely_cause){cut->bits == 16 ? "index-cut-to-16-bits" : "index-cut-to-32-bits", g_intern_string(words),
                          whole, false};
}

int offset_cuts_add(cause_finder *self, const finding *found, likely_cause causes[CAUSES_MAX], int count) {
    const op_case *c = self->c;
    g_autoptr(GArray) reads = offset_cuts_of(c, 0, found->kind == KIND_WRONG_VALUE ? c->op->input_count : 0);
    g_autoptr(GArray) writes = offset_cuts_of(c, c->op->input_count, c->op->operand_count);
    g_auto(misreader) reader = {.finder = self, .found = found};
    for (guint i = 0; i < reads->len; i++) {
        const offset_cut *cut = &g_array_index(reads, offset_cut, i);
        bool whole = false;
        if (misreading_fits(&reader, &(misreading){cut->slots, read_at_cut_offset, cut}, &whole)) {
            count = causes_add(causes, count, cause_of(cut, "input", whole));
        }
    }
    for (guint i = 0; i < writes->len && case_work(c) <= LARGEST_MISWRITTEN; i++) {
        const offset_cut *cut = &g_array_index(writes, offset_cut, i);
        if (try_miswriting(self, cut, FIRST_PREFILL) || try_miswriting(self, cut, 0)) {
            count = causes_add(causes, count, cause_of(cut, "output", true));
        }
    }
    return count;
}
