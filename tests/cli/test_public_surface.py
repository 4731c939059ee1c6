"""What is public is named on one page, and nothing on that page has gone."""

import importlib
import re
from typing import get_args

from support import ROOT

import grader
from grader import cli, exports
from grader.model.results import Outcome

PAGE = (ROOT / "docs/public-surface.md").read_text()
INTERNAL = {"ARCHIE_WORKER", "ARCHIE_DOCTOR", "ARCHIE_AS_PROGRAM"}


def test_the_commands_and_their_options():
    rows = re.findall(r"^\| `archie (\w+)[^|]*\|([^|]*)\|", PAGE, re.MULTILINE)
    found = {}
    for name in cli.archie.list_commands(None):
        parameters = importlib.import_module(f"grader.cli.{name}").command.params
        found[name] = {flag for each in parameters for flag in each.opts if flag.startswith("--")}
    assert found == {name: set(re.findall(r"--[\w-]+", options)) for name, options in rows}


def test_the_library_formats_outcomes_and_variables():
    source = "".join(path.read_text() for path in (ROOT / "grader").rglob("*.py"))
    variables = set(re.findall(r'"(ARCHIE_[A-Z_]+)"', source)) - INTERNAL
    names = (*grader.__all__, *exports.FORMATS, *get_args(Outcome), *variables)
    assert [name for name in names if not re.search(f"`{name}[`(]", PAGE)] == []
    assert set(re.findall(r"^\| `(\w+)\(", PAGE, re.MULTILINE)) <= set(grader.__all__)


def test_each_stored_format_has_its_sample():
    samples = re.findall(r"^\|.*\| 1, .*`(\S+)` \|$", PAGE, re.MULTILINE)
    assert len(samples) == 7
    assert all((ROOT / "tests/samples" / name).exists() for name in samples)
