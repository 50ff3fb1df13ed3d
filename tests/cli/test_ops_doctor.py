"""`opfuzz ops` and `opfuzz doctor`."""

import sys
from pathlib import Path

import pytest
from conftest import opfuzz, opfuzz_json


@pytest.mark.parametrize("entry, dtype, on_950, on_910b", [
    ("CumminOutInt32", "bfloat16", "AiCore", "AiCore"),
    ("CumminOutInt64", "int32", "AiCore", "AiCpu"),
    ("CumminOutInt32", "uint8", "AiCpu", "AiCore"),
    ("CumminOutInt64", "int8", "AiCpu", "AiCpu"),
    ("CumminOutInt32", "bool", "AiCpu", "AiCpu"),
    ("aclnnCummin", "bool", "AiCore as float16", "AiCore"),
    ("aclnnCummin", "int16", "AiCpu", "AiCpu"),
    ("aclnnAddExample", "int32", "AiCore", "AiCore"),
    ("aclnnXlog1py", "float16", "AiCore", None),
    ("aclopCompileAndExecute", "int32", "AiCore", None),
])
def test_routes(entry, dtype, on_950, on_910b):
    routes = [route for op in opfuzz_json("ops")["operators"] for route in op["routes"]]
    (socs,) = [route["socs"] for route in routes if route["entry"] == entry and dtype in route["dtypes"]]
    assert (socs["950"], socs["910B"]) == (on_950, on_910b)


def test_ops_lists_the_chosen_operator():
    listing = opfuzz("ops", "--op", "swiglu_mx_quant").stdout
    assert "group_index (optional)" in listing and "glu_alpha=1.702," in listing and "Cummin" not in listing


def test_ops_gives_the_shapes_of_a_formula():
    Path("f.py").write_text("""import opfuzz as of

@of.operator(x="... 2*n", y="... 4 n", scale="", broadcast=True)
def mixed(x, y, scale):
    return of.sum(x, axis=-1) * of.sum(of.sum(y, axis=-1), axis=-1) * scale
""")
    listing = opfuzz("ops", "--op", "cummin,rms_norm,softmax,f.py", "--python", sys.executable).stdout
    assert [line.split(maxsplit=1)[1] for line in listing.splitlines() if line.startswith("  shapes ")] == [
        'x="... n", gamma="n"',
        'x="... n"; dim says where the named axis lies',
        'x="... 2*n", y="... 4 n", scale=""; the batch axes broadcast',
    ]


def test_doctor_fails_only_for_what_is_needed():
    no_toolkit = {"ASCEND_HOME_PATH": ".", "OPFUZZ_LOCK_DIR": "."}
    bare = opfuzz_json("doctor", "--python", "no-such-python", env=no_toolkit)["checks"]
    checks = {check["name"]: check for check in bare}
    assert checks["libfuzzer"]["ok"] and checks["plug-ins"]["ok"] and checks["plug-ins"]["remedy"] is None
    assert not checks["torch"]["ok"] and "python3-torch" in checks["torch"]["remedy"]
    report = opfuzz("doctor", "--target", "npu", "--python", sys.executable, env=no_toolkit, status=3).stdout
    assert "NumPy" in report and "no CANN toolkit" in report and "set_env.sh" in report
