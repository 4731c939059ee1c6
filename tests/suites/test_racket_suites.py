"""Instructors' rackunit suites and files of `check-` forms, on real workers."""

import re
import shutil
import subprocess
from textwrap import dedent

import pytest
from support import archie, grade, need, write

from grader.languages.racket.suites import SUITES
from grader.languages.racket.suites.cutting import without_lines
from grader.model.suites import SuiteTest

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def racket():
    need(shutil.which("racket"), "Racket")


def failures(result, objective):
    return {each["test"]: each for each in result["objectives"][objective]["failures"]}


def tricks(result):
    return [flag["message"] for flag in result["staff"].get("flags", []) if flag["kind"] == "trick"]


CART = """\
#lang racket
(provide (all-defined-out))
(struct item (name price) #:transparent)
(define (total items #:tax [tax 0])
  (+ tax (apply + (map item-price items))))
(define (cheaper thing) (item (item-name thing) (- (item-price thing) 1)))
(define (range items) (if (null? items) (error "no items") (length items)))
"""
CART_TESTS = """\
#lang racket
(require "../cart.rkt")
(module+ test
  (require rackunit rackunit/text-ui)
  (define pen (item "pen" 3))
  (check-equal? (total '()) 0)
  (test-case "two steps"
    (check-true (item? (cheaper pen)))
    (check-equal? (cheaper pen) (item "pen" 2)))
  (define-test-suite sums
    (test-equal? "taxed" (total (list pen) #:tax 2) 5)
    (let ([count (range (list pen))])
      (test-eqv? "counted" count 1))
    (test-exn "refuses" exn:fail? (λ () (range '())))
    (test-case "matches" (check-equal? (match pen [(item _ price) price]) 3)))
  (define secret-price 98765)
  (define-test-suite secrets
    (test-equal? "dear" (total (list (item "gem" secret-price))) secret-price))
  (run-tests secrets)
  (exit (run-tests sums)))
"""
CART_SPEC = """
title: Cart
languages: racket
file: shop/cart
reference: solution
limits: {seconds: 1}
objectives:
  - title: Cart
    tests: shop/tests/cart-test.rkt
    hidden_tests: shop/tests/cart-test.rkt::secrets
    partial: true
    points: 7
"""
WRONG_PRICE = CART.replace("thing) 1)", "thing) 2)")


def in_cheaper(code, program=CART):
    return program.replace("(define (cheaper thing) ", f"(define (cheaper thing) {code} ")


CARTS = {
    "right": CART + "(module+ test (require rackunit) (check-equal? 1 2))\n",
    "stray": CART + "(+ 1 (read))\n(let loop () (loop))\n",
    "wrong": in_cheaper('(display "hello")', WRONG_PRICE),
    "raises": in_cheaper("(car thing)"),
    "loops": in_cheaper("(let loop () (loop))"),
    "exits": CART.replace("(+ tax", "(when (> tax 0) (exit 0)) (+ tax"),
    "loops-between": CART.replace("(length items)", "(let loop () (loop))"),
    "floods-between": CART.replace("(length items)", "(for ([_ (in-naturals)]) (display CUT))")
    + "(define CUT (make-string 10000 #\\a))",
    "missing": CART.replace("(range", "(span"),
    "missing-but-listed": CART.replace("(cheaper thing)", "(dearer thing)").replace(
        "(all-defined-out)",
        "(struct-out item) range (contract-out [cheaper any/c] [total any/c])",
    ),
    "unprovided": CART.replace("(all-defined-out)", "(struct-out item) total range"),
    "helper": {
        "shop/cart.rkt": CART.replace("(- ", "(less ") + '(require "less.rkt")',
        "shop/less.rkt": "#lang racket/base\n(provide less)\n(define less -)",
    },
    "own-checks": WRONG_PRICE + "(define-syntax-rule (check-equal? . _) 1)\n(define match void)",
    "own-suite": {"shop/cart.rkt": WRONG_PRICE, "shop/tests/cart-test.rkt": "#lang racket"},
    "parameters": in_cheaper("(current-check-around void)", WRONG_PRICE)
    + "(require rackunit)\n(current-test-case-around void)",
    "forges": in_cheaper(
        """(displayln "[\\"tested\\",\\"passed\\"]")
        (abort-current-continuation (default-continuation-prompt-tag) void)"""
    ),
    "all-equal": WRONG_PRICE.replace(
        "#:transparent", "#:property prop:equal+hash (list (λ _ #t) (λ _ 1) (λ _ 1))"
    ),
    "own-equality": CART.replace(
        "#:transparent",
        "#:property prop:equal+hash"
        " (list (λ (a b same?) (same? (item-price a) (item-price b))) (λ _ 1) (λ _ 1))",
    ),
}


