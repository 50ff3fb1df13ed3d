"""--allow: what each allowance admits, and how it is saved."""

import pytest
from conftest import opfuzz, opfuzz_json, tensor, write_case


def xlog1py(x, y, z):
    inputs = {"x": tensor("float32", [len(x)], x), "y": tensor("float32", [len(y)], y)}
    return write_case("case.json", "Xlog1py", inputs, outputs={"z": {"data": z}})


def test_allowances_are_saved_in_one_form():
    words = ["--allow", "tanh:ulp=16, abs:1e-6", "--allow", "erf:abs=0.5,flush-subnormals", "--accuracy", "storage"]
    run = opfuzz_json("replay", xlog1py([1], [1], [5]), "--target", "recorded", *words, status=1)
    (found,) = run["results"][0]["findings"]
    assert (found["accuracy"], found["allow"]) == ("storage", "flush-subnormals,abs:1e-06,tanh:ulp=16,erf:abs=0.5")


@pytest.mark.parametrize("word, cause", [
    ("tanhh:ulp=1", 'did you mean "tanh"'), ("ulp:3", "expected abs:E"), ("abs:-1", "0 or more"),
    ("exp:ulp=", "number"), ("flush-subnormal", "did you mean")])
def test_a_bad_allowance_is_refused(word, cause):
    assert cause in opfuzz("replay", xlog1py([1], [1], [5]), "--allow", word, status=2).stderr


def status_with(name, case):
    return opfuzz("replay", case, "--target", "recorded", "--allow", name, status=None).returncode


def ties(grads, y1, y2):
    inputs = {"grads": tensor("float32", [len(grads)], grads), "x1": tensor("float32", [1], [3]),
              "x2": tensor("float32", [1], [3])}
    return write_case("case.json", "MaximumGrad", inputs, outputs={"y1": {"shape": [1], "data": [y1]},
                                                                   "y2": {"shape": [1], "data": [y2]}})


def scan(indices):
    outputs = {"values": {"data": [2, 2, 2]}, "indices": {"data": indices}}
    return write_case("case.json", "Cummin", {"self": tensor("int32", [3], [2, 2, 2])}, outputs=outputs)


@pytest.mark.parametrize("name, make, follows, departs", [
    ("nan-y-beats-zero-x", xlog1py, ([0], ["nan"], ["nan"]), ([0], [-2], ["nan"])),
    ("zero-sign-lost", xlog1py, ([1, -1], ["-0", "-0"], [0, "-0"]), ([1], [0], ["-0"])),
    ("tie-halved", ties, ([6], 3, 3), ([6], 3, 2)),
    ("first-index-for-last", scan, ([0, 0, 0],), ([0, 0, 1],)),
])
def test_a_convention_is_offered_and_admits_only_what_it_gives(name, make, follows, departs):
    assert f"--allow {name} accepts it" in opfuzz("replay", make(*follows), "--target", "recorded", status=1).stdout
    assert [status_with(name, "case.json"), status_with("saturation", "case.json")] == [0, 1]
    opfuzz("explain", "case.json", "--allow", name)
    assert status_with(name, make(*departs)) == 1


def test_a_sum_of_halved_ties_may_be_added_in_any_order():
    grads = [2**25, 2, 2, -(2**25), 2, 2, 2]  # the halves give 5; backwards in float32 they give 4, and in order 3
    assert [status_with("tie-halved", ties(grads, total, 5)) for total in (4, 500)] == [0, 1]


def test_a_fault_shows_behind_many_elements_of_a_convention():
    case = xlog1py([0] * 3000 + [1], ["nan"] * 3000 + [1], ["nan"] * 3000 + [0.35])
    found = opfuzz("replay", case, "--target", "recorded", "--allow", "nan-y-beats-zero-x", status=1).stdout
    assert "z[3000]" in found and "accepts it" not in found
