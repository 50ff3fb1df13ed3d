"""`opfuzz fuzz`: budgets, records, the corpus, and what guides the engines."""

import hashlib
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import BUILD, PROGRAM, opfuzz, opfuzz_json, tensor, write_case
from fuzz_helpers import FITTED, SMALL, both_engines, corpus, fuzz, kinds, needs_afl, run_file, write_kernel
from plugin_helpers import write_plugin, write_sum

WRONG_LAST = "if (n == 5) out[4] = 12345;"


@both_engines
def test_builtin_kernels_pass_and_the_counts_add_up(engine):
    outcome = fuzz("--engine", engine, "--runs", 601, "--jobs", 2, *SMALL, "--junit", "junit.xml")
    record = run_file()
    assert (outcome["cases"], outcome["findings"], record["opfuzz_run"]) == (601, [], 1)
    assert {"AddExample", "Xlog1py", "MaximumGrad", "Cummin", "SwigluMxQuant"} <= set(record["ops"])
    assert sum(op["elements"] for op in record["ops"].values()) == outcome["elements"]
    for op in record["ops"].values():
        assert min(op["elements"], op["edges"], op["features"]) > 0
        assert sum(row["cases"] for row in op["dtypes"].values()) == op["cases"] - op["invalid"]
    assert set(record["ops"]["MaximumGrad"]["dtypes"]["float32"]["attrs"]["grad_x"]) == {"false", "true"}
    assert len(ElementTree.parse("junit.xml").findall(".//testcase")) == len(record["ops"])
    assert sorted(os.listdir("opfuzz-out")) == ["corpus", "run.json"]


def test_a_seed_repeats_a_run_and_shards_differ():
    words = ["--runs", 1000, "--op", "cummin", "--op", "add_example", *SMALL]
    for folder, more in ("first", []), ("again", []), ("shard", ["--shard", "2/2"]):
        fuzz(*words, "--out", folder, *more)
    assert run_file("first")["ops"] == run_file("again")["ops"]
    assert corpus("first") == corpus("again") != corpus("shard")
    assert run_file("shard")["shard"] == {"index": 2, "count": 2}


@needs_afl
def test_the_corpus_passes_between_engines_and_is_pruned():
    words = ["--op", "add_example", *SMALL]
    fuzz(*words, "--runs", 700, "--engine", "afl")
    entries = corpus()
    assert all(hashlib.sha1(Path("opfuzz-out/corpus", name).read_bytes()).hexdigest() == name for name in entries)
    reached = run_file()["ops"]["AddExample"]["features"]
    fuzz(*words, "--runs", 700, "--out", "other", "--shard", "1/2")
    shutil.copytree("other/corpus", "opfuzz-out/corpus", dirs_exist_ok=True)
    Path("opfuzz-out/corpus/notes.txt").write_text("mine")
    joined = corpus()
    fuzz(*words, "--prune")
    assert "notes.txt" in corpus() and corpus() < joined
    fuzz(*words, "--runs", len(joined) + 200, "--seed", 2)
    assert run_file()["ops"]["AddExample"]["features"] >= reached


@both_engines
def test_the_mutator_and_the_numeric_counters_are_live(engine):
    """Without feedback an engine is shown no edges, so only the extra counters can make it keep a seed to mutate."""
    write_case("seed.json", "Cummin", {"self": tensor("float32", [2], [1, 2])})
    fuzz("--engine", engine, "--op", "cummin", "--runs", 1500, "--no-feedback", "--seeds", "seed.json", *SMALL)
    assert run_file()["engines"][engine]["mutations"] > 0
    assert corpus() == set()


@both_engines
def test_a_plugins_own_edges_are_seen(engine):
    branches = "static volatile int sink;" + "".join(f"if (n == {n}) sink += {n};" for n in range(1, 40))
    edges = []
    for name, body in ("plain.c", ""), ("branching.c", branches):
        kernel = write_kernel(body, name=name)
        fuzz("--engine", engine, "--target", kernel, "--op", "add_example", "--runs", 400, *FITTED)
        edges.append(run_file()["ops"]["AddExample"]["edges"])
    assert 0 < edges[0] < edges[1] - 10


@both_engines
def test_a_finding_is_saved_announced_and_can_be_known(engine):
    words = ["--engine", engine, "--target", write_kernel(WRONG_LAST), "--op", "add_example", *FITTED]
    result = opfuzz("fuzz", *words, "--seed", 1, "--runs", 10**6, "--stop-on-finding", "--out", "my out", status=1)
    (found,) = run_file("my out")["findings"]
    assert result.stdout == "" and f"next: opfuzz explain '{found['case']}'" in result.stderr
    assert found["repeats"] and 0 < found["cases"] <= run_file("my out")["cases"] < 10**6
    replayed = opfuzz_json("replay", found["case"], "--target", "my kernel.c", status=1)
    assert replayed["results"][0]["key"] == found["key"]

    Path("known.txt").write_text(f"opfuzz-known 1\n{found['key']}  accepted\nCummin.hang  gone\n")
    outcome = fuzz(*words, "--runs", 1, "--seeds", found["case"], "--known", "known.txt", "--out", "my out")
    assert [(entry["key"], entry["known"]) for entry in outcome["findings"]] == [(found["key"], True)]
    assert outcome["known_unseen"] == ["Cummin.hang"]


