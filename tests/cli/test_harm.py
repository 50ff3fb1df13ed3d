"""Findings come in order of harm, and one fault is one entry."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

from conftest import ROOT, opfuzz, opfuzz_json, tensor, write_case
from fuzz_helpers import FITTED, write_kernel
from plugin_helpers import write_sum

DOUBLED = "for (int i = 0; i < n; i++) if (b[i] == 1.25f && a[i] == 3) out[i] *= 2;"


def write_log(name, x, y):
    return write_case(name, "Xlog1py", {"x": tensor("float32", [1], [x]), "y": tensor("float32", [1], [y])})


def night(kernel):
    words = ["--target", kernel, *FITTED, "--runs", 3, "--jobs", 1, "--engine", "libfuzzer", "--seed", 1]
    return opfuzz_json("campaign", *words, "--out", "night", "--regressions", "cases", status=1)["targets"][0]


def keys_in(text):
    return list(dict.fromkeys(re.findall(r"(?:AddExample|Xlog1py)\.[\w.-]*\w", text)))


def test_every_output_has_the_same_order_and_symptoms():
    in_sum = "if (n == 41) { ((float *)a)[0] += 1; out[40] = 12345; } if (n > 0 && a[0] == 7e30f) out[0] = 1;"
    kernel = write_kernel(in_sum, DOUBLED + "for (int i = 0; i < n; i++) if (isnan(b[i])) out[i] = NAN;")
    write_sum("cases/long.json", [1] * 41)
    write_sum("cases/huge.json", [7e30])
    write_log("cases/doubled.json", 3, 1.25)
    write_log("cases/nan.json", 0, "nan")
    words = ["--target", kernel, *FITTED, "--runs", 4, "--seeds", "cases", "--junit", "plain.xml"]
    result = opfuzz("fuzz", *words, status=1)
    findings = opfuzz_json("merge", "--out", "all", "opfuzz-out", status=1)["targets"][0]["findings"]
    keys = [found["key"] for found in findings]
    assert [(found["op"], found["harm"], found.get("symptom_of")) for found in findings] == [
        ("AddExample", "memory", None), ("AddExample", "ordinary", keys[0]), ("Xlog1py", "ordinary", None),
        ("AddExample", "extreme", None), ("Xlog1py", "convention", None)]
    recorded = json.loads(Path("opfuzz-out/run.json").read_text())["findings"]
    assert {found["key"]: found.get("symptom_of") for found in recorded}[keys[1]] == keys[0]

    summary, report = Path("all/summary.md").read_text(), Path("all/report.html").read_text()
    first_screen, _, entries = report.partition("<h2>Findings in")
    for text in result.stderr.partition("new findings")[2], summary, Path("plain.xml").read_text(), entries:
        assert keys_in(text) == keys
    assert "**4 new**" in summary and len(ElementTree.parse("plain.xml").findall(".//failure")) == 4
    assert "Failed: 4 new faults" in first_screen and "AddExample changes an input: " in first_screen
    assert "<p>Xlog1py: sizes 2 to 15" in first_screen
    for entry in entries.split('<details class="finding"')[1:]:
        assert "opfuzz replay " in entry and "<svg" in entry and "(0x" not in entry.partition("</summary>")[0]


def test_the_larger_error_comes_first_and_an_old_fault_hides_no_new_symptom():
    write_sum("cases/three.json", [3], [1.25])
    write_log("cases/doubled.json", 3, 1.25)
    slightly = "for (int i = 0; i < n; i++) if (b[i] == 1.25f && a[i] == 3) out[i] *= 1.001f; if (n == 41) out[n] = 0;"
    write_sum("cases/write.json", [1] * 41)
    findings = night(write_kernel(slightly, DOUBLED))["findings"]
    assert [found["op"] for found in findings[1:]] == ["Xlog1py", "AddExample"]
    write_sum("cases/read.json", [1] * 43)
    findings = night(write_kernel(slightly + "if (n == 43) out[0] = a[n];", DOUBLED))["findings"]
    assert [(found["kind"], found["status"], found.get("symptom_of")) for found in findings[:2]] == [
        ("read-outside", "new", None), ("write-outside", "open", None)]


def test_symptoms_that_need_a_layout_are_one_fault():
    """The kernel takes every tensor for dense."""
    words = ["--target", write_kernel(), "--op", "add_example", "--dtype", "float32", "--max-elements", 64]
    findings = opfuzz_json("fuzz", *words, "--runs", 100, "--seed", 1, status=1)["findings"]
    assert len(findings) > 1 and [found["harm"] for found in findings if "symptom_of" not in found] == ["memory"]


def test_one_error_in_a_formulas_arithmetic_is_one_fault():
    """The misplaced eps shows in any row of small values, and in a long one whose zeros make its mean small."""
    Path("cases").mkdir()
    for name, x in dict(short=[0.01], long=[0] * 3000 + [1]).items():
        inputs = {"x": tensor("float32", [len(x)], x), "gamma": tensor("float32", [len(x)], [1] * len(x))}
        write_case(f"cases/{name}.json", "rms_norm", inputs)
    words = ["--op", ROOT / "examples/norms.py", "--target", ROOT / "examples/rms_norm.c", "--seeds", "cases"]
    findings = opfuzz_json("fuzz", *words, "--runs", 2, "--seed", 1, "--no-shrink", status=1)["findings"]
    assert "rms_norm.wrong-value.needs-size" in [found["key"] for found in findings] and len(findings) == 2
    assert len([found for found in findings if "symptom_of" not in found]) == 1


def test_a_sum_that_cancels_and_passes_shows_no_huge_error():
    terms = tensor("float32", [3], [1e8, 1, -1e8])
    one = tensor("float32", [1], [1])
    write_case("sum.json", "MaximumGrad", {"grads": terms, "x1": one, "x2": one},
               outputs={"y1": {"shape": [1]}, "y2": {"shape": [1]}})
    Path("model.py").write_text("def maximum_grad(g, x1, x2, y1_shape, y2_shape):\n"
                                "    return g[:1] + g[1] + g[2], 0 * x2\n")
    said = opfuzz("fuzz", "--target", "model.py", "--python", "/usr/bin/python3", "--seeds", "sum.json", "--runs", 1)
    assert json.loads(Path("opfuzz-out/run.json").read_text())["ops"]["MaximumGrad"]["worst_ulps"] > 1e4
    opfuzz("report", "opfuzz-out")
    report = Path("opfuzz-out/report.html").read_text()
    assert "Passed: nothing new" in report
    for text in said.stderr, report:
        assert "wide set" in text and not re.search(r"\de\+\d\d", text)


def test_a_fault_is_no_convention_because_its_case_only_loses_a_sign():
    Path("cases").mkdir()
    write_log("cases/zero.json", 2, "-0")
    kernel = Path(__file__).resolve().parents[2] / "examples" / "xlog1py.c"
    words = ["--target", kernel, "--op", "Xlog1py", "--runs", 3, "--jobs", 1, "--engine", "libfuzzer", "--seed", 1]
    (target,) = opfuzz_json("campaign", *words, "--out", "night", "--regressions", "cases", status=1)["targets"]
    (found,) = [found for found in target["findings"] if found["key"].endswith("log-1-plus-y")]
    assert "zero-sign-lost" in found["message"] and found["harm"] != "convention"
