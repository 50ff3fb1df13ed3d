"""Runs a Python model for opfuzz: opfuzz_worker.py MODEL DEVICE OPERATORS.

Descriptor 3 carries JSON messages, each after its length in 8 bytes, and descriptor 4 is the memory that holds the
tensors. harness/targets/python/ is the other end. The two ship together, so the messages have no version.
"""

import faulthandler
import hashlib
import json
import linecache
import mmap
import os
import platform
import re
import sys
import time
import traceback
import types
import zlib
from pathlib import Path
from typing import Any, Callable, Dict, List, Optional, Sequence

import numpy as np

from opfuzz_binding import keywords_taken, split_results, with_inputs_first
from opfuzz_compiles import SLOW_SECONDS, CompileWatch
from opfuzz_tensors import ELEMENT_BYTES, Inexpressible, Layout, WrongResult, tensors_for

CHANNEL = 3
SHARED_BLOCK = 4
STILL_WORKING = b"."
SMALL_RESULT = 1 << 12
HEADLINE_LENGTH = 300
TRACEBACK_LENGTH = 700

Answer = Dict[str, Any]
RETURNED: Answer = {}  # the usual answer, sent as an empty message


def printable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", " ")


def is_ours(file: str) -> bool:
    return os.path.basename(file) in ("opfuzz_worker.py", "opfuzz_binding.py")


def model_frames(problem: BaseException) -> List[traceback.FrameSummary]:
    return [frame for frame in traceback.extract_tb(problem.__traceback__) if not is_ours(frame.filename)]


def headline(problem: BaseException) -> str:
    return printable("".join(traceback.format_exception_only(type(problem), problem)).strip())[:HEADLINE_LENGTH]


def declined(problem: BaseException) -> Answer:
    """Skips are counted by their reason, so numbers that stand alone are taken out of it."""
    reason = re.sub(r"\b\d+(, \d+)*\b", "N", printable(str(problem)).partition("\n")[0])[:100]
    return {"result": "skipped", "message": f"declined: {reason}" if reason else "declined"}


def belongs_to_model(file: str, path: str) -> bool:
    """The model's own file, or a module of the user's in or below its folder."""
    folder = os.path.dirname(path) + os.sep
    return file == path or (file.startswith(folder) and not re.search(r"(^|/)lib/python", file[len(folder):]))


def cause_of(problem: BaseException, path: str) -> str:
    """The exception's type and the model's last statement. Edits elsewhere do not change it."""
    frames = [frame for frame in model_frames(problem) if belongs_to_model(frame.filename, path)]
    if not frames or isinstance(problem, RecursionError):
        return type(problem).__name__
    statement = linecache.getline(frames[-1].filename, frames[-1].lineno or 0).strip()
    return f"{type(problem).__name__}-{zlib.crc32(printable(statement).encode()):08x}"


def build_hash(path: str) -> str:
    """Covers the modules that the model has imported from its folder."""
    files = {str(getattr(module, "__dict__", {}).get("__file__")) for module in list(sys.modules.values())}
    own = sorted(file for file in files if belongs_to_model(file, path) and os.path.isfile(file))
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in own)).hexdigest()[:16]


def load(path: str) -> Dict[str, Any]:
    """The globals of a model's file."""
    module = types.ModuleType("opfuzz_model")
    module.__file__ = path
    sys.modules[module.__name__] = module
    sys.path.insert(0, os.path.dirname(path))
    sys.argv = [path]
    exec(compile(Path(path).read_bytes(), path, "exec"), vars(module))
    return vars(module)


