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
