"""Writes traced steps in the graph's format, which docs/formula-graph.md describes."""

from __future__ import annotations

import json
import math
from typing import Any, Sequence

from . import dtypes
from .errors import TraceError
from .extents import Extent, to_json
from .moves import MOVES
from .symbolic import Tensor

VERSION = 1
MAX_INPUTS = 8
MAX_OUTPUTS = 4
MAX_ATTRIBUTES = 12
MAX_RANK = 8
MAX_VARIANTS = 64
MAX_STEPS = 4096

Json = dict[str, Any]


def in_order(results: Sequence[Tensor]) -> list[Tensor]:
    """The steps that the results need, each after its operands."""
    done: dict[int, Tensor] = {}
    pending = [result.fixed() for result in reversed(results)]
    while pending:
        waiting = [arg for arg in pending[-1].args if id(arg) not in done]
        if waiting:
            pending += reversed(waiting)
        else:
            step = pending.pop()
            done[id(step)] = step
    return list(done.values())


def last_computed(result: Tensor) -> Tensor:
    """The step that gives an output its dtype."""
    result = result.fixed()
    while result.op in MOVES:
        result = result.args[0]
    return result


def _member_json(value: Any) -> Any:
    if isinstance(value, (tuple, list)):
        return [_member_json(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return to_json(value) if isinstance(value, Extent) else value


def _members(step: Tensor) -> Json:
    array = step.members.get("array")
    if array is None:
        return step.members
    if not step.shape:
        return {"value": array.item()}
    return {"values": array if isinstance(array, list) else array.reshape(-1).tolist(), "shape": step.shape}


def _changes_nothing(step: Tensor, is_last: bool) -> bool:
    """Every step is taken to be float32 or better, so a cast up to that only matters as an output's dtype."""
    if step.op != "astype" or not dtypes.is_float(step.args[0].kind):
        return False
    narrows_input = step.args[0].op == "parameter" and step.args[0].kind == "float64"
    return step.kind == "float64" or step.kind == "float32" and not is_last and not narrows_input


def variant_json(results: Sequence[Tensor], file: str) -> Json:
    """The members "steps" and "results". Equal steps are written once."""
    steps: list[Json] = []
    numbers: dict[int, int] = {}
    by_text: dict[str, int] = {}
    last = {id(last_computed(result)) for result in results}
    for step in in_order(results):
        args = [numbers[id(arg)] for arg in step.args]
        if _changes_nothing(step, id(step) in last):
            numbers[id(step)] = args[0]
            continue
        if step.ndim > MAX_RANK:
            raise TraceError(f"{step.op} has {step.ndim} axes, and the limit is {MAX_RANK}", step.place)
        if any(arg.op.startswith("mx_") for arg in step.args):
            raise TraceError("the codes and scales of mx_quantize must be returned as they are", step.place)
        written = {"op": step.op, "args": args, **{key: _member_json(value) for key, value in _members(step).items()}}
        if written.get("dtype") == "float64":
            written["dtype"] = "float32"
        numbers[id(step)] = by_text.setdefault(json.dumps(written), len(steps))
        if numbers[id(step)] == len(steps):
            steps.append({**written, "line": step.place.line} if step.place and step.place.file == file else written)
        if len(steps) > MAX_STEPS:
            raise TraceError(f"the formula has more than {MAX_STEPS} steps, which is the limit", step.place)
    return {"steps": steps, "results": [numbers[id(result.fixed())] for result in results]}
