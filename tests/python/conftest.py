"""The package as a checkout's user has it: python/ on PYTHONPATH, and the program on the PATH."""

import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("OPFUZZ_BUILD", ROOT / "build")).resolve()

sys.path.insert(0, str(ROOT / "python"))


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=os.pathsep)
    folder = tmp_path / "with space"
    folder.mkdir()
    monkeypatch.chdir(folder)
