"""Makes a Python callable into a target of the `opfuzz` program."""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.util
import os
import pickle
import sys
from pathlib import Path
from typing import Any, Iterator

from . import fork_server, program, tracing
from .definition import Operator
from .tracing import Function

MODEL = """\
import opfuzz.kernel

globals().update(opfuzz.kernel.load(__file__ + ".pickle"))
"""


def tensor_kind(kernel: Function, operator: Operator) -> str:
    """Whether the kernel takes "torch" tensors or "numpy" arrays, by what it or its reference calls."""
    signs = [tracing.library_used(kernel), tracing.library_used(operator.function)]
    return next((sign for sign in signs if sign in ("torch", "numpy")),
                "torch" if tracing.file_uses_torch(kernel) else "numpy")


def _survives_fork() -> bool:
    """A device's runtime, once started, does not work in a copy of the process."""
    torch: Any = sys.modules.get("torch")
    runtimes = [getattr(torch, name, None) for name in ("cuda", "npu", "xpu")]
    return "jax" not in sys.modules and not any(each and each.is_initialized() for each in runtimes)


def _save(file: Path, variables: dict[str, Any]) -> None:
    by_value = importlib.util.find_spec("cloudpickle")
    try:
        model = (importlib.import_module("cloudpickle") if by_value else pickle).dumps(variables)
        if not by_value and any(getattr(each, "__module__", "") == "__main__" for each in variables.values()):
            raise pickle.PicklingError("it is defined in __main__")
    except Exception as problem:
        raise TypeError(f"the kernel must be sent to a new interpreter, and cannot be pickled ({problem}); define it "
                        f"at the top of a module{'' if by_value else ', or install cloudpickle'}") from None
    file.write_bytes(pickle.dumps(([os.path.abspath(each) for each in sys.path], model)))


def load(file: str) -> Any:
    """The new interpreter's side of `start="spawn"`."""
    sys.path[:], model = pickle.loads(Path(file).read_bytes())
    return pickle.loads(model)


@contextlib.contextmanager
def as_target(folder: Path, kernel: Function, name: str, tensors: str,
              start: str | None) -> Iterator[tuple[list[str], dict[str, str]]]:
    """Gives the options and the environment that make the program call `kernel` for the operator `name`."""
    if start not in (None, "fork", "spawn") or tensors not in ("numpy", "torch"):
        raise ValueError('start is "fork" or "spawn", and tensors is "numpy" or "torch"')
    model = folder / "kernel.py"
    model.write_text(MODEL)
    options = program.options(target=model, python=sys.executable)
    variables = {name: kernel, "OPFUZZ_TENSORS": tensors, "OPFUZZ_VALID_ONLY": [name]}
    if start == "spawn" or start is None and not _survives_fork():
        _save(folder / "kernel.py.pickle", variables)
        yield options, {}
        return

    def prepare() -> fork_server.Serve:
        sys.path.append(str(program.prefix() / "share" / "opfuzz" / "python"))
        if "torch" in sys.modules:
            sys.modules["torch"].set_num_threads(1)  # OpenMP's threads were not copied
        source = (tracing.definition_place(kernel) or (str(model),))[0]
        return functools.partial(importlib.import_module("opfuzz_worker").run, source, lambda: variables)

    with fork_server.serving(folder, prepare) as environment:
        yield options, environment
