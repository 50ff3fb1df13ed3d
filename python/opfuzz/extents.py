"""Extents that are known only by name, as polynomials, so that equal ones are recognised however they were written."""

from __future__ import annotations

import functools
import math
from typing import Any, Iterable, Mapping, NoReturn, Union

from .errors import TraceError

# A factor is a name, or (operation, left, right) for what a polynomial cannot say: // % min max.
Factor = Any
Terms = dict[tuple[Factor, ...], int]
Size = Union[int, "Extent"]
Shape = tuple[Size, ...]

BATCH_NAME = "..."


class Extent:
    """An integer that depends on named extents. An entry of `.shape` is one of these, or an int."""

    def __init__(self, terms: Terms) -> None:
        self.terms = dict(sorted(terms.items(), key=repr))

    def __repr__(self) -> str:
        def term(factors: tuple[Factor, ...], count: int) -> str:
            return "*".join([str(count)] * (count != 1 or not factors) + [_factor_text(each) for each in factors])
        return " + ".join(term(*each) for each in self.terms.items()).replace("+ -1*", "- ").replace("+ -", "- ")

    def __hash__(self) -> int:
        return hash(repr(self))

    def _scalar(self) -> Any:
        from .symbolic import as_tensor
        return as_tensor(self)

    def __add__(self, other: Any) -> Any:
        if not is_size(other):
            return self._scalar() + other
        return _collect([*self.terms.items(), *_terms(other).items()])

    def __mul__(self, other: Any) -> Any:
        if not is_size(other):
            return self._scalar() * other
        return _collect((tuple(sorted(mine + theirs, key=repr)), a * b)
                        for mine, a in self.terms.items() for theirs, b in _terms(other).items())

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other if is_size(other) else self._scalar() - other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __floordiv__(self, other: Size) -> Size:
        return floor_divide(self, other)

    def __rfloordiv__(self, other: Size) -> Size:
        return floor_divide(other, self)

    def __mod__(self, other: Size) -> Size:
        return 0 if exact_quotient(self, other) is not None else _opaque("%", self, other)

    def __truediv__(self, other: Any) -> Any:
        return self._scalar() / other

    def __rtruediv__(self, other: Any) -> Any:
        return other / self._scalar()

    def __pow__(self, other: Any) -> Any:
        return product([self] * other) if isinstance(other, int) and 0 <= other <= 8 else self._scalar() ** other

    def __rpow__(self, other: Any) -> Any:
        return other ** self._scalar()

    def _refuse(self, use: str) -> NoReturn:
        raise TraceError(f"{use} the extent {self}, which differs from call to call; declare it as a number to fix it")

    def _at_least(self, other: Any, margin: int, sign: int) -> Any:
        if not is_size(other):
            return NotImplemented
        difference = sign * (self - other) - margin
        if lowest(difference) < 0 and lowest(-difference) <= 0:
            self._refuse("a branch on")
        return lowest(difference) >= 0

    def __ge__(self, other: Any) -> Any:
        return self._at_least(other, 0, 1)

    def __gt__(self, other: Any) -> Any:
        return self._at_least(other, 1, 1)

    def __le__(self, other: Any) -> Any:
        return self._at_least(other, 0, -1)

    def __lt__(self, other: Any) -> Any:
        return self._at_least(other, 1, -1)

    def __eq__(self, other: Any) -> Any:
        if not is_size(other):
            return NotImplemented
        if not same(self, other) and lowest(self - other) <= 0 and lowest(other - self) <= 0:
            self._refuse("a branch on")
        return same(self, other)

    def __bool__(self) -> bool:
        return not self == 0

    def __index__(self) -> int:
        self._refuse("a Python number is made of")

    def __array_ufunc__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._scalar().__array_ufunc__(*arguments, **keywords)


def is_size(value: Any) -> bool:
    return isinstance(value, (int, Extent))


def named(name: str) -> Extent:
    return Extent({(name,): 1})


def _terms(size: Size) -> Terms:
    return size.terms if isinstance(size, Extent) else {(): size}


def _collect(terms: Iterable[tuple[tuple[Factor, ...], int]]) -> Size:
    total: dict[str, tuple[tuple[Factor, ...], int]] = {}
    for factors, count in terms:
        total[repr(factors)] = (factors, total.get(repr(factors), ((), 0))[1] + count)
    kept = {factors: count for factors, count in total.values() if count}
    return Extent(kept) if any(kept) else kept.get((), 0)


