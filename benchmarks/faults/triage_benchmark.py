"""Measures triage over the planted faults: findings a fault, the size of shrunk cases, causes named, and pairs."""
import itertools
import json
import math
import random
import shutil
import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import plant
from tables import table
from workbench import Workbench

FEW_FINDINGS = 3
USUAL_RUNS = 4000
TRIES = 3  # each with four times the cases of the last, until one finds something
PAIRS_AN_OPERATOR = 2


@dataclass(frozen=True)
class Measurement:
    fault: plant.Fault
    sizes: dict[str, int]  # input elements of each finding's shrunk case, by key
    cause_named: bool | None  # None for a fault that is no known mistake


def input_elements(case: Path) -> int:
    inputs = json.loads(case.read_text(encoding="utf-8"))["inputs"]
    return sum(math.prod(max(extent, 0) for extent in tensor["shape"]) for tensor in inputs.values() if tensor)


def fuzz(bench: Workbench, faults: Sequence[plant.Fault], seed: int, runs: int) -> dict[str, Path]:
    """The shrunk cases of a run that goes on past its findings, by key. They stay, for a look at what went wrong."""
    folder = bench.folder / "triage" / "+".join(fault.name for fault in faults)
    flags = dict.fromkeys(option for fault in faults for option in fault.options)
    for attempt in range(TRIES):
        shutil.rmtree(folder, ignore_errors=True)
        run, _ = bench.opfuzz(["fuzz", "--runs", runs * 4**attempt, "--seed", seed, "--out", folder, *flags],
                              bench.target(*faults))
        if run["findings"]:
            break
    return {finding["key"]: Path(finding["case"]) for finding in run["findings"]}


def explained(bench: Workbench, case: Path, target: Path) -> list[Any]:
    explanation, _ = bench.opfuzz(["explain", case], target)
    return list(explanation["targets"][0]["findings"])


def names_cause(bench: Workbench, fault: plant.Fault, case: Path) -> bool:
    """Counts only a cause that gives every wrong element of the case bit for bit."""
    findings = explained(bench, case, bench.target(fault))
    causes = [cause for finding in findings for cause in finding.get("causes", [])]
    return any(fault.cause in (cause["name"] if fault.is_formula else cause["description"]) and cause["whole_case"]
               for cause in causes)


def measure(bench: Workbench, fault: plant.Fault, seed: int, runs: int) -> Measurement:
    cases = fuzz(bench, [fault], seed, runs)
    named = None if fault.cause is None else (not fault.has_case or names_cause(bench, fault, fault.case)) and any(
        names_cause(bench, fault, case) for case in cases.values())
    return Measurement(fault, {key: input_elements(case) for key, case in cases.items()}, named)


def can_share(first: plant.Fault, second: plant.Fault) -> bool:
    try:
        plant.edited([first, second])
    except plant.PlantError:
        return False
    return True


def draw_pairs(faults: Sequence[plant.Fault], seed: int) -> list[tuple[plant.Fault, plant.Fault]]:
    """Faults of one operator, since those of two differ in their keys anyway."""
    draw = random.Random(seed)
    pairs = []
    for operator in plant.SOURCES:
        own = [fault for fault in faults if fault.operator == operator]
        fitting = [pair for pair in itertools.combinations(own, 2) if can_share(*pair)]
        pairs += draw.sample(fitting, min(PAIRS_AN_OPERATOR, len(fitting)))
    return pairs


def are_told_apart(bench: Workbench, pair: Sequence[plant.Fault], seed: int, runs: int) -> bool:
    """Whether a run on both faults gives two findings, one whose case fails on each fault alone."""
    cases = fuzz(bench, pair, seed, 4 * runs)
    shown = [{key for key, case in cases.items() if bench.verdicts(case, bench.target(fault)) == ["fail"]}
             for fault in pair]
    return any(first != second for first, second in itertools.product(*shown))


def describe(result: Measurement) -> str:
    keys = ", ".join(f"{key.partition('.')[2]} ({size})" for key, size in result.sizes.items())
    remark = {None: "", True: "; cause named", False: "; CAUSE NOT NAMED"}[result.cause_named]
    return f"{result.fault.name}: {keys or 'NOT FOUND'}{remark}"


def summary(results: Sequence[Measurement], apart: Sequence[bool]) -> str:
    counts = [len(result.sizes) for result in results]
    sizes = [size for result in results for size in result.sizes.values()]
    named = [result.cause_named for result in results if result.cause_named is not None]
    return table(["Measure", "Result"], [
        [f"Faults that give 1 to {FEW_FINDINGS} findings",
         f"{sum(1 <= count <= FEW_FINDINGS for count in counts)} of {len(counts)}"],
        ["Faults that give exactly 1", f"{counts.count(1)} of {len(counts)}"],
        ["Most findings from one fault", str(max(counts))],
        ["Median input elements of a shrunk case",
         f"{statistics.median(sizes):g}, over {len(sizes)} findings" if sizes else "-"],
        ["Known mistakes named, with exact bits", f"{sum(named)} of {len(named)}"],
        ["Pairs of faults that give separate findings", f"{sum(apart)} of {len(apart)}"],
    ])


def run(bench: Workbench, faults: Sequence[plant.Fault], seed: int, runs: int | None) -> bool:
    """Prints the table, and returns whether every fault was found, every cause named and every pair told apart."""
    results, apart = [], []
    for fault in faults:
        results.append(measure(bench, fault, seed, runs or USUAL_RUNS))
        print(describe(results[-1]), file=sys.stderr)
    for pair in draw_pairs(faults, seed):
        apart.append(are_told_apart(bench, pair, seed, runs or USUAL_RUNS))
        print(f"{pair[0].name} with {pair[1].name}: {'separate' if apart[-1] else 'NOT SEPARATE'}", file=sys.stderr)
    print(summary(results, apart))
    return all(apart) and all(result.sizes and result.cause_named is not False for result in results)
