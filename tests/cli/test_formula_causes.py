"""Findings of formula operators: found, shrunk, keyed, and explained by step."""

import json
import math
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, opfuzz, opfuzz_json, tensor, write_case

sys.path.insert(0, str(ROOT / "benchmarks" / "faults"))
import plant  # noqa: E402

FORMULA = """import opfuzz as of

@of.operator(x="... n")
def scaled(x):
    squares = x * x
    peak = of.max(x, -1)
    return of.sum(squares, -1) / 8 + peak
"""


def library(source):
    subprocess.run(["clang", "-shared", "-fPIC", "-I", ROOT / "include", source, "-lm", "-o", "kernel.so"], check=True)
    return "kernel.so"


def findings(name, *options):
    fault = plant.load(name)
    target = library(plant.plant([name], Path("planted")))
    run = opfuzz_json("fuzz", *fault.options, "--target", target, "--seed", 1, "--out", "out", *options, status=1)
    return {found["key"].split(".", 1)[1]: Path(found["case"]) for found in run["findings"]}


def recorded(dtype, x, y):
    Path("scaled.py").write_text(FORMULA)
    trace = [sys.executable, "-B", "-m", "opfuzz", "trace", "scaled.py"]
    graph = json.loads(subprocess.check_output(trace, env={"PYTHONPATH": str(ROOT / "python")}))[0]
    inputs, outputs = {"x": tensor(dtype, [len(x)], x)}, {"y": tensor(dtype, [], [y])}
    return ["explain", write_case("case.json", "scaled", inputs, outputs=outputs, formula=graph)]


@pytest.mark.parametrize(
    "dtype, x, y, name, description",
    [
        ("float32", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11], 204 / 8 + 11, "lost-tail",
         "t2 = sum(t1) (scaled.py:7) leaves out the last 3 of its 11 terms"),
        ("float32", [1, 1, 1, 1, 2], 8 / 8 + 1, "lost-tail",
         "t6 = max(x) (scaled.py:6) leaves out the last 1 of its 5 terms"),
        ("float32", [1.001, 3], (1.001953125 + 9) / 8 + 3, "16-bit-step",
         "t1 = x * x (scaled.py:5) is rounded to float16"),
        ("float32", [16, 1, 1, 1, 1], 256 / 8 + 16, "16-bit-accumulator",
         "t2 = sum(t1) (scaled.py:7) keeps its running sum in bfloat16"),
        ("float16", [200, 200], "inf", "step-overflow", "t2 = sum(t1) (scaled.py:7) overflows, as it would in float16"),
    ],
)
def test_explain_names_the_step_and_the_line(dtype, x, y, name, description):
    causes = opfuzz_json(*recorded(dtype, x, y), status=1)["targets"][0]["findings"][0]["causes"]
    assert {"name": name, "description": description, "whole_case": True, "exact_bits": True} in causes


def test_a_cause_that_misses_the_last_bits_says_so():
    words = recorded("float32", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11], 36.5 + 2.0**-17)
    causes = opfuzz_json(*words, status=1)["targets"][0]["findings"][0]["causes"]
    assert [(cause["name"], cause["exact_bits"]) for cause in causes] == [("lost-tail", False)]
    assert "but for the last bits" in opfuzz(*words, status=1).stdout


def test_a_result_that_no_mistake_gives_has_no_cause_and_shows_its_steps():
    words = recorded("float32", [1.5, 2.5], 77)
    found = opfuzz_json(*words, status=1)["targets"][0]["findings"][0]
    assert found["causes"] == []
    steps = {step["step"]: step for step in found["element"]["steps"]}
    total = steps["t2 = sum(t1)"]
    low, high = map(float, total["admitted"].split(" to "))
    assert (total["line"], total["exact"]) == (7, "8.5") and 8.4999 < low < 8.5 < high < 8.5001
    assert "t2 = sum(t1)" in opfuzz(*words, status=1).stdout


