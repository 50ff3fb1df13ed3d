"""Measures opfuzz and its peers side by side, and prints the tables of docs/speed.md. Run it by scripts/benchmark."""
import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from hypothesis_peer import seconds_a_case
from library import Library
from sweeps import measure_sweeps
from timing import Table, median, race, speedup
from workloads import ROWS, Row, Tensors, Workload

SHAPE = (1024, 4096)
LARGE_SHAPE = (10240, 4096)
NS_AN_ELEMENT = 1e9 / (SHAPE[0] * SHAPE[1])
LONG_ROUNDS = 3  # for what takes seconds a round
FUZZ_CASES = 100_000
PEER_SECONDS = 2
SMALL_CASE = 64  # elements, at most


def check_same_work(name: str, ours: Tensors, theirs: Tensors) -> None:
    """Guards against timing two different computations. Accuracy is the oracles' business."""
    for our, their in zip(ours, theirs, strict=True):
        our, their = our[:64], their[:64]
        close = torch.isclose(our, their, rtol=0.02, atol=1e-6) if our.is_floating_point() else our == their
        if close.float().mean() < 0.99:
            sys.exit(f"benchmark: {name}: PyTorch computes something else")


def warmed_up(library: Library, row: Row, shape: tuple[int, int]) -> Workload:
    work = row.make(library, shape)
    work.ours()
    check_same_work(row.name, work.outputs, work.peer())
    return work


def copy_of_same_bytes(work: Workload) -> Callable[[], object]:
    """Reads half as many bytes as the operator's tensors hold, and writes the other half."""
    size = sum(tensor.nbytes for tensor in [*work.inputs, *work.outputs]) // 2
    source, target = torch.ones(size, dtype=torch.uint8), torch.ones(size, dtype=torch.uint8)
    return partial(target.copy_, source)


def measure_kernels(library: Library, rows: list[Row], options: argparse.Namespace) -> None:
    table = Table("Kernels on one core", "Operator", "Ours, ns", "PyTorch, ns", "Copy, ns", "Target", "Ratio",
                  "Ratio at ten times the size")
    for row in rows:
        work = warmed_up(library, row, SHAPE)
        ours, peer, copy = race([work.ours, work.peer, copy_of_same_bytes(work)], options.rounds)
        large = "not run"
        if options.large:
            work = warmed_up(library, row, LARGE_SHAPE)
            large_ours, large_peer = race([work.ours, work.peer], LONG_ROUNDS)
            large = speedup(large_ours, large_peer, row.target)
        table.add(row.name, *(median(samples, NS_AN_ELEMENT) for samples in (ours, peer, copy)), f"{row.target}x",
                  speedup(ours, peer, row.target), large)


def measure_threads(library: Library, rows: list[Row], options: argparse.Namespace) -> None:
    def on_threads(count: int, call: Callable[[], None]) -> None:
        library.set_threads(count)
        call()
        library.set_threads(1)

    table = Table("Kernels on two threads", "Operator", "One thread, ns", "Two threads, ns", "Target", "Ratio")
    for row in rows:
        call = row.make(library, SHAPE).ours
        on_threads(2, call)
        one, two = race([partial(on_threads, count, call) for count in (1, 2)], options.rounds, time.perf_counter)
        table.add(row.name, median(one, NS_AN_ELEMENT), median(two, NS_AN_ELEMENT), "1.7x", speedup(two, one, 1.7))


def measure_compiled(library: Library, rows: list[Row], options: argparse.Namespace) -> None:
    table = Table("Against torch.compile", "Operator", "Ours, ns", "torch.compile, ns", "Ratio")
    for row in rows:
        work = warmed_up(library, row, SHAPE)
        compiled = torch.compile(work.peer, dynamic=False)
        try:
            check_same_work(row.name, work.outputs, compiled())
        except RuntimeError as error:
            table.add(row.name, "", f"does not run: {type(error).__name__}", "")
            continue
        ours, peer = race([work.ours, compiled], options.rounds)
        table.add(row.name, median(ours, NS_AN_ELEMENT), median(peer, NS_AN_ELEMENT), speedup(ours, peer))


