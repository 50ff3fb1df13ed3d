import json
import os
import shutil
import subprocess
from pathlib import Path

from adder import CRASH, FLAGS, WRONG_TAIL, write_adder
from conftest import PROGRAM, ROOT, opfuzz, opfuzz_json


def run(command, out, *more, target="adder.c", status=1):
    opfuzz(command, "--target", target, "--out", out, *FLAGS, "--runs", 300, "--jobs", 1, "--seed", 1, "--engine",
           "libfuzzer", *more, status=status)


def merged(*steps):
    """The files of a folder after these merges. It has the same name each time, since the report holds paths."""
    shutil.rmtree("all", ignore_errors=True)
    for sources in steps:
        opfuzz("merge", "--out", "all", *sources, status=None)
    return {str(path): path.read_bytes() for path in Path("all").rglob("*") if path.is_file()}


def test_shards_join_in_any_order_and_the_missing_are_named():
    write_adder(WRONG_TAIL)
    run("campaign", "one", "--shard", "1/4")
    run("campaign", "three", "--shard", "3/4")
    run("fuzz", "plain", target=write_adder(CRASH, "other.c"))

    assert "Missing" not in Path("one/summary.md").read_text() and "<error" not in Path("one/junit.xml").read_text()

    files = merged(["one", "three", "plain"])
    assert b"**Missing:** shard 2/4" in files["all/summary.md"] and files["all/junit.xml"].count(b"<error") == 2
    assert merged(["plain", "three", "one"]) == files
    assert merged(["three"], ["plain", "one"], ["one", "three", "all"]) == files

    adder, other = opfuzz_json("merge", "--out", "all", "one", status=1)["targets"]
    shards = [json.loads(Path(name, "summary.json").read_text())["targets"][0] for name in ("one", "three")]
    assert adder["missing_shards"] == ["2/4", "4/4"]
    assert adder["totals"]["cases"] == sum(shard["totals"]["cases"] for shard in shards)
    assert adder["regressions"]["pass"] == sum(shard["regressions"]["pass"] for shard in shards)
    assert {finding["status"] for finding in adder["findings"]} == {"new"}
    assert [finding["kind"] for finding in other["findings"]] == ["crash"]
    corpora = [{path.name for path in Path(name, "corpus").iterdir()} for name in ("one", "three", "plain", "all")]
    assert corpora[0] != corpora[1] and corpora[0] | corpora[1] | corpora[2] == corpora[3]

    run("campaign", "all", status=0)
    assert "still open" in Path("all/summary.md").read_text()


def test_a_bad_folder_does_not_keep_the_others_out():
    run("fuzz", "good", target="builtin", status=0)
    assert "nowhere is missing" in opfuzz("merge", "--out", "all", "nowhere", "good", status=2).stderr
    assert json.loads(Path("all/summary.json").read_text())["targets"][0]["totals"]["cases"] > 0


def test_shards_that_left_nothing_do_not_pass():
    Path("dead/corpus").mkdir(parents=True)
    opfuzz("merge", "--out", "all", "dead", status=3)


def test_a_shards_error_stands_until_that_shard_is_run_again():
    write_adder("return OPFUZZ_UNSUPPORTED;")
    run("campaign", "one", "--shard", "1/2", status=3)
    write_adder()
    run("campaign", "two", "--shard", "2/2", status=0)
    assert "**Error:**" in opfuzz("merge", "--out", "all", "one", "two", status=3).stdout
    run("campaign", "one", "--shard", "1/2", status=0)
    assert "Error" not in opfuzz("merge", "--out", "all", "one").stdout


def test_a_later_plain_run_brings_a_fixed_finding_back():
    write_adder(WRONG_TAIL)
    run("campaign", "all")
    write_adder()
    run("campaign", "all", status=0)
    write_adder(WRONG_TAIL)
    run("fuzz", "plain")
    assert "| back again |" in opfuzz("merge", "--out", "all", "plain", status=1).stdout


def slurm_night(sbatch):
    Path("sbatch").write_text(f"#!/bin/bash\n{sbatch}\n")
    Path("sbatch").chmod(0o755)
    command = [ROOT / "scripts/slurm-array", "all", "1", "--op", "AddExample", "--runs", "50", "--engine", "libfuzzer"]
    environment = {**os.environ, "OPFUZZ": str(PROGRAM), "PATH": f"{Path.cwd()}:{os.environ['PATH']}"}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_an_array_in_which_no_shard_ran_does_not_pass():
    assert slurm_night('while [[ $2 != --task ]]; do shift; done; SLURM_ARRAY_TASK_ID=1 "$@"').returncode == 0
    assert Path("all/junit.xml").exists()
    refused = slurm_night("exit 1")
    assert (refused.returncode, refused.stdout) == (3, "")
    assert not Path("all/junit.xml").exists()
