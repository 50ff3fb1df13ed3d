"""Seeded random graphs and inputs for formula_random.py. Every array has one leading batch axis."""

import numpy as np

FUNCTIONS = "sqrt rsqrt exp exp2 expm1 log log2 log1p tanh sigmoid erf erfc sin cos".split()
COMPARISONS = "lt le gt ge eq ne".split()
CONSTANTS = [0, 1, -1, 2, 3, 0.5, 0.1, -1.702, 1e-6, 0.7071067811865476, 1000.0]
SPECIALS = [0.0, -0.0, 1.0, -1.0, np.inf, -np.inf, np.nan, 2.0**-149, -2.0**-126, 3.4e38, 65504.0, 88.7, -104.0]
DTYPE_NUMBERS = {"float32": 0, "float16": 1, "bfloat16": 27}


def round_to(dtype, values):
    """Rounds binary64 values once, to nearest even."""
    if dtype != "bfloat16":
        return np.asarray(values, np.float64).astype(dtype).astype(np.float64)
    quantum = np.ldexp(1.0, np.maximum(np.frexp(values)[1], -125) - 8)
    return round_to("float32", np.rint(values / quantum) * quantum)


def bits_of(dtype, values):
    values = round_to(dtype, values)
    if dtype == "float16":
        return values.astype(np.float16).view(np.uint16).ravel().tolist()
    return (values.astype(np.float32).view(np.uint32) >> (16 if dtype == "bfloat16" else 0)).ravel().tolist()


def draw_values(rng, style, shape):
    normal = rng.standard_normal(shape)
    if style == "ordinary":
        return normal * rng.choice([0.1, 1, 4]) + rng.choice([0, 0, 3, 300])
    if style == "whole":
        return np.rint(normal * rng.choice([1, 50, 2**22]))
    if style == "sparse":
        return np.where(rng.random(shape) < rng.choice([0.002, 0.3]), normal, rng.choice([0, 0, 1.5]))
    if style == "extreme":
        return normal * 2.0 ** (rng.choice([-148, -126, -64, -20, 14, 63, 126], shape) + rng.integers(-2, 2, shape))
    return np.where(rng.random(shape) < 0.25, rng.choice(SPECIALS, shape), normal)


class RandomGraph:
    def __init__(self, rng, rows, columns):
        self.rng = rng
        self.steps, self.shapes = [], []
        self.inputs = {"x": (rows, columns), "w": (columns,), "v": (rows, columns)}
        for name, shape in self.inputs.items():
            self.add("parameter", [], shape, name=name)
        for _ in range(rng.integers(1, 9)):
            self.pick([self.arithmetic] * 5 + [self.function] * 3 + [self.reduction] * 2 +
                      [self.selection, self.selection, self.move, self.move, self.product])()
        self.result = self.add("either", [len(self.steps) - 1], self.shapes[-1])  # so that the output is a float

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def add(self, op, args, dimensions, **members):
        self.steps.append({"op": op, "args": args, **members})
        self.shapes.append(tuple(dimensions))
        return len(self.steps) - 1

    def latest(self):
        return len(self.steps) - 1 if len(self.steps) > 3 else 0

    def constant(self, choices):
        return self.add("constant", [], (), value=self.pick(choices))

    def partner(self, shape):
        """A step that broadcasts to the shape."""
        fitting = [i for i, own in enumerate(self.shapes)
                   if len(own) <= len(shape) and all(a in (1, b) for a, b in zip(own[::-1], shape[::-1]))]
        return self.pick(fitting) if self.rng.random() < 0.75 else self.constant(CONSTANTS)

    def join(self, op, first, count=2):
        args = [first] + [self.partner(self.shapes[first]) for _ in range(count - 1)]
        return self.add(op, [int(arg) for arg in self.rng.permutation(args)], self.shapes[first])

    def arithmetic(self):
        a, op = self.latest(), self.pick(["add", "sub", "mul", "mul", "div", "neg", "pow"])
        if op == "pow" and self.rng.random() < 0.8:
            self.add(op, [a, self.constant([2, 3, -1, -2, 0, 0.5, -0.5, 1 / 3])], self.shapes[a])
        else:
            self.join(op, a, 1 if op == "neg" else 2)

    def function(self):
        self.join(self.pick(FUNCTIONS), self.latest(), 1)

    def selection(self):
        a = self.latest()
        op = self.pick("abs sign floor ceil rint maximum minimum either where where astype rounded".split())
        if op == "where":
            condition = self.join(self.pick(COMPARISONS), a)
            if self.rng.random() < 0.3:
                logic = self.pick(["and", "or", "not"])
                condition = self.join(logic, condition, 1 if logic == "not" else 2)
            self.add(op, [condition, a, self.partner(self.shapes[a])], self.shapes[a])
        elif op in ("astype", "rounded"):
            self.add(op, [a], self.shapes[a], dtype=self.pick(list(DTYPE_NUMBERS)))
        else:
            self.join(op, a, 2 if op in ("maximum", "minimum", "either") else 1)

    def reduction(self):
        a, axis = self.latest(), int(self.rng.integers(2))
        op = self.pick("sum sum mean mean max min argmax argmin cumsum".split())
        shape = [1 if i == axis and op != "cumsum" else extent for i, extent in enumerate(self.shapes[a])]
        reduced = self.add(op, [a], shape, axis=axis)
        if self.rng.random() < 0.5:
            self.add(self.pick(["sub", "div", "mul"]), [a, reduced], self.shapes[a])

    def product(self):
        a = self.latest()
        b = self.pick([i for i, shape in enumerate(self.shapes) if len(shape) == 2 and shape[1] == self.shapes[a][1]])
        turned = self.add("transpose", [b], self.shapes[b][::-1], order=[1, 0])
        self.add("matmul", [a, turned], (self.shapes[a][0], self.shapes[b][0]))

    def move(self):
        a, axis = self.latest(), int(self.rng.integers(2))
        shape, op = list(self.shapes[a]), self.pick(["slice", "slice", "reshape", "transpose", "concatenate"])
        if op == "slice":
            step = self.pick([1, 2, -1, -3])
            start = int(self.rng.integers(shape[axis])) if self.rng.random() < 0.5 else (shape[axis] - 1) * (step < 0)
            shape[axis] = len(range(shape[axis])[start::step])
            self.add(op, [a], shape, axis=axis, start=start, count=shape[axis], step=step)
        elif op == "concatenate":
            other = self.add("broadcast", [self.partner(shape)], shape, shape=list(shape))
            shape[axis] *= 2
            self.add(op, [other, a], shape, axis=axis)
        else:
            self.add(op, [a], shape[::-1], **({"shape": shape[::-1]} if op == "reshape" else {"order": [1, 0]}))

    def to_json(self, crowded):
        """Many large steps, even unused ones, leave each step so little memory that it cannot keep all its pages."""
        unused = [{"op": "iota", "count": 1024}] * (2100 if crowded else 0)
        parameters = [{"name": name, "kind": "tensor", "batch": name != "w", "core": list(shape)}
                      for name, shape in self.inputs.items()]
        return {"version": 1, "name": "random", "parameters": parameters, "outputs": ["y"],
                "variants": [{"steps": self.steps + unused, "results": [self.result]}]}
