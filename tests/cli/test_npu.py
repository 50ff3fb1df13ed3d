"""The NPU target, against the stand-in of tests/npu/. Nothing here runs on hardware."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import BUILD, PROGRAM, ROOT, opfuzz, opfuzz_json, tensor, write_case

STANDIN = BUILD / "tests" / "standin"
NPU = ["--target", "npu"]
FAULTS = ["507015", "507018", "507035", "507043", "507014", "507046", "crash"]
KINDS = {"507046": "hang", "stuck": "hang", "crash": "crash"}


def call_log():
    """(process, event, details...) for everything that the stand-in has noted."""
    path = Path("call_log")
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def events(kind):
    return [entry for entry in call_log() if entry[1] == kind]


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


@pytest.fixture(autouse=True)
def standin(scratch_folder, monkeypatch):
    """Every test also shows that no rule was broken, nothing leaked, and no worker is left."""
    for name in ("ASCEND_OPP_PATH", "ASCEND_RT_VISIBLE_DEVICES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ASCEND_HOME_PATH", str(STANDIN / "current"))
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(STANDIN / "package"))
    monkeypatch.setenv("OPFUZZ_LOCK_DIR", str(scratch_folder))
    monkeypatch.setenv("STANDIN_CALL_LOG", str(scratch_folder / "call_log"))
    yield
    assert events("violation") == []
    wait_until(lambda: not any(is_running(entry[0]) for entry in events("start")))


def ones(dtype, shape, **more):
    count = 1
    for extent in shape:
        count *= extent
    return tensor(dtype, shape, [1] * count, **more)


def cummin_case(name="cummin.json", length=3):
    return write_case(name, "Cummin", {"self": ones("float32", [length])})


def add_case(name, shape, other=None, **more):
    return write_case(name, "AddExample", {"x1": ones("int32", shape), "x2": ones("int32", other or shape)}, **more)


def maximum_grad_case(name, **more):
    inputs = {"grads": ones("float16", [2]), "x1": ones("float16", [1]), "x2": ones("float16", [2])}
    return write_case(name, "MaximumGrad", inputs, **more)


def swiglu_case(name, counts, **attrs):
    inputs = {"x": ones("float16", [2, 4]), "group_index": tensor("int32", [len(counts)], counts)}
    return write_case(name, "SwigluMxQuant", inputs, attrs=attrs)


def replay(*words, **options):
    return opfuzz_json("replay", *words, *NPU, **options)["results"]


def fuzz(*words, **options):
    return opfuzz_json("fuzz", *NPU, "--seed", 1, "--out", "run", *words, **options)


@pytest.mark.parametrize("defect, key", [
    ("log", "Xlog1py.wrong-value.log-1-plus-y"),
    ("nan", "Cummin.wrong-value.nan-dropped"),
    ("overrun", "AddExample.write-outside"),
])
def test_fuzzing_finds_the_vendors_defect(defect, key):
    run = fuzz("--op", key.split(".")[0], "--runs", 300, env={"STANDIN_DEFECTS": defect}, status=1)
    assert key in [finding["key"] for finding in run["findings"]]
    assert "Ascend950PR_9599, CANN stand-in" in Path(run["findings"][0]["case"]).read_text()


@pytest.mark.parametrize("soc, length, key", [
    ("Ascend950PR_9599", 41, "write-outside.padding"),  # 4 bytes too many, in 28 of padding
    ("Ascend950PR_9599", 88, "write-outside"),  # 8, in none
    ("Ascend910B1", 88, "write-outside.padding"),  # 8, in 32
    ("Ascend910B1", 1016, "write-outside"),  # 96, in 32
])
def test_a_write_into_the_padding_has_its_own_key_and_allowance(soc, length, key):
    case, env = add_case("add.json", [1, 1, 1, length]), {"STANDIN_DEFECTS": "overrun", "STANDIN_SOC": soc}
    assert [found["key"] for found in replay(case, env=env, status=1)[0]["findings"]] == ["AddExample." + key]
    replay(case, "--allow", "write-padding", env=env, status=int(key == "write-outside"))


def test_the_service_shares_the_folder_of_the_lock():
    settings = [line.partition("=")[0] for line in (ROOT / "examples/nightly/opfuzz.service").read_text().splitlines()]
    assert "User" in settings and not {"DynamicUser", "PrivateTmp"} & set(settings)


def test_fuzzing_finds_nothing_without_the_defects():
    assert fuzz("--runs", 2500, "--invalid")["findings"] == []
    assert len({entry[2] for entry in events("launch")}) == 5


def test_the_known_list_covers_zero_times_nan_and_no_defect():
    known = ["--op", "Xlog1py", "--runs", 600, "--known", ROOT / "corpora" / "known" / "npu.txt"]
    findings = fuzz(*known, env={"STANDIN_DEFECTS": "zero-nan"})["findings"]
    assert findings and all(finding["known"] for finding in findings)
    fuzz(*known, "--stop-on-finding", env={"STANDIN_DEFECTS": "zero-nan,log"}, status=1)


def test_each_of_100_faults_and_hangs_is_a_finding_with_the_vendors_words():
    faults = FAULTS * 7 + ["stuck"]
    cases = [cummin_case(f"{length:03}.json", length) for length in range(1, 101)]
    results = replay(*cases, "--timeout", "250ms", env={"STANDIN_FAULTS": ",".join(faults)}, status=1)
    for length, result in zip(range(1, 101), results, strict=True):
        fault = faults[length % len(faults)]
        assert [finding["kind"] for finding in result["findings"]] == [KINDS.get(fault, "device-fault")]
        assert not fault.isdigit() or (fault in result["reason"] and "injected this fault" in result["reason"])
    assert len({entry[0] for entry in events("fault")}) >= 100


def test_fuzzing_loses_no_fault_that_comes_and_goes():
    injected = {"STANDIN_FAULTS": ",".join(FAULTS), "STANDIN_FAULT_EVERY": "5"}
    options = ["--op", "Cummin", "--op", "Xlog1py", "--layout", "contiguous", "--max-elements", 64, "--no-shrink"]
    findings = []
    while len(events("fault")) < 100:
        findings += fuzz(*options, "--runs", 2000, env=injected, status=1)["findings"]
    for op, fault in {tuple(entry[2:]) for entry in events("fault")}:
        keys = [finding["key"] for finding in findings if finding["op"] == op]
        assert any(KINDS.get(fault, fault) in key for key in keys), (op, fault)


def test_what_the_device_cannot_take_is_skipped_by_reason():
    far = tensor("float32", [2], [1, 2], strides=[1 << 32])
    cases = {
        "rank 4 only": add_case("0.json", [2]),
        "does not compare shapes": add_case("1.json", [1, 1, 1, 2], [1, 1, 1, 1]),
        "no strided output": add_case("2.json", [1, 1, 1, 2], outputs={"y": {"strides": [4, 4, 4, 2]}}),
        "no mixed dtypes": write_case("3.json", "Xlog1py", {"x": ones("float16", [1]), "y": ones("float32", [1])}),
        "no reduced MaximumGrad": maximum_grad_case("4.json", outputs={"y1": {"shape": [1]}}),
        "group_mode": swiglu_case("5.json", [1, 2], group_mode=1),
        "divides by zero": swiglu_case("6.json", [0, 0]),
        "not known to refuse": swiglu_case("7.json", [3]),
        "too much device memory": write_case("8.json", "Cummin", {"self": far}),
        "no room": cummin_case("9.json", 2000),
    }
    results = replay(*cases.values(), env={"STANDIN_MEMORY": "16000"}, status=3)
    for reason, result in zip(cases, results, strict=True):
        assert result["verdict"] == "skip" and reason in result["reason"]
    assert events("launch") == []


def test_a_refused_single_operator_route_points_to_ttk():
    case = maximum_grad_case("a.json")
    assert replay(case)[0]["verdict"] == "pass"
    assert "export --format ttk" in replay(case, env={"STANDIN_SINGLE_OP": "refuse"}, status=3)[0]["reason"]
    older = {"ASCEND_HOME_PATH": str(STANDIN / "older"), "ASCEND_CUSTOM_OPP_PATH": ""}
    skipped, passed = replay(case, cummin_case(), env=older)
    assert "export --format ttk" in skipped["reason"] and passed["verdict"] == "pass"
    assert len(events("end")) == len(events("start"))


@pytest.mark.parametrize("soc, verdicts", [
    ("Ascend950DT_9581", "pass pass pass"), ("Ascend910B4-1", "pass skip pass"), ("Ascend910_9391", "pass skip pass"),
    ("Ascend910B", "skip skip pass"),
])
def test_each_soc_gets_its_own_operators(soc, verdicts):
    cases = [add_case("a.json", [1, 1, 2, 2]), swiglu_case("b.json", [1]), cummin_case()]
    assert [result["verdict"] for result in replay(*cases, env={"STANDIN_SOC": soc})] == verdicts.split()


def test_libraries_are_searched_in_the_vendors_order():
    for name in ("left", "right", "opp/vendors/first", "opp/vendors/second"):
        shutil.copytree(STANDIN / "package", name)
    vendors = Path("opp/vendors/config.ini")

    def build(custom):
        settings = {"ASCEND_CUSTOM_OPP_PATH": custom, "ASCEND_OPP_PATH": str(Path("opp").resolve())}
        return opfuzz_json("replay", cummin_case(), *NPU, env=settings)["targets"][0]["build"]

    assert "Xlog1py libopapi_math.so" in build("") and "AddExample" not in build("")
    vendors.write_text("load_priority=gone,second,first\r\n")
    assert "AddExample second, Xlog1py second" in build("")
    found = build("nowhere::right:left")
    assert "Xlog1py right" in found and "Cummin libopapi_math.so" in found
    Path("right/op_api/lib/libcust_opapi.so").write_text("broken")
    failure = opfuzz("replay", cummin_case(), *NPU, env={"ASCEND_CUSTOM_OPP_PATH": "right:left"}, status=3)
    assert "cannot load right/op_api/lib/libcust_opapi.so" in failure.stderr


@pytest.mark.parametrize("settings, options, words", [
    ({"ASCEND_HOME_PATH": "."}, [], "no CANN toolkit"),
    ({"STANDIN_DEVICES": "0"}, [], "207004 NO_DEVICE"),
    ({}, ["--device", "1"], "no NPU 1"),
    ({"STANDIN_SOC": "Ascend1000"}, [], "no known family"),
])
def test_it_never_falls_back_to_the_cpu(settings, options, words):
    assert words in opfuzz("replay", cummin_case(), *NPU, *options, env=settings, status=3).stderr
    assert words in opfuzz("fuzz", "--runs", 10, *NPU, *options, env=settings, status=3).stderr


def test_a_device_takes_one_job_until_that_is_killed(monkeypatch):
    monkeypatch.setenv("STANDIN_DEVICES", "2")
    case = cummin_case()
    with monkeypatch.context() as stuck:
        stuck.setenv("STANDIN_FAULTS", "stuck")
        first = subprocess.Popen([PROGRAM, "replay", case, *NPU, "--device", "1", "--timeout", "5m"])
    try:
        wait_until(lambda: events("fault"))
        assert f"in use by another opfuzz (process {first.pid}" in opfuzz(
            "replay", case, *NPU, "--device", "npu:1", status=3).stderr
        opfuzz("replay", case, *NPU, env={"ASCEND_RT_VISIBLE_DEVICES": "1"}, status=3)
        opfuzz("replay", case, *NPU)
    finally:
        first.kill()
        first.wait()
    opfuzz("replay", case, *NPU, "--device", "1")
    assert [entry[2] for entry in events("start")] == ["1", "0", "1"]


def test_doctor_names_each_operators_library():
    checks = {check["name"]: check for check in opfuzz_json("doctor", *NPU, "--python", "false")["checks"]}
    assert f"Cummin: {STANDIN}/current/lib64/libopapi_math.so" in checks["npu"]["detail"]


OPEN_DEVICE = """
import os
from ctypes import *
rt, base, math = (CDLL(f"{os.environ['ASCEND_HOME_PATH']}/lib64/lib{name}.so")
                  for name in ("acl_rt", "nnopbase", "opapi_math"))
