"""Known lists."""

from pathlib import Path

import pytest
from conftest import opfuzz, opfuzz_json, tensor, write_case
from plugin_helpers import write_sum

ALONE = ("--target", "recorded")
BESIDE = ("--target", "oracle", "--target", "recorded")


@pytest.fixture
def key():
    write_sum("case.json", recorded=[2, 4])
    return opfuzz_json("replay", "case.json", *ALONE, status=1)["results"][0]["key"]


def replay(lines, targets, status):
    Path("known.txt").write_text("opfuzz-known 1\n" + lines)
    return opfuzz("replay", "case.json", *targets, "--known", "known.txt", status=status)


@pytest.mark.parametrize(
    "lines, alone, beside",
    [
        ("{key} why", 0, 1),
        ("{key}@recorded why", 0, 0),
        ("target recorded\n{key} why", 0, 0),
        ("target torch\n{key} why", 1, 1),
        ("{key}@oracle why", 1, 1),
        ("{key}x why\n# {key} why", 1, 1),
    ],
)
def test_an_entry_covers_its_own_target_only(key, lines, alone, beside):
    replay(lines.format(key=key), ALONE, alone)
    replay(lines.format(key=key), BESIDE, beside)


def test_reasons_and_stale_entries_are_shown(key):
    shown = replay(f"{key} see bug #7\nAddExample.hang mended\nAddExample.leak@torch not ours", ALONE, 0).stdout
    assert "known: see bug #7" in shown
    assert "no longer occurs in these cases: AddExample.hang" in shown
    assert "AddExample.leak" not in shown


@pytest.mark.parametrize("space", ["\u00a0", "\u3000"])
def test_a_list_pasted_from_a_web_page(key, space):
    lines = f"{space}\ntarget{space}recorded{space}\n{space}{key}{space}see bug{space}7{space}"
    assert f"known: see bug{space}7\n" in replay(lines, BESIDE, 0).stdout


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_list_from_another_systems_editor(key, end):
    Path("known.txt").write_bytes(f"\ufeff# ours{end}opfuzz-known 1{end}{end}{key}\twhy{end}".encode())
    result = opfuzz_json("replay", "case.json", *ALONE, "--known", "known.txt")["results"][0]
    assert result["known"] and result["findings"][0]["known_reason"] == "why"


def test_a_known_finding_does_not_hide_another_in_the_case():
    outputs = {"values": {"data": [2, 5]}, "indices": {"data": [1, 1]}}
    write_case("case.json", "Cummin", {"self": tensor("float32", [2], [2, 1])}, outputs=outputs)
    first, second = opfuzz_json("replay", "case.json", *ALONE, status=1)["results"][0]["findings"]
    replay(f"{first['key']} why", ALONE, 1)
    result = opfuzz_json("replay", "case.json", *ALONE, "--known", "known.txt", status=1)["results"][0]
    assert (result["verdict"], result["key"], result["known"]) == ("fail", second["key"], False)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("AddExample.hang why", "line 1: a known list starts with"),
        ("opfuzz-known 3", "version"),
        ("opfuzz-known 1\nkey-version 0", "line 2: keys of version"),
        ("opfuzz-known 1\nAddExample.hang", "needs a reason"),
        ("opfuzz-known 1\ntarget", "needs a name"),
        ("opfuzz-known 1\ntraget torch", "traget"),
        ("o\0p\0", "UTF-8"),
    ],
)
def test_a_bad_list_names_the_cause(text, cause):
    Path("known.txt").write_text(text)
    assert cause in opfuzz("replay", write_sum("case.json"), *ALONE, "--known", "known.txt", status=2).stderr
