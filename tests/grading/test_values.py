"""Which values are equal: objects, their fields, and what cannot be seen whole."""

import itertools
import json
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import archie, grade, outcomes, write

import grader
from grader.judge.equality import Equality
from grader.model.cases import Equals
from grader.model.values import List, Record, Set, Tuple

UNSEEN_PRELUDE = """
import array, datetime, functools, io, itertools, queue, re, threading, decimal
class Day(io.StringIO): pass
class Problem(Exception): pass
class Buffer(io.BytesIO): pass
class Numbers(array.array): pass
class Counting(itertools.count): pass
class Holder:
    def __init__(self, n): self.day = Day(str(n))
class Private:
    def __init__(self, n): self._day = Day(str(n))
"""
UNSEEN = [
    "io.StringIO(str(n))",
    "Problem(n)",
    "Day(str(n))",
    "functools.partial(pow, n)",
    "Buffer(bytes(n))",
    "Numbers('i', [n])",
    "Counting(n)",
    "iter([n])",
    "re.compile(str(n))",
    "threading.local()",
    "queue.Queue(n)",
    "decimal.Decimal(n).scaleb(4000)",
    "[Holder(n)]",
    "Private(n)",
]


def functions(prelude, bodies):
    return prelude + "".join(f"def f{n}(n): return {body}\n" for n, body in enumerate(bodies))


def spec_of(examples, **keys):
    objectives = [{"id": f"f{n}", "examples": [text]} for n, text in enumerate(examples)]
    return json.dumps({"title": "T", "objectives": objectives, **keys}, indent=1)


def test_an_answer_that_cannot_be_seen_whole_is_a_spec_error(tmp_path):
    spec = spec_of([f"f{n}(2)" for n in range(len(UNSEEN))], reference="ref.py")
    write(tmp_path, {"lab.yaml": spec, "ref.py": functions(UNSEEN_PRELUDE, UNSEEN)})
    with pytest.raises(grader.SpecError) as caught:
        grader.verify(tmp_path / "lab.yaml")
    told = [p.message.split()[1] for p in caught.value.problems if "cannot compare" in p.message]
    assert told == [f"f{n}(2)" for n in range(len(UNSEEN))]


STATEFUL_PRELUDE = """
import string, types
class Tagged(list):
    def __init__(self, tag): self.tag = tag
class Metres(float): pass
def metres(unit):
    made = Metres(1); made.unit = unit
    return made
class Stack:
    def __init__(self, n): self._items = [n]
class Account:
    def __init__(self, owner, balance): self.owner, self.__balance = owner, balance
class Slotted:
    __slots__ = ("size",)
class Shadowed(Slotted):
    def __init__(self, n): Slotted.size.__set__(self, n)
    size = property(lambda self: 0)
class Suffixed:
    def __init__(self, n): self.size__ = n
class Library(string.Formatter):
    def __init__(self, n): self.name, self._state = "a", n
"""
STATEFUL = [
    "Tagged(n)",
    "metres(n)",
    "Stack(n)",
    "Account('a', n)",
    "Shadowed(n)",
    "Suffixed(n)",
    "Library(n)",
    "types.SimpleNamespace(size=n)",
]


def test_all_of_an_objects_state_decides(tmp_path):
    right = functions(STATEFUL_PRELUDE, STATEFUL)
    wrong = right.replace("(n): return", "(n): n += 1; return")
    examples = [f"f{n}(2)" for n in range(len(STATEFUL))] + ["f0(2) == []"]
    spec = spec_of(examples, reference="ref.py")
    results = grade(tmp_path, spec, {"right": right, "wrong": wrong}, files={"ref.py": right})
    assert set(outcomes(results["right"]).values()) == {"met"}
    assert list(outcomes(results["wrong"]).values()) == ["wrong_value"] * len(STATEFUL) + ["met"]


def money(*lines, doubled="self.euros * 2, self.cents * 2"):
    return (
        "class Money:\n    def __init__(self, euros, cents=0):\n"
        + "".join(f"        {line}\n" for line in lines)
        + f"    def double(self): return Money({doubled})\n"
    )


IN_ORDER = ("self.euros = euros", "self.cents = cents")
SWAPPED = "self.cents * 2, self.euros * 2"


def test_the_references_fields_decide(tmp_path):
    examples = [
        "Money(1, 2).double() == Money(2, 4)",
        "Money(1, 2).double()",
        "Money(1, 0).double() == Money(2)",
        "[Money(1, 2).double()] == [Money(2, cents=4)]",
        "Money(1, 2).double() == Money(cents=4, euros=2)",
    ]
    right = {
        "no_cache": money(*IN_ORDER),
        "cents_first": money(*IN_ORDER[::-1]),
        "further": money("self.log = []", *IN_ORDER),
        "other_cache": money(*IN_ORDER, "self._cache = 7"),
        "other_names": money("self.e = euros", "self.c = cents", doubled="self.e * 2, self.c * 2"),
        "private": money(*IN_ORDER[::-1]).replace("self.", "self.__"),
    }
    wrong = {
        "swapped": money(*IN_ORDER[::-1], doubled=SWAPPED),
        "lacks_one": money("self.euros = euros", doubled="self.euros * 2"),
    }
    files = {"ref.py": money(*IN_ORDER, "self._cache = iter(())")}
    results = grade(tmp_path, spec_of(examples, reference="ref.py"), right | wrong, files=files)
    scores = {id: result["score"] for id, result in results.items()}
    assert scores == dict.fromkeys(right, len(examples)) | dict.fromkeys(wrong, 0)


