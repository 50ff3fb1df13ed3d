"""ATen's basic operations as steps, with ATen's arguments. PyTorch decomposes the others into these."""

from __future__ import annotations

import functools
import itertools
import math
from typing import Any, Callable, Sequence

from .. import compositions, dtypes, moves, steps, windows
from ..errors import UnknownStep
from ..extents import Size, exact_quotient, lowest, same
from ..numpy_steps import STEPS
from ..steps import elementwise, truth, where
from ..symbolic import Tensor, as_tensor
from . import layers

Step = Callable[..., Any]
SLICE_TO_END = 2**62


def cast(x: Any, dtype: Any = None) -> Tensor:
    return as_tensor(x) if dtype is None else steps.astype(x, dtype)


def _at(x: Tensor, dim: int) -> int:
    return dim % max(x.ndim, 1)


def _axes(x: Tensor, dim: Any) -> list[int]:
    """Counted from the end, as the steps want where there are batch axes. None and [] mean all."""
    dims = range(x.ndim) if dim is None or dim == [] else dim if isinstance(dim, list) else [dim]
    return [each % x.ndim - x.ndim for each in dims if x.ndim]


def _scaled(x: Any, factor: Any) -> Any:
    return x if isinstance(factor, (int, float)) and factor == 1 else as_tensor(x) * factor


def _divide(a: Any, b: Any, rounding_mode: str | None = None) -> Any:
    a, b = as_tensor(a), as_tensor(b)
    if rounding_mode is None:
        return a / b
    if dtypes.is_float(a.kind) or dtypes.is_float(b.kind):
        return (steps.floor if rounding_mode == "floor" else compositions.trunc)(a / b)
    # Half a unit keeps a whole quotient away from the edge, where a rounded division could fall on either side.
    if rounding_mode == "floor":
        return cast(steps.floor((a + 0.5 * steps.sign(b)) / b), "int64")
    return cast(compositions.trunc((a + 0.5 * steps.sign(a)) / b), "int64")


def _reduction(step: Step) -> Step:
    def reduce(x: Tensor, dim: Any = None, keepdim: bool = False, dtype: Any = None) -> Any:
        return step(cast(x, dtype), _axes(x, dim), keepdims=keepdim)
    return reduce


def _extreme(value: Step, index: Step) -> Step:
    def extreme(x: Tensor, dim: Any = None, keepdim: bool = False) -> Any:
        found = _reduction(value)(x, dim, keepdim)
        return found if dim is None else (found, _reduction(index)(x, dim, keepdim))
    return extreme


def _var(x: Tensor, dim: Any = None, unbiased: bool = True, keepdim: bool = False, correction: Any = None) -> Tensor:
    dim, unbiased = (None, dim) if isinstance(dim, bool) else (dim, unbiased)
    return steps.var(x, _axes(x, dim), ddof=int(unbiased) if correction is None else correction, keepdims=keepdim)


def _var_mean(x: Tensor, *arguments: Any, **keywords: Any) -> tuple[Tensor, Tensor]:
    variance = _var(x, *arguments, **keywords)
    dim = arguments[0] if arguments and not isinstance(arguments[0], bool) else None
    return variance, moves.reshape(steps.mean(x, _axes(x, dim)), variance.shape)


def _norm(x: Tensor, order: Any = 2, dim: Any = None, keepdim: bool = False, dtype: Any = None) -> Tensor:
    return compositions.vector_norm(cast(x, dtype), 2 if order is None else order, _axes(x, dim), keepdim)


def _addmm(bias: Tensor, a: Tensor, b: Tensor, beta: Any = 1, alpha: Any = 1) -> Any:
    if isinstance(beta, (int, float)) and beta == 0:
        return _scaled(a @ b, alpha)
    if bias.ndim == 1 and _scaled(a, alpha) is a:
        return compositions.matmul_with_bias(a, b, _scaled(bias, beta))
    return _scaled(a @ b, alpha) + _scaled(bias, beta)


def _slice(x: Tensor, dim: int = 0, start: Any = None, end: Any = None, step: int = 1) -> Tensor:
    end = None if isinstance(end, int) and end >= SLICE_TO_END else end
    return moves.sliced(x, _at(x, dim), slice(start, end, step))


def _select(x: Tensor, dim: int, index: Size) -> Tensor:
    return _squeeze(moves.selected(x, _at(x, dim), index), dim)


def _squeeze(x: Tensor, dim: Any = None) -> Tensor:
    return moves.reshape(x, [size for axis, size in enumerate(x.shape, -x.ndim)
                             if axis not in _axes(x, dim) or not same(size, 1)])


def _unsqueeze(x: Tensor, dim: int) -> Tensor:
    return moves.expand_dims(x, dim % (x.ndim + 1) - x.ndim - 1)


