"""`python3 -m opfuzz trace FILE.py[:NAME]` prints the graphs of a file's operators, as a JSON list."""

from __future__ import annotations

import argparse
import json
import os
import sys
import types
from pathlib import Path

from .definition import Operator
from .errors import Place, TraceError, as_trace_error
from .graph import Json

BAD_INPUT = 2


def _load(path: str) -> types.ModuleType:
    try:
        source = Path(path).read_bytes()
    except OSError as problem:
        raise TraceError(f"{path}: {problem.strerror}") from None
    module = sys.modules["opfuzz_definitions"] = types.ModuleType("opfuzz_definitions")
    module.__file__ = path
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    sys.argv = [path]
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except SystemExit:
        raise TraceError(f"{path}: the file exits when it is imported") from None
    except Exception as problem:
        raise as_trace_error(problem, Place(path, 1))
    return module


def graphs(spec: str) -> list[Json]:
    path, _, name = (spec, "", "") if spec.endswith(".py") or ":" not in spec else spec.rpartition(":")
    variables = vars(_load(path))
    found = {key: value for key, value in variables.items() if isinstance(value, Operator)}
    if name:
        operator = found.get(name) or next((each for each in found.values() if each.name == name), None)
        if operator is None:
            cause = f"{name} is not declared with of.operator" if name in variables else f"there is no operator {name}"
            raise TraceError(f"{path}: {cause}; the file defines {', '.join(found) or 'none'}")
        return [{**operator.graph, "name": name}]
    # An operator that the file only imports, to use in a formula, is not one of the file's.
    own = {key: each for key, each in found.items() if each.place and each.place.file == path} or found
    if not own:
        raise TraceError(f"{path}: the file defines no operator; declare one with @of.operator(...)")
    unique = {id(each): (key, each) for key, each in reversed(own.items())}.values()
    return [{**each.graph, "name": each.name if each.is_named or not key.isascii() else key}
            for key, each in reversed(unique)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m opfuzz", description=__doc__)
    parser.add_argument("command", choices=["trace"])
    parser.add_argument("spec", metavar="FILE.py[:NAME]")
    parser.add_argument("--into", type=Path, metavar="FOLDER", help="write each graph to FOLDER/NAME.json instead")
    options = parser.parse_args()
    # What the user's file prints must not get into the JSON.
    output = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    try:
        traced = graphs(options.spec)
    except TraceError as problem:
        print(problem, file=sys.stderr)
        return BAD_INPUT
    with output:
        if options.into is None:
            print(json.dumps(traced), file=output)
            return 0
    options.into.mkdir(parents=True, exist_ok=True)
    for graph in traced:
        (options.into / f"{graph['name']}.json").write_text(json.dumps(graph) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
