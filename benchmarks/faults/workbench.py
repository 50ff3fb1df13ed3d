"""Runs opfuzz on planted faults, in a folder that keeps their sources and builds."""
import hashlib
import json
import math
import os
import tempfile
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import metering
import plant

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


class BenchmarkError(Exception):
    """A measurement that could not be made, or cannot be trusted."""


def digest(paths: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for path in sorted(filter(Path.is_file, paths)):
        total.update(hashlib.sha256(path.read_bytes()).digest())
    return total.hexdigest()[:16]


class Workbench:
    def __init__(self, build: Path, folder: Path) -> None:
        self.build = build.resolve()
        self.folder = folder.resolve()
        self.program = self.build / "bin" / "opfuzz"
        if not self.program.exists():
            raise BenchmarkError(f"{self.program} is missing; run scripts/build first")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(self.folder / "cache")}

    @cached_property
    def build_digest(self) -> str:
        """Changes with the programs and with the seeds."""
        seeds = self.build / "share" / "opfuzz" / "corpora" / "seeds"
        return digest([self.program, *(self.build / "libexec").iterdir(), *seeds.rglob("*")])

    def target(self, *faults: plant.Fault, all_operators: bool = False) -> Path:
        names = [fault.name for fault in faults]
        source = plant.plant(names, self.folder / "sources" / "+".join(names))
        return source.with_name("all.c") if all_operators else source

    def compile(self, options: Sequence[str], target: Path) -> None:
        """A run of one case leaves the plug-in in opfuzz's cache, so that the next run's time is all search."""
        with tempfile.TemporaryDirectory() as scratch:
            words = ["fuzz", "--runs", "1", "--no-shrink", "--out", scratch, "--target", str(target), *options]
            metering.run([str(self.program), *(word for word in words if word != "--giant")], self.environment,
                         lambda _: False)

    def opfuzz(self, words: Sequence[object], target: Path, cpu_limit: float = math.inf) -> tuple[Any, float]:
        """Returns a command's JSON and its CPU seconds."""
        command = [str(word) for word in (self.program, *words, "--target", target, "--json")]
        finished = metering.run(command, self.environment, lambda cpu: cpu >= cpu_limit)
        # A crash's case may hold only open elements, and its replay on a sound kernel then checks nothing.
        if finished.status not in (0, 1) and not (words[0] == "replay" and '"open"' in finished.output):
            raise BenchmarkError(f"{' '.join(command)} exited with {finished.status}:\n{finished.errors}")
        return json.loads(finished.output), finished.cpu

    def verdicts(self, cases: Path, target: Path) -> list[str]:
        """No Python is at hand, since a saved case carries its formula."""
        document, _ = self.opfuzz(["replay", cases, "--python", "/nonexistent"], target)
        return [result["verdict"] for result in document["results"]]

    def passes_on_sound(self, case: Path, fault: plant.Fault) -> bool:
        return self.verdicts(case, fault.sound) == ["pass"]
