"""`forbid`, `allow`, `level` and `uses`. A line that must be accused ends with `HERE`."""

import shutil
from textwrap import dedent

import pytest
from support import grade, need, outcomes

SPEC = """
    title: Rules
    languages: [{language}]
    file: lab
    interface: |
      def f(items: list[int]) -> list[int]: ...
      def g(items: list[int]) -> list[int]: ...
    objectives:
"""
SUFFIXES = {"python": ".py", "racket": ".rkt", "rust": ".rs"}
BSL = "#lang htdp/bsl\n"
ISL = "#lang htdp/isl+\n"


def review(folder, language, rules, programs, **more):
    need(language == "python" or shutil.which({"rust": "rustc"}.get(language, language)), language)
    spec = dedent(SPEC.format(language=language))
    spec += "".join(f"  - id: {id}\n    {rule}\n" for id, rule in rules.items())
    return grade(folder, spec, programs, file=f"lab{SUFFIXES[language]}", **more)


def accused(results, objective):
    return {
        id: sorted(f["source"]["line"] for f in result["objectives"][objective]["failures"])
        for id, result in results.items()
    }


def marked(programs):
    return {
        id: [n for n, line in enumerate(dedent(text).split("\n"), 1) if line.endswith("HERE")]
        for id, text in programs.items()
    }


PYTHON = {
    "call": "def f(x):\n    return sorted(x)  # HERE",
    "method": "def f(x):\n    x.sort()  # HERE",
    "chained": "def f(x):\n    (list(x)\n       .sort())  # HERE",
    "unbound": "def f(x):\n    list.sort(x)  # HERE",
    "by_getattr": "def f(x):\n    getattr(x, 'sort')()  # HERE",
    "alias": "order = sorted  # HERE\ndef f(x):\n    return order(x)",
    "self_alias": "sorted = sorted  # HERE\ndef f(x):\n    return sorted(x)",
    "default": "def f(x, sorted=sorted):  # HERE\n    return sorted(x)",
    "as_value": "def f(x):\n    return next(map(sorted, [x]))  # HERE",
    "in_f_string": "def f(x):\n    return f'{sorted(x)}'  # HERE",
    "renamed": "from builtins import sorted as s  # HERE\ndef f(x):\n    return s(x)",
    "module": "import builtins as b\ndef f(x):\n    return b.sorted(x)  # HERE",
    "module_renamed": "import heapq as h  # HERE\ndef f(x):\n    return h.merge(x)",
    "member_renamed": "from math import sqrt as r  # HERE\ndef f(x):\n    return r(4)",
    "star": "from math import *\ndef f(x):\n    return sqrt(4)  # HERE",
    "other_scope": "def g(sorted):\n    return sorted\ndef f(x):\n    return sorted(x)  # HERE",
    "class_scope": "class A:\n    sorted = 1\n    def f(self):\n        sorted([])  # HERE",
    "after_comprehension": "def f(x):\n    [1 for sorted in x]\n    return sorted(x)  # HERE",
    "while": "def f(x):\n    while x:  # HERE\n        x.pop()",
    "recursion": "def f(x):\n    return x and f(x[1:])  # HERE",
    "mutual": "def f(x):\n    return h(x)\ndef h(x):\n    return f(x)  # HERE",
    "inner": "def f(x):\n    def go(n):\n        return go(n)  # HERE\n    return go(x)",
    "own_method": "class A:\n    def go(self):\n        self.go()  # HERE",
    "hidden_in_test": "def test_it(x):\n    return sorted(x)  # HERE\ndef f(x):\n    test_it(x)",
    "main": "if __name__ == '__main__':\n    print(sorted([]))  # HERE",
    "variable": "def f(x):\n    sorted = []\n    return sorted",
    "late_variable": "def f(x):\n    for y in x:\n        y and sorted\n        sorted = 1",
    "comment": "def f(x):\n    # x.sort(); sorted(x)\n    return 'sorted(x)'",
    "own_function": "def f(x):\n    return sorted(x)\ndef sorted(x):\n    return x",
    "own_sort": "def sort(x):\n    return x\ndef f(x):\n    return sort(x)",
    "own_class": "class A:\n    def sort(self): ...\ndef f(x):\n    A().sort()",
    "global": "def g(x):\n    global sorted\n    sorted = x\ndef f(x):\n    return sorted",
    "closure": "def f(x):\n    sorted = x\n    return (lambda: sorted)()",
    "walrus": "def f(x):\n    [sorted := y for y in x]\n    return sorted",
    "patterns": "def f(x):\n    match x:\n        case [*sorted]:\n            return sorted",
    "keyword": "def f(x):\n    return dict(sorted=1, sort=2)",
    "other_sqrt": "import cmath\ndef f(x):\n    return cmath.sqrt(1)",
    "field": "def f(x):\n    return x.heapq",
    "delegation": "class A:\n    def pop(self):\n        return self.items.pop()",
    "counter": "def f(x):\n    f.calls += 1\n    return f.calls",
    "in_tests": "def f(x):\n    return x\nassert f([]) == sorted([])\ndef test_f(): sorted([])",
}