def test_with_no_reference_fields_are_in_the_constructors_order(tmp_path):
    programs = {"right": money(*IN_ORDER[::-1]), "wrong": money(*IN_ORDER[::-1], doubled=SWAPPED)}
    results = grade(tmp_path, spec_of(["Money(1, 2).double() == Money(2, 4)"]), programs)
    assert (results["right"]["score"], results["wrong"]["score"]) == (1, 0)


def test_names_that_are_not_the_students_to_write(tmp_path):
    examples = [
        "total(range(4)) == 6",
        "g = ones(); next(g) == 1",
        "f = adder(1); f(2) == 3",
        "repr(total([1])) == '1'",
        "year_of(date(2020, 1, 2)) == 2020",
        "third() == Fraction(1, 3)",
        "tenth() == Decimal('0.1')",
        "round(1.5) == 2",
    ]
    right = """
        import datetime, decimal, fractions
        def total(xs): return sum(xs)
        def ones(): yield 1
        def adder(n): return lambda x: x + n
        def f(x): return "a helper"
        def year_of(d): return d.year
        def third(): return fractions.Fraction(2, 6)
        def tenth(): return decimal.Decimal("0.10")
        def round(x): return int(x + 0.5)
    """
    wrong = "def year_of(d): return d.day\ndef third(): return 1 / 3\ndef adder(n): return abs"
    results = grade(tmp_path, spec_of(examples), {"right": right, "wrong": wrong})
    assert (results["right"]["score"], results["wrong"]["score"]) == (len(examples), 0)
    failures = [each["failures"][0] for each in results["wrong"]["objectives"].values()]
    assert failures[0]["message"] == "I could not find total in lab.py."
    assert failures[2]["call"] == "f = adder(1)\nf(2)"
    assert failures[4]["call"] == "from datetime import date\nyear_of(date(2020, 1, 2))"


def test_verify_says_what_a_comparison_of_objects_leaves_out(tmp_path):
    right = (
        money(*IN_ORDER, "self._log = []")
        + "    def __eq__(self, other): return vars(self) == vars(other)\n"
    )
    fields = "a = Money(4, 5); b = Money(4, 5); a == b"
    write(tmp_path, {"lab.yaml": spec_of([fields], reference="ref.py"), "ref.py": right})
    said = archie("verify", tmp_path / "lab.yaml", status=0).stdout
    assert "write `bool(a == b) is True`" in said
    assert "I compare objects of Money without their `_log`" in said
    spec = spec_of([fields, "bool(Money(4, 5) == Money(4, 5)) is True"], reference="ref.py")
    results = grade(tmp_path, spec, {"right": right, "lacks_it": money(*IN_ORDER)})
    assert (results["right"]["score"], results["lacks_it"]["score"]) == (2, 1)


def test_a_changed_argument_is_named_as_that(tmp_path):
    spec = """
        title: T
        objectives:
          - id: drop
            check: same.py:same
            examples: |
              h = {"a": 1}; drop(h) == {}; h == {"a": 1}
    """
    files = {"same.py": "def same(arguments, actual, expected): return actual == expected"}
    result = grade(tmp_path, spec, {"a": "def drop(h): h.clear(); return h"}, files=files)["a"]
    assert result["objectives"]["drop"]["failures"][0]["message"] == (
        "drop(h) changed its argument. h should be {'a': 1}, but it was {}."
    )


class CountingEquality(Equality):
    comparisons = 0

    def close(self, expected, actual):
        self.comparisons += 1
        return super().close(expected, actual)


@pytest.mark.parametrize("point", [Tuple, lambda items: Record("P", items, ("x", "y"))])
def test_large_sets_of_floats_pair_up_in_few_comparisons(point):
    size = 1000

    def polygon(angle):
        points = [point((math.cos(angle(k)), math.sin(angle(k)))) for k in range(size)]
        random.Random(0).shuffle(points)
        return points

    expected = Set(tuple(polygon(lambda k: 2 * math.pi * k / size)))
    actual = polygon(lambda k: math.radians(360 / size * k))
    equality = CountingEquality(Equals(expected))
    assert equality.same(expected, Set(tuple(actual)))
    assert not equality.same(expected, Set((actual[1], *actual[1:])))
    assert equality.comparisons < 20 * size


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 4), max_size=5))
def test_unordered_means_that_some_order_is_equal(rows):
    expected = List(tuple(Tuple(row[:2]) for row in rows))
    actual = [Tuple(row[2:]) for row in rows]
    same = Equality(Equals(expected, within=1)).same
    some_order = any(same(expected, List(order)) for order in itertools.permutations(actual))
    assert same(expected, List(tuple(actual)), unordered=True) == some_order


def test_the_librarys_wrappers_equal_what_they_wrap(tmp_path):
    spec = """
        title: Wrappers
        objectives:
          - {id: mapping, examples: ['mapping() == {"a": 1}']}
          - {id: listed, examples: ['listed() == [1]']}
    """
    program = (
        "from collections import *\nfrom types import MappingProxyType\n"
        "mapping = lambda: {}(dict(a={}))\nlisted = lambda: UserList([{}])\n"
    )
    kinds = ("UserDict", "ChainMap", "MappingProxyType")
    programs = {f"{kind}{n}": program.format(kind, n, n) for kind in kinds for n in (1, 2)}
    scores = {id: result["score"] for id, result in grade(tmp_path, spec, programs).items()}
    assert scores == {f"{kind}{n}": 2 if n == 1 else 0 for kind in kinds for n in (1, 2)}
