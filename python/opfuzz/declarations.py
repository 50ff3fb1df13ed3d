"""What a definition says about each of its parameters."""

from __future__ import annotations

import inspect
import numbers
import re
from dataclasses import dataclass
from typing import Any, Sequence, Union

from . import dtypes
from .errors import TraceError
from .extents import Shape, Size, named, to_json
from .graph import MAX_RANK, Json

FLOAT32_MAX = 3.4028234663852886e38
NO_DEFAULT = inspect.Parameter.empty


def _range(low: Any, high: Any) -> tuple[float, float]:
    if not all(isinstance(end, numbers.Real) for end in (low, high)) or not low <= high:
        raise TraceError(f"a range is two numbers, the lower first, and not ({low!r}, {high!r})")
    low, high = (int(end) if isinstance(end, numbers.Integral) else min(max(float(end), -FLOAT32_MAX), FLOAT32_MAX)
                 for end in (low, high))
    return low, high


def _extent(word: str, text: str) -> Size:
    match = re.fullmatch(r"([1-9]\d{0,17})|(?:([1-9]\d{0,17})\*)?([A-Za-z_]\w*)", word, re.ASCII)
    if not match:
        raise TraceError(f'"{word}" in the shape "{text}" is not a name, a number from 1 or a multiple such as 2*n'
                         + ("; ... may only come first" if word == "..." else ""))
    size: Size = int(match[1]) if match[1] else int(match[2] or 1) * named(match[3])
    return size


@dataclass(frozen=True, eq=False)
class TensorDeclaration:
    batch: bool
    core: Shape
    dtypes: tuple[str, ...] = ()
    range: tuple[float, float] | None = None

    @property
    def kind(self) -> str:
        """The dtype that the tensor has while it is traced."""
        return self.dtypes[0] if self.dtypes else dtypes.CALL

    def to_json(self, name: str, default: Any) -> Json:
        optional = {"dtypes": list(self.dtypes), "range": list(self.range or ())}
        return {"name": name, "kind": "tensor", "batch": self.batch, "core": [to_json(size) for size in self.core],
                **{key: value for key, value in optional.items() if value}}


@dataclass(frozen=True)
class RealDeclaration:
    low: float
    high: float

    def to_json(self, name: str, default: Any) -> Json:
        if default is NO_DEFAULT or default is None:
            default = min(max(1.0, self.low), self.high)
        if not isinstance(default, numbers.Real) or not self.low <= float(default) <= self.high:
            raise TraceError(f"the default of {name}, {default!r}, is outside its range of {self.low} to {self.high}")
        return {"name": name, "kind": "real", "range": [float(self.low), float(self.high)], "default": float(default)}


@dataclass(frozen=True)
class ChoiceDeclaration:
    choices: tuple[Any, ...]

    def to_json(self, name: str, default: Any) -> Json:
        default = self.choices[0] if default is NO_DEFAULT else default
        if default not in self.choices:
            raise TraceError(f"the default of {name}, {default!r}, is not among its choices")
        return {"name": name, "kind": "choice", "choices": list(self.choices),
                "default": self.choices[self.choices.index(default)]}


@dataclass(frozen=True)
class AxisDeclaration:
    def to_json(self, name: str, default: Any) -> Json:
        return {"name": name, "kind": "axis", "default": default if isinstance(default, int) else -1}


Declaration = Union[TensorDeclaration, RealDeclaration, ChoiceDeclaration, AxisDeclaration]


def tensor(shape: str, dtype: Any = None, range: Sequence[float] | None = None) -> TensorDeclaration:
    """A tensor with one or several dtypes of its own, or with a domain."""
    if not isinstance(shape, str):
        raise TraceError(f'a shape is a string such as "... n", and not {shape!r}')
    words = re.sub(r"\s*\*\s*", "*", shape).split()
    batch = words[:1] == ["..."]
    core = tuple(_extent(word, shape) for word in words[batch:])
    if len(core) > MAX_RANK:
        raise TraceError(f'the shape "{shape}" has more than {MAX_RANK} axes, which is the limit')
    given = dtype if isinstance(dtype, (tuple, list)) else [] if dtype is None else [dtype]
    if range is not None and len(range) != 2:
        raise TraceError(f"a range is two numbers, and not {range!r}")
    return TensorDeclaration(batch, core, tuple(map(dtypes.name_of, given)), _range(*range) if range else None)


def real(low: float, high: float) -> RealDeclaration:
    """A float32 attribute, searched from `low` to `high`."""
    return RealDeclaration(*_range(low, high))


def choice(*choices: bool | int | str) -> ChoiceDeclaration:
    """An attribute with these values. The function is traced once for each, so it may branch on it."""
    if {type(each) for each in choices} not in ({bool}, {int}, {str}) or len(set(choices)) < len(choices):
        raise TraceError(f"choices must differ, and be all bools, all integers or all strings, and not {choices!r}")
    return ChoiceDeclaration(choices)


def axis() -> AxisDeclaration:
    """An attribute that says which axis plays the named extent. The function itself is traced with -1."""
    return AxisDeclaration()
