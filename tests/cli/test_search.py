"""What each kind of feedback is for, and the order of giant cases, seen from the command line."""

import json
from pathlib import Path

import pytest
from conftest import opfuzz
from fuzz_helpers import FITTED, both_engines, corpus, fuzz, kinds, write_kernel

DENSE = ["--op", "AddExample", "--dtype", "float32", "--layout", "contiguous", "--max-elements", 4096, "--no-shrink"]
TWO_EXTENTS = "if (y->rank == 2 && y->shape[0] == 23 && y->shape[1] == 173) out[0] = 12345;"


@both_engines
def test_two_extents_that_the_target_compares_are_tried(engine):
    kernel = write_kernel(TWO_EXTENTS)
    words = ["--engine", engine, "--target", kernel, *DENSE, "--stop-on-finding"]
    outcome = fuzz(*words, "--runs", 30000, status=1)
    assert kinds(outcome) == {("AddExample", "wrong-value")}
    if engine == "libfuzzer":
        fuzz(*words, "--runs", outcome["cases"], "--feedback", "edges,features", "--out", "blind")


BEFORE_THE_TEST = {
    "crash": "\n#ifndef __OPTIMIZE__\nif (n % 3 == 2 && n < 99) abort();\n#endif\n",
    "table": "static int table[99999], filled; for (; filled < 99999; filled++) table[filled]++;",
}


@pytest.mark.parametrize("obstacle", BEFORE_THE_TEST)
def test_tracing_goes_on_past_a_crash_of_its_build_and_a_table_that_the_first_call_fills(obstacle):
    kernel = write_kernel(BEFORE_THE_TEST[obstacle] + TWO_EXTENTS)
    outcome = fuzz("--target", kernel, *DENSE, "--stop-on-finding", "--runs", 8000, status=1)
    assert kinds(outcome) == {("AddExample", "wrong-value")}


def test_a_plugin_that_cannot_be_traced_is_still_searched():
    kernel = write_kernel("\n#ifndef __OPTIMIZE__\n#error not without the optimiser\n#endif\n")
    assert fuzz("--target", kernel, *DENSE, "--runs", 4000)["cases"] == 4000


def test_edges_and_features_each_fill_the_corpus():
    kernel = write_kernel("static volatile int sink;" + "".join(f"if (n == {n}) sink += {n};" for n in range(1, 30)))
    sizes = {}
    for kind in "edges", "features", "comparisons":
        fuzz("--target", kernel, "--op", "AddExample", *FITTED, "--runs", 600, "--feedback", kind, "--out", kind)
        sizes[kind] = len(corpus(kind))
    assert sizes["edges"] >= 20 and sizes["features"] >= 20 and sizes["comparisons"] == 0
    assert "did you mean" in opfuzz("fuzz", "--feedback", "edge", status=2).stderr


@pytest.mark.parametrize("outcomes, moved", [(["passed", "failed", "no-time"], 2), (["no-time", "no-time"], 1)])
def test_a_campaign_goes_on_with_the_giants_that_it_had_no_time_for(outcomes, moved):
    def night():
        before = set(Path("memory/nights").glob("*"))
        opfuzz("campaign", "--out", "memory", "--op", "AddExample", "--giant", "--memory", "1M", "--runs", 30,
               "--jobs", 1, "--engine", "libfuzzer")
        (path,) = set(Path("memory/nights").glob("*")) - before
        return path, json.loads(path.read_text())

    path, first = night()
    order = [giant["purpose"] for giant in first["run"]["giants"]]
    for giant, outcome in zip(first["run"]["giants"], outcomes):
        giant["outcome"] = outcome
    path.write_text(json.dumps(first))
    assert [giant["purpose"] for giant in night()[1]["run"]["giants"]] == order[moved:] + order[:moved]
