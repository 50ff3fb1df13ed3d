"""Steps that move elements and compute nothing."""

from __future__ import annotations

import operator
from typing import Any, Iterable, Sequence

from . import dtypes
from .errors import TraceError, UnknownStep
from .extents import (Extent, Shape, Size, exact_quotient, floor_divide, has_batch, larger, lowest, product, same,
                      shape_text, smaller)
from .symbolic import Tensor, as_tensor

MOVES = ("slice", "reshape", "broadcast", "transpose")


def as_size(value: Any) -> Size:
    return value if isinstance(value, Extent) else operator.index(value)


def as_shape(shape: Any) -> Shape:
    return tuple(map(as_size, shape if isinstance(shape, (tuple, list)) else [shape]))


def axis_of(x: Tensor, axis: int, added: int = 0) -> int:
    """An axis counted from 0, among those of `x` and `added` new ones."""
    if isinstance(axis, Tensor):
        raise TraceError("an axis must be an integer, of.axis() or of.choice(...)")
    rank = x.ndim + added
    if axis >= 0 and has_batch(x.shape):
        raise TraceError(f"axis {axis} counts from the batch axes, whose number varies; count from the end, as -1 does")
    if not -rank <= axis < rank:
        raise TraceError(f"axis {axis} is not an axis of a tensor of shape {shape_text(x.shape)}")
    return operator.index(axis) % rank


def broadcast_shapes(step: str, shapes: Sequence[Shape]) -> Shape:
    result: list[Size] = []
    for axis in range(-max(map(len, shapes)), 0):
        sizes = [shape[axis] for shape in shapes if len(shape) >= -axis and not same(shape[axis], 1)] or [1]
        if not all(same(size, sizes[0]) for size in sizes):
            raise TraceError(f"extents disagree in {step}: {' and '.join(map(shape_text, shapes))}")
        result.append(sizes[0])
    return tuple(result)


def reshape(x: Any, shape: Any) -> Tensor:
    x, wanted = as_tensor(x), as_shape(shape)
    rest = exact_quotient(x.size, product(size for size in wanted if not same(size, -1)))
    sizes = tuple(rest if same(size, -1) and rest is not None else size for size in wanted)
    if not same(product(sizes), x.size) or any(isinstance(size, int) and size < 0 for size in sizes):
        hint = '; declare an extent that must divide as "2*n"' if "//" in repr(wanted) or rest is None else ""
        raise TraceError(f"extents disagree in reshape: {shape_text(x.shape)} cannot become {shape_text(wanted)}{hint}")
    source: Tensor = x.args[0] if x.op == "reshape" else x
    return source if same(sizes, source.shape) else Tensor("reshape", [source], sizes, x.kind, shape=sizes)


def broadcast_to(x: Any, shape: Any) -> Tensor:
    x, sizes = as_tensor(x), as_shape(shape)
    if not same(broadcast_shapes("broadcast_to", [x.shape, sizes]), sizes):
        raise TraceError(f"extents disagree in broadcast_to: {shape_text(x.shape)} and {shape_text(sizes)}")
    return as_tensor(x) if same(sizes, x.shape) else Tensor("broadcast", [x], sizes, x.kind, shape=sizes)


def permute(x: Tensor, order: Sequence[int]) -> Tensor:
    if sorted(order) != list(range(x.ndim)):
        raise TraceError(f"transpose needs each of the {x.ndim} axes once, and got {list(order)}")
    if x.op == "transpose":
        x, order = x.args[0], [x.members["order"][axis] for axis in order]
    if list(order) == sorted(order):
        return x
    return Tensor("transpose", [x], [x.shape[axis] for axis in order], x.kind, order=tuple(order))


def transpose(x: Any, axes: Sequence[int] | None = None) -> Tensor:
    x = as_tensor(x)
    return permute(x, range(x.ndim)[::-1] if axes is None else [axis_of(x, axis) for axis in axes])


def swapaxes(x: Any, axis1: int, axis2: int) -> Tensor:
    x = as_tensor(x)
    first, second = axis_of(x, axis1), axis_of(x, axis2)
    return permute(x, [{first: second, second: first}.get(axis, axis) for axis in range(x.ndim)])


def expand_dims(x: Any, axis: int) -> Tensor:
    x = as_tensor(x)
    at = axis_of(x, axis, added=1)
    return reshape(x, (*x.shape[:at], 1, *x.shape[at:]))


