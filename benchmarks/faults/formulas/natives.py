"""AddExample and Xlog1py as formulas, so that their planted faults can be sought with no code of their own."""

import opfuzz as of
from opfuzz import Tensor


@of.operator(x1=of.tensor("...", dtype="float32"), x2=of.tensor("...", dtype="float32"))
def add_example(x1: Tensor, x2: Tensor) -> Tensor:
    """Its float32 calls. No step wraps as its int32 sums do."""
    return x1 + x2


@of.operator(x="...", y=of.tensor("...", dtype=("float32", "float16", "bfloat16")), broadcast=True)
def xlog1py(x: Tensor, y: Tensor) -> Tensor:
    return of.where(x == 0, 0, x * of.log1p(y))
