"""Runs a kernel in copies of this process, so that any callable works and its crash ends only the copy.

Told of this server, the `opfuzz` program starts opfuzz_hand_over.py in place of its Python worker.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import resource
import select
import signal
import socket
import sys
import traceback
import warnings
from pathlib import Path
from typing import Callable, Iterator

VARIABLE = "OPFUZZ_FORK_SERVER"
DESCRIPTOR_COUNT = 4
MESSAGE_BYTES = 1 << 20

Serve = Callable[..., int]  # takes the worker's arguments, and then its channel and its shared tensors


def _forked(work: Callable[[], int]) -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about threads, which the copy does without
        child = os.fork()
    if child:
        return child
    status = 1
    try:
        status = work()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _run_kernel(serve: Serve, arguments: list[str], received: list[int]) -> int:
    os.setpgid(0, 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    raised = [fcntl.fcntl(each, fcntl.F_DUPFD_CLOEXEC, 100) for each in received]
    for source, number in zip(raised, (1, 2)):
        os.dup2(source, number)
    sys.stdout = sys.stderr = open(2, "w", buffering=1, errors="replace", closefd=False)
    return serve(*arguments, *raised[2:])


def _attend(connection: socket.socket, serve: Serve) -> int:
    """Runs one copy until it or the worker ends."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    message, received, _, _ = socket.recv_fds(connection, MESSAGE_BYTES, DESCRIPTOR_COUNT)

    def kernel() -> int:
        connection.close()
        return _run_kernel(serve, message.decode().split("\0"), received)

    child = _forked(kernel)
    for descriptor in received:
        os.close(descriptor)
    ended, status = 0, 0
    while not ended and not select.select([connection], [], [], 0.02)[0]:
        ended, status = os.waitpid(child, os.WNOHANG)
    with contextlib.suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    with contextlib.suppress(OSError):
        connection.send(str(os.waitstatus_to_exitcode(status if ended else os.waitpid(child, 0)[1])).encode())
    return 0


def _listen(listener: socket.socket, parent: socket.socket, serve: Serve) -> int:
    os.setsid()  # Ctrl-C is for the caller, who then ends all this
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while parent not in select.select([listener, parent], [], [])[0]:
        with listener.accept()[0] as connection:
            _forked(lambda: _attend(connection, serve))
    return 0


@contextlib.contextmanager
def serving(folder: Path, prepare: Callable[[], Serve]) -> Iterator[dict[str, str]]:
    """Gives the environment under which the program's workers are copies of this process, as it is now.

    `prepare` runs once, in the server, and gives what each copy runs.
    """
    ours, theirs = socket.socketpair()
    # The address of a socket is short, and the path of a temporary folder may not be.
    handle = os.open(folder, os.O_RDONLY)
    address = f"/proc/{os.getpid()}/fd/{handle}/socket"

    def listen() -> int:
        ours.close()
        return _listen(listener, theirs, prepare())

    with theirs, socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(address)
        listener.listen()
        server = _forked(listen)
    try:
        yield {VARIABLE: address}
    finally:
        ours.close()
        os.close(handle)
        os.kill(server, signal.SIGKILL)
        os.waitpid(server, 0)
