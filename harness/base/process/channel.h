/* Whole messages between two processes, over a pair of stream sockets. A message is its length, as 8 little-endian
 * bytes, and then its bytes. */
#ifndef OPFUZZ_BASE_PROCESS_CHANNEL_H
#define OPFUZZ_BASE_PROCESS_CHANNEL_H

#include "harness/base/error.h"

#include <math.h>

#define CHANNEL_FOREVER ((double)INFINITY)

typedef enum {
    CHANNEL_OK,
    CHANNEL_TIMEOUT, /* no message began in time; it is safe to ask again */
    CHANNEL_CLOSED,  /* the other end has gone, or sent what cannot be a message */
} channel_result;

/* Keep one end, give the other to process_create, and then close it here. */
bool channel_open(int ends[2], GError **error);

/* False if the other end has gone. It raises no SIGPIPE. */
bool channel_send(int end, const void *bytes, size_t size);

/* Waits at most `seconds` for a message of at most `capacity` bytes. `size` may be NULL. */
channel_result channel_receive(int end, void *bytes, size_t capacity, size_t *size, double seconds);

#endif
