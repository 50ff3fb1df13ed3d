"""Source and shared-object plug-ins."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, opfuzz, opfuzz_json, tensor, write_case
from plugin_helpers import build_library, by_name, write_plugin, write_sum


def test_flags_headers_openmp_and_printing():
    Path("my kernel").mkdir()
    Path("my kernel/own.h").write_text("#include <stdio.h>\n#include <omp.h>\n#include <opfuzz/half.h>\n")
    body = """puts("{ chatter");
    #pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0 && sizeof WORDS != sizeof "$(touch ran) x") out[0] = 0;"""
    plugin = write_plugin("my kernel/sum.c", body, '#include "own.h"')
    write_sum("cases/plain.json")
    write_sum("cases/declined.json", dtype="int32")
    write_case("cases/other.json", "Cummin", {"self": tensor("float32", [1], [1])})
    flags = "-fopenmp '-DWORDS=\"$(touch ran) x\"'"
    results = by_name(opfuzz_json("replay", "cases", "--target", plugin, "--cflags", flags))
    assert [results[name]["verdict"] for name in ("plain", "declined", "other")] == ["pass", "skip", "skip"]
    assert not Path("ran").exists()


def test_cpp_and_its_exceptions():
    before = "struct broken {}; namespace { template <class T> void check(T v) { if (v == 7) throw broken(); } }"
    plugin = write_plugin("sum.cpp", "delete[] new float[n]; check(a[0]);", before)
    write_sum("cases/sound.json")
    write_sum("cases/throws.json", [7])
    results = by_name(opfuzz_json("replay", "cases", "--target", plugin, status=1))
    assert results["sound"]["verdict"] == "pass"
    assert results["throws"]["findings"][0]["kind"] == "exception"
    assert "broken in check" in results["throws"]["reason"]


@pytest.mark.parametrize(
    "source, flags, status, words",
    [
        ("int f(void) { return missing; }", "", 3, "undeclared identifier 'missing'"),
        ("int f(void) { return 0; }", "", 3, "exports no operator"),
        ("int g(void); int opfuzz_cummin(void) { return g(); }", "", 3, "undefined symbol: g"),
        ("__attribute__((constructor)) void f(void) { __builtin_trap(); }", "", 3, "while it loaded"),
        ("", "'open", 2, "--cflags"),
    ],
)
def test_a_plugin_that_cannot_run(source, flags, status, words):
    Path("bad.c").write_text(source)
    assert words in opfuzz("replay", write_sum("c.json"), "--target", "bad.c", "--cflags", flags, status=status).stderr


def test_libraries_that_cannot_load():
    case = write_sum("case.json")
    library = build_library("gcc.so", "-fsanitize=address", compiler="gcc")
    assert "gcc's AddressSanitizer" in opfuzz("replay", case, "--target", library, status=3).stderr
    Path("empty.so").touch()
    assert "empty.so does not load" in opfuzz("replay", case, "--target", "empty.so", status=3).stderr


def test_fast_math_is_the_plugins_alone():
    """Only older compilers link the code that turns on flushing into a library unasked."""
    start_up = subprocess.check_output(["gcc", "-print-file-name=crtfastmath.o"], text=True).strip()
    flushing = build_library("fast.so", "-ffast-math", start_up)
    plain = build_library("plain.so")
    case = write_sum("case.json", [1e-40], [1e-40])
    targets = ("--target", flushing, "--target", plain, "--target", "builtin")
    result = opfuzz_json("replay", case, *targets, status=1)["results"][0]
    assert (result["wrong"], result["right"]) == (["fast.so"], ["plain.so", "builtin"])


def test_a_rounding_mode_left_behind_is_the_plugins_alone():
    careless = build_library("up.so", "-lm", body="fesetround(FE_UPWARD);", before="#include <fenv.h>")
    case = write_sum("case.json", [1], [1e-10])
    result = opfuzz_json("replay", case, "--target", careless, "--target", build_library("plain.so"), status=1)
    assert result["results"][0]["right"] == ["plain.so"]


def test_no_other_code_answers_for_a_plugin():
    before = "opfuzz_status opfuzz_xlog1py(const opfuzz_tensor *x, const opfuzz_tensor *y, const opfuzz_tensor *z)"
    caller = build_library(
        "caller.so",
        before=before + "{ return opfuzz_add_example(x, y, z); }",
        body="out[0] = 42;",
    )
    inputs = {"x": tensor("float32", [1], [1]), "y": tensor("float32", [1], [1])}
    case = write_case("case.json", "Xlog1py", inputs)
    assert json.loads(opfuzz("eval", case, "--target", caller, status=1).stdout)["outputs"]["z"]["data"] == [42]
    linked = build_library("linked.so", "-Wl,--no-as-needed", caller.resolve())
    assert "lacks this operator" in opfuzz("eval", case, "--target", linked, status=3).stderr


