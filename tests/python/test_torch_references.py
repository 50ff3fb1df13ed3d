"""Unchanged torch references, for given shapes and for declared ones."""

import math

import opfuzz as of
import pytest
from references import admits_only_its_own_result

torch = pytest.importorskip("torch")
F = torch.nn.functional


def random(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


def rms_norm(x, w, eps=1e-6):
    wide = x.float()
    return w * (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + eps)).to(x.dtype)


def gated(x, w):
    gate, up = x.chunk(2, dim=-1)
    return torch.cat([F.silu(gate) * up, F.gelu(up, approximate="tanh")], -1) * w * x.shape[-1] ** -0.5


def attention(x, w):
    scores = (x * w) @ x.transpose(-1, -2) / math.sqrt(x.size(-1))
    hidden = torch.ones(x.shape[-2], x.shape[-2], dtype=torch.bool).triu(1)
    return scores.masked_fill(hidden, float("-inf")).softmax(-1) @ x


def in_place(x, w):
    out = torch.empty_like(x)
    out[..., 0::2] = x[..., 1::2]
    out[..., 1::2] = -x[..., 0::2]
    return out.mul_(w)


def rotary(x, w):
    turn = torch.polar(torch.ones_like(w[::2]), w[::2])
    return torch.view_as_real(torch.view_as_complex(x.reshape(*x.shape[:-1], -1, 2)) * turn).flatten(-2)


def backward(x, w):
    x, w = x.detach().requires_grad_(), w.detach().requires_grad_()
    return torch.autograd.grad(F.layer_norm(x, w.shape, w), (x, w), x.detach().flip(-1))


def loss(x, w):
    return F.cross_entropy(x[0], torch.tensor([1, 7, 0, 2, 2]))


@pytest.mark.parametrize("reference", [rms_norm, gated, attention, in_place, rotary, backward, loss])
def test_a_function_admits_only_its_own_result(reference):
    admits_only_its_own_result(reference, random(2, 5, 8), random(8))


def test_a_module_is_judged_with_its_parameters_as_they_are_now():
    torch.manual_seed(1)
    layers = torch.nn.Sequential(torch.nn.ConvTranspose2d(2, 4, (2, 3), 2, 1, 1, groups=2), torch.nn.MaxPool2d(2, 1, 1),
                                 torch.nn.Conv2d(4, 2, 2, dilation=2), torch.nn.AvgPool2d(2))
    x = random(2, 2, 4, 3)
    before = layers(x)
    of.assert_admitted(before, layers, x)
    layers[0].bias.data += 0.01
    with pytest.raises(AssertionError, match="does not admit"):
        of.assert_admitted(before, layers, x)


def test_bfloat16_tensors_may_have_any_strides():
    x, w = random(8, 5).bfloat16().t(), random(8).bfloat16()
    of.assert_admitted(rms_norm(x, w), rms_norm, x, w)
    with pytest.raises(AssertionError, match="does not admit"):
        of.assert_admitted(rms_norm(x, w) * 1.02, rms_norm, x, w)


@pytest.mark.parametrize("reference, declared", [
    (rms_norm, {"x": "... n", "w": "n", "eps": of.real(1e-12, 1e-2)}),
    (gated, {"x": "... 2*n", "w": "2*n"}),
    (attention, {"x": "... s d", "w": "d"}),
])
def test_a_declared_reference_serves_every_shape(reference, declared):
    operator = of.operator(reference, **declared)

    def kernel(x, w, **attributes):
        return reference(x.double(), w.double(), **attributes).float()

    scope = {"dtype": torch.float32, "max_elements": 300, "runs": 60, "seed": 1, "tensors": "torch"}
    assert of.check(kernel, operator, **scope)["elements"] > 500


def test_a_cast_to_the_inputs_dtype_follows_the_call():
    steps = of.operator(rms_norm, x="... n", w="n").graph["variants"][0]["steps"]
    assert [step["dtype"] for step in steps if step["op"] == "astype"] == ["call"]


@pytest.mark.parametrize("function, cause", [
    (lambda x: torch.sort(x).values, "torch's sort is not a step"),
    (lambda x: x if torch.max(x) > 0 else -x, "a branch on a tensor's value"),
    (lambda x: torch.exp(x) if x.shape[-1] > 12 else x, "a branch or a loop on an extent"),
    (lambda x: torch.exp(x) * math.log(x.shape[-1]), "varies with n"),
    (lambda x: torch.softmax(x, 1), "works along the batch axes"),
    (lambda x: torch.mul(*x.chunk(2, -1)), "extents disagree"),
])
def test_what_cannot_be_traced_is_named_with_its_line(function, cause):
    with pytest.raises(of.TraceError, match=cause) as raised:
        of.operator(function, x="... n").graph
    assert raised.value.place == (__file__, function.__code__.co_firstlineno)
