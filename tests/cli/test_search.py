"""What each kind of feedback is for, and the order of giant cases, seen from the command line."""

import json
from pathlib import Path

import pytest
from conftest import opfuzz
from fuzz_helpers import FITTED, both_engines, corpus, fuzz, kinds, write_kernel

DENSE = ["--op", "AddExample", "--dtype", "float32", "--layout", "contiguous", "--max-elements", 4096, "--no-shrink"]


@both_engines
def test_two_extents_that_the_target_compares_are_tried(engine):
    kernel = write_kernel("if (y->rank == 2 && y->shape[0] == 23 && y->shape[1] == 173) out[0] = 12345;")
    words = ["--engine", engine, "--target", kernel, *DENSE, "--stop-on-finding"]
    outcome = fuzz(*words, "--runs", 30000, status=1)
    assert kinds(outcome) == {("AddExample", "wrong-value")}
    if engine == "libfuzzer":
        fuzz(*words, "--runs", outcome["cases"], "--feedback", "edges,features", "--out", "blind")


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
