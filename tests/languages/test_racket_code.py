"""Examples that hold Racket code, and the values that only Racket has."""

import base64
import shutil

import pytest
from support import archie, grade, lost, need, outcomes, write

from grader.judge.equality import Equality
from grader.model.cases import Code, Equals, expressions
from grader.model.errors import SpecError
from grader.model.kinds import kind_of
from grader.model.values import Special
from grader.spec.load import load_spec

HEAD = """\
title: Lab
languages: [racket]
constants: |
  (define THREE 3)
  (define (triple n) (* THREE n))
  (define (no-duplicates? l)
    (or (empty? l) (and (not (member? (first l) (rest l))) (no-duplicates? (rest l)))))
  (define (secret n) (+ n 40))
"""
EXAMPLES = {
    "lambda": "(check-expect ((compose2 abs (lambda (n) (- n 1))) -5) 6)",
    "helper": "(check-expect ((compose2 triple add1) 2) (triple 3))",
    "result": "(define f (compose2 sqr add1)) (check-expect (f 1) 4)",
    "local": "(check-expect (local [(define (f x) (twice x))] (map f `(1 ,THREE))) '(2 6))",
    "satisfied": "(check-satisfied (union '(1) '(1 2)) no-duplicates?)",
    "member": "(check-member-of (twice 2) 3 4 5)",
    "range": "(check-range (twice 1/20) 0 0.1)",
    "random": "(check-random (roll 1000) (+ 1 (random 1000)))",
    "constant": "(check-expect (+ 1 WIDTH) 11)",
    "state": "(check-expect (begin (bump!) (bump!) total) 2)",
    "error": '(check-error (map twice (list "a")))',
    "vector": "(check-expect (both 1) (vector 1 1))",
    "table": "(check-expect (table 1) (make-hash (list (list 'b 2) (list 'a 1))))",
    "image": '(check-expect (render 30) (circle 30 "solid" "red"))',
    "pixels": '(check-expect (bar 10) (rectangle 20 10 "solid" "blue"))',
}
RIGHT = """\
(require 2htdp/image)
(define WIDTH 10)
(define total 0)
(define (bump!) (set! total (+ total 1)))
(define (compose2 f g) (lambda (x) (f (g x))))
(define (union a b) (append (filter (lambda (x) (not (member x b))) a) b))
(define (twice n) (* 2 n))
(define (roll n) (+ 1 (random n)))
(define (both x) (make-vector 2 x))
(define (table n) (let ([t (make-hash)]) (begin (hash-set! t 'a n) (hash-set! t 'b 2) t)))
(define (render n) (circle n "solid" "red"))
(define (bar n) (beside (square n "solid" "blue") (square n "solid" "blue")))
"""
WRONG = """\
#lang racket
(require 2htdp/image)
(define WIDTH 11)
(define total 0)
(define (bump!) total)
(define (compose2 f g) (lambda (x) (g (f x))))
(define (no-duplicates? l) #t)
(define (union a b) (append a b))
(define (twice n) (if (string? n) n (* 3 n)))
(define (roll n) (random n))
(define (both x) (list x x))
(define (table n) (make-hash (list (cons 'a n))))
(define (render n) (overlay (circle 5 "solid" "black") (circle n "solid" "red")))
(define (bar n) (square n "solid" "blue"))
"""


def spec_of(examples, extra=""):
    objectives = [
        f"  - title: {title}\n    examples:\n      - {e}\n" for title, e in examples.items()
    ]
    return f"{HEAD}{extra}objectives:\n{''.join(objectives)}"


def codes_of(folder, example, reference=None):
    files = {"ref/lab.rkt": reference} if reference else {}
    spec = spec_of({"one": example}, "reference: ref\n" if reference else "")
    write(folder, {"lab.yaml": spec, **files})
    [example] = load_spec(folder / "lab.yaml").objectives[0].examples
    return [part for part in expressions(example.case.steps) if isinstance(part, Code)]


@pytest.mark.slow
def test_code_passes_right_programs_and_fails_wrong_ones(tmp_path):
    need(shutil.which("racket"), "Racket")
    programs = {
        "teaching": "#lang htdp/asl\n" + RIGHT,
        "full": "#lang racket\n" + RIGHT,
        "wrong": WRONG,
        "empty": "#lang htdp/bsl\n(define (other x) x)\n",
    }
    results = grade(tmp_path, spec_of(EXAMPLES), programs, file="lab.rkt")
    assert lost(results["teaching"]) == lost(results["full"]) == set()
    assert lost(results["wrong"]) == set(EXAMPLES)
    assert set(outcomes(results["empty"]).values()) == {"missing"}
    shown = str(results["wrong"]["objectives"]["satisfied"]["failures"])
    assert "(no-duplicates? (union " in shown
    assert "(define (no-duplicates? l)" in shown
    [failure] = results["wrong"]["objectives"]["image"]["failures"]
    assert [each["label"] for each in failure["exhibits"]] == ["expected", "actual", "difference"]


