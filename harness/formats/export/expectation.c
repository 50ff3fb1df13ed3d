#include "harness/formats/export/expectation.h"

#include "harness/case/memory/arena.h"
#include "harness/case/memory/view.h"
#include "harness/case/scalar.h"

#include <inttypes.h>

/* An explanation reads every input that feeds its element, which in a long scan or sum is most of the case. */
enum { MOST_SOURCES = 1 << 27, MOST_WRONG = 256, MOST_CHOICES = 16 };

typedef struct {
    const op_case *c;
    const judging_rules *rules;
    oracle_workspace *workspace;
    arena *memory;
    expectation *table;
    GHashTable *done;
    int64_t sources;
} builder;

static void take_explanation(builder *self, int slot, int64_t index, element_explanation *explanation) {
    self->c->op->oracle->explain(self->workspace, arena_call(self->memory), self->rules,
                                 slot - self->c->op->input_count, index, explanation);
    self->sources += explanation->source_total;
}

static void add_rows(builder *self, admitted_row row, const element_explanation *explanation) {
    for (int i = 0; i < explanation->range_count; i++) {
        row.low = explanation->ranges[i].low;
        row.high = explanation->ranges[i].high;
        g_array_append_val(self->table->rows, row);
    }
}

/* Some sets follow from a choice that the target makes in its last output: a code's from its block's scale, and under
 * flushing a moved value's from its index. */
static void find_premise(const op_case *c, const element_explanation *explanation, admitted_row *row) {
    int last = c->op->operand_count - 1;
    bool indexed = explanation->extras[0] != '\0' && c->operands[last].dtype != c->operands[row->slot].dtype;
    if (row->slot != last && (explanation->block.count > 0 || indexed)) {
        row->given_slot = last;
        row->given_index = explanation->block.count > 0 ? explanation->block.scale_index : row->index;
    }
}

/* The oracle goes by the choice that it finds in the output, so each admitted one is put there in turn. With too many,
 * the element is left unchecked. */
static void add_rows_by_premise(builder *self, admitted_row row, element_explanation *explanation) {
    const opfuzz_tensor *chosen = arena_view(self->memory, row.given_slot);
    element_explanation premise;
    take_explanation(self, row.given_slot, row.given_index, &premise);
    uint64_t choices = 0;
    for (int i = 0; i < premise.range_count; i++) {
        choices += premise.ranges[i].high - premise.ranges[i].low + 1;
    }
    for (int i = 0; i < premise.range_count && choices <= MOST_CHOICES; i++) {
        for (row.given = premise.ranges[i].low; row.given <= premise.ranges[i].high; row.given++) {
            if (view_load(chosen, row.given_index) != row.given) {
                view_store(chosen, row.given_index, row.given);
                take_explanation(self, row.slot, row.index, explanation);
            }
            add_rows(self, row, explanation);
        }
    }
}

static void add_element(builder *self, int slot, int64_t index) {
    if (!g_hash_table_add(self->done, GSIZE_TO_POINTER(index * CASE_MAX_OPERANDS + slot))) {
        return;
    }
    element_explanation explanation;
    take_explanation(self, slot, index, &explanation);
    admitted_row row = {.slot = slot, .index = index};
    guint first_row = self->table->rows->len;
    find_premise(self->c, &explanation, &row);
    if (row.given_slot != 0) {
        add_rows_by_premise(self, row, &explanation);
    } else {
        add_rows(self, row, &explanation);
    }
    self->table->checked += self->table->rows->len > first_row;
}

static bool note_mismatch(void *context, const mismatch *found) {
    GArray *wrong = context;
    g_array_append_val(wrong, *found);
    return wrong->len < MOST_WRONG;
}

static bool rows_admit(const builder *self, guint first_row, const arena *recorded) {
    for (guint i = first_row; i < self->table->rows->len; i++) {
        const admitted_row *row = &g_array_index(self->table->rows, admitted_row, i);
        uint64_t got = view_load(arena_view(recorded, row->slot), row->index);
        if (got >= row->low && got <= row->high &&
            (row->given_slot == 0 ||
             view_load(arena_view(recorded, row->given_slot), row->given_index) == row->given)) {
            return true;
        }
    }
    return first_row == self->table->rows->len;
}

