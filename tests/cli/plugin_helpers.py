"""Small AddExample plug-ins and cases, for the tests of replay and its kin."""

import subprocess
from pathlib import Path

from conftest import ROOT, tensor, write_case


def write_plugin(path, body="", before=""):
    """A sound float32 vector sum, after which `body` runs with a, b, out and n in scope."""
    Path(path).write_text(f"""#include <opfuzz/ops.h>
{before}
opfuzz_status opfuzz_add_example(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y) {{
    if (x1->dtype != OPFUZZ_FLOAT32 || x1->rank != 1) return OPFUZZ_UNSUPPORTED;
    float *a = (float *)x1->data, *b = (float *)x2->data, *out = (float *)y->data;
    int64_t n = x1->shape[0];
    for (int64_t i = 0; i < n; i++) out[i] = a[i * x1->strides[0]] + b[i];
    {body}
    return OPFUZZ_OK;
}}
""")
    return Path(path)


def build_library(path, *flags, body="", before="", compiler="clang"):
    source = write_plugin(Path(path).with_suffix(".cpp" if compiler.endswith("++") else ".c"), body, before)
    subprocess.run([compiler, "-shared", "-fPIC", "-I", ROOT / "include", source, "-o", path, *flags], check=True)
    return Path(path)


def write_sum(path, a=(1, 2), b=None, recorded=None, dtype="float32", **more):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    inputs = {"x1": tensor(dtype, [len(a)], list(a)), "x2": tensor(dtype, [len(a)], list(b or [1] * len(a)))}
    if recorded is not None:
        more["outputs"] = {"y": {"data": recorded}}
    return write_case(path, "AddExample", inputs, **more)


def write_invalid(path):
    return write_case(path, "Cummin", {"self": tensor("float32", [1], [1])}, attrs={"dim": 5})


def by_name(document):
    return {Path(result["case"]).stem: result for result in document["results"]}
