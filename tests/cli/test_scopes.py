"""Known entries with a scope, and --write-known."""

import signal
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, opfuzz, opfuzz_json, tensor, write_case

KEY = "AddExample.wrong-value.ordinary-far"
SMALL = ("--layout", "contiguous", "--max-elements", 300, "--no-shrink")


def scaled(name, factor):
    """A float32 sum whose results are multiplied by `factor`, an expression in a, b, i and n."""
    Path("sum.c").write_text(f"""#include <math.h>
#include <opfuzz/ops.h>
#include <unistd.h>
opfuzz_status opfuzz_add_example(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y) {{
    int64_t n = 1;
    for (int axis = 0; axis < y->rank; axis++) n *= y->shape[axis];
    for (int64_t i = 0; i < n && y->dtype == OPFUZZ_FLOAT32; i++) {{
        float a = ((float *)x1->data)[i], b = ((float *)x2->data)[i];
        ((float *)y->data)[i] = (a + b) * (float)({factor});
    }}
    return y->dtype == OPFUZZ_FLOAT32 ? OPFUZZ_OK : OPFUZZ_UNSUPPORTED;
}}""")
    subprocess.run(["clang", "-shared", "-fPIC", "-I", ROOT / "include", "sum.c", "-o", name], check=True)
    return "--target", name


def sums(a, b, got, **more):
    inputs = {"x1": tensor("float32", [len(a)], a, **more), "x2": tensor("float32", [len(a)], b)}
    return write_case("case.json", "AddExample", inputs, outputs={"y": {"data": got}})


def replay(lines, status):
    Path("known.txt").write_text(f"opfuzz-known 2\n{KEY} why\n{lines}\n")
    return opfuzz("replay", "case.json", "--target", "recorded", "--known", "known.txt", status=status)


@pytest.mark.parametrize("covers, misses", [
    ("dtype fp16, float32", "dtype float16"),
    ("input x1 0.1, 5 to 6", "input x1 5 to 6"),  # the right elements' values do not count
    ("input x2 negative", "input x2 nan, subnormal, zero, positive, -inf"),
    ("layout strided", "layout contiguous, far, offset, broadcast"),
    ("elements up to 3\nrank 1\nrows 1", "elements 4 to inf"),
    ("  row-length%2 1  # odd", "row-length%2 0"),
    ("index 0\nfrom-end 2", "from-row-end 0 to 1"),
    ("error-abs up to 2", "error-abs up to 1.5"),
    ("error-ulp up to 9e6", "error-ulp up to 8e6"),
    (f"dtype int32\n{KEY} another\ncolumn 0", "dtype float32\ncolumn 1"),
])
def test_an_entry_applies_only_where_its_lines_hold(covers, misses):
    sums([0.1, 5, 5], [-4, 1, 1], [-1.95, 6, 6], strides=[2])
    replay(covers, 0)
    assert f"{KEY}.outside-scope" in replay(misses, 1).stdout


def test_each_element_is_held_to_the_scope():
    a = [2] * 500
    a[123] = 7
    sums(a, [0] * 500, [value / 3 for value in a])
    assert "y[123] is 2.3" in replay("input x1 1 to 3", 1).stdout.partition(".outside-scope")[2]


@pytest.mark.parametrize("line, cause", [
    ("imput x1 nan", 'did you mean "input"'), ("input x 1", 'no input "x"'), ("input x1 2 to 1", "is empty"),
    ("input x1 tiny", "subnormal"), ("elements", "needs values"), ("dtype%2 1", "size or a position"),
    ("rank high", "expected a number"), (f"{KEY}.outside-scope why", "would hide every fault")])
def test_a_bad_scope_names_its_line(line, cause):
    sums([1], [1], [2])
    message = replay(line, 2).stderr
    assert "line 3" in message and cause in message


@pytest.mark.parametrize("first, second", [
    ("b > 2 && b < 3 ? 0.5 : 1", "b > 3.5 && b < 5 ? 0.5 : 1"),
    ("a < -1 && a > -9 ? 0.9 : 1", "a < -2 && a > -3 ? 0.5 : 1"),
    ("n % 8 == 3 && n > 8 && i == n - 1 ? 0.5 : 1", "n % 8 == 5 && i == n - 1 ? 0.5 : 1"),
])
def test_a_written_list_covers_its_fault_and_no_other(first, second):
    one, both = scaled("one.so", first), scaled("both.so", f"({first}) * ({second})")
    opfuzz("fuzz", *one, *SMALL, "--runs", 1000, "--seed", 1, "--write-known", "known.txt", status=1)
    later = (*SMALL, "--runs", 1500, "--seed", 2, "--known", "known.txt", "--out", "later")
    assert opfuzz_json("fuzz", *one, *later)["findings"]
    found = opfuzz_json("fuzz", *both, *later, "--stop-on-finding", status=1)["findings"]
    assert all(finding["known"] or finding["key"].endswith(".outside-scope") for finding in found)


