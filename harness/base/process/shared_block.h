/* Memory that processes share through a descriptor. It starts as zeros, and costs nothing until it is touched. */
#ifndef OPFUZZ_BASE_PROCESS_SHARED_BLOCK_H
#define OPFUZZ_BASE_PROCESS_SHARED_BLOCK_H

#include "harness/base/error.h"

/* All zero is a block that holds nothing, and may be released. */
typedef struct {
    int descriptor;
    void *bytes;
    size_t size;
} shared_block;

/* `size` is above zero. */
bool shared_block_open(shared_block *block, size_t size, GError **error);

/* Maps the whole of a block that another process opened, and takes over the descriptor. */
bool shared_block_attach(shared_block *block, int descriptor, GError **error);

/* Makes sure that `size` bytes are mapped here, growing the block if need be. It keeps its contents, but may move. */
bool shared_block_reserve(shared_block *block, size_t size, GError **error);

/* Gives back the memory from `offset` on, which reads as zeros afterwards. */
void shared_block_discard(const shared_block *block, size_t offset);

void shared_block_release(shared_block *block);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(shared_block, shared_block_release)

#endif