def measure_oracles(build: Path) -> None:
    table = Table("Judging large cases", "Operator", "Ours, ns", "Plain MPFR, ns", "Target", "Ratio",
                  "Ratio to one evaluation")
    for row in json.loads(subprocess.check_output([build / "benchmarks/oracle-speed"]))["rows"]:
        ours, peer = row["ours_ns"], row["peer_ns"]
        target = row.get("target_ratio", 700 if row["name"].startswith("Xlog1py") else 400)
        once = f"{row['once_ns'] / statistics.median(ours):.0f}x" if "once_ns" in row else ""
        table.add(row["name"], median(ours), median(peer), f"{target}x", speedup(ours, peer, target), once)


def fuzz(build: Path, seed: int) -> tuple[float, float]:
    """CPU seconds a case, start-up and workers included, and the mean number of elements in a case."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as out:
        command = [str(build / "bin/opfuzz"), "fuzz", "--op", "Xlog1py", "--json", "--jobs", "1", "--out", out,
                   "--runs", str(FUZZ_CASES), "--seed", str(seed), "--max-elements", str(SMALL_CASE)]
        run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode != 0:
        sys.exit(f"benchmark: opfuzz fuzz ended with status {run.returncode}:\n{run.stderr}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    report = json.loads(run.stdout)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds / report["cases"], report["elements"] / report["cases"]


def measure_fuzzing(build: Path) -> None:
    ours, our_sizes, peer, peer_sizes = [], [], [], []
    for seed in range(1, LONG_ROUNDS + 1):
        seconds, size = fuzz(build, seed)
        ours.append(seconds)
        our_sizes.append(size)
        peer_sizes.append(round(size))
        peer.append(seconds_a_case(round(size), PEER_SECONDS, seed))
    Table("Fuzzing small cases", "Operator", "Ours, cases a second", "Hypothesis, cases a second",
          "Mean elements, ours / theirs", "Target", "Ratio").add(
        "Xlog1py", median([1 / s for s in ours]), median([1 / s for s in peer]),
        f"{statistics.mean(our_sizes):.1f} / {statistics.mean(peer_sizes):.1f}", "150x", speedup(ours, peer, 150))


def parse_options() -> argparse.Namespace:
    tables = ["kernels", "threads", "compile", "oracles", "fuzzing", "sweeps"]
    parser = argparse.ArgumentParser(prog="scripts/benchmark [--python PATH]", description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables, help="default: all")
    parser.add_argument("--rows", default="", metavar="REGEX", help="only the kernel rows whose names match")
    parser.add_argument("--rounds", type=int, default=7, metavar="N", help="for the kernels; default: %(default)s")
    parser.add_argument("--no-large", dest="large", action="store_false", help="skip the size ten times larger")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build", metavar="DIR")
    options = parser.parse_args()
    try:
        options.rows = [row for row in ROWS if re.search(options.rows, row.name, re.IGNORECASE)]
    except re.error as error:
        parser.error(f"--rows: {error}")
    if not options.rows:
        parser.error("--rows matches none of:\n  " + "\n  ".join(row.name for row in ROWS))
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not (options.build / "kernels/libopfuzz_kernels.so").exists():
        parser.error(f"{options.build} holds no kernel library: run scripts/build")
    return options


def main() -> None:
    options = parse_options()
    library = Library(options.build / "kernels/libopfuzz_kernels.so")
    torch.manual_seed(0)
    torch.set_num_threads(1)
    library.set_threads(1)
    print(f"PyTorch {torch.__version__}; {os.cpu_count()} cores; load average {os.getloadavg()[0]:.1f} at the start.")
    if "kernels" in options.tables:
        measure_kernels(library, options.rows, options)
    if "threads" in options.tables:
        measure_threads(library, [row for row in options.rows if row.threaded], options)
    if "compile" in options.tables:
        measure_compiled(library, [row for row in options.rows if row.compiled], options)
    if "oracles" in options.tables:
        measure_oracles(options.build)
    if "fuzzing" in options.tables:
        measure_fuzzing(options.build)
    if "sweeps" in options.tables:
        measure_sweeps(options.build)


if __name__ == "__main__":
    main()