def test_a_list_is_added_to_and_never_replaced():
    target = scaled("one.so", "b > 2 && b < 3 ? 0.5 : 1")
    write = ("replay", sums([1], [2.5], [0]), *target, "--write-known", "known.txt")
    Path("known.txt").write_text("opfuzz-known 1\nCummin.hang mine")
    assert "it exists" in opfuzz(*write, status=2).stderr
    opfuzz(*write, "--known", "known.txt", status=1)
    text = Path("known.txt").read_text()
    assert text.startswith("opfuzz-known 1\nCummin.hang mine\n") and "input x2 2.0000002 to 2.9999998\n" in text
    opfuzz(*write, "--known", "known.txt")
    assert Path("known.txt").read_text() == text


def test_a_campaign_is_green_with_the_list_that_it_wrote():
    Path("night.conf").write_text("layout = contiguous\nmax-elements = 300\nruns = 600\nengine = libfuzzer\njobs = 1")
    night = ("campaign", "--config", "night.conf", *scaled("one.so", "a > 1 && a < 3 ? 0.5 : 1"), "--op", "AddExample")
    opfuzz(*night, "--out", "first", "--seed", 1, "--write-known", "known.txt", status=1)
    opfuzz(*night, "--out", "second", "--seed", 2, "--known", "known.txt")


def test_a_small_error_is_not_taken_to_end_at_a_long_size():
    kernel = scaled("near.so", "n < 2000 ? 1 + 0x1p-22 : 1")
    sums([1], [1], [2])
    opfuzz("replay", "case.json", *kernel, "--write-known", "known.txt", status=1)
    write_case("long.json", "AddExample", {name: tensor("float32", [5000], [1] * 5000) for name in ("x1", "x2")})
    opfuzz("replay", "long.json", *scaled("near.so", "1 + 0x1p-22"), "--known", "known.txt")
    opfuzz("replay", "long.json", *scaled("near.so", "1 + 0x1p-18"), "--known", "known.txt", status=1)


def test_a_list_is_written_after_the_nights_time_is_up():
    slow = scaled("slow.so", "usleep(20) + (a < 0 ? 2 : 1)")
    opfuzz("campaign", *slow, "--dtype", "float32", "--layout", "contiguous", "--max-elements", 2, "--time", 2,
           "--jobs", 1, "--engine", "libfuzzer", "--out", "night", "--write-known", "known.txt", status=1)
    assert "input x1" in Path("known.txt").read_text()


def test_ctrl_c_in_the_middle_of_a_call_keeps_the_entries_so_far():
    slow = scaled("slow.so", "usleep(2000) * 0 + (a < 0 ? 2 : 1)")
    words = ["campaign", *slow, "--dtype", "float32", "--layout", "contiguous", "--max-elements", 2, "--runs", 3,
             "--jobs", 1, "--engine", "libfuzzer", "--out", "night", "--write-known", "known.txt"]
    with subprocess.Popen([PROGRAM, *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as running:
        assert any(line.startswith(b"measuring") for line in running.stderr)
        running.send_signal(signal.SIGINT)
        assert b"may lack entries" in running.stderr.read()
    assert Path("known.txt").read_text().startswith("opfuzz-known 2")


def test_a_fault_that_needs_a_whole_row_does_not_cover_one_that_needs_one_value():
    Path("peak.py").write_text('import opfuzz as of\n@of.operator(x="n")\ndef peak(x):\n    return of.max(x, -1)\n')
    Path("floor.py").write_text("import numpy as np\ndef peak(x):\n    return np.maximum(x.max(), np.float32(-1e4))\n")
    Path("other.py").write_text("import numpy as np\ndef peak(x):\n    return x.max() if x.min() > -1e4 else x[1]\n")
    replay = ("replay", "--op", "peak.py", "--python", "/usr/bin/python3")
    for name, x in dict(one=[-1e6], all=[-2e4, -2e4, -3e4], some=[1, -1e4, -2e4]).items():
        write_case(f"{name}.json", "peak", {"x": tensor("float32", [len(x)], x)})
    opfuzz(*replay, "one.json", "--target", "floor.py", "--write-known", "known.txt", status=1)
    assert "input x all -inf, -3.4028235e+38 to -10000.001\n" in Path("known.txt").read_text()
    opfuzz(*replay, "all.json", "--target", "floor.py", "--known", "known.txt")
    other = opfuzz(*replay, "some.json", "--target", "other.py", "--known", "known.txt", status=1)
    assert ".outside-scope" in other.stdout
