/* The calls that a target is meant for, as --attr, --range and --finite state them. Attributes and inputs go by name,
 * so a limit applies to every operator that has the name. */
#ifndef OPFUZZ_CASE_DOMAIN_H
#define OPFUZZ_CASE_DOMAIN_H

#include "harness/case/registry.h"

enum { DOMAIN_NAME_SIZE = 64, DOMAIN_MAX_LIMITS = 16, DOMAIN_MAX_VALUES = 16 };

typedef struct {
    char name[DOMAIN_NAME_SIZE];
    int count;
    char values[DOMAIN_MAX_VALUES][DOMAIN_NAME_SIZE]; /* as typed: their type is the operator's */
} attr_limit;

typedef struct {
    char name[DOMAIN_NAME_SIZE];
    double low;
    double high;
} range_limit;

/* It holds no pointers. All zero sets no limit. */
typedef struct {
    int attr_count;
    attr_limit attrs[DOMAIN_MAX_LIMITS];
    int range_count;
    range_limit ranges[DOMAIN_MAX_LIMITS];
    bool finite;
} call_domain;

/* Reads "NAME=V,...", which adds to any values that the name has. */
bool domain_add_attr(call_domain *domain, const char *text, GError **error);

/* Reads "NAME=LO:HI". Either end may be left out. */
bool domain_add_range(call_domain *domain, const char *text, GError **error);

/* Fails if a name belongs to none of the operators, or a value does not suit its attribute. */
bool domain_check_names(const call_domain *domain, op_set ops, GError **error);

/* Appends the options that give this domain again, each with a space before it. */
void domain_format_options(const call_domain *domain, GString *line);

/* Lists the values that --attr leaves an attribute, and returns their count; -1 if it is free. */
int domain_attr_values(const call_domain *domain, const attr_spec *spec, attr_value values[DOMAIN_MAX_VALUES]);

bool domain_has_attr_value(const call_domain *domain, const attr_spec *spec, attr_value value);

/* Whether the value is one of the attribute's `later_values`, and --attr does not name it. */
bool domain_omits_later_value(const call_domain *domain, const attr_spec *spec, attr_value value);

/* The first attribute of the case for which that is so, or NULL. */
const attr_spec *domain_omitted_later_attr(const call_domain *domain, const op_case *c);

/* The least and greatest value of an input, both included. False if it is free; only then may it hold NaN. */
bool domain_input_range(const call_domain *domain, const op_descriptor *op, int slot, double *low, double *high);

/* Whether every value of an input's recipe lies from `low` to `high`. */
bool operand_is_within(const operand *tensor, double low, double high);

/* Whether the case keeps to every limit. */
bool domain_holds(const call_domain *domain, const op_case *c);

#endif
