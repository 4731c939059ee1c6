"""No text makes a check of source fail in any way but by saying that it cannot read it."""

import random
import shutil

import pytest
from support import need, write

from grader import languages, sandbox
from grader.checks.plan import Plan
from grader.checks.source_results import NoCode
from grader.model.bank import Bank
from grader.run.program import Program
from grader.run.runner import Runner
from grader.spec.load import load_spec

SPEC = """
    title: Everything
    languages: [python, racket, rust]
    file: lab
    reference: reference
    interface: |
      class P:
          x: int
      def f(p: P | int) -> P | int: ...
    objectives:
      - {id: all, forbid: recursion, allow: [], uses: {f: g}, recipe: all, student_tests: f}
"""
FILES = {
    "lab.yaml": SPEC,
    "reference/lab.py": "class P:\n    def __init__(s, x): s.x = x\ndef f(p): return p",
    "reference/faults/zero.py": "class P:\n    def __init__(s, x): s.x = x\ndef f(p): return 0",
}
HEADS = """define define-struct lambda local let let* for/fold do match quote quasiquote require
only-in prefix-in module module+ : check-expect check-within check-range check-exn check-error f g
make-p p-x list first"""
# Each `@` is filled with another piece, or at the bottom with one of the last few.
PIECES = {
    "racket": [
        *(f"({head}{' @' * count})" for head in HEADS.split() for count in range(4)),
        *[
            "(@ @)",
            "(define (f @) @)",
            "(define (g x) @)",
            "\n;; f: @ -> @\n1",
            "(check-expect (f @) @)",
        ],
        *["()", "f", "x", "1", '"é"', "'a", "#(1)", "(a . b)"],
    ],
    "rust": [
        *["#[test] fn t() { @; @; }", "fn g(x: @) { @ }", "use std::{@ as y, @};", "mod m { @ }"],
        *[
            "#[test] fn u() { assert_eq!(f(@), @); assert!(@); }",
            "impl P { @ }",
            "const x: u8 = @;",
        ],
        *[
            "let @ = @",
            "for @ in @ { @ }",
            "f(@)",
            "g(@)",
            "vec![@; @]",
            "(@).abs() < @",
            "@.len()",
        ],
        *[
            "P { x: @ }",
            "(@, @)",
            "@ / @",
            "&mut @",
            "!@",
            "@[@]",
            "@.x",
            "@..@",
            "<@>::y",
            "Err(@)",
        ],
        *["x", "0", "99999999", "1e999", '"\\u{d800}"', "None", "{", "'é'"],
    ],
    "python": [
        *[
            "assert f(@) == @",
            "x = @",
            "def f(x: @ = @, *y): return @",
            "def test_it(x=@): assert @",
        ],
        *["class P:\n def f(self): global x; self.x = @", "from lab import *", "import a.b as x"],
        *[
            "x",
            "f(1)",
            "f(x).x",
            "f(f)",
            "[x for x in f]",
            "getattr(x, 'é')",
            "(lambda: f)()",
            "'>>> f('",
        ],
    ],
}


def program(language, chance):
    pieces = PIECES[language]

    def piece(depth):
        first, *rest = chance.choice(pieces if depth else pieces[-8:]).split("@")
        inner = 0 if language == "python" else chance.randrange(depth or 1)
        return first + "".join(piece(inner) + part for part in rest)

    return "#lang htdp/isl+\n" * (language == "racket") + "\n".join(piece(4) for _ in range(40))


@pytest.mark.slow
@pytest.mark.parametrize("language, count", [("python", 8), ("racket", 6), ("rust", 60)])
def test_nonsense_is_reviewed_without_a_fault(tmp_path, language, count):
    need(language != "racket" or shutil.which("racket"), "racket")
    spec = load_spec(write(tmp_path, FILES) / "lab.yaml")
    file = {"python": "lab.py", "racket": "lab.rkt", "rust": "lab.rs"}[language]
    with Runner(sandbox.strongest()) as runner:
        # Nonsense seldom compiles, and what is on trial here is the reading of it.
        runner.check_compiles = lambda *_: None
        checks = Plan(spec, Bank(1, "", {}), language, runner).checks["all"]
        for seed in range(count):
            files = {file: program(language, random.Random(seed)).encode()}
            nonsense = Program(languages.get(language), files, file, spec.interface)
            results = [check.run(nonsense) for check in checks]
            assert len(results) == 3
            assert any(result.broke_rule for result in results)
            assert not any(isinstance(result, NoCode) for result in results)