class Model:
    """A model's functions, and the two descriptors by which the harness calls them."""

    def __init__(self, path: str, variables: Dict[str, Any], device: str, operators: Dict[str, List[List[str]]],
                 channel: int, block: int) -> None:
        self.path, self.channel, self.block = path, channel, block
        taken = {name: keywords_taken(variables[name], name, *offered) for name, offered in operators.items()
                 if callable(variables.get(name))}
        if not taken:
            wanted = (f"{name}({', '.join(inputs + named)})" for name, (inputs, named, _) in operators.items())
            raise LookupError(f"{path} defines none of the functions {', '.join(wanted)}")
        self.functions = {name: with_inputs_first(variables[name], len(operators[name][0]), keywords)
                          for name, keywords in taken.items()}
        self.tensors = tensors_for(variables, device)
        # After an exception a device may fail every later call.
        self.fragile = self.tensors.name == "torch" and not (device or "cpu").startswith("cpu")
        self.memory = mmap.mmap(block, 0)
        self.plain_dtypes = {name: self.tensors.dtypes.get(name) for name in ELEMENT_BYTES}
        self.watch = CompileWatch(lambda: self.send(STILL_WORKING))
        self.converters: Dict[str, Callable[[Any], Any]] = {
            "plain": lambda value: value,
            "text": lambda digits: bytes.fromhex(digits).decode(),
            "real": float.fromhex,
            "shape": tuple,
            "dtype": self.tensors.dtype,
            "tensor": self.view,
        }
        self.greeting = {
            "build": f"{build_hash(path)}, Python {platform.python_version()}, "
            f"{self.tensors.describe()}",
            "process": os.getpid(),
            "tensors": self.tensors.name,
            "functions": {
                name: {"keywords": dict.fromkeys(keys), "valid_only": name in variables.get("OPFUZZ_VALID_ONLY", ())}
                for name, keys in taken.items()
            },
        }

    def send(self, text: bytes) -> None:
        os.write(self.channel, len(text).to_bytes(8, "little") + text)

    def view(self, layout: Optional[List[Any]]) -> Any:
        return None if layout is None else self.tensors.view(self.memory, Layout(*layout))

    def answer(
        self, name: str, valid: bool, size: int, inputs: List[Any], keywords: List[Any], outputs: List[Any]
    ) -> Answer:
        if size != len(self.memory):  # shrinking too, which frees the page tables of far strides
            self.memory = mmap.mmap(self.block, size)
        try:
            arguments = [self.view(layout) for layout in inputs]
            named = {key: self.converters[form](value) for key, form, value in keywords}
        except (Inexpressible, ValueError, OverflowError, RuntimeError, MemoryError) as problem:
            self.tensors.finish()  # or the inputs so far would come back from the device over the next case's
            too_much = f"{self.tensors.name} cannot hold a tensor of this size or layout"
            return {"result": "skipped", "message": str(problem) if isinstance(problem, Inexpressible) else too_much}
        started = self.watch.started = time.monotonic()
        try:
            try:
                returned = self.functions[name](*arguments, **named)
            finally:
                seconds, self.watch.started = time.monotonic() - started, 0
                self.tensors.finish()
            answer = self.store(name, split_results(returned), outputs) if valid else RETURNED
            if seconds < SLOW_SECONDS or answer is not RETURNED:
                return answer
            compiled = self.watch.compile_seconds(seconds, lambda: self.functions[name](*arguments, **named))
            return {"result": "compiled", "seconds": compiled} if compiled else RETURNED
        except NotImplementedError as problem:
            return declined(problem)
        except BaseException as problem:
            return self.report(problem) if valid else {"result": "refused", "message": headline(problem)}

    def store(self, name: str, results: Sequence[Any], outputs: List[Any]) -> Answer:
        if len(results) != len(outputs):
            message = f"{name} returned {len(results)} outputs, and should return {len(outputs)}"
            return {"result": "wrong-shape", "detail": "count", "message": message}
        for number, (result, output) in enumerate(zip(results, outputs)):
            if output is None:
                continue
            label, dtype, shape, start = output
            # The usual result needs no conversion, which would show in the time of a small case.
            if type(result) is np.ndarray and result.dtype is self.plain_dtypes.get(dtype) and (
                    result.size < SMALL_RESULT and result.shape == tuple(shape)):
                self.memory[start:start + result.nbytes] = result.tobytes()
                continue
            try:
                bits = self.tensors.patterns(result, dtype, shape)
            except Inexpressible as problem:
                return {"result": "skipped", "message": str(problem)}
            except WrongResult as wrong:
                detail, message = wrong.args
                return {"result": "wrong-shape", "output": number, "detail": detail, "message": f"{label} {message}"}
            np.ndarray(shape, bits.dtype, self.memory, start)[...] = bits
        return RETURNED

    def report(self, problem: BaseException) -> Answer:
        print_exception(problem)
        stack = printable("".join(traceback.format_list(model_frames(problem)))).rstrip()
        return {
            "result": "out-of-memory" if isinstance(problem, MemoryError) else "exception",
            "detail": cause_of(problem, self.path),
            "message": f"{headline(problem)}\n{stack[-TRACEBACK_LENGTH:]}",
            "restart": self.fragile,
        }


def print_exception(problem: BaseException) -> None:
    """Prints the traceback without our own frames, and to the log even if the model has replaced sys.stderr."""
    frames = problem.__traceback__
    while frames is not None and os.path.dirname(frames.tb_frame.f_code.co_filename) == os.path.dirname(__file__):
        frames = frames.tb_next
    os.write(2, printable("".join(traceback.format_exception(type(problem), problem, frames))).encode())


def serve(model: Model) -> None:
    with open(model.channel, "rb") as questions:
        answer: Answer = model.greeting
        decode = json.JSONDecoder().raw_decode
        while True:
            model.send(json.dumps(answer).encode() if answer else b"")
            length = questions.read(8)
            if not length:
                return
            answer = model.answer(*decode(questions.read(int.from_bytes(length, "little")).decode())[0])


def run(path: str, variables: Callable[[], Dict[str, Any]], device: str, operators: str, channel: int,
        block: int) -> int:
    for descriptor in (channel, block):
        os.set_inheritable(descriptor, False)
    faulthandler.enable()
    np.seterr(all="ignore")  # overflow and NaN are what the cases are made of
    try:
        model = Model(path, variables(), device, json.loads(operators), channel, block)
    except Exception as problem:
        print_exception(problem)
        return 1
    serve(model)
    return 0


def main() -> int:
    path, device, operators = sys.argv[1:]
    return run(path, lambda: load(path), device, operators, CHANNEL, SHARED_BLOCK)


if __name__ == "__main__":
    sys.exit(main())
