"""Faults that need earlier calls, an output in place, other threads or luck: found, saved, and repeated."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, opfuzz, opfuzz_json, tensor, write_case
from fuzz_helpers import FITTED, SOURCE, fuzz, write_kernel
from plugin_helpers import build_library, write_plugin, write_sum

SUM = "--op", "add_example", "--stop-on-finding", *FITTED
HEADERS = ROOT / "include"
INCLUDES = "#include <pthread.h>\n#include <stdlib.h>\n#include <unistd.h>\n"


def build_kernel(in_sum, name="kernel"):
    """As a shared object, which is quicker to build than a source."""
    source = write_kernel(in_sum, name=f"{name}.c")
    subprocess.run(["clang", "-shared", "-fPIC", "-g", "-I", HEADERS, source, "-o", f"{name}.so", "-lm"], check=True)
    return f"{name}.so"


def only_finding(*words):
    [found] = fuzz(*words, status=1)["findings"]
    assert found["repeats"]
    return found["key"], Path(found["case"])


def run_c_reproducer(case, kernel, *flags):
    opfuzz("export", case, "--out", "again.c")
    subprocess.run(["clang", "-Wall", "-Werror", "-I", HEADERS, "again.c", kernel, "-lm", *flags], check=True)
    return subprocess.run(["./a.out"], capture_output=True).returncode


def call_of(path):
    return {name: value for name, value in json.loads(path.read_text()).items() if name != "opfuzz"}


# The length of a row is cached by the element count, so it is stale only after a call of the same count.
STALE_ROW = """static int64_t last = -1, row; int64_t length = y->rank ? y->shape[y->rank - 1] : 1;
if (n != last) last = n, row = length;
if (n > 8 && row != length) out[0] = 12345;"""


def test_a_stale_plan_is_found_and_repeated_everywhere():
    kernel = build_kernel(STALE_ROW)
    key, case = only_finding("--target", kernel, "--runs", 3000, "--no-shrink", *SUM)
    assert key == "AddExample.wrong-value.after-earlier-calls"
    assert len(json.loads(case.read_text())["earlier"]) == 1
    opfuzz("promote", case.parent, "stale", "--corpus", "kept")
    write_sum("kept/another.json", [1] * 9)
    assert opfuzz_json("replay", "kept", "--target", kernel, status=1)["results"][1]["key"] == key
    opfuzz("replay", "kept")
    assert "earlier call 1: AddExample" in opfuzz("explain", case, status=1).stdout
    assert run_c_reproducer(case, "kernel.c") == 1
    assert run_c_reproducer(case, write_kernel()) == 0


def test_shrinking_keeps_only_the_calls_that_matter_and_cuts_them_together():
    body = "static int64_t armed; if (armed == n && a[0] != 7) out[0] = 12345; if (a[0] == 7) armed = n;"
    library = build_library("stale.so", body=body)
    calls = [call_of(write_sum("call.json", [first] * 40)) for first in (1, 2, 7, 3, 4)]
    case = write_sum("case.json", [5] * 40, earlier=calls)
    opfuzz("shrink", case, "--target", library, "--out", "small.json")
    small = json.loads(Path("small.json").read_text())
    assert [call["inputs"]["x1"]["data"] for call in small["earlier"]] == [[7]]
    assert small["inputs"]["x1"]["shape"] == [1]


def test_a_workspace_sized_by_the_first_call():
    kernel = write_kernel("static volatile char *room; if (!room && n) room = malloc(n); if (n) room[n - 1] = 0;")
    key, case = only_finding("--target", kernel, "--runs", 200, "--no-shrink", *SUM)
    write_sum("large.json", [1] * 99)  # whose workspace must not be left to the sequence
    assert opfuzz_json("replay", "large.json", case, "--target", kernel, status=1)["results"][1]["key"] == key


def test_a_fault_after_many_calls():
    kernel = build_kernel("static int calls; if (++calls > 200) abort();")
    _, case = only_finding("--target", kernel, "--runs", 400, "--no-shrink", *SUM)
    opfuzz("replay", case, "--target", kernel, status=1)


def test_a_fault_that_needs_no_earlier_call_keeps_its_own_key():
    library = build_library("wrong.so", body="out[0] = 12345; if (a[0] == 7) __builtin_trap();")
    alone = write_sum("alone.json")
    after = write_sum("after.json", earlier=[call_of(alone)])
    dies = write_sum("dies.json", earlier=[call_of(write_sum("call.json", [7]))])
    results = opfuzz_json("replay", alone, after, dies, "--target", library, status=1)["results"]
    assert results[0]["key"] == results[1]["key"]
    assert results[2]["reason"].startswith("in earlier call 1: SIGILL")


def test_a_regression_case_that_fails_for_the_one_before_it_is_saved_with_it():
    body = "static int armed; if (armed && a[0] == 8) out[0] = 12345; armed |= a[0] == 7;"
    library = build_library("stale.so", body=body)
    write_sum("kept/1.json", [7])
    write_sum("kept/2.json", [8])
    words = "--regressions", "kept", "--out", "night", "--runs", 1, "--engine", "libfuzzer", *FITTED
    opfuzz("campaign", "--target", library, *words, status=1)
    [saved] = Path("night/findings").glob("*.after-earlier-calls/case.json")
    opfuzz("replay", saved, "--target", library, status=1)


def test_a_python_model_with_a_stale_cache():
    Path("model.py").write_text("seen = {}\nadd_example = lambda x1, x2: x1 + seen.setdefault(x2.shape, x2.copy())")
    case = write_sum("case.json", earlier=[call_of(write_sum("call.json", b=[5, 5]))])
    words = "--target", "model.py", "--python", sys.executable
    assert opfuzz_json("replay", case, *words, status=1)["results"][0]["key"].endswith("after-earlier-calls")
    opfuzz("export", case, "--out", "again.py")
    assert subprocess.run([sys.executable, "again.py", "model.py"], capture_output=True).returncode == 1


def test_in_place_is_off_by_default_and_saved_with_the_case():
    Path("copies.c").write_text(SOURCE.replace("out[i] = a[i] + b[i];", "{ out[i] = a[i]; out[i] += b[i]; }")
                                .replace("IN_SUM", "").replace("IN_LOG", ""))
    fuzz("--target", "copies.c", "--runs", 100, *SUM)
    key, case = only_finding("--target", "copies.c", "--runs", 100, "--in-place", *SUM)
    assert (key, json.loads(case.read_text())["in_place"]) == ("AddExample.wrong-value.in-place", {"y": "x2"})
    opfuzz("replay", case, "opfuzz-out/corpus", "--target", "builtin")
    assert opfuzz_json("replay", case, "opfuzz-out/corpus", "--target", "copies.c", status=1)["counts"]["failed"] == 1
    assert run_c_reproducer(case, "copies.c") == 1


def test_the_builtin_kernels_pass_in_place_and_concurrently():
    fuzz("--in-place", "--concurrent", "--runs", 300, "--max-elements", 3000)


BUSY = "static _Atomic int inside; inside++; usleep(300); if (inside > 1 && n) out[0] = 12345; inside--;"


def test_concurrent_calls_are_off_by_default_and_saved_with_the_case():
    kernel = build_kernel(BUSY)
    fuzz("--target", kernel, "--runs", 50, *SUM)
    key, case = only_finding("--target", kernel, "--runs", 50, "--concurrent", "--no-shrink", *SUM)
    assert key == "AddExample.nondeterministic.concurrent"
    opfuzz("replay", case, "--target", kernel, status=1)
    assert run_c_reproducer(case, "kernel.c", "-pthread") == 1


def test_a_fault_that_comes_sometimes_is_counted_and_tried_often_enough():
    kernel = build_kernel("unsigned char luck; getentropy(&luck, 1); if (luck < 8 && n) out[0] = 12345;")
    key, case = only_finding("--target", kernel, "--runs", 2000, *SUM)
    saved = json.loads(case.read_text())
    assert key == "AddExample.nondeterministic"
    assert 0 < saved["finding"]["frequency"]["failures"] < saved["finding"]["frequency"]["tries"]
    assert opfuzz_json("replay", *[case] * 10, "--target", kernel, status=1)["counts"]["failed"] == 10
    assert run_c_reproducer(case, "kernel.c") == 1


RACE = INCLUDES + "static volatile int shared; static void *part(void *unused) { shared++; return unused; }"
TWO_THREADS = "pthread_t other; pthread_create(&other, 0, part, 0); part(0); pthread_join(other, 0);"


def test_an_unsteady_source_is_shown_to_threadsanitizer():
    kernel = write_plugin("races.c", TWO_THREADS + "if (n && shared % 4 == 0) out[0] = 12345;", RACE)
    key, case = only_finding("--target", kernel, "--runs", 200, "--no-shrink", *SUM)
    assert key == "AddExample.data-race.part"
    assert "races with a" in opfuzz_json("replay", case, "--target", kernel, status=1)["results"][0]["reason"]


LAMBDAS = """#include <thread>
static volatile int shared;
template <class F> void twice(F f) { std::thread other(f); f(); other.join(); }
template <class F> void apart(F f) { std::thread one(f, 1), two(f, 2); one.join(); two.join(); }
void split() { twice([] { shared = shared + 1; }); }
void called() { [] { shared = shared + 1; }(); }
namespace tiles { template <class T> void generic(T) { apart([](auto k) { shared = shared + k; }); } }"""


@pytest.mark.parametrize("body, function", [
    ("twice([] { shared = shared + 1; });", "opfuzz_add_example"),
    ("split();", "split"),
    ("twice([] { called(); });", "called"),
    ("twice([]() __attribute__((noinline)) { shared = shared + 1; });", "opfuzz_add_example"),
    ("tiles::generic(1.0F);", "tiles-generic"),
])
def test_a_race_in_a_lambda_is_keyed_by_the_function_around_it(body, function):
    case = write_sum("sum.json", opfuzz=2, tries=100, sanitizer="thread")
    (result,) = opfuzz_json("replay", case, "--target", write_plugin("races.cpp", body, LAMBDAS), status=1)["results"]
    assert result["key"] == f"AddExample.data-race.{function}"


SOUND = INCLUDES + """static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static float *room;
static int64_t size;"""
LOCKED_WORKSPACE = """pthread_mutex_lock(&lock);
if (n > size) room = realloc(room, (size = n) * sizeof *room);
float *mine = room;
#pragma omp parallel for num_threads(2)
for (int64_t i = 0; i < n; i++) mine[i] = out[i];
for (int64_t i = 0; i < n; i++) out[i] = room[i];
pthread_mutex_unlock(&lock);"""


@pytest.mark.parametrize("unlocked, status", [("", 0), ("static volatile int calls; calls++;", 1)])
def test_threadsanitizer_blames_only_what_is_outside_the_lock(unlocked, status):
    kernel = write_plugin("cache.c", LOCKED_WORKSPACE + unlocked, SOUND)
    words = "--target", kernel, "--cflags", "-fopenmp", "--thread-sanitizer", "--concurrent", "--in-place"
    outcome = fuzz(*words, "--runs", 150, "--no-shrink", *SUM, status=status)
    assert [found["kind"] for found in outcome["findings"]] == ["data-race"] * status


def test_threads_race_for_what_the_first_call_sets_up():
    kernel = write_kernel("static _Atomic int begun; static volatile int table; "
                          "if (!begun++) { usleep(1000); table = 1; } (void)table;")
    words = "--target", kernel, "--op", "add_example", "--thread-sanitizer", "--concurrent", *FITTED
    (found,) = fuzz(*words, "--runs", 50, "--no-shrink", status=1)["findings"]
    assert (found["kind"], found["repeats"]) == ("data-race", True)
    assert json.loads(Path(found["case"]).read_text())["tries"] >= 100


@pytest.mark.parametrize(
    "members, words",
    [
        ({"earlier": {}}, "earlier: expected a list"),
        ({"earlier": [{"op": "AddExample", "inputs": {}}]}, "earlier[0]: inputs.x1: missing"),
        ({"concurrent": [{"earlier": []}]}, "concurrent[0]: "),
        ({"in_place": {"y": "y"}}, "in_place.y: "),
        ({"in_place": {"z": "x1"}}, "in_place: "),
        ({"in_place": {"y": "x2"}}, "does not overlap itself"),
        ({"in_place": {"y": "x1"}, "outputs": {"y": {"strides": [2]}}}, "strides and offset"),
        ({"tries": 0}, "tries: expected"),
        ({"sanitizer": "memory"}, "sanitizer: expected"),
    ],
)
def test_bad_circumstances_name_their_cause(members, words):
    inputs = {"x1": tensor("float32", [2], [1, 2]), "x2": tensor("float32", [2], [1], strides=[0])}
    result = opfuzz("eval", write_case("case.json", "AddExample", inputs, **members), status=2)
    assert words in result.stderr


@pytest.mark.parametrize("words", [("--in-place", "--target", "torch"), ("--thread-sanitizer",)])
def test_a_mode_that_no_target_can_use_is_refused(words):
    assert words[0] in opfuzz("fuzz", *words, status=2).stderr
