#include "harness/base/process/channel.h"

#include "harness/base/cutoff.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <sys/socket.h>

/* A sender that stops for this long within a message is taken to have gone. */
static const double stall_seconds = 60;

bool channel_open(int ends[2], GError **error) {
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ||
           fail(error, STATUS_CANNOT_RUN, "cannot make a socket pair: %s", g_strerror(errno));
}

static void consume(struct iovec *part, size_t *size) {
    size_t taken = MIN(part->iov_len, *size);
    part->iov_base = (char *)part->iov_base + taken;
    part->iov_len -= taken;
    *size -= taken;
}

bool channel_send(int end, const void *bytes, size_t size) {
    uint64_t length = size;
    struct iovec parts[] = {{&length, sizeof length}, {(void *)bytes, size}};
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        ssize_t sent = sendmsg(end, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            return false;
        }
        size_t left = (size_t)MAX(sent, 0);
        consume(&parts[0], &left);
        consume(&parts[1], &left);
    }
    return true;
}

static bool await_bytes(int end, double seconds) {
    gint64 start = g_get_monotonic_time();
    for (double left = seconds;;) {
        int milliseconds = (int)ceil(CLAMP(left, 0, 3600) * 1000);
        if (poll(&(struct pollfd){.fd = end, .events = POLLIN}, 1, milliseconds) > 0) {
            return true;
        }
        left = seconds - seconds_since(start);
        if (left <= 0) {
            return false;
        }
    }
}

static bool receive_all(int end, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(end, (char *)bytes + done, size - done, MSG_DONTWAIT);
        if (got > 0) {
            done += (size_t)got;
        } else if (got == 0 || (errno != EINTR && errno != EAGAIN) || !await_bytes(end, stall_seconds)) {
            return false;
        }
    }
    return true;
}

channel_result channel_receive(int end, void *bytes, size_t capacity, size_t *size, double seconds) {
    if (!await_bytes(end, seconds)) {
        return CHANNEL_TIMEOUT;
    }
    uint64_t length = 0;
    if (!receive_all(end, &length, sizeof length) || length > capacity || !receive_all(end, bytes, length)) {
        return CHANNEL_CLOSED;
    }
    if (size != NULL) {
        *size = length;
    }
    return CHANNEL_OK;
}
