#include "harness/judge/causes/misreading.h"

#include "harness/case/validity.h"

void misreader_release(misreader *self) {
    g_clear_pointer(&self->memory, arena_destroy);
    case_release(&self->numbered);
    for (int i = 0; i < FINDING_SAMPLES; i++) {
        case_release(&self->cells[i]);
    }
}

static void number_inputs(op_case *c, uint32_t slots) {
    for (int slot = 0; slot < c->op->input_count; slot++) {
        operand *input = &c->operands[slot];
        if ((slots >> slot & 1) != 0) {
            input->dtype = OPFUZZ_INT64;
            fill_reset(&input->elements, FILL_RAMP, OPFUZZ_INT64, 1);
            fill_set_value(&input->elements, 0, 0);
            input->elements.step = 1;
        }
    }
}

static bool is_right_as_misread(misreader *self, const misreading *way, const op_case *numbered) {
    g_auto(op_case) part = {0};
    case_copy(&part, numbered);
    for (int slot = 0; slot < part.op->input_count; slot++) {
        const operand *whole = &self->finder->c->operands[slot];
        operand *input = &part.operands[slot];
        if ((way->slots >> slot & 1) == 0) {
            continue;
        }
        input->dtype = whole->dtype;
        fill_reset(&input->elements, FILL_CYCLE, input->dtype, operand_stored_count(input));
        for (int64_t i = 0; i < input->elements.count; i++) {
            int64_t number = (int64_t)fill_element(&numbered->operands[slot].elements, OPFUZZ_INT64, i);
            fill_set_value(&input->elements, i, way->read(way, whole, arena_view(self->memory, slot), number));
        }
    }
    return case_broken_rule(&part) == NULL && !finder_finds_wrong(self->finder, &part);
}

bool misreading_fits(misreader *self, const misreading *way, bool *whole) {
    const op_case *c = self->finder->c;
    const finding *found = self->found;
    if (self->memory == NULL) {
        self->memory = arena_create();
        if (!arena_place(self->memory, c, ARENA_RECORDED, NULL)) {
            g_clear_pointer(&self->memory, arena_destroy);
            return false;
        }
    }
    if (self->slots != way->slots) {
        self->slots = way->slots;
        case_copy(&self->numbered, c);
        number_inputs(&self->numbered, way->slots);
        for (int i = 0; i < found->sample_count; i++) {
            case_isolate(&self->cells[i], &self->numbered, found->slot, found->samples[i].index);
        }
    }
    for (int i = 0; i < found->sample_count; i++) {
        if (!is_right_as_misread(self, way, &self->cells[i])) {
            return false;
        }
    }
    bool too_large = case_work(c) > LARGEST_MODELLED;
    *whole = !too_large && is_right_as_misread(self, way, &self->numbered);
    return *whole || too_large || found->sample_count >= CONVINCING_SAMPLES;
}