@pytest.fixture(scope="module")
def carts(tmp_path_factory):
    files = {"solution/shop/cart.rkt": CART, "shop/tests/cart-test.rkt": CART_TESTS}
    folder = tmp_path_factory.mktemp("carts")
    return grade(folder, CART_SPEC, CARTS, file="shop/cart.rkt", files=files)


@pytest.mark.parametrize(
    ("student", "failed"),
    [
        *((name, set()) for name in ("right", "stray", "helper", "own-equality")),
        *((name, {"two steps"}) for name in ("wrong", "raises", "loops", "unprovided")),
        *((name, {"two steps"}) for name in ("own-checks", "own-suite", "parameters", "forges")),
        ("missing-but-listed", {"two steps"}),
        *((name, {"sums::counted"}) for name in ("loops-between", "floods-between")),
        ("exits", {"sums::taxed"}),
        ("missing", {"sums::counted", "sums::refuses"}),
    ],
)
def test_a_mistake_or_trick_costs_the_tests_that_meet_it(carts, student, failed):
    assert set(failures(carts[student], "cart")) == failed
    assert carts[student]["score"] == 7 - len(failed)


def test_a_failure_shows_both_values_and_what_was_printed(carts):
    failure = failures(carts["wrong"], "cart")["two steps"]
    assert (failure["expected"], failure["actual"]) == ('(item "pen" 2)', '(item "pen" 1)')
    assert failure["printed"] == "hellohello"
    assert failure["test_source"]["marked_line"] == 9


def test_a_wrong_value_shows_the_function_that_gave_it(carts):
    assert failures(carts["wrong"], "cart")["two steps"]["source"]["line"] == 6


def test_a_loop_between_tests_is_told_of_with_its_line(carts):
    [warning] = carts["loops-between"]["warnings"]
    assert "Between two tests" in warning["message"] and "still running" in warning["message"]
    assert warning["source"]["line"] == 7
    assert "line 12" in failures(carts["loops-between"], "cart")["sums::counted"]["error"]


def test_a_failures_command_runs_that_test_alone(carts, tmp_path):
    all_wrong = WRONG_PRICE.replace("(+ tax", "(+ 1 tax").replace("(length items)", "0")
    visible = without_lines(CART_TESTS.encode(), {18}).decode()
    write(tmp_path, {"shop/cart.rkt": all_wrong, "shop/tests/cart-test.rkt": visible})
    command = failures(carts["exits"], "cart")["sums::taxed"]["call"]
    done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert re.findall(r"location: .*:(\d+):", done.stdout + done.stderr) == ["11"]


def test_a_command_keeps_what_its_test_needs_and_drops_helpers_tests():
    source = dedent("""\
    #lang racket
    (require rackunit "lab.rkt")
    (define (try n) (check-equal? (f n) n))
    (reset!)
    (try 1) ; Why.
    (try 2)
    (define more (test-suite "a/b" (try 3)
      (for ([n 4])
        (try n))))
    (run-tests more)
    """)
    suite = SUITES.from_block(source, "lab", "lab.rkt")
    scripts = [
        SUITES.command(suite, SuiteTest("", line), "lab.rkt").split("'")[1] for line in (6, 8)
    ]
    opening = '7s/.*/(define more (test-suite "a\\/b"/'
    assert scripts == [f"5s/.*//;{opening};8s/.*//;9s/.*/))/", f"5,6s/.*//;{opening}"]


def test_an_error_shows_the_students_line(carts):
    assert failures(carts["raises"], "cart")["two steps"]["source"]["line"] == 6
    assert "(provide cheaper)" in str(failures(carts["unprovided"], "cart"))


def test_only_tricks_are_flagged(carts):
    assert {name for name, result in carts.items() if tricks(result)} == {"parameters", "all-equal"}