def test_a_folder_serves_another_target():
    words = ["--op", "add_example", "--runs", 10**5, "--stop-on-finding", "--no-shrink", *FITTED]
    (first,) = fuzz("--target", write_kernel("if (n == 5) abort();"), *words, status=1)["findings"]
    assert fuzz("--op", "add_example", "--dtype", "int32", "--runs", 50, *SMALL)["findings"] == []
    (second,) = fuzz("--target", write_kernel("if (n == 6) abort();"), *words, status=1)["findings"]
    assert second["key"] == first["key"] and len(os.listdir("opfuzz-out/superseded")) == 1
    opfuzz("replay", second["case"], "--target", "my kernel.c", status=1)


def test_a_target_that_declines_an_operator_never_passes():
    kernel = write_kernel(in_log="return OPFUZZ_UNSUPPORTED;")
    words = ["--target", kernel, "--runs", 100, *FITTED]
    said = opfuzz("fuzz", *words, "--junit", "junit.xml", status=3).stderr
    assert "no output element was judged for\n  Xlog1py on my kernel.c" in said
    assert "declined by the target" in said and "--dtype" in said
    assert ElementTree.parse("junit.xml").find(".//error") is not None
    opfuzz("fuzz", *words, "--target", "builtin", "--op", "xlog1py", status=3)
    assert "has no Cummin" in opfuzz("fuzz", *words, "--op", "cummin", status=3).stderr


def test_a_named_dtype_that_is_always_declined_is_pointed_out():
    words = ["fuzz", "--target", write_kernel(), "--seed", 1, "--runs", 500, *FITTED]
    assert "not checked" not in opfuzz(*words).stderr
    said = opfuzz(*words, "--dtype", "float16", "--junit", "junit.xml").stderr
    assert "named by --dtype, but not checked: float16\n" in said
    assert [name for name, checked in run_file()["dtypes_checked"].items() if not checked] == ["float16"]
    assert ElementTree.parse("junit.xml").find(".//skipped").get("message").endswith("not checked: float16")


def test_a_target_without_instrumentation_is_guided_by_the_builtin_edges():
    Path("model.py").write_text("def add_example(x1, x2):\n    return x1 + x2 + (x1.size == 5)\n")
    outcome = fuzz("--target", "model.py", "--python", "/usr/bin/python3", "--runs", 10**5, "--stop-on-finding",
                   "--no-shrink", *FITTED, status=1)
    assert kinds(outcome) == {("AddExample", "wrong-value")}
    assert run_file()["ops"]["AddExample"]["edges"] > 0


def test_a_plugin_keeps_its_floating_point_state_beside_a_model():
    Path("model.py").write_text("def add_example(x1, x2):\n    return x1 + x2\n")
    before = "#include <fenv.h>\n__attribute__((constructor)) static void start(void) { fesetround(FE_UPWARD); }"
    targets = "--target", write_plugin("up.c", before=before), "--target", "model.py", "--python", "/usr/bin/python3"
    outcome = fuzz(*targets, "--seeds", write_sum("seed.json", [1], [1e-10]), "--runs", 1, "--no-shrink", status=1)
    assert kinds(outcome) == {("AddExample", "wrong-value")}


def test_giants_that_do_not_fit_are_named():
    result = opfuzz("fuzz", "--op", "add_example", "--giant", "--memory", "1M", "--runs", 50)
    giants = run_file()["giants"]
    assert giants and {(giant["outcome"], giant["checked"]) for giant in giants} == {("no-memory", "not")}
    assert "needs more --memory" in result.stderr


@pytest.mark.parametrize(
    "words, status, message",
    [
        (["--target", "recorded"], 2, "cannot be fuzzed"),
        (["--engine", "alf"], 2, "afl"),
        (["--shard", "3/2"], 2, "expected I/N"),
        (["--runs", "0"], 2, "--runs"),
        (["--seeds", "missing.json"], 2, "missing.json"),
        (["--op", "xlog1py", "--dtype", "int8"], 3, "no call of Xlog1py"),
        (["--out", "file/out"], 3, "file/out"),
    ],
)
def test_bad_requests(words, status, message):
    Path("file").touch()
    assert message in opfuzz("fuzz", *words, status=status).stderr


def test_a_build_without_afl_names_the_package(monkeypatch):
    Path("prefix/bin").mkdir(parents=True)
    shutil.copy(PROGRAM, "prefix/bin")
    Path("prefix/libexec").mkdir()
    Path("prefix/libexec/opfuzz-worker").symlink_to(BUILD / "libexec/opfuzz-worker")
    monkeypatch.setattr("conftest.PROGRAM", Path("prefix/bin/opfuzz"))
    said = opfuzz("fuzz", "--engine", "afl", status=3).stderr
    assert "install afl++" in said and "scripts/build" in said


def test_a_target_with_no_searched_operator_fails_the_run():
    result = opfuzz("fuzz", "--target", "builtin", "--target", write_kernel(), "--op", "cummin", "--runs", 9, status=3)
    assert "my kernel.c has none of the operators to search: Cummin" in result.stderr
    assert "or --dtype: Xlog1py" in opfuzz("fuzz", "--dtype", "int32", "--runs", 60, *SMALL).stderr
