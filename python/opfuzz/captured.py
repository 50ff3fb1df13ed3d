"""The NumPy arrays that a reference reads without being given them."""

from __future__ import annotations

import contextlib
import inspect
import sys
from typing import Any, Iterator

from .errors import LIBRARIES
from .symbolic import held


def _is_weight(value: Any) -> bool:
    """Integer and bool arrays are left alone: arithmetic on them is exact, and they serve as indices."""
    return type(value) is getattr(sys.modules.get("numpy"), "ndarray", None) and value.dtype.kind == "f"


def _replace_in(stack: contextlib.ExitStack, function: Any, seen: set[int]) -> None:
    attributes = getattr(function.__self__, "__dict__", {}) if inspect.ismethod(function) else {}
    function = function.__func__ if inspect.ismethod(function) else function
    if id(function) in seen or not inspect.isfunction(function):
        return
    seen.add(id(function))
    if str(function.__module__).partition(".")[0] in LIBRARIES:
        return
    used = function.__code__.co_names
    for namespace in (function.__globals__, attributes):
        values = {name: namespace[name] for name in used if name in namespace}
        for name, value in values.items():
            if _is_weight(value):
                stack.callback(namespace.__setitem__, name, value)
                namespace[name] = held(value, name)
            _replace_in(stack, value, seen)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # a variable that is not yet assigned
            value = cell.cell_contents
            if _is_weight(value):
                stack.callback(setattr, cell, "cell_contents", value)
                cell.cell_contents = held(value, name)
            _replace_in(stack, value, seen)


@contextlib.contextmanager
def as_tensors(function: Any) -> Iterator[None]:
    """Makes them symbolic for a while. NumPy would otherwise compute `w - w.mean()` itself, and its rounded result
    would count as exact."""
    with contextlib.ExitStack() as stack:
        _replace_in(stack, function, set())
        yield
