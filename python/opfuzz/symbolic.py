"""The symbolic tensor that a formula computes with. Each is one step of the graph."""

from __future__ import annotations

import numbers
from typing import Any, Callable, Iterator, NoReturn, Sequence

from . import dtypes
from .errors import BecomesArray, Place, TraceError, UnknownStep, WrongTracer, current_place
from .extents import Extent, Shape, has_batch, product

# Far past the graph's own limit, since unused and repeated steps are dropped. It ends a runaway loop.
MAX_DEPTH = 20_000


def _method(name: str, swapped: bool = False) -> Callable[..., Tensor]:
    def call(self: Tensor, *arguments: Any, **keywords: Any) -> Any:
        from .numpy_steps import call_step
        return call_step(name, (*arguments, self) if swapped else (self, *arguments), keywords)
    return call


def _in_place(name: str) -> Callable[..., Tensor]:
    return lambda self, other: _method(name)(self, other, out=self)


def _refused(step: str) -> Callable[..., Any]:
    def call(*_: Any) -> NoReturn:
        raise UnknownStep(step)
    return call


class Tensor:
    """A tensor of a formula. It has NumPy's operators and methods, and no values.

    NumPy code may write into it, so steps refer to an unchanging copy, which `fixed` gives.
    """

    def __init__(self, op: str, args: Sequence[Tensor], shape: Sequence[Any], kind: str, /,
                 place: Place | None = None, **members: Any) -> None:
        self.op = op
        self.args: tuple[Tensor, ...] = tuple(arg.fixed() for arg in args)
        self.shape: tuple[Any, ...] = tuple(shape)
        self.kind = kind  # the dtype's name
        self.members = members
        self.place = place or current_place()
        self.depth: int = 1 + max((arg.depth for arg in args), default=0)
        if self.depth > MAX_DEPTH:
            raise TraceError(f"the formula is more than {MAX_DEPTH} steps deep")
        self._fixed: Tensor | None = None
        self._writes = [0]  # into its memory; the list is shared with its views
        self._writes_seen = 0

    def _copied(self, **changes: Any) -> Tensor:
        copy = object.__new__(Tensor)
        vars(copy).update(vars(self), **changes)
        return copy

    def fixed(self) -> Tensor:
        if self._writes_seen != self._writes[0]:
            raise TraceError("this tensor shares its memory with one that was written into since; copy one of them")
        if self._fixed is None:
            self._fixed = self._copied(_writes=[0], _writes_seen=0)
            self._fixed._fixed = self._fixed
        return self._fixed

    def as_new(self, view_of: Tensor | None = None) -> Tensor:
        """The same step, as a tensor with memory of its own or with that of another."""
        writes = [0] if view_of is None or view_of._fixed is view_of else view_of._writes
        return self.fixed()._copied(_writes=writes, _writes_seen=writes[0])

    def become(self, value: Tensor) -> Tensor:
        """Writes into the whole tensor, and returns it."""
        if self._fixed is self:
            return value
        writes = self._writes
        vars(self).update(vars(value.fixed()), kind=self.kind, _writes=writes, _writes_seen=writes[0] + 1)
        writes[0] += 1
        return self

    def accept_write_of(self, view: Tensor) -> None:
        """For a view that has just been written into, and is about to be stored where it came from."""
        if view._writes is self._writes and view._writes_seen == self._writes[0] == self._writes_seen + 1:
            self._writes_seen += 1

    def rebuilt(self, args: Sequence[Tensor], shape: Shape, /, **changes: Any) -> Tensor:
        """The same step, on other operands."""
        return Tensor(self.op, args, shape, self.kind, self.place, **{**self.members, **changes})

    def __repr__(self) -> str:
        return f"<opfuzz tensor {self.members.get('name', self.op)} of shape {list(self.shape)}>"

    @property
    def dtype(self) -> Any:
        return dtypes.shown(self.kind)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> Any:
        return product(self.shape)

    @property
    def T(self) -> Tensor:
        return self.transpose()

    @property
    def mT(self) -> Tensor:
        return self.swapaxes(-1, -2)

    def reshape(self, *shape: Any) -> Tensor:
        return _method("reshape")(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> Tensor:
        return _method("transpose")(self, axes[0] if len(axes) == 1 else axes or None)

    __add__, __radd__ = _method("add"), _method("add", True)
    __sub__, __rsub__ = _method("subtract"), _method("subtract", True)
    __mul__, __rmul__ = _method("multiply"), _method("multiply", True)
    __truediv__, __rtruediv__ = _method("divide"), _method("divide", True)
    __pow__, __rpow__ = _method("power"), _method("power", True)
    __matmul__, __rmatmul__ = _method("matmul"), _method("matmul", True)
    __and__, __rand__ = _method("bitwise_and"), _method("bitwise_and", True)
    __or__, __ror__ = _method("bitwise_or"), _method("bitwise_or", True)
    __neg__, __pos__, __abs__, __invert__ = _method("negative"), _method("copy"), _method("absolute"), _method("invert")
    __lt__, __le__ = _method("less"), _method("less_equal")
    __gt__, __ge__ = _method("greater"), _method("greater_equal")
    __eq__: Any = _method("equal")
    __ne__: Any = _method("not_equal")
    __hash__ = object.__hash__
    __getitem__ = _method("index")
    __floordiv__ = __rfloordiv__ = _refused("//")
    __mod__ = __rmod__ = _refused("%")
    __xor__ = __rxor__ = _refused("^")
    __setitem__ = _method("assign")
    __iadd__, __isub__ = _in_place("add"), _in_place("subtract")
    __imul__, __itruediv__ = _in_place("multiply"), _in_place("divide")

    sum, mean, var, std = _method("sum"), _method("mean"), _method("var"), _method("std")
    max, min, argmax, argmin = _method("max"), _method("min"), _method("argmax"), _method("argmin")
    cumsum, clip, dot, astype = _method("cumsum"), _method("clip"), _method("dot"), _method("astype")
    swapaxes, squeeze, repeat, copy = _method("swapaxes"), _method("squeeze"), _method("repeat"), _method("copy")
    ravel = _method("ravel")

    def flatten(self) -> Tensor:
        return self.ravel().copy()

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") else UnknownStep(f".{name}")

    def __len__(self) -> int:
        return range(self.shape[0]).stop

    def __iter__(self) -> Iterator[Tensor]:
        return (self[index] for index in range(len(self)))

    def __bool__(self) -> bool:
        raise TraceError("a branch on a tensor's value cannot be traced; use where, or of.choice for an attribute")

    def __float__(self) -> float:
        raise TraceError("a tensor's value is used as a Python number, as the math module does; use opfuzz's steps")

    def __int__(self) -> int:
        return int(float(self))

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise BecomesArray("a tensor is turned into a NumPy array, whose steps cannot be traced")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        from .numpy_steps import call_ufunc
        return call_ufunc(ufunc.__name__, method, inputs, keywords)

    def __array_function__(self, function: Any, _: Any, arguments: Any, keywords: Any) -> Any:
        from .numpy_steps import call_function
        return call_function(function.__name__, arguments, keywords)

    @classmethod
    def __torch_function__(cls, function: Any, *_: Any, **__: Any) -> NoReturn:
        raise WrongTracer(f"torch's {function.__name__} cannot be mixed with opfuzz's or NumPy's steps")


def as_tensor(value: Any) -> Tensor:
    """A tensor, or a number, an extent, a list or an array as a constant."""
    if isinstance(value, Tensor):
        return value
    if isinstance(value, Extent):
        if has_batch(value):
            raise TraceError("the size of the batch axes is used as a number; give those axes names")
        return Tensor("extent", (), (), "int64", value=value)
    if type(value).__module__.partition(".")[0] == "torch":
        raise WrongTracer("opfuzz's steps cannot be mixed with torch tensors")
    if isinstance(value, (list, tuple)):
        from .moves import stack
        is_flat = value and all(isinstance(each, numbers.Real) for each in value)
        kind = dtypes.promoted(as_tensor(each).kind for each in value) if is_flat else None
        return Tensor("constant", (), [len(value)], kind, array=list(value)) if kind else stack(value)
    if hasattr(value, "ravel"):
        return held(value)
    if not isinstance(value, numbers.Real):
        raise TraceError(f"expected a tensor or a number, and got {type(value).__name__}")
    if isinstance(value, int) and abs(value) < 2**63:
        return Tensor("constant", (), (), "bool" if isinstance(value, bool) else "int64", value=value)
    return Tensor("constant", (), (), dtypes.NUMBER, value=float(value))


def held(array: Any, label: str | None = None) -> Tensor:
    """A constant from an array of NumPy or torch. Its values are read when the graph is written."""
    kind = dtypes.name_of(array.dtype)
    if not array.shape and label is None:
        return Tensor("constant", (), (), kind, value=array.item())
    return Tensor("constant", (), array.shape, kind, array=array, label=label)
