"""`of.check`: the whole search, on a Python callable."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

from . import dtypes, kernel as kernels, program
from .definition import Operator, name_of, operator_named
from .graph import Json
from .program import Words
from .tracing import Function

DEFAULT_SECONDS = 10


@dataclass
class Settings:
    """What the pytest plug-in sets. `seconds` and `seed` override a call's own."""

    seconds: float | None = None
    seed: int | None = None
    saved: Path = Path(".opfuzz")
    test: str | None = None


settings = Settings()


def _saved_folder(kernel: Function, graph: Json, scope: Sequence[str]) -> Path:
    """Failures are kept apart by test, formula and scope, so that no check replays what it would never send."""
    owner = settings.test or f"{getattr(kernel, '__module__', '')}.{getattr(kernel, '__qualname__', name_of(kernel))}"
    steps = [[{**step, "line": 0} for step in variant["steps"]] for variant in graph["variants"]]
    identity = json.dumps([owner, graph["parameters"], graph.get("errors"), steps, scope])
    label = re.sub(r"\W+", "_", owner.rpartition("::")[2], flags=re.ASCII).strip("_")[-60:]
    return settings.saved / f"{label}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}"


def _case_text(case: Path) -> str:
    """The attributes and inputs of a case, a line for each."""
    content = json.loads(case.read_text())
    lines = [f"  {name} = {json.dumps(value)}" for part in ("attrs", "inputs")
             for name, value in content.get(part, {}).items()]
    return "\n".join(line if len(line) < 400 else f"{line[:400]} ..." for line in lines)


def _failure(case: Path, found: Json, rules: Sequence[str], repeat: Json, origin: str,
             environment: dict[str, str]) -> AssertionError:
    try:
        explanation = program.run("explain", case, *rules, environment=environment).stdout.rstrip()
    except program.CannotRun:
        explanation = found["message"]
    # The stand-in for a model's file, and the frames below the kernel's own, mean nothing to the user.
    explanation = re.sub(r"== .*kernel\.py: fail\n\n|.*_worker\.py.* in answer\n(  \|   File .*\n)*", "", explanation)
    keywords = "".join(f", {name}={value!r}" for name, value in repeat.items() if value is not None)
    return AssertionError(f"{found['key']}, {origin}\n{_case_text(case)}\n"
                          f"{program.with_keywords(explanation)}\n\n"
                          f"To repeat it: of.check(kernel, operator, case={str(case)!r}{keywords})")


def _keep(finding: Path, folder: Path) -> Path:
    kept = folder / finding.name
    shutil.rmtree(kept, ignore_errors=True)
    shutil.copytree(finding, kept)
    return kept / "case.json"


def check(kernel: Function, operator: Operator | str, *, seconds: float | None = None, runs: int | None = None,
          seed: int | None = None, dtype: Any = None, layout: str | None = None, max_elements: int | None = None,
          accuracy: str | None = None, allow: Words = None, known: Words = None, timeout: float | None = None,
          device: Any = None, jobs: int | None = None, tensors: str | None = None, start: str | None = None,
          case: str | Path | None = None) -> Json:
    """Fuzzes `kernel` against an operator, and raises AssertionError with the first finding, shrunk.

    Failures are saved, and replayed first the next time; `case` replays one file and searches nothing. `tensors` is
    "numpy" or "torch", and `start` is "fork" or "spawn"; both are chosen if left out. The other keywords are the
    options of `opfuzz fuzz`, whose JSON document is returned.
    """
    __tracebackhide__ = True
    operator = operator_named(operator) if isinstance(operator, str) else operator
    if not isinstance(operator, Operator) or not callable(kernel):
        raise TypeError('check takes a kernel and an operator, as in check(kernel, of.operator(reference, x="... n"))')
    graph = operator.graph
    kinds = [dtypes.name_of(each) for each in (dtype if isinstance(dtype, (list, tuple)) else [dtype]) if each]
    scope = program.options(dtype=kinds, layout=layout, max_elements=max_elements)
    saved = _saved_folder(kernel, graph, scope)
    repeat = {"accuracy": accuracy, "allow": allow, "timeout": timeout, "device": device and str(device)}
    seconds = settings.seconds or seconds or (None if runs else DEFAULT_SECONDS)
    with tempfile.TemporaryDirectory(prefix="opfuzz-") as name, kernels.as_target(
            Path(name), kernel, operator.name, tensors or kernels.tensor_kind(kernel, operator), start
    ) as (target, environment):
        rules = [*target, *program.options(**repeat)]
        repeat.update(tensors=tensors, start=start)
        earlier = [Path(case)] if case else sorted(saved.glob("*/case.json"))
        for file in earlier:
            try:
                replayed = program.run_json("replay", file, *rules, *program.options(known=known),
                                            environment=environment)
            except program.CannotRun:
                if case:
                    raise
                continue  # the kernel now declines it, or else the search fails in the same way
            result = replayed["results"][0]
            if result["verdict"] == "fail" and not result["known"]:
                found = {"key": result["key"], "message": result["reason"]}
                raise _failure(file, found, rules, repeat, "in a saved case", environment)
        if case:
            return dict(replayed)
        (Path(name) / "graph.json").write_text(json.dumps(graph))
        run: Json = program.run_json(
            "fuzz", "--stop-on-finding", *rules, *scope, *program.options(
                op=Path(name) / "graph.json", out=Path(name) / "run", time=seconds, runs=runs, known=known, jobs=jobs,
                seed=seed if settings.seed is None else settings.seed), environment=environment)
        for found in run["findings"]:
            if not found["known"]:
                raise _failure(_keep(Path(found["case"]).parent, saved), found, rules, repeat,
                               f"after {found['cases']} cases with seed {run['seed']}", environment)
    if run["interrupted"]:
        raise KeyboardInterrupt
    missed = [kind for kind, checked in run["dtypes_checked"].items() if not checked]
    if missed:
        raise program.CannotRun(f"nothing was checked in {', '.join(missed)}: the kernel declined it, NumPy lacks it, "
                                "or the run was too short")
    return run