def with_extent(shape: Shape, axis: int, size: Size) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1:])


def take(x: Tensor, axis: int, start: Size, count: Size, step: int = 1) -> Tensor:
    """`count` elements along an axis that is counted from 0."""
    if same(start, 0) and step == 1 and same(count, x.shape[axis]):
        return x
    return Tensor("slice", [x], with_extent(x.shape, axis, count), x.kind, axis=axis, start=start, count=count,
                  step=step)


def _from_start(position: Size, length: Size) -> Size:
    return position + length if lowest(position) < 0 and lowest(-position) >= 0 else position


def sliced(x: Tensor, axis: int, part: slice) -> Tensor:
    length, step = x.shape[axis], operator.index(1 if part.step is None else part.step)
    if step == 0:
        raise TraceError("a slice's step cannot be zero")
    first, last = (0, length) if step > 0 else (length - 1, -1)
    low, high = (first, last) if step > 0 else (last, first)
    start, stop = (default if given is None else larger(smaller(_from_start(as_size(given), length), high), low)
                   for given, default in ((part.start, first), (part.stop, last)))
    distance = larger(stop - start if step > 0 else start - stop, 0)
    return take(x, axis, start, floor_divide(distance + abs(step) - 1, abs(step)), step)


def selected(x: Tensor, axis: int, position: Size) -> Tensor:
    """One element along an axis, which is kept."""
    start = _from_start(position, x.shape[axis])
    if lowest(start - x.shape[axis]) >= 0 or lowest(-start) > 0:
        raise TraceError(f"index {position} is outside an extent of {x.shape[axis]}")
    return take(x, axis, start, 1)


def index_parts(x: Tensor, key: Any) -> list[Any]:
    """An integer or a slice for each axis, and None for each new one."""
    parts = list(key) if isinstance(key, tuple) else [key]
    if any(isinstance(part, (Tensor, list, bool)) or getattr(part, "ndim", 0) > 0 for part in parts):
        raise UnknownStep("this use of a tensor or a list as an index")
    if has_batch(x.shape) and not (parts and parts[0] is ...):
        raise TraceError("an index of a tensor with batch axes must start with ..., as in x[..., 0]")
    free = x.ndim - sum(part is not None and part is not ... for part in parts)
    if free < 0:
        raise TraceError(f"too many indices for a tensor of shape {shape_text(x.shape)}")
    at = next((at for at, part in enumerate(parts) if part is ...), len(parts))
    parts[at:at + 1] = [slice(None)] * free
    return parts


def index(x: Tensor, key: Any) -> Tensor:
    axis, shape = 0, []
    for part in index_parts(x, key):
        if part is None:
            shape.append(1)
            continue
        x = sliced(x, axis, part) if isinstance(part, slice) else selected(x, axis, as_size(part))
        shape += [x.shape[axis]] * isinstance(part, slice)
        axis += 1
    return reshape(x, shape)


def flip(x: Any, axis: int | Sequence[int] | None = None) -> Tensor:
    result = as_tensor(x)
    for each in range(-result.ndim, 0) if axis is None else axis if isinstance(axis, Sequence) else [axis]:
        result = sliced(result, axis_of(result, each), slice(None, None, -1))
    return result


def concatenate(tensors: Iterable[Any], axis: int = 0) -> Tensor:
    parts = [as_tensor(part) for part in tensors]
    if not parts:
        raise TraceError("concatenate needs at least one tensor")
    at = axis_of(parts[0], axis)
    if any(part.ndim <= at or not same(with_extent(part.shape, at, 1), with_extent(parts[0].shape, at, 1))
           for part in parts):
        raise TraceError(f"extents disagree in concatenate: {' and '.join(shape_text(part.shape) for part in parts)}")
    parts = [part for part in parts if not same(part.shape[at], 0)] or parts[:1]
    shape = with_extent(parts[0].shape, at, sum(part.shape[at] for part in parts))
    kind = dtypes.promoted(part.kind for part in parts)
    return parts[0] if len(parts) == 1 else Tensor("concatenate", parts, shape, kind, axis=at)


def stack(tensors: Iterable[Any], axis: int = 0) -> Tensor:
    return concatenate([expand_dims(part, axis) for part in tensors], axis)


def iota(count: Size) -> Tensor:
    """The integers from 0 to `count` - 1."""
    return Tensor("iota", (), [count], "int64", count=count)