def _opaque(operation: str, left: Size, right: Size) -> Extent:
    if not is_size(left) or not is_size(right):
        raise TraceError(f"{operation} takes only integers and extents")
    return Extent({((operation, left, right),): 1})


def _factor_text(factor: Factor) -> str:
    if isinstance(factor, str):
        return factor
    operation, left, right = factor
    if operation in ("min", "max"):
        return f"{operation}({left}, {right})"
    return "(" + f" {operation} ".join(f"({size})" if set(" *") & set(repr(size)) else repr(size)
                                       for size in (left, right)) + ")"


def same(left: Size | Shape, right: Size | Shape) -> bool:
    """Whether two sizes, or two shapes, are equal in every call."""
    return repr(left) == repr(right)


def product(sizes: Iterable[Size]) -> Size:
    return functools.reduce(lambda left, right: left * right, sizes, 1)


def exact_quotient(size: Size, divisor: Size) -> Size | None:
    """`size / divisor`, if that is whole in every call."""
    if same(divisor, 0) or not is_size(divisor):
        return None
    (divisor_factors, divisor_count), *others = _terms(divisor).items()
    quotient = []
    for factors, count in _terms(size).items():
        left = {index: factor for index, factor in enumerate(factors)}
        for wanted in divisor_factors:
            left.pop(next((index for index in left if repr(left[index]) == repr(wanted)), -1), None)
        if len(left) == len(factors) - len(divisor_factors):
            quotient.append((tuple(left.values()), count // divisor_count))
    candidate = _collect(quotient)
    return candidate if same(candidate * divisor, size) else None


def floor_divide(size: Size, divisor: Size) -> Size:
    if isinstance(size, int) and isinstance(divisor, int):
        return size // divisor
    remainder = _terms(size).get((), 0) if isinstance(divisor, int) and divisor else 0
    quotient = exact_quotient(size - remainder, divisor)
    if quotient is None:
        return _opaque("//", size, divisor)
    return quotient + remainder // divisor if remainder else quotient


def lowest(size: Size) -> float:
    """A bound that the size never falls below."""
    total: float = 0
    for factors, count in _terms(size).items():
        if count < 0 and factors:
            limits = _upper_limits(factors[0]) if len(factors) == 1 else []
            rest = size - count * Extent({factors: 1})
            return max([lowest(rest + count * limit) for limit in limits], default=-math.inf)
        bounds = [_lowest_factor(factor) for factor in factors]
        total += count * math.prod(bounds) if min(bounds, default=0) >= 0 else -math.inf
    return total


def _upper_limits(factor: Factor) -> list[Size]:
    if isinstance(factor, str):
        return []
    operation, left, right = factor
    if operation == "min":
        return [left, right]
    return [left] if operation != "max" and lowest(left) >= 0 and lowest(right) > 0 else []


def _lowest_factor(factor: Factor) -> float:
    if isinstance(factor, str):
        return 1
    operation, left, right = factor
    if operation in ("min", "max"):
        return (min if operation == "min" else max)(lowest(left), lowest(right))
    if lowest(left) < 0 or lowest(right) <= 0:
        return -math.inf
    return lowest(left) // right if operation == "//" and isinstance(right, int) else 0


def smaller(left: Size, right: Size) -> Size:
    return left if lowest(right - left) >= 0 else right if lowest(left - right) >= 0 else _opaque("min", left, right)


def larger(left: Size, right: Size) -> Size:
    return right if lowest(right - left) >= 0 else left if lowest(left - right) >= 0 else _opaque("max", left, right)


def to_json(size: Size) -> Any:
    def joined(operation: str, parts: list[Any]) -> Any:
        return functools.reduce(lambda left, right: [operation, left, right], parts)

    def factor_json(factor: Factor) -> Any:
        return factor if isinstance(factor, str) else [factor[0], to_json(factor[1]), to_json(factor[2])]

    return joined("+", [joined("*", [count] * (count != 1 or not factors) + [factor_json(each) for each in factors])
                        for factors, count in _terms(size).items()])


def names_in(size: Size) -> set[str]:
    """The names in a polynomial."""
    return {name for factors in _terms(size) for name in factors}


def value_at(size: Size, values: Mapping[str, int]) -> int:
    """The value of a polynomial in named extents."""
    return sum(count * math.prod(values[name] for name in factors) for factors, count in _terms(size).items())


def has_batch(value: Any) -> bool:
    """Whether a size, or any size in a shape, depends on the batch axes."""
    return BATCH_NAME in repr(value)


def shape_text(shape: Shape) -> str:
    return f"[{', '.join(map(repr, shape))}]"
