"""`recipe`, and the advice that comes with it."""

import shutil

import pytest
from support import ROOT, grade, need

SPEC = """
    title: Recipe
    task: Work out the total cost of all the items in the order, with the tax added on at the end.
    languages: [python, racket, rust]
    file: lab
    interface: |
      def order_cost(prices: list[Nat], tax_rate: float) -> float:
          requires(tax_rate < 1)
    objectives:
      - {id: recipe, recipe: all}
"""
PURPOSE = ";; (order-cost prices tax-rate) produces what is owed.\n"
CONTRACT = ";; order-cost: (listof Nat) Num -> Num\n"
REQUIRES = ";; requires: tax-rate < 1\n"
EXAMPLE = "(check-expect (order-cost empty 0) 0)\n"
DEFINITION = "(define (order-cost prices tax-rate) 0)\n"
CODE = EXAMPLE + DEFINITION + EXAMPLE
HELPER = ";; (net->gross n) adds tax to n\n;; Num--->Num\n(define (net->gross n) n)\n"

COMPLETE = {
    "plain": PURPOSE + CONTRACT + REQUIRES + CODE,
    "reordered": (CONTRACT + REQUIRES + PURPOSE).replace(";;", ";") + CODE,
    "block": "#| Adds up prices,\n at the tax rate.\n [List-of Natural], Number => Number\n"
    + " Assumes a rate below 1. |#\n"
    + CODE,
    "wrapped": PURPOSE + ";; order-cost: (listof\n;;  Nat)\n;;  Num\n;;  → Num\n" + REQUIRES + CODE,
    "curried": PURPOSE + ";; Contract: list of int --> num --> num\n" + REQUIRES + CODE,
    "data_names": ";; An Order is a (listof Nat)\n"
    + PURPOSE
    + ";;order-cost Order Rate->Num\n"
    + REQUIRES
    + CODE,
    "helper_between": PURPOSE
    + CONTRACT
    + REQUIRES
    + EXAMPLE
    + HELPER
    + "(check-expect (net->gross 1) 1)\n"
    + CODE,
}
GAPS = {
    "no_purpose": (CONTRACT + REQUIRES + CODE, "has no purpose"),
    "only_header": (";; (order-cost prices tax-rate)\n" + CONTRACT + REQUIRES + CODE, "no purpose"),
    "unnamed": (";; Adds up prices.\n" + CONTRACT + REQUIRES + CODE, "does not name `tax-rate`"),
    "no_contract": (PURPOSE + REQUIRES + CODE, ";; order-cost: (listof Nat) Num -> Num"),
    "arity": (PURPOSE + ";; Num -> Num\n" + REQUIRES + CODE, "its contract has 1"),
    "types": (PURPOSE + ";; Str Num -> Num\n" + REQUIRES + CODE, "`Str` in its contract for `pri"),
    "whole": (PURPOSE + ";; List Num -> Nat\n" + REQUIRES + CODE, "for the result"),
    "no_requires": (PURPOSE + CONTRACT + CODE, "does not state its requirements"),
    "no_example": (PURPOSE + CONTRACT + REQUIRES + f";{EXAMPLE}" + DEFINITION, "has no example"),
    "no_test": (PURPOSE + CONTRACT + REQUIRES + EXAMPLE + DEFINITION, "but no test"),
    "helper": (COMPLETE["plain"] + HELPER, "net->gross has no example"),
}


def messages(results):
    return {
        id: [failure["message"] for failure in result["objectives"]["recipe"]["failures"]]
        for id, result in results.items()
    }


def assert_gaps(results, gaps):
    """Each program has just its own gap, and the others have none."""
    for id, found in messages(results).items():
        assert [gaps[id] in message for message in found] == [True] * (id in gaps), (id, found)


