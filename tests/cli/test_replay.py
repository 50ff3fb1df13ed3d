"""replay, eval and promote."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import opfuzz, opfuzz_json, tensor, write_case
from plugin_helpers import build_library, by_name, write_invalid, write_sum

RECORDED = ("--target", "recorded")


@pytest.fixture
def cases():
    write_sum("cases/right.json", recorded=[2, 3])
    write_sum("cases/wrong.json", recorded=[2, 4])
    write_sum("cases/bare.json")
    write_invalid("cases/invalid.json")
    return "cases"


def verdicts(document):
    return {name: result["verdict"] for name, result in by_name(document).items()}


def test_recordings_are_judged(cases):
    document = opfuzz_json("replay", cases, *RECORDED, status=1)
    assert verdicts(document) == {"right": "pass", "wrong": "fail", "bare": "skip", "invalid": "skip"}
    assert all({"case", "verdict", "key", "reason"} <= set(result) for result in document["results"])
    assert "y[1]" in by_name(document)["wrong"]["reason"]
    assert opfuzz("replay", cases, *RECORDED, status=1).stdout.endswith("1 passed, 1 failed, 2 skipped\n")


@pytest.mark.parametrize("target", ["builtin", "oracle"])
def test_other_targets_ignore_recordings_and_refuse_invalid_calls(cases, target):
    assert set(verdicts(opfuzz_json("replay", cases, "--target", target)).values()) == {"pass"}


def test_checking_nothing_never_passes(cases):
    Path("empty").mkdir()
    assert "skipped every case" in opfuzz("replay", "cases/bare.json", *RECORDED, "--junit", "j.xml", status=3).stderr
    assert ElementTree.parse("j.xml").find("testsuite").get("errors") == "1"
    assert "no case file" in opfuzz("replay", "empty", *RECORDED, status=3).stderr
    assert "--op" in opfuzz("replay", cases, "--op", "xlog1py", *RECORDED, status=3).stderr
    assert "on recorded" in opfuzz("replay", "cases/bare.json", "--target", "oracle", *RECORDED, status=3).stderr
    opfuzz("replay", status=2)


def test_refusals_and_empty_cases_do_not_make_up_for_skips():
    target = build_library("idle.so", body="if (n > 0) return OPFUZZ_UNSUPPORTED;")
    write_sum("cases/empty.json", a=[])
    write_case("cases/invalid.json", "AddExample", {"x1": tensor("int32", [2], [1, 2]), "x2": None})
    assert opfuzz("replay", "cases", "--target", target).stdout == "1 passed, 0 failed, 1 refused as invalid\n"
    write_sum("cases/declined.json")
    assert "nothing was checked on idle.so" in opfuzz("replay", "cases", "--target", target, status=3).stderr


def test_the_default_target_says_that_it_passes_over_recordings(cases):
    assert "recorded in 2 cases; for those, add --target recorded" in opfuzz("replay", cases).stdout
    assert "note" not in opfuzz("replay", "cases/bare.json").stdout


def test_a_bad_file_does_not_stop_the_rest(cases):
    Path("cases/a-broken.json").write_text("{")
    found = verdicts(opfuzz_json("replay", "missing.json", cases, *RECORDED, status=2))
    assert (found["missing"], found["a-broken"], found["right"], found["wrong"]) == ("error", "error", "pass", "fail")
    assert opfuzz("replay", "cases/a-broken.json", *RECORDED, status=2).stderr.count("\n") == 1


def test_op_filters(cases):
    assert verdicts(opfuzz_json("replay", cases, "--op", "cummin", "--target", "oracle")) == {"invalid": "pass"}


def test_several_targets_say_who_is_right(cases):
    shown = opfuzz("replay", "cases/wrong.json", "--target", "builtin", *RECORDED, status=1).stdout
    assert "right: builtin; wrong: recorded" in shown and "@recorded" in shown


def test_junit_keeps_any_name_as_text(cases):
    write_sum(os.fsdecode(b"cases/<a> & \"b\" \x01\xff.json"), recorded=[0, 0])
    opfuzz("replay", cases, *RECORDED, "--junit", "out/junit.xml", status=1)
    suite = ElementTree.parse("out/junit.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "skipped", "errors")] == ["5", "2", "2", "0"]
    assert suite[0].get("name") == 'cases/<a> & "b" \ufffd\ufffd.json'


def test_a_finding_from_another_target_gets_a_hint():
    write_sum("a.json", finding={"target": "mine.c", "accuracy": "exact"})
    write_sum("b.json", finding={"target": "oracle", "accuracy": "fp32"})
    assert "--target mine.c --accuracy exact" in opfuzz("replay", "a.json", "--target", "oracle").stdout
    assert "hint" not in opfuzz("replay", "b.json", "--target", "oracle").stdout

    options = "--target 'my k.c' --cflags '-I inc'"
    write_sum("c.json", finding={"target": "my k.c", "accuracy": "fp32", "options": options})
    assert f"1 case was found with {options}\n" in opfuzz("replay", "c.json", "--target", "oracle").stdout
    assert opfuzz_json("replay", "c.json", "--target", "oracle")["found_with"] == {"--target my k.c --accuracy fp32": 1}


@pytest.mark.parametrize("target", ["builtin", "oracle"])
def test_eval_fills_in_outputs(cases, target):
    assert json.loads(opfuzz("eval", "cases/wrong.json", "--target", target).stdout)["outputs"]["y"]["data"] == [2, 3]


def test_a_large_case_travels_to_the_worker_and_back():
    count = 300_000
    Path("x.bin").write_bytes(b"".join((count - i).to_bytes(4, "little") for i in range(count)))
    write_case("large.json", "Cummin", {"self": tensor("int32", [count], file="x.bin")})
    opfuzz("eval", "large.json", "--out", "out/large.json")
    assert opfuzz_json("replay", "out", *RECORDED)["results"][0]["elements"] == 2 * count


def test_eval_without_outputs(cases):
    assert "invalid" in opfuzz("eval", "cases/invalid.json", "--target", "oracle").stderr
    assert opfuzz("eval", "cases/bare.json", *RECORDED, status=3).stdout == ""
    assert "wrong-value" in opfuzz("eval", "cases/wrong.json", *RECORDED, status=1).stderr
    opfuzz("eval", "cases/bare.json", "--target", "oracle", *RECORDED, status=2)


def test_a_promoted_finding_replays():
    write_sum("run/findings/KEY/case.json", recorded=[2, 4])
    opfuzz("promote", "run/findings/KEY", "off by one", "--note", "the last sum")
    assert json.loads(Path("corpora/regressions/off by one.json").read_text())["note"] == "the last sum"
    opfuzz("replay", "corpora/regressions", "--target", "oracle")
    opfuzz("replay", "corpora/regressions", *RECORDED, status=1)


def test_promote_never_replaces_a_case(cases):
    assert opfuzz_json("promote", "cases/right.json", "name", "--corpus", "mine")["added"]
    saved = Path("mine/name.json").read_text()
    assert not opfuzz_json("promote", "cases/right.json", "name.json", "--corpus", "mine")["added"]
    assert "different case" in opfuzz("promote", "cases/wrong.json", "name", "--corpus", "mine", status=2).stderr
    assert Path("mine/name.json").read_text() == saved


@pytest.mark.parametrize("name", ["../up", "a/b", "a\\b", "", ".hidden", "two\nlines", "summary"])
def test_promote_refuses_names_that_would_not_replay(cases, name):
    opfuzz("promote", "cases/right.json", name, status=2)
    assert not Path("corpora").exists()


def test_junit_says_that_a_recording_went_unjudged():
    case = write_sum("sum.json", recorded=[2, 4])
    said = opfuzz("replay", case, "--junit", "junit.xml").stdout
    assert "note: " + ElementTree.parse("junit.xml").find(".//skipped").get("message") in said
    opfuzz("replay", case, "--junit", "junit.xml", "--target", "builtin")
    assert ElementTree.parse("junit.xml").find(".//skipped") is None


def test_a_call_of_endless_work_is_refused_unless_it_is_invalid():
    inputs = {"grads": tensor("float32", [2**39], [1], strides=[0]), "x1": tensor("float32", [1], [1])}
    outputs = {"y1": {"shape": [1]}, "y2": {"shape": [1]}}
    for dtype in "float32", "int32":
        write_case(f"{dtype}.json", "MaximumGrad", {**inputs, "x2": tensor(dtype, [1], [1])}, outputs=outputs)
    assert "work limit of 2^34" in opfuzz("replay", "float32.json", status=2, timeout=30).stderr
    assert "1 refused as invalid" in opfuzz("replay", "int32.json").stdout
