"""Real NumPy arrays and torch tensors, on their way into a case file."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from . import dtypes
from .graph import Json


def is_torch(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_array(value: Any) -> bool:
    """A tensor of torch, or anything that NumPy takes as an array, such as JAX's. NumPy's scalars count as numbers."""
    return is_torch(value) or hasattr(value, "__array__") and hasattr(value, "shape") and hasattr(value, "__len__")


def as_numpy(array: Any) -> Any:
    """The elements on the host. A dtype that NumPy lacks comes as its bit patterns."""
    import numpy
    is_native = dtypes.name_of(array.dtype) in dtypes.NUMPY_NAMES
    if is_torch(array):
        torch = sys.modules["torch"]
        array = array.detach().cpu().resolve_neg()
        return (array if is_native else array.view({1: torch.uint8, 2: torch.int16}[array.element_size()])).numpy()
    array = numpy.asarray(array)
    return array if is_native else array.view(f"u{array.itemsize}")


def saved(array: Any, kind: str, file: Path) -> Json:
    """Writes the elements beside a case, and gives the case's entry for them."""
    import numpy
    elements = as_numpy(array)
    if dtypes.name_of(array.dtype) == "float64" and kind == "float32":
        with numpy.errstate(over="ignore"):
            elements = elements.astype(kind)
    numpy.save(file, numpy.asarray(elements, order="C"))
    return {"dtype": kind, "shape": list(elements.shape), "file": file.name}
