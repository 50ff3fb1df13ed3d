"""Runs one case on a model, and compares what it returns with what is admitted.

Stand-alone reproducers embed this file after the two that it imports.
"""

import contextlib
import faulthandler
import itertools
import math
import mmap
import os
import sys
import traceback
import types
from typing import Any, Dict, List, Tuple

import numpy as np

from opfuzz_binding import keywords_taken, split_results, with_inputs_first
from opfuzz_tensors import Inexpressible, Layout, NumpyTensors, WrongResult, tensors_for

PASSED, FAILED, NOT_CHECKED = 0, 1, 3
MOST_REPORTS = 10
CHUNK = 1 << 20

Spec = Dict[str, Any]
NULL_DATA: Spec = {}


def ramp_values(fill: Spec, bits: int, turns: Any) -> Any:
    """A ramp moves along the dtype's order, in which a negative float counts down from -1 for -0."""
    steps = np.clip(turns.astype(object) * fill["step"], -(2**63), 2**63 - 1)
    places = np.clip(steps + fill["first"], fill["least"], fill["most"]).astype(np.int64)
    if fill["is_float"]:
        places = np.where(places < 0, ~places | np.int64(-1 << (bits - 1)), places)
    return places.astype(np.uint64) & np.uint64((1 << bits) - 1)


