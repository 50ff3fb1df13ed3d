"""Runs a function on symbolic tensors, with the tracer that suits it."""

from __future__ import annotations

import contextlib
import functools
import inspect
import math
import sys
from typing import Any, Callable, Iterator, Mapping, Sequence, TypeVar

from .errors import Place, TraceError, WrongTracer, as_trace_error
from .extents import Extent
from .graph import MAX_OUTPUTS
from .symbolic import Tensor, as_tensor

Function = Callable[..., Any]
Traced = TypeVar("Traced")


def body_of(function: Any) -> Any:
    """The plain function that runs when a module, a partial or a decorated function is called."""
    while isinstance(function, functools.partial):
        function = function.func
    function = inspect.unwrap(function)
    return function if inspect.isroutine(function) else getattr(function, "forward", function.__call__)


def definition_place(function: Function) -> Place | None:
    code = getattr(body_of(function), "__code__", None)
    return Place(code.co_filename, code.co_firstlineno) if code else None


def _library_of(value: Any) -> str:
    home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None) or type(value).__module__
    return str(home).partition(".")[0]


def library_used(function: Function) -> str | None:
    """Whose functions the code calls: "torch", "opfuzz" or "numpy". None if it shows no sign of any."""
    body = body_of(function)
    if any(_library_of(kind) == "torch" for kind in type(function).__mro__):
        return "torch"
    seen = [body, *getattr(body, "__annotations__", {}).values()]
    if hasattr(body, "__code__"):
        seen += [body.__globals__[name] for name in body.__code__.co_names if name in body.__globals__]
        with contextlib.suppress(ValueError):  # a variable that is not yet assigned
            seen += [cell.cell_contents for cell in body.__closure__ or ()]
    libraries = set(map(_library_of, seen))
    return next((name for name in ("opfuzz", "torch", "numpy") if name in libraries), None)


def file_uses_torch(function: Function) -> bool:
    return any(_library_of(value) == "torch" for value in getattr(body_of(function), "__globals__", {}).values())


def with_either_tracer(own: Callable[[], Traced], torch: Callable[[], Traced], torch_first: bool) -> Traced:
    """Tries the likelier tracer, and the other only if the function turns out to be written for it."""
    first, second = (torch, own) if torch_first else (own, torch)
    try:
        return first()
    except WrongTracer:
        return second()


@contextlib.contextmanager
def replaced(owner: Any, name: str, wrap: Callable[[Any], Any]) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, wrap(original))
    try:
        yield
    finally:
        setattr(owner, name, original)


def _symbolic(value: Any) -> bool:
    return any(map(_symbolic, value)) if isinstance(value, (tuple, list)) else isinstance(value, (Tensor, Extent))


def _diverted(step: Function, original: Function) -> Function:
    return lambda *arguments, **keywords: (step if _symbolic(arguments) else original)(*arguments, **keywords)


@contextlib.contextmanager
def _undispatched_functions() -> Iterator[None]:
    """References call `math.sqrt(n)` and `np.asarray(x)`, for which there is no dispatch protocol."""
    from .numpy_steps import STEPS, UNDISPATCHED
    with contextlib.ExitStack() as stack:
        stack.enter_context(replaced(math, "sqrt", functools.partial(_diverted, STEPS["sqrt"])))
        for name, step in UNDISPATCHED.items() if "numpy" in sys.modules else ():
            stack.enter_context(replaced(sys.modules["numpy"], name, functools.partial(_diverted, step)))
        yield


def as_results(returned: Any, function: Function) -> list[Any]:
    results = list(returned) if isinstance(returned, (tuple, list)) else [returned]
    if not 1 <= len(results) <= MAX_OUTPUTS:
        raise TraceError(f"the function returns {len(results)} outputs, and may return 1 to {MAX_OUTPUTS}",
                         definition_place(function))
    for result in results:
        if not hasattr(result, "shape"):
            raise TraceError(f"the function returns {type(result).__name__}, and should return a tensor or a tuple "
                             "of them", definition_place(function))
    return results


def trace(function: Function, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> list[Tensor]:
    """The results of a function that is written with opfuzz's steps or NumPy's."""
    try:
        with _undispatched_functions():
            return [as_tensor(result) for result in as_results(function(*arguments, **keywords), function)]
    except Exception as problem:
        raise as_trace_error(problem, definition_place(function))
