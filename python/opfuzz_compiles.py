"""Tells a model that compiles for each new shape from one that is slow or hangs."""

import re
import sys
import threading
import time
import traceback
from typing import Any, Callable

# Calls this slow are repeated, to see whether they were compiling.
SLOW_SECONDS = 0.03
LEAST_SPEED_UP = 8
LONGEST_COMPILE_SECONDS = 300
SIGNAL_SECONDS = 0.2
# The functions that compile in torch.compile, Triton, JAX and Numba, and not those that call what they made.
COMPILING = re.compile(r"(\w*_)?compile(_(?!wrapper)\w+)?")
RECOMPILE_LIMITS = ("cache_size_limit", "accumulated_cache_size_limit", "recompile_limit",
                    "accumulated_recompile_limit")


def keep_compiling() -> None:
    """After 8 compiles of a function, torch.compile runs it eagerly, and a search would check the wrong code."""
    config = getattr(sys.modules.get("torch._dynamo"), "config", None)
    for name in RECOMPILE_LIMITS:
        if hasattr(config, name):
            setattr(config, name, 1 << 20)


class CompileWatch:
    """`restart_clock` asks the harness to count the time limit afresh."""

    def __init__(self, restart_clock: Callable[[], Any]) -> None:
        self.restart_clock = restart_clock
        self.started = 0.0  # of the call in progress, if there is one
        self.compiles = 0
        self.longest = 0.0
        self.slow_repeats = 0
        keep_compiling()
        threading.Thread(target=self._watch, args=(threading.get_ident(),), daemon=True).start()

    def _watch(self, caller: int) -> None:
        while True:
            time.sleep(SIGNAL_SECONDS)
            seconds = time.monotonic() - self.started
            if self.started and SIGNAL_SECONDS < seconds < LONGEST_COMPILE_SECONDS and (
                    self.compiles > 1 and seconds < 3 * self.longest or self._is_compiling(caller)):
                self.restart_clock()

    @staticmethod
    def _is_compiling(thread: int) -> bool:
        frames = traceback.walk_stack(sys._current_frames()[thread])
        return any(COMPILING.fullmatch(frame.f_code.co_name) for frame, _ in frames)

    def compile_seconds(self, seconds: float, repeat: Callable[[], Any]) -> float:
        """How much of a slow call went on compiling: all, if a repeat is far quicker, or none."""
        keep_compiling()
        self.slow_repeats += 1
        # A model that is just slow is repeated ever more rarely.
        if self.slow_repeats > 4 and self.slow_repeats & (self.slow_repeats - 1):
            return 0
        self.restart_clock()
        started = time.monotonic()
        try:
            repeat()
        except Exception:
            return 0
        if (time.monotonic() - started) * LEAST_SPEED_UP > seconds:
            return 0
        self.compiles, self.longest, self.slow_repeats = self.compiles + 1, max(self.longest, seconds), 0
        return seconds
