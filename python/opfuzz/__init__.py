"""Operators from a formula, and checks of kernels against them. docs/python.md is the manual."""

from typing import TYPE_CHECKING

from .admitted import assert_admitted
from .declarations import axis, choice, real, tensor
from .definition import Operator, operator
from .errors import TraceError, UnknownStep
from .fuzzing import check
from .moves import broadcast_to, concatenate, expand_dims, flip, reshape, stack, swapaxes, transpose
from .program import CannotRun
from .steps import (abs, arange, argmax, argmin, astype, ceil, clip, cos, cumsum, either, erf, erfc, exp, exp2, expm1,
                    floor, log, log1p, log2, matmul, max, maximum, mean, min, minimum, mx_quantize, rint, rounded,
                    rsqrt, sigmoid, sign, sin, sqrt, sum, tanh, tril, triu, var, where)
from .symbolic import Tensor

inf = float("inf")
nan = float("nan")
float32, float16, bfloat16 = "float32", "float16", "bfloat16"

__all__ = [
    "CannotRun", "Operator", "Tensor", "TraceError", "abs", "arange", "argmax", "argmin", "assert_admitted", "astype",
    "axis", "bfloat16", "broadcast_to", "ceil", "check", "choice", "clip", "concatenate", "cos", "cumsum", "either",
    "erf", "erfc", "exp", "exp2", "expand_dims", "expm1", "flip", "float16", "float32", "floor", "inf", "log", "log1p",
    "log2", "matmul", "max", "maximum", "mean", "min", "minimum", "mx_quantize", "nan", "operator", "real", "reshape",
    "rint", "rounded", "rsqrt", "sigmoid", "sign", "sin", "sqrt", "stack", "sum", "swapaxes", "tanh", "tensor",
    "transpose", "tril", "triu", "var", "where",
]

if not TYPE_CHECKING:
    def __getattr__(name):
        raise UnknownStep(f"of.{name}")
