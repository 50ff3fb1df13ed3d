"""Turns recorded ATen calls into steps."""

from __future__ import annotations

import inspect
from typing import Any, Callable, Mapping, Sequence

import torch

from .. import dtypes
from ..errors import TraceError, UnknownStep, placed
from ..symbolic import Tensor, as_tensor, held
from ..tracing import Function
from .aten import ATEN, cast
from .complex_steps import COMPLEX, Complex, from_pairs, with_complex
from .recording import Call, Recording, Value, record

# Keywords that do not bear on a value.
IGNORED = ("device", "layout", "pin_memory", "memory_format", "non_blocking", "requires_grad", "implicit")


def _held(tensor: Any, label: str | None = None) -> Any:
    if tensor.is_complex():
        return from_pairs(_held(torch.view_as_real(tensor.detach().resolve_conj()), label))
    return held(tensor.detach(), label)


def _step(call: Call, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    if call.name in COMPLEX:
        return COMPLEX[call.name](*arguments)
    if call.name == "getitem":
        return arguments[0][arguments[1]]
    if any(isinstance(argument, (Complex, complex)) for argument in arguments):
        return with_complex(call.name, arguments, keywords)
    if call.name not in ATEN:
        raise UnknownStep(f"torch's {call.origin.decomposed or call.name}")
    try:
        inspect.signature(ATEN[call.name]).bind(*arguments, **keywords)
    except TypeError:
        raise UnknownStep(f"torch's {call.origin.decomposed or call.name} with these arguments") from None
    result = ATEN[call.name](*arguments, **keywords)
    # A decomposition widens its operands and narrows its result. Those casts are not the user's.
    is_cast = ATEN[call.name] is cast and result.op == "astype" and result is not arguments[0]
    if is_cast and call.origin.decomposed and all(dtypes.is_float(each.kind) for each in (result, *result.args)):
        return result.args[0]
    return result


def convert(recording: Recording, inputs: Sequence[Any], labels: Mapping[int, str] = {}) -> list[Tensor]:
    """The recorded results, given a symbolic tensor for each input. `labels` name held tensors, by their ids."""
    values = list(inputs)
    constants: dict[int, Any] = {}

    def resolved(value: Any) -> Any:
        if isinstance(value, list):
            return [resolved(each) for each in value]
        if isinstance(value, torch.Tensor):
            return constants.setdefault(id(value), _held(value, labels.get(id(value))))
        return values[value.number] if isinstance(value, Value) else value

    for call in recording.calls:
        with placed(call.origin.place):
            keywords = {key: resolved(value) for key, value in call.keywords.items() if key not in IGNORED}
            values.append(_step(call, resolved(call.arguments), keywords))
    results = resolved(recording.results)
    if any(isinstance(result, Complex) for result in results):
        raise TraceError("a complex result cannot be judged; return torch.view_as_real of it")
    return [as_tensor(result) for result in results]


def trace_tensors(function: Function, call: Callable[[list[Any]], Any],
                  given: Sequence[tuple[Any, str]]) -> list[Tensor]:
    """The results of `call`, in which the `given` arrays are constants with their labels."""
    tensors = [array if isinstance(array, torch.Tensor) else torch.tensor(array) for array, _ in given]
    recording = record(function, call, tensors)
    state = function.state_dict(keep_vars=True) if isinstance(function, torch.nn.Module) else {}
    return convert(recording, [_held(tensor, label) for tensor, (_, label) in zip(tensors, given)],
                   {id(tensor): name.replace(".", "_") for name, tensor in state.items()})
