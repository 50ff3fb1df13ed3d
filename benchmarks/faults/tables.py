"""The benchmark's results as Markdown."""
import math
from collections.abc import Callable, Iterable, Sequence
from statistics import mean, median, median_high

import plant
from trials import ALLCLOSE, FEEDBACK, LIBFUZZER, SERIES, Result, Series


def number(value: float) -> str:
    if math.isinf(value):
        return "miss"
    return f"{value:.2f}" if value < 10 else f"{value:.0f}"


def wall(result: Result) -> float:
    return result.seconds if result.key else math.inf


def cpu(result: Result) -> float:
    return result.cpu if result.key else math.inf


def median_cases(results: Sequence[Result]) -> str:
    cases = median_high(result.cases if result.key else math.inf for result in results)
    return "miss" if math.isinf(cases) else f"{cases:,}"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join([f"| {' | '.join(head)} |", "|---" * len(head) + "|", *(f"| {' | '.join(row)} |" for row in rows)])


def select(results: Sequence[Result], series: Series, fault: str | None = None) -> list[Result]:
    chosen = (r for r in results if r.trial.series == series.name and fault in (None, r.trial.fault))
    return sorted(chosen, key=lambda result: result.trial.seed)


def summary_row(title: str, results: Sequence[Result]) -> list[str]:
    """A miss counts as longer than any time."""
    def spread(clock: Callable[[Result], float]) -> str:
        times = sorted(map(clock, results))
        return " / ".join(map(number, (median_high(times), times[len(times) * 9 // 10], times[-1])))

    faults = {result.trial.fault for result in results}
    missed = {result.trial.fault for result in results if not result.key}
    return [title, f"{max(result.trial.limit for result in results):g}", f"{len(faults - missed)} of {len(faults)}",
            f"{sum(1 for result in results if result.key)} of {len(results)}", spread(wall), spread(cpu),
            median_cases(results)]


def summary(results: Sequence[Result], giants: set[str]) -> str:
    rows = []
    for suffix, giant in (("", False), (", giant faults", True)):
        for series in SERIES.values():
            if chosen := [r for r in select(results, series) if (r.trial.fault in giants) == giant]:
                rows.append(summary_row(series.title + suffix, chosen))
    return table(["Search", "Limit, CPU s", "Faults always found", "Trials found", "Seconds: median / 90% / worst",
                  "CPU seconds: median / 90% / worst", "Median cases"], rows)


def feedback(results: Sequence[Result]) -> str:
    """Compares trials of one fault and seed. A miss counts as its limit, so a ratio may be understated."""
    def spent(result: Result) -> float:
        return result.cpu if result.key else result.trial.limit

    guided = {(result.trial.fault, result.trial.seed): result for result in select(results, LIBFUZZER)}
    rows = []
    for series in FEEDBACK[1:]:
        pairs = [(guided[key], result) for result in select(results, series)
                 if (key := (result.trial.fault, result.trial.seed)) in guided]
        if pairs:
            ratios = [spent(without) / spent(every) for every, without in pairs]
            times = [[spent(result) for result in side] for side in zip(*pairs)]
            rows.append([series.title, str(len(pairs)),
                         *(f"{number(median(side))} / {number(mean(side))}" for side in times),
                         str(sum(ratio >= 2 for ratio in ratios)), str(sum(ratio <= 1 / 2 for ratio in ratios))])
    return table(["Search", "Trials", "CPU seconds with all feedback: median / mean", "Without",
                  "Trials twice as slow without", "Twice as fast"], rows) if rows else ""


def cell(results: Sequence[Result]) -> str:
    """The seconds of each seed, then the most CPU seconds that a successful one took."""
    found = [result.cpu for result in results if result.key]
    seconds = ", ".join(number(wall(result)) for result in results) or "-"
    return f"{seconds} ({number(max(found))})" if found else seconds


def per_fault(results: Sequence[Result], faults: Sequence[plant.Fault]) -> str:
    columns = [series for series in SERIES.values() if select(results, series)]
    rows = ([f"`{' '.join([fault.name, *fault.flags])}`", fault.kind,
             *(cell(select(results, series, fault.name)) for series in columns)]
            for fault in sorted(faults, key=lambda fault: (fault.kind.lower(), fault.name)))
    return table(["Fault", "Kind", *(series.title for series in columns)], rows)


def report(results: Sequence[Result]) -> str:
    faults = [plant.load(name) for name in {result.trial.fault for result in results}]
    parts = [summary(results, {fault.name for fault in faults if fault.is_giant}), feedback(results),
             per_fault(results, faults)]
    builds = {result.trial.build for result in results if result.trial.series != ALLCLOSE.name}
    if len(builds) > 1:
        parts.append(f"These results come from {len(builds)} different builds of opfuzz.")
    return "\n\n".join(filter(None, parts))
