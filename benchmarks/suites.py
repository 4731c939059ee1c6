"""A class graded on an existing suite, against the suite's own runner on each student.

    python benchmarks/suites.py [STUDENTS [ROW...]]

The other side has the same cores, no sandbox and no reports. To add a framework, add a `Row`.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import rust
from measuring import CHECKS, CORES, Cost, grade, measured, on_all_cores, python_steps, run


class Row(NamedTuple):
    """`files` are the instructor's: they lie beside the spec, and in each folder of the other side.

    `program` gives a student's files, like no other's, and whether they are right.
    """

    target: float
    spec: str
    files: dict[str, str]
    program: Callable[[int], tuple[dict[str, str], bool]]
    command: tuple[str, ...]
    environment: dict[str, str] | None = None


PYTHON_PROGRAM = """\
class Shields:
    def __init__(self, capacity):
        self.capacity = self.charge_{number} = capacity

    def hit(self, damage):
        self.charge_{number} = max(self.charge_{number} - damage, {floor})

    def recharge(self, amount):
        self.charge_{number} = min(self.charge_{number} + amount, self.capacity)

    def percent(self):
        return self.charge_{number} * 100 // self.capacity

    def is_down(self):
        return self.charge_{number} == 0
"""
PYTHON_SPEC = """\
title: Shields
file: shields
objectives:
  - {title: Shields, tests: test_shields.py, partial: true}
"""


def python_program(number: int) -> tuple[dict[str, str], bool]:
    """Two in five are wrong."""
    is_right = number % 5 < 3
    source = PYTHON_PROGRAM.format(number=number, floor=0 if is_right else -1000)
    return {"shields.py": source}, is_right


def python_tests(heading: str, assertion: str) -> Iterator[str]:
    for id, checks in CHECKS.items():
        for place, check in enumerate(checks):
            *steps, question = python_steps(check)
            lines = [*steps, assertion.format(question, check.answer)]
            yield heading.format(f"{id}_{place}") + "".join(f"        {line}\n" for line in lines)


def python_row(target: float, opening: str, assertion: str) -> Row:
    tests = python_tests("    def test_{}(self):\n", assertion)
    suite = f"from shields import Shields\n{opening}\n" + "\n".join(tests)
    command = sys.executable, "-m", "pytest", "-q"
    # The plugins that happen to be installed would slow the other side.
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    files = {"test_shields.py": suite}
    return Row(target, PYTHON_SPEC, files, python_program, command, environment)


RUST_SPEC = """\
title: Shields
languages: rust
file: src/lib
provided: [Cargo.toml]
objectives:
  - {title: Shields, tests: tests/shields.rs, partial: true}
"""


def rust_program(number: int) -> tuple[dict[str, str], bool]:
    source, lost = rust.program(number)
    library = source.partition("fn main")[0].replace("fn ", "pub fn ")
    return {"src/lib.rs": f"pub {library}"}, not lost


def rust_row(target: float) -> Row:
    tests = (
        rust.test_of(f"{id}_{place}", check)
        for id, checks in CHECKS.items()
        for place, check in enumerate(checks)
    )
    files = {
        "Cargo.toml": '[package]\nname = "shields"\nversion = "0.1.0"\nedition = "2021"\n',
        "tests/shields.rs": "use shields::Shields;\n" + "".join(tests),
    }
    return Row(target, RUST_SPEC, files, rust_program, ("cargo", "test", "--offline", "--quiet"))


RACKET_PROGRAM = """\
#lang racket
(provide hit percent)
(define (hit charge-{number} damage) (max (- charge-{number} damage) {floor}))
(define (percent charge-{number} capacity) (quotient (* charge-{number} 100) capacity))
"""
RACKET_SPEC = """\
title: Shields
languages: racket
file: shields
objectives:
  - {title: Shields, tests: shields-test.rkt, partial: true}
"""
RACKET_SUITE = """\
#lang racket/base
(require "shields.rkt")
(module+ test
  (require rackunit rackunit/text-ui)
  (run-tests (test-suite "shields"
{tests})))
"""


def racket_program(number: int) -> tuple[dict[str, str], bool]:
    is_right = number % 5 < 3
    source = RACKET_PROGRAM.format(number=number, floor=0 if is_right else -1000)
    return {"shields.rkt": source}, is_right


def racket_row(target: float) -> Row:
    tests = (
        f'    (test-equal? "hit {damage}" (percent (hit 100 {damage}) 100) {max(100 - damage, 0)})'
        for damage in range(0, 200, 10)
    )
    files = {"shields-test.rkt": RACKET_SUITE.format(tests="\n".join(tests))}
    return Row(target, RACKET_SPEC, files, racket_program, ("raco", "test", "shields-test.rkt"))


ROWS = {
    "rackunit": racket_row(0.4),
    "unittest": python_row(
        0.15, "import unittest\nclass ShieldsTest(unittest.TestCase):", "self.assertEqual({}, {})"
    ),
    "pytest": python_row(0.35, "import pytest\nclass TestShields:", "assert {} == {}"),
    "cargo": rust_row(0.5),
}


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def compare(row: Row, students: int, folder: Path) -> tuple[Cost, Cost]:
    """ARCHIE's cost and the runner's. Both must tell the right programs from the wrong."""
    write(folder, {"spec.yaml": row.spec, **row.files})
    is_right = {}
    for number in range(students):
        files, is_right[f"s{number}"] = row.program(number)
        write(folder / "class" / f"s{number}", files)
        write(folder / "own" / f"s{number}", files | row.files)

    def passes(student: str) -> bool:
        home = folder / "own" / student
        return not run(*row.command, cwd=home, env=row.environment, statuses=(0, 1, 101)).returncode

    ours, lost = grade(folder / "spec.yaml", folder / "class", folder / "out")
    theirs, passed = measured(lambda: on_all_cores(passes, is_right))
    assert {id: not objectives for id, objectives in lost.items()} == is_right
    assert passed == list(is_right.values())
    return ours, theirs


def main() -> None:
    students = int(sys.argv[1]) if sys.argv[1:] else 100
    print(f"{students} students on {CORES} cores")
    for name in sys.argv[2:] or ROWS:
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = compare(ROWS[name], students, Path(folder))
        print(
            f"{name}: {ours.wall_seconds:.1f} s against {theirs.wall_seconds:.1f} s, "
            f"{ours.wall_seconds / theirs.wall_seconds:.2f} of its own runner's time "
            f"(target {ROWS[name].target}), "
            f"and {ours.cpu_seconds / theirs.cpu_seconds:.2f} of its CPU time"
        )


if __name__ == "__main__":
    main()
