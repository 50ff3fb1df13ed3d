"""Errors that name the user's file and line."""

from __future__ import annotations

import contextlib
import sys
import traceback
from contextvars import ContextVar
from types import FrameType
from typing import Iterable, Iterator, NamedTuple

LIBRARIES = ("opfuzz", "numpy", "torch", "sympy", "einops", "contextlib", "functools", "importlib", "runpy",
             "functorch")


class Place(NamedTuple):
    file: str
    line: int


def _first_of_user(frames: Iterable[tuple[FrameType, int]]) -> Place | None:
    for frame, line in frames:
        module = str(frame.f_globals.get("__name__"))
        package = (frame.f_globals.get("__package__") or module).partition(".")[0]
        if module == "opfuzz.catalogue" or package not in LIBRARIES:
            return Place(frame.f_code.co_filename, line)
    return None


_recorded_place: ContextVar[Place | None] = ContextVar("place", default=None)


def current_place() -> Place | None:
    """The innermost line of the user's that is running."""
    return _recorded_place.get() or _first_of_user(traceback.walk_stack(sys._getframe()))


@contextlib.contextmanager
def placed(place: Place | None) -> Iterator[None]:
    """Counts the steps and errors made inside as those of a line that ran earlier."""
    token = _recorded_place.set(place)
    try:
        yield
    finally:
        _recorded_place.reset(token)


def place_of(problem: BaseException) -> Place | None:
    """The innermost line of the user's that an exception passed through."""
    if isinstance(problem, SyntaxError) and problem.filename:
        return Place(problem.filename, problem.lineno or 1)
    return _first_of_user(reversed(list(traceback.walk_tb(problem.__traceback__))))


class TraceError(Exception):
    """A definition or a reference that cannot become a formula."""

    def __init__(self, cause: str, place: Place | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = place or current_place()

    def __str__(self) -> str:
        return f"{self.place.file}:{self.place.line}: {self.cause}" if self.place else self.cause


class UnknownStep(TraceError, AttributeError):
    """A function or method that formulas do not have."""

    def __init__(self, step: str, place: Place | None = None) -> None:
        super().__init__(f"{step} is not a step that opfuzz can trace", place)
        self.step = step


class BecomesArray(TraceError):
    """A symbolic tensor met code that needs a real array."""


class WrongTracer(TraceError):
    """Torch code met opfuzz's own tensors, or opfuzz's steps met torch tensors."""


def as_trace_error(problem: Exception, otherwise: Place | None) -> TraceError:
    """Whatever the user's code raised, with its line."""
    if isinstance(problem, TraceError):
        return problem
    text = problem.msg if isinstance(problem, SyntaxError) else str(problem).partition("\n")[0]
    error = TraceError(f"{type(problem).__name__}: {text}", place_of(problem) or otherwise)
    error.__cause__ = problem
    return error
