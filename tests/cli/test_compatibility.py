"""What users stored with a release opens whole in this build."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, opfuzz, opfuzz_json
from plugin_helpers import by_name

KEY = "AddExample.wrong-value.needs-size"
FAULTY = ("--cflags", "-DWRONG_TAIL")


@pytest.fixture(autouse=True)
def stored_files(scratch_folder):
    shutil.copytree(ROOT / "tests" / "compatibility" / "v1", scratch_folder, dirs_exist_ok=True)


def verdicts(*words, status=0):
    return {name: result["verdict"] for name, result in by_name(opfuzz_json("replay", *words, status=status)).items()}


def test_case_files_mean_what_they_meant():
    """A recording passes only if the inputs and attributes beside it are read as they were."""
    passing = dict.fromkeys(["attributes", "files", "recipes", "values"], "pass")
    assert verdicts("cases", "--target", "recorded", status=1) == {**passing, "invalid": "skip", "finding": "fail"}
    assert verdicts("cases") == {**passing, "invalid": "pass", "finding": "pass"}
    assert opfuzz_json("explain", "cases/files.json")["wrong"] == "neither"


def test_engine_inputs_mean_what_they_meant():
    for stored in Path("engine-inputs").glob("*.json"):
        shown = opfuzz("eval", stored.with_suffix(""), "--target", "oracle").stdout
        assert json.loads(shown) == json.loads(stored.read_text())
    assert len(verdicts("campaign/corpus")) == len(list(Path("campaign/corpus").iterdir()))


def test_the_plugin_and_the_known_list_still_work():
    replay = ("replay", "cases/finding.json", "--target", "plugin.c")
    opfuzz(*replay)
    assert opfuzz_json(*replay, *FAULTY, status=1)["results"][0]["key"] == KEY
    assert opfuzz_json(*replay, *FAULTY, "--known", "known.txt")["counts"]["known"] == 1


@pytest.mark.parametrize("flags, state", [(FAULTY, "open"), ((), "fixed")])
def test_the_campaign_carries_on(flags, state):
    (before,) = json.loads(Path("campaign/summary.json").read_text())["targets"]
    (after,) = opfuzz_json("campaign", "--config", "night.conf", "--out", "campaign", *flags)["targets"]
    assert [(finding["key"], finding["status"]) for finding in after["findings"]] == [(KEY, state)]
    assert after["findings"][0]["first_seen"] == before["findings"][0]["first_seen"]
    assert after["trend"][:-1] == before["trend"]
    assert not Path("campaign/damaged").exists()


def test_a_known_list_keeps_its_scopes():
    replay = ("replay", "cases/finding.json", "--target", "plugin.c", *FAULTY)
    result = opfuzz_json(*replay, "--known", ROOT / "tests" / "compatibility" / "v2" / "known.txt")
    assert result["counts"]["known"] == 1


def test_a_case_keeps_its_circumstances():
    stored = ROOT / "tests" / "compatibility" / "v2" / "cases" / "circumstances.json"
    shown = json.loads(opfuzz("eval", stored).stdout)
    assert shown["outputs"]["y"] == {"dtype": "float32", "shape": [2], "strides": [3], "data": [11, 22]}
    assert (shown["tries"], shown["sanitizer"], shown["in_place"]) == (3, "thread", {"y": "x2"})
    assert [(call["op"], call.get("attrs")) for call in shown["earlier"] + shown["concurrent"]] == [
        ("Cummin", {"dim": 0}), ("AddExample", None)]


def test_a_case_keeps_its_formula():
    assert verdicts(ROOT / "tests" / "compatibility" / "v2" / "cases" / "formula.json", "--target", "recorded") == {
        "formula": "pass"}


@pytest.fixture
def in_version_2(monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests" / "compatibility" / "v2", "v2"))


def test_a_campaign_of_a_formula_carries_on(in_version_2):
    words = ["--op", "total.json", "--target", "total.c"]
    replayed = verdicts("campaign/corpus", *words)
    assert set(replayed.values()) == {"pass"}
    assert len(replayed) == len(list(Path("campaign/corpus").iterdir()))
    (after,) = opfuzz_json("campaign", *words, "--runs", 12, "--max-elements", 8, "--jobs", 1, "--out", "campaign",
                           "--engine", "libfuzzer", "--dtype", "float32")["targets"]
    assert [(each["key"], each["status"]) for each in after["findings"]] == [("total.wrong-value.needs-size", "fixed")]
    assert not Path("campaign/damaged").exists()


def test_the_parts_of_a_sweep_merge(in_version_2):
    whole = opfuzz_json("merge", "--out", "whole", "sweep-1", "sweep-2")
    parts = [json.loads(Path(f"sweep-{part}/sweep.json").read_text()) for part in (1, 2)]
    assert whole["complete"] and whole["elements"] == 9
    assert whole["worst_ulps"] == max(part["worst_ulps"] for part in parts)
