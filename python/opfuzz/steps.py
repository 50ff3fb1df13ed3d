"""Steps that compute. They have NumPy's names, arguments and broadcasting."""

from __future__ import annotations

import builtins
from typing import Any, Callable, Sequence, Union

from . import dtypes
from .errors import TraceError
from .extents import Extent, floor_divide, larger, product, same, shape_text
from .moves import as_size, axis_of, broadcast_shapes, iota, permute, reshape, with_extent
from .symbolic import Tensor, as_tensor

Axes = Union[int, Sequence[int], None]

FUNCTIONS = ("sqrt", "rsqrt", "exp", "exp2", "expm1", "log", "log2", "log1p", "tanh", "sigmoid", "erf", "erfc", "sin",
             "cos")
COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
LOGIC = ("and", "or", "not")
ROUND_MODES = ("rint", "floor", "round")
MX_BLOCK_PAIR = 64


def elementwise(op: str, *operands: Any) -> Tensor:
    args = [as_tensor(operand) for operand in operands]
    kind = dtypes.promoted(arg.kind for arg in args[op == "where":])
    if op in LOGIC and kind != "bool":
        raise TraceError("&, | and ~ take the results of comparisons, or bool tensors")
    if op in COMPARISONS:
        kind = "bool"
    elif op == "div" or op in FUNCTIONS:
        kind = dtypes.promoted([kind, dtypes.NUMBER])
    elif kind == "bool" and op in ("add", "mul"):
        op = "or" if op == "add" else "and"
    return Tensor(op, args, broadcast_shapes(op, [arg.shape for arg in args]), kind)


def _unary(op: str) -> Callable[[Any], Tensor]:
    return lambda x: elementwise(op, x)


sqrt, rsqrt, exp, exp2, expm1, log, log2, log1p, tanh, sigmoid, erf, erfc, sin, cos = map(_unary, FUNCTIONS)
abs, sign, floor, ceil, rint = map(_unary, ("abs", "sign", "floor", "ceil", "rint"))


def maximum(a: Any, b: Any) -> Tensor:
    return elementwise("maximum", a, b)


def minimum(a: Any, b: Any) -> Tensor:
    return elementwise("minimum", a, b)


def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Tensor:
    for limit, step in ((a_min, maximum), (min, maximum), (a_max, minimum), (max, minimum)):
        a = a if limit is None else step(a, limit)
    return as_tensor(a)


def truth(x: Any) -> Tensor:
    """Whether each element is not zero."""
    tensor = as_tensor(x)
    return tensor if tensor.kind == "bool" else elementwise("ne", tensor, 0)


def where(condition: Any, x: Any, y: Any) -> Tensor:
    return elementwise("where", truth(condition), x, y)


def power(base: Any, exponent: Any) -> Tensor:
    if isinstance(exponent, float) and exponent.is_integer() and dtypes.is_float(as_tensor(base).kind):
        exponent = int(exponent)
    return elementwise("pow", base, exponent)


def either(*alternatives: Any) -> Tensor:
    """Admits whatever any of these admits: for formulas that are equal on paper."""
    if not alternatives:
        raise TraceError("either needs at least one alternative")
    return elementwise("either", *alternatives)


def astype(x: Any, dtype: Any, copy: bool = True) -> Tensor:
    """A cast. Before the last step, a kernel may skip the rounding."""
    x, name = as_tensor(x), dtypes.name_of(dtype)
    return truth(x) if name == "bool" else Tensor("astype", [x], x.shape, name, dtype=name)


def rounded(x: Any, dtype: Any, round_mode: str | None = None) -> Tensor:
    """A rounding that a kernel must not skip. With a `round_mode`, it saturates as the codes of an MX block do."""
    x, name = as_tensor(x), dtypes.name_of(dtype)
    if round_mode is None:
        return Tensor("rounded", [x], x.shape, name, dtype=name)
    _check_mx_format("rounded with a round_mode", name, round_mode)
    return Tensor("rounded", [x], x.shape, name, dtype=name, round_mode=round_mode)


def _check_mx_format(step: str, dtype: str, round_mode: str) -> None:
    if dtype not in dtypes.MX_FLOATS or round_mode not in ROUND_MODES:
        raise TraceError(f"{step} takes a dtype of {', '.join(dtypes.MX_FLOATS)}, "
                         f"and a round_mode of {', '.join(ROUND_MODES)}")


def _reduce(op: str, x: Any, axis: Axes, keepdims: bool) -> Tensor:
    x = as_tensor(x)
    given = axis if isinstance(axis, Sequence) else [] if axis is None else [axis]
    axes = list(range(x.ndim)) if axis is None else sorted(axis_of(x, each) for each in given)
    if len(set(axes)) < len(axes):
        raise TraceError(f"{op} is given an axis twice")
    final = [1 if at in axes else size for at, size in enumerate(x.shape) if keepdims or at not in axes]
    # A step has one axis, so several are brought together and joined.
    at = axes[0] if axes else x.ndim
    after = [each for each in range(at, x.ndim) if each not in axes]
    joined = reshape(permute(x, [*range(at), *axes, *after]),
                     [*x.shape[:at], product(x.shape[each] for each in axes), *(x.shape[each] for each in after)])
    kind = _kind_along_axis(op, x)
    return reshape(Tensor(op, [joined], with_extent(joined.shape, at, 1), kind, axis=at), final)


