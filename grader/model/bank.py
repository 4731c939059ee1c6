"""Every case of an assignment with its answer, frozen so that grading needs no reference."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from grader.model.cases import Case
from grader.model.errors import Problem
from grader.model.suites import FixedTests, Suite

BANK_FORMAT = 1


class Item(Struct, frozen=True):
    """What weighs one under `partial`: a written example, or all the cases of an `explore` item.

    Explored cases are ordered by size. Steps that call one of their `readers` can be left out
    without changing any other answer. So can those in any one of a case's `cuts`, which are sets
    of steps as bits, the largest first.
    """

    kind: Literal["example", "hidden", "explore"]
    cases: tuple[Case, ...]
    readers: tuple[str, ...] = ()
    cuts: tuple[tuple[int, ...], ...] = ()


class Section(Struct, frozen=True):
    """One objective's items. With `fresh`, the reference itself keeps state between examples,
    so each gets a load of its own."""

    items: tuple[Item, ...]
    fresh: bool = False


class BankTests(Struct, frozen=True):
    """`fixed` is by the id of the objective. `left_out` tells of what the reference skips."""

    suites: tuple[Suite, ...] = ()
    fixed: dict[str, tuple[FixedTests, ...]] = {}
    left_out: tuple[Problem, ...] = ()


class Bank(Struct, frozen=True):
    format: int
    hash: str
    sections: dict[str, Section]
    """By the id of the objective."""
    doubts: tuple[Problem, ...] = ()
    """Written examples that the oracle itself fails."""
    tests: BankTests | UnsetType = UNSET
    """Unset where the spec has no suite."""

    @property
    def warnings(self) -> tuple[Problem, ...]:
        return (*self.doubts, *self.tests.left_out) if self.tests else self.doubts

    def tests_of(self, objective: str, language: str) -> list[tuple[Suite, FixedTests]]:
        if not self.tests:
            return []
        fixed = self.tests.fixed.get(objective, ())
        pairs = [(self.tests.suites[each.suite], each) for each in fixed]
        return [(suite, each) for suite, each in pairs if suite.language == language]
