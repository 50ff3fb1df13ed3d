"""Enough of complex tensors for rotary embeddings."""

from __future__ import annotations

from typing import Any, NamedTuple

from .. import moves, steps
from ..errors import UnknownStep
from ..symbolic import Tensor
from .aten import ATEN, MOVES


class Complex(NamedTuple):
    re: Any
    im: Any


def from_pairs(x: Tensor) -> Complex:
    return Complex(x[..., 0], x[..., 1])


def _parts(value: Any) -> Complex:
    return value if isinstance(value, Complex) else Complex(value.real, value.imag)


def _product(a: Any, b: Any) -> Complex:
    if isinstance(a, (Tensor, float, int)):
        a, b = b, a
    a = _parts(a)
    if isinstance(b, (Tensor, float, int)):
        return Complex(a.re * b, a.im * b)
    b = _parts(b)
    return Complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)


COMPLEX: dict[str, Any] = {
    "view_as_complex": from_pairs,
    "view_as_real": lambda z: moves.stack(z, -1),
    "complex": Complex,
    "polar": lambda size, angle: Complex(size * steps.cos(angle), size * steps.sin(angle)),
    "_conj": lambda z: Complex(z.re, -z.im),
}


def with_complex(name: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    if name == "mul":
        return _product(*arguments)
    if name not in (*MOVES, "_to_copy", "index"):
        raise UnknownStep(f"torch's {name} of complex numbers")
    keywords.pop("dtype", None)
    return Complex(*(ATEN[name](part, *arguments[1:], **keywords) for part in arguments[0]))
