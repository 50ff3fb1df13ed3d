"""Python models as targets."""

import json
import sys
import textwrap
from pathlib import Path

import pytest
from conftest import ROOT, opfuzz, opfuzz_json, tensor, write_case


def model(source, name="model.py"):
    Path(name).write_text("import os, time\nimport numpy as np\n" + textwrap.dedent(source))
    return ["--target", name, "--python", sys.executable]


def add_case(name, first=1, dtype="float32"):
    return write_case(name, "AddExample", {"x1": tensor(dtype, [2], [first, 2]), "x2": tensor(dtype, [2], [3, 4])})


def replay(target, *words, status=0):
    return opfuzz_json("replay", *words, *target, status=status)["results"]


def test_inputs_keep_their_strides_and_offsets():
    target = model("""
        def add_example(x1, x2):
            assert x1.strides == (4 << 33, 0) and x2.strides == (4, 12) and x2.ctypes.data % 64 == 20
            print("noise")
            return x1 + x2
        """)
    inputs = {
        "x1": tensor("float32", [2, 2], [1, 2], strides=[1 << 33, 0]),
        "x2": tensor("float32", [2, 2], [3, 4, 5, 6], strides=[1, 3], offset=5),
    }
    case = write_case("a.json", "AddExample", inputs, outputs={"y": {"strides": [7, 2]}})
    assert opfuzz_json("replay", case, *target)["results"][0]["verdict"] == "pass"
    assert json.loads(opfuzz("eval", case, *target).stdout)["outputs"]["y"]["data"] in ([4, 5, 7, 8], [[4, 5], [7, 8]])


MISDEEDS = {
    "return x1 - x2": "wrong-value",
    "x1 += x2; return x1": "write-input.x1",
    "np.lib.stride_tricks.as_strided(x2, (3,))[2] = 0; return x1 + x2": "write-outside",
    "return (x1 + x2).astype(np.float64)": "wrong-shape.y.dtype",
    "return (x1 + x2)[None]": "wrong-shape",
    "return None": "wrong-shape",
    "return x1, x2": "wrong-shape",
    "return x1 + np.random.rand(2).astype(np.float32)": "nondeterministic",
    "raise KeyError('caf\\xe9 \\udc80 \\0')": "exception",
    "raise SystemExit": "exception",
    "raise MemoryError": "out-of-memory",
    "os.kill(os.getpid(), 11)": "crash",
    "os._exit(0)": "crash",
    "time.sleep(99)": "hang",
}


def test_each_misdeed_has_its_kind_and_the_next_case_runs():
    branches = "".join(f"    if x1[0] == {number}: {line}\n" for number, line in enumerate(MISDEEDS))
    target = model(f"def add_example(x1, x2):\n{branches}    return x1 + x2\n")
    cases = [add_case(f"{number:02}.json", number) for number in range(len(MISDEEDS) + 1)]
    *failed, last = replay(target, *cases, "--timeout", "1", status=1)
    assert len(failed) == len(MISDEEDS) and last["verdict"] == "pass"
    for result, kind in zip(failed, MISDEEDS.values()):
        assert kind in result["key"], result


def test_an_exception_has_its_traceback_and_a_key_for_its_statement():
    source = """
        def add_example(x1, x2):
            if x1[0] == 1:
                raise ValueError("one")
            raise ValueError(f"other {x1[0]}")
        """
    cases = [add_case(f"{first}.json", first) for first in (1, 2, 3)]
    keys = [result["key"] for result in replay(model(source), *cases, status=1)]
    assert keys[0] != keys[1] == keys[2]
    moved = replay(model("\n\n" + source), cases[0], status=1)[0]
    assert moved["key"] == keys[0] and "ValueError: one" in moved["reason"] and "in add_example" in moved["reason"]


def test_an_invalid_call_must_raise():
    case = write_case("a.json", "AddExample", {"x1": tensor("int32", [2], [1, 2]), "x2": tensor("int32", [1], [1])})
    careful = model("def add_example(a, b):\n    assert a.shape == b.shape\n    return a + b")
    assert replay(careful, case)[0]["verdict"] == "pass"
    assert "accepted-invalid" in replay(model("add_example = np.add"), case, status=1)[0]["key"]
    trusting = model("add_example = np.add\nOPFUZZ_VALID_ONLY = ['add_example']")
    assert replay(trusting, case, status=3)[0]["verdict"] == "skip"


def test_a_case_that_the_function_cannot_take_is_skipped():
    target = model("""
        def cummin(x):
            if x.dtype == np.int8:
                raise NotImplementedError(f"int8 of length {len(x)}")
            return x, np.zeros(1, np.int64)
        """)
    inputs = {"self": tensor("float32", [1], [1])}
    cases = {
        "": write_case("0.json", "Cummin", inputs),
        "no parameter dim": write_case("1.json", "Cummin", inputs, attrs={"dim": 0}),
        "no parameter indices_dtype": write_case("2.json", "Cummin", inputs, outputs={"indices": {"dtype": "int32"}}),
        "no bfloat16": write_case("3.json", "Cummin", {"self": tensor("bfloat16", [1], [1])}),
        "declined: int8 of length N": write_case("4.json", "Cummin", {"self": tensor("int8", [1], [1])}),
        "FP8 input": write_case("6.json", "Cummin", {"self": tensor("float8_e5m2", [1], [1])}),
        "negative extent": write_case("5.json", "Cummin", {"self": tensor("int8", [-1])}),
    }
    for reason, result in zip(cases, replay(target, *cases.values()), strict=True):
        assert result["verdict"] == ("skip" if reason else "pass") and reason in result["reason"]


