/* opfuzz-npu-worker DEVICE: the only process that loads CANN. It has no sanitizers, and never forks. */
#include "harness/base/process/channel.h"
#include "harness/ops/ops.h"
#include "harness/targets/external/peer.h"
#include "harness/targets/npu/launch.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Skips the libraries' destructors, which may wait for work that never ends. The exit itself releases the device. */
G_GNUC_NORETURN static void abandon(void) {
    fflush(NULL);
    _exit(STATUS_CANNOT_RUN);
}

static void serve(const npu_device *device, shared_block *block) {
    npu_order order;
    while (channel_receive(SUPERVISED_CHANNEL, &order, sizeof order, NULL, CHANNEL_FOREVER) == CHANNEL_OK) {
        npu_outcome result = {.meaning = ACL_MEANS_NO_MEMORY, .function = "mmap"};
        if (shared_block_reserve(block, order.block_size, NULL)) {
            launch_order(device, &order, block->bytes, &result);
        }
        channel_send(SUPERVISED_CHANNEL, &result, sizeof result);
        if (npu_outcome_is_fatal(&result)) {
            abandon();
        }
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("opfuzz starts this program for --target npu\n", stderr);
        return STATUS_BAD_INPUT;
    }
    ops_register();
    static npu_greeting greeting;
    npu_device device;
    g_auto(shared_block) block = {0};
    g_autoptr(GError) error = NULL;
    fcntl(SUPERVISED_CHANNEL, F_SETFD, FD_CLOEXEC);
    if (!shared_block_attach(&block, PEER_SHARED_BLOCK, &error) ||
        !device_open(&device, (int)g_ascii_strtoll(argv[1], NULL, 10), &greeting, &error)) {
        g_strlcpy(greeting.failure, error->message, sizeof greeting.failure);
    }
    channel_send(SUPERVISED_CHANNEL, &greeting, sizeof greeting);
    if (error != NULL) {
        abandon();
    }
    serve(&device, &block);
    device_close(&device);
    return STATUS_CLEAN;
}