@pytest.mark.parametrize(
    "name, keys, most_elements",
    [
        ("argmax-skips-nan", {"nan-dropped"}, 2),
        ("softmax-maximum-starts-at-zero", {"non-finite", "near", "far", "needs-size"}, 4),
        ("attention-mask-in-other-corner", {"non-finite", "near", "far", "nan-lost", "needs-size"}, 8),
        ("rope-second-half-misaligned", {"needs-size"}, 48),
    ],
)
def test_a_finding_shrinks_to_one_short_cell(name, keys, most_elements):
    found = findings(name, "--runs", 3000, "--max-elements", 512, "--stop-on-finding")
    assert set(found) <= {f"wrong-value.{key}" for key in keys}
    inputs = [json.loads(case.read_text())["inputs"].values() for case in found.values()]
    assert min(sum(math.prod(each["shape"]) for each in tensors) for tensors in inputs) <= most_elements


def test_an_inaccurate_kernel_has_few_keys():
    found = findings("elu-exp-minus-one", "--runs", 150, "--max-elements", 64, "--no-shrink")
    assert {"wrong-value.far", "wrong-value.near"} <= set(found) and len(found) <= 3


@pytest.mark.parametrize("file", sorted(set(plant.FORMULA_SOURCES.values())))
def test_sound_kernels_pass(file):
    operators = [word for name, own in plant.FORMULA_SOURCES.items() if own == file for word in ("--op", name)]
    limits = ["--runs", 600, "--max-elements", 512, "--seed", 1]
    assert opfuzz_json("fuzz", *operators, "--target", library(plant.FORMULAS / file), *limits)["findings"] == []


def test_a_fault_in_broadcasting_a_batch_is_keyed_so():
    Path("dot.py").write_text(
        'import opfuzz as of\n@of.operator(x="... n", y="... n", broadcast=True)\n'
        "def dot(x, y):\n    return of.sum(x * y, -1)\n"
    )
    Path("kernel.c").write_text(
        f'''#include "{plant.FORMULAS}/rows.h"
        opfuzz_status opfuzz_dot(const opfuzz_tensor *x, const opfuzz_tensor *y, const opfuzz_tensor *z) {{
            if (x->rank != 2 || y->rank != 2 || x->shape[0] < y->shape[0] || y->shape[0] == 0)
                return OPFUZZ_UNSUPPORTED;
            for (int64_t r = 0; r < x->shape[0]; r++) {{
                float total = 0;
                for (int64_t i = 0; r < y->shape[0] && i < x->shape[1]; i++)
                    total += get(row_at(x, 1, r), i) * get(row_at(y, 1, r), i);
                put(row_at(z, -1, r), 0, total);
            }}
            return OPFUZZ_OK;
        }}'''
    )
    limits = ["--runs", 3000, "--max-elements", 64, "--seed", 1, "--stop-on-finding"]
    run = opfuzz_json("fuzz", "--op", "dot.py", "--target", library("kernel.c"), *limits, status=1)
    assert [found["key"] for found in run["findings"]] == ["dot.wrong-value.needs-broadcast"]


@pytest.mark.parametrize("body, names", [
    ("np.where(x.max() < -100, -np.inf, (x * x).sum() / 8 + x.max())", []),
    ("(x * x)[:-1].sum() / 8 + x[:-1].max(initial=-np.inf)", ["lost-tail"]),
])
def test_a_cause_that_fits_by_chance_is_dropped_once_the_target_can_be_called(body, names):
    """Both kernels lose a lone term, but only the second does so for other values."""
    Path("model.py").write_text(f"import numpy as np\ndef scaled(x):\n    return np.float32({body})\n")
    words = recorded("float32", [-200], "-inf")
    told = opfuzz_json(*words, status=1)["targets"][0]["findings"][0]
    assert "lost-tail" in [cause["name"] for cause in told["causes"]] and told["causes_may_be_chance"]
    live = opfuzz_json(*words, "--target", "model.py", "--python", "/usr/bin/python3", status=1)
    assert [cause["name"] for cause in live["targets"][0]["findings"][0]["causes"]] == names
