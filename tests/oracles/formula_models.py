"""Three evaluators of a graph that share nothing with the oracle: exact, as a sound kernel, and with error bounds."""

import math

import mpmath
import numpy as np
from formula_graphs import FUNCTIONS, round_to

U = 2.0**-24
mpmath.mp.prec = 450
BINARY = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "pow": np.power,
          "maximum": np.maximum, "minimum": np.minimum}
TESTS = {"lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal, "eq": np.equal,
         "ne": np.not_equal, "and": lambda a, b: (a != 0) & (b != 0), "or": lambda a, b: (a != 0) | (b != 0),
         "not": lambda a: a == 0}
UNARY = {"neg": np.negative, "abs": np.abs, "sign": np.sign, "floor": np.floor, "ceil": np.ceil, "rint": np.rint,
         "rsqrt": lambda x: 1 / np.sqrt(x), "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
         "erf": np.vectorize(math.erf), "erfc": np.vectorize(math.erfc)}
MOVES = ("slice", "reshape", "transpose", "broadcast", "concatenate")


class NoValue(Exception):
    """The formula has no finite real value here, or one too large to work with."""


def move(step, args):
    op, a = step["op"], args[0]
    if op == "slice":
        return np.take(a, step["start"] + step["step"] * np.arange(step["count"]), step["axis"] + 1)
    if op == "concatenate":
        cells = max(len(arg) for arg in args)
        return np.concatenate([np.broadcast_to(arg, (cells, *arg.shape[1:])) for arg in args], step["axis"] + 1)
    if op == "transpose":
        return a.swapaxes(1, 2)
    return a.reshape(len(a), *step["shape"]) if op == "reshape" else np.broadcast_to(a, (len(a), *step["shape"]))


class Model:
    """Every value is an array [batch or 1, rows, columns]."""

    def run(self, graph, inputs):
        self.steps, self.values = graph.steps, []
        for step in graph.steps:
            args = [self.values[arg] for arg in step["args"]]
            if step["op"] in ("parameter", "constant"):
                source = inputs[step["name"]] if "name" in step else np.float64(step["value"])
                self.values.append(self.load(step, source.reshape((1,) * (3 - source.ndim) + source.shape)))
            else:
                self.values.append(self.apply(step, step["op"], args))
        return self.values[graph.result]

    def plain(self, step, op, args):
        if op in MOVES:
            return move(step, args)
        if op in TESTS:
            return TESTS[op](*args) * 1.0
        if op == "where":
            return np.where(args[0] != 0, *args[1:])
        if op == "either":
            return np.broadcast_arrays(*args)[0]
        if op in ("argmax", "argmin"):
            return np.expand_dims(getattr(np, op)(args[0], step["axis"] + 1), step["axis"] + 1) * 1.0
        if op in ("sum", "max", "min"):
            return getattr(np, op)(args[0], step["axis"] + 1, keepdims=True)
        if op == "mean":
            return np.sum(args[0], step["axis"] + 1, keepdims=True) / args[0].shape[step["axis"] + 1]
        if op == "cumsum":
            return np.cumsum(args[0], step["axis"] + 1)
        if op == "matmul":
            return np.sum(args[0][:, :, :, None] * args[1][:, None], 2)
        return (BINARY.get(op) or UNARY.get(op) or getattr(np, op))(*args)


def round_exactly(dtype, value):
    digits, least = {"float32": (24, -125), "float16": (11, -13), "bfloat16": (8, -125)}[dtype]
    quantum = mpmath.ldexp(1, max(mpmath.frexp(value)[1], least) - digits)
    return float(round_to(dtype, np.float64(float(mpmath.nint(value / quantum) * quantum))))


class Exact(Model):
    OWN = {"rsqrt": lambda x: 1 / mpmath.sqrt(x), "exp2": lambda x: 2**x, "log2": lambda x: mpmath.log(x, 2),
           "sigmoid": lambda x: 1 / (1 + mpmath.exp(-x)), "rint": mpmath.nint, "pow": mpmath.power}

    def load(self, step, source):
        return self.checked(source)

    @staticmethod
    def checked(values):
        def convert(value):
            if isinstance(value, mpmath.mpc) or not mpmath.isfinite(value) or abs(value) > 1e200:
                raise NoValue
            return mpmath.mpf(value)
        return np.frompyfunc(convert, 1, 1)(values)

    def apply(self, step, op, args):
        if op in ("exp", "exp2", "expm1", "sigmoid", "erfc", "pow") and np.abs(args[-1]).max() > 1e4:
            raise NoValue
        try:
            if op in ("astype", "rounded"):
                return self.checked(np.frompyfunc(lambda x: round_exactly(step["dtype"], x), 1, 1)(args[0]))
            if op in FUNCTIONS or op in ("sign", "floor", "ceil", "rint", "pow"):
                return self.checked(np.frompyfunc(self.OWN.get(op) or getattr(mpmath, op), len(args), 1)(*args))
            return self.checked(self.plain(step, op, args))
        except ZeroDivisionError:
            raise NoValue from None


