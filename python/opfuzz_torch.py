"""The model behind `--target torch`: PyTorch's own operators, and eager compositions where it has none.

Stand-alone reproducers embed this file, so it imports nothing else of opfuzz.
"""

import builtins
from typing import Any, Callable, List, NamedTuple, Optional, Sequence, Tuple

import torch
from torch.nn import functional

OPFUZZ_TENSORS = "torch"
# torch.add broadcasts and promotes by design, and the compositions have no checks of PyTorch's to test.
# It broadcasts and promotes in the catalogue's functions too.
OPFUZZ_VALID_ONLY = (
    "add_example", "maximum_grad", "swiglu_mx_quant", "exp", "expm1", "log", "log1p", "sqrt", "rsqrt", "sin", "cos",
    "tanh", "sigmoid", "erf", "relu", "silu", "gelu", "gelu_tanh", "elu", "softplus", "hardswish", "swiglu", "softmax",
    "log_softmax", "logsumexp", "layer_norm", "rms_norm", "sum", "mean", "var", "cumsum", "argmax", "matmul",
    "attention", "rope", "mx_quantize", "to_fp8", "to_fp4",
)

MAX_RANK = 8
BLOCK = 32
BLOCK_PAIR = 64


def _run_own(operator: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    if any(isinstance(argument, torch.Tensor) and argument.dim() > MAX_RANK for argument in arguments):
        raise NotImplementedError("PyTorch allows higher ranks")
    try:
        return operator(*arguments, **keywords)
    except RuntimeError as problem:
        # Older releases report a missing kernel as a plain RuntimeError.
        if "not implemented for" in str(problem):
            raise NotImplementedError(str(problem)) from None
        raise


def add_example(x1: Any, x2: Any) -> Any:
    return _run_own(torch.add, x1, x2)


def xlog1py(x: Any, y: Any) -> Any:
    if x.dtype != y.dtype:
        raise NotImplementedError("PyTorch promotes mixed dtypes")
    if x.dtype not in (torch.float32, torch.float16, torch.bfloat16):
        raise NotImplementedError("PyTorch allows more dtypes")
    return _run_own(torch.special.xlog1py, x, y)


def cummin(self: Any, dim: int, indices_dtype: Any) -> Tuple[Any, Any]:
    values, indices = _run_own(torch.cummin, self, dim)
    if indices_dtype != torch.int64 and (indices_dtype != torch.int32 or max(self.shape, default=0) > 2**31):
        raise NotImplementedError("PyTorch has no choice of index dtype to refuse")
    return values, indices.to(indices_dtype)


def _sum_to_shape(gradient: Any, shape: Sequence[int]) -> Any:
    if gradient.shape == tuple(shape):
        return gradient
    wide = gradient.float() if gradient.is_floating_point() else gradient
    return wide.sum_to_size(shape).to(gradient.dtype)


def maximum_grad(
    grads: Any, x1: Any, x2: Any, grad_x: bool, grad_y: bool, y1_shape: Sequence[int], y2_shape: Sequence[int]
) -> Tuple[Any, Any]:
    first_wins = x1 >= x2
    zero = grads.new_zeros(())
    y1 = _sum_to_shape(torch.where(first_wins, grads, zero), y1_shape) if grad_x else None
    y2 = _sum_to_shape(torch.where(first_wins, zero, grads), y2_shape) if grad_y else None
    return y1, y2


class MxFormat(NamedTuple):
    mantissa_bits: int
    least_exponent: int
    largest_exponent: int
    largest_code: int
    sign_bit: int


MX_FORMATS = {
    35: MxFormat(2, -14, 15, 0x7B, 0x80),
    36: MxFormat(3, -6, 8, 0x7E, 0x80),
    40: MxFormat(1, 0, 2, 0x7, 0x8),
    41: MxFormat(2, 0, 0, 0x7, 0x8),
}
MX_NUMBERS = {"float8_e5m2": 35, "float8_e4m3fn": 36, "float4_e2m1": 40, "float4_e1m2": 41}


def _block_numbers(counts: List[int], device: Any) -> Any:
    """The block of each position along the quantised axis. Every group starts a new pair of blocks."""
    lengths = torch.tensor(counts, dtype=torch.int64)
    padding = -lengths % BLOCK_PAIR
    padding_before = (padding.cumsum(0) - padding).repeat_interleave(lengths)
    return torch.div(torch.arange(builtins.sum(counts)) + padding_before, BLOCK, rounding_mode="floor").to(device)


def _scale_codes(peak_bits: Any, target: MxFormat, round_up: bool) -> Any:
    """E8M0 codes from the binary32 patterns of the blocks' largest magnitudes."""
    exponent = peak_bits >> 23
    code = exponent - target.largest_exponent
    if round_up:
        code = code + ((peak_bits & 0x7FFFFF) > 0x600000)  # the largest FP8 values are 1.75 times a power of two
    return code.clamp(min=0).masked_fill(exponent == 255, 255)


def _power_of_two(exponent: Any) -> Any:
    """Exact from -127 to 127."""
    return ((exponent + 127) << 23).clamp(min=1 << 22).view(torch.float32)


def _element_codes(values: Any, scale: Any, target: MxFormat, round_mode: str) -> Any:
    negative = values.view(torch.int32) < 0
    scaled = (values.abs() * _power_of_two(127 - scale)).masked_fill(scale == 255, 0)
    exponent = ((scaled.view(torch.int32) >> 23) - 127).clamp(min=target.least_exponent)
    steps = scaled * _power_of_two(target.mantissa_bits - exponent)
    if round_mode == "floor":
        # The scaling may have underflowed, yet a negative value still rounds away from zero.
        steps = torch.where(values < 0, steps.ceil().clamp(min=1), steps.floor())
    else:
        steps = steps.round() if round_mode == "rint" else steps.floor() + (steps.frac() >= 0.5)
    code = (((exponent - target.least_exponent) << target.mantissa_bits) + steps.int()).clamp(max=target.largest_code)
    return (code + negative * target.sign_bit).masked_fill(scale == 255, 0).to(torch.uint8)


def _quantized(
    values: Any, counts: List[int], pairs: int, target: MxFormat, round_mode: str, round_up: bool
) -> Tuple[Any, Any]:
    """Codes and scales along the last axis, which is dealt out to groups of these counts."""
    blocks = _block_numbers(counts, values.device)
    covered = values[..., : len(blocks)].contiguous()
    magnitude_bits = covered.view(torch.int32) & 0x7FFFFFFF
    peak_bits = magnitude_bits.new_zeros(values.shape[:-1] + (2 * pairs,))
    peak_bits.scatter_reduce_(-1, blocks.expand(covered.shape), magnitude_bits, "amax")
    scales = _scale_codes(peak_bits, target, round_up)
    y = torch.zeros_like(values, dtype=torch.uint8)
    y[..., : len(blocks)] = _element_codes(covered, scales[..., blocks], target, round_mode)
    return y, scales.to(torch.uint8).reshape(values.shape[:-1] + (pairs, 2))


def swiglu_mx_quant(
    x: Any, group_index: Optional[Any], activate_dim: int, activate_left: bool, swiglu_mode: int, clamp_limit: float,
    glu_alpha: float, glu_bias: float, group_mode: int, axis: int, dst_type: int, round_mode: str, scale_alg: int,
    max_dtype_value: float,
) -> Tuple[Any, Any]:
    wide = x.float()
    if swiglu_mode == 1:
        gate, linear = wide[..., 0::2], wide[..., 1::2]
    else:
        first, second = wide.chunk(2, activate_dim)
        gate, linear = (first, second) if activate_left else (second, first)
    if swiglu_mode == 0:
        activation = gate / (1 + torch.exp(-gate)) * linear
    elif swiglu_mode == 3:
        activation = (gate / (1 + torch.exp(-gate))).clamp(max=clamp_limit) * linear.clamp(-clamp_limit, clamp_limit)
    else:
        gate, linear = gate.clamp(max=clamp_limit), linear.clamp(-clamp_limit, clamp_limit)
        activation = gate / (1 + torch.exp(gate * -glu_alpha)) * (linear + glu_bias)
    values = activation.to(x.dtype).float().transpose(axis, -1)

    length = values.shape[-1]
    counts, pairs = [length], -(-length // BLOCK_PAIR)
    along_rows = axis % x.dim() != x.dim() - 1
    if along_rows and group_index is not None:
        counts = group_index.tolist()
        if group_mode == 1:
            counts = [total - before for total, before in zip(counts, [0] + counts)]
        pairs = length // BLOCK_PAIR + len(counts)

    y, mxscale = _quantized(values, counts, pairs, MX_FORMATS[dst_type], round_mode, round_up=scale_alg == 1)
    return y.transpose(axis, -1), mxscale.transpose(-3, -2) if along_rows else mxscale


# The catalogue's formulas. Each runs only when --op names it.

def _of_tensor(operator: Any, **fixed: Any) -> Callable[..., Any]:
    return lambda x: _run_own(operator, x, **fixed)


def _along_axis(operator: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, dim: _run_own(operator, x, dim)


def _newer(name: str) -> Any:
    if not hasattr(functional, name):
        raise NotImplementedError(f"this release of PyTorch has no {name}")
    return getattr(functional, name)


exp, expm1, log, log1p = map(_of_tensor, (torch.exp, torch.expm1, torch.log, torch.log1p))
sqrt, rsqrt, sin, cos = map(_of_tensor, (torch.sqrt, torch.rsqrt, torch.sin, torch.cos))
tanh, sigmoid, erf, relu = map(_of_tensor, (torch.tanh, torch.sigmoid, torch.erf, torch.relu))
silu, gelu, softplus = map(_of_tensor, (functional.silu, functional.gelu, functional.softplus))
hardswish = _of_tensor(functional.hardswish)
gelu_tanh = _of_tensor(functional.gelu, approximate="tanh")
softmax, log_softmax, logsumexp = map(_along_axis, (torch.softmax, torch.log_softmax, torch.logsumexp))
sum, mean, cumsum, argmax = map(_along_axis, (torch.sum, torch.mean, torch.cumsum, torch.argmax))


def elu(x: Any, alpha: float) -> Any:
    return _run_own(functional.elu, x, alpha)


def var(x: Any, dim: int, correction: int) -> Any:
    return _run_own(torch.var, x, dim, bool(correction))


def layer_norm(x: Any, gamma: Any, beta: Any, eps: float) -> Any:
    return _run_own(functional.layer_norm, x, gamma.shape, gamma, beta, eps)


def rms_norm(x: Any, gamma: Any, eps: float) -> Any:
    return _run_own(_newer("rms_norm"), x, gamma.shape, gamma, eps)


def matmul(a: Any, b: Any) -> Any:
    return _run_own(torch.matmul, a, b)


def attention(q: Any, k: Any, v: Any, causal: bool) -> Any:
    return _run_own(_newer("scaled_dot_product_attention"), q, k, v, is_causal=causal)


def swiglu(gate: Any, up: Any) -> Any:
    return (functional.silu(gate.float()) * up.float()).to(gate.dtype)


def rope(x: Any, cos: Any, sin: Any, interleaved: bool) -> Any:
    wide, cos, sin = x.float(), cos.float(), sin.float()
    first, second = (wide[..., 0::2], wide[..., 1::2]) if interleaved else wide.chunk(2, -1)
    turned = (first * cos - second * sin, second * cos + first * sin)
    return (torch.stack(turned, -1).flatten(-2) if interleaved else torch.cat(turned, -1)).to(x.dtype)


def mx_quantize(x: Any, format: str) -> Tuple[Any, Any]:
    target = MX_FORMATS[MX_NUMBERS[format]]
    return _quantized(x.float(), [x.shape[-1]], -(-x.shape[-1] // BLOCK_PAIR), target, "rint", round_up=False)


def to_fp8(x: Any, format: str, round_mode: str) -> Any:
    if round_mode != "rint" or not hasattr(torch, format):
        raise NotImplementedError("PyTorch has no such conversion")
    largest = torch.finfo(getattr(torch, format)).max
    return x.float().clamp(-largest, largest).to(getattr(torch, format))


def to_fp4(x: Any, format: str, round_mode: str) -> Any:
    values = x.float().clamp(-8, 8).contiguous()
    unscaled = torch.full_like(values, 127, dtype=torch.int32).masked_fill(values.isnan(), 255)
    return _element_codes(values, unscaled, MX_FORMATS[MX_NUMBERS[format]], round_mode)
