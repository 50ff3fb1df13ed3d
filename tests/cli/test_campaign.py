import json
import shutil
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from adder import FLAGS, WRONG_TAIL, write_adder
from conftest import PROGRAM, ROOT, opfuzz, opfuzz_json
from plugin_helpers import write_sum

SHORT = (*FLAGS, "--runs", 300, "--jobs", 1, "--seed", 1, "--engine", "libfuzzer")


def night(status, *more, target="adder.c", out="memory"):
    summary = opfuzz_json("campaign", "--target", target, "--out", out, *SHORT, *more, status=status)
    return next(entry for entry in summary["targets"] if entry["name"].startswith(target))


def states(target):
    return {finding["status"] for finding in target["findings"]}


def test_a_finding_is_new_then_open_then_fixed_then_back():
    write_adder(WRONG_TAIL)
    first = night(1)
    assert states(first) == {"new"}
    saved = [json.loads(path.read_text())["finding"] for path in Path("memory/findings").glob("*/case.json")]
    assert {record["message"] for record in saved} == {entry["message"] for entry in first["findings"]}
    assert ElementTree.parse("memory/junit.xml").find(".//failure") is not None
    assert states(night(0)) == {"open"}
    assert ElementTree.parse("memory/junit.xml").find(".//failure") is None

    write_adder()
    mended = night(0)
    assert states(mended) == {"fixed"}
    assert 0 < mended["line_coverage"]["covered"] <= mended["line_coverage"]["total"]

    write_adder(WRONG_TAIL)
    last = night(1)
    assert states(last) == {"back"}
    assert last["findings"][0]["first_seen"] == first["findings"][0]["first_seen"]
    assert last["findings"][0]["last_seen"]["build"] == first["build"] != mended["build"]
    assert [point["round"] for point in last["trend"]] == [1, 2, 3, 4]
    assert "back again" in Path("memory/summary.md").read_text()
    assert "Trend of adder.c" in Path("memory/report.html").read_text()


def test_neither_a_skip_nor_another_target_fixes_a_finding():
    write_adder(WRONG_TAIL)
    night(1)
    assert night(0, target="builtin")["findings"] == []
    write_adder("if (n > 4) { return OPFUZZ_UNSUPPORTED; }")
    declined = night(0)
    assert states(declined) == {"open"}
    assert "skipped" in declined["findings"][0]["unverified"]


def test_in_a_checkout_the_shipped_cases_keep_to_the_flags_and_run_once():
    write_adder()
    outside = night(0, out="outside")["regressions"]
    Path("corpora").symlink_to(ROOT / "corpora")
    assert night(0, out="inside")["regressions"] == outside


def wait_for(pattern, process):
    while not list(Path().glob(pattern)):
        assert process.poll() is None
        time.sleep(0.02)