def _split(x: Tensor, sizes: Any, dim: int = 0) -> list[Tensor]:
    length = x.shape[dim]
    if not isinstance(sizes, list):
        count = -(-length // sizes) if isinstance(length // sizes, int) else exact_quotient(length, sizes)
        if not isinstance(count, int):
            raise UnknownStep(f"a split of the extent {length} into parts of {sizes}, whose number varies,")
        sizes = [sizes] * count
    return [_slice(x, dim, end - size, end) for size, end in zip(sizes, itertools.accumulate(sizes))]


def _expand(x: Tensor, sizes: Sequence[Size]) -> Tensor:
    return moves.broadcast_to(x, [x.shape[axis] if same(size, -1) else size
                                  for axis, size in enumerate(sizes, -len(sizes))])


def _cat(tensors: list[Tensor], dim: int = 0) -> Tensor:
    kept = [x for x in tensors if not same(x.shape, (0,))] or tensors
    return moves.concatenate(kept, _axes(kept[0], dim)[0])


def _roll(x: Tensor, shifts: list[Size], dims: Sequence[int] = ()) -> Tensor:
    if not dims:
        return compositions.roll(x, shifts[0])
    for shift, axis in zip(shifts, _axes(x, list(dims))):
        x = compositions.roll(x, shift, axis)
    return x


def _pad(x: Tensor, amounts: list[Size], value: Any = 0) -> Tensor:
    for pair in range(len(amounts) // 2):
        x = compositions.padded(x, x.ndim - 1 - pair, amounts[2 * pair], amounts[2 * pair + 1], value)
    return x


def _slice_scatter(x: Tensor, source: Tensor, dim: int = 0, start: Any = None, end: Any = None, step: int = 1) -> Any:
    at = _at(x, dim)
    return compositions.scattered(x, source, at, _slice(x, dim, None, 0 if start is None else start).shape[at], step)


def _gather(x: Tensor, dim: int, index: Tensor, sparse_grad: bool = False) -> Tensor:
    at = _at(x, dim)
    for axis, size in enumerate(index.shape):
        x = x if axis == at else _slice(x, axis, 0, size)
    return compositions.take_along(x, index, at)


def _index_select(x: Tensor, dim: int, index: Tensor) -> Tensor:
    return compositions.take_each(x, index, _at(x, dim))


def _index(x: Tensor, indices: list[Any]) -> Tensor:
    given = [(dim, index) for dim, index in enumerate(indices) if index is not None]
    if len(given) != 1 or given[0][1].kind == "bool":
        raise UnknownStep("indexing by a mask or by several tensors")
    return _index_select(x, *given[0])


def _scatter(x: Tensor, dim: int, index: Tensor, source: Any) -> Tensor:
    at = _at(x, dim)
    if not same(index.shape, moves.with_extent(x.shape, at, 1)):
        raise UnknownStep("torch's scatter of several elements to a row")
    source = _slice(source, dim, 0, 1) if isinstance(source, Tensor) and source.ndim else source
    return where(compositions.positions(x, at) == index, source, x)


def _full(shape: Any, value: Any, dtype: Any = None) -> Tensor:
    return moves.broadcast_to(cast(value, dtype), shape)


def _factories(name: str, value: float) -> dict[str, Step]:
    return {name: lambda shape, dtype=None: _full(shape, value, dtype),
            f"{name}_like": lambda x, dtype=None: _full(x.shape, value, dtype or _unless_float(x)),
            f"new_{name}": lambda x, shape, dtype=None: _full(shape, value, dtype or _unless_float(x))}


def _unless_float(x: Tensor) -> str | None:
    return None if dtypes.is_float(x.kind) else x.kind


def _arange(*bounds: Any, dtype: Any = None) -> Tensor:
    start, end, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    if any(isinstance(each, Tensor) for each in bounds):
        raise UnknownStep("torch's arange between bounds that vary and are not integers")
    if any(isinstance(each, float) for each in bounds):
        return cast(moves.iota(max(0, math.ceil((end - start) / step))) * float(step) + float(start), dtype)
    return cast(steps.arange(start, end, step), dtype)


def _broadcast_in_dim(x: Tensor, shape: list[Size], kept: list[int]) -> Tensor:
    sizes = dict(zip(kept, x.shape))
    return moves.broadcast_to(moves.reshape(x, [sizes.get(axis, 1) for axis in range(len(shape))]), shape)


MOVES: dict[str, Step] = {
    **dict.fromkeys(("clone", "detach", "alias", "lift_fresh", "view_of"), lambda x: as_tensor(x)),
    **dict.fromkeys(("view", "reshape", "_unsafe_view"), moves.reshape),
    "_reshape_alias": lambda x, shape, strides: moves.reshape(x, shape),
    "permute": lambda x, dims: moves.permute(x, [_at(x, dim) for dim in dims]),
    "transpose": lambda x, a, b=None: MOVES["permute"](x, a) if b is None else x.swapaxes(*_axes(x, [a, b]) or (0, 0)),
    "t": lambda x: moves.transpose(x),
    "flip": lambda x, dims: moves.flip(x, _axes(x, dims)) if dims else x,
    "slice": _slice, "select": _select, "squeeze": _squeeze, "unsqueeze": _unsqueeze, "expand": _expand,
    "roll": _roll, "repeat": compositions.tile, "broadcast_in_dim": _broadcast_in_dim,
}
ATEN: dict[str, Step] = {
    **MOVES,
    **{op: functools.partial(elementwise, op) for op in (
        *steps.FUNCTIONS, *steps.COMPARISONS, "mul", "neg", "abs", "floor", "ceil", "maximum", "minimum")},
    **{name: STEPS[name] for name in (
        "where", "reciprocal", "trunc", "round", "isnan", "isinf", "logical_and", "logical_or", "logical_not", "log10",
        "tan", "sinh", "cosh", "bitwise_and", "bitwise_or", "logaddexp")},
    **{name: _reduction(STEPS[name]) for name in ("sum", "mean", "amax", "amin", "argmax", "argmin", "any", "all")},
    **dict.fromkeys(("mm", "bmm", "mv", "dot"), steps.matmul),
    **dict.fromkeys(("_to_copy", "convert_element_type"), cast),
    **dict.fromkeys(("split", "split_with_sizes", "unsafe_split"), _split),
    **dict.fromkeys(("native_batch_norm", "_native_batch_norm_legit", "cudnn_batch_norm"), layers.batch_norm),
    **dict.fromkeys(("sign", "sgn"), lambda x: where(x != x, 0, steps.sign(x))),
    **_factories("zeros", 0.0), **_factories("ones", 1.0), **_factories("empty", 0.0),
    **dict.fromkeys(("empty_strided", "empty_permuted"), lambda shape, _, dtype=None: _full(shape, 0.0, dtype)),
    "new_empty_strided": lambda x, shape, _, dtype=None: _full(shape, 0.0, dtype or _unless_float(x)),
    "add": lambda a, b, alpha=1: as_tensor(a) + _scaled(b, alpha),
    "sub": lambda a, b, alpha=1: as_tensor(a) - _scaled(b, alpha),
    "rsub": lambda a, b, alpha=1: as_tensor(b) - _scaled(a, alpha),
    "div": _divide, "truediv": _divide,
    "_local_scalar_dense": lambda x: moves.reshape(x, ()),
    "floor_divide": lambda a, b: _divide(a, b, "floor"),
    "remainder": lambda a, b: a - _divide(a, b, "floor") * b,
    "pow": steps.power,
    "bitwise_not": STEPS["invert"],
    "clamp": steps.clip, "clamp_min": steps.maximum, "clamp_max": steps.minimum,
    "relu": lambda x: steps.maximum(x, 0),
    "silu": lambda x: x * steps.sigmoid(x),
    "masked_fill": lambda x, mask, value: where(mask, truth(value) if x.kind == "bool" else value, x),
    "tril": steps.tril, "triu": steps.triu,
    "max": _extreme(steps.max, steps.argmax), "min": _extreme(steps.min, steps.argmin),
    "cumsum": lambda x, dim, dtype=None: steps.cumsum(cast(x, dtype), _axes(x, dim)[0]),
    "var": _var, "var_mean": _var_mean,
    "std": lambda *arguments, **keywords: steps.sqrt(_var(*arguments, **keywords)),
    "norm": _norm, "linalg_vector_norm": _norm,
    "addmm": _addmm, "baddbmm": _addmm,
    "_native_batch_norm_legit_no_training": lambda x, weight, bias, mean, var, momentum, eps: layers.batch_norm(
        x, weight, bias, mean, var, False, momentum, eps),
    "native_group_norm": layers.group_norm,
    "convolution": windows.convolution,
    **{f"max_pool{rank}d_with_indices": functools.partial(windows.max_pool, rank) for rank in (2, 3)},
    **{f"avg_pool{rank}d": functools.partial(windows.average_pool, rank) for rank in (2, 3)},
    "unbind": lambda x, dim=0: [_select(x, dim, index) for index in range(x.shape[dim])],
    "cat": _cat,
    "stack": lambda tensors, dim=0: _cat([_unsqueeze(x, dim) for x in tensors], dim),
    "constant_pad_nd": _pad,
    "slice_scatter": _slice_scatter,
    "select_scatter": lambda x, source, dim, index: _slice_scatter(
        x, _unsqueeze(source, dim), dim, index + x.shape[dim] if lowest(index) < 0 else index),
    "gather": _gather, "scatter": _scatter, "index_select": _index_select, "index": _index,
    "embedding": lambda table, index, *_: _index_select(table, 0, index),
    "copy": lambda x, source, non_blocking=False: moves.broadcast_to(
        source if source.kind == x.kind or x.kind == dtypes.NUMBER else cast(source, x.kind), x.shape),
    "fill": lambda x, value: _full(x.shape, value, _unless_float(x)),
    "zero": lambda x: _full(x.shape, 0.0, _unless_float(x)),
    "full": _full,
    "full_like": lambda x, value, dtype=None: _full(x.shape, value, dtype or _unless_float(x)),
    "new_full": lambda x, shape, value, dtype=None: _full(shape, value, dtype or _unless_float(x)),
    "scalar_tensor": cast,
    "arange": _arange,
}
