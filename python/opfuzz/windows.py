"""Convolutions and pools, as slices that bring each window's elements onto one axis. The arguments are ATen's."""

from __future__ import annotations

import math
from typing import Any, Sequence

from . import steps
from .compositions import dilated, matmul_with_bias, padded
from .errors import UnknownStep
from .extents import floor_divide, product
from .moves import broadcast_to, concatenate, flip, permute, reshape, take
from .symbolic import Tensor, as_tensor


def _each(values: Any, rank: int) -> list[Any]:
    given = list(values) if isinstance(values, Sequence) else [values]
    return given * rank if len(given) == 1 else given


def _windows(x: Tensor, kernel: Sequence[int], stride: Sequence[int], dilation: Sequence[int]) -> Tensor:
    """The last axes become the windows' positions, and a new axis before them holds each window's elements."""
    first = x.ndim - len(kernel)
    x = reshape(x, (*x.shape[:first], 1, *x.shape[first:]))
    for axis, size, step, gap in reversed(list(zip(range(first + 1, x.ndim), kernel, stride, dilation))):
        count = floor_divide(x.shape[axis] - gap * (size - 1) - 1, step) + 1
        x = concatenate([take(x, axis, offset * gap, count, step) for offset in range(size)], first - x.ndim)
    return x


def _bordered(x: Tensor, padding: Sequence[int], value: Any) -> Tensor:
    for axis, amount in enumerate(padding, x.ndim - len(padding)):
        x = padded(x, axis, amount, amount, value)
    return x


def convolution(x: Tensor, weight: Tensor, bias: Tensor | None, stride: Any, padding: Any, dilation: Any,
                transposed: bool, output_padding: Any, groups: int) -> Tensor:
    kernel, rank = weight.shape[2:], weight.ndim - 2
    stride, padding, dilation = (_each(values, rank) for values in (stride, padding, dilation))
    if transposed or any(padding):
        # A kernel may skip the zeros that are put in, or multiply them by a NaN, so such a weight leaves it open.
        weight = steps.where(weight != weight, as_tensor(math.inf) - math.inf, weight)
    if transposed:
        for axis, extra in enumerate(_each(output_padding, rank)):
            border = dilation[axis] * (kernel[axis] - 1) - padding[axis]
            x = padded(dilated(x, 2 + axis, stride[axis], 0), 2 + axis, border, border + extra, 0)
        weight = reshape(flip(weight, range(-rank, 0)), (groups, -1, weight.shape[1], product(kernel)))
        weight, stride, padding = permute(weight, (0, 2, 1, 3)), [1] * rank, []
    windows = _windows(_bordered(x, padding, 0), kernel, stride, dilation)
    positions = windows.shape[3:]
    rows = reshape(windows, (x.shape[0], groups, -1, product(positions))).mT
    columns = reshape(weight, (groups, -1, rows.shape[-1])).mT
    total = rows @ columns if bias is None else matmul_with_bias(rows, columns, reshape(bias, (groups, 1, -1)))
    return reshape(total.mT, (x.shape[0], -1, *positions))


def _pooled(rank: int, x: Tensor, kernel: Any, stride: Any, padding: Any, dilation: Any, fill: Any) -> Tensor:
    return _windows(_bordered(x, _each(padding, rank), fill), _each(kernel, rank), _each(stride or kernel, rank),
                    _each(dilation, rank))


class _WithoutIndices:
    def __init__(self, values: Tensor) -> None:
        self.values = values

    def __getitem__(self, output: int) -> Tensor:
        if output:
            raise UnknownStep("the indices of a pool")
        return self.values


def max_pool(rank: int, x: Tensor, kernel: Any, stride: Any = (), padding: Any = 0, dilation: Any = 1,
             ceil_mode: bool = False) -> _WithoutIndices:
    if ceil_mode:
        raise UnknownStep("a pool with ceil_mode")
    return _WithoutIndices(steps.max(_pooled(rank, x, kernel, stride, padding, dilation, -math.inf), -rank - 1))


def average_pool(rank: int, x: Tensor, kernel: Any, stride: Any = (), padding: Any = 0, ceil_mode: bool = False,
                 count_include_pad: bool = True, divisor: int | None = None) -> Any:
    if ceil_mode:
        raise UnknownStep("a pool with ceil_mode")
    windows = _pooled(rank, x, kernel, stride, padding, 1, 0)
    if divisor is None and count_include_pad:
        return steps.mean(windows, -rank - 1)
    inside = _pooled(rank, broadcast_to(1, x.shape[-rank:]), kernel, stride, padding, 1, 0)
    return steps.sum(windows, -rank - 1) / (divisor or steps.sum(inside, -rank - 1))
