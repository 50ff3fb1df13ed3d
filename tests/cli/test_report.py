import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

from conftest import ROOT, opfuzz

HOSTILE = "<img src=x onerror=alert(1)> & `|`"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_keeps_text_as_text():
    target = shutil.copy(ROOT / "examples" / "xlog1py.c", HOSTILE + ".c")
    opfuzz("fuzz", "--target", target, "--runs", 300, "--seed", 1, status=1)
    case = next(Path().glob("opfuzz-out/findings/*/case.json"))
    case.write_text(json.dumps({**json.loads(case.read_text()), "note": "</pre><script>alert(1)</script>"}))
    opfuzz("report", "opfuzz-out")

    page = Page("opfuzz-out/report.html")
    assert not {"script", "img", "link"} & set(page.tags) and not {"src", "href"} & page.attributes
    assert "</pre><script>alert(1)</script>" in page.text
    assert f"opfuzz replay {case} --target '{target}'" in page.text
    assert page.tags.count("svg") >= 2
    order = [page.text.index(words) for words in (case.parent.name, "against input magnitude", "What was exercised")]
    assert order == sorted(order)
    assert "Not exercised: it was not selected" in page.text

    assert "\\<img" in opfuzz("merge", "--out", "joined", "opfuzz-out", status=1).stdout


def test_a_folder_without_a_run_is_refused():
    assert "holds no run" in opfuzz("report", ".", status=2).stderr


def test_an_operator_that_is_not_registered_is_shown():
    opfuzz("fuzz", "--op", "add_example", "--runs", 20, "--seed", 1, "--max-elements", 64)
    record = Path("opfuzz-out/run.json")
    record.write_text(record.read_text().replace("AddExample", "my_formula"))
    opfuzz("merge", "--out", "all", "opfuzz-out")
    assert "<h3>my_formula</h3>" in Path("all/report.html").read_text()
    assert "my_formula was checked" in Path("all/junit.xml").read_text()
