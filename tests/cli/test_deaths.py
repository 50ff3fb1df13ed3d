"""Crashes, hangs and leaks become findings, and what merely looks like one does not."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import PROGRAM, opfuzz_json
from plugin_helpers import build_library, by_name, write_plugin, write_sum

# Each runs when x1[0] is its position: the code, the kind of finding, and words of its message.
FAULTS = {
    "overread": ("sink = a[n];", "read-outside", "past the end of x1, at element offset 2"),
    "underread": ("sink = b[-1];", "read-outside", "before the start of x2, at element offset -1"),
    "overwrite": ("out[n + 1] = 1;", "write-outside", "past the end of y, at element offset 3"),
    "far-write": ("out[1 << 20] = 1;", "write-outside", "offset 1048576"),
    "wild": ("*(volatile int *)64 = 1;", "crash", "SIGSEGV on a write in opfuzz_add_example at faulty.c:"),
    "scratch": ("overrun(n);", "crash", "heap-buffer-overflow on a write in overrun at faulty.c:"),
    "assertion": ("assert(n == 0);", "crash", "Assertion `n == 0' failed"),
    "exit": ("exit(0);", "crash", "exited with status 0"),
    "recursion": ("sink = descend(0);", "crash", "stack-overflow"),
    "overflow": ("sink = (int)n * 0x7fffffff;", "undefined-behaviour", "signed integer overflow"),
    "killed": ("raise(SIGKILL);", "out-of-memory", "SIGKILL"),
    "leak": ("kept = malloc(40);", "leak", "40 more bytes"),
    "child": ("in_child(1);", "crash", "SIGSEGV on a write in in_child at faulty.c:"),
}
SOUND = {
    "division": "sink = a[0] / (float)(n - 2); sink = (int)sink;",
    "bfloat16": "sink = (uint16_t)(n << 14) << 16;",
    "cache": "{ static void *volatile cache; if (!cache) cache = malloc(99); }",
    "ring": "{ static void *volatile ring[20]; static int i; free(ring[i % 20]); ring[i++ % 20] = malloc(9); }",
    "child-exits": "in_child(0);",
    "no-memory": "kept = malloc((size_t)1 << 50);",
}
BEFORE = """#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
static volatile float sink;
static void *volatile kept;
static void overrun(int64_t n) { volatile char *s = malloc(n); s[n] = 1; free((void *)s); }
static int descend(int depth) { volatile int here = depth; return descend(depth + 1) + here; }
static void in_child(int crash) { if (fork() == 0) { if (crash) *(volatile int *)64 = 1; exit(0); } wait(0); }
"""


def replay_all(folder, padding, *flags):
    codes = {**{name: fault[0] for name, fault in FAULTS.items()}, **SOUND}
    body = "".join(f"if (a[0] == {number}) {{ {code} }}\n" for number, code in enumerate(codes.values()))
    plugin = write_plugin(folder / "faulty.c", body, padding + BEFORE)
    for number, name in enumerate(codes):
        write_sum(folder / "cases" / f"{name}.json", [number, 0])
    return by_name(opfuzz_json("replay", folder / "cases", "--target", plugin, *flags, status=1))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return replay_all(tmp_path_factory.mktemp("faults"), "")


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_gives_one_finding_of_its_kind(results, name):
    [found] = results[name]["findings"]
    assert found["kind"] == FAULTS[name][1] and FAULTS[name][2] in found["message"]


@pytest.mark.parametrize("name", SOUND)
def test_sound_code_is_not_blamed(results, name):
    assert results[name]["verdict"] == "pass"


def test_looking_for_a_leak_hides_no_fault_of_a_call_that_allocates():
    body = "static int64_t room; if (n > room) { kept = realloc(kept, 99 * n); if (room > 0) out[0] = 7; room = n; }"
    cases = write_sum("first.json", [1]), write_sum("larger.json", [1, 2])
    results = by_name(opfuzz_json("replay", *cases, "--target", write_plugin("grows.c", body, BEFORE), status=1))
    assert (results["first"]["verdict"], results["larger"]["verdict"]) == ("pass", "fail")


HEAP = """#include <cstdlib>
#include <list>
#include <mutex>
#include <thread>
#include <unistd.h>
static std::list<long> trace;
static thread_local std::list<long> own_trace;
static void *volatile pool[8], *volatile kept;
static std::mutex lock;
static int turn;
static void collect() { for (;; usleep(300000)) { std::lock_guard<std::mutex> held(lock); trace.clear(); } }
"""
HEAP_USES = {
    "long-ring": ("trace.push_back(n); if (trace.size() > 50000) trace.pop_front();", "pass"),
    "thread-local-ring": ("own_trace.push_back(n); if (own_trace.size() > 1000) own_trace.pop_front();", "pass"),
    "large-pool": ("turn = (turn + 1) % 8; if (!pool[turn]) pool[turn] = malloc(200 << 20);", "pass"),
    "freed-by-another-thread": ("if (!turn++) std::thread(collect).detach();"
                                "std::lock_guard<std::mutex> held(lock); trace.push_back(n);", "pass"),
    "endless-list": ("trace.push_back(n);", "fail"),
    "slow-leak": ("usleep(1000); kept = malloc(8);", "fail"),
}


@pytest.fixture(scope="module")
def heap_user(tmp_path_factory):
    body = "".join(f"if (a[0] == {number}) {{ {code} }}\n" for number, (code, _) in enumerate(HEAP_USES.values()))
    library = tmp_path_factory.mktemp("heap") / "heap.so"
    return build_library(library, "-O1", body=body, before=HEAP, compiler="clang++")


@pytest.mark.parametrize("name", HEAP_USES)
def test_memory_leaks_only_if_it_is_lost_or_never_stops_growing(heap_user, name):
    case = write_sum("case.json", [list(HEAP_USES).index(name)])
    [result] = opfuzz_json("replay", case, "--target", heap_user, status=None)["results"]
    assert result["verdict"] == HEAP_USES[name][1] and result["key"] in ("", "AddExample.leak")


def test_keys_outlive_a_rebuild(results, scratch_folder):
    again = replay_all(scratch_folder, "\n" * 9, "--cflags", "-O1")
    assert {name: again[name]["key"] for name in again} == {name: results[name]["key"] for name in results}


@pytest.mark.parametrize("body", ["for (;;) sink = 1;", "for (;;) pause();"])
def test_the_other_targets_go_on_after_a_hang(body):
    library = build_library("stuck.so", body=body, before=BEFORE)
    targets = ("--target", "oracle", "--target", library, "--target", "builtin")
    result = opfuzz_json("replay", write_sum("case.json"), *targets, "--timeout", "200ms", status=1)["results"][0]
    assert (result["findings"][0]["kind"], result["right"]) == ("hang", ["oracle", "builtin"])


def test_a_target_that_eats_memory_costs_one_worker():
    body = "while (a[0] == 0) { kept = memset(malloc(1 << 26), 1, 1 << 26); }"
    write_sum("cases/eats.json", [0])
    write_sum("cases/sound.json", [1])
    library = build_library("greedy.so", body=body, before=BEFORE)
    results = by_name(opfuzz_json("replay", "cases", "--target", library, "--timeout", "5m", status=1))
    assert (results["eats"]["findings"][0]["kind"], results["sound"]["verdict"]) == ("out-of-memory", "pass")


def state_of(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "Z"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start_with_stopped_worker():
    body = 'char id[20]; sprintf(id, "%d", getpid()); if (symlink(id, "id") == 0) raise(SIGSTOP);'
    library = build_library("stops.so", body=body, before=BEFORE)
    words = [PROGRAM, "replay", write_sum("case.json"), "--target", library, "--timeout", "200ms", "--json"]
    parent = subprocess.Popen(words, stdout=subprocess.PIPE)
    wait_until(lambda: os.path.islink("id") and state_of(os.readlink("id")) == "T")
    return parent, int(os.readlink("id"))


def test_a_stopped_worker_is_not_hung():
    parent, worker = start_with_stopped_worker()
    time.sleep(0.6)
    os.kill(worker, signal.SIGCONT)
    assert json.loads(parent.communicate(timeout=60)[0])["results"][0]["verdict"] == "pass"


def test_the_worker_ends_with_its_parent():
    parent, worker = start_with_stopped_worker()
    parent.kill()
    parent.communicate()
    wait_until(lambda: state_of(worker) == "Z")


@pytest.mark.parametrize("signal_name", ["KILL", "TERM"])
def test_a_crash_keeps_its_key_when_the_symbolizer_is_killed(signal_name):
    stand_in = Path("bin/llvm-symbolizer").resolve()
    stand_in.parent.mkdir()
    stand_in.write_text(f"""#!/bin/sh
test -e "$0.killed" || {{ : >"$0.killed"; kill -{signal_name} $$; }}
exec "{shutil.which("llvm-symbolizer")}" "$@"
""")
    stand_in.chmod(0o755)
    library = build_library("aborts.so", body="abort();", before=BEFORE)
    replayed = opfuzz_json("replay", write_sum("case.json"), "--target", library, status=1,
                           env={"PATH": f"{stand_in.parent}:{os.environ['PATH']}"})
    assert Path(f"{stand_in}.killed").exists()
    assert replayed["results"][0]["key"] == "AddExample.crash.SIGABRT-in-opfuzz_add_example"


def test_a_cpp_library_outside_usr_is_not_taken_for_the_plugin():
    header = Path("toolchain/include/c++/copy.h").resolve()
    header.parent.mkdir(parents=True)
    header.write_text("static inline void store(volatile char *to) { to[64] = 1; }\n")
    plugin = write_plugin("sum.c", "store(malloc(64));", f'#include <stdlib.h>\n#include "{header}"')
    (result,) = opfuzz_json("replay", write_sum("c.json"), "--target", plugin, status=1)["results"]
    assert result["key"] == "AddExample.crash.heap-buffer-overflow-in-opfuzz_add_example"
