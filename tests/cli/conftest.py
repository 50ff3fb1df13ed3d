"""Runs the built `opfuzz` as a user would, each test in a scratch folder of its own."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("OPFUZZ_BUILD", ROOT / "build")).resolve()
PROGRAM = BUILD / "bin" / "opfuzz"
os.environ["XDG_CACHE_HOME"] = str(BUILD / "cache")  # not the user's


def opfuzz(*words, status=0, env=None, timeout=240):
    """Runs a command and checks its exit status, unless `status` is None. Every search gets a seed."""
    if words[:1] in (("fuzz",), ("campaign",)) and "--seed" not in words:
        words = (words[0], "--seed", 1, *words[1:])
    result = subprocess.run(
        [str(PROGRAM), *map(str, words)],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        env={**os.environ, **(env or {})},
    )
    assert status is None or result.returncode == status, result.stdout + result.stderr
    return result


def opfuzz_json(*words, **options):
    return json.loads(opfuzz(*words, "--json", **options).stdout)


def tensor(dtype, shape, data=None, **more):
    return {"dtype": dtype, "shape": shape, **({} if data is None else {"data": data}), **more}


def write_case(path, op, inputs, **more):
    Path(path).write_text(json.dumps({"opfuzz": 1, "op": op, "inputs": inputs, **more}))
    return Path(path)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    folder = tmp_path / "with space"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder
