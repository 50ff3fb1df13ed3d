"""`of.operator`: a function and the declarations of its parameters."""

from __future__ import annotations

import functools
import inspect
import itertools
import math
import os
import re
from typing import Any, Callable, Mapping, Sequence, overload

from . import dtypes, graph, tracing
from .batch import one_cell
from .declarations import (NO_DEFAULT, AxisDeclaration, ChoiceDeclaration, Declaration, RealDeclaration,
                           TensorDeclaration, tensor)
from .errors import TraceError, current_place
from .extents import BATCH_NAME, named
from .graph import Json
from .steps import FUNCTIONS
from .symbolic import Tensor
from .tracing import Function

DECLARATIONS = (TensorDeclaration, RealDeclaration, ChoiceDeclaration, AxisDeclaration)


def is_identifier(name: Any) -> bool:
    return isinstance(name, str) and name.isascii() and name.isidentifier()


def name_of(function: Function) -> str:
    """A name that C accepts: the function's own, or its class's in lower case."""
    name = getattr(getattr(function, "func", function), "__name__", None)
    name = name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", type(function).__name__).lower()
    return name if is_identifier(name) else "formula"


def signature_of(function: Function, names: Sequence[str]) -> inspect.Signature:
    """A built-in has no signature, and is taken to have the `names`, by position."""
    try:
        signature = inspect.signature(getattr(function, "forward", function))
        if not any(each.kind is each.VAR_POSITIONAL for each in signature.parameters.values()):
            return signature
    except ValueError:
        pass
    return inspect.Signature([inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names])


def _checked_errors(errors: Mapping[str, Any]) -> Json:
    """Takes {"erf": {"abs": 1e-6}}, or {"erf": "abs=1e-6"} as the command line writes it."""
    checked: Json = {}
    for step, given in errors.items():
        if step not in (*FUNCTIONS, "pow"):
            raise TraceError(f"errors names {step!r}, which is not one of {', '.join(FUNCTIONS)}, pow")
        try:
            bounds = dict(re.split("[=:]", part) for part in given.split(",")) if isinstance(given, str) else given
            checked[step] = {unit: float(bound) for unit, bound in bounds.items()}
        except (AttributeError, TypeError, ValueError):
            checked[step] = {}
        if not checked[step] or not all(unit in ("ulp", "abs") and 0 <= bound < math.inf
                                        for unit, bound in checked[step].items()):
            raise TraceError(f'the error of {step} should be like {{"ulp": 16}} or {{"abs": 1e-6}}, and not {given!r}')
    return checked


