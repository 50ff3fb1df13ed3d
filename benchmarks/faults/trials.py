"""The benchmark's series, one trial of each, and the file that keeps the results."""
import json
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

import allclose_control
import plant
from workbench import BenchmarkError, Workbench, digest

GIANT_LIMIT = 300


@dataclass(frozen=True)
class Series:
    name: str
    title: str
    limit: float  # CPU seconds
    flags: tuple[str, ...] = ()
    every_seed: bool = False
    giants: bool = False
    all_operators: bool = False
    formulas: bool = True  # it takes standalone faults, and those of the catalogue's operators, too

    def seeds(self, fault: plant.Fault, seeds: list[int]) -> list[int]:
        if (not fault.has_case and not self.formulas) or (self is AS_FORMULA and not suits_a_formula(fault)):
            return []
        if fault.is_giant:
            return seeds[:1] if self.giants else []
        return seeds if self.every_seed else seeds[:1]


LIBFUZZER = Series("libfuzzer", "libFuzzer", 60, every_seed=True, giants=True)
AFL = Series("afl", "AFL++", 120, ("--engine", "afl"), every_seed=True, giants=True)
ALL_FIVE = Series("all-five", "libFuzzer, five operators", 60, all_operators=True, formulas=False)
NO_FEEDBACK = Series("no-feedback", "No feedback", LIBFUZZER.limit, ("--no-feedback",), every_seed=True)
KINDS = ("edges", "features", "comparisons")
WITHOUT_ONE = [Series(f"no-{kind}", f"No {kind}", LIBFUZZER.limit,
                      ("--feedback", ",".join(other for other in KINDS if other != kind)), every_seed=True)
               for kind in KINDS]
FEEDBACK = [LIBFUZZER, *WITHOUT_ONE, NO_FEEDBACK]
ALLCLOSE = Series("allclose", "Uniform, allclose", 10, formulas=False)
AS_FORMULA = Series("as-formula", "libFuzzer, native operator as a formula", 30, formulas=False)
SERIES = {series.name: series for series in (LIBFUZZER, AFL, ALL_FIVE, AS_FORMULA, *FEEDBACK, ALLCLOSE)}
NATIVE_FORMULAS = {"AddExample": "add_example", "Xlog1py": "xlog1py"}


def suits_a_formula(fault: plant.Fault) -> bool:
    return fault.operator in NATIVE_FORMULAS and not fault.flags


@dataclass(frozen=True)
class Trial:
    fault: str
    series: str
    seed: int
    limit: float
    runs: int | None
    sources: str  # digest of the faulty plug-in
    build: str  # digest of what searched it


@dataclass(frozen=True)
class Result:
    trial: Trial
    key: str | None  # None for a miss
    seconds: float  # to the first sighting, or of the whole run for a miss
    cases: int
    cpu: float


def plan(bench: Workbench, fault: plant.Fault, series: Series, seed: int, limit: float | None,
         runs: int | None) -> Trial:
    control = Path(allclose_control.__file__)
    build = digest([control, control.with_name("random_calls.py")]) if series is ALLCLOSE else bench.build_digest
    sources = digest(bench.target(fault).parent.iterdir())
    limit = limit or (GIANT_LIMIT if fault.is_giant else series.limit)
    return Trial(fault.name, series.name, seed, limit, runs, sources, build)


def fuzz(bench: Workbench, trial: Trial) -> Result:
    fault, series = plant.load(trial.fault), SERIES[trial.series]
    # The CPU limit is what ends a run; a budget in wall time would shrink on a busy machine.
    budget = ["--time", "24h"] if trial.runs is None else ["--runs", str(trial.runs)]
    with tempfile.TemporaryDirectory() as fresh:
        options = [*series.flags, *fault.options]
        if series is AS_FORMULA:
            options += ["--op", f"{plant.FORMULAS / 'natives.py'}:{NATIVE_FORMULAS[fault.operator]}"]
        target = bench.target(fault, all_operators=series.all_operators)
        bench.compile(options, target)
        words = ["fuzz", "--stop-on-finding", "--no-shrink", "--seed", trial.seed, "--out", fresh]
        run, cpu = bench.opfuzz([*words, *budget, *options], target, trial.limit)
        if not run["findings"]:
            return Result(trial, None, run["seconds"], run["cases"], cpu)
        found = run["findings"][0]
        if not bench.passes_on_sound(Path(found["case"]), fault):
            raise BenchmarkError(f"{trial}: the case of {found['key']} does not pass on the sound plug-in either")
        if not fault.has_case and bench.verdicts(Path(found["case"]), target) != ["fail"]:
            print(f"{fault.name}: the case of {found['key']} does not fail again, so it is a miss", file=sys.stderr)
            return Result(trial, None, run["seconds"], run["cases"], cpu)
        return Result(trial, found["key"], found["seconds"], found["cases"], cpu)


def measure(bench: Workbench, trial: Trial) -> Result:
    if trial.series != ALLCLOSE.name:
        return fuzz(bench, trial)
    folder = bench.folder / "allclose" / digest(plant.SOUND.iterdir())
    outcome = allclose_control.run(plant.load(trial.fault), folder, trial.limit, trial.seed, trial.runs)
    return Result(trial, outcome.failure, outcome.seconds, outcome.cases, outcome.cpu)


def read_results(path: Path) -> list[Result]:
    """Oldest first. A line that a kill cut short is left out, so its trial runs again."""
    results = []
    for line in path.read_text(encoding="utf-8").splitlines() if path.exists() else []:
        try:
            fields = json.loads(line)
        except json.JSONDecodeError:
            continue
        results.append(Result(Trial(**fields.pop("trial")), **fields))
    return results


def append_result(path: Path, result: Result) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write("\n" + json.dumps(asdict(result)))
