"""NumPy's functions, by name, as steps. NumPy's dispatch protocols and a tensor's methods both end here."""

from __future__ import annotations

import functools
import inspect
import math
from typing import Any, Callable, Sequence

from . import compositions, dtypes, moves, steps, writes
from .errors import BecomesArray, TraceError, UnknownStep
from .extents import same
from .steps import elementwise, truth
from .symbolic import Tensor, as_tensor

Step = Callable[..., Any]


def _cast(x: Any, dtype: Any = None, **_: Any) -> Tensor:
    tensor = as_tensor(x)
    return tensor if dtype is None or dtypes.name_of(dtype) == tensor.kind else steps.astype(tensor, dtype)


def _with_dtype(step: Step) -> Step:
    """NumPy's reductions take the accumulator's dtype third."""
    return lambda a, axis=None, dtype=None, **keywords: step(_cast(a, dtype), axis, **keywords)


def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    return moves.broadcast_to(_cast(fill_value, dtype), shape)


def _full_like(a: Tensor, fill_value: Any, dtype: Any = None) -> Tensor:
    return _full(a.shape, fill_value if dtypes.is_float(a.kind) else _cast(fill_value, a.kind), dtype)


def _squeeze(a: Tensor, axis: Any = None) -> Tensor:
    if axis is None:
        return moves.reshape(a, [size for size in a.shape if size != 1])
    axes = [moves.axis_of(a, each) for each in (axis if isinstance(axis, Sequence) else [axis])]
    return moves.reshape(a, [size for at, size in enumerate(a.shape) if at not in axes])


def _moveaxis(a: Tensor, source: int, destination: int) -> Tensor:
    order = list(range(a.ndim))
    order.insert(moves.axis_of(a, destination), order.pop(moves.axis_of(a, source)))
    return moves.permute(a, order)


def _split(ary: Tensor, indices_or_sections: Any, axis: int = 0) -> list[Tensor]:
    at = moves.axis_of(ary, axis)
    if isinstance(indices_or_sections, Sequence):
        ends = [None, *indices_or_sections, None]
        return [moves.sliced(ary, at, slice(start, stop)) for start, stop in zip(ends, ends[1:])]
    length = ary.shape[at] // indices_or_sections
    if not same(length * indices_or_sections, ary.shape[at]):
        raise TraceError(f"split cannot cut an extent of {ary.shape[at]} into {indices_or_sections} equal parts; "
                         f'declare it as "{indices_or_sections}*n"')
    return [moves.take(ary, at, part * length, length) for part in range(indices_or_sections)]


def _dot(a: Any, b: Any) -> Tensor:
    a, b = as_tensor(a), as_tensor(b)
    if b.ndim > 2:
        raise UnknownStep("dot with more than two axes on the right")
    return steps.matmul(a, b) if a.ndim and b.ndim else elementwise("mul", a, b)


def _round(a: Any, decimals: int = 0) -> Tensor:
    if decimals:
        raise UnknownStep("round to decimals")
    return steps.rint(a)


def _pad(array: Tensor, pad_width: Any, mode: str = "constant", constant_values: Any = 0) -> Tensor:
    if mode != "constant":
        raise UnknownStep(f"numpy.pad in mode {mode}")
    widths = pad_width if isinstance(pad_width, Sequence) else (pad_width, pad_width)
    for axis, (before, after) in enumerate(widths if isinstance(widths[0], Sequence) else [widths] * array.ndim):
        array = compositions.padded(array, axis, before, after, constant_values)
    return array


def _index(x: Tensor, key: Any) -> Tensor:
    """One array of integers may stand among whole slices, as in table[ids] or x[..., order]."""
    parts = key if isinstance(key, tuple) else (key,)
    arrays = [at for at, part in enumerate(parts) if isinstance(part, list) or getattr(part, "ndim", 0) > 0]
    others = [part for at, part in enumerate(parts) if at not in arrays]
    if len(arrays) != 1 or as_tensor(parts[arrays[0]]).kind == "bool" or any(
            part is not ... and part != slice(None) for part in others):
        return moves.index(x, key)
    axis = arrays[0] - len(parts) if ... in others[:arrays[0]] else arrays[0]
    return compositions.take_each(x, as_tensor(parts[arrays[0]]), moves.axis_of(x, axis))


def _operation(op: str) -> Step:
    return functools.partial(elementwise, op)


