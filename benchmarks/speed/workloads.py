"""Each operator's benchmark: the same work for our kernel and for PyTorch, on the same tensors.

PyTorch writes into tensors that already exist wherever it offers `out=`, as our kernels do.
"""
import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import torch

from library import FLOAT4_E2M1, FLOAT8_E4M3FN, FLOAT8_E8M0, Library, SwigluAttrs, describe

Shape = tuple[int, int]
Tensors = Sequence[torch.Tensor]


@dataclass
class Workload:
    inputs: Tensors
    outputs: Tensors
    ours: Callable[[], None]
    peer: Callable[[], Tensors]  # returns what ours leaves in `outputs`


@dataclass
class Row:
    name: str
    target: float
    make: Callable[[Library, Shape], Workload]
    threaded: bool = False  # also measured on two threads
    compiled: bool = False  # also measured against torch.compile


def add_example(library: Library, shape: Shape) -> Workload:
    x1, x2, y, theirs = torch.rand(shape), torch.rand(shape), torch.empty(shape), torch.empty(shape)
    return Workload([x1, x2], [y], library.bind("add_example", x1, x2, y), lambda: [torch.add(x1, x2, out=theirs)])


def xlog1py(library: Library, shape: Shape, dtype: torch.dtype, broadcast: bool) -> Workload:
    x = torch.randn(shape).to(dtype)
    y = (torch.rand(shape[1:] if broadcast else shape) * 4 - 0.9).to(dtype)
    z, theirs = torch.empty_like(x), torch.empty_like(x)
    return Workload([x, y], [z], library.bind("xlog1py", x, y, z), lambda: [torch.special.xlog1py(x, y, out=theirs)])


def cummin(library: Library, shape: Shape, dim: int, falling: bool = False) -> Workload:
    x = torch.randn(shape)
    if falling:
        x -= torch.arange(shape[1])
    ours, theirs = [(torch.empty(shape), torch.empty(shape, dtype=torch.int64)) for _ in range(2)]
    return Workload([x], ours, library.bind("cummin", x, ctypes.c_int64(dim), *ours),
                    lambda: list(torch.cummin(x, dim, out=theirs)))


def maximum_grad(library: Library, shape: Shape, x2_shape: Callable[[Shape], Shape]) -> Workload:
    grads, x1, x2 = torch.rand(shape), torch.rand(shape), torch.rand(x2_shape(shape))
    y1, y2 = torch.empty_like(x1), torch.empty_like(x2)
    first, second = torch.empty(shape), torch.empty(shape)
    wins, zero = torch.empty(shape, dtype=torch.bool), torch.zeros(())

    def peer() -> Tensors:
        torch.ge(x1, x2, out=wins)
        torch.where(wins, grads, zero, out=first)
        torch.where(wins, zero, grads, out=second)
        return first, second.sum_to_size(x2.shape)
    return Workload([grads, x1, x2], [y1, y2], library.bind("maximum_grad", grads, x1, x2, True, True, y1, y2), peer)


def encode_e2m1(scaled: torch.Tensor) -> torch.Tensor:
    """PyTorch has no cast to FP4. Scaled to float16's subnormals, E2M1 is float16 cut to one fraction bit."""
    bits = (scaled.clamp(-6, 6) * 2.0**-14).to(torch.float16).view(torch.int16)
    rounded = bits + 0xff + ((bits >> 9) & 1)
    codes = (((rounded >> 9) & 7) | ((bits >> 12) & 8)).to(torch.uint8)
    return codes[:, 0::2] | (codes[:, 1::2] << 4)


def swiglu_in_torch(x: torch.Tensor, axis: int, fp4: bool) -> Tensors:
    linear, gate = x.chunk(2, dim=-1)
    activations = (torch.nn.functional.silu(gate.float()) * linear).to(x.dtype)
    blocks = activations.unflatten(axis, (-1, 32))
    exponents = blocks.abs().amax(dim=axis, keepdim=True).view(torch.int16) >> 7
    scales = (exponents - (2 if fp4 else 8)).clamp(min=0)
    scaled = (blocks * ((254 - scales) << 7).view(torch.bfloat16)).reshape(activations.shape)
    codes = encode_e2m1(scaled) if fp4 else scaled.clamp(-448, 448).to(torch.float8_e4m3fn).view(torch.uint8)
    pairs = scales.squeeze(axis).to(torch.uint8).unflatten(axis, (-1, 2))
    return codes, pairs.movedim(axis, -1).contiguous()


def swiglu_mx_quant(library: Library, shape: Shape, axis: int, dst_type: int) -> Workload:
    rows, columns = shape
    fp4 = dst_type == FLOAT4_E2M1
    x = torch.randn(rows, 2 * columns).to(torch.bfloat16)
    y = torch.empty(rows, columns // 2 if fp4 else columns, dtype=torch.uint8)
    scales = torch.empty((rows, columns // 64, 2) if axis == -1 else (rows // 64, columns, 2), dtype=torch.uint8)
    attrs = SwigluAttrs(activate_dim=-1, axis=axis, dst_type=dst_type)
    ours = library.bind("swiglu_mx_quant", x, None, attrs, describe(y, dst_type), describe(scales, FLOAT8_E8M0))
    return Workload([x], [y, scales], ours, lambda: swiglu_in_torch(x, axis, fp4))


ROWS = [
    Row("AddExample float32", 1, add_example),
    Row("Cummin float32, last axis", 1, partial(cummin, dim=-1)),
    Row("Cummin float32, last axis, falling data", 1, partial(cummin, dim=-1, falling=True)),
    Row("Cummin float32, first axis", 6, partial(cummin, dim=0)),
    *(Row(f"Xlog1py {name}{', y a row' if broadcast else ''}", 6,
          partial(xlog1py, dtype=getattr(torch, name), broadcast=broadcast), threaded=not broadcast)
      for name in ("float32", "float16", "bfloat16") for broadcast in (False, True)),
    Row("MaximumGrad float32, device form", 4, partial(maximum_grad, x2_shape=lambda s: s)),
    Row("MaximumGrad float32, y2 summed to a row", 4, partial(maximum_grad, x2_shape=lambda s: (1, s[1]))),
    Row("MaximumGrad float32, y2 summed to a column", 4, partial(maximum_grad, x2_shape=lambda s: (s[0], 1))),
    *(Row(f"SwigluMxQuant bfloat16 to {name}, axis {axis}", 8 if name == "FP8" else 5,
          partial(swiglu_mx_quant, axis=axis, dst_type=dst_type), threaded=True, compiled=True)
      for name, dst_type in (("FP4", FLOAT4_E2M1), ("FP8", FLOAT8_E4M3FN)) for axis in (-1, -2)),
]