@pytest.mark.slow
def test_racket_recipes(tmp_path):
    need(shutil.which("racket"), "racket")
    programs = COMPLETE | {id: text for id, (text, _) in GAPS.items()}
    programs["unclear"] = PURPOSE + ";; order-cost: some prices, a rate -> cost\n" + REQUIRES + CODE
    programs = {id: f"#lang htdp/bsl\n{text}" for id, text in programs.items()}
    results = grade(tmp_path, SPEC, programs, file="lab.rkt")
    assert_gaps(results, {id: gap for id, (_, gap) in GAPS.items()})
    flags = {id: r["staff"]["flags"] for id, r in results.items() if r["staff"].get("flags")}
    assert flags.keys() == {"unclear"}
    assert "I could not understand “order-cost: some prices" in flags["unclear"][0]["message"]


TWICE = "(check-expect (twice 1) 2)\n(define (twice n) (* 2 n))\n"
WHOLE = ";; (twice n) doubles n\n;; twice: Num -> Num\n" + TWICE
WORLD = """
(require 2htdp/universe 2htdp/image)
; String -> Image
; draws w
(check-expect (show "a") (text "a" 9 "red"))
(define (show w) (text w 9 "red"))
; String -> String
; runs the world from w
(define (play w) (big-bang w [to-draw show]))
; String -> String
; starts from w
(define (start w) (play w))
; String -> String
; prints w
(define (main w) w)
"""
PAIR = """
(require spd/tags)
(@htdf even--n odd--n) ; a pair
(@signature Natural -> Boolean)
(@signature Natural Boolean -> Boolean or false)
;; tells whether n is even, given a flag
(check-expect (even--n 0) true)
(@template-origin Natural)
(@template (define (even--n n) (... n)))
(define (even--n n) (or (zero? n) (odd--n (sub1 n) true)))
(define (odd--n n flag) (and (positive? n) (even--n (sub1 n))))
"""
LOCAL = "(check-expect (f 1) 2)\n(define (f a)\n{}\n(local [(define (dbl n) (* 2 n))] (dbl a)))"
DIALECTS = {
    "template": ";; p-temp: Posn -> Any\n(define (p-temp a) (... (posn-x a) ...))\n" + WHOLE,
    "world": WORLD,
    "labelled": ";; signature - twice : Num -> Num\n;; purpose - doubles n\n" + TWICE,
    "curried": ";; (adder n) adds n\n;; adder: Num -> (Num -> Num)\n"
    "(check-expect ((adder 1) 2) 3)\n(define (adder n) (lambda (x) (+ x n)))",
    "signature_tag": "(require spd/tags)\n(@signature Number -> Number)\n;; doubles n\n" + TWICE,
    "pair": PAIR,
    "unnamed": "; Number -> Number\n; doubles a number\n" + TWICE,
    "stub_alone": "; Number -> Number\n#;\n(define (twice n)\n  n)\n" + TWICE,
    "task_alone": "(require spd/tags)\n;; Double n.\n(@htdf twice)\n(@signature Number -> Number)\n"
    + TWICE,
    "unfinished": WHOLE + "(define (half n) (... n))\n(check-expect (half 2) 1)",
    "local_contract": ";; (f a) doubles a\n" + LOCAL.format(";; dbl: Num -> Num"),
    "local_purpose": ";; f: Num -> Num\n" + LOCAL.format(";; (dbl n) doubles a number"),
}


@pytest.mark.slow
def test_the_recipe_in_each_style(tmp_path):
    need(shutil.which("racket"), "racket")
    spec = """
        title: Styles
        languages: [racket]
        recipe_style: htdp
        objectives:
          - {id: htdp, recipe: all}
          - {id: waterloo, recipe: all, recipe_style: waterloo}
    """
    programs = {id: f"#lang htdp/isl+\n{text}" for id, text in DIALECTS.items()}
    results = grade(tmp_path, spec, programs, file="lab.rkt")

    def gaps(style):
        found = {id: result["objectives"][style]["failures"] for id, result in results.items()}
        return {
            id: [f["message"].split(".")[0] for f in each] for id, each in found.items() if each
        }

    assert gaps("htdp") == {
        "stub_alone": ["twice has no purpose"],
        "task_alone": ["twice has no purpose"],
        "unfinished": ["half has no purpose", "half has no contract"],
        "local_contract": ["f has no contract"],
        "local_purpose": ["f has no purpose"],
    }
    unnamed = ["twice has a purpose that does not name `n`"]
    assert gaps("waterloo") == gaps("htdp") | {"unnamed": unnamed}
    assert not any(r["warnings"] or r["staff"].get("flags") for r in results.values())


