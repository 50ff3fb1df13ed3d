"""usage: formula_random.py FORMULA_TRIAL [GRAPHS [FIRST_SEED]]

Checks the formula oracle on seeded random graphs. It must admit the exact value by mpmath and what sound float32
kernels give, and refuse what lies a little past an error bound worked out apart from it.
"""

import collections
import json
import subprocess
import sys

import numpy as np
from formula_graphs import DTYPE_NUMBERS, RandomGraph, bits_of, draw_values, round_to
from formula_models import U, ErrorBound, Exact, Kernel, NoValue, round_exactly

FP32, EXACT, ULP, STORAGE = range(4)
REGRESSIONS = [20001, 21526]  # the screen lost the sign of a zero sum; a divisor that may be zero narrowed a set
STYLES = ["ordinary", "ordinary", "whole", "sparse", "extreme", "special"]


def make_candidates(rng, graph, inputs, dtype, rules, with_mpmath):
    """Outputs by name, each with a mask of the elements that must pass, or for `past` ones must fail."""
    candidates = {}
    for i in range(0 if rules["level"] == EXACT else 4):
        kernel = Kernel(rng, dtype if rules["level"] == STORAGE and i else None, rules["flush"] and i > 0)
        candidates[f"kernel {i}"] = kernel.run(graph, inputs), True
    try:
        if with_mpmath:
            exact = np.vectorize(lambda x: round_exactly(dtype, x))(Exact().run(graph, inputs))
            candidates["exact"] = exact, exact != 0  # mpmath's zero has no sign
    except NoValue:
        pass
    if rules["level"] == FP32 and not rules["flush"]:
        value, radius = ErrorBound().run(graph, inputs)
        spacing = {"float32": 2.0**-23, "float16": 2.0**-10, "bfloat16": 2.0**-7}[dtype] * np.abs(value) + 2.0**-24 * (
            dtype == "float16")
        for side in (-1, 1):
            past = value + side * (1.01 * (radius + 16 * U * np.abs(value)) + 1.01 * spacing)
            candidates[f"past {side}"] = past, np.isfinite(round_to(dtype, past))
    return candidates


def try_seed(seed, judge, counts):
    rng = np.random.default_rng(seed)
    crowded = seed % 40 == 39
    rows, columns = (rng.choice([(1, 700), (300, 3), (26, 25)]) if crowded else rng.choice([1, 2, 3, 5, 9], 2)).tolist()
    graph = RandomGraph(rng, rows, columns)
    if max(np.prod(shape) for shape in graph.shapes) > 4000:
        return []
    dtype = graph.pick(["float32", "float32", "float16", "bfloat16"])
    style, cells = graph.pick(STYLES), graph.pick([1, 2] if crowded else [1, 2, 3, 11])
    inputs = {name: round_to(dtype, draw_values(rng, style, shape if name == "w" else (cells, *shape)))
              for name, shape in graph.inputs.items()}
    rules = {"level": graph.pick([FP32] * 4 + [EXACT, ULP, STORAGE]), "ulps": 3, "flush": bool(rng.random() < 0.15)}
    candidates = make_candidates(rng, graph, inputs, dtype, rules, with_mpmath=cells * rows * columns < 200)
    answer = judge({
        **rules, "graph": graph.to_json(crowded),
        "inputs": [{"dtype": DTYPE_NUMBERS[dtype], "shape": values.shape, "bits": bits_of(dtype, values)}
                   for values in inputs.values()],
        "candidates": {name: bits_of(dtype, values) for name, (values, _) in candidates.items()}})
    if "refused" in answer:
        counts["too costly"] += 1
        return [] if crowded else [answer["refused"]]
    faults = answer["faults"] + [f"its own {name} result fails at {answer[name][:3]}" for name in ("computed", "probed")
                                 if answer[name] and (name == "computed" or rules["level"] != EXACT)]
    counts.update({"graphs": 1, "open": answer["open"], "judged": answer["judged"]})
    for name, (values, mask) in candidates.items():
        failed = np.zeros(values.size, bool)
        failed[answer["failures"][name]] = True
        mask = np.broadcast_to(mask, values.shape).ravel()
        counts[name.split()[0]] += int(mask.sum())
        for index in np.flatnonzero(mask & (failed != name.startswith("past")))[:1]:
            faults.append(f"{name} gets the wrong verdict at {index}, for {values.ravel()[index]!r}")
    return [f"{fault} ({dtype}, {style}, {rules})" for fault in faults]


def main(program, graphs=200, first=0):
    np.seterr(all="ignore")
    counts, wrong = collections.Counter(), 0
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        def judge(trial):
            print(json.dumps(trial), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        for seed in [*REGRESSIONS, *range(int(first), int(first) + int(graphs))]:
            for fault in try_seed(seed, judge, counts)[:1]:
                print(f"seed {seed}: {fault}", flush=True)
                wrong += 1
    print(f"{wrong} faults;", ", ".join(f"{name}: {count}" for name, count in counts.items()))
    return wrong > 0 or child.returncode != 0 or min(counts[name] for name in ("exact", "kernel", "past")) == 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
