"""Dtypes, by opfuzz's names."""

from __future__ import annotations

import contextlib
import sys
from typing import Any, Iterable

from .errors import TraceError

CALL = "call"  # the call's float dtype
NUMBER = "number"  # a Python float, which takes the dtype of what it meets
CALL_FLOATS = ("float32", "float16", "bfloat16")
MX_FLOATS = ("float8_e4m3fn", "float8_e5m2", "float4_e2m1", "float4_e1m2")
INTEGERS = ("uint8", "int8", "int16", "int32", "int64")
# From the narrowest, for promotion.
NAMES = ("bool", *INTEGERS, NUMBER, "float8_e8m0", *MX_FLOATS, "float16", "bfloat16", CALL, "float32", "float64")
NUMPY_NAMES = ("bool", *INTEGERS, "float16", "float32", "float64")
ALIASES = {"float": "float64", "int": "int64", "bool_": "bool", "half": "float16", "double": "float64",
           "float8_e8m0fnu": "float8_e8m0", "float4_e2m1fn": "float4_e2m1"}


def name_of(dtype: Any) -> str:
    """The name of a dtype of NumPy, torch or Python, or of a string."""
    name = str(getattr(dtype, "__name__", dtype)).replace("torch.", "")
    name = ALIASES.get(name, name)
    if name not in NAMES and "numpy" in sys.modules:
        with contextlib.suppress(TypeError):
            name = sys.modules["numpy"].dtype(dtype).name  # as for "f4" or ">f4"
    if name not in NAMES:
        known = ", ".join(each for each in NAMES if each not in (CALL, NUMBER))
        raise TraceError(f"unknown dtype {name}; opfuzz has {known}")
    return name


def shown(name: str) -> Any:
    """What `.dtype` gives: NumPy's own dtype where there is one, so that `np.finfo` and `==` work on it."""
    numpy = sys.modules.get("numpy")
    return numpy.dtype(name) if numpy and name in NUMPY_NAMES else name


def is_float(name: str) -> bool:
    return name != "bool" and name not in INTEGERS


def promoted(names: Iterable[str]) -> str:
    return max(names, key=NAMES.index)
