"""Runs a function on symbolic tensors, with the tracer that suits it."""

from __future__ import annotations

import contextlib
import functools
import inspect
import math
import sys
from typing import Any, Callable, Iterator, Mapping, Sequence, TypeVar

from . import captured
from .errors import LIBRARIES, BecomesArray, Place, TraceError, WrongTracer, as_trace_error
from .extents import Extent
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


def _diverted(step: Function, always: bool, original: Function) -> Function:
    def call(*arguments: Any, **keywords: Any) -> Any:
        is_users = always and str(sys._getframe(1).f_globals.get("__name__")).partition(".")[0] not in LIBRARIES
        return (step if is_users or _symbolic(arguments) else original)(*arguments, **keywords)
    return call


def _vectorized(original: Function) -> Function:
    """`np.vectorize(math.erf)` is how NumPy code gets a function that NumPy lacks."""
    from .numpy_steps import STEPS

    def call(self: Any, *arguments: Any, **keywords: Any) -> Any:
        if not _symbolic(arguments):
            return original(self, *arguments, **keywords)
        is_math = getattr(self.pyfunc, "__module__", None) == "math"
        return (STEPS.get(self.pyfunc.__name__, self.pyfunc) if is_math else self.pyfunc)(*arguments, **keywords)
    return call


@contextlib.contextmanager
def _undispatched_functions(symbolic_factories: bool) -> Iterator[None]:
    """References call `math.sqrt(n)` and `np.asarray(x)`, for which there is no dispatch protocol."""
    from .numpy_steps import FACTORIES, STEPS, UNDISPATCHED
    numpy = sys.modules.get("numpy")
    with contextlib.ExitStack() as stack:
        stack.enter_context(replaced(math, "sqrt", functools.partial(_diverted, STEPS["sqrt"], False)))
        if numpy:
            stack.enter_context(replaced(numpy.vectorize, "__call__", _vectorized))
            for name, step in {**UNDISPATCHED, **FACTORIES}.items():
                always = symbolic_factories and name in FACTORIES
                stack.enter_context(replaced(numpy, name, functools.partial(_diverted, step, always)))
        yield


def as_results(returned: Any, function: Function) -> list[Any]:
    """A None among several is left out, as for a gradient that nothing needs."""
    results = [each for each in returned if each is not None] if isinstance(returned, (tuple, list)) else [returned]
    for result in results or [None]:
        if not hasattr(result, "shape"):
            raise TraceError(f"the function returns {type(result).__name__}, and should return a tensor or a tuple "
                             "of them", definition_place(function))
    return results


def trace(function: Function, arguments: Callable[[], tuple[Sequence[Any], Mapping[str, Any]]]) -> list[Tensor]:
    """The results of a function that is written with opfuzz's steps or NumPy's. It may be called twice."""
    def attempt(symbolic_factories: bool) -> list[Tensor]:
        positional, keywords = arguments()
        with _undispatched_functions(symbolic_factories), captured.as_tensors(body_of(function)):
            return [as_tensor(result).fixed() for result in as_results(function(*positional, **keywords), function)]

    try:
        try:
            return attempt(False)
        except (BecomesArray, ValueError):  # perhaps it fills an array from np.zeros
            return attempt(True)
    except Exception as problem:
        raise as_trace_error(problem, definition_place(function))
