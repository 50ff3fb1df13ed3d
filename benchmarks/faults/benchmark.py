"""Measure how soon each planted fault is found, and print the tables of docs/fault-benchmark.md.

Each result is saved as it comes. The same command goes on where it stopped, and measures again whatever a change to
opfuzz, a fault or a limit has made stale. Exit status: 0; 1 if an engine missed a fault, or a proof or a check of
triage failed; 2 for bad usage; 3 if it could not measure.
"""
import argparse
import fnmatch
import signal
import sys
from pathlib import Path

import plant
import tables
import triage_benchmark
import trials
from workbench import ROOT, BenchmarkError, Workbench


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmark-faults", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("faults", nargs="*", metavar="FAULT", help="names, or patterns like 'cummin-*'; default: all")
    parser.add_argument("--series", action="append", choices=trials.SERIES, help="repeatable; default: all")
    parser.add_argument("--feedback", action="store_true", help="the series with and without each kind of feedback")
    parser.add_argument("--seed", action="append", type=int, metavar="N", help="repeatable; default: 1, 2 and 3")
    parser.add_argument("--no-giant", action="store_true", help="leave out the faults that need gigabytes")
    parser.add_argument("--limit", type=float, metavar="SECONDS", help="CPU time for a trial; default: by series")
    parser.add_argument("--runs", type=int, metavar="N", help="end a trial after this many cases too")
    parser.add_argument("--build", type=Path, default=ROOT / "build", metavar="DIR", help="holds bin/opfuzz")
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "fault-benchmark", metavar="DIR",
                        help="for results.jsonl and the plug-ins; default: build/fault-benchmark")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--table", action="store_true", help="measure nothing: print the newest saved results")
    action.add_argument("--prove", action="store_true",
                        help="check that each fault's case fails on it and passes on the sound plug-in")
    action.add_argument("--triage", action="store_true",
                        help="count each fault's findings, and check their sizes and causes; takes one seed, and no "
                        "giant fault")
    parser.add_argument("--only", choices=("native", "formulas", "standalone"), help="one group of faults")
    args = parser.parse_args()
    args.no_giant |= args.triage
    try:
        plant.names()
    except plant.PlantError as error:
        parser.error(str(error))
    names: set[str] = set()
    for pattern in args.faults or ["*"]:
        names.update(fnmatch.filter(plant.names(), pattern)
                     or parser.error(f"no fault is named {pattern!r}; benchmarks/faults/plant.py --list shows them"))
    args.faults = [fault for fault in map(plant.load, sorted(names)) if not (fault.is_giant and args.no_giant)]
    args.faults = [fault for fault in args.faults if args.only in (None, fault.group)]
    if not args.faults:
        parser.error("the options leave out every fault that is named")
    chosen = [series.name for series in trials.FEEDBACK] if args.feedback else args.series or trials.SERIES
    args.series = [trials.SERIES[name] for name in dict.fromkeys(chosen)]
    args.seed = list(dict.fromkeys(args.seed or [1, 2, 3]))
    return args


def prove(bench: Workbench, fault: plant.Fault) -> bool:
    target = bench.target(fault)
    real = bench.verdicts(fault.case, target) == ["fail"] and bench.passes_on_sound(fault.case, fault)
    print(f"{fault.name}: {'proved' if real else 'NOT PROVED'}", flush=True)
    return real


def collect(bench: Workbench, args: argparse.Namespace) -> list[trials.Result]:
    path = bench.folder / "results.jsonl"
    saved = trials.read_results(path)
    exact = {result.trial: result for result in saved}
    newest = {(result.trial.fault, result.trial.series, result.trial.seed): result for result in saved}
    wanted = [(fault, series, seed) for series in args.series for fault in args.faults
              for seed in series.seeds(fault, args.seed)]
    if args.table:
        return [result for fault, series, seed in wanted if (result := newest.get((fault.name, series.name, seed)))]
    results = []
    for done, (fault, series, seed) in enumerate(wanted, 1):
        trial = trials.plan(bench, fault, series, seed, args.limit, args.runs)
        result = exact.get(trial)
        if result is None:
            result = trials.measure(bench, trial)
            trials.append_result(path, result)
            print(f"[{done}/{len(wanted)}] {fault.name}, {series.name}, seed {seed}: {result.key or 'MISSED'} after "
                  f"{result.seconds:.2f} s, {result.cpu:.2f} CPU s, {result.cases} cases", file=sys.stderr)
        results.append(result)
    return results


def main() -> int:
    args = parse_arguments()
    try:
        bench = Workbench(args.build, args.out)
        if args.prove:
            return 0 if all([prove(bench, fault) for fault in args.faults if fault.has_case]) else 1
        if args.triage:
            return 0 if triage_benchmark.run(bench, args.faults, args.seed[0], args.runs) else 1
        results = collect(bench, args)
        if not results:
            raise BenchmarkError("there is no result for this selection")
    except (BenchmarkError, plant.PlantError, OSError) as error:
        print(f"benchmark-faults: {error}", file=sys.stderr)
        return 3
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # as for `| head`
    print(tables.report(results))
    engines = (trials.LIBFUZZER.name, trials.AFL.name)
    return 0 if all(result.key for result in results if result.trial.series in engines) else 1


if __name__ == "__main__":
    sys.exit(main())
