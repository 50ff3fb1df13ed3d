"""Traces a torch function for extents and real attributes that vary.

torch's own symbolic shapes fix an extent as soon as Python reads it, as `math.sqrt(n)` does, and older releases lack
them. So the function is recorded for several samples, and each number that differs between the recordings is matched
to an expression. Two samples fit it, and the others must confirm it.
"""

from __future__ import annotations

import itertools
import math
import re
import sys
from typing import Any, Iterator, Sequence

import torch

from .. import dtypes, steps
from ..batch import MixesCells, one_cell
from ..declarations import RealDeclaration
from ..definition import Operator
from ..errors import LIBRARIES, TraceError, placed
from ..extents import BATCH_NAME, named, names_in, product, value_at
from ..graph import Json
from ..symbolic import Tensor, as_tensor
from ..tracing import definition_place
from .conversion import convert
from .recording import HAS_FAKE_TENSORS, Call, Recording, record

Sample = dict[str, Any]  # a value for each named extent and real attribute

BATCH_RANKS = (2, 1, 3)  # tried in turn, for functions that unpack x.shape
REAL_SHARES = (0.37, 0.93, 0.04, 0.61)  # where in its range a real attribute lies, in each sample
POWERS = (1, -1, 0.5, -0.5, 2, -2, 0.25, -0.25)


class _Real(float):
    """A sample of a real attribute, which the user's code may not branch on."""

    def _compare(self, other: Any, name: str) -> Any:
        if str(sys._getframe(2).f_globals.get("__name__")).partition(".")[0] not in LIBRARIES:
            raise TraceError("a branch on a real attribute cannot be traced; use torch.where, or of.choice")
        return getattr(float, name)(self, other)


for _name in ("__lt__", "__le__", "__gt__", "__ge__", "__eq__", "__ne__"):
    setattr(_Real, _name, lambda self, other, name=_name: self._compare(other, name))


def _primes(start: int) -> Iterator[int]:
    return (each for each in itertools.count(start) if all(each % factor for factor in range(2, math.isqrt(each) + 1)))


