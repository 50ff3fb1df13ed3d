"""Case files as people write and save them, bad ones, and the stated limits."""

import json
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, ROOT, opfuzz, opfuzz_json, tensor, write_case

SAMPLES = ROOT / "tests" / "formats" / "samples"
GOOD = tensor("float32", [2], [2, 1])


def evaluate(path):
    return json.loads(opfuzz("eval", "--target", "oracle", path).stdout)


def cummin(self, **more):
    return json.dumps({"opfuzz": 1, "op": "Cummin", "inputs": {"self": self}, **more})


@pytest.mark.parametrize("save", [
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: "\n\n" + text.replace("Xlog1py", "XLOG1PY").replace("float16", "DT_FLOAT16").replace("3f80", "3F80"),
    lambda text: text.replace('"nan"', "NaN").replace('"-0"', "-0"),
])
def test_other_ways_of_saving_give_the_same_case(save):
    Path("case.json").write_bytes(save((SAMPLES / "lists.json").read_text()).encode())
    assert evaluate("case.json") == evaluate(SAMPLES / "lists.json")


def test_recipes_and_engine_inputs_give_these_elements():
    for fill, elements in [
        ({"cycle": [1, 2], "run": 2, "patches": [[5, -9]]}, [1, 1, 2, 2, 1, -9]),
        ({"ramp": 120, "step": 3}, [120, 123, 126, 127, 127, 127]),
        # SplitMix64's first outputs for seed 0 start with e2, 6e, 06, f8, 1b and 53.
        ({"scatter": list(range(16)), "seed": 0}, [14, 6, 0, 15, 1, 5]),
    ]:
        case = write_case("case.json", "Cummin", {"self": tensor("int8", [6], fill=fill)})
        assert evaluate(case)["inputs"]["self"]["data"] == elements
    assert evaluate(SAMPLES / "engine-input")["inputs"]["self"] == tensor("int8", [4], [5, 3, 1, 3])


BAD = {
    '{"opfuzz": 1,\n"op": }': "line 2: bad JSON",
    "": "the file is empty",
    "[1]": "expected an object",
    '{"opfuzz": 1, "opfuzz": 1}': "duplicate object key",
    '{"opfuzz": 3, "new": 1}': "opfuzz: version 3 needs a newer opfuzz",
    '{"op": "Cummin"}': "opfuzz: expected the format's version",
    '{"opfuzz": 1, "op": "Cumin"}': 'op: unknown operator "Cumin"; did you mean "Cummin"?',
    '{"opfuzz": 1, "op": "Cummin", "inputs": {}}': "inputs.self: missing",
    cummin(GOOD, atrs={}): 'unknown key "atrs"; did you mean "attrs"?',
    cummin(GOOD, attrs={"Dim\n": 0}): 'attrs: unknown key "Dim?"; did you mean "dim"?',
    cummin(GOOD, attrs={"dim": 0.5}): "attrs.dim: expected a whole number",
    cummin(GOOD, outputs={"values": {"data": [1]}}): "outputs.values.data: 1 element, but the shape [2] needs 2",
    cummin({**GOOD, "stride": [1]}): 'inputs.self: unknown key "stride"; did you mean "strides"?',
    cummin({**GOOD, "strides": [1, 1]}): "inputs.self.strides: 2 strides for a shape of rank 1",
    cummin({**GOOD, "strides": [-1]}): "inputs.self.strides: a stride is negative",
    cummin({**GOOD, "bits": ["0", "0"]}): 'both "data" and "bits"',
    cummin(tensor("flaot32", [])): 'inputs.self.dtype: unknown dtype "flaot32"; did you mean "float32"?',
    cummin(tensor("int8", [2])): "inputs.self: no elements",
    cummin(tensor("int8", [2], [1, 300])): "inputs.self.data: element 1: int8 cannot hold 300",
    cummin(tensor("int8", [2, 2], [[1, 2, 3], [4]])): "inputs.self.data: the nested lists are ragged",
    cummin(tensor("int8", [2, 1], [[1, 2]])): "do not have the shape [2, 1]",
    cummin(tensor("bool", [1], bits=["02"])): "a bool input holds only 0 and 1",
    cummin(tensor("int8", [2], file="gone.npy")): "inputs.self.file: gone.npy: cannot open it",
    cummin(tensor("int8", [2], fill={"cycle": [1], "patches": [[2, 0]]})): "fill: patches: index 2 is outside",
    cummin(tensor("int8", [2], fill={"cycle": [1], "run": 0})): "inputs.self.fill: run: expected",
    cummin(tensor("int8", [2**62, 4], [1])): "inputs.self.shape: the number of elements overflows",
}