class Kernel(Model):
    """Float32 in an order of its own, with each liberty that the rules name. `storage` rounds every step further."""

    def __init__(self, rng, storage=None, flush=False):
        self.rng, self.storage, self.flush = rng, storage, flush

    def rounded(self, values, dtype="float32"):
        values = round_to(dtype, values)
        least = 2.0**-14 if dtype == "float16" else 2.0**-126
        return np.where(np.abs(values) < least, np.copysign(0, values), values) if self.flush else values

    def stored(self, values):
        return self.rounded(self.rounded(values), self.storage or "float32")

    def load(self, step, source):
        return self.rounded(source)

    def factors(self, number, inverse):
        step = self.steps[number]
        if step["op"] not in ("mul", "div"):
            return [(self.values[number], inverse)]
        return self.factors(step["args"][0], inverse) + self.factors(step["args"][1], inverse != (step["op"] == "div"))

    def shuffled_product(self):
        factors = self.factors(len(self.values), False)
        result = np.float64(1)
        for i in self.rng.permutation(len(factors)):
            value, inverse = factors[i]
            result = self.stored(result * (self.stored(1 / value) if inverse else value))
        return result

    def total(self, terms):
        """Along the first axis."""
        way = self.rng.integers(3)
        terms = list(terms[self.rng.permutation(len(terms))] if way else terms)
        while len(terms) > 1:
            last = self.rounded(terms.pop() + terms.pop())
            terms.insert(0 if way == 2 else len(terms), last)
        return terms[0]

    def mean(self, terms):
        way = self.rng.integers(3)
        if way < 2:
            return self.total(self.rounded(terms / len(terms))) if way else self.total(terms) / len(terms)
        mean = terms[0]
        for count, term in enumerate(terms[1:], 2):
            mean = self.rounded(mean + self.rounded(self.rounded(term - mean) / count))
        return mean

    def function(self, step, op, args):
        if op == "exp" and self.rng.random() < 0.5:
            return np.exp2(round_to("float32", args[0] * np.float32(math.log2(math.e))))
        return self.plain(step, op, args) * (1 + self.rng.uniform(-6, 6) * U)

    def apply(self, step, op, args):
        if op in ("mul", "div") and self.rng.random() < 0.6:
            return self.shuffled_product()
        if op in FUNCTIONS:
            return self.stored(self.function(step, op, args))
        if op in ("sum", "mean"):
            terms = np.moveaxis(args[0], step["axis"] + 1, 0)
            return self.stored(np.expand_dims((self.total if op == "sum" else self.mean)(terms), step["axis"] + 1))
        if op == "cumsum":
            return self.stored(np.cumsum(args[0].astype(np.float32), step["axis"] + 1))
        if op == "matmul":
            return self.stored(self.total(np.moveaxis(self.rounded(args[0][:, :, :, None] * args[1][:, None]), 2, 0)))
        if op in ("astype", "rounded"):
            return args[0] if op == "astype" and self.rng.random() < 0.5 else self.rounded(args[0], step["dtype"])
        if op == "either":
            return np.broadcast_arrays(*args)[self.rng.integers(len(args))]
        result = self.plain(step, op, args)
        return self.stored(result) if op in ("add", "sub", "mul", "div", "pow") else result


class ErrorBound(Model):
    """A value and a radius, by the table of the rules. The radius is infinite where the table's first order is not
    enough: near the ends of the range, a domain's edge, or a step that jumps."""

    def load(self, step, source):
        calm = (source == 0) | ((np.abs(source) > 1e-6) & (np.abs(source) < 1e6))
        return source, np.where(calm, np.abs(source - round_to("float32", source)), np.inf)

    def apply(self, step, op, args):
        values, radii = zip(*args)
        if op in ("astype", "rounded"):
            return values[0], radii[0] + np.inf
        value = self.plain(step, op, values)
        radius = self.radius(step, op, values, radii, value) + 2.0**-100
        calm = (np.abs(value) < 1e6) & ((np.abs(value) > 1e-6) | (op in MOVES)) & (radius < 1e-3 * np.abs(value))
        return value, np.where(calm, radius, np.inf)

    def radius(self, step, op, values, radii, value):
        size = np.abs(value)
        if op in MOVES or op == "max" or (op == "either" and len(values) == 1):
            return self.plain(step, op, radii)
        if op in ("add", "sub", "neg", "abs", "maximum", "minimum"):
            return sum(radii) + U * size
        if op in ("mul", "div"):
            return size * (sum(r / np.abs(v) for v, r in zip(values, radii)) + (5 if op == "div" else 1) * U)
        if op in FUNCTIONS:
            reach = radii[0] + (2 * U * np.abs(values[0]) if op in ("exp", "sigmoid") else 0)
            ends = [np.abs(self.plain(step, op, [values[0] + side * reach]) - value) for side in (-1, 1)]
            return np.maximum(*ends) + 8 * U * size + (reach**2 if op in ("sin", "cos") else 0)
        if op == "matmul":
            a, b = map(np.abs, values)
            return self.plain(step, op, [radii[0] + a.shape[2] * U * a, b]) + self.plain(step, op, [a, radii[1]])
        if op in ("sum", "cumsum", "mean"):
            count = values[0].shape[step["axis"] + 1]
            units = count - 1 + (5 + 2 * count if op == "mean" else 0)
            return self.plain(step, op, [radii[0] + units * U * np.abs(values[0])])
        return size + np.inf
