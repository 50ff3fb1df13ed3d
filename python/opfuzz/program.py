"""Finds and runs the `opfuzz` program, which does all the judging."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, Mapping, NoReturn, Sequence, Union

BUNDLED = Path(__file__).parent / "prefix" / "bin" / "opfuzz"
CLEAN, FINDING, BAD_INPUT, CANNOT_RUN = range(4)

Words = Union[str, Sequence[str], None]


class CannotRun(RuntimeError):
    """The program is missing, or it could not check anything."""

    output = ""  # what it printed all the same


def path() -> Path:
    """The wheel's own program, or the one on the PATH."""
    found = str(BUNDLED) if BUNDLED.exists() else shutil.which("opfuzz")
    if found is None:
        raise CannotRun("the opfuzz program is not on the PATH; add the folder build/bin, or install the wheel")
    return Path(found).resolve()


def prefix() -> Path:
    return path().parents[1]


def _missing_libraries() -> list[str]:
    programs = [path(), *(prefix() / "libexec").glob("opfuzz-*")]
    listing = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    return sorted(set(re.findall(r"(\S+) => not found", listing)))


def run(*words: Any, environment: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    """Runs a command that ends clean or with a finding. Anything else raises ValueError or CannotRun."""
    with subprocess.Popen([path(), *map(str, words)], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True, errors="replace",
                          env={**os.environ, **(environment or {})}) as process:
        try:
            output, errors = process.communicate()
        finally:
            process.terminate()
    if process.returncode in (CLEAN, FINDING):
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)
    message = errors[max(errors.find("opfuzz: "), 0):].strip() or f"opfuzz ended with status {process.returncode}"
    if process.returncode == BAD_INPUT:
        raise ValueError(message)
    missing = _missing_libraries()
    problem = CannotRun(f"opfuzz needs these system libraries: {', '.join(missing)}" if missing else message)
    problem.output = output
    raise problem


def run_json(*words: Any, environment: Mapping[str, str] | None = None) -> Any:
    return json.loads(run(*words, "--json", environment=environment).stdout)


def options(**values: Any) -> list[str]:
    """Keywords as options: None is left out, and a list repeats its option."""
    return [f"--{name.replace('_', '-')}={each}" for name, value in values.items()
            for each in (value if isinstance(value, (list, tuple)) else [value]) if each is not None]


def with_keywords(text: str) -> str:
    """The program's advice, with its options written as the keywords that they are here."""
    return re.sub(r"--(accuracy|allow)[ =]([\w:=+-]+(?:\.\d[\w+-]*)?)", r'\1="\2"', text)


def main() -> NoReturn:
    """The wheel's `opfuzz` command. Its models and formulas run in this interpreter's environment."""
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    os.execv(BUNDLED, ["opfuzz", *sys.argv[1:]])
