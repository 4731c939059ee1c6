"""Dates, decimals, enums, arrays, tables and linked structures compare by value."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import archie, grade, outcomes, write

from grader.feedback.focus import exhibits_of, focus
from grader.judge.equality import Equality
from grader.languages.python.notation import PythonNotation
from grader.model.cases import Equals
from grader.model.kinds import _MODULES
from grader.model.values import List, Record, Special

PRELUDE = """
from collections import deque
from datetime import *
from decimal import Decimal
from enum import Enum, Flag, IntEnum
from fractions import Fraction
class Node:
    def __init__(self, value, next=None): self.value, self.next = value, next
class Deque:
    def __init__(self, items): self.items = items
def chain(values):
    head = None
    for value in reversed(values): head = Node(value, head)
    return head
def ring(values, back=0):
    nodes = [Node(value) for value in values]
    for node, after in zip(nodes, [*nodes[1:], nodes[back]]): node.next = after
    return nodes[0]
def with_parents(head):
    head.next.parent = head
    return head
def graph(edges):
    nodes = {name: Node(name, set()) for name in "abcd"}
    for a, b in edges.split():
        nodes[a].next.add(nodes[b]); nodes[b].next.add(nodes[a])
    return nodes["a"]
def doubled(leaf, times):
    for _ in range(times): leaf = [leaf, leaf]
    return leaf
