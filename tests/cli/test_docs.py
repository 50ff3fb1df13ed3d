"""Runs every `console` block of the manual, and compares the output that it shows."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import PROGRAM, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def steps_of(page):
    """Each command with the lines shown under it. A command goes on after a backslash, and through a here-document."""
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command = re.match(r"[^\n]*<<-? *'?(\w+)'?[^\n]*\n.*?^\1\n|(?:[^\n]*\\\n)*[^\n]*\n", step, re.M | re.S)
            yield command.group(0), step[command.end():].splitlines()


def assert_shown(lines, output):
    rest = " ".join(output.split())
    for line in lines:
        for piece in line.split("..."):
            piece = " ".join(piece.split())
            assert piece in rest, f"the manual shows {line!r}, but the output is:\n{output}"
            rest = rest[rest.index(piece) + len(piece):]


@pytest.mark.parametrize("page", [page for page in PAGES if list(steps_of(page))], ids=lambda page: page.name)
def test_commands_do_what_the_page_shows(page):
    for folder in ("examples", "corpora"):
        shutil.copytree(ROOT / folder, folder)
    path = os.pathsep.join([str(PROGRAM.parent), "/usr/bin", os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "PYTHONPATH": str(ROOT / "python")}
    for command, shown in steps_of(page):
        result = subprocess.run(["bash", "-o", "pipefail", "-c", command], stdout=subprocess.PIPE, text=True,
                                stderr=subprocess.STDOUT, env=environment, timeout=120)
        status = re.search(r"# exits (\d+)", command)
        assert result.returncode == (int(status.group(1)) if status else 0), command + result.stdout
        assert_shown(shown, result.stdout)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
        for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            linked = page.parent / (link or page.name)
            assert linked.exists(), f"{page.name} links to {link}"
            assert not anchor or anchor in anchors_of(linked), f"{page.name} links to {link}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