static bool add_wrong_elements(builder *self, GError **error) {
    g_autoptr(arena) recorded = arena_create();
    g_autoptr(GArray) wrong = g_array_new(FALSE, FALSE, sizeof(mismatch));
    judging_tally tally;
    if (!arena_place(recorded, self->c, ARENA_RECORDED, error)) {
        return false;
    }
    self->c->op->oracle->judge(self->workspace, arena_call(recorded), self->rules, note_mismatch, wrong, &tally);
    self->table->misses_fault = wrong->len > 0;
    for (guint i = 0; i < wrong->len && (i == 0 || self->sources < MOST_SOURCES); i++) {
        const mismatch *found = &g_array_index(wrong, mismatch, i);
        guint first_row = self->table->rows->len;
        add_element(self, self->c->op->input_count + found->output, found->index);
        self->table->misses_fault = self->table->misses_fault && rows_admit(self, first_row, recorded);
    }
    return true;
}

/* A sample takes turns between the end, the start and places spread by the golden ratio. */
static int64_t sample_index(int64_t turn, int64_t count) {
    double spread = (double)((uint64_t)turn * UINT64_C(0x9e3779b97f4a7c15) >> 11) * 0x1p-53;
    int64_t index = turn % 4 == 0 ? count - 1 - turn / 4 : turn % 4 == 1 ? turn / 4 : (int64_t)(spread * (double)count);
    return CLAMP(index, 0, count - 1);
}

static void add_other_elements(builder *self, const int64_t *counts) {
    const op_descriptor *op = self->c->op;
    bool all = self->table->specified <= EXPECTATION_MAX_ELEMENTS;
    for (int64_t turn = 0; turn < EXPECTATION_MAX_ELEMENTS; turn++) {
        if (!all && turn > 0 && (self->table->checked >= EXPECTATION_MAX_ELEMENTS || self->sources >= MOST_SOURCES)) {
            return;
        }
        for (int slot = op->operand_count - 1; slot >= op->input_count; slot--) {
            if (turn < counts[slot]) {
                add_element(self, slot, all ? turn : sample_index(turn, counts[slot]));
            }
        }
    }
}

bool expectation_init(expectation *table, const op_case *c, const judging_rules *rules, GError **error) {
    *table = (expectation){.rows = g_array_new(FALSE, FALSE, sizeof(admitted_row))};
    g_autoptr(arena) memory = arena_create();
    if (!arena_place(memory, c, ARENA_BANDED, error)) {
        return false;
    }
    if (c->op->oracle->validate(arena_call(memory), &table->broken_rule) != OPFUZZ_OK) {
        return true;
    }
    table->broken_rule = NULL;
    int64_t counts[CASE_MAX_OPERANDS] = {0};
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        counts[slot] = c->op->oracle->specified(arena_call(memory), slot - c->op->input_count);
        table->specified += counts[slot];
    }
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    builder self = {c, rules, oracle_workspace_create(), memory, table, done, 0};
    bool built = !case_has_recordings(c) || add_wrong_elements(&self, error);
    if (built) {
        add_other_elements(&self, counts);
    }
    oracle_workspace_destroy(self.workspace);
    return built;
}

void expectation_release(expectation *table) {
    if (table->rows != NULL) {
        g_array_unref(g_steal_pointer(&table->rows));
    }
}

char *expectation_row_words(const op_case *c, const admitted_row *row) {
    opfuzz_dtype dtype = c->operands[row->slot].dtype;
    GString *words = g_string_new(scalar_format_with_bits(dtype, row->low).text);
    if (row->high != row->low) {
        g_string_append_printf(words, " to %s", scalar_format_with_bits(dtype, row->high).text);
    }
    if (row->given_slot != 0) {
        g_string_append_printf(words, " if %s is %" PRIu64, c->op->operands[row->given_slot].name, row->given);
    }
    return g_string_free(words, FALSE);
}

char *expectation_coverage(const expectation *table) {
    if (table->broken_rule != NULL) {
        return g_strdup("the call is invalid, and must be refused");
    }
    return g_strdup_printf("%" PRId64 " of %" PRId64 " output elements are checked", table->checked, table->specified);
}
