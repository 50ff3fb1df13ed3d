"""`opfuzz export`: arrays, TTK's layout, and reproducers, which are built and run."""

import ast
import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, opfuzz, tensor, write_case

NOTE = '=1+1, "*/ \'\'\' """\nraise SystemExit(7)\r#error ??/\n\\'
SOUND = ROOT / "benchmarks" / "faults" / "sound" / "all.c"
# Strides, an axis of stride 0, and recipes of each kind.
VIEWS = {
    "x": tensor("float32", [3, 40], strides=[1, 4], offset=3, fill={"ramp": -9, "step": 2**24, "patches": [[7, 0]]}),
    "y": tensor("float32", [3, 40], strides=[0, 1], fill={"scatter": [1e-9, 3, -2], "seed": 2**64 - 1, "run": 2}),
}
ADD = {
    "x1": tensor("int32", [2, 40], fill={"ramp": -3, "step": 5}),
    "x2": tensor("int32", [2, 40], fill={"cycle": [1]}),
}

ADD_KERNEL = """
#include <stdlib.h>
#include <opfuzz/ops.h>
opfuzz_status opfuzz_add_example(const opfuzz_tensor *a, const opfuzz_tensor *b, const opfuzz_tensor *y) {
    int *in = a->data, *other = b->data, *out = y->data, step = y->strides[1], n = a->shape[0] * a->shape[1];
    for (int i = 0; i < n; i++) { if (FAULT != 1 || i != n - 1) out[i * step] = in[i] + other[i]; }
    switch (FAULT) {
    case 2: out[n * step] = 0; break;
    case 3: out[1] = 0; break;
    case 4: in[5] = 0; break;
    case 5: return ((volatile int *)in)[n] * 0;
    case 6: return OPFUZZ_INVALID_ARGUMENT;
    case 7: return OPFUZZ_UNSUPPORTED;
    case 9: exit(0);
    case 8: out[n / 3 * step] += n > 5000; break;
    }
    return OPFUZZ_OK;
}
"""
FLUSHING_CUMMIN = """
#include <opfuzz/ops.h>
opfuzz_status opfuzz_cummin(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y, const opfuzz_tensor *at) {
    for (int i = 0; i < 3; i++) { ((float *)y->data)[i] = ((float *)x->data)[i], ((int64_t *)at->data)[i] = i; }
    return OPFUZZ_OK;
}
"""
MODEL = """
import numpy as np
def xlog1py(x, y):
    return np.where(x == 0, 0, x * LOG).astype(x.dtype)
def cummin(self, dim):
    return np.minimum.accumulate(self, dim), np.zeros(self.shape, np.int64)
"""


def run(*words):
    result = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=120)
    return result.returncode, result.stdout + result.stderr


def compile_c(source, output, *flags):
    assert run("cc", "-c", "-o", output, source, *flags) == (0, "")
    return output


@pytest.fixture(scope="module")
def sound_kernels(tmp_path_factory):
    return compile_c(SOUND, tmp_path_factory.mktemp("sound") / "all.o", "-I", ROOT / "include")


def export_c(case, *words):
    """Compiles the reproducer with no header of opfuzz in reach."""
    opfuzz("export", case, "--out", "repro.c", *words)
    compile_c("repro.c", "repro.o", "-std=c11", "-Wall", "-Wextra", "-Wpedantic")


def run_c(kernel, *flags):
    assert run("cc", "-I", ROOT / "include", *flags, "repro.o", kernel, "-lm", "-o", "repro") == (0, "")
    return run("./repro")


def test_npy_files_hold_inputs_recordings_and_the_oracles_results():
    self = tensor("bfloat16", [2, 3], [3, 1, 2], strides=[0, 2])
    write_case("case.json", "Cummin", {"self": self}, outputs={"indices": {"data": [9] * 6}})
    assert "dense" in opfuzz("export", "case.json", "--out", "out").stdout
    assert {file.name: np.load(file).tolist() for file in Path("out").iterdir()} == {
        "self.npy": [[0x4040, 0x3F80, 0x4000]] * 2,
        "indices.npy": [[9] * 3] * 2,
        "values.expected.npy": [[0x4040, 0x3F80, 0x3F80]] * 2,
        "indices.expected.npy": [[0, 1, 1]] * 2,
    }


def test_ttk_layout_is_exact_and_imports_again():
    write_case("-q.json", "SwigluMxQuant", {"x": tensor("float16", [1, 4], [6, -2, 16, 16])}, note=NOTE)
    write_case("scan.json", "Cummin", {"self": tensor("int8", [], [4])})
    write_case("void.json", "Cummin", {"self": None})
    assert "void.json: an invalid call" in opfuzz("export", ".", "--format", "ttk", "--out", "ttk", status=2).stderr
    assert {str(file.relative_to("ttk")): file.read_bytes() for file in Path("ttk").glob("*/*")} == {
        "q/input_0_float16.bin": np.float16([6, -2, 16, 16]).tobytes(),
        "q/input_1_none.bin": b"",
        "q/golden_0_float4_e2m1__shape_1x2.bin": b"\xc7",  # 96 and -32 are 6 and -2 times 2^4
        "q/golden_1_float8_e8m0__shape_1x1x2.bin": bytes([131, 0]),
        "scan/input_0_int8.bin": b"\4",
        "scan/golden_0_int8__shape_scalar.bin": b"\4",
        "scan/golden_1_int32__shape_scalar.bin": bytes(4),
    }
    with open("ttk/cases.csv", newline="") as file:
        quant, scan = csv.DictReader(file)
    assert ast.literal_eval(quant["input_shapes"]) == ((1, 4), None) and quant["remark"].startswith("from opfuzz: =1+1")
    assert ast.literal_eval(scan["input_shapes"]) == ((),) and ast.literal_eval(scan["attributes"]) == {"axis": -1}
    opfuzz("import", "ttk/cases.csv", "--data", "ttk", "--out", "back")
    again = json.loads(Path("back/q.json").read_text())
    assert again["inputs"]["x"]["data"] == [6, -2, 16, 16] and again["golden"]["y"]["data"] == [6, -2]


