"""Functions of NumPy and torch that are a few steps each."""

from __future__ import annotations

import math
import string
from typing import Any, Sequence

from . import steps
from .errors import TraceError, UnknownStep
from .extents import Size, larger, product, same
from .moves import (as_shape, as_size, axis_of, broadcast_shapes, broadcast_to, concatenate, expand_dims, iota,
                    permute, reshape, sliced, take, with_extent)
from .steps import Axes
from .symbolic import Tensor, as_tensor


def trunc(x: Tensor) -> Tensor:
    return steps.where(x < 0, steps.ceil(x), steps.floor(x))


def logaddexp(a: Any, b: Any) -> Tensor:
    a, b = as_tensor(a), as_tensor(b)
    return steps.maximum(a, b) + steps.log1p(steps.exp(steps.where(a == b, 0, -abs(a - b))))


def norm(x: Tensor, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """The norm of a vector, or Frobenius's."""
    if ord not in (None, "fro") and (x.ndim if axis is None else len(axis) if isinstance(axis, Sequence) else 1) > 1:
        raise UnknownStep(f"the matrix norm of order {ord}")
    return vector_norm(x, 2 if ord in (None, "fro") else ord, axis, keepdims)


def vector_norm(x: Tensor, order: float, axis: Axes, keepdims: bool) -> Tensor:
    if math.isinf(order):
        return (steps.max if order > 0 else steps.min)(abs(x), axis, keepdims=keepdims)
    terms = x != 0 if order == 0 else abs(x) if order == 1 else x * x if order == 2 else abs(x) ** order
    total = steps.sum(terms, axis, keepdims=keepdims)
    return total if order in (0, 1) else steps.sqrt(total) if order == 2 else total ** (1 / order)


def _spread(x: Tensor, axis: int, times: Size, inner: bool) -> Tensor:
    """Repeats each element along an axis, or the whole axis."""
    before, length, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1:]
    single, repeated = ((length, 1), (length, times)) if inner else ((1, length), (times, length))
    wide = broadcast_to(reshape(x, before + single + after), before + repeated + after)
    return reshape(wide, with_extent(x.shape, axis, length * times))


def repeat(a: Tensor, repeats: Any, axis: int | None = None) -> Tensor:
    a = reshape(a, -1) if axis is None else a
    return _spread(a, axis_of(a, -1 if axis is None else axis), as_size(repeats), inner=True)


def tile(a: Tensor, reps: Any) -> Tensor:
    counts = as_shape(reps)
    a = reshape(a, (1,) * (len(counts) - a.ndim) + a.shape)
    for axis, times in enumerate(counts, a.ndim - len(counts)):
        a = _spread(a, axis, times, inner=False)
    return a


def roll(a: Tensor, shift: Any, axis: int | None = None) -> Tensor:
    if axis is None:
        return reshape(roll(reshape(a, -1), shift, -1), a.shape)
    at = axis_of(a, axis)
    cut = -as_size(shift) % a.shape[at]
    return concatenate([sliced(a, at, slice(cut, None)), sliced(a, at, slice(None, cut))], axis)


def _einsum_labels(equation: str, operands: Sequence[Tensor]) -> tuple[list[str], str]:
    """One letter for each axis of the operands and of the result, with ... written out."""
    left, arrow, result = equation.replace(" ", "").partition("->")
    terms = left.split(",")
    widths = [x.ndim - len(term.replace("...", "")) for term, x in zip(terms, operands)]
    spare = "".join(letter for letter in string.ascii_letters if letter not in equation)[:max(widths)]
    labels = [term.replace("...", spare[len(spare) - width:]) for term, width in zip(terms, widths)]
    if len(terms) != len(operands) or any(len(term) != x.ndim for term, x in zip(labels, operands)):
        raise TraceError(f'einsum\'s "{equation}" does not fit its operands')
    if any(len(set(term)) < len(term) for term in labels):
        raise UnknownStep("einsum along a diagonal")
    once = "".join(sorted(letter for letter in left if letter.isalpha() and left.count(letter) == 1))
    return labels, result.replace("...", spare) if arrow else spare + once


def _arranged(x: Tensor, labels: str, wanted: str) -> Tensor:
    """Sums over the axes that are not wanted, and puts the others in order."""
    unwanted = [at - x.ndim for at, letter in enumerate(labels) if letter not in wanted]
    kept = [letter for letter in labels if letter in wanted]
    return permute(steps.sum(x, unwanted) if unwanted else x, [kept.index(letter) for letter in wanted])


