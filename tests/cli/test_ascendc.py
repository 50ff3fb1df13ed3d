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


TILING = """
#include "register/op_impl_registry.h"
#ifdef __CCE_AICORE__
#error host code is taken for a kernel
#endif
struct half {};
static ge::graphStatus tile(gert::TilingContext *context) {
    int64_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    OP_CHECK_IF(count != 1, OP_LOGE(context, "only one element"), return ge::GRAPH_FAILED);
    context->SetTilingKey(Ops::Base::CeilDiv(count, count - 1));
    return context->SetBlockDim(Ops::Base::GetAivCoreNum(context));
}
IMPL_OP_OPTILING(AddExample).Tiling(tile);
"""

KERNEL = """
#include "kernel_operator.h"
#include "register/tilingdata_base.h"
#include <opfuzz/ascendc.h>
namespace Ops::Base {
template <class T> T CeilDiv(T a, T b) { return (a + b - 1) / b; }
}
void add(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, GM_ADDR, GM_ADDR) {
    assert(__CCE_AICORE__ == 310 && Ops::Base::CeilDiv<int64_t>(AscendC::GetBlockNum(), 1) == 37);
    float *sum = (float *)y + (*(float *)x1 < 0);
    asc_atomic_exch(sum, *(float *)x1 + *(float *)x2);
}
opfuzz_status opfuzz_add_example(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y) {
    return opfuzz::ascendc::Operator("AddExample", {x1, x2}, {y}).run(add);
}
"""


def test_a_tiling_file_keeps_its_own_helpers_and_says_why_it_refuses():
    """The host's CeilDiv takes a divisor of 0, and the kernel's does not. A negative x1 makes an atomic stray."""
    Path("tiling.cpp").write_text(TILING)
    Path("kernel.cpp").write_text(KERNEL)
    for name, data in {"sound": [1], "refused": [1, 2], "stray": [-1]}.items():
        write_case(f"{name}.json", "AddExample", {side: tensor("float32", [len(data)], data) for side in ("x1", "x2")})
    target = ("--target", "kernel.cpp", "--cflags", "-O0 -DASCENDC_CORES=37 tiling.cpp")
    shown = opfuzz("replay", "sound.json", "refused.json", "--verbose", *target).stdout
    assert "1 passed" in shown and '| tiling.cpp:9: context, "only one element"' in shown
    [result] = opfuzz_json("replay", "stray.json", *target, status=1)["results"]
    assert "in add at kernel.cpp:11" in result["findings"][0]["message"]
