import re
import shutil
import subprocess

import pytest
from conftest import ROOT, opfuzz

COMMANDS = re.findall(r"OPFUZZ_COMMAND\((\w+)\)", (ROOT / "harness/cli/commands.inc").read_text())


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(command):
    assert f"Example:\n  opfuzz {command}" in opfuzz(command, "--help").stdout
    assert f'.SS "opfuzz {command}' in opfuzz("--man").stdout


@pytest.mark.parametrize("words, message", [
    ("fuz", 'did you mean "fuzz"?'),
    ("fuzz --taget builtin", 'did you mean "target"?'),
    ("fuzz --target bultin", 'did you mean "builtin"?'),
    ("fuzz --op xlog1p", 'did you mean "Xlog1py"?'),
    ("fuzz --dtype flaot16", 'did you mean "float16"?'),
    ("fuzz --time soon", "expected a time"),
    ("fuzz --time -1", "expected a time"),
    ("fuzz --memory lots", "expected a size"),
    ("fuzz --accuracy ulp:", "expected exact, fp32, storage or ulp:N"),
    ("fuzz --runs", "needs a value"),
    ("fuzz --json=yes", "takes no value"),
    ("fuzz kernel.c", 'did not expect "kernel.c"'),
    ("explain", "needs CASE"),
])
def test_bad_usage_names_its_cause(words, message):
    assert message in opfuzz(*words.split(), status=2).stderr


@pytest.mark.parametrize("path, line", [
    ("kernels/a.c", '#include "oracles/oracle.h"'),
    ("oracles/a.c", '#include "kernels/common/view.h"'),
    ("oracles/a.c", "#include <opfuzz/half.h>"),
    ("include/opfuzz/a.h", '#include "harness/case/case.h"'),
    ("harness/judge/a.c", "&cummin_descriptor"),
    ("harness/judge/a.c", '#include "harness/run/fuzz/fuzz.h"'),
    ("harness/judge/a.c", '#include "harness/search/search.h"'),
])
def test_the_layer_check_refuses(scratch_folder, path, line):
    shutil.copytree(ROOT / "include", "include")
    for folder in ("kernels", "oracles", "harness/judge", "docs"):
        (scratch_folder / folder).mkdir(parents=True)
    shutil.copy(ROOT / "docs/architecture.md", "docs")
    check = [ROOT / "scripts/check-layers", scratch_folder]
    assert subprocess.run(check).returncode == 0
    (scratch_folder / path).write_text(line + "\n")
    assert subprocess.run(check, capture_output=True).returncode == 1
