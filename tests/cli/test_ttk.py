"""TTK's own rules for reading a row and comparing its results, which import and export must follow."""

import ast
import csv
import json
import math
from pathlib import Path

import numpy as np
from conftest import opfuzz, tensor, write_case

SWIGLU = {"op_name": "swiglu_mx_quant", "input_shapes": ((6, 4), (3,)), "input_dtypes": ("bfp16", "s32")}


def imported(**cells):
    with open("row.csv", "w", newline="") as file:
        csv.writer(file).writerows([["testcase_name", *cells], ["row", *cells.values()]])
    assert "invalid" not in opfuzz("import", "row.csv", "--out", "cases").stdout
    opfuzz("export", "cases/row.json", "--out", "arrays")
    return json.loads(Path("cases/row.json").read_text())


def exported(*words):
    text = opfuzz("export", *words, "--format", "ttk", "--out", "ttk").stdout
    with open("ttk/cases.csv", newline="") as file:
        return text, list(csv.DictReader(file))


def test_a_scalar_result_may_be_written_with_one_element():
    imported(op_name="xlog1py", input_shapes=((), ()), input_dtypes="float32", output_shapes=((1,),))
    assert np.load("arrays/z.expected.npy").shape == ()
    imported(op_name="maximum_grad", input_shapes=((3,), (), (1,)), input_dtypes="f16", output_shapes=((1,), (1,)))
    assert [np.load(f"arrays/{name}.expected.npy").shape for name in ("y1", "y2")] == [(), (1,)]


def test_one_value_fills_an_input_and_a_file_wins_over_it():
    case = imported(**SWIGLU, attributes={"group_index": 2})
    assert case["inputs"]["x"]["dtype"] == "bfloat16" and np.load("arrays/group_index.npy").tolist() == [2, 2, 2]
    np.int32([1, 2, 3]).tofile("groups.bin")
    imported(**SWIGLU, attributes={"group_index": [2, 2, 2]}, manual_input_binaries=(None, "groups.bin"))
    assert np.load("arrays/group_index.npy").tolist() == [1, 2, 3]


def test_ranges_of_one_value_and_with_a_nan():
    imported(op_name="xlog1py", input_shapes=((999,), (999,)), input_dtypes="f32",
             input_data_ranges=((5,), (math.nan, 1)))
    y = np.load("arrays/y.npy")
    assert set(np.load("arrays/x.npy")) == {5}
    assert 0.05 < np.isnan(y).mean() < 0.25 and 0 <= np.nanmin(y) < 0.1 and np.nanmax(y) == 1


def test_what_is_unspecified_has_no_golden_or_holds_the_prefill():
    one = tensor("float32", [1], [1])
    write_case("grad.json", "MaximumGrad", {"grads": one, "x1": one, "x2": one}, attrs={"grad_y": False})
    write_case("rows.json", "SwigluMxQuant", {"x": tensor("float16", [2, 4], [0] * 8),
                                              "group_index": tensor("int32", [1], [1])})
    assert "the end of y is unspecified" in exported("grad.json", "rows.json")[0]
    assert sorted(file.name for file in Path("ttk/grad").glob("golden*")) == ["golden_0_float32__shape_1.bin",
                                                                              "golden_1_none.bin"]
    assert Path("ttk/grad/golden_1_none.bin").read_bytes() == b""
    assert Path("ttk/rows/golden_0_float4_e2m1__shape_2x2.bin").read_bytes() == b"\x00\x22"
    opfuzz("import", "ttk/cases.csv", "--data", "ttk", "--out", "back")


def test_rows_are_those_that_a_vendor_kernel_takes():
    write_case("scan.json", "Cummin", {"self": tensor("float32", [2], [2, 1])},
               outputs={"values": {"data": [2, 1]}, "indices": {"data": [0, 0]}})
    text, (row,) = exported("scan.json")
    assert ast.literal_eval(row["output_dtypes"]) == ("float32", "int32")
    assert "warning" not in text and text.endswith("--compare binary\n")
    write_case("wide.json", "Cummin", {"self": tensor("float64", [1], [1])})
    write_case("mixed.json", "Xlog1py", {"x": tensor("float32", [1], [1]), "y": tensor("float16", [1], [1])})
    assert exported("wide.json", "mixed.json")[0].count("no vendor kernel takes this row") == 2


def test_the_tolerance_shows_the_fault_or_export_warns():
    right = np.float32(math.log(2))
    inputs = {"x": tensor("float32", [2], [1, 1]), "y": tensor("float32", [2], [1, "-0"])}
    write_case("off.json", "Xlog1py", inputs, outputs={"z": {"data": [float(right) * (1 + 4e-6), "-0"]}})
    text, (row,) = exported("off.json")
    ((relative, share),), (absolute,) = map(ast.literal_eval, (row["precision_tolerances"], row["absolute_precision"]))
    assert np.spacing(right) / right < relative < 4e-6 and share == absolute == 0
    assert "warning" not in text and text.endswith("--compare close\n")
    write_case("sign.json", "Xlog1py", inputs, outputs={"z": {"data": [float(right), 0]}})
    assert "TTK would pass the fault of sign" in exported("sign.json")[0]
