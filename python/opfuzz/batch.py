"""Turns steps over whole tensors into steps over one cell, or shows that they mix the cells of a batch.

In every tensor that depends on the batch, the batch must stay outermost. It then covers some leading axes wholly, and
perhaps the outer part of the next one, as it does after `x.reshape(batch * rows, n)`.
"""

from __future__ import annotations

from typing import Collection, NamedTuple, Sequence

from .errors import TraceError, placed
from .extents import Shape, Size, exact_quotient, has_batch, product, same, shape_text
from .graph import in_order
from .moves import broadcast_to, reshape
from .symbolic import Tensor


class MixesCells(TraceError):
    def __init__(self, step: Tensor, how: str) -> None:
        super().__init__(f"{step.op} {how}; declare names for the axes that the formula works along", step.place)


class Split(NamedTuple):
    whole: int  # leading axes that are the batch's alone
    touched: int  # those, and one that is shared with the cell
    cell: Shape


def _split(shape: Shape, count: Size) -> Split | None:
    for axis, size in enumerate(shape):
        if same(count, 1):
            return Split(axis, axis, shape[axis:])
        rest, inner = exact_quotient(count, size), exact_quotient(size, count)
        if rest is None:
            return None if inner is None else Split(axis, axis + 1, (inner, *shape[axis + 1:]))
        count = rest
    return Split(len(shape), len(shape), ()) if same(count, 1) else None


class _Cells:
    def __init__(self, batch: Shape, inputs: Collection[str]) -> None:
        self.batch = batch
        self.count = product(batch)
        self.inputs = inputs
        self.cells: dict[int, Tensor] = {}  # only of the steps that have the batch axes

    def operand(self, step: Tensor, arg: Tensor, split: Split) -> Tensor:
        """An operand's part in one cell of a step that broadcasts it."""
        padded = (1,) * (step.ndim - arg.ndim) + arg.shape
        if id(arg) in self.cells:
            own = _split(padded, self.count)
            if own and own.touched == split.touched and same(padded[:own.touched], step.shape[:own.touched]):
                return self.cells[id(arg)]
        elif same(padded[:split.touched], (1,) * split.touched):
            return reshape(arg, arg.shape[max(0, arg.ndim - len(split.cell)):])
        raise MixesCells(step, f"lines batch axes up with others, in "
                               f"{' and '.join(shape_text(each.shape) for each in step.args)}")

    def matmul(self, step: Tensor, split: Split) -> Tensor:
        left, right = step.args
        if split.touched <= step.ndim - 2:
            return step.rebuilt([self.operand(step, arg, split) for arg in step.args], split.cell)
        if split.touched == step.ndim or id(right) in self.cells or not same(product(right.shape[:-2]), 1):
            raise MixesCells(step, "works along the batch axes")
        rows = reshape(self.operand(step, left, split), (-1, left.shape[-1]))
        step = step.rebuilt([rows, reshape(right, right.shape[-2:])], (rows.shape[0], step.shape[-1]))
        return reshape(step, split.cell)

    def cell_of(self, step: Tensor, split: Split | None) -> Tensor:
        if split is None:
            raise MixesCells(step, "works along the batch axes")
        if step.op == "reshape":
            return reshape(self.cells[id(step.args[0])], split.cell)
        if step.op == "matmul":
            return self.matmul(step, split)
        if step.op == "broadcast":
            return broadcast_to(self.operand(step, step.args[0], split), split.cell)
        if step.op == "transpose":
            order = step.members["order"]
            if order[:split.touched] != tuple(range(split.touched)):
                raise MixesCells(step, "moves the batch axes")
            return step.rebuilt([self.cells[id(step.args[0])]], split.cell,
                                order=tuple(axis - split.whole for axis in order[split.whole:]))
        if "axis" not in step.members:
            return step.rebuilt([self.operand(step, arg, split) for arg in step.args], split.cell)
        if step.members["axis"] < split.touched or not all(id(arg) in self.cells for arg in step.args):
            raise MixesCells(step, "works along the batch axes")
        return step.rebuilt([self.cells[id(arg)] for arg in step.args], split.cell,
                            axis=step.members["axis"] - split.whole)

    def add(self, step: Tensor) -> None:
        split = _split(step.shape, self.count)
        if step.op == "parameter" and step.members["name"] in self.inputs:
            assert split is not None
            self.cells[id(step)] = reshape(step.rebuilt((), step.shape[len(self.batch):]), split.cell)
        elif any(id(arg) in self.cells for arg in step.args) or self.spreads_over_batch(step, split):
            self.cells[id(step)] = self.cell_of(step, split)
        cell = self.cells.get(id(step), step)
        if has_batch([cell.shape, *(value for key, value in cell.members.items() if key != "array")]):
            raise MixesCells(step, "depends on the size of the batch axes")

    @staticmethod
    def spreads_over_batch(step: Tensor, split: Split | None) -> bool:
        if step.op != "broadcast" or split is None:
            return False
        padded = (1,) * (step.ndim - step.args[0].ndim) + step.args[0].shape
        return same(padded[:split.touched], (1,) * split.touched)


def one_cell(results: Sequence[Tensor], batch: Shape, inputs: Collection[str]) -> list[Tensor]:
    """The results for one cell, where the named inputs start with the axes `batch`. Raises MixesCells."""
    if not inputs:
        return list(results)
    cells = _Cells(batch, inputs)
    for step in in_order(results):
        with placed(step.place):
            cells.add(step)
    for result in results:
        reads_batch = any(step.op == "parameter" and step.members["name"] in inputs for step in in_order([result]))
        if not reads_batch or not same(result.shape[:len(batch)], batch):
            raise MixesCells(result, "gives an output that does not have the inputs' batch axes")
    return [reshape(cells.cells[id(result.fixed())], result.shape[len(batch):]) for result in results]
