"""of.check, and its pytest plug-in."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import opfuzz as of
import pytest

SCOPE = {"dtype": "float32", "max_elements": 64, "seed": 1}
SCALE = of.operator(lambda x, factor, w: x * w if factor == '"one"' else x * w * 2, name="scale",
                    x="... n", factor=of.choice('"one"', "two\\"), w="n")


def scale(a, factor, b):
    return (a.astype(np.float64) * b * {'"one"': 1, "two\\": 2}[factor]).astype(a.dtype)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_sound_kernel_passes(start):
    run = of.check(scale, SCALE, runs=100, start=start, **SCOPE)
    assert run["cases"] >= 100 and run["skipped"] == 0


def test_a_closures_fault_is_shrunk_and_its_line_repeats_it():
    tile = 4

    def kernel(x):
        if tile == 0 and x.size > 4:
            raise NotImplementedError
        y = np.maximum(x, np.float32(0))
        return np.where(np.arange(x.size).reshape(x.shape) < (tile or 4), y, x)

    operator = "relu"
    with pytest.raises(AssertionError, match=r'(?s)relu.wrong-value.*"shape": \[5\].*admitted') as raised:
        of.check(kernel, operator, runs=2000, **SCOPE)
    repeat = re.search("To repeat it: (.*)", str(raised.value))[1]
    with pytest.raises(AssertionError, match="in a saved case"):
        eval(repeat, {"of": of, "kernel": kernel, "operator": operator})
    tile = 0  # declining the saved case mends the kernel too
    of.check(kernel, operator, runs=50, **SCOPE)
    tile = 99
    eval(repeat, {"of": of, "kernel": kernel, "operator": operator})


def test_a_crash_ends_only_the_kernel():
    with pytest.raises(AssertionError, match="crash.*SIGSEGV"):
        of.check(lambda x: os.kill(os.getpid(), 11), "relu", runs=1, **SCOPE)


def test_a_kernel_that_declines_everything_has_not_passed():
    def kernel(x):
        raise NotImplementedError

    with pytest.raises(of.CannotRun):
        of.check(kernel, "relu", runs=10, **SCOPE)


def test_a_dtype_that_was_asked_for_and_never_checked_has_not_passed():
    with pytest.raises(of.CannotRun, match="nothing was checked in bfloat16"):
        of.check(lambda x: np.maximum(x, np.float32(0)), "relu", runs=30, **SCOPE | {"dtype": ["float32", "bfloat16"]})


def test_pytest_replays_a_failure_first():
    Path("test_kernel.py").write_text(
        "import opfuzz as of\ndef test_it():\n    of.check(lambda x: x * 0, 'exp', dtype='float32', seconds=900)\n")
    command = [sys.executable, "-m", "pytest", "-q", "--opfuzz-seconds=20", "--opfuzz-seed=77"]
    first, second = (subprocess.run(command, capture_output=True, text=True).stdout for _ in range(2))
    assert "with seed 77" in first and "in a saved case" in second
    assert len(list(Path(".opfuzz").glob("test_it-*/exp.*/case.json"))) == 1