stream, memory, executor, size = c_void_p(), c_void_p(), c_void_p(), c_uint64()
rt.aclInit(None), rt.aclrtSetDevice(0), rt.aclrtCreateStream(byref(stream)), rt.aclrtMalloc(byref(memory), 64, 0)
two = (c_int64 * 1)(2)
x = base.aclCreateTensor(two, c_uint64(1), 0, None, c_int64(0), 2, two, c_uint64(1), memory)
math.aclnnXlog1pyGetWorkspaceSize(x, x, x, byref(size), byref(executor))
launch = lambda: math.aclnnXlog1py(None, size, executor, stream)
wait = lambda: rt.aclrtSynchronizeStreamWithTimeout(stream, -1)
"""


@pytest.mark.parametrize("misuse, rule", [
    ("launch(), launch()", "a handle must be alive"),
    ("launch(), base.aclDestroyTensor(x), wait()", "must outlive their work"),
    ("[rt.aclrtMalloc(byref(c_void_p()), 8, 0) for _ in range(3)], launch(), wait()", "leaked"),
    ("launch(), rt.aclrtMemcpy(two, 8, memory, 8, 2)", "does not wait for the stream"),
    ("rt.aclrtResetDevice(0)", "free everything"),
    ("os.wait() if os.fork() else rt.aclrtFree(memory)", "do not fork"),
])
def test_the_standin_catches_misuse(misuse, rule, monkeypatch):
    monkeypatch.delenv("STANDIN_CALL_LOG")
    result = subprocess.run([sys.executable, "-S", "-c", OPEN_DEVICE + misuse], capture_output=True, text=True)
    assert "a rule was broken" in result.stderr and rule in result.stderr
