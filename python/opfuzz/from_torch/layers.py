"""Norms whose decompositions give just one of the two usual forms, or none. The arguments are ATen's."""

from __future__ import annotations

from typing import Any

from .. import steps
from ..moves import reshape
from ..symbolic import Tensor


def _normalised(x: Tensor, centre: Tensor, inverse: Tensor, weight: Any, bias: Any, by_channel: Any) -> Tensor:
    """Kernels often fold the statistics into one scale and one shift for each channel."""
    scale = inverse if weight is None else inverse * reshape(weight, by_channel)
    shift = 0 if bias is None else reshape(bias, by_channel)
    return steps.either((x - centre) * scale + shift, x * scale + (shift - centre * scale))


def batch_norm(x: Tensor, weight: Any, bias: Any, mean: Any, var: Any, training: bool, momentum: Any,
               eps: Any) -> tuple[Tensor, ...]:
    others = [axis for axis in range(-x.ndim, 0) if axis != 1 - x.ndim]
    if training:
        mean, var = steps.mean(x, others), steps.var(x, others)
    inverse = steps.rsqrt(var + eps)
    by_channel = (-1,) + (1,) * (x.ndim - 2)
    return (_normalised(x, reshape(mean, by_channel), reshape(inverse, by_channel), weight, bias, by_channel),
            mean, inverse)


def group_norm(x: Tensor, weight: Any, bias: Any, samples: Any, channels: Any, positions: Any, groups: Any,
               eps: Any) -> tuple[Tensor, ...]:
    grouped = reshape(x, (samples, groups, -1, positions))
    mean = steps.mean(grouped, (-2, -1), keepdims=True)
    inverse = steps.rsqrt(steps.var(grouped, (-2, -1), keepdims=True) + eps)
    return (reshape(_normalised(grouped, mean, inverse, weight, bias, (groups, -1, 1)), x.shape),
            reshape(mean, (samples, groups)), reshape(inverse, (samples, groups)))
