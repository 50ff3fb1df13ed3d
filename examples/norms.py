"""An operator from a formula. examples/rms_norm.c is a kernel for it."""
import opfuzz as of


@of.operator(x="... n", gamma="n", eps=of.real(1e-12, 1e-2))
def rms_norm(x: of.Tensor, gamma: of.Tensor, eps: float = 1e-6) -> of.Tensor:
    return x * of.rsqrt(of.mean(x * x, axis=-1, keepdims=True) + eps) * gamma
