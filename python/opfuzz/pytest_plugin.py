"""Gives `of.check` pytest's options, and keeps each test's failing cases apart."""

from __future__ import annotations

from typing import Any

from .fuzzing import settings


def pytest_addoption(parser: Any) -> None:
    group = parser.getgroup("opfuzz")
    group.addoption("--opfuzz-seconds", type=float, metavar="N", help="how long each of.check searches")
    group.addoption("--opfuzz-seed", type=int, metavar="N", help="the seed of each of.check")


def pytest_configure(config: Any) -> None:
    settings.seconds = config.getoption("opfuzz_seconds")
    settings.seed = config.getoption("opfuzz_seed")
    settings.saved = config.rootpath / ".opfuzz"


def pytest_runtest_logstart(nodeid: str) -> None:
    settings.test = nodeid


def pytest_runtest_logfinish() -> None:
    settings.test = None
