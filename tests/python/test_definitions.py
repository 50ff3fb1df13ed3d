"""Definitions become graphs, or errors with the user's line."""

import itertools
import json
import math
import operator
import subprocess
import sys
from pathlib import Path

import numpy as np
import opfuzz as of
import pytest
from opfuzz import extents, moves

OPERATIONS = {"+": operator.add, "*": operator.mul, "//": operator.floordiv, "%": operator.mod, "min": min, "max": max}


def value_of(extent, n):
    if isinstance(extent, list):
        return OPERATIONS[extent[0]](value_of(extent[1], n), value_of(extent[2], n))
    return n if extent == "n" else extent


def steps_of(formula, variant=0):
    return [step["op"] for step in formula.graph["variants"][variant]["steps"]]


def trace(spec):
    return subprocess.run([sys.executable, "-m", "opfuzz", "trace", spec], capture_output=True, text=True)


def test_a_graph_describes_one_cell():
    @of.operator(x="... 2*n", eps=of.real(1e-12, 1e-2), gamma="n", gated=of.choice(False, True), outputs="out")
    def norm(x, eps, gamma, gated=True):
        """Normalises."""
        half = x[..., :gamma.shape[0]] * (x[..., x.shape[-1] // 2:] if gated else 1)
        return half * of.rsqrt(of.mean(half * half, axis=-1, keepdims=True) + eps) / math.sqrt(x.shape[-1])

    assert [each["kind"] for each in norm.graph["parameters"]] == ["tensor", "real", "tensor", "choice"]
    assert (norm.graph["summary"], norm.graph["outputs"]) == ("Normalises.", ["out"])
    plain, gated = norm.graph["variants"]
    assert (plain["when"], gated["when"]) == ({"gated": False}, {"gated": True})
    assert [(step["axis"], step["start"], step["count"]) for step in gated["steps"] if step["op"] == "slice"] == [
        (0, 0, "n"), (0, "n", "n")]
    assert [step["value"] for step in gated["steps"] if step["op"] == "extent"] == [["*", 2, "n"]]


def test_a_batch_that_is_flattened_and_restored_leaves_no_trace():
    formula = of.operator(lambda x, w: (x.reshape(-1, x.shape[-1]) @ w).reshape(*x.shape[:-1], -1),
                          x="... m k", w="k n")
    assert steps_of(formula) == ["parameter", "parameter", "matmul"]


def test_slices_of_a_named_extent_are_pythons():
    x = of.Tensor("parameter", (), [extents.named("n")], "call")
    bounds = (None, -7, -1, 0, 1, 4)
    for part in itertools.starmap(slice, itertools.product(bounds, bounds, (1, 3, -1, -2))):
        step = moves.sliced(x, 0, part)
        for n in range(1, 10):
            start, count = (value_of(extents.to_json(size), n) for size in (step.members.get("start", 0), *step.shape))
            assert list(range(start, start + count * part.step, part.step)) == list(range(n))[part], (part, n)


def deep(x):
    while True:
        x = x + 1


@pytest.mark.parametrize("function, cause", [
    (lambda x, w: of.sort(x), "of.sort is not a step"),
    (lambda x, w: np.sort(x), "numpy.sort is not a step"),
    (lambda x, w: x.median(), ".median is not a step"),
    (lambda x, w: x if x.max(-1) > 0 else -x, "a branch on a tensor's value"),
    (lambda x, w: x if x.shape[-1] > 4 else -x, "a branch on the extent n"),
    (lambda x, w: math.exp(x), "used as a Python number"),
    (lambda x, w: x * w, r"extents disagree in mul: \[..., n\] and \[m\]"),
    (lambda x, w: x.reshape(*x.shape[:-1], 2, -1), r'extents disagree in reshape.*"2\*n"'),
    (lambda x, w: x - of.mean(x), "mean works along the batch axes"),
    (lambda x, w: x - of.sum(x, -1)[..., None, None], "sub lines batch axes up with others"),
    (lambda x, w: of.sum(x, 1), "axis 1 counts from the batch axes"),
    (lambda x, w: (x, w + 1), "an output that does not have the inputs' batch axes"),
    (lambda x, w: None, "returns NoneType"),
    (lambda x, w: of.mx_quantize(x, -1, "float4_e2m1")[0] + 1, "must be returned as they are"),
    (lambda x, w: sum([1] * 5000, x), "more than 4096 steps"),
    (lambda x, w: x / undefined, "NameError"),  # noqa: F821
])
def test_what_cannot_be_traced_is_named_with_its_line(function, cause):
    with pytest.raises(of.TraceError, match=cause) as raised:
        of.operator(function, x="... n", w="m").graph
    assert raised.value.place == (__file__, function.__code__.co_firstlineno)


def test_a_loop_without_end_is_refused():
    with pytest.raises(of.TraceError, match="steps deep"):
        of.operator(deep, x="...").graph


@pytest.mark.parametrize("declare, cause", [
    (lambda: {}, "the parameter x of formula is not declared"),
    (lambda: {"x": "...", "z": "n"}, "z is declared, but"),
    (lambda: {"x": "n ..."}, "may only come first"),
    (lambda: {"x": of.tensor("n", dtype="float33")}, "unknown dtype float33"),
    (lambda: {"x": "...", "a": of.real(2, 3)}, "the default of a, 1, is outside"),
    (lambda: {"x": "...", "a": of.choice(1, "one")}, "all integers or all strings"),
    (lambda: {"x": "... m n", "a": of.axis()}, "of.axis"),
    (lambda: {"x": "...", "errors": {"erf": 3}}, "the error of erf should be like"),
])
def test_bad_declarations_are_refused(declare, cause):
    with pytest.raises(of.TraceError, match=cause):
        of.operator(lambda x, a=1: x, **declare())


def test_the_trace_command_prints_only_graphs_and_needs_only_the_standard_library():
    source = ("import sys\nimport opfuzz as of\nfrom opfuzz.catalogue import silu\nprint('noise')\n"
              "assert not {'numpy', 'torch'} & set(sys.modules)\n"
              "twice = of.operator(lambda x: silu(x) * 2, x='...')\nbroken = of.operator(lambda x: x // 2, x='...')\n")
    Path("ops.py").write_bytes(b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode())
    assert [graph["name"] for graph in json.loads(trace("ops.py:twice").stdout)] == ["twice"]
    whole = trace("ops.py")
    assert (whole.returncode, whole.stderr) == (2, "noise\nops.py:7: // is not a step that opfuzz can trace\n")
