"""Honest programs print and end under ARCHIE as they do under plain `racket`."""

import random
import shutil
import subprocess

import pytest
from support import need, write

from grader import languages, sandbox
from grader.model.cases import RunProgram, Step
from grader.model.interface import Interface
from grader.model.observations import Observation, Returned
from grader.model.spec import Limits
from grader.run.program import Program
from grader.run.runner import Runner

pytestmark = pytest.mark.slow

WRITTEN = """
    #lang racket
    (define (try thunk) (with-handlers ([exn:fail? (λ (error) 'failed)]) (thunk)))
    (define (early) (spot-x (spot 1 2)))
    (try early)
    (struct spot (x [y #:mutable]) #:transparent)
    (struct dot spot (size) #:transparent)
    (struct whole (n) #:guard (λ (n name) (floor n)))
    (define d (dot 1 2 3))
    (define wrapped (chaperone-struct d spot-x (λ (self x) (display "seen") x)))
    (set-spot-y! d 5)
    (list (early) d (dot-size d) (spot? d) (dot? (spot 1 2)) (whole-n (whole 2.5)) (spot? wrapped))
    (list (spot-x wrapped) (try (λ () (dot-size (spot 1 2)))) (try (λ () (spot-x 1))))
    (define (replaced n) (+ n 1))
    (define (user) (replaced 1))
    (set! replaced (λ (n) 'new))
    (list (user) (let ([x 1]) (list x (begin (set! x 2) x))))
    (define (scale x #:by [by 2]) (* x by))
    (list (scale 1) (scale 1 #:by 3) (sort '(1 3 2) > #:key values))
    (define-namespace-anchor anchor)
    (define namespace (namespace-anchor->namespace anchor))
    (define later 0)
    (set! later 4)
    (define-syntax-rule (twice e) (+ e e))
    (eval '(begin (set! later 5) (list (twice later) (spot 1 2) (scale 1 #:by 7))) namespace)
    (define in (current-input-port))
    (list later (read in) (read-line) (read-char) (read-line in))
    (print-boolean-long-form (not (print-boolean-long-form)))
    (list #t (getenv "SEEN") (putenv "SEEN" "yes"))
    (dynamic-wind void (λ () (thread-wait (thread (λ () (exit 0))))) (λ () (display "not run")))
"""
PRELUDE = """#lang racket
(struct pair-of (one [other #:mutable]))
(define counter 0)
(define (small a b) (if (< a b) (- b a) (* 2 b)))
(define (noisy a) (set! counter (+ counter 1)) (display counter) a)
(define (keyed a #:plus [b 1]) (+ a b))
"""
SHAPES = [
    "(+ @ @)",
    "(quotient @ @)",
    "(small @ @)",
    "(noisy @)",
    "(keyed @ #:plus @)",
    "(if (even? @) @ @)",
    "(let ([x @] [y @]) @)",
    "(begin (set! x @) @)",
    "(pair-of-one (pair-of @ @))",
    "(let ([p (pair-of 0 @)]) (set-pair-of-other! p @) (pair-of-other p))",
    "(for/sum ([x 3]) @)",
    "(let/ec out (+ @ (out @)))",
    "(with-handlers ([exn:fail? (λ (_) @)]) (pair-of-one @))",
    "(match (pair-of @ @) [(pair-of x y) @])",
]


def expression(random_source, depth):
    if depth == 0:
        return random_source.choice(["x", "y", "counter", "0", "1", "7"])
    first, *rest = random_source.choice(SHAPES).split("@")
    return first + "".join(expression(random_source, depth - 1) + text for text in rest)


def generated(seed):
    random_source = random.Random(seed)
    forms = (
        f"(define (f{number} x y) {expression(random_source, 3)})\n"
        f"(with-handlers ([exn:fail? exn-message]) (f{number} 2 3))\n"
        for number in range(20)
    )
    return PRELUDE + "".join(forms)


@pytest.mark.parametrize("source", [WRITTEN, generated(1)], ids=["written", "generated"])
def test_each_run_of_a_program_is_as_under_racket(tmp_path, source):
    need(shutil.which("racket"), "Racket")
    files = {"lab.rkt": (write(tmp_path, {"lab.rkt": source}) / "lab.rkt").read_bytes()}
    stdin = "7 and\nmore"
    command = ["racket", "lab.rkt"]
    plain = subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, text=True)
    assert (plain.returncode, plain.stderr) == (0, "")
    program = Program(languages.get("racket"), files, "lab.rkt", Interface())
    cases = [(Step(RunProgram(), stdin=stdin),)] * 2
    with Runner(sandbox.strongest()) as runner:
        transcripts = runner.run_cases(program, cases, Limits(seconds=20))
    assert transcripts == [[Observation(Returned(), plain.stdout)]] * 2