def test_keywords_arrive_by_name_and_bfloat16_as_the_model_says():
    target = model("""
        OPFUZZ_BFLOAT16 = np.uint16
        def maximum_grad(g, a, b, *, y2_shape, y1_dtype, **attributes):
            assert (y2_shape, y1_dtype, attributes) == ((), np.uint16, {"grad_x": False, "grad_y": True})
            assert g.tolist() == [0x3F80, 0x4000]
            return None, np.uint16(0x4040)
        """)
    inputs = {
        "grads": tensor("bf16", [2], [1, 2]), "x1": tensor("bf16", [2], [0, 0]), "x2": tensor("bf16", [], [1]),
    }
    case = write_case("a.json", "MaximumGrad", inputs, attrs={"grad_x": False}, outputs={"y2": {"shape": []}})
    assert replay(target, case)[0]["verdict"] == "pass"


@pytest.mark.parametrize("codes, verdict", [("1, 7, 12, 10", "pass"), ("0x71, 0xAC", "pass"), ("17,7,12,10", "fail")])
def test_fp4_comes_back_unpacked_or_packed(codes, verdict):
    target = model(f"""
        def swiglu_mx_quant(x, group_index, round_mode, glu_alpha):
            assert (group_index, round_mode, glu_alpha) == (None, "rint", float(np.float32(1.702)))
            return np.array([[{codes}]], np.uint8), np.array([[[127, 0]]], np.uint8)
        """)
    case = write_case("a.json", "SwigluMxQuant", {"x": tensor("float16", [1, 8], [1, 2, -1, 4, 1, 3, 2, -1.5])})
    assert replay(target, case, status=None)[0]["verdict"] == verdict


@pytest.mark.parametrize("source, words", [
    ("import no_such_module", "No module named 'no_such_module'"),
    ("def add_example(", "SyntaxError"),
    ("def add(a, b): pass", "defines none of the functions add_example"),
    ("def cummin(x, axis): pass", "by name any of: dim"),
    ("add_example = np.add\nOPFUZZ_TENSORS = 'jax'", 'expected "numpy" or "torch"'),
    ("os.abort()", "SIGABRT"),
])
def test_a_model_that_does_not_load_cannot_run(source, words):
    assert words in opfuzz("replay", add_case("a.json"), *model(source), status=3).stderr


def test_the_interpreter_and_the_device_must_be_real():
    target = model("from helper import add_example")
    Path("helper.py").write_text("def add_example(a, b): return a + b")
    case = add_case("a.json")
    opfuzz("replay", case, *target)
    assert "--python" in opfuzz("replay", case, *target, "--python", "no-such-python", status=3).stderr
    assert "stay on the CPU" in opfuzz("replay", case, *target, "--device", "cuda", status=2).stderr


def test_fuzzing_finds_the_examples_mistake_and_no_other():
    target = ["--target", ROOT / "examples" / "model.py", "--python", sys.executable]
    run = opfuzz_json("fuzz", *target, "--runs", 1500, "--seed", 1, "--jobs", 1, "--out", "run", status=1)
    assert {(finding["op"], finding["kind"]) for finding in run["findings"]} == {("Xlog1py", "wrong-value")}


def test_a_module_beside_the_model_counts_for_keys_and_builds():
    target = model("from helper import add\ndef add_example(x1, x2):\n    return add(x1, x2)")
    source = "def add(a, b):\n    assert a[0] != 1\n    assert a[0] != 2\n    return a + b\n"
    Path("helper.py").write_text(source)
    results = replay(target, add_case("a.json", 1), add_case("b.json", 2), status=1)
    assert results[0]["key"] != results[1]["key"]
    builds = set()
    for text in (source, "def add(a, b):\n    return a + b\n"):
        Path("helper.py").write_text(text.replace("assert a[0] !=", "pass  #"))
        night = opfuzz_json("campaign", *target, "--out", "memory", "--runs", 20, "--max-elements", 8, "--jobs", 1,
                            "--dtype", "float32", "--engine", "libfuzzer")
        builds.add(night["targets"][0]["build"])
    assert len(builds) == 2


def test_a_device_that_no_target_uses_is_refused():
    target = model("def add_example(x1, x2):\n    return x1 + x2")
    result = opfuzz("replay", add_case("a.json"), *target, "--target", "builtin", "--device", "cuda", status=2)
    assert "stay on the CPU" in result.stderr
    assert "no --target is npu" in opfuzz("replay", "a.json", "--device", "0", status=2).stderr
    assert "nothing is compiled" in opfuzz("replay", "a.json", *target, "--cflags", "-O3", status=2).stderr


def test_a_model_that_compiles_for_each_shape_gets_few_shapes_and_does_not_hang():
    target = model("""
        seen = set()
        def compile_for(shape):
            time.sleep(0.3 if seen else 1.5)
            seen.add(shape)
            print(shape, file=open("compiled", "a"))
        def relu(x):
            if (x.shape, x.strides) not in seen:
                compile_for((x.shape, x.strides))
            return np.maximum(x, np.float32(0))
    """)
    scope = ["--op", "relu", "--dtype", "float32", "--max-elements", 256, "--timeout", 1]
    run = opfuzz_json("fuzz", *target, *scope, "--runs", 200, "--seed", 1)
    assert run["skipped"] == 0 and len(Path("compiled").read_text().splitlines()) < 20
