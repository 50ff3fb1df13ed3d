#include "harness/case/circumstances.h"

#include "harness/case/descriptor.h"
#include "harness/case/limits.h"
#include "harness/case/wire.h"

static GPtrArray *share(GPtrArray *calls) {
    return calls != NULL ? g_ptr_array_ref(calls) : NULL;
}

void circumstances_copy(circumstances *to, const circumstances *from) {
    circumstances replaced = *to;
    *to = *from;
    share(to->earlier);
    share(to->concurrent);
    circumstances_clear(&replaced);
}

void circumstances_clear(circumstances *self) {
    calls_set(&self->earlier, NULL);
    calls_set(&self->concurrent, NULL);
    *self = (circumstances){0};
}

GPtrArray *calls_create(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

guint calls_count(const GPtrArray *calls) {
    return calls != NULL ? calls->len : 0;
}

void calls_add(GPtrArray *calls, const op_case *c) {
    g_auto(op_case) call = {0};
    case_copy_call(&call, c);
    g_ptr_array_add(calls, wire_encode_bytes(&call));
}

void calls_get(const GPtrArray *calls, guint position, op_case *c) {
    GBytes *call = calls->pdata[position];
    g_autoptr(GError) error = NULL;
    wire_decode(g_bytes_get_data(call, NULL), g_bytes_get_size(call), INT64_MAX, c, &error);
    g_assert_no_error(error); /* each was a case before it came into the list */
}

GPtrArray *calls_splice(const GPtrArray *calls, guint first, guint count, const op_case *replacement) {
    GPtrArray *spliced = calls_create();
    for (guint i = 0; i <= calls_count(calls); i++) {
        if (i == first && replacement != NULL) {
            calls_add(spliced, replacement);
        }
        if (i < calls_count(calls) && (i < first || i - first >= count)) {
            g_ptr_array_add(spliced, g_bytes_ref(calls->pdata[i]));
        }
    }
    return spliced;
}

void calls_set(GPtrArray **place, GPtrArray *calls) {
    g_clear_pointer(place, g_ptr_array_unref);
    *place = calls;
    if (calls_count(calls) == 0) {
        g_clear_pointer(place, g_ptr_array_unref);
    }
}

void calls_keep_for_concurrency(GPtrArray **place, const op_case *c) {
    enum { MOST_WORK = 1 << 18 };
    if (case_work(c) <= MOST_WORK) {
        GPtrArray *calls = calls_splice(*place, 0, calls_count(*place) / MOST_CONCURRENT_CALLS, NULL);
        calls_add(calls, c);
        calls_set(place, calls);
    }
}

bool case_may_be_in_place(const op_case *c, int output_slot, int input_slot) {
    const operand *output = &c->operands[output_slot];
    const operand *input = &c->operands[input_slot];
    bool allowed =
        c->op->element_wise || (c->op->first_in_place && output_slot == c->op->input_count && input_slot == 0);
    return allowed && operand_count(output) > 0 && operand_count(input) > 0 && !output->null_data &&
           !input->null_data && output->dtype == input->dtype && operand_same_shape(output, input) &&
           operand_stored_count(input) == operand_count(input) && operand_is_nested(input);
}

static int asked_input(const op_case *c, int slot) {
    int input = slot >= c->op->input_count ? c->around.in_place[slot - c->op->input_count] - 1 : -1;
    return input >= 0 && input < c->op->input_count && case_may_be_in_place(c, slot, input) ? input : -1;
}

void case_lay_out_in_place(op_case *c) {
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        int input = asked_input(c, slot);
        if (input >= 0) {
            memcpy(c->operands[slot].strides, c->operands[input].strides, sizeof c->operands[slot].strides);
            c->operands[slot].offset = c->operands[input].offset;
        }
    }
}

int case_in_place_input(const op_case *c, int slot) {
    int input = asked_input(c, slot);
    const operand *output = &c->operands[slot];
    bool alike = input >= 0 && output->offset == c->operands[input].offset &&
                 memcmp(output->strides, c->operands[input].strides, (size_t)output->rank * sizeof(int64_t)) == 0;
    return alike ? input : -1;
}

bool case_is_in_place(const op_case *c) {
    bool any = false;
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        any = any || case_in_place_input(c, slot) >= 0;
    }
    return any;
}

bool case_has_circumstances(const op_case *c) {
    return c->around.earlier != NULL || c->around.concurrent != NULL || c->around.tries > 0 || case_is_in_place(c);
}

static void describe_calls(GStrvBuilder *lines, const char *name, const GPtrArray *calls) {
    enum { MOST_LISTED = 8 };
    g_auto(op_case) c = {0};
    for (guint i = 0; i < calls_count(calls) && i <= MOST_LISTED; i++) {
        calls_get(calls, i, &c);
        g_autofree char *summary = case_summarize(&c);
        g_autofree char *line = i < MOST_LISTED ? g_strdup_printf("%s call %u: %s", name, i + 1, summary)
                                                : g_strdup_printf("and %u more", calls->len - i);
        g_strv_builder_add(lines, line);
    }
}

GStrv case_describe_circumstances(const op_case *c) {
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    describe_calls(lines, "earlier", c->around.earlier);
    describe_calls(lines, "concurrent", c->around.concurrent);
    g_autofree char *tries = g_strdup_printf("tried up to %d times, since it fails only sometimes", c->around.tries);
    g_strv_builder_add_many(lines, c->around.tries > 0 ? tries : NULL, NULL);
    g_strv_builder_add_many(lines, c->around.thread_sanitizer ? "checked with ThreadSanitizer" : NULL, NULL);
    return g_strv_builder_end(lines);
}
