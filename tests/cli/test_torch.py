"""Real PyTorch as a target. OPFUZZ_TEST_PYTHON names the interpreter."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, opfuzz, opfuzz_json, tensor, write_case

PYTHON = os.environ.get("OPFUZZ_TEST_PYTHON", "/usr/bin/python3")
TORCH = ["--target", "torch", "--python", PYTHON]
LOOK_FOR_TORCH = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))"

pytestmark = pytest.mark.skipif(
    subprocess.run([PYTHON, "-c", LOOK_FOR_TORCH]).returncode != 0,
    reason=f"{PYTHON} has no PyTorch; install python3-torch, or set OPFUZZ_TEST_PYTHON",
)


def test_fuzzing_finds_what_the_known_list_names_and_no_more():
    known = ROOT / "corpora" / "known" / "torch.txt"
    run = opfuzz_json("fuzz", *TORCH, "--invalid", "--known", known, "--runs", 2500, "--seed", 1, "--no-shrink")
    assert "Xlog1py" in {finding["op"] for finding in run["findings"]}


def test_copies_to_a_device_keep_their_strides_and_come_back():
    """cpu:0 takes the same way as any other device."""
    Path("model.py").write_text(
        "import torch\n"
        "def add_example(x1, x2):\n"
        "    assert (x1.stride(), x1.storage_offset(), x2.stride()) == ((3,), 2, (1,))\n"
        "    return x1.add_(x2) if x1[0] == 9 else x1 + x2\n"
    )
    for first in (1, 9):
        x1 = tensor("float32", [2], [first, 2], strides=[3], offset=2)
        write_case(f"{first}.json", "AddExample", {"x1": x1, "x2": tensor("float32", [2], [3, 4], strides=[1 << 32])})
    target = ["--target", "model.py", "--python", PYTHON, "--device", "cpu:0"]
    sound, in_place = opfuzz_json("replay", "1.json", "9.json", *target, status=1)["results"]
    assert sound["verdict"] == "pass" and "write-input" in in_place["key"]


def test_a_missing_device_cannot_run():
    case = write_case("a.json", "Cummin", {"self": tensor("float32", [1], [1])})
    assert "Error" in opfuzz("replay", case, *TORCH, "--device", "cuda:99", status=3).stderr


def test_every_formula_of_the_catalogue_is_bound():
    names = sorted(path.stem for path in (BUILD / "share" / "opfuzz" / "formulas").glob("*.json"))
    run = opfuzz_json("fuzz", *TORCH, "--op", "catalogue", "--dtype", "float32", "--max-elements", 16, "--runs", 700,
                      "--seed", 1, "--no-shrink", status=None)
    assert [finding for finding in run["findings"] if finding["kind"] != "wrong-value"] == []
    ops = json.loads(Path("opfuzz-out/run.json").read_text())["ops"]
    assert {name for name in names if ops[name]["elements"] == 0} <= {"rms_norm", "attention", "to_fp8"}  # not in 1.13