def test_python_rules_follow_scope(tmp_path):
    rules = {"ban": "forbid: sorted sort heapq math.sqrt while recursion"}
    results = review(tmp_path, "python", rules, PYTHON)
    found = accused(results, "ban")
    # An import and a later use of it are two findings, of which the first is marked.
    assert {id: lines[:1] for id, lines in found.items()} == marked(PYTHON)
    [failure] = results["method"]["objectives"]["ban"]["failures"]
    assert failure["message"] == "f uses `sort`, which is not allowed here."
    assert (failure["outcome"], failure["call"]) == ("broke_rule", "")
    assert failure["source"]["column"] == 7


SORTS = "def f(x): return sorted(x)\n"
ELSEWHERE = {
    "package": {"lab.py": "from p.h import f", "p/h.py": SORTS},
    "dotted": {"lab.py": "import p.h\ndef f(x): return p.h.f(x)", "p/h.py": SORTS},
    "module_of": {"lab.py": "from p import h\nf = h.f", "p/h.py": SORTS},
    "relative": {"lab.py": "from p import f", "p/__init__.py": "from .h import f", "p/h.py": SORTS},
    "on_path": {"lab.py": "import sys\nsys.path.append('p')\nfrom h import f", "p/h.py": SORTS},
    "main_guard": SORTS + "if __name__ == '__main__':\n    sorted = f([2, 1])",
    "default": "def sorted(x, real=sorted): return real(x)",
    "in_class": "class Tools:\n    sorted = staticmethod(sorted)",
}
UNSURE = {
    "never_bound": SORTS + "if False:\n    sorted = None",
    "deleted": "sorted = 1\ndel sorted\n" + SORTS,
    "bound_later": SORTS + "sorted = f([2, 1])",
    "global": SORTS + "def g(x):\n    global sorted\n    sorted = x",
    "too_long": {"lab.py": "from h import f", "h.py": SORTS + "#" * 600_000},
}
INNOCENT = {
    "script": "sorted = [1]\ndef f(x): return sorted + x",
    "in_main": "def f(x): return x\nif __name__ == '__main__':\n  sorted = f([])\n  print(sorted)",
    "alias": "def g(x): return x\nsorted = g\ndef f(x): return sorted(x)",
    "not_imported": {"lab.py": "def f(x): return x", "p/h.py": SORTS},
}


def verdicts(results):
    return {
        id: "lost" if not r["score"] else "flagged" if r["staff"].get("flags") else "met"
        for id, r in results.items()
    }


def test_python_forbid_follows_packages_and_late_bindings(tmp_path):
    results = review(tmp_path, "python", {"no": "forbid: sorted"}, ELSEWHERE | UNSURE | INNOCENT)
    assert verdicts(results) == {
        **dict.fromkeys(ELSEWHERE, "lost"),
        **dict.fromkeys(UNSURE, "flagged"),
        **dict.fromkeys(INNOCENT, "met"),
    }
    assert {outcomes(results[id])["no"] for id in ELSEWHERE} == {"broke_rule"}


@pytest.mark.slow
def test_racket_forbid_follows_files_and_submodules(tmp_path):
    full, reverses = "#lang racket\n", "(define (f x) (reverse x))\n"
    own = "(define (reverse x) x)\n"
    programs = {
        "nested": {
            "lab.rkt": full + '(require "./p/g.rkt")',
            "p/g.rkt": full + '(require "h.rkt")\n(provide f)',
            "p/h.rkt": full + "(provide f)\n" + reverses,
        },
        "private": {"lab.rkt": full + '(require "h.rkt")\n' + reverses, "h.rkt": full + own},
        "submodule": full + reverses + f"(module+ main {own})",
        "provided": {
            "lab.rkt": full + '(require "h.rkt")\n' + reverses,
            "h.rkt": full + "(provide reverse)\n" + own,
        },
    }
    results = review(tmp_path, "racket", {"no": "forbid: reverse"}, programs)
    assert {id: outcomes(result)["no"] for id, result in results.items()} == {
        "nested": "broke_rule",
        "private": "broke_rule",
        "submodule": "broke_rule",
        "provided": "met",
    }