def recipe_values(fill: Spec, bits: int, turns: Any) -> Any:
    values = np.array(fill["values"], np.uint64)
    if fill["kind"] == "ramp":
        return ramp_values(fill, bits, turns)
    if fill["kind"] == "cycle":
        return values[turns % len(values)]
    mix = (turns + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(fill["seed"])  # SplitMix64
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mix = (mix ^ mix >> np.uint64(shift)) * np.uint64(factor)
    return values[(mix >> np.uint64(32)) * np.uint64(len(values)) >> np.uint64(32)]


def place_input(tensors: NumpyTensors, spec: Spec) -> Tuple[Any, Any, Any]:
    """The model's argument, its memory as bit patterns, and what that must still hold after the call."""
    layout = Layout(spec["dtype"], spec["shape"], spec["strides"], spec["offset"])
    size, fill = (spec["bits"] + 7) // 8, spec["fill"]
    shape = [min(length, 1) if stride == 0 else length for length, stride in zip(layout.shape, layout.strides)]
    wanted = np.empty(math.prod(shape), f"u{size}")
    for start in range(0, len(wanted), CHUNK):
        turns = np.arange(start, min(start + CHUNK, len(wanted))) // fill["run"]
        wanted[start:start + CHUNK] = recipe_values(fill, spec["bits"], turns)
    for index, value in fill["patches"]:
        wanted[index] = value
    elements = layout.extent() if len(wanted) > 0 else layout.offset + 1
    buffer = mmap.mmap(-1, elements * size, mmap.MAP_PRIVATE | getattr(mmap, "MAP_NORESERVE", 0x4000))
    strides = [stride * size for stride in layout.strides]
    memory: Any = np.ndarray(shape, wanted.dtype, buffer, layout.offset * size, strides)
    memory[...] = wanted.reshape(shape)
    return tensors.view(buffer, layout), memory, wanted.reshape(shape)


def wrong_values(case: Spec, tensors: NumpyTensors, returned: Any) -> List[str]:
    """An element must match one of its rows. A row may hold only given another element, such as a scale."""
    results = split_results(returned)
    got: Spec = {}
    if len(results) != len(case["outputs"]):
        return [f"{len(results)} outputs came back, and not {len(case['outputs'])}"]
    for result, (name, spec) in zip(results, case["outputs"].items()):
        try:
            got[name] = tensors.patterns(result, spec["dtype"], spec["shape"]).flat if spec["enabled"] else None
        except WrongResult as wrong:
            return [f"{name} {wrong.args[1]}"]

    def holds(name: str, index: int, low: int, high: int) -> bool:
        return low <= int(got[name][index]) <= high

    problems = []
    for (name, index), group in itertools.groupby(case["admitted"], lambda row: tuple(row[:2])):
        rows = list(group)
        if not any(holds(*row[:4]) and (len(row) == 5 or holds(row[5], row[6], row[7], row[7])) for row in rows):
            words = ", or ".join(row[4] for row in rows)
            problems.append(f"{name}: element {index} is {int(got[name][index]):#x}; admitted: {words}")
    return problems


def bind(case: Spec, function: Any, tensors: NumpyTensors, inputs: Spec) -> Tuple[List[Any], Spec]:
    required = [name for name in inputs if name not in case["optional"]]
    attributes = {**case["attrs"], **{name: inputs[name] for name in case["optional"]}}
    extras = {f"{name}_{what}": spec[what] for name, spec in case["outputs"].items() for what in ("shape", "dtype")}
    keywords = {}
    for key in keywords_taken(function, case["function"], required, list(attributes), list(extras)):
        convert: Any = tensors.dtype if key.endswith("_dtype") else tuple
        keywords[key] = attributes[key] if key in attributes else convert(extras[key])
    for key in case["changed"]:
        if key not in keywords:
            raise Inexpressible(f"the function takes no {key}")
    return [inputs[name] for name in required], keywords


def check(case: Spec, model: Spec, device: str) -> List[str]:
    function, valid = model.get(case["function"]), case["broken_rule"] is None
    if not callable(function):
        raise Inexpressible(f"the model has no function {case['function']}")
    if not valid and case["function"] in model.get("OPFUZZ_VALID_ONLY", ()):
        raise Inexpressible("the model takes only valid calls")
    for name, spec in {**case["inputs"], **case["outputs"]}.items():
        if name not in case["optional"] if spec is None else spec is NULL_DATA or min(spec["shape"], default=0) < 0:
            raise Inexpressible("Python has no null tensors, null data or negative extents")
    tensors = tensors_for(model, device)
    placed = {name: place_input(tensors, spec) for name, spec in case["inputs"].items() if spec is not None}
    inputs = {name: placed[name][0] if name in placed else None for name in case["inputs"]}
    arguments, keywords = bind(case, function, tensors, inputs)
    faulthandler.dump_traceback_later(case["seconds"], exit=True)
    try:
        returned = with_inputs_first(function, len(arguments), list(keywords))(*arguments, **keywords)
    except NotImplementedError as problem:
        raise Inexpressible(f"the model declined the call: {problem}") from None
    except (Exception, SystemExit):
        problems = [traceback.format_exc().rstrip()] if valid else []
    else:
        problems = [] if valid else [f"the model accepted an invalid call: {case['broken_rule']}"]
    faulthandler.cancel_dump_traceback_later()
    tensors.finish()
    if valid and not problems:
        problems = wrong_values(case, tensors, returned)
    return problems + [f"{name} was overwritten" for name, (_, now, old) in placed.items() if (now != old).any()]


def check_in_turn(case: Spec, model: Spec, device: str) -> List[str]:
    """The earlier calls are not judged, and a fault that comes only sometimes gets many tries."""
    for call in case["earlier"]:
        with contextlib.suppress(Inexpressible):
            check({**case, **call, "broken_rule": None, "admitted": []}, model, device)
    return next(filter(None, (check(case, model, device) for _ in range(case["tries"]))), [])


def load_model(path: str, torch_model: str) -> Spec:
    module = sys.modules["model"] = types.ModuleType("model")
    module.__file__ = path
    if path == "torch":
        source = torch_model.encode()
    else:
        sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
        with open(path, "rb") as file:
            source = file.read()
    exec(compile(source, path, "exec"), vars(module))
    return vars(module)


def reproduce(case: Spec, torch_model: str) -> int:
    path, device = [*sys.argv[1:], *case["defaults"][len(sys.argv) - 1:]][:2]
    np.seterr(all="ignore")
    try:
        problems = check_in_turn(case, load_model(path, torch_model), device)
    except (Exception, SystemExit) as problem:
        if not isinstance(problem, Inexpressible):
            traceback.print_exc()
        print(f"NOT CHECKED: {problem}")
        return NOT_CHECKED
    print(*problems[:MOST_REPORTS], f"{'FAILED' if problems else 'passed'}: {case['coverage']}", sep="\n")
    return FAILED if problems else PASSED
