"""--attr, --range and --finite, and the modes of SwigluMxQuant that released kernels lack."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, opfuzz, opfuzz_json, tensor, write_case
from fuzz_helpers import FITTED, SMALL, fuzz, kinds, run_file, write_kernel
from plugin_helpers import write_sum

QUANT = ["--op", "SwigluMxQuant", *SMALL]
RELEASED = ROOT / "benchmarks/faults/sound/swiglu_mx_quant.c"


def write_quant(path, mode, data=(1, 2, 3, 4), **attrs):
    return write_case(path, "SwigluMxQuant", {"x": tensor("float16", [1, len(data)], list(data))},
                      attrs={"swiglu_mode": mode, "activate_left": True, **attrs})


def modes(folder="opfuzz-out"):
    return set(run_file(folder)["ops"]["SwigluMxQuant"]["dtypes"]["float16"]["attrs"]["swiglu_mode"])


@pytest.mark.parametrize("mode, activations", [(2, [2.5, 6, 3.75]), (3, [1.5, 4, 2])])
def test_the_later_modes_clamp_where_they_should(mode, activations):
    # With a limit of 2, mode 2 gives 2.537, 5.807 and 3.871 before they are scaled; mode 3 gives 1.462, 4 and 2.
    case = write_quant("case.json", mode, [1, 9, "inf", 5, 2, 1], clamp_limit=2, dst_type=36)
    outputs = json.loads(opfuzz("eval", case, "--target", "oracle").stdout)["outputs"]
    scale = outputs["mxscale"]["data"][0]
    assert [code * scale for code in outputs["y"]["data"]] == activations


def test_a_released_kernel_gets_the_later_modes_only_when_asked():
    fuzz(*QUANT, "--runs", 500)
    assert modes() == {"0", "1", "2", "3"}
    assert fuzz(*QUANT, "--runs", 900, "--target", RELEASED, "--invalid")["findings"] == []
    assert modes() == {"0", "1"}
    opfuzz("replay", write_quant("two.json", 2), "--target", RELEASED)
    opfuzz("replay", "two.json", "--target", RELEASED, "--attr", "swiglu_mode=2", status=1)
    asked = fuzz(*QUANT, "--runs", 50, "--target", RELEASED, "--attr", "swiglu_mode=2,3", "--out", "asked",
                 "--no-shrink", status=1)
    assert kinds(asked) == {("SwigluMxQuant", "refused-valid")}


def test_a_kernel_that_ignores_the_mode_is_not_blamed_and_keeps_its_key():
    shutil.copytree(RELEASED.parent, "lax")
    plan = Path("lax/swiglu_plan.h")
    plan.write_text(plan.read_text().replace("a->swiglu_mode == 0 ||", "a->swiglu_mode != 1 ||"))
    cases = [write_quant(f"{mode}.json", mode) for mode in (0, 3, 4)]
    results = opfuzz_json("replay", *cases, "--target", "lax/swiglu_mx_quant.c", status=1)["results"]
    assert [result["verdict"] for result in results] == ["pass", "skip", "fail"]
    assert results[2]["findings"][0]["key"] == "SwigluMxQuant.accepted-invalid.swiglu_mode-must-be-0-or-1"


def test_a_range_holds_for_seeds_the_corpus_and_shrinking():
    kernel = write_kernel("for (int64_t i = 0; i < n; i++) if (!(a[i] >= 3 && a[i] <= 9) || !isfinite(b[i])) abort();"
                          "if (n > 4) out[4] = 12345;")
    words = ["--op", "AddExample", *FITTED, "--runs", 300]
    fuzz(*words)
    outcome = fuzz(*words, "--target", kernel, "--range", "x1=3:9", "--finite", "--seeds", write_sum("seed.json"),
                   status=1)
    assert kinds(outcome) == {("AddExample", "wrong-value")} and outcome["skipped"] == 0
    assert "--range x1=3:9 --finite" in run_file()["options"]["checking"]
    saved = json.loads(Path(outcome["findings"][0]["case"]).read_text())
    assert len(saved["inputs"]["x1"]["data"]) == 5 and all(3 <= x <= 9 for x in saved["inputs"]["x1"]["data"])


@pytest.mark.parametrize("words, status, message", [
    (["--attr", "dim"], 2, "expected NAME=V,..."),
    (["--attr", "dim=1,"], 2, "expected NAME=V,..."),
    (["--attr", "swiglu_mod=2"], 2, 'did you mean "swiglu_mode"'),
    (["--attr", "grad_x=maybe"], 2, '"maybe" is no value'),
    (["--range", "x=2:1"], 2, "LO no more than HI"),
    (["--range", "x=nan:"], 2, "LO no more than HI"),
    (["--range", "z=0:1"], 2, "no selected operator has such an input"),
    (["--op", "SwigluMxQuant", "--attr", "swiglu_mode=2", "--attr", "axis=-2"], 3, "leave no valid call"),
    (["--op", "AddExample", "--dtype", "int32", "--range", "x1=0.2:0.8"], 3, "leave no valid call"),
])
def test_a_domain_that_cannot_be_met_is_refused(words, status, message):
    assert message in opfuzz("fuzz", "--runs", 5, *words, status=status).stderr
