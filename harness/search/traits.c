#include "harness/search/traits.h"

#include "harness/case/descriptor.h"
#include "harness/case/limits.h"

enum { LANES = 16, WIDEST_VECTOR = 128 };

stride_class operand_stride_class(const operand *tensor) {
    if (operand_is_dense(tensor)) {
        return tensor->offset == 0 ? STRIDES_DENSE : STRIDES_SHIFTED;
    }
    if (operand_is_sparse(tensor)) {
        return STRIDES_FAR;
    }
    if (operand_stored_count(tensor) < operand_count(tensor)) {
        return STRIDES_REPEATED;
    }
    return tensor->strides[tensor->rank - 1] == 1 ? STRIDES_ROWS : STRIDES_STEPPED;
}

static void add(trait_list *traits, int64_t answer) {
    traits->numbers[traits->count] = traits->count * TRAIT_ANSWERS + (int)CLAMP(answer, 0, TRAIT_ANSWERS - 1);
    traits->count++;
}

static void add_tail(trait_list *traits, int64_t length) {
    add(traits, length % LANES);
    add(traits, __builtin_ctzll((uint64_t)length | WIDEST_VECTOR));
}

trait_list case_traits(const op_case *c) {
    const operand *first = &c->operands[0];
    int64_t work = case_work(c);
    unsigned classes = 0;
    trait_list traits = {.count = 1};
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        bool absent = tensor->absent;
        classes |= absent ? 0 : 1U << operand_stride_class(tensor);
        add(&traits, absent ? TRAIT_ANSWERS : tensor->dtype);
        add(&traits, absent || tensor->dtype == first->dtype);
        add(&traits, absent || operand_is_dense(tensor));
        add(&traits, absent || tensor->offset == 0);
        add(&traits, absent || operand_same_shape(tensor, first));
        add(&traits, absent ? 0 : tensor->rank);
    }
    for (int i = 0; i < c->op->attr_count; i++) {
        const attr_spec *spec = &c->op->attrs[i];
        int64_t value = CLAMP(c->attrs[i].integer, -TRAIT_ANSWERS, TRAIT_ANSWERS);
        /* An axis is named from the end, whichever way the call spells it. */
        value = spec->is_axis && value >= 0 ? value - first->rank : value;
        add(&traits, spec->type == ATTR_REAL ? c->attrs[i].real == spec->initial.real : value + OPFUZZ_MAX_RANK + 1);
    }
    for (stride_class kind = STRIDES_SHIFTED; kind <= STRIDES_FAR; kind++) {
        add(&traits, classes >> kind & 1);
    }
    add(&traits, classes >= 1U << STRIDES_ROWS);
    add(&traits, work > 0 ? g_bit_storage((gulong)work) : 0);
    add_tail(&traits, work);
    add_tail(&traits, first->rank > 0 && !first->absent ? first->shape[first->rank - 1] : 1);
    return traits;
}