def test_each_bad_file_gets_its_cause_and_stops_no_other():
    for number, text in enumerate(BAD):
        Path(f"{number:02}.json").write_text(text)
    Path("utf16.json").write_text(cummin(GOOD), encoding="utf-16")
    Path("valid.json").write_text(cummin(GOOD))
    *bad, good = opfuzz_json("replay", ".", status=2)["results"]
    assert good["verdict"] == "pass" and len(bad) == len(BAD) + 1
    for result, cause in zip(bad, [*BAD.values(), "UTF-16"]):
        assert result["verdict"] == "error" and cause in result["reason"] and "\n" not in result["reason"]


def test_a_bad_attribute_makes_an_invalid_call():
    x = {"x": tensor("float16", [1, 4], [1, 2, 3, 4])}
    write_case("a.json", "SwigluMxQuant", x, attrs={"round_mode": "RINT"})
    write_case("b.json", "SwigluMxQuant", x, attrs={"swiglu_mode": 1, "clamp_limit": 1e39})
    write_case("c.json", "SwigluMxQuant", {"x": None})
    results = opfuzz_json("replay", "--target", "recorded", ".", status=3)["results"]
    assert [result["verdict"] for result in results] == ["skip"] * 3
    opfuzz("replay", ".")


def test_a_folder_lists_only_cases_and_engine_inputs():
    Path("run/corpus").mkdir(parents=True)
    for name in ["run.json", "summary.json", "campaign.json", ".new.json", "a.npy", "log.txt", "r.html"]:
        Path("run", name).write_text("{")
    shutil.copy(SAMPLES / "engine-input", "run/corpus/0a1b")
    Path("run/CASE.JSON").write_text(cummin(GOOD))
    Path("run/loop").symlink_to(".")
    results = opfuzz_json("replay", "run")["results"]
    assert [result["case"] for result in results] == ["run/CASE.JSON", "run/corpus/0a1b"]


def test_eval_leaves_no_reference_to_a_data_file():
    np.save("g.npy", np.float32([2, 1]))
    Path("case.json").write_text(cummin({"file": "g.npy"}, golden={"values": {"file": "g.npy"}}))
    assert "g.npy" not in json.dumps(evaluate("case.json"))


def under_memory_cap(*words):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    return subprocess.run([PROGRAM, *words], capture_output=True, text=True, preexec_fn=cap, timeout=60)


def nested(levels):
    return cummin(GOOD, finding={"a": "HERE"}).replace('"HERE"', "[" * (levels - 2) + "]" * (levels - 2))


def patched(count):
    return cummin(tensor("int8", [99], fill={"cycle": [1], "patches": [[i, 0] for i in range(count)]}))


@pytest.mark.parametrize("within, past, cause", [
    (cummin(tensor("int8", [1] * 12, [1])), cummin(tensor("int8", [1] * 13, [1])), "rank 13 is past the limit of 12"),
    (nested(32), nested(33), "nested past the limit of 32"),
    (patched(64), patched(65), "limit of 64 patches"),
    (None, cummin(tensor("int8", [2**40 + 1], [1], strides=[0])), "limit of 2^40 elements"),
    (None, cummin(tensor("int8", [2], [1, 2], strides=[2**40])), "limit of 2^40 bytes"),
    (None, cummin(tensor("int8", [5, 838861], strides=[1, 1], fill={"cycle": [1]})), "limited to 2^22 elements"),
    (None, cummin(tensor("int8", [2**35], fill={"cycle": [1]})), "past the memory limit"),
    (None, cummin(tensor("int8", [2**35], file="case.json")), "past the memory limit"),
], ids=lambda value: value if value and len(value) < 40 else "")
def test_one_step_past_a_limit_is_refused_under_a_memory_cap(within, past, cause):
    for text, status in [(within, 0), (past, 2)][within is None:]:
        Path("case.json").write_text(text)
        result = under_memory_cap("export", "case.json", "--out", "arrays", "--memory", "1G")
        assert result.returncode == status, result.stderr
    assert cause in result.stderr


def test_the_limits_on_size_are_exact():
    Path("case.json").write_text(cummin(tensor("int8", [100], fill={"cycle": [1]})).ljust(64 << 20))
    opfuzz("export", "case.json", "--out", "arrays", "--memory", "1000")
    with open("case.json", "a") as file:
        file.write(" ")
    for words in (["export", "case.json"], ["import", "case.json"]):
        result = under_memory_cap(*words, "--out", "out")
        assert result.returncode == 2 and "past the limit of 64 MiB" in result.stderr
    Path("case.json").write_text(cummin(tensor("int8", [100], fill={"cycle": [1]})))
    assert "memory limit" in opfuzz("export", "case.json", "--out", "arrays", "--memory", "999", status=2).stderr
