"""Times `assert_admitted` on a million elements of rms_norm, against a float64 reference with `assert_close`.

Run it with PYTHONPATH=python, `opfuzz` on the PATH, and an interpreter that has PyTorch. Times are processor seconds of
every process involved, on one thread.
"""

import contextlib
import ctypes
import os
import resource
import statistics
from typing import Any, Callable

import opfuzz as of
import torch

PR_SET_CHILD_SUBREAPER = 36
ROUNDS = 15


def rms_norm(x: Any, w: Any) -> Any:
    return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6) * w


def processor_seconds() -> float:
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()  # orphans come to us, so their time counts too
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def timed(call: Callable[[], None]) -> float:
    before = processor_seconds()
    call()
    return processor_seconds() - before


def main() -> None:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    torch.set_num_threads(1)
    torch.manual_seed(1)
    x, w = torch.randn(1024, 1024), torch.randn(1024)
    y = rms_norm(x, w)
    calls = [lambda: of.assert_admitted(y, rms_norm, x, w),
             lambda: torch.testing.assert_close(y, rms_norm(x.double(), w.double()).float())]
    rounds = [[timed(call) for call in calls] for _ in range(ROUNDS + 1)][1:]
    ours, theirs = (float(statistics.median(times)) for times in zip(*rounds))
    print(f"assert_admitted {ours * 1e3:8.1f} ms\nassert_close    {theirs * 1e3:8.1f} ms\nratio {ours / theirs:18.1f}")


if __name__ == "__main__":
    main()
