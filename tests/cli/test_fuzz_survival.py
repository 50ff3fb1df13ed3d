"""`opfuzz fuzz` against targets that crash, hang and change their minds, and under signals."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, opfuzz
from fuzz_helpers import (FITTED, SMALL, both_engines, corpus, fuzz, kinds, needs_afl, processes_in, run_file,
                          wait_until, write_kernel)


@both_engines
def test_constant_crashes_hide_neither_operators_nor_faults(engine):
    kernel = write_kernel("if (n % 2) abort(); if (n == 16) out[n] = 0;", "if (n == 16) out[0] = 12345;")
    outcome = fuzz("--engine", engine, "--target", kernel, "--runs", 800, "--no-shrink", *FITTED, status=1)
    assert kinds(outcome) == {("AddExample", "crash"), ("AddExample", "write-outside"), ("Xlog1py", "wrong-value")}
    assert outcome["cases"] == 800
    sums = run_file()["ops"]["AddExample"]
    assert 0 < sums["failed"] < sums["cases"] / 3


def test_a_run_with_crashes_repeats():
    words = ["--target", write_kernel("if (n % 8 == 3) abort();"), "--runs", 400, "--no-shrink", *FITTED]
    for folder in "first", "again":
        fuzz(*words, "--out", folder, status=1)
    # The error profile takes as many cases as fit in its time.
    first, again = ({op: {**counts, "error_profile": None} for op, counts in run_file(folder)["ops"].items()}
                    for folder in ("first", "again"))
    assert first == again


@both_engines
def test_the_search_goes_on_past_hangs(engine):
    kernel = write_kernel("while (n == 3) pause();", "if (n == 16) out[0] = 12345;")
    words = ["--engine", engine, "--target", kernel, "--timeout", "0.2", "--runs", 2000, "--no-shrink", *FITTED]
    assert kinds(fuzz(*words, status=1)) == {("AddExample", "hang"), ("Xlog1py", "wrong-value")}


def test_a_night_that_ends_before_a_call_has_answered_does_not_pass():
    words = ["--target", write_kernel("while (n > 50) pause();"), "--op", "add_example", "--timeout", "10m", *FITTED]
    night = opfuzz("campaign", *words, "--out", "n", "--time", 2, "--jobs", 1, "--engine", "libfuzzer", status=3)
    assert "had not answered" in night.stderr


def test_a_slow_call_is_no_hang():
    kernel = write_kernel("static int calls; if (++calls == 20) usleep(900000);")
    outcome = fuzz("--target", kernel, "--op", "add_example", "--runs", 300, *FITTED)
    assert outcome["findings"] == []
    assert run_file()["ops"]["AddExample"]["skips"]["given up as too slow"] > 0


@pytest.mark.parametrize("mistake", ["out[0] = 12345;", "abort();"])
def test_a_fault_that_nothing_repeats_is_kept_and_marked(mistake):
    kernel = write_kernel(f'if (n > 2 && symlink("once", "once") == 0) {{ {mistake} }}')
    outcome = fuzz("--target", kernel, "--op", "add_example", "--runs", 100, *FITTED, status=1)
    assert outcome["findings"]
    assert not any(found["repeats"] or not Path(found["case"]).exists() for found in outcome["findings"])


def test_another_finding_does_not_stand_for_a_crash():
    kernel = write_kernel("static int calls; if (n > 0) { *(char *)a ^= 1; if (++calls > 300) abort(); }")
    outcome = fuzz("--target", kernel, "--op", "add_example", "--runs", 400, "--no-shrink", *FITTED, status=1)
    assert {"crash", "write-input"} <= {kind for _, kind in kinds(outcome)}


@both_engines
def test_a_forked_child_may_exit_but_not_crash(engine, scratch_folder):
    kernel = write_kernel("int wait(int *), status; if (!fork()) { if (n % 4 == 3) abort(); exit(0); }"
                          "if (wait(&status) < 0 || status != 0) return OPFUZZ_RUNTIME_ERROR;")
    words = "--engine", engine, "--target", kernel, "--op", "add_example", "--runs", 60, "--no-shrink", *FITTED
    assert kinds(fuzz(*words, status=1)) == {("AddExample", "crash")}
    assert not list(scratch_folder.glob("crash-*"))


def start_long_run(engine):
    words = [PROGRAM, "fuzz", "--engine", engine, "--op", "add_example", "--time", "10m", "--json", *map(str, SMALL)]
    run = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    wait_until(lambda: Path("opfuzz-out/corpus").exists() and len(corpus()) > 20)
    return run


@pytest.mark.parametrize(
    "engine, stop", [("libfuzzer", signal.SIGINT), pytest.param("afl", signal.SIGTERM, marks=needs_afl)]
)
def test_an_interrupted_run_ends_with_its_table(engine, stop, scratch_folder):
    run = start_long_run(engine)
    run.send_signal(stop)
    printed, said = run.communicate(timeout=120)
    assert run.returncode == 0 and "worst ulp" in said and "Interrupted after" in said
    assert json.loads(printed)["cases"] == run_file()["cases"] > 0
    wait_until(lambda: processes_in(scratch_folder) == [])


@both_engines
def test_a_killed_run_leaves_no_worker(engine, scratch_folder):
    run = start_long_run(engine)
    assert len(processes_in(scratch_folder)) > 2
    run.kill()
    run.communicate()
    wait_until(lambda: processes_in(scratch_folder) == [])
    fuzz("--op", "add_example", "--runs", 50, *SMALL)
    assert sorted(path.name for path in Path("opfuzz-out").iterdir()) == ["corpus", "run.json"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_run_stopped_while_it_compiles_leaves_no_file(stop, scratch_folder):
    temporary = scratch_folder / "tmp"
    temporary.mkdir()
    os.mkfifo("endless.h")
    Path("slow.c").write_text('#include "endless.h"')
    with subprocess.Popen([PROGRAM, "fuzz", "--target", "slow.c"], env={**os.environ, "TMPDIR": str(temporary)}) as run:
        with open("endless.h", "w"):  # returns once the compiler reads it
            assert list(temporary.iterdir())
            run.send_signal(stop)
            assert run.wait(timeout=120) == -stop
            wait_until(lambda: not list(temporary.iterdir()))


POOL = """#include <pthread.h>
#include <semaphore.h>
static sem_t asked, done;
static void *serve(void *unused) { for (;;) { while (sem_wait(&asked)) {} sem_post(&done); } return unused; }
__attribute__((constructor)) static void start(void) {
    pthread_t thread;
    sem_init(&asked, 0, 0), sem_init(&done, 0, 0), pthread_create(&thread, 0, serve, 0);
}
"""


@both_engines
def test_threads_from_a_constructor_are_not_blamed_for_a_hang(engine):
    crash = "if (n == 5) abort();" if engine == "libfuzzer" else ""  # after which libFuzzer's worker would fork
    kernel = Path(write_kernel("sem_post(&asked); while (sem_wait(&done)) {}" + crash))
    kernel.write_text(POOL + kernel.read_text())
    words = "--target", kernel, "--engine", engine, "--op", "add_example", "--timeout", 1, *FITTED
    if crash:
        assert kinds(fuzz(*words, "--runs", 300, "--no-shrink", status=1)) == {("AddExample", "crash")}
    else:
        assert "starts threads as it loads" in opfuzz("fuzz", *words, status=3).stderr
        assert not list(Path("opfuzz-out").glob("findings/*"))
