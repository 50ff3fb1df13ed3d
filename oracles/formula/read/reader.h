/* What the parts of the graph's reader share. Each function returns false after it has written the message. */
#ifndef OPFUZZ_ORACLES_FORMULA_READ_READER_H
#define OPFUZZ_ORACLES_FORMULA_READ_READER_H

#include "oracles/formula/graph.h"

typedef struct {
    formula_graph *graph;
    char *message;
    char place[FORMULA_MESSAGE / 2]; /* the part being read, such as "step 3 (sum, line 12)", or "" */
} graph_reader;

void reader_enter(graph_reader *reader, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
void reader_complain(graph_reader *reader, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
#define READER_FAIL(...) (reader_complain(__VA_ARGS__), false)

/* `what` names the value in a message. */
bool reader_integer(graph_reader *reader, const json_t *json, const char *what, int64_t low, int64_t high,
                    int64_t *value);
bool reader_list(graph_reader *reader, const json_t *json, const char *what, int least, int most, int *count);
bool reader_identifier(graph_reader *reader, const json_t *json, const char *what, const char **name);
bool reader_number(graph_reader *reader, const json_t *json, const char *what, double *value);
bool reader_dtype(graph_reader *reader, const json_t *json, opfuzz_dtype *dtype);

/* An absent flag is false. */
bool reader_flag(graph_reader *reader, const json_t *object, const char *key, bool *value);

/* The string, or "" for anything else, a string with a NUL included. */
const char *reader_text(const json_t *json);

/* The place of `name` in a list, or -1. */
int reader_find(const char *const *names, int count, const char *name);

bool read_parameters(graph_reader *reader, const json_t *list);

/* The attr_value.integer of one of a parameter's choices. */
bool read_choice(graph_reader *reader, const formula_parameter *parameter, const json_t *json, int64_t *value);

bool read_steps(graph_reader *reader, const json_t *list, formula_variant *variant);

/* Fills the derived members of a variant whose steps and results are read. */
void derive_step_traits(const formula_graph *graph, formula_variant *variant);

#endif
