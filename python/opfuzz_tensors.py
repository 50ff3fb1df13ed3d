"""Turns bytes into the arrays or tensors that a model takes, and what it returns into bit patterns.

Stand-alone reproducers embed this file, so it imports nothing else of opfuzz.
"""

import importlib
import math
from typing import Any, Callable, List, Mapping, NamedTuple, Sequence, Tuple

import numpy as np

ELEMENT_BYTES = {
    "float64": 8, "float32": 4, "float16": 2, "bfloat16": 2, "int64": 8, "int32": 4, "int16": 2, "int8": 1, "uint8": 1,
    "bool": 1,
}
# These travel as uint8 codes. A result may also have the type that PyTorch or ml_dtypes knows by the second name.
CODED = {
    "float8_e4m3fn": "float8_e4m3fn", "float8_e5m2": "float8_e5m2", "float8_e8m0": "float8_e8m0fnu",
    "float4_e2m1": "float4_e2m1fn", "float4_e1m2": "float4_e1m2fn",
}
UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
# A view keeps its strides on a device while its gaps cost no more than this.
AFFORDABLE_GAP_BYTES = 256 << 20


class Inexpressible(Exception):
    """The call cannot be put to this model. The text is a fixed phrase."""


class WrongResult(Exception):
    """A result of the wrong type, dtype or shape. The arguments are which of those, and a message."""


class Layout(NamedTuple):
    """Where a tensor lies in a buffer: `offset` elements past the byte `start`. Strides count elements."""

    dtype: str
    shape: Sequence[int]
    strides: Sequence[int]
    offset: int = 0
    start: int = 0

    def extent(self) -> int:
        """Elements from `start` to the end of a tensor that is not empty."""
        return self.offset + 1 + sum((length - 1) * stride for length, stride in zip(self.shape, self.strides))


class NumpyTensors:
    """Tensors as NumPy arrays. `bfloat16` is the two-byte dtype that stands for it, if the model names one."""

    name = "numpy"

    def __init__(self, bfloat16: Any = None) -> None:
        self.dtypes: Any = {name: np.dtype(name) for name in ELEMENT_BYTES if name != "bfloat16"}
        self.dtypes.update(dict.fromkeys(CODED, np.dtype("uint8")))
        if bfloat16 is not None:
            self.dtypes["bfloat16"] = np.dtype(bfloat16)
            if self.dtypes["bfloat16"].itemsize != 2:
                raise ValueError("OPFUZZ_BFLOAT16 must be a two-byte dtype, such as np.uint16 or ml_dtypes.bfloat16")

    def describe(self) -> str:
        return f"NumPy {np.__version__}"

    def dtype(self, name: str) -> Any:
        """The model's own dtype for one of opfuzz's names."""
        if name not in self.dtypes:
            raise Inexpressible("NumPy has no bfloat16, and the model sets no OPFUZZ_BFLOAT16")
        return self.dtypes[name]

    def view(self, buffer: Any, layout: Layout) -> Any:
        """A view of the writable `buffer`, with the layout's own strides and offset."""
        dtype = self.dtype(layout.dtype)
        strides = [stride * dtype.itemsize for stride in layout.strides]
        return np.ndarray(layout.shape, dtype, buffer, layout.start + layout.offset * dtype.itemsize, strides)

    def finish(self) -> None:
        """After a call: makes whatever the model wrote into its inputs show in their buffers."""

    def patterns(self, result: Any, dtype: str, shape: Sequence[int]) -> Any:
        """A result as a NumPy array of unsigned bit patterns, with FP4 unpacked. Raises WrongResult."""
        array, native = self._to_numpy(result)
        if native != self.dtype(dtype):
            name = str(native).replace("torch.", "")
            if name.replace("_x2", "") != CODED.get(dtype):
                raise WrongResult("dtype", f"has dtype {name}, and should have {dtype}")
        bits = array.view(UNSIGNED[array.itemsize])
        if dtype.startswith("float4"):
            bits = _unpack_nibbles(bits, tuple(shape))
        if bits.shape != tuple(shape):
            raise WrongResult("shape", f"has shape {list(array.shape)}, and should have {list(shape)}")
        return bits

    def _to_numpy(self, result: Any) -> Tuple[Any, Any]:
        is_jax = type(result).__module__.startswith("jax")
        if not isinstance(result, (np.ndarray, np.generic)) and not is_jax:
            raise WrongResult("type", f"is a {type(result).__name__}, and should be a NumPy array")
        return np.asarray(result), result.dtype


