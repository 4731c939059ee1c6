"""Traces of Racket, from one class that is graded once."""

import shutil

import pytest
from support import grade, need

pytestmark = pytest.mark.slow

SPEC = """
    title: Sums
    file: lab
    languages: [racket]
    limits: {seconds: 0.5}
    objectives:
      - {title: Shown, examples: "(check-expect (total (list 3 1)) -1)"}
      - {title: Later, examples: "(check-expect (total (list 3 1)) -1)"}
"""
PROGRAMS = {
    "beginner": """
        #lang htdp/bsl
        (define (total xs)
          (cond [(empty? xs) 0]
                [(> (first xs) 1) (+ (half (first xs)) (total (rest xs)))]
                [else (total (rest xs))]))
        (define (half n) (/ n 2))
    """,
    "local": """
        #lang htdp/isl+
        (define-struct pair (one other))
        (define (total xs)
          (local [(define (wrap n) (make-pair n #true))]
            (map (lambda (x) (wrap x)) xs)))
    """,
    "full": """
        #lang racket
        (define (total xs [start 0])
          (let loop ([rest xs] [sum start])
            (cond [(memv 3 rest) => (λ (found) (printf "at ~a\\n" found) (loop (cdr found) 3))]
                  [(null? rest)]
                  [else (for/sum ([x rest]) x)])))
    """,
    "error": """
        #lang htdp/bsl
        (define (total xs)
          (+ (first xs) (total (rest xs))))
    """,
    "stuck": """
        #lang htdp/bsl
        (define (total xs)
          (cond [(empty? xs) 0]
                [else (total xs)]))
    """,
    "long": """
        #lang htdp/bsl
        (define (down n)
          (cond [(zero? n) 0]
                [else (down (sub1 n))]))
        (define (total xs) (down 5000))
    """,
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    need(shutil.which("racket"), "Racket")
    return grade(tmp_path_factory.mktemp("traces"), SPEC, PROGRAMS, file="lab.rkt")


def trace_of(results, student, objective="shown"):
    return results[student]["objectives"][objective]["failures"][0]["trace"]


def story(results, student):
    """Calls and results in words, and each clause by its line."""
    trace = trace_of(results, student)
    return [step["line"] if step["kind"] == "line" else step["text"] for step in trace]


def test_calls_results_and_clauses_are_in_the_levels_notation(results):
    assert story(results, "beginner") == [
        *("(total (cons 3 (cons 1 '())))", 4, "(half 3)", "produced 1.5"),
        *("(total (cons 1 '()))", 5, "(total '())", 3),
        *("produced 0", "produced 0", "produced 1.5"),
    ]
    assert trace_of(results, "beginner", "later") == trace_of(results, "beginner")


def test_local_functions_and_lambdas_are_followed(results):
    assert story(results, "local")[:4] == [
        "(total (list 3 1))",
        "(lambda 3)",
        "(wrap 3)",
        "produced (make-pair 3 #true)",
    ]


def test_the_functions_that_macros_make_are_not_shown(results):
    assert story(results, "full") == [
        *("(total (list 3 1) 0)", "(loop (list 3 1) 0)", 4, "(λ (list 3 1))"),
        *("(loop (list 1) 3)", 6, *["produced 1"] * 4),
    ]
    assert trace_of(results, "full")[3]["printed"] == "at (3 1)\n"


def test_an_error_is_met_in_the_last_call(results):
    assert story(results, "error")[-1] == "(total '())"


def test_endless_recursion_shows_the_call_that_repeats(results):
    call = "(total (cons 3 (cons 1 '())))"
    assert story(results, "stuck") == [call, 4, call]
    assert "same values" in trace_of(results, "stuck")[-1]["note"]


def test_a_long_run_keeps_its_ends(results):
    told = story(results, "long")
    assert (told[1], told[-1]) == ("(down 5000)", "produced 0")
    assert "(down 0)" in told
    assert sum(1 + step.get("skipped", 0) for step in trace_of(results, "long")) == 3 * 5001 + 2
