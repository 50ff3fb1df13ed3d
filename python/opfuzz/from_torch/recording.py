"""Records the ATen calls of a torch function, with `make_fx` and PyTorch's own decompositions."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import logging
import sys
import warnings
from dataclasses import dataclass
from typing import Any, Callable, Iterator, NamedTuple, Sequence

import torch
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx

from ..errors import Place, TraceError, WrongTracer, as_trace_error, current_place, place_of
from ..tracing import Function, as_results, definition_place, replaced
from .aten import ATEN
from .complex_steps import COMPLEX

# Releases before 2.0 cannot mix fake tensors with a module's parameters, so there the function really runs.
HAS_FAKE_TENSORS = "_allow_non_fake_inputs" in inspect.signature(make_fx).parameters
DATA_DEPENDENT = ("data-dependent", "_local_scalar_dense", "value out of a tracing tensor")


@dataclass(frozen=True)
class Value:
    """An input, or the result of an earlier call. They are numbered together."""

    number: int


class Origin(NamedTuple):
    place: Place | None
    decomposed: str | None  # the operation whose decomposition made the call


class Call(NamedTuple):
    name: str
    arguments: Any
    keywords: dict[str, Any]
    origin: Origin


class Recording(NamedTuple):
    calls: list[Call]
    results: list[Any]


def _name(target: Any) -> str:
    if not hasattr(target, "_schema"):
        return str(target.__name__)
    namespace, _, name = target._schema.name.partition("::")
    if name.endswith("_copy") and name not in ATEN:
        name = name[:-len("_copy")]
    return str(name if namespace == "aten" or name in ATEN and namespace == "prims" else f"{namespace}.{name}")


def _mutates(target: Any) -> bool:
    arguments = target._schema.arguments if hasattr(target, "_schema") else ()
    return any(each.alias_info and each.alias_info.is_write for each in arguments)


@functools.cache
def _decompositions() -> dict[Any, Function]:
    return {op: function for op, function in decomposition_table.items()
            if hasattr(op, "_schema") and _name(op) not in (*ATEN, *COMPLEX) and not _mutates(op)}


class _Recorder:
    """Runs `make_fx`, and notes in each node where it came from."""

    def __init__(self) -> None:
        self.origin = Origin(None, None)

    def decompose(self, op: Any, function: Function, /, *arguments: Any, **keywords: Any) -> Any:
        before = self.origin
        self.origin = Origin(before.place, before.decomposed or _name(op))
        try:
            return function(*arguments, **keywords)
        finally:
            self.origin = before

    def noting_origin(self, create_node: Function) -> Function:
        def create(*arguments: Any, **keywords: Any) -> Any:
            node = create_node(*arguments, **keywords)
            node.meta["opfuzz"] = Origin(self.origin.place or current_place(), self.origin.decomposed)
            return node
        return create

    def trace(self, function: Callable[[list[Any]], Any], inputs: Sequence[Any], table: Any = None) -> Any:
        options = {"tracing_mode": "fake", "_allow_non_fake_inputs": True} if HAS_FAKE_TENSORS else {}
        copies = [(each.detach() if HAS_FAKE_TENSORS else each.detach().clone()).requires_grad_(each.requires_grad)
                  for each in inputs]
        with replaced(torch.fx.Graph, "create_node", self.noting_origin):
            return make_fx(lambda given: function(given), table, **options)(copies)

    def again(self, module: Any, inputs: Sequence[Any], decompose: bool) -> Any:
        """Traces a graph again: decomposed, or else with its writes into tensors turned into new tensors."""
        interpreter = torch.fx.Interpreter(module)
        run_node = interpreter.run_node

        def run_noting(node: Any) -> Any:
            self.origin = node.meta["opfuzz"]
            if node.op == "call_function" and _name(node.target) in ("view", "_unsafe_view"):
                node.target = torch.ops.aten.reshape.default  # strides may no longer be those of eager code
            counts_calls = _mutates(node.target) and node.args[0].op == "get_attr" and not node.users
            return None if counts_calls else run_node(node)

        def run(given: list[Any]) -> Any:
            return interpreter.run(*given, enable_io_processing=False)

        interpreter.run_node = run_noting
        inputs = [each.detach() for each in inputs]
        if decompose:
            table = {op: functools.partial(self.decompose, op, each) for op, each in _decompositions().items()}
            return self.trace(run, inputs, table)
        functionalize = importlib.import_module("torch.func" if HAS_FAKE_TENSORS else "functorch").functionalize
        return self.trace(functionalize(run, remove="mutations_and_views"), inputs)


@contextlib.contextmanager
def _quiet_and_unfused() -> Iterator[None]:
    """Attention is recorded by its definition, and not as one device's kernel."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        for log in ("torch._subclasses.fake_tensor", "torch.__trace"):  # they would fill a failing test's report
            stack.enter_context(replaced(logging.getLogger(log), "disabled", lambda _: True))
        with contextlib.suppress(ImportError):
            attention = importlib.import_module("torch.nn.attention")
            stack.enter_context(attention.sdpa_kernel(attention.SDPBackend.MATH))
        dynamo = getattr(sys.modules.get("torch._dynamo"), "config", None)
        if hasattr(dynamo, "error_on_nested_fx_trace"):  # a compiled function then runs as it was written
            stack.enter_context(replaced(dynamo, "error_on_nested_fx_trace", lambda _: False))
        yield


def _calls(module: Any) -> Recording:
    """The calls that the results need. A tensor that the function holds appears as itself."""
    nodes = list(module.graph.nodes)
    needed = {nodes[-1]}
    for node in reversed(nodes):
        needed.update(node.all_input_nodes if node in needed else ())
    inputs = [node for node in nodes if node.op == "placeholder"]
    called = [node for node in nodes if node.op == "call_function" and node in needed]
    values: dict[Any, Any] = {node: Value(number) for number, node in enumerate(inputs + called)}
    values.update({node: functools.reduce(getattr, node.target.split("."), module)
                   for node in nodes if node.op == "get_attr"})

    def plain(value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return [plain(each) for each in value]
        return values[value] if isinstance(value, torch.fx.Node) else value

    calls = [Call(_name(node.target), plain(node.args), {key: plain(value) for key, value in node.kwargs.items()},
                  node.meta["opfuzz"]) for node in called]
    return Recording(calls, plain(nodes[-1].args[0]))


def record(function: Function, call: Callable[[list[Any]], Any], inputs: Sequence[Any]) -> Recording:
    """`call` calls the user's `function` with stand-ins for the tensors `inputs`. Raises TraceError."""
    recorder = _Recorder()
    try:
        with _quiet_and_unfused():
            module = recorder.trace(lambda given: as_results(call(given), function), inputs)
            # A decomposition may itself write into a tensor.
            for decompose in (False, True, False):
                is_needed = _decompositions().__contains__ if decompose else _mutates
                if any(is_needed(node.target) for node in module.graph.nodes):
                    module = recorder.again(module, inputs, decompose)
    except Exception as problem:
        place = recorder.origin.place or definition_place(function)
        if not isinstance(problem, TraceError) and any(words in str(problem) for words in DATA_DEPENDENT):
            raise TraceError("a branch on a tensor's value, or its use as a Python number, cannot be traced; "
                             "use torch.where", place_of(problem) or place) from problem
        if ".numpy()" in str(problem):
            raise WrongTracer("torch's steps cannot be mixed with NumPy's", place_of(problem) or place) from problem
        raise as_trace_error(problem, place)
    return _calls(module)
