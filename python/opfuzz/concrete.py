"""Traces a reference for the very arrays that it is given, so that nothing has to be declared."""

from __future__ import annotations

import contextlib
import itertools
import math
from typing import Any, Callable, Iterator, Mapping, NamedTuple, Sequence

from . import arrays, dtypes, graph, tracing
from .batch import MixesCells, one_cell
from .definition import is_identifier, signature_of
from .symbolic import Tensor, held
from .tracing import Function

MOST_SUBSETS = 32


class Formula(NamedTuple):
    """Results whose parameters are the arrays in `inputs`."""

    results: list[Tensor]
    inputs: dict[str, Any]


def _mapped(value: Any, name: str, change: Callable[[Any, str], Any]) -> Any:
    """Changes each array, also inside tuples, lists and dicts."""
    if isinstance(value, dict):
        return {key: _mapped(each, f"{name}_{key}", change) for key, each in value.items()}
    if type(value) in (tuple, list):
        return type(value)(_mapped(each, f"{name}{at}", change) for at, each in enumerate(value))
    return change(value, name) if arrays.is_array(value) else value


def _positional_names(function: Function, count: int) -> list[str]:
    names = list(signature_of(function, ()).parameters)
    return names[:count] + [f"x{at}" for at in range(len(names), count)]


def trace(function: Function, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Formula:
    """Every array is a constant at first, be it an argument or a weight that the function holds."""
    names = _positional_names(function, len(arguments))

    def changed(change: Callable[[Any, str], Any]) -> tuple[list[Any], dict[str, Any]]:
        return ([_mapped(value, name, change) for name, value in zip(names, arguments)],
                {name: _mapped(value, name, change) for name, value in keywords.items()})

    given: list[tuple[Any, str]] = []
    changed(lambda array, name: given.append((array, name)))

    def own() -> list[Tensor]:
        return tracing.trace(function, lambda: changed(held))

    def torch() -> list[Tensor]:
        from .from_torch.conversion import trace_tensors

        def call(tensors: list[Any]) -> Any:
            remaining = iter(tensors)
            positional, named = changed(lambda *_: next(remaining))
            return function(*positional, **named)

        return trace_tensors(function, call, given)

    library = tracing.library_used(function)
    has_torch = any(arrays.is_torch(array) for array, _ in given)
    return _with_inputs(tracing.with_either_tracer(own, torch, library != "opfuzz" and (
        has_torch or library == "torch")))


def _with_inputs(results: list[Tensor]) -> Formula:
    """Makes the largest arrays the formula's inputs. Any others stay constants."""
    steps = graph.in_order(results)
    leaves = [step for step in steps if arrays.is_array(step.members.get("array")) and step.size]
    largest = {id(step) for step in sorted(leaves, key=lambda step: -int(step.size))[:graph.MAX_INPUTS]}
    inputs: dict[str, Any] = {}
    rebuilt: dict[int, Tensor] = {}
    for step in steps:
        if id(step) not in largest:
            rebuilt[id(step)] = step.rebuilt([rebuilt[id(arg)] for arg in step.args], step.shape)
            continue
        label = step.members["label"]
        stem = label[:40] if is_identifier(label) else "held"
        name = next(each for each in itertools.chain([stem], (f"{stem}{n}" for n in itertools.count(1)))
                    if each not in inputs)
        inputs[name] = step.members["array"]
        parameter = Tensor("parameter", (), step.shape, step.kind, step.place, name=name)
        # A kernel works in float32, and so may round what it is given.
        rebuilt[id(step)] = parameter if step.kind != "float64" else Tensor(
            "astype", [parameter], step.shape, "float32", step.place, dtype="float32")
    return Formula([rebuilt[id(result.fixed())] for result in results], inputs)


def _batches(formula: Formula) -> Iterator[tuple[tuple[int, ...], Sequence[str]]]:
    """Guesses at the batch axes and the inputs that have them, from the smallest cell."""
    shape = formula.results[0].shape
    for rank in range(len(shape), 0, -1):
        batch = shape[:rank]
        if batch[-1] > 1 and math.prod(batch):
            # A weight may have the batch's extents by chance.
            fitting = [name for name, array in formula.inputs.items() if tuple(array.shape[:rank]) == batch]
            subsets = (each for count in range(len(fitting), 0, -1) for each in itertools.combinations(fitting, count))
            yield from ((batch, names) for names in itertools.islice(subsets, MOST_SUBSETS))


def in_cells(formula: Formula) -> tuple[list[Tensor], list[graph.Json]]:
    """The results for the smallest cell that works, and the graph's parameters. Small cells are judged in little
    memory, and explained quickly."""
    batch: tuple[int, ...] = ()
    batched: Sequence[str] = ()
    results = formula.results
    for guess in _batches(formula):
        with contextlib.suppress(MixesCells):
            results = one_cell(formula.results, *guess)
            batch, batched = guess
            break
    kinds = {name: dtypes.name_of(array.dtype) for name, array in formula.inputs.items()}
    return results, [{"name": name, "kind": "tensor", "batch": name in batched,
                      "core": list(array.shape[len(batch) * (name in batched):]),
                      **({} if kinds[name] == call_dtype_of(formula) else {"dtypes": [kinds[name]]})}
                     for name, array in formula.inputs.items()]


def call_dtype_of(formula: Formula) -> str:
    """The narrowest float dtype among the inputs, to which `accuracy="storage"` rounds."""
    kinds = {dtypes.name_of(array.dtype) for array in formula.inputs.values()}
    return next((kind for kind in ("bfloat16", "float16") if kind in kinds), "float32")
