"""The speed of `opfuzz sweep`, beside a plain C loop and on two jobs."""
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import Table, median, speedup

LOW, HIGH = "0x1p-16", "65536"  # 32 binades, which reach every branch of tanhf
ROUNDS = 3


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - start, printed


def measure_sweeps(build: Path) -> None:
    sweep = [str(build / "bin/opfuzz"), "sweep", "--op", "tanh", "--target", "libm.so.6:tanhf",
             "--range", f"x={LOW}:{HIGH}"]
    loop: list[float] = []
    one: list[float] = []
    two: list[float] = []
    for _ in range(ROUNDS):
        seconds, worst = timed([str(build / "benchmarks/tanh-loop"), LOW, HIGH])
        loop.append(seconds)
        for jobs, samples in ((1, one), (2, two)):
            with tempfile.TemporaryDirectory() as out:
                seconds, printed = timed([*sweep, "--jobs", str(jobs), "--out", out, "--json"])
            samples.append(seconds)
            result = json.loads(printed)
            if abs(result["worst_ulps"] - float(worst)) > 1e-4:
                sys.exit(f"benchmark: the sweep gives {result['worst_ulps']} ulp, and the loop {worst}")
    scale = 1e9 / result["elements"]
    table = Table("Sweeps", "Sweep of tanhf", "Ours, ns", "Peer", "Peer, ns", "Target", "Ratio")
    table.add("One job", median(one, scale), "a C loop", median(loop, scale), "1x", speedup(one, loop, 1))
    table.add("Two jobs", median(two, scale), "one job", median(one, scale), "1.8x", speedup(two, one, 1.8))
