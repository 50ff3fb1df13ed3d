"""`of.assert_admitted`: judges one result against a reference."""

from __future__ import annotations

import json
import os
import tempfile
import warnings
from pathlib import Path
from typing import Any, Sequence

from . import arrays, concrete, dtypes, graph, program, steps, tracing
from .concrete import Formula
from .declarations import AxisDeclaration
from .definition import Operator, default_outputs, name_of, operator_named, signature_of
from .errors import TraceError
from .graph import Json
from .moves import permute
from .program import Words
from .symbolic import Tensor, as_tensor
from .tracing import Function

# The first class of widths, by the result's dtype, whose sets span a sixteenth of their value or more.
WIDE_CLASSES = {"float32": 11, "float16": 5, "bfloat16": 3}


def _along_given_axis(operator: Operator) -> Function:
    """A definition with `of.axis()` is written for the last axis, whichever one its caller names."""
    def call(*arguments: Any, **keywords: Any) -> Any:
        values = dict(operator.signature.bind_partial(*arguments, **keywords).arguments)
        axes = [values.pop(each["name"], each["default"]) for each in operator.parameters
                if isinstance(operator.declared[each["name"]], AxisDeclaration)]
        rank = max((values[name].ndim for name in operator.batched), default=0)
        if axes and not -rank <= axes[0] < rank:
            raise TraceError(f"axis {axes[0]} is not an axis of a tensor of rank {rank}")
        axis = axes[0] % rank - rank if axes else -1
        for name in operator.batched if axis != -1 else ():
            values[name] = _moved(values[name], axis, -1)
        bound = operator.bind(values)
        results = tracing.as_results(operator.function(*bound.args, **bound.kwargs), operator.function)
        return [_moved(each, -1, axis) if axis != -1 and each.ndim == rank else each for each in results]

    setattr(call, "__wrapped__", operator.function)
    return call


def _moved(x: Any, source: int, destination: int) -> Any:
    order = list(range(x.ndim))
    order.insert(destination % x.ndim, order.pop(source))
    return x.permute(order) if arrays.is_torch(x) else permute(as_tensor(x), order)


def _natural_dtype(result: Tensor, call_dtype: str) -> str:
    """The dtype that the graph gives an output."""
    last = graph.last_computed(result)
    is_stated = last.op in ("astype", "rounded", "argmax", "argmin", "mx_codes", "mx_scales", *steps.COMPARISONS,
                            *steps.LOGIC)
    return last.kind if is_stated else call_dtype


def _judged_dtype(label: str, result: Any, wanted: Tensor, formula: Formula) -> str:
    """A result may not choose a looser tolerance by coming in a dtype that nothing asked for."""
    kind = dtypes.name_of(result.dtype)
    given = {dtypes.name_of(array.dtype) for array in formula.inputs.values()}
    if wanted.op.startswith("mx_") and kind in ("uint8", wanted.kind):
        return wanted.kind
    if kind == "float64" and given - {"bool", *dtypes.INTEGERS} == {"float64"}:
        raise TypeError(f"{label} and its inputs are float64, and opfuzz judges kernels of float32 or narrower; "
                        "cast the inputs to float32")
    if dtypes.is_float(wanted.kind):
        allowed = {"float32", "float64", wanted.kind, *filter(dtypes.is_float, given)}
    else:
        allowed = {"bool"} if wanted.kind == "bool" else {"int32", "int64", wanted.kind, *given - {"bool"}}
    if kind not in allowed:
        raise AssertionError(f"{label} has dtype {kind}, and the reference gives "
                             f"{wanted.kind.replace(dtypes.NUMBER, 'a float')}")
    return "float32" if kind == "float64" else kind


def _write_case(folder: Path, reference: Function, formula: Formula, results: Json) -> Path | None:
    """None if the results are rightly empty."""
    if not formula.inputs and any(wanted.size for wanted in formula.results):
        raise ValueError("the reference reads no element of any array, so there is nothing to judge")
    outputs: Json = {}
    cast = []
    for (name, result), wanted in zip(results.items(), formula.results):
        label = f"the result {name}"
        if not hasattr(result, "dtype"):
            raise TypeError(f"{label} is {type(result).__name__}, and should be a NumPy array or a torch tensor")
        if tuple(result.shape) != wanted.shape:
            raise AssertionError(f"{label} has shape {list(result.shape)}, "
                                 f"and the reference gives {list(wanted.shape)}")
        kind = _judged_dtype(label, result, wanted, formula)
        if wanted.size:
            outputs[name] = arrays.saved(result, kind, folder / f"{name}.npy")
            is_natural = kind == _natural_dtype(wanted, concrete.call_dtype_of(formula))
            cast.append(wanted if is_natural else steps.astype(wanted, kind))
    if not outputs:
        return None
    cells, parameters = concrete.in_cells(Formula(cast, formula.inputs))
    file = (tracing.definition_place(reference) or ("",))[0]
    definition = {"version": graph.VERSION, "name": f"{name_of(reference)[:50]}_reference",
                  "source": os.path.basename(file), "summary": "", "broadcast": False, "parameters": parameters,
                  "outputs": list(outputs), "variants": [{"when": {}, **graph.variant_json(cells, file)}],
                  **({"errors": reference.errors} if isinstance(reference, Operator) and reference.errors else {})}
    inputs = {name: arrays.saved(array, dtypes.name_of(array.dtype), folder / f"{name}.npy")
              for name, array in formula.inputs.items()}
    case = folder / "case.json"
    case.write_text(json.dumps({"opfuzz": 2, "op": definition["name"], "formula": definition, "inputs": inputs,
                                "outputs": outputs}))
    return case


