"""A slice of the fault benchmark, limited by case count. scripts/benchmark-faults runs the whole of it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, opfuzz_json

FAULTS = ROOT / "benchmarks" / "faults"
REGRESSIONS = ROOT / "corpora" / "regressions" / "faults"
sys.path.insert(0, str(FAULTS))
import plant  # noqa: E402
import tables  # noqa: E402
import trials  # noqa: E402


def library(*faults):
    """Unoptimised and without sanitizers, which builds ten times sooner. Only numeric feedback guides the search."""
    source = plant.plant(faults, Path("planted"))
    subprocess.run(["clang", "-shared", "-fPIC", "-I", ROOT / "include", source, "-lm", "-o", "planted.so"], check=True)
    return "planted.so"


def benchmark(*words, status=0):
    command = [ROOT / "scripts" / "benchmark-faults", *words, "--build", BUILD, "--out", "bench"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def test_every_fault_fits_the_sound_plugin_and_has_a_case():
    faults = [plant.load(name) for name in plant.names()]
    for fault in faults:
        assert plant.edited([fault]) != plant.edited([]), fault.name
        assert not fault.has_case or json.loads(fault.case.read_text())["op"] == fault.operator, fault.name
    assert set(REGRESSIONS.iterdir()) <= {fault.case for fault in faults}


def test_sound_kernels_pass_the_cases_of_the_faults():
    counts = opfuzz_json("replay", REGRESSIONS, "--target", library(), "--target", "builtin")["counts"]
    assert counts["passed"] == len(list(REGRESSIONS.iterdir()))


@pytest.mark.parametrize(
    "name",
    [
        "add-one-tail-vector",
        "cummin-empty-before-dim",
        "cummin-line-start-32-bits",
        "maxgrad-16-bit-sum",
        "swiglu-empty-group-stalls-core",
        "swiglu-fp8-through-bfloat16",
        "swiglu-round-up-at-equality",
        "xlog1py-broadcast-takes-larger",
        "xlog1py-series-too-far",
    ],
)
def test_the_search_finds_a_planted_fault(name):
    limits = ["--runs", 5000, "--max-elements", 512, "--stop-on-finding", "--no-shrink"]
    run = opfuzz_json("fuzz", "--target", library(name), "--seed", 1, *limits, *plant.load(name).flags, status=1)
    assert [finding["op"] for finding in run["findings"]] == [plant.load(name).operator]


def test_the_script_reports_finds_and_misses_and_resumes():
    words = ["add-int32-saturates", "--series", "libfuzzer", "--seed", "1", "--runs"]
    assert "| 0 of 1 |" in benchmark(*words, "1", status=1).stdout
    first = benchmark(*words, "2000")
    assert "| 1 of 1 |" in first.stdout and "AddExample.wrong-value.integer-saturation" in first.stderr
    again = benchmark(*words, "2000")
    assert (again.stdout, again.stderr) == (first.stdout, "")


def test_feedback_is_compared_trial_by_trial_and_a_miss_counts_as_its_limit():
    def result(series, seed, cpu):
        trial = trials.Trial("example-two-extents", series, seed, 60, None, "", "")
        return trials.Result(trial, "key" if cpu else None, 0, 0, cpu)

    guided = [result("libfuzzer", seed, cpu) for seed, cpu in enumerate([1, 2, 9, 100])]
    blind = [result("no-comparisons", seed, cpu) for seed, cpu in enumerate([0, 3, 4])]
    assert "| No comparisons | 3 | 2.00 / 4.00 | 4.00 / 22 | 1 | 1 |" in tables.report(guided + blind)
