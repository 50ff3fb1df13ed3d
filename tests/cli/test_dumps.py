"""Where a dump is wrong, and why."""

import numpy as np
import pytest
from conftest import opfuzz

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(3, 7, 40)).astype("f4")
Y = np.abs(RANDOM.normal(size=X.shape)).astype("f4")


def xlog1py(x=X, y=Y):
    return (x * np.log1p(y.astype("f8"))).astype("f4")


def cut(values, bits):
    return (values.astype("f4").view("u4") >> (23 - bits) << (23 - bits)).view("f4")


def patched(array, *changes):
    array = array.copy()
    for place, values in changes:
        array[place] = values
    return array


Z = xlog1py()
FIRST, SECOND = np.s_[1, 5, 8:16], np.s_[2, 3, 24:32]


@pytest.mark.parametrize("z, phrases", [
    (patched(Z, (FIRST, Z[1, 4, 8:16]), (SECOND, Z[2, 2, 24:32])),
     ["2 runs of 8 elements, starting at z[1, 5, 8], z[2, 3, 24]", "the results of the previous row"]),
    (patched(Z, (FIRST, 0), (SECOND, X[SECOND])), ["[1, 5, 8], zero", "[2, 3, 24], the values of the input x"]),
    (np.append([0, 0, 0], Z.ravel()[:-3]).astype("f4"), ["from 3 elements earlier"]),
    (Z.swapaxes(1, 2).ravel(), ["transposed, with axes 1 and 2"]),
    (cut(Z, 12), ["only 12 of 23 mantissa bits"]),
    (xlog1py(y=cut(Y, 10)), ["y was cut to 10 bits", "the whole case"]),
    (xlog1py(X.astype("f2"), Y.astype("f2")), ["every input was rounded to float16"]),
    (X * cut(np.log1p(Y.astype("f8")), 9), ["the logarithm was cut to 9 bits"]),
    (xlog1py(y=np.roll(Y, -1)), ["y was read 1 element too late"]),
    (xlog1py(y=patched(Y, (FIRST, Y[1, 4, 8:16]))), ["y was read 40 elements too early, which is one row"]),
    (xlog1py(x=X.swapaxes(1, 2).reshape(X.shape)), ["x was read transposed"]),
    (Z * RANDOM.uniform(1.001, 1.002, Z.shape).astype("f4"), ["none of the known mistakes"]),
])
def test_explain_says_what_the_wrong_elements_hold(z, phrases):
    for name, array in dict(x=X, y=Y, z=z).items():
        np.save(name, array)
    opfuzz("import", "--op", "Xlog1py", "--input", "x.npy", "--input", "y.npy", "--output", "z.npy", "--out", "z.json")
    told = opfuzz("explain", "z.json", status=1).stdout
    assert all(phrase in told for phrase in phrases), told
    assert "none of" not in phrases[0] or "they equal" not in told


A, B = np.random.default_rng(1).normal(size=(2, 32, 32)).astype("f4")


@pytest.mark.parametrize("y, phrase", [
    (A @ B.T, "b was read transposed"),
    ((A @ B).T, "the results transposed"),
    (patched(A @ B, (np.s_[9], (A @ B)[8])), "the results of the previous row"),
])
def test_sums_are_recognised_though_they_are_not_correctly_rounded(y, phrase):
    for name, array in dict(a=A, b=B, y=y).items():
        np.save(name, array)
    opfuzz("import", "--op", "matmul", "--input", "a.npy", "--input", "b.npy", "--output", "y.npy", "--out", "y.json")
    assert phrase in opfuzz("explain", "y.json", status=1).stdout