def _verdict(case: Path, rules: Sequence[str]) -> Any:
    try:
        return program.run_json("replay", case, *rules)["results"][0]
    except program.CannotRun as problem:
        if not problem.output:
            raise
        verdict = json.loads(problem.output)["results"][0]
    if not verdict.get("open"):
        raise program.CannotRun(f"nothing was checked: {verdict['reason']}")
    return verdict


def _check_share_judged(verdict: Json, kinds: Sequence[str], max_open: float) -> None:
    __tracebackhide__ = True
    unchecked = verdict.get("open", 0)
    total = unchecked + verdict["elements"]
    if unchecked > max_open * total:
        raise AssertionError(f"{unchecked / total:.0%} of the elements are open, so they were not checked: there the "
                             "reference can meet inf - inf, 0 * inf or 0 / 0. Use other inputs, or raise max_open")
    unchecked += sum(verdict.get("widths", [])[max(WIDE_CLASSES.get(kind, 11) for kind in kinds):])
    message = (f"in {unchecked / total:.0%} of the elements, errors of several percent or more would pass, since a "
               "sound kernel may lose that much in sums that cancel or are chained. Check each product or sum alone, "
               "use smaller sizes, or raise max_open")
    if unchecked == total and max_open < 1:
        raise AssertionError(message)
    if unchecked > max_open * total:
        warnings.warn(message, stacklevel=4)


def _judge(function: Function, formula: Formula, results: Json, rules: Sequence[str], max_open: float) -> None:
    __tracebackhide__ = True
    with tempfile.TemporaryDirectory(prefix="opfuzz-") as folder:
        case = _write_case(Path(folder), function, formula, results)
        if case is None:
            return
        verdict = _verdict(case, rules)
        if verdict["verdict"] == "fail":
            explanation = program.with_keywords(program.run("explain", case, *rules).stdout)
            raise AssertionError(f"{name_of(function)} does not admit this result\n{explanation}")
    _check_share_judged(verdict, [dtypes.name_of(result.dtype) for result in results.values()], max_open)


def assert_admitted(result: Any, reference: Function | str, /, *inputs: Any, accuracy: str | None = None,
                    allow: Words = None, max_open: float = 0.5, **attributes: Any) -> None:
    """Raises AssertionError unless a sound float32 kernel of `reference(*inputs, **attributes)` could give `result`.

    `result` is an array, a tensor or a tuple of them. `reference` is a function of torch, NumPy or opfuzz, a module, or
    the name of a formula in the catalogue. `accuracy` and `allow` are the command's options of those names. `max_open`
    is the largest share of elements that may go unchecked, because the formula admits anything there.
    """
    __tracebackhide__ = True
    function: Any = operator_named(reference) if isinstance(reference, str) else reference
    if not callable(function):
        raise TypeError("the reference must be the function itself, and not its result: "
                        "assert_admitted(result, reference, *inputs)")
    if {"rtol", "atol"} & set(attributes) - set(signature_of(function, ()).parameters):
        raise TypeError("assert_admitted works out the tolerance, and takes no rtol or atol; for a kernel that is "
                        'looser by design, pass accuracy="ulp:8" or allow="abs:1e-6"')
    if isinstance(result, list) and all(isinstance(each, (int, float)) for each in result):
        raise TypeError("the result is a list of numbers, and should be a NumPy array or a torch tensor")
    formula = concrete.trace(_along_given_axis(function) if isinstance(function, Operator) else function, inputs,
                             attributes)
    results = [each for each in result if each is not None] if isinstance(result, (tuple, list)) else [result]
    if len(results) != len(formula.results):
        raise AssertionError(f"there are {len(results)} results, and the reference gives {len(formula.results)}")
    names = function.outputs if isinstance(function, Operator) else None
    named = list(zip(names or default_outputs(len(results), list(formula.inputs)), results))
    for first in range(0, len(results), graph.MAX_OUTPUTS):
        some = slice(first, first + graph.MAX_OUTPUTS)
        _judge(function, Formula(formula.results[some], formula.inputs), dict(named[some]),
               ["--target=recorded", *program.options(accuracy=accuracy, allow=allow)], max_open)
