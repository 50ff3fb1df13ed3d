"""Stands in for opfuzz_worker.py when `of.check` holds the function: opfuzz_hand_over.py MODEL DEVICE OPERATORS.

It passes its descriptors to opfuzz/fork_server.py, and then ends in the way that the server's copy ended.
"""

import contextlib
import os
import signal
import socket
import sys

DESCRIPTORS = (1, 2, 3, 4)  # the log twice, the channel and the shared tensors


def main() -> int:
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
        connection.connect(os.environ["OPFUZZ_FORK_SERVER"])
        socket.send_fds(connection, ["\0".join(sys.argv[2:]).encode()], DESCRIPTORS)
        status = int(connection.recv(16) or 1)
    if status < 0:
        with contextlib.suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status


if __name__ == "__main__":
    sys.exit(main())
