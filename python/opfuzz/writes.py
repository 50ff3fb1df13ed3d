"""NumPy's writes: `x[i] = v`, `x += v` and `out=x`. Each makes the written tensor stand for a new step."""

from __future__ import annotations

from typing import Any

from . import compositions, dtypes, moves, steps
from .errors import TraceError, UnknownStep
from .extents import same
from .symbolic import Tensor, as_tensor


def _fitted(x: Tensor, value: Any) -> Tensor:
    """A write keeps the dtype. Only the user's own narrow dtypes round, since kernels work in float32."""
    tensor = as_tensor(value)
    is_kept = tensor.kind == x.kind or x.kind in ("float32", "float64", dtypes.CALL, dtypes.NUMBER)
    return tensor if is_kept else steps.astype(tensor, x.kind)


def overwrite(x: Tensor, value: Any) -> Tensor:
    return x.become(moves.broadcast_to(_fitted(x, value), x.shape))


def _put(x: Tensor, parts: list[Any], axis: int, value: Tensor) -> Tensor:
    """`x` with `value` at the parts of an index from `axis` on. `value` has every axis of `x`."""
    if axis == x.ndim:
        return value
    part = parts[axis]
    inner = moves.sliced(x, axis, part) if isinstance(part, slice) else moves.selected(x, axis, moves.as_size(part))
    if inner is x:
        return _put(x, parts, axis + 1, value)
    if inner.members["step"] < 0:
        raise UnknownStep("a write into a reversed slice")
    return compositions.scattered(x, _put(inner, parts, axis + 1, value), axis, inner.members["start"],
                                  inner.members["step"])


def assign(x: Tensor, key: Any, value: Any) -> None:
    if isinstance(value, Tensor):
        x.accept_write_of(value)  # x[i] += v writes into a view, and then stores that
    value = _fitted(x, value)
    if getattr(key, "shape", ()) and as_tensor(key).kind == "bool":
        mask = as_tensor(key)
        if not same(value.size, 1):
            raise TraceError("a write through a mask can be traced only for a single value; use where")
        x.become(steps.where(moves.reshape(mask, mask.shape + (1,) * (x.ndim - mask.ndim)), value, x))
        return
    parts = [part for part in moves.index_parts(x, key) if part is not None]
    shape = [moves.sliced(x, axis, part).shape[axis] if isinstance(part, slice) else 1
             for axis, part in enumerate(parts)]
    x.become(_put(x, parts, 0, moves.reshape(moves.broadcast_to(value, moves.index(x, key).shape), shape)))
