#include "harness/formats/case_file/circumstances_file.h"

#include "harness/case/circumstances.h"
#include "harness/case/descriptor.h"
#include "harness/formats/case_file/case_reader.h"
#include "harness/formats/case_file/value.h"

static int input_named(const op_case *c, const json_t *name, GError **error) {
    for (int slot = 0; slot < c->op->input_count; slot++) {
        if (g_strcmp0(json_string_value(name), c->op->operands[slot].name) == 0) {
            return slot;
        }
    }
    value_unexpected(name, "the name of an input", error);
    return -1;
}

static bool share_memory(const json_t *document, op_case *c, int slot, int input, GError **error) {
    int *asked = c->around.in_place;
    for (int output = 0; output < CALL_MAX_OUTPUTS; output++) {
        if (asked[output] == input + 1) {
            return fail(error, STATUS_BAD_INPUT, "another output is in place of that input");
        }
    }
    if (!case_may_be_in_place(c, slot, input)) {
        return fail(error, STATUS_BAD_INPUT,
                    "it needs an operator that allows this, and an input with the output's dtype and shape that is "
                    "not empty and does not overlap itself");
    }
    asked[slot - c->op->input_count] = input + 1;
    const json_t *output = json_object_get(json_object_get(document, "outputs"), c->op->operands[slot].name);
    if (json_object_get(output, "strides") == NULL && json_object_get(output, "offset") == NULL) {
        case_lay_out_in_place(c);
    }
    return case_in_place_input(c, slot) >= 0 ||
           fail(error, STATUS_BAD_INPUT, "the output's strides and offset are not those of that input");
}

static bool read_in_place(const json_t *document, op_case *c, GError **error) {
    const json_t *pairs = json_object_get(document, "in_place");
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        const json_t *name = json_object_get(pairs, c->op->operands[slot].name);
        int input = name != NULL ? input_named(c, name, error) : -1;
        if (name != NULL && (input < 0 || !share_memory(document, c, slot, input, error))) {
            g_prefix_error(error, "in_place.%s: ", c->op->operands[slot].name);
            return false;
        }
    }
    return true;
}

/* It is written as a case, and takes the version, and the formula if it has the same operator, from the outer one. */
static bool read_call(const json_t *outer, const json_t *call, const char *folder, int64_t memory_limit, op_case *c,
                      GError **error) {
    static const char *const keys[] = {"opfuzz",  "op",       "note",    "attrs", "inputs",
                                       "outputs", "in_place", "formula", NULL};
    if (!value_check_keys(call, keys, error)) {
        return false;
    }
    bool same_op = json_equal(json_object_get(call, "op"), json_object_get(outer, "op"));
    g_autoptr(json_t) document = json_pack("{sO sO*}", "opfuzz", json_object_get(outer, "opfuzz"), "formula",
                                           same_op ? json_object_get(outer, "formula") : NULL);
    json_object_update(document, (json_t *)call);
    return case_from_json(document, folder, memory_limit, c, error);
}

static bool read_calls(const json_t *document, const char *key, size_t most, const char *folder, int64_t memory_limit,
                       GPtrArray **place, GError **error) {
    const json_t *list = json_object_get(document, key);
    if (list != NULL && (!json_is_array(list) || json_array_size(list) > most)) {
        return fail(error, STATUS_BAD_INPUT, "%s: expected a list of at most %zu calls", key, most);
    }
    g_autoptr(GPtrArray) calls = calls_create();
    g_auto(op_case) call = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!read_call(document, json_array_get(list, i), folder, memory_limit, &call, error)) {
            g_prefix_error(error, "%s[%zu]: ", key, i);
            return false;
        }
        calls_add(calls, &call);
    }
    calls_set(place, g_steal_pointer(&calls));
    return true;
}

bool circumstances_from_json(const json_t *document, const char *folder, int64_t memory_limit, op_case *c,
                             GError **error) {
    const json_t *tries = json_object_get(document, "tries");
    const json_t *sanitizer = json_object_get(document, "sanitizer");
    int64_t count = 0;
    if (tries != NULL && (!value_read_integer(tries, &count, NULL) || count < 1 || count > MOST_TRIES)) {
        return fail(error, STATUS_BAD_INPUT, "tries: expected a whole number from 1 to %d", MOST_TRIES);
    }
    if (sanitizer != NULL && g_strcmp0(json_string_value(sanitizer), "thread") != 0) {
        return fail(error, STATUS_BAD_INPUT, "sanitizer: expected \"thread\"");
    }
    c->around.tries = (int)count;
    c->around.thread_sanitizer = sanitizer != NULL;
    return read_in_place(document, c, error) &&
           read_calls(document, "earlier", MOST_EARLIER_CALLS, folder, memory_limit, &c->around.earlier, error) &&
           read_calls(document, "concurrent", MOST_CONCURRENT_CALLS, folder, memory_limit, &c->around.concurrent,
                      error);
}
