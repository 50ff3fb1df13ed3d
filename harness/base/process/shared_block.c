#include "harness/base/process/shared_block.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t length_of(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
}

static bool map(shared_block *block, int descriptor, size_t least, GError **error) {
    size_t length = length_of(descriptor);
    size_t size = MAX(length, least);
    bool sized = descriptor >= 0 && (size == length || ftruncate(descriptor, (off_t)size) == 0);
    void *bytes = sized ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0) : MAP_FAILED;
    if (bytes == MAP_FAILED) {
        return fail(error, STATUS_CANNOT_RUN, "cannot map %zu bytes of shared memory: %s", size, g_strerror(errno));
    }
    *block = (shared_block){descriptor, bytes, size};
    return true;
}

bool shared_block_open(shared_block *block, size_t size, GError **error) {
    int descriptor = memfd_create("opfuzz-shared", MFD_CLOEXEC);
    bool mapped = map(block, descriptor, size, error);
    if (!mapped) {
        close(descriptor);
    }
    return mapped;
}

bool shared_block_attach(shared_block *block, int descriptor, GError **error) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return map(block, descriptor, 0, error);
}

bool shared_block_reserve(shared_block *block, size_t size, GError **error) {
    shared_block old = *block;
    if (size <= old.size) {
        return true;
    }
    if (!map(block, old.descriptor, size, error)) {
        return false;
    }
    munmap(old.bytes, old.size);
    return true;
}

void shared_block_discard(const shared_block *block, size_t offset) {
    size_t length = length_of(block->descriptor);
    if (offset < length) {
        (void)fallocate(block->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                        (off_t)(length - offset));
    }
}

void shared_block_release(shared_block *block) {
    if (block->bytes != NULL) {
        munmap(block->bytes, block->size);
        close(block->descriptor);
    }
    *block = (shared_block){0};
}
