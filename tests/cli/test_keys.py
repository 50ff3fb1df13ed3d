"""One finding for each cause, and the cause that `explain` names."""

import math
import struct
import subprocess
import sys

import pytest
from conftest import ROOT, opfuzz_json, tensor, write_case
from plugin_helpers import build_library, write_sum

FAULTS = ROOT / "benchmarks" / "faults"


def planted(*names):
    """The sound plug-in with these faults, built quickly and without sanitizers."""
    plant = [sys.executable, FAULTS / "plant.py", "--out", "planted", *names]
    source = subprocess.run(plant, capture_output=True, text=True, check=True).stdout.strip()
    subprocess.run(["clang", "-shared", "-fPIC", "-I", ROOT / "include", source, "-lm", "-o", "planted.so"], check=True)
    return "planted.so"


def findings(case, *options):
    (answer,) = opfuzz_json("explain", case, *options, status=1)["targets"]
    return {finding["key"]: finding for finding in answer["findings"]}


def cause_names(finding):
    return [cause["name"] for cause in finding["causes"]]


def half(value):
    return struct.unpack("e", struct.pack("e", value))[0]


def doubly_rounded(count):
    """x, y and z, where z is rounded as PyTorch's float16 Xlog1py rounds it."""
    x = [half(1 + i / 97) for i in range(count)]
    y = [half(0.5 + i / 89) for i in range(count)]
    return x, y, [half(a * half(math.log1p(b))) for a, b in zip(x, y)]


def write_recording(x, y, z, dtype="float16"):
    inputs = {"x": tensor(dtype, [len(x)], x), "y": tensor(dtype, [len(y)], y)}
    return write_case("dump.json", "Xlog1py", inputs, outputs={"z": {"data": z}})


def test_three_faults_in_one_case_get_three_keys():
    target = planted("xlog1py-bfloat16-truncates", "xlog1py-zero-keeps-sign", "xlog1py-domain-before-zero")
    x = [1 + i / 64 for i in range(20)] + ["-0", 0]
    y = [0.5 + i / 32 for i in range(20)] + [1, -2]
    case = write_case("case.json", "Xlog1py", {"x": tensor("bfloat16", [22], x), "y": tensor("bfloat16", [22], y)})
    keys = findings(case, "--target", target)
    assert len(keys) == 3
    assert {"Xlog1py.wrong-value.truncation", "Xlog1py.wrong-value.zero-x-keeps-sign"} < set(keys)


def test_a_common_mistake_does_not_hide_one_stray_element():
    x, y, z = doubly_rounded(400)
    assert list(findings(write_recording(x, y, z))) == ["Xlog1py.wrong-value.double-rounding"]
    right = next(i for i in range(200, 400) if z[i] == half(x[i] * math.log1p(y[i])))
    z[right] = half(z[right] * (1 + 2**-9))
    keys = findings(write_recording(x, y, z))
    assert set(keys) == {"Xlog1py.wrong-value.double-rounding", "Xlog1py.wrong-value.ordinary-near-16-bit"}
    assert f"z[{right}]" in keys["Xlog1py.wrong-value.ordinary-near-16-bit"]["message"]
    assert cause_names(keys["Xlog1py.wrong-value.double-rounding"]) == ["double-rounding"]