def hours(n): return timezone(timedelta(hours=n))
"""
# What the reference gives, something equal, and something that is not.
STANDARD = [
    ("date(2024, 3, 1)", "date(2024, 2, 29) + timedelta(1)", "datetime(2024, 3, 1)"),
    ("datetime(2024, 3, 1, 9, tzinfo=hours(0))", "datetime(2024, 3, 1, 11, tzinfo=hours(2))",
     "datetime(2024, 3, 1, 9)"),
    ("time(9, 30)", "time(9, 30, 0)", "time(9, 30, 0, 1)"),
    ("timedelta(days=900)", "timedelta(hours=21600)", "timedelta(900, 0, 1)"),
    ("Decimal('0.1')", "Decimal('0.10')", "Decimal(0.1)"),
    ("Decimal('0.3')", "Decimal(3) / 10", "0.1 + 0.2"),
    ("0.1", "Decimal('0.1')", "Decimal('0.11')"),
    ("Enum('C', 'RED BLUE').RED", "Enum('C', 'BLUE RED').RED", "Enum('C', 'BLUE RED').BLUE"),
    ("Flag('F', 'A B C')(3)", "Flag('F', 'C B A')(6)", "Flag('F', 'C B A')(3)"),
    ("deque([1, 2])", "deque([1, 2], 5)", "[1, 2]"),
    ("{date(2024, 1, 1): 1}", "{date(2024, 1, 1): 1.0}", "{date(2024, 1, 2): 1}"),
    ("chain(range(3000))", "chain(range(3000))", "chain([*range(2999), 7])"),
    ("ring([1, 2, 3])", "ring([1, 2, 3])", "ring([1, 2, 3], back=1)"),
    ("ring([1, 1])", "ring([1, 1])", "ring([1])"),
    ("ring([1])", "ring([1])", "ring([1, 1])"),
    ("chain([1, 2])", "with_parents(chain([1, 2]))", "ring([1, 2])"),
    ("graph('ab bc cd da')", "graph('da cd bc ab')", "graph('ab bc cd da bd')"),
    ("doubled(1, 40)", "doubled(1, 40)", "doubled(2, 40)"),
    ("doubled(1, 200)", "doubled(1, 200)", "doubled(2, 200)"),
    ("4", "complex(4)", "complex(4, 1)"),
    ("complex(4)", "4", "5"),
    ("[1j]", "[(-1) ** 0.5]", "[-1j]"),
    ("{'a', 'b'}", "{'b': 1, 'a': 2}.keys()", "{'b': 1}.keys()"),
    ("{1: [2], 3: 4}.items()", "{3: 4, 1: [2]}.items()", "[(1, [2]), (3, 4)]"),
    ("Fraction(1, 3)", "Fraction(2, 6)", "1 / 3"),
    ("Enum('C', 'RED BLUE').RED", "IntEnum('C', 'BLUE RED').RED", "IntEnum('C', 'BLUE RED').BLUE"),
    ("IntEnum('C', 'RED BLUE').RED", "Enum('C', 'BLUE RED').RED", "IntEnum('C', 'BLUE RED').BLUE"),
    ("IntEnum('C', 'RED BLUE').RED", "1", "2"),
    ("{'r': 1}", "{Enum('C', {'RED': 'r'}, type=str).RED: 1}", "{Enum('C', {'RED': 'r'}).RED: 1}"),
    ("deque([1])", "deque([1])", "Deque([1])"),
    ("[ring([1]), date(2024, 1, 1)]", "[ring([1]), date(2024, 1, 1)]", "[ring([1]), date.min]"),
]  # fmt: skip
LIBRARY = [
    ("np.eye(2)", "np.array([[1, 0], [0, 1]])", "np.eye(2).ravel()"),
    ("pd.Series([1, 2])", "pd.Series([1.0, 2.0], name='a')", "pd.Series([1, 2], index=[1, 2])"),
    ("pd.DataFrame({'a': [1, None]})", "pd.DataFrame({'a': [1, None]}, dtype='Int64')",
     "pd.DataFrame({'a': [1, 0]})"),
    ("pd.DataFrame({'a': [1], 'b': [1]})", "pd.DataFrame([[1, 1]], columns=['a', 'b'])",
     "pd.DataFrame({'b': [1], 'a': [1]})"),
    ("ring([date(2024, 1, 2)])", "ring([np.datetime64('2024-01-02')])", "ring([np.True_])"),
    ("3", "np.array(3)", "np.array([3])"),
    ("datetime(2024, 1, 2)", "np.datetime64('2024-01-02', 'ns')", "np.datetime64(1, 'ns')"),
    ("np.array(['2024-01-02', 'NaT'], 'M8[s]')", "np.array(['2024-01-02', 'NaT'], 'M8[ns]')",
     "np.array(['2024-01-03', 'NaT'], 'M8[ns]')"),
    ("datetime(2024, 1, 2)", "pd.Timestamp('2024-01-02')", "pd.NaT"),
    ("pd.Series([timedelta(1), None])", "pd.Series(pd.to_timedelta(['24h', None]))",
     "pd.Series([timedelta(1), timedelta(0)])"),
]  # fmt: skip


def spec_of(examples, **keys):
    objectives = [{"id": f"f{n}", "examples": [text]} for n, text in enumerate(examples)]
    return json.dumps({"title": "T", "objectives": objectives, **keys}, indent=1)


def program(prelude, bodies):
    return prelude + "".join(f"def f{n}(): return {body}\n" for n, body in enumerate(bodies))


def graded(folder, prelude, rows, **keys):
    reference, right, wrong = (program(prelude, bodies) for bodies in zip(*rows, strict=True))
    spec = spec_of([f"f{n}()" for n in range(len(rows))], reference="ref.py", **keys)
    results = grade(folder, spec, {"right": right, "wrong": wrong}, files={"ref.py": reference})
    assert list(outcomes(results["right"]).values()) == ["met"] * len(rows)
    assert list(outcomes(results["wrong"]).values()) == ["wrong_value"] * len(rows)
    return [each["failures"][0] for each in results["wrong"]["objectives"].values()]


@pytest.mark.slow
def test_values_of_the_standard_library_and_linked_structures(tmp_path):
    said = [failure["message"] for failure in graded(tmp_path, PRELUDE, STANDARD)]
    assert (
        said[0]
        == "f0() should return date(2024, 3, 1), but it returned datetime(2024, 3, 1, 0, 0)."
    )
    assert said[7] == "f7() should return C.RED, but it returned C.BLUE."
    assert "2,999 links in, where I expected Node(2999, None) and found Node(7, None)" in said[11]
    assert said[12].endswith("A link leads to the wrong object, 3 links in.")


@pytest.mark.slow
def test_arrays_and_tables(tmp_path):
    prelude = PRELUDE + "import numpy as np, pandas as pd\n"
    failures = graded(tmp_path, prelude, LIBRARY, packages=["numpy", "pandas"])
    assert failures[0]["message"].endswith("I expected the shape (2, 2), and got (4,).")
    assert failures[1]["message"].endswith("The cells are right, but the index is not.")
    assert failures[1]["actual"] == "pd.Series([1, 2], index=[1, 2])"
    assert failures[2]["exhibits"][1]["marked"] == [[2, 1]]


@pytest.mark.slow
def test_they_can_be_written_with_no_reference(tmp_path):
    rows = [
        ("== date(2024, 3, 1)", "date(2024, 3, 1)", "date(2024, 3, 2)"),
        ("< date(2024, 3, 1)", "date(2024, 2, 1)", "date(2024, 3, 1)"),
        ("== approx(timedelta(seconds=1), abs=0.5)", "timedelta(0, 1.4)", "timedelta(0, 1.6)"),
        ("== Decimal('0.1')", "Decimal('0.10')", "Decimal('0.1000000000001')"),
        ("== C(1)", "C.RED", "C.BLUE"),
        ("== unordered(deque([1, 2]))", "deque([2, 1])", "deque([2, 2])"),
        ("== approx(np.array([1, 2]), abs=0.1)", "np.array([1, 2.05])", "np.array([1, 2.2])"),
        ("== approx(pd.Series([1]), abs=5)", "pd.Series([2])", "pd.Series([1], index=[1])"),
        ("== approx(pd.Series({(1, 2): 1}), abs=5)", "pd.Series({(1, 2.0): 2})",
         "pd.Series({(2, 1): 1})"),
        ("== approx(pd.Series({0.3: 1}), abs=5)", "pd.Series({0.1 + 0.2: 2})", "pd.Series({1: 1})"),
        ("is None", "None", "np.datetime64('NaT')"),
        ("== 5", "np.int8(5)", "np.timedelta64(5, 'M')"),
        ("== unordered(pd.Series([1, 2]))", "pd.Series([2, 1])", "pd.Series([2, 2])"),
    ]  # fmt: skip
    endings, right, wrong = zip(*rows, strict=True)
    imports = "import numpy as np\nimport pandas as pd\n"
    prelude = PRELUDE + imports + "C = Enum('C', 'RED BLUE')\n"
    spec = spec_of(
        [f"f{n}() {ending}" for n, ending in enumerate(endings)],
        constants=imports,
        packages=["numpy", "pandas"],
    )
    programs = {"right": program(prelude, right), "wrong": program(prelude, wrong)}
    results = grade(tmp_path, spec, programs)
    assert list(outcomes(results["right"]).values()) == ["met"] * len(rows)
    assert list(outcomes(results["wrong"]).values()) == ["wrong_value"] * len(rows)


@pytest.mark.slow
def test_a_large_array_is_drawn_around_its_wrong_cell(tmp_path):
    source = "import numpy as np\ndef f0():\n    a = np.full((90, 90), 'ok', 'U9')\n    return a\n"
    wrong = source.replace("    return", "    a[50, 60] = '<b>'\n    return")
    files = {
        "lab.yaml": spec_of(["f0()"], reference="ref.py", packages=["numpy"]),
        "ref.py": source,
        "lab.py": wrong,
    }
    write(tmp_path, files)
    said = archie("diagnose", "lab.yaml", "lab.py", "--html", "a.html", cwd=tmp_path).stdout
    [row] = [line.split() for line in said.splitlines() if ">'<b>'<" in line]
    assert row == ["50", "…", *["'ok'"] * 3, ">'<b>'<", *["'ok'"] * 2, "…"]
    page = (tmp_path / "a.html").read_text()
    assert "<td><mark>&#39;&lt;b&gt;&#39;</mark></td>" in page
    assert page.count("<td>") < 250


@pytest.mark.slow
def test_a_date_is_refused_where_another_language_could_not_give_it(tmp_path):
    spec = """
        title: T
        reference: ref.py
        languages: [python, racket]
        interface: |
          def f1() -> Any: ...
          def f2() -> Any: ...
        objectives:
          - {id: written, examples: f0()}
          - {id: explored, explore: f1}
          - {id: record, explore: f2}
    """
    reference = program(PRELUDE, ["[date.min]", "time(1)", "deque()"])
    write(tmp_path, {"lab.yaml": spec, "ref.py": reference})
    said = archie("verify", tmp_path / "lab.yaml", status=2).stderr
    assert re.findall(r"only one language has \((\w+)\)", said) == ["date", "time", "deque"]


def test_an_enum_in_an_older_bank_still_compares_by_value():
    stored = Record("C", (1,), ("value",))
    same = Equality(Equals(stored)).same
    assert same(stored, Special("enum", ("C", List(("RED",)), 1)))
    assert not same(stored, Special("enum", ("C", List(("RED",)), 2)))
    assert same(Special("enum", ("C", List(("RED",)), 1)), stored)


def specials(parts):
    kinds = st.sampled_from([*_MODULES, "link", "unknown"])
    return st.builds(Special, kinds, st.lists(parts, max_size=3).map(tuple))


FORGED = specials(
    st.recursive(
        st.sampled_from([None, 0, 1, -1, 10**30, "2024-01-01", "1E+999999999", "09:00"]),
        lambda parts: specials(parts) | st.lists(parts, max_size=2).map(tuple).map(List),
        max_leaves=6,
    )
)


@given(FORGED, st.data())
def test_a_forged_value_is_compared_and_shown_without_an_error(actual, data):
    expected = data.draw(st.just(actual) | FORGED)
    equality, show = Equality(Equals(expected)), PythonNotation("", seeded=False).value
    assert equality.same(expected, actual) in (True, False)
    assert show(focus(expected, actual, equality)[1])
    exhibits_of(expected, actual, equality, show)
