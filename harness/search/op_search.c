#include "harness/search/op_search.h"

const op_search *op_search_of(const op_descriptor *op) {
    static const op_search element_wise = {0};
    return op->search != NULL ? op->search : &element_wise;
}

bool op_search_is_data(const op_descriptor *op, int slot) {
    return slot < op->input_count && (op_search_of(op)->control_inputs & SLOT_BIT(slot)) == 0;
}

dtype_set op_search_dtypes(const op_descriptor *op, int slot, const search_settings *settings) {
    dtype_set legal = slot == 0 ? op->dtypes : op_search_of(op)->own_dtypes[slot];
    return (legal & settings->dtypes) != 0 ? legal & settings->dtypes : legal;
}