def _kind_along_axis(op: str, x: Tensor) -> str:
    least = {"sum": "int64", "cumsum": "int64", "mean": dtypes.NUMBER}.get(op, "bool")
    return "int64" if op.startswith("arg") else dtypes.promoted([x.kind, least])


def sum(x: Any, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    return _reduce("sum", x, axis, keepdims)


def mean(x: Any, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    return _reduce("mean", x, axis, keepdims)


def max(x: Any, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    return _reduce("max", x, axis, keepdims)


def min(x: Any, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    return _reduce("min", x, axis, keepdims)


def argmax(x: Any, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
    return _reduce("argmax", x, axis, keepdims)


def argmin(x: Any, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
    return _reduce("argmin", x, axis, keepdims)


def var(x: Any, axis: Axes = None, *, ddof: Any = 0, keepdims: bool = False) -> Tensor:
    x = as_tensor(x)
    centre = mean(x, axis, keepdims=True)
    deviation = x - centre
    if not isinstance(ddof, Tensor) and ddof == 0:
        return mean(deviation * deviation, axis, keepdims=keepdims)
    count = product(size for size, kept in zip(x.shape, centre.shape) if not same(size, kept))
    freedom = larger(count - ddof, 0) if isinstance(ddof, int) else maximum(count - ddof, 0)
    return sum(deviation * deviation, axis, keepdims=keepdims) / freedom


def cumsum(x: Any, axis: int | None = None) -> Tensor:
    x = reshape(x, -1) if axis is None else as_tensor(x)
    return Tensor("cumsum", [x], x.shape, _kind_along_axis("cumsum", x), axis=axis_of(x, -1 if axis is None else axis))


def matmul(a: Any, b: Any) -> Tensor:
    a, b = as_tensor(a), as_tensor(b)
    if not a.ndim or not b.ndim or not same(a.shape[-1], b.shape[-builtins.min(2, b.ndim)]):
        raise TraceError(f"extents disagree in @: {shape_text(a.shape)} and {shape_text(b.shape)}")
    left, right = a if a.ndim > 1 else reshape(a, (1, -1)), b if b.ndim > 1 else reshape(b, (-1, 1))
    leading = broadcast_shapes("@", [left.shape[:-2], right.shape[:-2]])
    shape = (*leading, left.shape[-2], right.shape[-1])
    step = Tensor("matmul", [left, right], shape, dtypes.promoted([a.kind, b.kind]))
    return reshape(step, leading + shape[-2:-1] * (a.ndim > 1) + shape[-1:] * (b.ndim > 1))


def arange(start: Any, stop: Any = None, step: Any = 1) -> Tensor:
    """Integers, between bounds that may be extents."""
    start, stop, step = map(as_size, (0, start, step) if stop is None else (start, stop, step))
    if isinstance(step, Extent) or step == 0:
        raise TraceError("the step of arange must be an integer other than zero")
    distance = larger(stop - start if step > 0 else start - stop, 0)
    counted = iota(floor_divide(distance + builtins.abs(step) - 1, builtins.abs(step)))
    counted = counted if step == 1 else counted * step
    return counted if same(start, 0) else elementwise("add", counted, start)


def _triangle(op: str, x: Any, k: Any) -> Tensor:
    x = as_tensor(x)
    if x.ndim < 2:
        raise TraceError(f"tril and triu need two axes, and got {shape_text(x.shape)}")
    rows = reshape(iota(x.shape[-2]), (-1, 1))
    kept = elementwise(op, iota(x.shape[-1]), rows if same(as_size(k), 0) else rows + k)
    return where(kept, x, False if x.kind == "bool" else 0)


def tril(x: Any, k: Any = 0) -> Tensor:
    return _triangle("le", x, k)


def triu(x: Any, k: Any = 0) -> Tensor:
    return _triangle("ge", x, k)


def mx_quantize(v: Any, axis: int, dtype: Any, round_mode: str = "rint") -> tuple[Tensor, Tensor]:
    """The codes and the scales of blocks of 32 along `axis`. Both must be returned as they are."""
    v, name = as_tensor(v), dtypes.name_of(dtype)
    _check_mx_format("mx_quantize", name, round_mode)
    at = axis_of(v, axis)
    pairs = floor_divide(v.shape[at] + MX_BLOCK_PAIR - 1, MX_BLOCK_PAIR)
    members: dict[str, Any] = {"axis": at, "dtype": name, "round_mode": round_mode}
    return (Tensor("mx_codes", [v], v.shape, name, **members),
            Tensor("mx_scales", [v], (*with_extent(v.shape, at, pairs), 2), "float8_e8m0", **members))