@pytest.mark.parametrize("op, inputs, more", [
    ("Xlog1py", VIEWS, {"note": NOTE}),
    ("Cummin", {"self": tensor("float16", [5000], fill={"ramp": 1, "step": -7})}, {}),
    ("Cummin", {"self": tensor("int8", [-1, 2], null_data=True)}, {"outputs": {"values": None}}),
    ("MaximumGrad", {"grads": tensor("float32", [4], [3e38, 3e38, -3e38, 0.1]), "x1": tensor("float32", [], [1]),
                     "x2": tensor("float32", [4], [0] * 4)},
     {"attrs": {"grad_y": False}, "outputs": {"y1": {"shape": []}}}),
    ("SwigluMxQuant", {"x": tensor("bfloat16", [2, 80], fill={"ramp": -99, "step": 211})},
     {"attrs": {"round_mode": "floor", "swiglu_mode": 1, "glu_alpha": 0.1}}),
])
def test_a_sound_kernel_passes_the_c_reproducer(sound_kernels, op, inputs, more):
    export_c(write_case("case.json", op, inputs, **more))
    status, output = run_c(sound_kernels)
    assert status == 0 and output.startswith("passed"), output


def test_the_c_reproducer_tells_each_kind_of_fault():
    Path("kernel.c").write_text(ADD_KERNEL)
    export_c(write_case("case.json", "AddExample", ADD, outputs={"y": {"strides": [80, 2]}}))
    for fault, (status, words) in enumerate([
        (0, "passed: 80 of 80"), (1, "y: element 79 is 0xa5a5a5a5, as before the call; admitted: 393"),
        (1, "y: written past"), (1, "y: written in a gap"), (1, "x1: element 5 was overwritten"), (1, "crashed"),
        (1, "refused a valid call"), (3, "declined"),
    ]):
        got, output = run_c("kernel.c", f"-DFAULT={fault}")
        assert got == status and words in output
    assert run_c("kernel.c", "-DFAULT=9") == (1, "FAILED: the kernel called exit\n")
    export_c(write_case("case.json", "AddExample", {**ADD, "x2": {**ADD["x2"], "dtype": "float32"}}))
    assert "accepted an invalid call" in run_c("kernel.c", "-DFAULT=0")[1]
    assert "y: element 0 was overwritten" in run_c("kernel.c", "-DFAULT=6")[1]


def test_a_large_reproducer_checks_where_the_target_is_wrong():
    Path("kernel.c").write_text(ADD_KERNEL)
    case = write_case("case.json", "AddExample", {name: {**ADD[name], "shape": [1, 900001]} for name in ADD})
    assert "a sample may miss" in opfuzz("export", case, "--out", "repro.c").stdout
    export_c(case, "--target", "kernel.c", "--cflags", "-DFAULT=8")
    status, output = run_c("kernel.c", "-DFAULT=8")
    assert status == 1 and "y: element 300000 is" in output


def test_a_reproducer_admits_flushing_only_when_allowed():
    Path("kernel.c").write_text(FLUSHING_CUMMIN)
    case = write_case("case.json", "Cummin", {"self": tensor("float32", [3], [1, -1e-40, 1e-41])})
    for words, status in [([], 1), (["--allow", "flush-subnormals"], 0)]:
        export_c(case, *words)
        assert run_c("kernel.c")[0] == status


def test_a_reproducer_keeps_the_accuracy_of_its_finding():
    inputs = {"x": tensor("float32", [1], [1]), "y": tensor("float32", [1], [1e-3])}
    for finding, status in [({}, 1), ({"accuracy": "ulp:1000"}, 0)]:
        export_c(write_case("case.json", "Xlog1py", inputs, finding=finding))
        assert run_c(ROOT / "examples" / "xlog1py.c")[0] == status


def test_the_python_reproducer_fails_only_a_wrong_model():
    Path("sound.py").write_text(MODEL.replace("LOG", "np.log1p(y.astype(float))"))
    Path("wrong 'é.py").write_text(MODEL.replace("LOG", "np.log(1 + y)"))
    case = write_case("case.json", "Xlog1py", VIEWS, note=NOTE)
    opfuzz("export", case, "--target", "wrong 'é.py", "--python", sys.executable, "--out", "r.py")
    assert run(sys.executable, "-I", "r.py", "sound.py") == (0, "passed: 120 of 120 output elements are checked\n")
    status, output = run(sys.executable, "-I", "r.py")
    assert status == 1 and "z: element" in output
    assert run(sys.executable, "-I", "r.py", "gone.py")[0] == 3
    Path("quits.py").write_text(MODEL.replace("LOG", "exit(0)"))
    assert run(sys.executable, "-I", "r.py", "quits.py")[0] == 1


def test_the_python_reproducer_takes_an_exception_for_a_refusal():
    Path("model.py").write_text(MODEL)
    self = {"self": tensor("int8", [2], [1, 2])}
    for more, status in [({"attrs": {"dim": 1}}, 0), ({"outputs": {"indices": {"dtype": "int32"}}}, 3)]:
        opfuzz("export", write_case("case.json", "Cummin", self, **more), "--out", "r.py")
        assert run(sys.executable, "-I", "r.py", "model.py")[0] == status