@pytest.mark.slow
def test_a_comment_box_goes_to_staff(tmp_path):
    need(shutil.which("racket"), "racket")
    saved = (ROOT / "tests/samples/drracket-binary.rkt").read_bytes()
    spec = "title: Boxes\nlanguages: [racket]\nobjectives:\n  - {id: recipe, recipe: twice}\n"
    results = grade(tmp_path, spec, {"s": saved}, file="lab.rkt")
    [failure] = results["s"]["objectives"]["recipe"]["failures"]
    assert failure["message"].startswith("twice has no example")
    assert failure["source"]["text"].startswith("(define (twice n)")
    assert "a comment box" in results["s"]["staff"]["flags"][0]["message"]


def python(doc="Sum prices at tax_rate.", types=("list[int]", "float"), body="return 0", end=None):
    prices, result = types
    return (
        f"def order_cost(prices: {prices}, tax_rate: float){f' -> {result}' * bool(result)}:\n"
        f'    """{doc}"""\n    {body}\n'
    ) + ("assert order_cost([], 0) == 0\n" if end is None else end)


def test_python_recipes_and_advice(tmp_path):
    twice = "sum(price for price in prices if price > 0) * 113"
    programs = {
        "asserts": python(),
        "doctest": python(
            "Sum prices at the tax rate.\n    >>> order_cost([], 0)\n    0\n", end=""
        ),
        "pytest": python(end="def test_it():\n    got = order_cost([], 0)\n    assert got == 0\n")
        + "def main():\n    test_it()\n",
        "template": python() + "def fn_for_order(order):\n    return ...(order.prices)\n",
        "no_doc": python(""),
        "unnamed": python("Sum prices."),
        "no_result": python(types=("list", "")),
        "misfit": python(types=("str", "float")),
        "prints": python(end="print(order_cost([], 0))\nassert 1\n"),
        "copied": python("Work out the total cost of all the items in the order: prices, tax_rate"),
        "repeats": python(body=f"return [{twice}, {twice}, {twice}]"),
    }
    results = grade(tmp_path, SPEC, programs)
    gaps = {
        "no_doc": "order_cost has no purpose",
        "unnamed": "does not name `tax_rate`",
        "no_result": "def order_cost(prices: list[int], tax_rate: float) -> float:",
        "misfit": "`str` in its contract for `prices`",
        "prints": "has no example",
    }
    assert_gaps(results, gaps)
    advice = {id: [n["message"] for n in r["advice"]] for id, r in results.items() if r["advice"]}
    assert advice == {
        "copied": ["The purpose of order_cost repeats the task. Say it in your own words."],
        "repeats": [
            "113 appears 3 times. A constant would say what it means.",
            "This code comes again on line 3. A helper could hold it once.",
        ],
    }
    kinds = [note["kind"] for id in ("copied", "repeats") for note in results[id]["advice"]]
    assert kinds == ["copied_purpose", "repeated_number", "repeated_code"]


def test_rust_recipes(tmp_path):
    need(shutil.which("rustc"), "rustc")
    code = "#[inline]\nfn order_cost(prices: &[u64], tax_rate: f64) -> f64 { 0.0 }\nfn main() {}\n"
    test = "#[test]\nfn order_cost_of_nothing() { assert_eq!(order_cost(&[], 0.0), 0.0); }\n"
    doc = "/// Sums `prices`,\n/// at `tax_rate`.\n"
    programs = {
        "complete": doc + code + test,
        "plain_comment": doc.replace("///", "//") + code + test,
        "no_test": doc + code,
    }
    results = grade(tmp_path, SPEC, programs, file="lab.rs")
    assert_gaps(results, {"plain_comment": "has no purpose", "no_test": "has no example"})
