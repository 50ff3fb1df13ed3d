"""The formulas that `--op NAME` knows. The build traces them, so the command needs no Python for them."""

from __future__ import annotations

import math
from typing import Any

import opfuzz as of
from opfuzz import Tensor

elementwise = of.operator(x="...")
along_axis = of.operator(x="... n", dim=of.axis())
EPSILON = of.real(1e-12, 1e-2)
ROUND_MODES = of.choice("rint", "floor", "round")


@elementwise
def exp(x: Tensor) -> Tensor:
    """e to the power of x"""
    return of.exp(x)


@elementwise
def expm1(x: Tensor) -> Tensor:
    """exp(x) - 1, accurate near zero"""
    return of.expm1(x)


@elementwise
def log(x: Tensor) -> Tensor:
    """The natural logarithm"""
    return of.log(x)


@elementwise
def log1p(x: Tensor) -> Tensor:
    """log(1 + x), accurate near zero"""
    return of.log1p(x)


@elementwise
def sqrt(x: Tensor) -> Tensor:
    """The square root"""
    return of.sqrt(x)


@elementwise
def rsqrt(x: Tensor) -> Tensor:
    """1 / sqrt(x)"""
    return of.rsqrt(x)


@elementwise
def sin(x: Tensor) -> Tensor:
    """The sine"""
    return of.sin(x)


@elementwise
def cos(x: Tensor) -> Tensor:
    """The cosine"""
    return of.cos(x)


@elementwise
def tanh(x: Tensor) -> Tensor:
    """The hyperbolic tangent"""
    return of.tanh(x)


@elementwise
def sigmoid(x: Tensor) -> Tensor:
    """1 / (1 + exp(-x))"""
    return of.sigmoid(x)


@elementwise
def erf(x: Tensor) -> Tensor:
    """The error function"""
    return of.erf(x)


@elementwise
def relu(x: Tensor) -> Tensor:
    """max(x, 0), which keeps a NaN"""
    return of.maximum(x, 0)


@elementwise
def silu(x: Tensor) -> Tensor:
    """x * sigmoid(x)"""
    return x * of.sigmoid(x)


@elementwise
def gelu(x: Tensor) -> Tensor:
    """x / 2 * (1 + erf(x / sqrt(2)))"""
    return 0.5 * x * (1 + of.erf(x * math.sqrt(0.5)))