def _samples(names: Sequence[str], reals: dict[str, RealDeclaration]) -> list[Sample]:
    """Every extent grows from each sample to the next."""
    starts = [3, 5, 7, 11]
    if HAS_FAKE_TENSORS:  # they cost nothing, and a large sample shows a branch on an extent
        starts[-1] = max(min(70_000, 2 ** (40 // max(len(names), 1))), 11)
    return [{**dict(zip(names, _primes(start))),
             **{name: real.low + (real.high - real.low) * share ** (1 + at / 7)
                for at, (name, real) in enumerate(reals.items())}} for start, share in zip(starts, REAL_SHARES)]


def _line(xs: Sequence[float], ys: Sequence[float]) -> tuple[float, float] | None:
    """The slope and the offset of a line through all the points."""
    if xs[0] == xs[1] or not xs[0]:
        return None
    slope = (ys[1] - ys[0]) / (xs[1] - xs[0])
    for line in ((ys[0] / xs[0], 0.0), (slope, ys[0] - slope * xs[0])):
        if all(math.isclose(line[0] * x + line[1], y, rel_tol=1e-11) for x, y in zip(xs, ys)):
            return float(f"{line[0]:.13g}"), float(f"{line[1]:.13g}")
    return None


class _Matcher:
    def __init__(self, samples: list[Sample], symbols: dict[str, Any], call_dtype: Any) -> None:
        self.samples, self.symbols, self.call_dtype = samples, symbols, call_dtype
        extents = [each for each in symbols.values() if not isinstance(each, Tensor)]
        self.sizes = [product(factors) for count in range(len(extents))
                      for factors in itertools.combinations(extents, count + 1)]
        self.sizes += [a * a for a in extents] + [a + b for a, b in itertools.combinations(extents, 2)]
        self.sizes += [a - b for a, b in itertools.combinations(extents, 2)]

    def size(self, values: list[Any]) -> Any:
        for size in self.sizes:
            xs = [value_at(size, sample) for sample in self.samples]
            slope = (values[-1] - values[0]) // (xs[-1] - xs[0] or 1)
            if len({value - slope * x for value, x in zip(values, xs)}) == 1:
                return size * int(slope) + int(values[0] - slope * xs[0])
        return None

    def real(self, values: list[Any]) -> Any:
        variables = [(symbol, [sample[name] for sample in self.samples]) for name, symbol in self.symbols.items()]
        variables += [(symbol - 1, [x - 1 for x in xs]) for symbol, xs in variables if not isinstance(symbol, Tensor)]
        powers = [(symbol, power, [x ** power for x in xs]) for symbol, xs in variables for power in POWERS
                  if power == 1 or min(xs) > 0 or power % 1 == 0 and all(xs)]
        for factors in itertools.chain(zip(powers), itertools.combinations(powers, 2)):
            line = _line([math.prod(xs) for xs in zip(*(factor[2] for factor in factors))], values)
            if line:
                terms = [as_tensor(base) if power == 1 else steps.power(base, power) for base, power, _ in factors]
                result = math.prod(terms[1:] + [line[0]] * (line[0] != 1), start=terms[0])
                return result + line[1] if line[1] else result
        return None

    def merged(self, values: list[Any]) -> Any:
        """One argument that stands for these, one from each recording."""
        first = values[0]
        if isinstance(first, list) and all(isinstance(each, list) and len(each) == len(first) for each in values):
            return [self.merged(list(column)) for column in zip(*values)]
        if isinstance(first, torch.Tensor):
            if len({repr(each.tolist()) for each in values}) == 1:
                return first
            if first.ndim == 0:
                return as_tensor(self.merged([each.item() for each in values]))
        elif len(set(map(repr, values))) == 1:
            return dtypes.CALL if first is self.call_dtype else first
        elif all(isinstance(each, (int, float)) for each in values):
            match = self.size(values) if all(isinstance(each, int) for each in values) else None
            match = self.real(values) if match is None and isinstance(first, float) else match
            if match is not None:
                return match
        raise TraceError(f"an argument varies with {', '.join(self.named_variables())} in a way that opfuzz cannot "
                         'follow; declare an extent that must divide as "2*n", or fix it as a number')

    def named_variables(self) -> list[str]:
        return [name for name in self.symbols if not name.startswith(BATCH_NAME)] or ["the batch"]

    def recording(self, recordings: list[Recording], operator: Operator) -> Recording:
        calls = []
        for same_calls in itertools.zip_longest(*(each.calls for each in recordings)):
            first = next(call for call in same_calls if call)
            with placed(first.origin.place or definition_place(operator.function)):
                if not all(call and (call.name, list(call.keywords)) == (first.name, list(first.keywords))
                           for call in same_calls):
                    raise TraceError(f"the steps differ with {', '.join(self.named_variables())}: a branch or a loop "
                                     "on an extent cannot be traced, unless the extent is declared as a number")
                keywords = {key: self.merged([call.keywords[key] for call in same_calls]) for key in first.keywords}
                calls.append(Call(first.name, self.merged([call.arguments for call in same_calls]), keywords,
                                  first.origin))
        with placed(definition_place(operator.function)):
            return Recording(calls, self.merged([each.results for each in recordings]))


def _record(operator: Operator, when: Json, symbols: dict[str, Tensor], sample: Sample, call_dtype: Any) -> Recording:
    names = list(operator.tensors)
    # One element stands for all while the tensors are fake, and its strides are then made dense.
    inputs = [torch.zeros((), dtype=call_dtype if each.kind == dtypes.CALL else getattr(torch, each.kind))
              .expand([value_at(size, sample) for size in each.shape]) for each in map(symbols.__getitem__, names)]
    reals = {name: _Real(sample[name]) for name in symbols if name not in names}

    def call(tensors: list[Any]) -> Any:
        dense = [each.clone(memory_format=torch.contiguous_format) for each in tensors]
        bound = operator.bind({**dict(zip(names, dense)), **reals, **when})
        return operator.function(*bound.args, **bound.kwargs)

    try:
        return record(operator.function, call, inputs)
    except TraceError as problem:
        if re.search("size|shape|dimension", problem.cause) and problem.__cause__:
            shapes = ", ".join(f"{name} {list(each.shape)}" for name, each in zip(names, inputs))
            problem.cause = f"extents disagree when traced with {shapes}: {problem.cause}"
        raise


def _leaves(recording: Recording, kind: type) -> dict[Any, Call]:
    return {value: call for call in recording.calls for value in (*call.arguments, *call.keywords.values())
            if isinstance(value, kind)}


def _traced(operator: Operator, when: Json, batch_rank: int) -> list[Tensor]:
    batch = tuple(named(f"{BATCH_NAME}{axis}") for axis in range(batch_rank))
    symbols = operator.symbols(batch)
    names = sorted(set().union(*(names_in(size) for each in symbols.values() for size in each.shape)))
    reals = {name: each for name, each in operator.declared.items() if isinstance(each, RealDeclaration)}
    samples = _samples(names, reals)
    # A cast to the call's dtype shows only if that is a 16-bit one which the function does not name.
    plain = _record(operator, when, symbols, samples[0], torch.float32)
    free = [dtype for dtype in (torch.bfloat16, torch.float16) if dtype not in _leaves(plain, torch.dtype)]
    if not free:
        raise TraceError("casts to both float16 and bfloat16 cannot be traced", definition_place(operator.function))
    recordings = [_record(operator, when, symbols, sample, free[0]) for sample in samples]
    limits = torch.finfo(free[0])
    for value, call in _leaves(recordings[0], float).items():
        if value == limits.eps and value not in _leaves(plain, float):
            raise TraceError("an epsilon that depends on the dtype cannot be traced; pass a number", call.origin.place)
    variables = {name: symbols[name] if name in reals else named(name) for name in [*names, *reals]}
    recording = _Matcher(samples, variables, free[0]).recording(recordings, operator)
    return one_cell(convert(recording, [symbols[name] for name in operator.tensors]), batch, operator.batched)


def trace_declared(operator: Operator, when: Json) -> list[Tensor]:
    """The results for one cell and one combination of choices."""
    problems = []
    for rank in BATCH_RANKS if operator.batched else (0,):
        try:
            return _traced(operator, when, rank)
        except MixesCells:
            raise
        except TraceError as problem:
            problems.append(problem)
    raise problems[0]
