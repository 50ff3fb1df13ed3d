"""Formulas whose shapes, dtypes and domains are unlike the catalogue's."""

import opfuzz as of


@of.operator(x="... n", mask=of.tensor("... n", dtype="bool"), scale="...", broadcast=True)
def masked_mean(x, mask, scale):
    return of.mean(of.where(mask, x, 0), -1) * scale


@of.operator(codes=of.tensor("... n", dtype=("int8", "uint8"), range=(0, 15)), step="n", zero="n")
def dequantize(codes, step, zero):
    return codes * step + zero


@of.operator(x="... n")
def peak_past_header(x):
    return of.max(abs(x[..., 24:]), -1)


@of.operator(x="... n", w="k")
def fixed_places(x, w):
    return x[..., 70] * w[3]


@of.operator(u="m", v="n", square="n n")
def outer_product(u, v, square):
    return (u[:, None] * v) @ square


@of.operator(x="... 3*n", gain=of.real(-4, 4), mode=of.choice(3, 7, -1), outputs=("low", "place"))
def thirds(x, gain=1.0, mode=3):
    n = x.shape[-1] // 3
    return of.minimum(x[..., :n], gain * x[..., n:2 * n]) + mode, of.argmin(x[..., 2 * n:], -1)


@of.operator(x="... n", y="... n", dim=of.axis(), broadcast=True)
def cosine(x, y, dim=-1):
    return of.sum(x * y, dim) * of.rsqrt(of.sum(x * x, dim) * of.sum(y * y, dim))


@of.operator(x="a b c d", y="e f g h")
def many_names(x, y):
    return x * of.max(y.reshape(-1), 0)


@of.operator(x="... 4 32")
def fixed_core(x):
    return of.sum(of.log(x), -1)


@of.operator(x="...")
def hidden_edges(x):
    return of.where(x * x * x > 777.7, of.exp(x / 3.7 - 1000.3), x + 123.456)