def _unpack_nibbles(codes: Any, shape: Tuple[int, ...]) -> Any:
    if shape and shape[-1] % 2 == 0 and codes.shape == shape[:-1] + (shape[-1] // 2,):
        return np.stack((codes & 15, codes >> 4), axis=-1).reshape(shape)
    if codes.size > 0 and codes.max() > 15:
        raise WrongResult("dtype", f"holds the code {codes.max()}, which does not fit in FP4")
    return codes


class TorchTensors(NumpyTensors):
    """Tensors as torch tensors on `device`."""

    name = "torch"

    def __init__(self, device: str = "") -> None:
        self.torch: Any = importlib.import_module("torch")
        if device.startswith("npu"):
            importlib.import_module("torch_npu")
        self.device = None if device in ("", "cpu") else self.torch.device(device)
        self.dtypes = {name: getattr(self.torch, name) for name in ELEMENT_BYTES}
        self.dtypes.update(dict.fromkeys(CODED, self.torch.uint8))
        self.integers = {1: self.torch.uint8, 2: self.torch.int16, 4: self.torch.int32, 8: self.torch.int64}
        self.copies: List[Tuple[Any, Any]] = []
        if self.device is not None:
            # A device that is missing must stop the run here, and not be blamed on the first case.
            self.torch.ones(1).to(self.device).cpu()

    def describe(self) -> str:
        return f"PyTorch {self.torch.__version__} on {self.device or 'cpu'}"

    def view(self, buffer: Any, layout: Layout) -> Any:
        dtype = self.dtype(layout.dtype)
        if 0 in layout.shape:
            return self.torch.empty_strided(layout.shape, layout.strides, dtype=dtype, device=self.device)
        storage = self.torch.frombuffer(buffer, dtype=dtype, count=layout.extent(), offset=layout.start)
        if self.device is None:
            return storage.as_strided(layout.shape, layout.strides, layout.offset)
        stored = [length if stride != 0 else 1 for length, stride in zip(layout.shape, layout.strides)]
        if (len(storage) - math.prod(stored)) * storage.element_size() <= AFFORDABLE_GAP_BYTES:
            return self._send(storage).as_strided(layout.shape, layout.strides, layout.offset)
        return self._send(storage.as_strided(stored, layout.strides, layout.offset)).expand(layout.shape)

    def _send(self, host: Any) -> Any:
        remote = host.to(self.device, copy=True, memory_format=self.torch.contiguous_format)
        self.copies.append((host, remote))
        return remote

    def finish(self) -> None:
        copies, self.copies = self.copies, []
        for host, remote in copies:
            host.copy_(remote.detach())

    def _to_numpy(self, result: Any) -> Tuple[Any, Any]:
        if not isinstance(result, self.torch.Tensor):
            raise WrongResult("type", f"is a {type(result).__name__}, and should be a torch tensor")
        if result.element_size() not in self.integers:
            raise WrongResult("dtype", f"has dtype {result.dtype}")
        bits = result.detach().cpu().resolve_conj().resolve_neg().view(self.integers[result.element_size()])
        return bits.numpy(), result.dtype


def tensors_for(model: Mapping[str, Any], device: str = "") -> NumpyTensors:
    """The kind of tensors that a model wants, given its globals."""
    kind = model.get("OPFUZZ_TENSORS", "torch" if any(map(_is_from_torch, model.values())) else "numpy")
    makers: Mapping[str, Callable[[], NumpyTensors]] = {
        "numpy": lambda: NumpyTensors(model.get("OPFUZZ_BFLOAT16")),
        "torch": lambda: TorchTensors(device),
    }
    if kind not in makers:
        raise ValueError(f'OPFUZZ_TENSORS is {kind!r}; expected "numpy" or "torch"')
    return makers[kind]()


def _is_from_torch(value: Any) -> bool:
    home = value.__name__ if isinstance(value, type(math)) else getattr(value, "__module__", None)
    return isinstance(home, str) and home.partition(".")[0] == "torch"