def test_a_plugins_own_names_mean_what_they_would_in_a_program():
    """Its own function, table and intercepted name, and a function of a library that it links."""
    Path("own.c").write_text("float cbrtf(float x) { return 10; }")
    subprocess.run(["clang", "-shared", "-fPIC", "own.c", "-o", "libown.so"], check=True)
    before = """float cbrtf(float), early, y1[1];
    float log1pf(float x) { return 1; }
    int wait(void) { return 100; }
    __attribute__((constructor)) static void start(void) { y1[0] = 1000; early = log1pf(0); }"""
    flags = "-fno-builtin", "-L.", "-lown", "-Wl,-rpath,$ORIGIN"
    library = build_library("names.so", *flags, before=before, body="out[0] = early + cbrtf(0) + wait() + y1[0];")
    shown = opfuzz("eval", write_sum("case.json", [0]), "--target", library, status=1).stdout
    assert json.loads(shown)["outputs"]["y"]["data"] == [1111]


def test_the_sanitizer_still_sees_a_shared_objects_calls_of_libc():
    body = "char *copy = malloc(n); memcpy(copy, a, n + 1); free(copy);"
    library = build_library("copies.so", "-fno-builtin", before="#include <stdlib.h>\n#include <string.h>", body=body)
    result = opfuzz_json("replay", write_sum("case.json"), "--target", library, status=1)["results"][0]
    assert result["key"] == "AddExample.crash.heap-buffer-overflow-in-opfuzz_add_example"


def test_a_plugins_own_allocator_does_not_clash_with_the_sanitizers():
    before = "char *strdup(const char *); void free(void *memory) { __builtin_trap(); }"
    library = build_library("frees.so", "-fno-builtin", before=before, body='free(strdup("text"));')
    opfuzz("replay", write_sum("case.json"), "--target", library)


def test_a_source_is_compiled_by_the_workers_own_clang():
    Path("clang").write_text("#!/bin/sh\nexit 1\n")
    Path("clang").chmod(0o755)
    path = f"{Path.cwd()}:{os.environ['PATH']}"
    opfuzz("replay", write_sum("case.json"), "--target", write_plugin("sum.c"), env={"PATH": path})


def test_the_worker_has_a_fixed_address():
    """At a random one, AddressSanitizer before LLVM 17 may fail to start where vm.mmap_rnd_bits is 32."""
    with open(BUILD / "libexec" / "opfuzz-worker", "rb") as program:
        assert program.read(18)[16:] == b"\2\0"  # ET_EXEC


def test_a_target_may_not_decline_what_it_took():
    body = "static int bad; if (bad || a[0] > 1) { bad |= a[0] == 3; return OPFUZZ_UNSUPPORTED; } bad = !a[0];"
    library = build_library("sticky.so", body=body)
    taken, declined, breaks, breaks_after = (write_sum(f"{first}.json", [first]) for first in (1, 2, 3, 0))
    opfuzz("replay", taken, declined, taken, "--target", library)
    for cases in (taken, breaks), (breaks_after,):
        result = opfuzz_json("replay", *cases, "--target", library, status=1)["results"][-1]
        assert result["key"] == "AddExample.refused-valid.declined-after-taking"


def test_a_refusal_carries_the_plugins_words():
    before = 'const char *opfuzz_last_error(void) { return "no <way>"; }'
    library = build_library("refuses.so", body="return 5;", before=before)
    result = opfuzz_json("replay", write_sum("case.json"), "--target", library, status=1)["results"][0]
    assert result["findings"][0]["kind"] == "refused-valid" and "no <way>" in result["reason"]


@pytest.mark.parametrize("sanitized", [False, True])
def test_a_write_is_caught_however_far_before_a_tensor(sanitized):
    body = "if (n == 2) out[-(int)a[0]] = 0;"
    plugin = write_plugin("early.c", body) if sanitized else build_library("early.so", body=body)
    distances = [129, 200, 1500, 5000, 100000, 1 << 20]
    for distance in distances:
        # A large case comes before each, and its memory must not stay open.
        write_sum(f"{distance}-large.json", [1] * 8192)
        write_sum(f"{distance}.json", [distance, 0])
    results = by_name(opfuzz_json("replay", ".", "--target", plugin, status=1))
    for distance in distances:
        found = results[str(distance)]["findings"][0]
        assert (found["kind"], found["tensor"], found["index"]) == ("write-outside", "y", -distance)


def test_an_overread_is_caught_without_sanitizers():
    library = build_library("reads.so", "-g", body="volatile float v = a[n]; (void)v;")
    result = opfuzz_json("replay", write_sum("case.json", [1] * 16), "--target", library, status=1)["results"][0]
    assert [result["findings"][0][name] for name in ("kind", "tensor", "index")] == ["read-outside", "x1", 16]


def test_a_wild_write_is_not_called_a_read():
    plugin = write_plugin("wild.c", "*(volatile float *)((uintptr_t)n << 60) = 1;")
    result = opfuzz_json("replay", write_sum("case.json"), "--target", plugin, status=1)["results"][0]
    assert result["findings"][0]["kind"] == "crash" and "read" not in result["reason"]


def test_a_compilers_words_do_not_steer_the_terminal():
    plugin = write_plugin("\x1b[2J\x9b.c", "no C")
    stderr = opfuzz("replay", write_sum("case.json"), "--target", plugin, status=3).stderr
    assert "does not compile:\n" in stderr and not {"\x1b", "\x9b"} & set(stderr)