@elementwise
def gelu_tanh(x: Tensor) -> Tensor:
    """GELU's approximation by tanh"""
    return 0.5 * x * (1 + of.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


@of.operator(x="...", alpha=of.real(0.125, 8))
def elu(x: Tensor, alpha: Any = 1.0) -> Tensor:
    """x above zero, and otherwise alpha * expm1(x)"""
    return of.where(x > 0, x, alpha * of.expm1(x))


@elementwise
def softplus(x: Tensor) -> Tensor:
    """log(1 + exp(x)), without overflow"""
    return of.maximum(x, 0) + of.log1p(of.exp(-abs(x)))


@elementwise
def hardswish(x: Tensor) -> Tensor:
    """x * clip(x + 3, 0, 6) / 6"""
    return of.either(x * of.clip(x + 3, 0, 6) / 6, x * of.clip(x / 6 + 0.5, 0, 1))


@of.operator(gate="...", up="...")
def swiglu(gate: Tensor, up: Tensor) -> Tensor:
    """silu(gate) * up"""
    return gate * of.sigmoid(gate) * up


@along_axis
def softmax(x: Tensor, dim: int = -1) -> Tensor:
    """exp(x) over its sum along an axis"""
    powers = of.exp(x - of.max(x, dim, keepdims=True))
    return powers / of.sum(powers, dim, keepdims=True)


@along_axis
def log_softmax(x: Tensor, dim: int = -1) -> Tensor:
    """The logarithm of softmax"""
    shifted = x - of.max(x, dim, keepdims=True)
    return shifted - of.log(of.sum(of.exp(shifted), dim, keepdims=True))


@along_axis
def logsumexp(x: Tensor, dim: int = -1) -> Tensor:
    """log(sum(exp(x))) along an axis, without overflow"""
    peak = of.max(x, dim)
    shift = of.where(abs(peak) == math.inf, 0, peak)
    return shift + of.log(of.sum(of.exp(x - shift[..., None]), dim))


@of.operator(x="... n", gamma="n", beta="n", eps=EPSILON)
def layer_norm(x: Tensor, gamma: Tensor, beta: Tensor, eps: Any = 1e-5) -> Tensor:
    """The last axis brought to mean 0 and variance 1, times gamma, plus beta"""
    deviation = x - of.mean(x, -1, keepdims=True)
    return deviation * of.rsqrt(of.mean(deviation * deviation, -1, keepdims=True) + eps) * gamma + beta


@of.operator(x="... n", gamma="n", eps=EPSILON)
def rms_norm(x: Tensor, gamma: Tensor, eps: Any = 1e-6) -> Tensor:
    """x over the root mean square of its last axis, times gamma"""
    return x * of.rsqrt(of.mean(x * x, -1, keepdims=True) + eps) * gamma


@along_axis
def sum(x: Tensor, dim: int = -1) -> Tensor:
    """The sum along an axis"""
    return of.sum(x, dim)


@along_axis
def mean(x: Tensor, dim: int = -1) -> Tensor:
    """The mean along an axis"""
    return of.mean(x, dim)


@of.operator(x="... n", dim=of.axis(), correction=of.choice(0, 1))
def var(x: Tensor, dim: int = -1, correction: int = 0) -> Tensor:
    """The variance along an axis: the squared deviations over n - correction"""
    return of.var(x, dim, ddof=correction)


@along_axis
def cumsum(x: Tensor, dim: int = -1) -> Tensor:
    """The running sum along an axis"""
    return of.cumsum(x, dim)


@along_axis
def argmax(x: Tensor, dim: int = -1) -> Tensor:
    """The index of the largest element along an axis"""
    return of.argmax(x, dim)


@of.operator(a="... m k", b="... k n")
def matmul(a: Tensor, b: Tensor) -> Tensor:
    """The matrix product"""
    return a @ b


@of.operator(q="... l d", k="... s d", v="... s e", causal=of.choice(False, True))
def attention(q: Tensor, k: Tensor, v: Tensor, causal: bool = False) -> Tensor:
    """softmax(q @ k.T / sqrt(d)) @ v; if causal, query i sees keys 0 to i"""
    keys, scale = of.swapaxes(k, -1, -2), of.rsqrt(q.shape[-1])
    root = of.sqrt(scale)
    scores = of.either(q @ keys * scale, (q * scale) @ keys, (q * root) @ (keys * root))
    if causal:
        # A kernel may skip a hidden key, or add -inf to its score and weigh its value by 0. These differ for NaN, so
        # such a value is also taken as inf, whose product with 0 is open.
        seen = of.arange(k.shape[-2]) <= of.arange(q.shape[-2])[:, None]
        scores = of.where(seen, scores, of.either(-math.inf, scores - math.inf))
        v = of.either(v, of.where(v == v, v, math.inf))
    powers = of.exp(scores - of.max(scores, -1, keepdims=True))
    total = of.sum(powers, -1, keepdims=True)
    # Until it meets the largest score, a one-pass kernel gives values weights of up to 1, so its sum may overflow
    # wherever theirs does. This term is 0, and open there.
    overflow = 0 * of.sum(of.where(of.abs(v) < math.inf, of.abs(v), 0), -2, keepdims=True)
    return of.either((powers / total) @ v, powers @ v / total) + overflow


@of.operator(x="... s 2*d", cos=of.tensor("s d", range=(-1, 1)), sin=of.tensor("s d", range=(-1, 1)),
             interleaved=of.choice(False, True))
def rope(x: Tensor, cos: Tensor, sin: Tensor, interleaved: bool = False) -> Tensor:
    """The rotary embedding: turns pairs taken from the two halves of the last axis, or neighbours if interleaved"""
    half = cos.shape[-1]
    first, second = (x[..., 0::2], x[..., 1::2]) if interleaved else (x[..., :half], x[..., half:])
    turned = [first * cos - second * sin, second * cos + first * sin]
    return of.stack(turned, -1).reshape(x.shape) if interleaved else of.concatenate(turned, -1)


@of.operator(x="... 2*n", format=of.choice("float8_e4m3fn", "float8_e5m2", "float4_e2m1", "float4_e1m2"),
             outputs=("y", "mxscale"))
def mx_quantize(x: Tensor, format: str = "float8_e4m3fn") -> tuple[Tensor, Tensor]:
    """Codes and E8M0 scales for blocks of 32 along the last axis"""
    return of.mx_quantize(x, -1, format, "rint")


@of.operator(x="...", format=of.choice("float8_e4m3fn", "float8_e5m2"), round_mode=ROUND_MODES)
def to_fp8(x: Tensor, format: str = "float8_e4m3fn", round_mode: str = "rint") -> Tensor:
    """The conversion to FP8, which saturates"""
    return of.rounded(x, format, round_mode)


@of.operator(x="... 2*n", format=of.choice("float4_e2m1", "float4_e1m2"), round_mode=ROUND_MODES)
def to_fp4(x: Tensor, format: str = "float4_e2m1", round_mode: str = "rint") -> Tensor:
    """The conversion to FP4, which saturates"""
    return of.rounded(x, format, round_mode)