def _contracted(a: Tensor, a_labels: str, b: Tensor, b_labels: str, needed: str) -> tuple[Tensor, str]:
    shared = "".join(letter for letter in a_labels if letter in b_labels and letter in needed)
    summed = "".join(letter for letter in a_labels if letter in b_labels and letter not in needed)
    rows = "".join(letter for letter in a_labels if letter not in b_labels and letter in needed)
    columns = "".join(letter for letter in b_labels if letter not in a_labels and letter in needed)
    a, b = _arranged(a, a_labels, shared + rows + summed), _arranged(b, b_labels, shared + summed + columns)
    at = len(shared)
    row_sizes, column_sizes = a.shape[at:at + len(rows)], b.shape[at + len(summed):]
    a = reshape(a, (*a.shape[:at], product(row_sizes), -1))
    b = reshape(b, (*b.shape[:at], -1, product(column_sizes)))
    leading = broadcast_shapes("einsum", [a.shape[:at], b.shape[:at]])
    return reshape(a @ b if summed else a * b, leading + row_sizes + column_sizes), shared + rows + columns


def einsum(equation: str, *operands: Any, optimize: Any = False) -> Tensor:
    tensors = [as_tensor(operand) for operand in operands]
    labels, wanted = _einsum_labels(equation, tensors)
    result, have = tensors[0], labels[0]
    for number in range(1, len(tensors)):
        result, have = _contracted(result, have, tensors[number], labels[number], wanted + "".join(labels[number + 1:]))
    return _arranged(result, have, wanted)


def padded(x: Tensor, axis: int, before: Size, after: Size, value: Any) -> Tensor:
    """Adds `value` at both ends of an axis that is counted from 0. A negative amount cuts."""
    x = sliced(x, axis, slice(larger(-before, 0), x.shape[axis] - larger(-after, 0)))
    if same(larger(before, 0), 0) and same(larger(after, 0), 0):
        return x
    ends = [broadcast_to(value, with_extent(x.shape, axis, larger(amount, 0))) for amount in (before, after)]
    return concatenate([ends[0], x, ends[1]], axis - x.ndim)


def dilated(x: Tensor, axis: int, step: int, value: Any) -> Tensor:
    """Puts `step` - 1 copies of `value` between the elements along an axis that is counted from 0."""
    length = x.shape[axis]
    spaced = padded(reshape(x, (*x.shape[:axis + 1], 1, *x.shape[axis + 1:])), axis + 1, 0, step - 1, value)
    return take(reshape(spaced, with_extent(x.shape, axis, length * step)), axis, 0, (length - 1) * step + 1)


def positions(x: Tensor, axis: int) -> Tensor:
    """Each element's index along an axis, in a shape that broadcasts with `x`."""
    return reshape(iota(x.shape[axis]), (-1,) + (1,) * (x.ndim - axis - 1))


def picked(x: Tensor, axis: int, index: Tensor) -> Tensor:
    """The elements at `index` along an axis, on which `index` has an extent of 1. A sum of one term is exact."""
    return steps.sum(steps.where(positions(x, axis) == index, x, 0), axis - x.ndim)


def matmul_with_bias(a: Tensor, b: Tensor, bias: Tensor) -> Tensor:
    """The bias is one more term of each sum, since a kernel may start its accumulator with it."""
    row = broadcast_to(bias, with_extent(b.shape, b.ndim - 2, 1))
    return steps.matmul(padded(a, a.ndim - 1, 0, 1, 1), concatenate([b, row], -2))


def scattered(x: Tensor, source: Tensor, axis: int, start: Size, step: int) -> Tensor:
    """`x` with `source` in place of a slice, along an axis that is counted from 0."""
    after = x.shape[axis] - start - (source.shape[axis] - 1) * step - 1
    if step == 1:
        ends = take(x, axis, 0, start), take(x, axis, x.shape[axis] - after, after)
        return concatenate([ends[0], source, ends[1]], axis - x.ndim)
    places = broadcast_to(True, (source.shape[axis],) + (1,) * (x.ndim - axis - 1))
    return steps.where(padded(dilated(places, 0, step, False), 0, start, after, False),
                       padded(dilated(source, axis, step, 0), axis, start, after, 0), x)


def take_along(x: Tensor, index: Tensor, axis: int) -> Tensor:
    """`index` has the rank of `x`, and picks along an axis that is counted from 0."""
    index = steps.where(index < 0, index + x.shape[axis], index)
    return picked(expand_dims(x, axis - x.ndim - 1), axis + 1, expand_dims(index, axis - x.ndim))


def take_each(x: Tensor, index: Tensor, axis: int) -> Tensor:
    """The axes of `index` take the place of an axis that is counted from 0."""
    index = steps.where(index < 0, index + x.shape[axis], index)
    x = reshape(x, x.shape[:axis] + (1,) * index.ndim + x.shape[axis:])
    axis += index.ndim
    return picked(x, axis, reshape(index, index.shape + (1,) * (x.ndim - axis)))
