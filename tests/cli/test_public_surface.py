"""What is public is named on one page, and nothing on that page has gone."""

import importlib
import re
from typing import get_args

from support import ROOT

import grader
from grader import exports
from grader.cli.commands import archie
from grader.model import results
from grader.spec import load, objectives

PAGE = (ROOT / "docs/public-surface.md").read_text()
INTERNAL = {"ARCHIE_WORKER", "ARCHIE_DOCTOR", "ARCHIE_AS_PROGRAM"}


def test_the_commands_and_their_options():
    rows = re.findall(r"^\| `archie (\w+)[^|]*\|([^|]*)\|", PAGE, re.MULTILINE)
    found = {}
    for name in archie.list_commands(None):
        parameters = importlib.import_module(f"grader.cli.{name}").command.params
        found[name] = {flag for each in parameters for flag in each.opts if flag.startswith("--")}
    assert found == {name: set(re.findall(r"--[\w-]+", options)) for name, options in rows}


def test_the_library_formats_outcomes_and_variables():
    source = "".join(path.read_text() for path in (ROOT / "grader").rglob("*.py"))
    variables = set(re.findall(r'"(ARCHIE_[A-Z_]+)"', source)) - INTERNAL
    names = (*grader.__all__, *exports.FORMATS, *get_args(results.Outcome), *variables)
    assert [name for name in names if not re.search(f"`{name}[`(]", PAGE)] == []
    assert set(re.findall(r"^\| `(\w+)\(", PAGE, re.MULTILINE)) <= set(grader.__all__)


def test_the_keys_of_a_spec():
    section = PAGE.partition("## Specs")[2].partition("## Library")[0]
    assert [key for key in (*load.KEYS, *objectives.KEYS) if f"`{key}`" not in section] == []


def test_the_fields_of_results_and_the_kinds_of_flag():
    section = PAGE.partition("## Results")[2]
    records = (
        results.Results,
        results.Result,
        results.ObjectiveResult,
        results.Failure,
        results.Excerpt,
        results.Note,
        results.AppliedItem,
        results.Staff,
        results.Flag,
    )
    fields = [field for record in records for field in record.__struct_fields__]
    names = (*fields, *get_args(results.FlagKind))
    assert [name for name in names if f"`{name}`" not in section] == []


def test_each_stored_format_has_its_sample():
    section = PAGE.partition("## Stored formats")[2].partition("## Results")[0]
    _heading, *rows = re.findall(r"^\| .*", section, re.MULTILINE)
    assert len(rows) >= 10
    for row in rows:
        found = re.search(r"\| \d+, .*`(\S+)` \|$", row)
        assert found, row
        assert (ROOT / "tests/samples" / found[1]).exists()
