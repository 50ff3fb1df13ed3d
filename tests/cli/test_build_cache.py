"""The cache of compiled source plug-ins."""

import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import opfuzz
from plugin_helpers import write_plugin, write_sum


@pytest.fixture
def cache(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    Path("kernel").mkdir()
    Path("far").mkdir()
    Path("far/error.h").write_text("#define ERROR 0\n")
    write_plugin("kernel/sum.c", "out[0] += ERROR + EXTRA; (void)__FILE__;", '#include "error.h"')
    write_sum("case.json")
    return Path("cache/opfuzz/plugins")


def replay(status, extra=0):
    opfuzz("replay", "case.json", "--target", "kernel/sum.c", "--cflags", f"-Ifar -DEXTRA={extra}", status=status)


def test_a_build_is_reused_until_its_flags_or_headers_change(cache):
    replay(0)
    [entry] = cache.iterdir()
    first = entry.stat().st_ino
    replay(0)
    assert entry.stat().st_ino == first
    replay(1, extra=1)
    Path("far/error.h").write_text("#define ERROR 1\n")
    replay(1)
    Path("kernel/error.h").write_text("#define ERROR 0\n")  # hides the other
    replay(0)


def test_a_damaged_full_or_unwritable_cache_does_no_harm(cache):
    replay(0)
    [entry] = cache.iterdir()
    os.truncate(entry, 4096)
    with open(cache / "old", "w") as old:
        old.truncate(256 << 20)
    os.utime(cache / "old", (0, 0))
    replay(0)
    assert list(cache.iterdir()) == [entry] and entry.stat().st_size > 4096
    shutil.rmtree("cache")
    Path("cache").touch()
    replay(0)


def test_the_build_hash_is_the_same_in_another_folder(cache):
    def build(folder, extra):
        opfuzz("fuzz", "--target", f"{folder}/sum.c", "--cflags", f"-Ifar -DEXTRA={extra}", "--runs", 1, "--seed", 1,
               "--no-shrink", "--out", f"out-{folder}-{extra}", status=None)
        return json.loads(Path(f"out-{folder}-{extra}/run.json").read_text())["targets"][0]["build"]

    shutil.copytree("kernel", "moved")
    assert build("kernel", 0) == build("moved", 0) != build("moved", 1)