def test_python_allow_uses_and_what_meets_no_rule(tmp_path):
    rules = {
        "only": "allow: len append for math.sqrt",
        "calls": "uses: {f: [g, len]}",
        "ban": "forbid: sorted list.count",
    }
    g = "\ndef g(x):\n    return len(x)\n"
    helper = {"lab.py": "from mine import h\ndef f(x):\n    return h(x)", "mine.py": "h = sorted"}
    programs = {
        "kept": "import math\ndef f(x):\n    for y in x:\n        x.append(math.sqrt(g(y)))" + g,
        "through": "def f(x):\n    return h(x)\ndef h(x):\n    return map(g, x)" + g,
        "unused": "def f(x):\n    g = len\n    return [g(y) for y in x]" + g,
        "floor": "import math\ndef f(x):\n    return math.floor(g(x))" + g,
        "raises": "from dataclasses import dataclass\nT = set[T]\ndef f(x: set): KeyError(g)" + g,
        "unsure": "def f(x):\n    return x.count(eval('sor' + 'ted'))",
        "helper": helper,
        "no_f": g,
        "broken": "def f(x:",
        "absent": {"notes.txt": "none"},
        "empty": "# To do.",
        "starter": (
            "def f(items: list[int]) -> list[int]:\n    raise NotImplementedError\n\n\n"
            "def g(items: list[int]) -> list[int]:\n    raise NotImplementedError\n"
        ),
        "long": "def f(x):\n    return x\n" + "# padding\n" * 60_000,
        "deep": "def f(x):\n    return " + "+".join(["g(x)"] * 400) + g,
        "deeper": "def f(x):\n    return " + "+".join(["x"] * 100_000),
    }
    results = review(tmp_path, "python", rules, programs)
    met, broke = "met", "broke_rule"
    assert {id: list(outcomes(result).values()) for id, result in results.items()} == {
        "kept": [met, met, met],
        "through": [broke, met, met],
        "unused": [broke, broke, met],
        "floor": [broke, met, met],
        "raises": [met, met, met],
        "unsure": [broke, broke, met],
        "helper": [broke, broke, broke],
        "no_f": [met, broke, met],
        "broken": ["does_not_load"] * 3,
        "absent": ["missing"] * 3,
        "starter": ["not_started"] * 3,
        "empty": ["not_started"] * 3,
        "long": [broke] * 3,
        "deep": [met] * 3,
        "deeper": ["does_not_load"] * 3,
    }
    assert results["helper"]["objectives"]["ban"]["failures"][0]["source"]["file"] == "mine.py"
    flagged = {id: len(r["staff"]["flags"]) for id, r in results.items() if "flags" in r["staff"]}
    assert flagged.keys() - {"absent"} == {"unsure", "long"}


RACKET = {
    "call": BSL + "(define (f x)\n (reverse x)) ; HERE",
    "as_value": ISL + "(define (f x)\n (map reverse x)) ; HERE",
    "alias": ISL + "(define turn reverse) ; HERE\n(define (f x) (turn x))",
    "form": BSL + "; é日\n(define (f x)\n (if x x x)) ; HERE",
    "greek": ISL + "(define (f x)\n ((λ (y) y) x)) ; HERE",
    "outside_local": ISL + "(define (f x) (local [(define reverse 1)] x))\n(reverse '()) ; HERE",
    "let_value": ISL + "(define (f x) (let ([reverse 1]\n [y (reverse x)]) y)) ; HERE",
    "unquoted": ISL + "(define (f x) `(1\n ,(reverse x))) ; HERE",
    "renamed": "#lang racket\n(require (only-in racket [reverse turn])) ; HERE\n(define f turn)",
    "prefixed": "#lang racket\n(require (prefix-in r: racket))\n(define f r:reverse) ; HERE",
    "recursion": BSL + "(define (f x)\n (f (rest x))) ; HERE",
    "local_recursion": ISL + "(define (f x) (local [(define (go y)\n (go y))] 1)) ; HERE",
    "parameter": ISL + "(define (f reverse) (reverse 1))",
    "own": "#lang racket\n(define (f x) (reverse x))\n(define (reverse x) x)",
    "rest": "#lang racket\n(define ((f x) . reverse) (+ .5 (car reverse)))",
    "local": ISL + "(define (f x) (local [(define (reverse y) y)] (reverse x)))",
    "namesake": ISL + "(define (f x) (local [(define (f y) y)] (f x)))",
    "sequence": ISL + "(define (f x) (let* ([reverse 1] [y reverse]) y))",
    "text": ISL + '; (reverse x)\n#| (if) |#\n#;(reverse 1)\n(define (f x) \'(reverse "(if)"))',
    "field": BSL + "(define-struct s (reverse))\n(define (f x) (s-reverse x))",
    "in_checks": BSL + "(define (f x) x)\n(check-expect (f empty) (reverse empty))",
}