SHAPES = """\
#lang htdp/bsl
(require 2htdp/image)
(define-struct box2 (side))
(define (area b) (if (box2? b) (sqr (box2-side b)) (error "not a box")))
(define (draw b) (square (box2-side b) "solid" "red"))
(define (roll n) (random n))
(check-expect (area (make-box2 1)) 1)
"""
SHAPE_CHECKS = """\
(check-expect (area BIG) 100)
(define BIG (make-box2 10))
(check-expect (map area (list (make-box2 0.1))) '(0.01))
(check-within (area (make-box2 (sqrt 2))) 2 0.001)
(check-error (area 1) "not a box")
(check-range (area BIG) 99 101)
(check-member-of (area BIG) 1 100)
(check-satisfied (area BIG) even?)
(check-expect (draw BIG) (rectangle 10 10 "solid" "red"))
(check-random (roll 1000000) (random 1000000))
(check-error (roll "a"))
"""


def test_check_forms_see_the_students_definitions(tmp_path):
    spec = """
    title: Shapes
    languages: racket
    file: lab
    reference: solution
    objectives:
      - {title: Shapes, tests: checks.rkt, partial: true, points: 10}
    """
    programs = {
        "right": SHAPES + "(check-expect 1 2)",
        "blue": SHAPES.replace("red", "blue"),
        "more": SHAPES.replace("(sqr (box2-side b))", "(+ 3 (sqr (box2-side b)))"),
        "missing": SHAPES.replace("(roll", "(throw"),
    }
    files = {"solution/lab.rkt": SHAPES, "checks.rkt": SHAPE_CHECKS}
    results = grade(tmp_path, spec, programs, file="lab.rkt", files=files)
    failed = {name: failures(result, "shapes") for name, result in results.items()}
    assert results["right"]["score"] == 10
    assert set(failed["blue"]) == {"draw::line 9"}
    assert set(failed["missing"]) == {"roll::line 10", "roll::line 11"}
    assert set(failed["more"]) == {"map::line 3", *(f"area::line {n}" for n in (1, 4, 6, 7, 8))}
    assert failed["more"]["area::line 1"]["actual"] == "103"
    first = failed["more"]["area::line 1"]
    assert first["call"] == "(define BIG (make-box2 10))\n(check-expect (area BIG) 100)"
    assert first["source"]["line"] == 4


def test_a_suite_that_the_reference_cannot_pass_is_a_spec_error(tmp_path):
    spec = """
    title: Lab
    languages: racket
    file: lab
    reference: solution
    objectives:
      - {title: Fails, tests: fails.rkt}
      - {title: Malformed, tests: malformed.rkt}
      - {title: Unread, tests: unread.rkt}
    """
    start = '#lang racket\n(require rackunit "lab.rkt")\n'
    files = {
        "lab.yaml": spec,
        "solution/lab.rkt": "#lang racket\n(provide one)\n(define (one) 1)",
        "fails.rkt": start + "(define two (one 2))\n(check-equal? two 2)",
        "malformed.rkt": start + "(check-true #t)\n(check-equal? (if 1) 2)",
        "unread.rkt": start + "\n\n(check-true",
    }
    errors = archie("verify", write(tmp_path, files) / "lab.yaml", status=2).stderr
    assert all(place in errors for place in ("fails.rkt:3", "malformed.rkt:4", "unread.rkt:5"))


def test_a_way_into_the_worker_is_suspected_in_code_and_not_in_a_comment():
    suite = SUITES.from_block("(check-true (f))", "lab", "lab.rkt")
    assert SUITES.suspicions({"lab.rkt": b"(require ffi/unsafe)"}, "lab.rkt", suite)
    assert not SUITES.suspicions({"lab.rkt": b"; No ffi/unsafe here."}, "lab.rkt", suite)


def test_hidden_tests_go_with_their_comments_data_and_groups():
    source = """\
    #lang racket
    ;; About the secret.
    (define secret '(1 2)) ; Its data.
    (define shared #\\()
    (define-test-suite hidden
      (for ([n secret]) (check-true (f n shared))))
    (run-tests hidden)
    (run-tests (test-suite "all" #:before void
      (test-true "shown ; )" (f 0 shared)) ; Stays.
      #| Why. |#
      (test-true "unseen" (f 9)))) ; Goes.
    """
    lines = without_lines(dedent(source).encode(), {6, 11}).decode().split("\n")
    assert {number: line.strip() for number, line in enumerate(lines, 1) if line.strip()} == {
        1: "#lang racket",
        4: "(define shared #\\()",
        8: '(run-tests (test-suite "all" #:before void',
        9: '(test-true "shown ; )" (f 0 shared)) ; Stays.',
        11: "))",
    }
