"""`opfuzz import`, from dumps as NumPy writes them and from TTK files as spreadsheets save them."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, opfuzz, opfuzz_json, tensor

SAMPLES = ROOT / "tests" / "formats" / "samples"
GRID = np.arange(24).reshape(2, 3, 4)
BFLOAT16 = (GRID.astype("f4").view("u4") >> 16).astype("u2")


def imported(op, *words):
    opfuzz("import", "--op", op, *words, "--out", "case.json")
    return json.loads(Path("case.json").read_text())


def refusal(op, *words):
    message = opfuzz("import", "--op", op, *words, "--out", "case.json", status=2).stderr
    assert not Path("case.json").exists() and message.count("\n") == 1
    return message


@pytest.mark.parametrize("array, version, suffix, dtype", [
    (GRID.astype("<f4"), 1, "", "float32"),
    (GRID.astype(">f2"), 2, "", "float16"),
    (np.asfortranarray(GRID.astype(">i8")), 3, "", "int64"),
    (np.asfortranarray(GRID.astype("u1")), 1, "", "uint8"),
    (GRID.astype("f8").ravel(), 1, ":2x3x4", "float64"),
    (BFLOAT16, 1, ":bf16", "bfloat16"),
    (BFLOAT16.view("i2"), 1, ":bf16", "bfloat16"),
    (BFLOAT16.view("V2"), 1, ":bfloat16", "bfloat16"),
    (BFLOAT16.view("u1"), 1, ":bfloat16", "bfloat16"),
    (GRID.astype("f4"), 1, ":[2,3,4]:bfloat16", "bfloat16"),
])
def test_npy_as_numpy_writes_it(array, version, suffix, dtype):
    with open("a b.npy", "wb") as file:
        np.lib.format.write_array(file, array, (version, 0))
    case = imported("Cummin", "--input", f"a b.npy{suffix}")
    assert case["inputs"]["self"] == tensor(dtype, [2, 3, 4], list(range(24)))


def test_scalars_empty_arrays_and_narrow_formats():
    for array, suffix, wanted in [
        (np.float32(1.5), "", tensor("float32", [], [1.5])),
        (np.zeros((0, 3), "i2"), "", tensor("int16", [0, 3])),
        (np.array([True, False]), "", tensor("bool", [2], [1, 0])),
        (np.uint8([0x38, 0xFE]).view("V1"), ":e4m3", tensor("float8_e4m3fn", [2], [1, -448])),
        (np.uint8([2, 15]), ":e2m1", tensor("float4_e2m1", [2], [1, -6])),
        (np.uint8([0xF2, 0x01]), ":e2m1:3", tensor("float4_e2m1", [3], [1, -6, 0.5])),
    ]:
        np.save("a.npy", array)
        assert imported("Cummin", "--input", f"self=a.npy{suffix}")["inputs"]["self"] == wanted


def test_a_large_fortran_array_goes_to_a_data_file():
    array = np.asfortranarray(np.random.default_rng(1).random((130, 7, 50), "f4"))
    np.save("a.npy", array)
    assert np.array_equal(np.load(imported("Cummin", "--input", "a.npy")["inputs"]["self"]["file"]), array)


def test_bad_dumps_name_their_cause():
    np.save("good.npy", GRID.astype("f4"))
    whole = Path("good.npy").read_bytes()
    Path("short.npy").write_bytes(whole[:-1])
    Path("head.npy").write_bytes(whole[:20])
    Path("long.npy").write_bytes(b"\x93NUMPY\2\0" + (65537).to_bytes(4, "little"))
    Path("a.bin").write_bytes(bytes(10))
    np.save("pickle.npy", np.array([{}], object))
    np.save("complex.npy", np.zeros(2, "c8"))
    np.save("third.npy", np.float32([1 / 3]))
    np.save("raw.npy", BFLOAT16)
    np.save("rank.npy", np.zeros([1] * 13))
    np.savez("many.npz", GRID)
    for dump, cause in {
        "short.npy": "truncated", "head.npy": "truncated", "long.npy": "limit of 65536 bytes", "pickle.npy": "pickled",
        "complex.npy": "'<c8'", "many.npz": "zip archive", "gone.npy": "No such file", "rank.npy": "limit of 12",
        "third.npy:bf16": "bfloat16 cannot hold", "raw.npy": "x.bin:bfloat16:4x8", "a.bin:fp16": "shape: missing",
        "a.bin:fp16:2x3": "10 bytes does not fit the shape: float16[2, 3] takes 12",
        "good.npy:4x3x2": "shape [2, 3, 4] does not fit", "slef=good.npy": 'did you mean "self"',
    }.items():
        assert cause in refusal("Cummin", "--input", dump)
    assert "does not fit" in refusal("Cummin", "--input", "good.npy", "--output", "third.npy")
    assert "not a valid call" in refusal("Cummin", "--input", "good.npy", "--output", "good.npy", "--attr", "dim=3")


def test_a_dump_is_judged_and_its_golden_is_rounded():
    x, y = np.float16([[1, 2], [3, 4]]), np.float16([0.5, 7])
    golden = x.astype("f8") * np.log1p(y.astype("f8"))
    device = golden.astype("f2")
    np.save("x.npy", x)
    np.save("golden.npy", golden)
    y.tofile("y.bin")
    words = "--input x=x.npy --input y=y.bin:half:2 --output z=z.bin --golden golden.npy --note été".split()
    for status in (0, 1):
        device.tofile("z.bin")
        case = imported("xlog1py", *words)
        assert np.array_equal(np.float16(case["golden"]["z"]["data"]), golden.astype("f2").ravel())
        assert case["note"] == "été"
        opfuzz("replay", "--target", "recorded", "case.json", status=status)
        device[1, 0] += 0.01


def test_an_output_dump_chooses_index_width_and_gradient_form():
    for name, array in {"v": np.float32([[2, 1]]), "i": np.int32([[0, 1]]), "s": np.float32([0])}.items():
        np.save(name, array)
    case = imported("Cummin", *"--input v.npy --output v.npy --output i.npy".split())
    assert case["outputs"]["indices"]["dtype"] == "int32"
    opfuzz("replay", "--target", "recorded", "case.json")
    case = imported("MaximumGrad", *"--input v.npy --input v.npy --input s.npy --output v.npy --output s.npy".split())
    assert case["outputs"]["y2"]["shape"] == [1]
    opfuzz("replay", "--target", "recorded", "case.json")


def ttk_cases(path, *words, folder="cases", status=0):
    result = opfuzz("import", path, "--out", folder, *words, status=status)
    return result, {file.stem: json.loads(file.read_text()) for file in Path(folder).glob("*.json")}


def test_ttk_rows_become_valid_cases():
    result, cases = ttk_cases(SAMPLES / "kernel.csv", SAMPLES / "aclnn.csv")
    assert sorted(cases) == ["groups", "log", "quant", "scan", "view"] and "invalid" not in result.stdout
    for line in ("other: another operator, relu", "off: is_enabled is false", "5 imported, 3 skipped, 0 unreadable"):
        assert line in result.stdout
    assert cases["scan"]["attrs"] == {"dim": 0} and cases["scan"]["outputs"]["indices"]["dtype"] == "int32"
    assert all(-1.5 <= float(value) <= 4 or value == "inf" for value in cases["scan"]["inputs"]["self"]["data"])
    assert all(0 <= value <= 1e-8 for value in cases["log"]["inputs"]["y"]["data"])
    assert cases["groups"]["inputs"]["group_index"] == tensor("int64", [2], [4, 2])
    assert cases["quant"]["attrs"] == {"dst_type": 41, "round_mode": "floor"}
    assert (cases["view"]["inputs"]["self"]["strides"], cases["view"]["inputs"]["self"]["offset"]) == ([8, 2], 5)
    assert {result["verdict"] for result in opfuzz_json("replay", "cases")["results"]} == {"pass"}
    assert ttk_cases(SAMPLES / "kernel.csv", "--seed", 1, folder="other")[1]["scan"] != cases["scan"]


def resaved(text, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


@pytest.mark.parametrize("save", [
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r").rstrip(),
    lambda text: "Nightly cases,,\n\n" + text.replace("\n", ",,\n\n,,,\n"),
    lambda text: "sep=;\n" + resaved(text, delimiter=";"),
    lambda text: resaved(text, delimiter="\t", quoting=csv.QUOTE_ALL),
    lambda text: text.replace("op_name", "\u00a0op_name").replace(",cummin", ",cummin\u00a0"),
    lambda text: text.replace("op_name", " Op Name ").replace("True", "TRUE").replace("cummin", "Cummin"),
])
def test_ttk_files_saved_in_other_ways_give_the_same_cases(save):
    Path("saved.csv").write_bytes(save((SAMPLES / "kernel.csv").read_text()).encode())
    assert ttk_cases("saved.csv")[1] == ttk_cases(SAMPLES / "kernel.csv", folder="clean")[1]


def test_a_bad_ttk_row_loses_no_other():
    rows = {
        "a,cummin,\"((len('abc'),),)\",int8": "input_shapes: not a plain Python literal",
        'b,cummin,"((3,),)",int8,"{': "a quote is never closed",
        "c,cummin,((3,),),int8,,x": "more cells than the header's 5",
        'd,cummin,"((-1,),)",int8': "a fixed shape",
        'e,cummin,"((3,),)",uint64': 'unknown dtype "uint64"',
        "f,cummin,\"((3,),)\",int8,{'dims': 0}": 'did you mean "dim"',
        "g,cummin," + "(" * 33 + ")" * 33 + ",int8": "limit of 32 levels",
        'h,xlog1py,"((3,),)",fp16': "a shape for each input",
    }
    good = '../up,cummin,"((3,),)",int8\n'
    header = "testcase_name,op_name,input_shapes,input_dtypes,attributes\n"
    Path("rows.csv").write_text(header + "".join(f"{row}\n{good}" for row in rows))
    result, cases = ttk_cases("rows.csv", status=2)
    assert len(cases) == len(rows) and "up" in cases
    for number, (line, cause) in enumerate(zip(result.stderr.splitlines(), rows.values(), strict=True)):
        assert f"rows.csv: line {2 + 2 * number}: " in line and cause in line


def test_a_ttk_file_that_gives_nothing_fails():
    for text, encoding, status, cause in [
        ("op_name,input_shapes\nrelu,()", "utf-8", 3, "no row"),
        ("op_name,input_shapes", "utf-16", 2, "UTF-16"),
        ("op_name,stc_inputs", "utf-8", 2, "older schema"),
        ("op_name,input_shapes,op_name", "utf-8", 2, "there twice"),
        ("operator,shape", "utf-8", 2, "no header row"),
    ]:
        Path("rows.csv").write_text(text, encoding=encoding)
        assert cause in ttk_cases("rows.csv", status=status)[0].stderr


def test_a_row_named_like_a_record_is_still_replayed():
    Path("rows.csv").write_text('testcase_name,op_name,input_shapes,input_dtypes\nrun,cummin,"((3,),)",int8\n')
    ttk_cases("rows.csv")
    assert len(opfuzz_json("replay", "cases")["results"]) == 1