OPERATIONS = {
    "add": "add", "subtract": "sub", "multiply": "mul", "divide": "div", "true_divide": "div", "negative": "neg",
    "less": "lt", "less_equal": "le", "greater": "gt", "greater_equal": "ge", "equal": "eq", "not_equal": "ne",
    "bitwise_and": "and", "bitwise_or": "or", "invert": "not", "absolute": "abs", "fabs": "abs", "expit": "sigmoid",
    **{op: op for op in (*steps.FUNCTIONS, "sign", "floor", "ceil", "rint", "maximum", "minimum")},
}
STEPS: dict[str, Step] = {
    **{name: _operation(op) for name, op in OPERATIONS.items()},
    **{name: getattr(steps, name) for name in ("power", "matmul", "where", "clip", "max", "min", "argmax", "argmin",
                                               "tril", "triu", "astype")},
    **{name: _with_dtype(getattr(steps, name)) for name in ("sum", "mean", "var", "cumsum")},
    **{name: getattr(moves, name) for name in ("reshape", "transpose", "swapaxes", "expand_dims", "broadcast_to",
                                               "concatenate", "stack", "flip")},
    **{name: getattr(compositions, name) for name in ("einsum", "repeat", "tile", "roll", "norm", "logaddexp",
                                                      "trunc")},
    "amax": steps.max, "amin": steps.min, "concat": moves.concatenate, "float_power": steps.power,
    "squeeze": _squeeze, "moveaxis": _moveaxis, "split": _split, "dot": _dot, "round": _round, "around": _round,
    "std": _with_dtype(lambda a, axis, **keywords: steps.sqrt(steps.var(a, axis, **keywords))),
    "any": lambda a, axis=None, keepdims=False: steps.max(truth(a), axis, keepdims=keepdims) > 0,
    "all": lambda a, axis=None, keepdims=False: steps.min(truth(a), axis, keepdims=keepdims) > 0,
    "logical_and": lambda a, b: truth(a) & truth(b),
    "logical_or": lambda a, b: truth(a) | truth(b),
    "logical_not": lambda a: ~truth(a),
    "isnan": lambda x: x != x,
    "isinf": lambda x: abs(x) == math.inf,
    "isfinite": lambda x: abs(x) < math.inf,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1.0 / x,
    "log10": lambda x: steps.log(x) * math.log10(math.e),
    "tan": lambda x: steps.sin(x) / steps.cos(x),
    "outer": lambda a, b: moves.reshape(a, (-1, 1)) * moves.reshape(b, -1),
    "sinh": lambda x: (steps.expm1(x) - steps.expm1(-x)) / 2,
    "cosh": lambda x: (steps.exp(x) + steps.exp(-x)) / 2,
    "index": _index, "assign": writes.assign, "pad": _pad,
    "take": lambda a, indices, axis: compositions.take_each(as_tensor(a), as_tensor(indices), moves.axis_of(a, axis)),
    "take_along_axis": lambda arr, indices, axis=-1: compositions.take_along(
        as_tensor(arr), as_tensor(indices), moves.axis_of(arr, axis)),
    "hstack": lambda tup: moves.concatenate(tup, min(1, tup[0].ndim - 1)),
    "empty_like": lambda a, dtype=None: _full_like(a, 0.0, dtype),
    "ravel": lambda a: moves.reshape(a, -1),
    "copy": lambda a: a,
    "positive": lambda a: a,
    "shape": lambda a: a.shape,
    "ndim": lambda a: a.ndim,
    "full_like": _full_like,
    "zeros_like": lambda a, dtype=None: _full_like(a, 0.0, dtype),
    "ones_like": lambda a, dtype=None: _full_like(a, 1.0, dtype),
}
UNDISPATCHED: dict[str, Step] = {
    **dict.fromkeys(("asarray", "asanyarray", "ascontiguousarray"), _cast),
    "array": lambda *arguments, **keywords: _cast(*arguments, **keywords).as_new(),
    "arange": lambda *bounds, dtype=None: _cast(steps.arange(*bounds), dtype),
}
FACTORIES: dict[str, Step] = {
    "full": _full,
    **dict.fromkeys(("zeros", "empty"), lambda shape, dtype=None: _full(shape, 0.0, dtype)),
    "ones": lambda shape, dtype=None: _full(shape, 1.0, dtype),
}
VIEWS = ("index", "reshape", "transpose", "swapaxes", "moveaxis", "squeeze", "expand_dims", "flip", "split", "ravel")
REDUCTIONS = {"add": "sum", "maximum": "max", "minimum": "min"}


def call_step(name: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    out = keywords.pop("out", None)
    result = STEPS[name](*arguments, **keywords)
    out = out[0] if isinstance(out, tuple) else out
    if isinstance(out, Tensor):
        return writes.overwrite(out, result)
    if out is not None:
        raise BecomesArray("a tensor is written into a NumPy array, whose steps cannot be traced")
    base = arguments[0] if name in VIEWS and arguments and isinstance(arguments[0], Tensor) else None
    if isinstance(result, list):
        return [part.as_new(base) for part in result]
    return result.as_new(base) if isinstance(result, Tensor) else result


def call_function(name: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    if name not in STEPS:
        raise UnknownStep(f"numpy.{name}")
    try:
        inspect.signature(STEPS[name]).bind(*arguments, **{key: keywords[key] for key in keywords if key != "out"})
    except TypeError as problem:
        raise UnknownStep(f"numpy.{name} with these arguments ({problem})") from None
    return call_step(name, arguments, dict(keywords))


def call_ufunc(name: str, method: str, inputs: Sequence[Any], keywords: dict[str, Any]) -> Any:
    if method == "reduce" and name in REDUCTIONS:
        return call_function(REDUCTIONS[name], inputs, {"axis": 0, **keywords})
    if method != "__call__":
        raise UnknownStep(f"numpy.{name}.{method}")
    dtype = keywords.pop("dtype", None)
    return _cast(call_function(name, inputs, keywords), dtype)