@pytest.mark.slow
def test_a_kit_has_only_the_helpers_that_visible_examples_run(tmp_path):
    need(shutil.which("racket"), "Racket")
    spec = spec_of({"one": "(check-expect (apply-to triple 1) 3)"})
    spec += "    hidden: (check-expect (apply-to secret 1) 41)\n"
    write(tmp_path, {"lab.yaml": spec})
    archie("kit", "lab.yaml", "--out", "kit", cwd=tmp_path, status=0)
    texts = [path.read_bytes() for path in (tmp_path / "kit").rglob("*.yaml")]
    assert any(b"(define (triple n)" in text and b"(define THREE 3)" in text for text in texts)
    assert not any(b"secret" in text for text in texts)


SELF_CHECKED = """\
#lang htdp/isl+
(define (twice n) (* 2 n))
(define (multiple-of k) (lambda (n) (zero? (remainder n k))))
(define (doubled? n) ((multiple-of 2) n))
(check-satisfied (twice 1) doubled?)
"""
BORROWING = "(check-satisfied (twice 1) doubled?)"


@pytest.mark.slow
def test_a_predicate_of_the_references_own_checks_judges_in_a_kit_too(tmp_path):
    need(shutil.which("racket"), "Racket")
    spec = spec_of({"one": BORROWING}, "reference: ref\nfile: lab\n")
    write(tmp_path, {"lab.yaml": spec, "ref/lab.rkt": SELF_CHECKED})
    archie("kit", "lab.yaml", "--out", "kit", cwd=tmp_path, status=0)
    for body, status in (("(+ n n)", 0), ("n", 1)):
        program = f"#lang htdp/bsl\n(define (twice n) {body})\n(define (doubled? n) true)"
        write(tmp_path, {"kit/lab.rkt": program})
        archie("diagnose", cwd=tmp_path / "kit", status=status)


@pytest.mark.parametrize(
    "use",
    ["(check-expect (doubled? 2) true)", "(define (other n) (doubled? n))", "(@htdf doubled?)"],
)
def test_a_predicate_that_is_part_of_the_solution_is_not_borrowed(tmp_path, use):
    with pytest.raises(SpecError, match="would be the student's"):
        codes_of(tmp_path, BORROWING, SELF_CHECKED + use)


def test_what_the_solution_shares_with_a_predicate_stays_the_students(tmp_path):
    [code] = codes_of(tmp_path, BORROWING, SELF_CHECKED + "(define by-3? (multiple-of 3))")
    assert code.needs == ("multiple-of",) and "remainder" not in str(code.helpers)


@pytest.mark.parametrize("task", ["(check-expect ((multiple-of 2) 2) true)", "is_doubled(2)"])
def test_a_borrowed_predicate_cannot_be_a_task_too(tmp_path, task):
    spec = spec_of({"task": task, "one": BORROWING}, "reference: ref\n")
    write(tmp_path, {"lab.yaml": spec, "ref/lab.rkt": SELF_CHECKED})
    with pytest.raises(SpecError, match="students must write"):
        load_spec(tmp_path / "lab.yaml")


def test_the_reference_says_which_names_are_the_students(tmp_path):
    example = "(check-expect (let ([n 1]) (count (range n))) 1)"
    [code] = codes_of(tmp_path, example, "#lang racket\n(define (count l) 1)\n(define n 2)")
    assert (code.needs, code.prefers) == (("count",), ())


def test_code_that_may_be_all_built_in_needs_one_name_of_the_students(tmp_path):
    [code] = codes_of(tmp_path, "(check-expect (let ([n 5]) (remainder n 2)) 1)")
    assert (code.needs, code.prefers, code.needs_one) == ((), ("remainder",), True)


@pytest.mark.parametrize(
    ("example", "words"),
    [
        ("(check-satisfied (twice 1) valid?)", "`valid?` would be the student's"),
        ("(check-expect (twice (lambda (x) y)) 1)", "`y` has no value"),
        ("(define n (twice 1)) (set! n 2) (twice n)", "its next value with `define`"),
        ('(check-range (twice 1) "a" 2)', "the ends of a range are numbers"),
    ],
)
def test_a_mistake_in_code_is_a_spec_error(tmp_path, example, words):
    with pytest.raises(SpecError) as caught:
        codes_of(tmp_path, example, "(define (twice n) n)\n(define (valid? n) true)")
    assert words in str(caught.value)


def test_two_images_show_where_they_differ():
    def image(digest, *runs):
        data = b"".join(count.to_bytes(2, "big") + colour for count, colour in runs)
        return Special("image", (2, 2, "", "", digest, 1, base64.b64encode(data).decode()))

    red, blue = b"\xff\xff\0\0", b"\xff\0\0\xff"
    right, given = image("a", (9, red)), image("b", (5, red), (1, blue), (60000, red))
    kind, equality = kind_of(given), Equality(Equals(None))
    assert not equality.same(right, given)
    assert "between (2, 1) and (2, 1)" in kind.remark(right, given, equality)
    pictures = kind.exhibits(right, given, equality, str)
    assert [picture.label for picture in pictures] == ["expected", "actual", "difference"]
    assert kind_of(Special("image", (10**6, 10**6, "", "", "a", 1, ""))) is None
