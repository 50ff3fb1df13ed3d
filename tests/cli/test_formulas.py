"""An operator from a formula, through every command and kind of target."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, opfuzz, opfuzz_json

MODEL = ("--target", "model.py", "--python", sys.executable)
FORMULA = """import opfuzz as of

@of.operator(x="... n", flip=of.choice(False, True), scale=of.real(0.5, 2), b="n", mode=of.choice("add", 'a "b"'))
def mix(x, flip, scale, b, mode):
    y = (-x if flip else x) * scale
    return y + b if mode == "add" else y
"""
BODY = """for (int64_t i = 0; i < n; i++) {
    y_cell[i] = (flip ? -x_cell[i] : x_cell[i]) * scale + (mode == 0 ? b_cell[i] : 0);
#ifdef FAULT
    if (i == 2 && flip && mode == 1) y_cell[i] = x_cell[i];
#endif
}"""
QUICK = ("--seed", 1, "--max-elements", 200)
FAULT = ("--cflags", "-DFAULT")
NO_PYTHON = ("--python", "/nonexistent")


@pytest.fixture(autouse=True)
def kernel(scratch_folder):
    Path("mix.py").write_text(FORMULA)
    opfuzz("new", "--op", "mix.py", "--out", "kernel.c")
    text = Path("kernel.c").read_text()
    Path("kernel.c").write_text(text.replace("/* Compute one cell of the batch here. */", BODY))


def find_fault(*words):
    run = opfuzz_json("fuzz", "--op", "mix.py:mix", "--target", "kernel.c", *FAULT, *QUICK, "--stop-on-finding", *words,
                      status=1)
    return Path(run["findings"][0]["case"])


def test_attributes_reach_a_c_kernel_in_the_formulas_order():
    assert opfuzz_json("fuzz", "--op", "mix.py", "--target", "kernel.c", *QUICK, "--runs", 600)["elements"] > 1000


def test_a_finding_replays_and_exports_with_no_python():
    case = find_fault()
    Path("mix.py").unlink()
    assert json.loads(case.read_text())["attrs"]["mode"] == 'a "b"'
    opfuzz("replay", case, "--target", "kernel.c", *NO_PYTHON)
    opfuzz("replay", case, "--target", "kernel.c", *FAULT, *NO_PYTHON, status=1)
    opfuzz("export", case, "--out", "again.c")
    for flags, status in (([], 0), (["-DFAULT"], 1)):
        subprocess.run(["clang", "-I", ROOT / "include", *flags, "again.c", "kernel.c", "-lm", "-o", "again"],
                       check=True)
        assert subprocess.run(["./again"], capture_output=True).returncode == status


def test_afl_finds_it_too():
    assert find_fault("--engine", "afl", "--no-shrink").exists()


def test_an_old_case_is_judged_by_its_own_formula_unless_op_names_the_new():
    case = find_fault()
    Path("mix.py").write_text(FORMULA.replace("else y", "else 2 * y"))
    (old,) = opfuzz_json("replay", case, "--target", "kernel.c")["results"]
    (new,) = opfuzz_json("replay", case, "--target", "kernel.c", "--op", "mix.py", status=1)["results"]
    assert old["formula"].startswith("mix from mix.py, build ") and old["formula"] != new["formula"]


def test_a_campaign_follows_a_finding_and_keeps_other_operators_corpus():
    night = ("campaign", "--target", "kernel.c", "--op", "mix.py", *QUICK, "--runs", 300, "--out", "nights",
             "--name", "k")
    opfuzz(*night, *FAULT, status=1)
    corpus = set(Path("nights/corpus").iterdir())
    opfuzz("campaign", "--op", "AddExample", *QUICK, "--runs", 50, "--out", "nights")
    assert corpus <= set(Path("nights/corpus").iterdir())
    (target,) = [target for target in opfuzz_json(*night)["targets"] if target["name"] == "k"]
    assert {found["status"] for found in target["findings"]} == {"fixed"}


def test_dumps_are_judged():
    x = np.array([[1, 2], [3, 4]], np.float32)
    for name, array in dict(x=x, b=x[0], good=x * 2 + x[0], bad=x * 2).items():
        np.save(name, array)
    for name, status in (("good", 0), ("bad", 1)):
        opfuzz("import", "--op", "mix.py:mix", "--input", "x=x.npy", "--input", "b=b.npy", "--attr", "scale=2",
               "--output", f"y={name}.npy", "--out", f"{name}.json")
        opfuzz("explain", f"{name}.json", status=status)


def test_the_last_of_forty_operators_is_fuzzed_shrunk_and_replayed():
    Path("many.py").write_text("import opfuzz as of\n" + "".join(
        f"@of.operator(x='...')\ndef plus{i}(x):\n    return x + {i}\n" for i in range(1, 41)))
    Path("model.py").write_text("import numpy as np\n" + "".join(
        f"def plus{i}(x):\n    if x.dtype != np.float32: raise NotImplementedError\n"
        f"    return np.asarray(x + np.float32({i + (i == 40)}))\n" for i in range(1, 41)))
    run = opfuzz_json("fuzz", "--op", "many.py", *MODEL, "--dtype", "float32", *QUICK,
                      "--stop-on-finding", status=1)
    assert {found["op"] for found in run["findings"]} == {"plus40"}
    case = run["findings"][0]["case"]
    assert np.prod(json.loads(Path(case).read_text())["inputs"]["x"]["shape"]) == 1
    opfuzz("replay", case, *MODEL, status=1)
    entry = next(path for path in Path("opfuzz-out/corpus").iterdir() if b"plus7\0" in path.read_bytes())
    opfuzz("replay", entry, "--op", "many.py:plus7", *MODEL)


def test_eight_inputs_and_four_outputs():
    Path("wide.py").write_text("import opfuzz as of\n@of.operator(**dict.fromkeys('abcdefgh', '...'))\n"
                               "def wide(a, b, c, d, e, f, g, h):\n    return a + b, c + d, e + f, g + h\n")
    opfuzz("new", "--op", "wide.py")
    text = Path("wide.c").read_text()
    for last, status in (("h", 0), ("a", 1)):
        pairs = ["ab", "cd", "ef", "g" + last]
        body = "".join(f"*y{i}_cell = *{p}_cell + *{q}_cell;" for i, (p, q) in enumerate(pairs))
        Path("wide.c").write_text(text.replace("/* Compute one cell of the batch here. */", body))
        opfuzz("fuzz", "--op", "wide.py", "--target", "wide.c", *QUICK, "--runs", 150, "--no-shrink", status=status)


@pytest.mark.parametrize("old, new", [("float scale", "double scale"), ("opfuzz_mix", "opfuzz_mixed")])
def test_a_missing_or_mismatched_function_gets_the_prototype(old, new):
    Path("kernel.c").write_text(Path("kernel.c").read_text().replace(old, new))
    said = opfuzz("fuzz", "--op", "mix.py", "--target", "kernel.c", status=3).stderr
    assert "opfuzz_mix(const opfuzz_tensor *x, bool flip, float scale, const opfuzz_tensor *b, int64_t mode, " in said


@pytest.mark.parametrize("words, status, message", [
    (("--op", "sofmax"), 2, 'did you mean "softmax"'),
    (("--op", "mix.py:other"), 2, "other"),
    (("--op", "mix.py", *NO_PYTHON), 3, "tracing needs Python"),
    (("--op", "exp", "--op", "exp.py"), 2, "both give an operator named exp"),
    (("--target", "libm.so.6:expf"), 2, "needs --op"),
    (("--op", "exp", "--target", "libm.so.6:nothing"), 3, "exports no nothing"),
])
def test_bad_input_names_its_cause(words, status, message):
    Path("exp.py").write_text("import opfuzz as of\n@of.operator(x='...')\ndef exp(x):\n    return x\n")
    assert message in opfuzz("fuzz", *words, status=status).stderr


def test_new_replaces_nothing():
    before = Path("kernel.c").read_text()
    opfuzz("new", "--op", "mix.py", "--out", "kernel.c", status=2)
    assert Path("kernel.c").read_text() == before


def test_a_scalar_function_of_two_floats():
    Path("power.py").write_text("import opfuzz as of\n@of.operator(a='...', b='...', broadcast=True)\n"
                                "def larger(a, b):\n    return of.maximum(a, b)\n")
    command = ("fuzz", "--op", "power.py", "--finite", *QUICK, "--runs", 200, "--no-shrink", "--target")
    opfuzz(*command, "libm.so.6:fmaxf")
    opfuzz(*command, "libm.so.6:fminf", status=1)
