"""The CPU model of Ascend C: its calls, its rules, and the examples. -O0 keeps the builds short."""

import re
import subprocess
from pathlib import Path

from conftest import ROOT, opfuzz, opfuzz_json, tensor, write_case

RULES = ROOT / "tests/ascendc/rules.cpp"
QUICK = ("--cflags", "-O0")


def test_calls_compute_what_the_manual_says():
    include = ROOT / "include"
    subprocess.run(["g++", "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-pthread",
                    "-I", include, "-I", include / "ascendc_model/sdk", ROOT / "tests/ascendc/calls.cpp",
                    "-o", "calls"], check=True)
    subprocess.run(["./calls"], check=True)


def write_rule_cases():
    """For each marked line, a case on two cores that picks its kernel. Returns each one's rule and line."""
    marks = [(*found.groups(), number) for number, line in enumerate(RULES.read_text().splitlines(), 1)
             if (found := re.search(r"// (\w+): ([\w-]+)$", line))]
    Path("cases").mkdir()
    for position, (name, _, _) in enumerate(marks):
        count = 8 * (len(marks) + position) + 3
        inputs = {side: tensor("float32", [count], list(range(count))) for side in ("x1", "x2")}
        write_case(f"cases/{name}.json", "AddExample", inputs)
    return {name: (rule, number) for name, rule, number in marks}


def test_each_rule_is_reported_at_the_kernels_line_and_twins_pass():
    marks = write_rule_cases()
    report = opfuzz_json("replay", "cases", "--target", RULES, *QUICK, status=1, env={"FAULTY": "1"})
    assert len(report["results"]) == len(marks) == 19
    for result in report["results"]:
        name = Path(result["case"]).stem
        [finding] = result["findings"]
        rule, line = marks[name]
        assert finding["key"] == f"AddExample.broken-rule.{rule}-in-{name}", finding
        assert finding["message"].endswith(f"rules.cpp:{line}"), finding
    opfuzz("fuzz", "--target", RULES, *QUICK, "--seeds", "cases", "--runs", 300, "--seed", 1, "--max-elements", 1024)


def test_examples_pass():
    Path("both.cpp").write_text('#include "add_example.cpp"\n#include "xlog1py.cpp"\n')
    opfuzz("fuzz", "--target", "both.cpp", "--cflags", f"-O0 '-I{ROOT}/examples/ascendc'", "--runs", 300, "--seed", 1,
           "--max-elements", 1000)
