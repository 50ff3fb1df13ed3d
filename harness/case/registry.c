#include "harness/case/registry.h"

#include "harness/base/names.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEFINITIONS_VARIABLE "OPFUZZ_DEFINITIONS"

static const op_descriptor *operators[OP_LIMIT];
static int count;
static op_maker *make_operator;
static int definitions = -1; /* a file in memory with one definition a line, for workers to read */

bool op_register(op_descriptor *op, GError **error) {
    if (count == OP_LIMIT) {
        return fail(error, STATUS_BAD_INPUT, "%s: one command can take at most %d operators", op->name, OP_LIMIT);
    }
    op->number = count;
    operators[count++] = op;
    return true;
}

void op_set_maker(op_maker *maker) {
    make_operator = maker;
}

static bool keep_for_workers(const char *definition, GError **error) {
    definitions = definitions >= 0 ? definitions : memfd_create("opfuzz-definitions", MFD_CLOEXEC);
    return dprintf(definitions, "%s\n", definition) > 0 ||
           fail(error, STATUS_CANNOT_RUN, "cannot keep an operator's definition: %s", g_strerror(errno));
}

const op_descriptor *op_define(const char *definition, GError **error) {
    for (int number = 0; number < count; number++) {
        if (g_strcmp0(operators[number]->definition, definition) == 0) {
            return operators[number];
        }
    }
    op_descriptor *op = make_operator(definition, error);
    if (op == NULL) {
        return NULL;
    }
    op->definition = g_strdup(definition);
    return op_register(op, error) && keep_for_workers(definition, error) ? op : NULL;
}

GStrv op_pass_definitions(GStrv environment) {
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), definitions);
    return definitions >= 0 ? g_environ_setenv(environment, DEFINITIONS_VARIABLE, path, TRUE)
                            : g_environ_unsetenv(environment, DEFINITIONS_VARIABLE);
}

bool op_inherit_definitions(GError **error) {
    const char *path = g_getenv(DEFINITIONS_VARIABLE);
    g_autofree char *text = NULL;
    if (path == NULL || !g_file_get_contents(path, &text, NULL, error)) {
        return path == NULL;
    }
    /* A last line with no end is still being written. */
    for (char *line = text, *end = NULL; (end = strchr(line, '\n')) != NULL; line = end + 1) {
        *end = '\0';
        if (op_define(line, error) == NULL) {
            return false;
        }
    }
    return true;
}

int op_count(void) {
    return count;
}

const op_descriptor *op_at(int number) {
    return operators[number];
}

const op_descriptor *op_find(const char *name, GError **error) {
    const char *names[OP_LIMIT + 1] = {NULL};
    for (int number = 0; number < count; number++) {
        if (names_match(name, operators[number]->name)) {
            return operators[number];
        }
        names[number] = operators[number]->name;
    }
    fail_suggesting(error, name, names, "unknown operator \"%s\"", name);
    return NULL;
}

op_set op_set_all(void) {
    op_set set;
    memset(&set, 0xff, sizeof set);
    return set;
}

op_set op_set_native(void) {
    op_set set = {0};
    for (int number = 0; number < count; number++) {
        if (operators[number]->definition == NULL) {
            op_set_add(&set, operators[number]);
        }
    }
    return set;
}

op_set op_set_of(const op_descriptor *op) {
    op_set set = {0};
    op_set_add(&set, op);
    return set;
}

op_set op_set_union(op_set a, op_set b) {
    for (size_t i = 0; i < G_N_ELEMENTS(a.words); i++) {
        a.words[i] |= b.words[i];
    }
    return a;
}

op_set op_set_without(op_set a, op_set b) {
    for (size_t i = 0; i < G_N_ELEMENTS(a.words); i++) {
        a.words[i] &= ~b.words[i];
    }
    return a;
}

op_set op_set_common(op_set a, op_set b) {
    return op_set_without(a, op_set_without(a, b));
}

void op_set_add(op_set *set, const op_descriptor *op) {
    set->words[op->number / 64] |= UINT64_C(1) << op->number % 64;
}

int op_set_size(op_set set) {
    int size = 0;
    for (int number = 0; number < count; number++) {
        size += op_set_has(set, operators[number]);
    }
    return size;
}

bool op_set_next(op_set set, const op_descriptor **op) {
    for (int number = *op != NULL ? (*op)->number + 1 : 0; number < count; number++) {
        if (op_set_has(set, operators[number])) {
            *op = operators[number];
            return true;
        }
    }
    return false;
}

char *op_set_format(op_set set) {
    GString *text = g_string_new("");
    for (const op_descriptor *op = NULL; op_set_next(set, &op);) {
        append_listed(text, ", ", op->name);
    }
    return g_string_free(text, FALSE);
}
