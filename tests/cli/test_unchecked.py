"""A run names the sizes, layouts and dtypes that it never checked, and `--require` fails on them."""

from pathlib import Path
from xml.etree import ElementTree

from adder import FLAGS, write_adder
from conftest import opfuzz, opfuzz_json, tensor, write_case
from fuzz_helpers import FITTED, run_file, write_kernel
from plugin_helpers import write_sum

SHORT = ("--op", "add_example", "--runs", 400, "--seed", 1, "--max-elements", 64)


def model_that_declines(condition):
    Path("model.py").write_text(f"def add_example(a, b):\n    if {condition}:\n        raise NotImplementedError\n"
                                "    return a + b\n")
    return "--target", "model.py", "--python", "/usr/bin/python3"


def test_a_target_that_takes_one_element_only_is_pointed_out():
    words = ["fuzz", *model_that_declines("a.size > 1"), *SHORT, "--seeds", write_sum("one.json", [1])]
    result = opfuzz(*words, "--json", "--junit", "junit.xml")
    never = run_file()["unchecked"]["AddExample"]
    assert never["sizes"] == ["2 to 15", "16 to 255"] and "strided" in never["layouts"]
    assert "float32" not in never["dtypes"] and '"unchecked"' in result.stdout
    sentence = ElementTree.parse("junit.xml").find(".//skipped").get("message")
    assert sentence.startswith("never checked in AddExample: sizes 2 to 15, 16 to 255; layouts ")
    opfuzz("report", "opfuzz-out")
    assert sentence in result.stderr and sentence in Path("opfuzz-out/report.html").read_text()
    assert sentence in opfuzz("merge", "--out", "all", "opfuzz-out").stdout
    assert "sizes 2 to 15" in opfuzz(*words, "--target", "builtin", "--require", status=3).stderr


def test_require_passes_once_the_options_fit_the_target_and_the_run_is_long_enough():
    words = ["--target", write_adder(), *FLAGS, "--require", "--jobs", 1, "--engine", "libfuzzer", *SHORT]
    assert opfuzz_json("campaign", *words, "--out", "night")["targets"][0]["unchecked"] == {}
    short = opfuzz("campaign", *words, "--out", "short", "--runs", 9, "--max-elements", 2**20, status=3)
    assert "32769 or more" in short.stdout


def test_a_size_that_one_dtype_lacks_is_named_with_it():
    outcome = opfuzz_json("fuzz", *model_that_declines("a.size > 15 and a.dtype.kind == 'i'"), *SHORT)
    assert outcome["unchecked"]["AddExample"]["sizes"] == ["16 to 255 in int32"]


def test_calls_in_place_that_are_always_declined_are_named():
    kernel = write_kernel()
    picky = "if (y->data == x1->data || y->data == x2->data || y->dtype"
    Path(kernel).write_text(Path(kernel).read_text().replace("if (y->dtype", picky, 1))
    assert "in-place" in opfuzz("fuzz", "--target", kernel, *SHORT, *FITTED, "--in-place", "--require", status=3).stderr


def test_an_attribute_value_that_is_always_declined_is_named():
    Path("model.py").write_text("import numpy as np\ndef argmax(x, dim):\n    if dim == -2:\n"
                                "        raise NotImplementedError\n    return np.argmax(x, dim)\n")
    words = ["fuzz", "--op", "argmax", "--target", "model.py", "--python", "/usr/bin/python3", "--dtype", "float32",
             "--layout", "contiguous", "--runs", 300, "--seed", 1, "--max-elements", 15]
    assert opfuzz_json(*words)["unchecked"]["argmax"]["attrs"] == ["dim=-2"]
    assert "attrs dim=-2" in opfuzz(*words, "--attr", "dim=-2,-1", "--require", status=3).stderr
    opfuzz(*words, "--attr", "dim=-1", "--require")


def test_a_run_whose_elements_are_all_open_checked_nothing():
    Path("ratio.py").write_text("import opfuzz as of\n@of.operator(x='...')\ndef ratio(x):\n    return x / x\n")
    Path("model.py").write_text("def ratio(x):\n    return x\n")
    target = ["--target", "model.py", "--python", "/usr/bin/python3", "--op", "ratio.py:ratio"]
    said = opfuzz("fuzz", *target, "--range", "x=0:0", "--runs", 30, "--seed", 1, "--max-elements", 16, status=3).stderr
    assert "elements open, for which anything passes" in said and run_file()["ops"]["ratio"]["open"] > 0
    case = write_case("zeros.json", "ratio", {"x": tensor("float32", [2], [0, 0])})
    assert "every output element is open" in opfuzz("replay", case, *target, status=3).stderr
