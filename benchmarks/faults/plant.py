#!/usr/bin/env python3
"""Write a copy of the sound plug-in with faults planted in it, and print the file to give to --target.

Each fault has a case that fails on it: corpora/regressions/faults/NAME.json, or planted/NAME/case.json if the call is
invalid or too large for that corpus. planted/NAME/fault.json holds:

    version      1
    operator     where the fault lives
    kind         its family, such as "tail/tile"
    description  the mistake, in one line
    source       the public bug that it repeats, or null
    cause        the known mistake that `opfuzz explain` should name, or null
    flags        what `opfuzz fuzz` needs to reach it, such as --invalid or --giant
    edits        {"file", "old", "new"}: `old` must occur exactly once in sound/FILE

formulas/faults.json holds the same, by name, for the catalogue's operators. Their edits are to formulas/FILE, and they
have no stored case.

A fault that is no small edit is one file in standalone/, and one line in standalone/faults.csv. The file is a whole
plug-in in C or C++, which is sound unless FAULT is defined. It may include the headers there, and the files of
"../sound/" and "../formulas/".
"""
import argparse
import csv
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

SOUND = Path(__file__).resolve().parent / "sound"
PLANTED = SOUND.parent / "planted"
FORMULAS = SOUND.parent / "formulas"
STANDALONE = SOUND.parent / "standalone"
REGRESSIONS = SOUND.parents[2] / "corpora" / "regressions" / "faults"
SOURCES = {
    "AddExample": "add_example.c",
    "Xlog1py": "xlog1py.c",
    "MaximumGrad": "maximum_grad.c",
    "Cummin": "cummin.c",
    "SwigluMxQuant": "swiglu_mx_quant.c",
}
FORMULA_SOURCES = {
    operator: file
    for file, operators in {
        "activations.c": "gelu gelu_tanh softplus elu silu swiglu",
        "softmax.c": "softmax log_softmax logsumexp",
        "norms.c": "rms_norm layer_norm var",
        "reductions.c": "sum mean cumsum argmax",
        "matrices.c": "matmul attention rope",
    }.items()
    for operator in operators.split()
}


class PlantError(Exception):
    """A fault that is unknown or does not fit the sources."""


@dataclass(frozen=True)
class Edit:
    file: str
    old: str
    new: str


@dataclass(frozen=True)
class Fault:
    name: str
    operator: str
    kind: str
    description: str
    source: str | None
    cause: str | None
    flags: list[str]
    edits: list[Edit]
    file: str | None = None  # in standalone/

    @property
    def case(self) -> Path:
        own = PLANTED / self.name / "case.json"
        return own if own.exists() else REGRESSIONS / f"{self.name}.json"

    @property
    def is_giant(self) -> bool:
        return "--giant" in self.flags

    @property
    def is_formula(self) -> bool:
        return self.operator not in SOURCES

    @property
    def has_case(self) -> bool:
        return self.file is None and not self.is_formula

    @property
    def group(self) -> str:
        return "standalone" if self.file else "formulas" if self.is_formula else "native"

    @property
    def sound(self) -> Path:
        """The plug-in without the fault."""
        if self.file:
            return STANDALONE / self.file
        return FORMULAS / FORMULA_SOURCES[self.operator] if self.is_formula else SOUND / "all.c"

    @property
    def options(self) -> list[str]:
        """All that `opfuzz fuzz` needs besides the target."""
        return ["--op", self.operator, *self.flags] if self.is_formula or self.file else self.flags


def standalone_descriptions() -> dict[str, dict[str, Any]]:
    with (STANDALONE / "faults.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        if None in row or None in row.values() or not (STANDALONE / row["file"]).is_file():
            raise PlantError(f"faults.csv: the line of {row['file']} needs six cells, and its file in standalone/")
    return {Path(row["file"]).stem: {**row, "version": 1, "flags": row["flags"].split(), "cause": None, "edits": []}
            for row in rows}


@cache
def descriptions() -> dict[str, dict[str, Any]]:
    listed = json.loads((FORMULAS / "faults.json").read_text(encoding="utf-8"))
    return {
        **standalone_descriptions(),
        **{name: {"version": listed["version"], "flags": [], **fields} for name, fields in listed["faults"].items()},
        **{path.parent.name: json.loads(path.read_text(encoding="utf-8")) for path in PLANTED.glob("*/fault.json")},
    }


def names() -> list[str]:
    return sorted(descriptions())


def load(name: str) -> Fault:
    if name not in names():
        raise PlantError(f"no fault is named {name!r}; --list shows them")
    fields = dict(descriptions()[name])
    if fields.pop("version") != 1:
        raise PlantError(f"{name}: fault.json is not of version 1")
    edits = [Edit(**edit) for edit in fields.pop("edits")]
    return Fault(name=name, edits=edits, **fields)


def flattened(path: Path) -> str:
    """A source's text, for a folder that holds all that it includes."""
    return path.read_text(encoding="utf-8").replace("../sound/", "").replace("../formulas/", "")


def edited(faults: Sequence[Fault]) -> dict[str, str]:
    """The sound plug-in's files, by name, with these faults in them."""
    paths = [*SOUND.glob("*.[ch]"), *FORMULAS.glob("*.[ch]"), *STANDALONE.glob("*.h")]
    texts = {path.name: flattened(path) for path in paths}
    for fault in faults:
        if fault.file:
            texts[fault.file] = "#define FAULT\n" + flattened(fault.sound)
        for edit in fault.edits:
            matches = texts.get(edit.file, "").count(edit.old)
            if matches != 1:
                raise PlantError(f"{fault.name}: {edit.old!r} occurs {matches} times in {edit.file}, not once")
            texts[edit.file] = texts[edit.file].replace(edit.old, edit.new)
    return texts


def plant(fault_names: Sequence[str], folder: Path) -> Path:
    """Write the sources into `folder` and return the one to compile.

    That is the operator's own file when the faults share one operator, and all.c otherwise. In all.c an edit to a
    shared header reaches every operator.
    """
    faults = [load(name) for name in fault_names]
    if folder.resolve() in (SOUND, FORMULAS, STANDALONE):
        raise PlantError("faults go in a copy, not in the sound plug-in's own folder")
    texts = edited(faults)
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in texts.items():
        (folder / file).write_text(text, encoding="utf-8")
    sources = {fault.file or (SOURCES | FORMULA_SOURCES)[fault.operator] for fault in faults}
    if len(sources) > 1 and not all(fault.has_case for fault in faults):
        raise PlantError("a standalone fault, or one in a formula's kernel, goes only with others in the same file")
    return folder / (sources.pop() if len(sources) == 1 else "all.c")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("faults", nargs="*", metavar="NAME")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--out", type=Path, metavar="FOLDER", help="where to write the sources")
    action.add_argument("--list", action="store_true", help="describe the named faults, or all")
    args = parser.parse_args()
    try:
        if args.list:
            for fault in map(load, args.faults or names()):
                print(f"{fault.name}: {fault.description}")
        else:
            print(plant(args.faults, args.out))
    except (PlantError, OSError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
