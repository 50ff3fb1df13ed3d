/* Where operators come from, beside the native ones: the catalogue, a Python file, or a graph. */
#ifndef OPFUZZ_CASE_OP_SOURCES_H
#define OPFUZZ_CASE_OP_SOURCES_H

#include "harness/base/json.h"
#include "harness/case/registry.h"

const op_descriptor *op_from_graph(const json_t *graph, GError **error);

/* The graph of an operator, or NULL for a native one. A new reference. */
json_t *op_graph(const op_descriptor *op);

/* Tells one formula from another of its name: "rms_norm from norms.py, build 1a2b3c4d". NULL for a native one. */
json_t *op_describe_formula(const op_descriptor *op);

/* Whether two formulas have one name, and declare the same parameters and outputs. */
bool op_same_signature(const op_descriptor *a, const op_descriptor *b);

/* A registered operator, or else one of the catalogue. */
const op_descriptor *op_named(const char *name, GError **error);

/* Adds what one value of --op stands for: a name, "catalogue", "all", FILE.py, FILE.py:NAME, or GRAPH.json. `python` is
 * the interpreter that traces a Python file. */
bool op_load(const char *value, const char *python, op_set *ops, GError **error);

/* Whether op_load has given it. Such a formula takes over the cases of its earlier builds. */
bool op_is_chosen(const op_descriptor *op);

#endif
