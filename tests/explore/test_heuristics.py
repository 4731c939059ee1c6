"""The manual and the code name the same heuristics."""

import re

from support import ROOT


def test_each_heuristic_of_the_code_is_in_the_manual():
    sources = (ROOT / "grader/bank/explore").rglob("*.py")
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    manual = (ROOT / "docs/explore.md").read_text(encoding="utf-8")
    tables = manual.partition("### Heuristics")[2].partition("###")[0]
    listed = re.findall(r"^\| ([a-z ]+) \|", tables, re.MULTILINE)
    assert listed
    assert sorted(re.findall(r'Heuristic "([a-z ]+)"', code)) == sorted(listed)