def test_a_killed_night_holds_the_folder_and_loses_no_news():
    write_adder(WRONG_TAIL)
    command = ["campaign", "--target", "adder.c", "--out", "memory", *FLAGS, "--time", "10m", "--jobs", "1"]
    for ending in (signal.SIGKILL, signal.SIGTERM):
        shutil.rmtree("memory", ignore_errors=True)
        with subprocess.Popen([PROGRAM, *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as running:
            try:
                wait_for("memory/findings/*/case.json", running)
                assert "another campaign" in opfuzz(*command, status=3).stderr
                assert "another campaign" in opfuzz("fuzz", "--out", "memory", "--runs", 1, status=3).stderr
            finally:
                running.send_signal(ending)
        assert states(night(1)) == {"new"}


def test_damaged_files_are_set_aside_and_named():
    write_adder(WRONG_TAIL)
    night(1)
    damaged = [next(Path().glob(f"memory/{pattern}")) for pattern in ("findings/*/case.json", "corpus/*", "nights/*")]
    for path in damaged:
        path.write_bytes(path.read_bytes()[:20])
    after = night(1)
    assert all(any(str(path) in note for note in after["notes"]) for path in damaged)
    assert len(list(Path("memory/damaged").iterdir())) == 3
    opfuzz("replay", damaged[0], "--target", "adder.c", status=1)


def test_both_engines_run_within_the_disk_cap():
    options = ["--op", "AddExample", "--runs", 600, "--jobs", 1, "--disk", "200K"]
    Path("memory/corpus").mkdir(parents=True)
    Path("memory/campaign.json").write_text('{"opfuzz_campaign": 1}')
    Path("memory/corpus/notes.txt").write_text("mine" * 5000)
    summary = opfuzz_json("campaign", "--out", "memory", *options)
    assert Path("memory/corpus/notes.txt").exists()
    target = summary["targets"][0]
    assert set(target["totals"]["engines"]) == {"libfuzzer", "afl"}
    assert target["regressions"]["pass"] > 0
    assert sum(path.stat().st_blocks * 512 for path in Path("memory/corpus").iterdir()) <= 200 * 1024
    assert any("--disk" in note for note in target["notes"])


def test_a_night_that_checks_nothing_does_not_pass():
    write_adder("return OPFUZZ_UNSUPPORTED;")
    assert not night(3)["finished"]
    write_adder("abort();")
    assert "error" not in night(1, "--runs", 6, "--max-elements", 2)
    assert "no output element" in night(3, "--runs", 6, "--max-elements", 2)["error"]


def test_a_night_names_a_dtype_that_it_did_not_check():
    write_adder()
    assert night(0, "--dtype", "float32")["totals"]["dtypes_checked"] == {"float32": False, "int32": True}
    for name in ("summary.md", "junit.xml", "report.html"):
        assert "named by --dtype, but not checked: float32" in Path("memory", name).read_text()


@pytest.mark.parametrize("order", [("taken", "declined"), ("declined", "taken")])
def test_a_merge_counts_a_dtype_as_checked_if_any_run_checked_it(order):
    words = ["--op", "add_example", "--runs", 100, "--seed", 1, "--max-elements", 64, "--dtype", "int32"]
    for folder in order:
        opfuzz("fuzz", *words, "--out", folder)
    record = json.loads(Path("declined/run.json").read_text())
    record["dtypes_checked"] = {"int32": False, "float32": False}
    Path("declined/run.json").write_text(json.dumps(record))
    joined = opfuzz_json("merge", "--out", "joined", *order)["targets"][0]
    assert joined["totals"]["dtypes_checked"] == {"int32": True, "float32": False}


@pytest.mark.parametrize("name", ["summary.md", "corpus/" + "0" * 40, "findings/mine/notes.txt"])
def test_a_folder_of_other_files_is_refused_untouched(name):
    path = Path("mine", name)
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    for command in (("campaign", "--runs", 10), ("merge", "mine")):
        assert "not a campaign's folder" in opfuzz(*command, "--out", "mine", status=2).stderr
    assert [found for found in Path("mine").rglob("*") if found.is_file()] == [path]


@pytest.mark.parametrize("space", [" ", "\u00a0"])
def test_a_configuration_file_as_windows_saves_it(space):
    Path("etc").mkdir()
    write_adder(WRONG_TAIL, "etc/my adder.c")
    lines = ["# ours", f"Target{space}={space}my adder.c{space}", space, "out=memory", 'dtype = "int32"',
             "layout = contiguous", "runs = 300", "no_giant = true", "jobs = 1", "engine = afl"]
    Path("etc/night.conf").write_bytes(b"\xef\xbb\xbf" + "\r\n".join(lines).encode())
    opfuzz("campaign", "--config", "etc/night.conf", "--engine", "libfuzzer", "--seed", 1, status=1)
    target = json.loads(Path("etc/memory/summary.json").read_text())["targets"][0]
    assert (target["name"], list(target["totals"]["engines"])) == ("etc/my adder.c", ["libfuzzer"])

    Path("bad.conf").write_text("out = x\ntiem = 8h\n")
    assert 'bad.conf: line 2: unknown option "tiem"; did you mean "time"?' in opfuzz(
        "campaign", "--config", "bad.conf", status=2).stderr


def test_the_command_line_wins_and_paths_start_from_the_file():
    Path("my etc/headers").mkdir(parents=True)
    Path("my etc/headers/mistake.h").write_text("#define NOTHING\n")
    Path("my etc/more.c").write_text("int more;\n")
    write_adder('\n#include <mistake.h>\nextern int more; more = 1;', "my etc/adder.c")
    Path("my etc/corpora/regressions").mkdir(parents=True)
    Path("my etc/corpora/regressions/broken.json").write_text("{")
    Path("my etc/night.conf").write_text("target = adder.c\ncflags = -Iheaders more.c\ntime = 1ms\ninvalid = true\n")
    (target,) = opfuzz_json("campaign", "--config", "my etc/night.conf", "--out", "memory", *SHORT, "--no-invalid",
                            status=2)["targets"]
    assert target["findings"] == [] and target["totals"]["cases"] >= 300
    assert target["regressions"]["error"] == 1

    Path("bad.conf").write_text("out = memory # ours\n")
    assert "line 1: put the comment" in opfuzz("campaign", "--config", "bad.conf", status=2).stderr


def test_a_later_version_is_refused_untouched():
    Path("memory").mkdir()
    Path("memory/campaign.json").write_text('{"opfuzz_campaign": 2}')
    assert "version 2" in opfuzz("campaign", "--out", "memory", "--runs", 10, status=2).stderr
    assert [path.name for path in Path("memory").iterdir()] == ["campaign.json"]


def test_a_night_that_cannot_start_leaves_no_green_summary():
    write_adder()
    night(0)
    write_adder("this is no C")
    opfuzz("campaign", "--target", "adder.c", "--out", "memory", *SHORT, status=3)
    lines = Path("memory/summary.md").read_text().splitlines()
    assert "does not compile" in lines[2] and any(line.startswith("      ") and "error:" in line for line in lines[4:])
    assert "does not compile" in ElementTree.parse("memory/junit.xml").find(".//error").text
    write_adder()
    assert night(0)["round"] == 2


@pytest.mark.parametrize("regressions", [False, True])
def test_another_fault_with_an_old_key_is_new(regressions):
    write_adder("if (n == 5) { n = 4; sums[4] = 7; }")
    (old,) = night(1, "--max-elements", 256)["findings"]
    write_adder("if (n > 100) { sums[n - 1] = ~sums[n - 1]; }")
    more = ("--regressions", write_sum("long.json", [1] * 101, dtype="int32")) if regressions else ()
    (new,) = night(1, "--max-elements", 256, *more)["findings"]
    assert (new["key"], new["status"], new["first_seen"]["round"]) == (old["key"], "new", 2)
    assert (new["replaces"]["status"], new["replaces"]["first_seen"]) == ("fixed", old["first_seen"])
    assert "**1 new, 1 fixed**" in Path("memory/summary.md").read_text()
    assert states(night(0, "--max-elements", 256, *more)) == {"open"}


def test_a_night_that_cannot_finish_its_regressions_does_not_pass():
    """The calls sleep for longer than the night lasts, on any machine."""
    write_adder("extern int usleep(unsigned); usleep(n == 3 && sums[0] == 12346 ? 200000 : 0);")
    for number in range(10):
        write_sum(f"mine/{number}.json", [12345, number, 1], dtype="int32")
    words = ["--target", "adder.c", "--out", "memory", *FLAGS, "--regressions", "mine", "--jobs", 1, "--time", "2s"]
    (target,) = opfuzz_json("campaign", *words, "--engine", "libfuzzer", status=3)["targets"]
    assert f"{target['regressions']['no_time']} regression cases not run" in target["error"] and not target["finished"]