def single(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def singles_away(value, places):
    return struct.unpack("f", struct.pack("i", struct.unpack("i", struct.pack("f", value))[0] + places))[0]


def test_log_of_a_sum_has_one_key_whatever_the_logarithm():
    x = [single(1 + i / 97) for i in range(300)]
    y = [single((1 + i) / 9973) for i in range(300)]
    z = [single(a * singles_away(math.log(single(1 + b)), i % 7 - 3)) for i, (a, b) in enumerate(zip(x, y))]
    keys = findings(write_recording(x, y, z, "float32"))
    assert list(keys) == ["Xlog1py.wrong-value.log-1-plus-y"]
    assert cause_names(keys["Xlog1py.wrong-value.log-1-plus-y"]) == ["log-1-plus-y"]


def test_one_element_that_fits_a_mistake_by_chance_is_not_keyed_by_it():
    a, b = [single(1 + i / 97) for i in range(200)], [single(1 / (3 + i)) for i in range(200)]
    nearest = [single(p + q) for p, q in zip(a, b)]
    truncated = [y if y <= p + q else singles_away(y, -1) for p, q, y in zip(a, b, nearest)]
    assert list(findings(write_sum("all.json", a, b, truncated))) == ["AddExample.wrong-value.truncation"]
    last = max(i for i in range(200) if nearest[i] != truncated[i])
    nearest[last] = truncated[last]
    assert list(findings(write_sum("one.json", a, b, nearest))) == ["AddExample.wrong-value.ordinary-near-32-bit"]


def test_a_large_recording_gets_its_cause_and_its_stray_element():
    x, y, z = (part * 400 for part in doubly_rounded(400))
    (finding,) = findings(write_recording(x, y, z)).values()
    assert [(cause["name"], cause["whole_case"]) for cause in finding["causes"]] == [("double-rounding", True)]
    z[100_000] = -1
    keys = findings(write_recording(x, y, z))
    assert set(keys) == {"Xlog1py.wrong-value.double-rounding", "Xlog1py.wrong-value.ordinary-far"}


def test_a_cause_is_judged_at_the_accuracy_of_the_run():
    case = write_recording([1, 1], [1, "nan"], [singles_away(math.log(2), 50), 0], "float32")
    (finding,) = findings(case, "--accuracy", "ulp:100").values()
    assert [(cause["name"], cause["whole_case"]) for cause in finding["causes"]] == [("nan-dropped", True)]


def test_no_cause_is_named_when_none_gives_the_bits():
    (finding,) = findings(write_recording([1], [1], [0.7], "float32")).values()
    assert finding["causes"] == []


def test_a_wrong_tail_has_one_key_whatever_the_values():
    target = build_library("tail.so", body="if (n > 4) out[n - 1] = out[0];")
    for values in ([1, 2, 3, 4, 5], [1, 2, 3, 4, 5, "nan"], ["inf", 2, 3, 4, 5, 6, -1]):
        assert list(findings(write_sum("case.json", values), "--target", target)) == [
            "AddExample.wrong-value.needs-size"
        ]


def test_a_fault_of_values_and_one_of_position_are_both_reported():
    body = "for (int64_t i = 0; i < n; i++) if (a[i] == 7) out[i] = 100; if (n > 4) out[n - 1] = 100;"
    keys = findings(write_sum("case.json", [7, 2, 7, 4, 5]), "--target", build_library("two.so", body=body))
    assert set(keys) == {"AddExample.wrong-value.ordinary-far", "AddExample.wrong-value.needs-size"}


def test_a_crash_on_the_element_alone_does_not_hide_the_wrong_value():
    body = "if (n % 2) abort(); if (n == 8) out[7] = 12345;"
    target = build_library("odd.so", body=body, before="#include <stdlib.h>")
    (key,) = findings(write_sum("case.json", range(8)), "--target", target)
    assert key.startswith("AddExample.wrong-value.")


@pytest.mark.parametrize(
    "fault, cause",
    [
        ("cummin-index-16-bits", "index-cut-to-16-bits"),
        ("cummin-line-start-32-bits", "index-cut-to-32-bits"),
        ("maxgrad-16-bit-sum", "16-bit-accumulator"),
        ("swiglu-counts-read-as-totals", "counts-read-as-running-totals"),
        ("swiglu-nibbles-swapped", "swapped-nibbles"),
        ("xlog1py-log-of-sum", "log-1-plus-y"),
        ("xlog1py-output-bytes-32-bits", "index-cut-to-32-bits"),
    ],
)
def test_the_cause_of_a_planted_fault_is_named(fault, cause):
    keys = findings(ROOT / "corpora" / "regressions" / "faults" / f"{fault}.json", "--target", planted(fault))
    assert all(cause in cause_names(finding) for finding in keys.values())


@pytest.mark.parametrize("stored, named", [([6, 0], True), ([3, 0], False)])
def test_a_wrapped_store_is_told_from_a_skipped_one(stored, named):
    inputs = {"x1": tensor("int32", [2], [1, 2]), "x2": tensor("int32", [2], [2, 4])}
    case = write_case("case.json", "AddExample", inputs, outputs={"y": tensor("int32", [2], stored, strides=[2**32])})
    found = findings(case, "--target", "recorded").values()
    assert {"index-cut-to-32-bits" in cause_names(finding) for finding in found} == {named}


@pytest.mark.parametrize(
    "value, result, detail",
    [
        ("ff800001", "ffc00001", "nan-rewritten"),
        ("ff800001", "7fc00000", "nan-rewritten"),
        ("ffffffff", "ffc00000", "nan-rewritten"),
        ("7fc01234", "7fffffff", "nan-rewritten"),
        ("3f800000", "7fc00000", "invented-value"),
        ("7fc01234", "3f800000", "invented-value"),
    ],
)
def test_a_changed_nan_is_told_from_an_invented_value(value, result, detail):
    outputs = {"values": tensor("float32", [], bits=[result]), "indices": tensor("int64", [], [0])}
    case = write_case("case.json", "Cummin", {"self": tensor("float32", [], bits=[value])}, outputs=outputs)
    assert set(findings(case, "--target", "recorded")) == {f"Cummin.wrong-value.{detail}"}