class Operator:
    """An operator defined by a formula. Calling it calls its function, so one formula may use another."""

    def __init__(self, function: Function, given: dict[str, Any]) -> None:
        if not callable(function):
            raise TraceError(f"of.operator takes a function, and not {function!r}")
        self.function: Function = function.function if isinstance(function, Operator) else function
        self.__wrapped__ = self.function
        self.place = current_place()
        self.signature = signature_of(self.function, [name for name in given if name not in OPTIONS])
        options = {**OPTIONS, **{key: given.pop(key) for key in OPTIONS
                                 if key in given and key not in self.signature.parameters}}
        self.name = self.__name__ = options["name"] or name_of(function)
        self.is_named = bool(options["name"])
        self.outputs = [options["outputs"]] if isinstance(options["outputs"], str) else list(options["outputs"])
        self.broadcast = bool(options["broadcast"])
        self.errors = _checked_errors(options["errors"])
        given = {name: tensor(value) if isinstance(value, str) else value for name, value in given.items()}
        self.fixed = {name: value for name, value in given.items() if not isinstance(value, DECLARATIONS)}
        self.declared: dict[str, Declaration] = {
            name: given[name] for name in self.signature.parameters if isinstance(given.get(name), DECLARATIONS)}
        self.tensors = {name: each for name, each in self.declared.items() if isinstance(each, TensorDeclaration)}
        self._check_names(given)
        self._check_limits()
        self.parameters = [each.to_json(name, self.signature.parameters[name].default)
                           for name, each in self.declared.items()]

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    def __repr__(self) -> str:
        return f"<opfuzz operator {self.name}({', '.join(self.declared)})>"

    def _check_names(self, given: Mapping[str, Any]) -> None:
        parameters = self.signature.parameters
        for name in given:
            if name not in parameters:
                raise TraceError(f"{name} is declared, but {self.name} takes only {', '.join(parameters)}")
        for name, parameter in parameters.items():
            if name not in given and parameter.default is NO_DEFAULT and parameter.kind is not parameter.VAR_KEYWORD:
                raise TraceError(f'the parameter {name} of {self.name} is not declared; add, say, {name}="... n"')
        for name in [self.name, *self.declared, *self.outputs]:
            if not is_identifier(name):
                raise TraceError(f"{name!r} cannot be a name in C, which allows ASCII letters, digits and _")

    def _check_limits(self) -> None:
        if not 1 <= len(self.tensors) <= graph.MAX_INPUTS:
            raise TraceError(f"{self.name} has {len(self.tensors)} tensors, and may have 1 to {graph.MAX_INPUTS}")
        if len(self.declared) - len(self.tensors) > graph.MAX_ATTRIBUTES:
            raise TraceError(f"{self.name} has more than {graph.MAX_ATTRIBUTES} attributes, which is the limit")
        if math.prod(map(len, self._choices().values())) > graph.MAX_VARIANTS:
            raise TraceError(f"{self.name} has more than {graph.MAX_VARIANTS} combinations of choices, "
                             "which is the limit")
        axes = sum(isinstance(each, AxisDeclaration) for each in self.declared.values())
        if axes > 1 or axes and {len(each.core) for each in self.tensors.values() if each.batch} != {1}:
            raise TraceError('of.axis() may be used once, where each tensor with batch axes is declared like "... n"')

    def _choices(self) -> dict[str, tuple[Any, ...]]:
        return {name: each.choices for name, each in self.declared.items() if isinstance(each, ChoiceDeclaration)}

    def bind(self, values: Mapping[str, Any]) -> inspect.BoundArguments:
        """The arguments of a call, from values for the tensors, reals and choices."""
        bound = self.signature.bind_partial()
        axes = {name: -1 for name, each in self.declared.items() if isinstance(each, AxisDeclaration)}
        bound.arguments.update({**self.fixed, **axes, **values})
        bound.apply_defaults()
        return bound

    def symbols(self, batch: Sequence[Any]) -> dict[str, Tensor]:
        """A symbolic tensor for each tensor and real."""
        shapes = {name: ((*batch, *each.core) if each.batch else each.core, each.kind)
                  for name, each in self.tensors.items()}
        shapes.update({name: ((), dtypes.NUMBER) for name, each in self.declared.items()
                       if isinstance(each, RealDeclaration)})
        return {name: Tensor("parameter", (), shape, kind, self.place, name=name)
                for name, (shape, kind) in shapes.items()}

    @property
    def batched(self) -> list[str]:
        return [name for name, each in self.tensors.items() if each.batch]

    def _trace(self, when: Json) -> list[Tensor]:
        batch = (named(BATCH_NAME),)

        def arguments() -> tuple[Any, Any]:
            bound = self.bind({**self.symbols(batch), **when})
            return bound.args, bound.kwargs

        def own() -> list[Tensor]:
            return one_cell(tracing.trace(self.function, arguments), batch, self.batched)

        def torch() -> list[Tensor]:
            from .from_torch.declared import trace_declared
            return trace_declared(self, when)

        library = tracing.library_used(self.function)
        return tracing.with_either_tracer(
            own, torch, library == "torch" if library else tracing.file_uses_torch(self.function))

    @functools.cached_property
    def graph(self) -> Json:
        """The traced formula, as `opfuzz --op GRAPH.json` reads it. Raises TraceError."""
        file = (tracing.definition_place(self.function) or self.place or ("",))[0]
        choices = self._choices()
        whens = [dict(zip(choices, values)) for values in itertools.product(*choices.values())]
        variants = [{"when": when, **graph.variant_json(self._trace(when), file)} for when in whens]
        count = len(variants[0]["results"])
        if count > graph.MAX_OUTPUTS:
            raise TraceError(f"{self.name} returns {count} outputs, and the limit is {graph.MAX_OUTPUTS}", self.place)
        outputs = self.outputs or default_outputs(count, list(self.declared))
        for variant in variants:
            if len(variant["results"]) != len(outputs):
                raise TraceError(f"{self.name} returns {len(variant['results'])} outputs"
                                 f"{' for ' + str(variant['when']) if choices else ''}, "
                                 f"and should return {len(outputs)}: {', '.join(outputs)}", self.place)
        if len({*outputs, *self.declared}) < len(outputs) + len(self.declared):
            raise TraceError("each output needs a name of its own, which no parameter has", self.place)
        summary = (getattr(self.function, "__doc__", None) or "").strip().partition("\n")[0]
        return {"version": graph.VERSION, "name": self.name, "source": os.path.basename(file), "summary": summary,
                "broadcast": self.broadcast, "parameters": self.parameters, "outputs": outputs,
                **({"errors": self.errors} if self.errors else {}), "variants": variants}


OPTIONS: Json = {"name": None, "outputs": (), "broadcast": False, "errors": {}}


def operator_named(name: str) -> Operator:
    """A formula of the catalogue."""
    from . import catalogue
    known = {key: value for key, value in vars(catalogue).items() if isinstance(value, Operator)}
    if name not in known:
        raise ValueError(f"the catalogue has no formula {name!r}; it has {', '.join(known)}")
    return known[name]


def default_outputs(count: int, taken: Sequence[str]) -> list[str]:
    """y, or y0, y1, ...; with another stem if a parameter has one of those names."""
    for stem in itertools.chain(("y", "z"), ("out" + "_" * length for length in itertools.count())):
        names = [stem] if count == 1 else [f"{stem}{number}" for number in range(count)]
        if not set(names) & set(taken):
            break
    return names


@overload
def operator(function: Function, /, **declarations: Any) -> Operator: ...


@overload
def operator(**declarations: Any) -> Callable[[Function], Operator]: ...


def operator(function: Function | None = None, /, **declarations: Any) -> Any:
    """Makes an operator of a function, as a decorator or by a call.

    Each keyword declares the parameter of its name. The others are `name`, `outputs`, `broadcast` and `errors`. A
    parameter that is left out keeps its default, and one that is given a number keeps that.
    """
    if function is None:
        return lambda decorated: Operator(decorated, dict(declarations))
    return Operator(function, declarations)
