"""of.assert_admitted, with NumPy references."""

import math
import re

import numpy as np
import opfuzz as of
import pytest
from opfuzz import concrete
from references import admits_only_its_own_result

RANDOM = np.random.default_rng(1)
X, W = RANDOM.standard_normal((3, 8, 8), np.float32), RANDOM.standard_normal(8, np.float32)
TABLE = RANDOM.standard_normal((8, 8))


def rms_norm(x, w, eps=1e-6):
    wide = np.asarray(x, dtype=np.float64)
    return (wide / np.sqrt(np.mean(np.square(wide), axis=-1, keepdims=True) + eps) * w).astype(x.dtype)


def attention(x, w):
    scores = np.einsum("bqd,bkd->bqk", x * w, x) / np.sqrt(x.shape[-1])
    scores = np.where(np.tril(np.ones((8, 8), bool)), scores, -np.inf)
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True) @ x


def moved(x, w):
    first, second = np.split(np.roll(x, 3, axis=1).transpose(0, 2, 1), 2, axis=-1)
    both = np.stack([first[:, ::-1] * np.repeat(w[:2], 2), np.tile(second[..., 1:3], 2)], -1)
    return both.std(axis=(1, 3)), x @ TABLE


def written(x, w):
    y = alias = x - x.max(-1, keepdims=True)
    np.exp(y, out=y)
    y /= y.sum(-1, keepdims=True)
    out = np.zeros(x.shape, x.dtype)
    out[..., 0::2], out[1, :, 1::2] = alias[..., 1::2], w[[7, 0, -2, 1]]
    out[:, 2:5] += np.vectorize(math.erf)(x[:, :3])
    out[x < -1] = 2
    return out


@pytest.mark.parametrize("reference", [rms_norm, attention, moved, written])
def test_a_reference_admits_only_its_own_result(reference):
    admits_only_its_own_result(reference, X[:, ::-1], W)


def test_a_write_through_a_view_is_not_lost_in_silence():
    def reference(x):
        half = x[..., :4]
        half *= 2
        return x

    with pytest.raises(of.TraceError, match="shares its memory"):
        of.assert_admitted(X, reference, X)


def test_each_of_many_results_is_judged():
    admits_only_its_own_result(lambda x: (x, None, x * 2, x * 3, x * 4, x * 5), X)


def test_a_failure_says_where_and_by_how_much():
    result = rms_norm(X, W, eps=0.5)
    result[1, 2, 7] = 0
    with pytest.raises(AssertionError) as raised:
        of.assert_admitted(result, rms_norm, X, W, eps=0.5)
    assert re.search(r"y\[1, 2, 7\].*exact.*admitted.* ulp.*1 of 192 elements wrong", str(raised.value), re.S)


def test_the_cell_is_one_row_though_a_weight_has_the_batchs_extent():
    _, parameters = concrete.in_cells(concrete.trace(rms_norm, [X[0], W], {}))
    assert [(each["batch"], each["core"]) for each in parameters] == [(True, [8]), (False, [8])]


def test_the_catalogue_judges_along_any_axis_at_the_accuracy_given():
    powers = np.exp(X.astype(np.float64))
    off = (powers / powers.sum(0) * (1 + 1e-5)).astype(np.float32)
    of.assert_admitted(off, "softmax", X, dim=0, accuracy="ulp:200")
    with pytest.raises(AssertionError, match="does not admit"):
        of.assert_admitted(off, "softmax", X, dim=0)


@pytest.mark.parametrize("result, error, cause", [
    (X[0], AssertionError, r"has shape \[8, 8\]"),
    (X.astype(np.float16), AssertionError, "has dtype float16"),
    ((X, X), AssertionError, "there are 2 results"),
    (None, TypeError, "is NoneType"),
])
def test_a_result_of_another_form_is_refused(result, error, cause):
    with pytest.raises(error, match=cause):
        of.assert_admitted(result, lambda x: x + 0, X)


def test_float64_kernels_are_not_judged_by_float32s_rules():
    with pytest.raises(TypeError, match="float64"):
        of.assert_admitted(TABLE * 2, lambda x: x * 2, TABLE)


@pytest.mark.parametrize("finite", [0, 1])
def test_a_result_that_is_mostly_open_does_not_pass(finite):
    x = np.float32([np.inf] * 3 + [1] * finite)
    with pytest.raises(AssertionError, match="are open"):
        of.assert_admitted(np.zeros_like(x), lambda x: x - x * 1, x)


@pytest.mark.parametrize("kind, size", [("float32", 2**20), ("float16", 2**15)])
def test_a_result_that_could_be_far_off_does_not_pass_in_silence(kind, size):
    x = np.array([[size, -size, 1], [-size, size, 1], [1, 2, 3]], kind) * np.array([1, 1, 1 / 64], kind)
    with pytest.raises(AssertionError, match="several percent"):
        of.assert_admitted(x[:2, 2], "sum", x[:2])
    with pytest.warns(UserWarning, match="in 67% of the elements") as warned:
        of.assert_admitted(x.astype("f8").sum(-1).astype(kind), "sum", x)
    assert warned[0].filename == __file__
    of.assert_admitted(x[:2, 2], "sum", x[:2], max_open=1)


def centred(x):
    return x * (W - W.mean())


def test_arithmetic_on_captured_arrays_is_traced_too():
    local = W.copy()
    exact = (X.astype("f8") * (W.astype("f8") - W.astype("f8").mean())).astype("f4")
    for reference in (lambda x: centred(x), lambda x: x * (local - local.mean())):
        of.assert_admitted(exact, reference, X)
    assert isinstance(W, np.ndarray) and isinstance(local, np.ndarray)


def test_a_tolerance_is_refused_with_what_takes_its_place():
    with pytest.raises(TypeError, match="takes no rtol"):
        of.assert_admitted(X, lambda x: x, X, rtol=1e-3)


def test_a_missing_program_is_named(monkeypatch):
    monkeypatch.setenv("PATH", ".")
    with pytest.raises(of.CannotRun, match="not on the PATH"):
        of.assert_admitted(X, lambda x: x, X)


def test_one_pass_attention_may_overflow_before_it_meets_the_largest_score():
    q, k = np.float32([[1]]), np.float32([[0], [0], [200]])
    v = np.float32([[3e38, 1, 1], [3e38, 1, 1], [1, 1, 1]])
    of.assert_admitted(np.float32([[np.nan, 1, 1]]), "attention", q, k, v)
    with pytest.raises(AssertionError, match="does not admit"):
        of.assert_admitted(np.float32([[1, np.nan, 1]]), "attention", q, k, v)