@pytest.mark.slow
def test_racket_rules_follow_scope(tmp_path):
    results = review(tmp_path, "racket", {"ban": "forbid: reverse if lambda recursion"}, RACKET)
    assert accused(results, "ban") == marked(RACKET)


@pytest.mark.slow
def test_racket_levels_and_lists(tmp_path):
    rules = {"level": "level: beginner", "only": "allow: + cond zero?", "calls": "uses: {f: g +}"}
    body = "(define (g x) (+ x 1))\n(define (f x) (cond [(zero? x) 'a] [else (g x)]))"
    saved = (
        ";; inserted\n;; by DrRacket\n"
        '#reader(lib "htdp-{}-reader.ss" "lang")((modname lab) (read-case-sensitive #t) '
        "(teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #f)))\n"
    )
    programs = {
        "saved": saved.format("beginner") + body,
        "lang": BSL + body,
        "pasted": body,
        "higher": saved.format("beginner-abbr") + body.replace("'a", "'(a)"),
        "full": "#lang racket\n" + body.replace("(g x)]", "(hash-count x)]"),
        "unclosed": BSL + "(define (f x)",
        "deep": "#lang racket/base\n(define (f x) '" + "(" * 3000 + ")" * 3001,
    }
    results = review(tmp_path, "racket", rules, programs)
    met, broke = "met", "broke_rule"
    assert {id: list(outcomes(result).values()) for id, result in results.items()} == {
        "saved": [met] * 3,
        "lang": [met] * 3,
        "pasted": [met] * 3,
        "higher": [broke, broke, met],
        "full": [broke] * 3,
        "unclosed": ["does_not_load"] * 3,
        "deep": [broke] * 3,
    }
    assert "names no language level" in results["pasted"]["staff"]["flags"][0]["message"]


def function(body):
    return f"fn f(mut x: Vec<i64>) -> Vec<i64> {{\n{body}\n x }}"


RUST = {
    "method": function("x.sort(); // HERE"),
    "path": function("<[i64]>::sort(&mut x); // HERE"),
    "in_macro": function('println!("{:?}", vec![x.sort(); 2]); // HERE'),
    "renamed": "use std::cmp::{max as m}; // HERE\n" + function("m(1, 2);"),
    "as_value": function("x.iter().reduce(std::cmp::max); // HERE"),
    "unsafe": function("unsafe {} // HERE"),
    "macro": function("dbg!(1); // HERE"),
    "recursion": function("f(vec![]); // HERE"),
    "innocent": "fn max(a: i64) -> i64 { a }\n"
    + function('let sort = max(1); let f = |y| y; f(sort); // x.sort()\n "unsafe x.sort()";'),
    "own_method": "struct A;\nimpl A { fn sort(&self) {} }\n" + function("A.sort();"),
    "in_tests": function("") + "\n#[cfg(test)]\nmod t { #[test] fn f() { vec![1].sort(); } }",
}


@pytest.mark.slow
def test_rust_rules_follow_scope(tmp_path):
    rules = {"ban": "forbid: sort std::cmp::max unsafe dbg! recursion", "only": "allow: [sort]"}
    results = review(tmp_path, "rust", rules, RUST)
    assert {id: lines[:1] for id, lines in accused(results, "ban").items()} == marked(RUST)
    kept = {id for id, result in results.items() if result["objectives"]["only"]["met"]}
    assert kept == {"method", "path", "own_method", "in_tests"}


@pytest.mark.parametrize("program, score", [("return sorted(x)", 0), ("return x", 1)])
def test_a_broken_rule_costs_a_partial_objective_whole(tmp_path, program, score):
    rule = "forbid: sorted\n    partial: true\n    points: 2\n    examples: |\n"
    rule += "      f([1]) == [1]\n      f([2, 1]) == [1, 2]"
    results = review(tmp_path, "python", {"both": rule}, {"s": f"def f(x):\n    {program}"})
    assert results["s"]["score"] == score
