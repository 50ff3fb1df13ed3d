"""opfuzz sweep, against errors that NumPy measures by itself."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, opfuzz, opfuzz_json

MODEL = ("--target", "model.py", "--python", sys.executable)
NARROW = ("--range", "x=1:1.001")
COUNT = 8389  # float32 values in it


def library(body):
    headers = "".join(f"#include <{name}.h>\n" for name in ("fcntl", "math", "stdlib", "unistd"))
    Path("f.c").write_text(f"{headers}float f(float x) {{ {body} }}\n")
    subprocess.run(["clang", "-shared", "-fPIC", "f.c", "-o", "f.so", "-lm"], check=True)
    return "f.so:f"


def sweep(*words, **options):
    return opfuzz_json("sweep", "--op", "sqrt", *words, **options)


def ranges(result):
    return [(span["from"]["x"].split()[0], span["to"]["x"].split()[0], span["failing"])
            for found in result["findings"] for span in found["ranges"]]


def test_the_worst_error_and_the_correct_share_are_those_of_numpy():
    x = (np.float32(1).view(np.int32) + np.arange(COUNT, dtype=np.int32)).view(np.float32)
    got = x * (np.float32(1) / np.sqrt(x))
    exact = np.sqrt(x.astype(np.float64))
    errors = np.abs(got - exact) * 2**23
    result = sweep("--target", library("return x * (1 / sqrtf(x));"), *NARROW, "--jobs", 2)
    assert (result["complete"], result["elements"], result["findings"]) == (True, COUNT, [])
    assert result["worst_ulps"] == pytest.approx(errors.max(), abs=1e-6)
    assert f"0x{x[errors.argmax()].view(np.uint32):08x}" in result["worst"]["inputs"]["x"]
    assert result["correctly_rounded"] == pytest.approx(np.mean(got == exact.astype(np.float32)), abs=1e-9)
    assert "<svg" in Path("opfuzz-sweep/report.html").read_text()


def test_every_pattern_of_a_narrow_dtype_is_sent_once():
    Path("model.py").write_text(
        "import numpy as np\n"
        "def relu(x):\n"
        "    open('seen', 'ab').write(x.tobytes())\n"
        "    return np.maximum(x, np.float16(0))\n")
    result = opfuzz_json("sweep", "--op", "relu", *MODEL, "--dtype", "float16")
    assert (result["complete"], result["elements"] + result["open"]) == (True, 65536)
    assert len(np.unique(np.fromfile("seen", np.uint16))) == 65536


def test_failing_inputs_are_joined_into_exact_ranges():
    target = library("return (x >= 1.0001f && x <= 1.0005f) || x == 1.0009f ? 2 * sqrtf(x) : sqrtf(x);")
    result = sweep("--target", target, *NARROW, status=1)
    assert ranges(result) == [("1.0001", "1.0005", 3356), ("1.0009", "1.0009", 1)]
    assert result["complete"]
    opfuzz("replay", result["findings"][0]["case"], "--target", target, status=1)


def test_one_pair_of_two_inputs_is_named():
    Path("model.py").write_text(
        "import numpy as np\n"
        "def xlog1py(x, y):\n"
        "    z = x.astype(float) * np.log1p(y.astype(float))\n"
        "    return np.where((x == 1.03125) & (y == 2.0625), z * 1.01, z).astype(np.float16)\n")
    result = opfuzz_json("sweep", "--op", "Xlog1py", *MODEL, "--dtype", "float16",
                         "--range", "x=1:1.1", "--range", "y=2:2.1", status=1)
    ((span,),) = [found["ranges"] for found in result["findings"]]
    assert span["from"] == span["to"] == {"x": "1.03125 (0x3c20)", "y": "2.0625 (0x4020)"}
    assert result["elements"] == 103 * 52


def test_a_crash_at_one_input_leaves_the_others_checked():
    result = sweep("--target", library("if (x == 1.0005f) abort(); return sqrtf(x);"), *NARROW, status=1)
    assert ranges(result) == [("1.0005", "1.0005", 1)]
    assert (result["complete"], result["elements"]) == (True, COUNT - 1)


def test_declined_inputs_leave_it_incomplete():
    result = sweep("--target", library("return sqrtf(x);"), "--dtype", "float16", "--range", "x=1:2", status=3)
    assert (result["complete"], result["unchecked"]) == (False, 1025)


def test_it_resumes_from_a_journal_that_a_kill_cut_short():
    command = ("--target", library("return sqrtf(x);"), *NARROW)
    whole = sweep(*command)
    (journal,) = Path("opfuzz-sweep/sweeps").iterdir()
    lines = journal.read_text().splitlines()
    marked = json.dumps({**json.loads(lines[1]), "open": 7})
    journal.write_text("\n".join([lines[0], marked, *lines[2:100], lines[100][:9]]))
    assert not opfuzz_json("merge", "--out", "cut", "opfuzz-sweep", status=3)["complete"]
    assert sweep(*command) == {**whole, "open": 7}
    assert sweep(*command) == whole  # a finished one starts again


@pytest.mark.parametrize("damage", [
    lambda line: line[:9],
    lambda line: "\0" * len(line),
    lambda line: line.replace("ulps", "ulpz"),
    lambda line: json.dumps({**json.loads(line), "elements": 1}),
    lambda line: json.dumps({**json.loads(line), "piece": 1 << 20}),
], ids=["cut", "zeros", "name", "count", "number"])
def test_a_damaged_line_is_named_and_its_piece_is_swept_again(damage):
    command = ("--target", library("return sqrtf(x);"), *NARROW)
    whole = sweep(*command)
    (journal,) = Path("opfuzz-sweep/sweeps").iterdir()
    lines = journal.read_text().splitlines()
    journal.write_text("\n".join([*lines[:50], damage(lines[50]), *lines[51:]]))
    merged = opfuzz("merge", "--out", "joined", "opfuzz-sweep", "--json", status=3)
    assert json.loads(merged.stdout)["unchecked"] == json.loads(lines[50])["elements"]
    reported = opfuzz("report", "opfuzz-sweep")
    resumed = opfuzz("sweep", "--op", "sqrt", *command, "--json")
    assert json.loads(resumed.stdout) == whole
    assert journal.read_text().splitlines()[len(lines):] == [lines[50]]
    for result in merged, reported, resumed:
        assert f"{journal}: line 51 is damaged" in result.stderr


@pytest.mark.parametrize("whole_lines", [0, 100])
def test_a_line_that_a_kill_cut_short_is_never_taken_for_damage(whole_lines):
    command = ("sweep", "--op", "sqrt", "--target", library("return sqrtf(x);"), *NARROW)
    opfuzz(*command)
    (journal,) = Path("opfuzz-sweep/sweeps").iterdir()
    lines = journal.read_text().splitlines()
    journal.write_text("\n".join([*lines[:whole_lines], lines[whole_lines][:9]]))
    assert "damaged" not in opfuzz(*command).stderr + opfuzz("report", "opfuzz-sweep").stderr


def test_a_killed_sweep_leaves_no_earlier_result_standing():
    assert sweep("--target", library("return sqrtf(x);"), *NARROW)["complete"]
    target = library('close(creat("began", 0600)); pause(); return x;')
    with subprocess.Popen([PROGRAM, "sweep", "--op", "sqrt", "--target", target, *NARROW]) as running:
        while running.poll() is None and not Path("began").exists():
            time.sleep(0.01)
        running.kill()
    assert not Path("opfuzz-sweep/sweep.json").exists() and not Path("opfuzz-sweep/report.html").exists()


def test_shards_merge_into_the_whole():
    command = ("--target", library("return x == 1.0005f ? 0 : sqrtf(x);"), *NARROW)
    parts = [sweep(*command, "--shard", f"{i}/2", "--out", f"part{i}", status=None) for i in (1, 2)]
    assert not any(part["complete"] for part in parts)
    merged = opfuzz_json("merge", "--out", "merged", "part1", "part2", status=1)
    assert Path(merged["findings"][0]["case"]).exists()
    Path("merged").rename("kept")
    assert merged == sweep(*command, "--out", "merged", status=1)
    sweep("--target", library("return sqrtf(x);"), *NARROW, "--shard", "2/2", "--out", "other")
    assert 'differs from the first in "build"' in opfuzz("merge", "--out", "mixed", "part1", "other", status=2).stderr


@pytest.mark.parametrize("words, message", [
    (("--op", "Xlog1py"), "--range x=LO:HI"),
    (("--op", "softmax"), "not element-wise"),
    (("--op", "exp", "--dtype", "int8"), "no input of exp is int8"),
    (("--op", "exp", "--dtype", "float16", "--range", "x=1e-9:2e-9"), "no value"),
])
def test_refusals_name_their_cause(words, message):
    assert message in opfuzz("sweep", "--target", "oracle", *words, status=2).stderr
