"""What is Racket's own. test_conformance.py has what every language shares."""

import os
import re
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, archie, grade, lost, need, outcomes, write

from grader import languages, sandbox
from grader.languages.racket import starter, toolchain
from grader.model.cases import Call, Constant, RunProgram, Step
from grader.model.errors import GraderFault
from grader.model.interface import ANY, Interface, Parameter, Signature
from grader.model.observations import Observation, Returned
from grader.model.spec import Limits
from grader.model.values import Char, Inexact, List, Record, Symbol, from_number
from grader.run.program import Program
from grader.run.runner import Runner

pytestmark = pytest.mark.slow

RACKET = languages.get("racket")
LEVELS = {
    "bsl": "beginner",
    "bsl+": "beginner-abbr",
    "isl": "intermediate",
    "isl+": "intermediate-lambda",
    "asl": "advanced",
}
BSL = "#lang htdp/bsl\n"


@pytest.fixture(scope="module", autouse=True)
def installed():
    need(shutil.which("racket"), "Racket")


def saved(level, teachpacks="", words="#f"):
    """The lines that DrRacket puts at the top of a file."""
    return (
        ";; The first three lines of this file were inserted by DrRacket. They record metadata\n"
        ";; about the language level of this file in a form that our tools can easily process.\n"
        f'#reader(lib "htdp-{level}-reader.ss" "lang")((modname lab) (read-case-sensitive #t) '
        f"(teachpacks ({teachpacks})) (htdp-settings #(#t constructor repeating-decimal #f #t none "
        f"#f ({teachpacks}) {words})))\n"
    )


SPEC = """
    title: Lab
    languages: [racket]
    file: lab
    limits: {seconds: 0.5}
    objectives:
      - title: twice
        examples: |
          (check-expect (twice 2) 4)
          (check-expect (twice 0.1) 1/5)
      - title: half
        examples: (check-expect (half 1) 0.5)
"""
TWICE, HALF = "(define (twice n) (* 2 n))\n", "(define (half n) (/ n 2))\n"
RIGHT = TWICE + HALF
WORLD = """
    (define (draw w) (circle (+ w 1) "solid" "red"))
    (define (twice n) (if (key=? "left" "left") (* n (image-width (draw 0))) 0))
    (big-bang 0 [on-tick add1] [to-draw draw])
"""
PACKS = '(lib "image.rkt" "teachpack" "2htdp") (lib "universe.rkt" "teachpack" "2htdp")'
FULL_MARKS = {
    **{f"lang_{name}": f"#lang htdp/{name}\n{RIGHT}" for name in LEVELS},
    **{f"saved_{name}": saved(level) + RIGHT for name, level in LEVELS.items()},
    "racket": f"#lang racket\n{RIGHT}(module+ test (nonsense))\n(module+ main (exit 1))",
    "base": f"#lang racket/base\n{RIGHT}",
    "gui": f"#lang racket/gui\n{RIGHT}",
    "contracts": "#lang racket\n(define/contract (twice n) (-> number? number?) (* 2 n))\n"
    "(define (half n #:by [by 2]) (match n [(? number?) (/ n by)]))\n(half 1 #:by 3)",
    "pasted": f"(define (map n) n)\n{RIGHT}",
    "pasted_lambda": f"{TWICE}(define (half n) ((lambda (m) (* m 0.5)) n))",
    "windows": (saved("beginner") + RIGHT).replace("\n", "\r\n").encode("utf-16"),
    "bom": b"\xef\xbb\xbf" + (BSL + RIGHT).encode(),
    "own_checks": f"{BSL}{RIGHT}(check-expect (twice 1) 3) (check-expect (later 1) (half))",
    "teachpacks": saved("beginner", PACKS) + WORLD + HALF,
    "required_world": f"{BSL}(require 2htdp/image) (require 2htdp/universe){WORLD}{HALF}",
    "long_loop": f"{BSL}{TWICE}(define (half n) (ping 2500000 n))"
    "(define (ping k n) (cond [(zero? k) (/ n 2)] [else (pong k n)]))"
    "(define (pong k n) (ping (sub1 k) n))",
    "deep": f"{BSL}{TWICE}(define (half n) (/ n (/ (sum 500000) 250000)))"
    "(define (sum k) (if (zero? k) 0 (+ 1 (sum (- k 1)))))",
    "callbacks": f"#lang racket\n{TWICE}(define (yes? x) #t)"
    "(define (half n) (for-each (λ (x) (if (yes? x) 1 2)) (make-list 2200000 0)) (/ n 2))",
    "other_file": {
        "lab.rkt": f'{BSL}(require "mine.rkt")\n(define (half n) (/ n (two 0)))',
        "mine.rkt": f"#lang racket/base\n(provide twice two)\n{TWICE}(define calls 0)"
        "(define (two _) (set! calls (+ calls 2)) calls)(two 0)(set! calls 0)",
    },
}
# Each of these keeps its marks, with one warning of these words about its second line.
WARNED = {
    "top_error": ('(error "oops")', "oops"),
    "top_unbound": ("(later 1)", "later: this function is not defined"),
    "top_constant": ("(define c (/ 1 0))", "/: division by zero"),
    "too_early": ("(twice 1)", "twice is used here before its definition"),
    "top_loop": ("(define (spin n) (spin n)) (spin 1)", "still running"),
    "top_exit": ("(exit)", "exited"),
    "unused_helper": ("(define (helper n) (cond [n]))", "cond: expected a clause"),
    "no_library": ("(require no/such)", "collection not found"),
    "window": ("(require htdp/draw)", "no window can open here"),
}
# Each of these loses `half` alone, in this way, at its third line.
HALVES = {
    "unbound": ("(/ m 2)", "raised", "m: this variable is not defined"),
    "arity": ("(twice n n)", "raised", "twice: expects only 1 argument, but found 2"),
    "template": ("(... n ...)", "not_started", "expected a finished expression"),
    "wording": ("(first (make-posn n 2))", "raised", "non-empty list; given: (make-posn 1 2)"),
    "no_clause": ("(cond [(= n 0) 0])", "raised", "all question results were false"),
    "recursion": ("(+ 1 (half n))", "raised", "kept calling itself"),
    "slow_recursion": ("(+ (length (make-list 300 n)) (half n))", "timed_out", "calling itself"),
    "loop": ("(half n)", "timed_out", "still running"),
}
UNLOADABLE = {
    "unclosed": (f"{BSL}{TWICE}(define (half n) (/ n 2)", 3, "expected a `)`"),
    "defined_twice": (f"{BSL}{RIGHT}{TWICE}", 4, "defined previously"),
    "no_language": (f"#lang nonsense\n{RIGHT}", None, "nonsense"),
}
VALUE = "(list (make-posn 1/3 0.25) 'a #\\b true (sqrt 2) empty)"
SHOWN = {
    "cons": (
        BSL,
        "(cons (make-posn 1/3 0.25) (cons 'a (cons #\\b (cons #true "
        "(cons #i1.4142135623730951 (cons '() '()))))))",
    ),
    "words": (
        saved("beginner-abbr", words="#t"),
        "(list (make-posn 1/3 0.25) 'a #\\b true #i1.4142135623730951 empty)",
    ),
    "plain": (
        "#lang racket\n(define-struct posn (x y))",
        "(list (make-posn 1/3 0.25) 'a #\\b #t 1.4142135623730951 '())",
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    programs = {
        **FULL_MARKS,
        **{id: f"{BSL}{form}\n{RIGHT}" for id, (form, _) in WARNED.items()},
        **{id: f"{BSL}{TWICE}(define (half n) {body})" for id, (body, *_) in HALVES.items()},
        **{id: source for id, (source, *_) in UNLOADABLE.items()},
        **{id: f"{head}{TWICE}(define (half n) {VALUE})" for id, (head, _) in SHOWN.items()},
        "binary": (ROOT / "tests/samples/drracket-binary.rkt").read_bytes(),
        **{
            f"given a structure: {name}": f"{BSL}(define-struct pet (age))\n"
            f"(define-struct cat (fur))\n{TWICE}(define (half n) ({name} (make-pet n)))"
            for name in ("first", "cat-fur")
        },
        "misspelt": f"{BSL}{TWICE}(define (haf n) (/ n 2))",
    }
    return grade(tmp_path_factory.mktemp("class"), SPEC, programs, file="lab.rkt")


def failure(result, objective="half"):
    return result["objectives"][objective]["failures"][0]


@pytest.mark.parametrize("student", FULL_MARKS)
def test_a_right_program_has_full_marks_however_it_was_saved(results, student):
    assert (lost(results[student]), results[student]["warnings"]) == (set(), []), results[student]


@pytest.mark.parametrize("student", WARNED)
def test_a_bad_form_that_nothing_needs_is_only_a_warning(results, student):
    [warning] = results[student]["warnings"]
    assert not lost(results[student])
    assert WARNED[student][1] in warning["message"] + warning.get("error", "")
    assert warning["source"]["line"] == 2


@pytest.mark.parametrize("student", HALVES)
def test_a_bad_function_loses_only_what_calls_it(results, student):
    _, outcome, words = HALVES[student]
    found = failure(results[student])
    assert outcomes(results[student]) == {"twice": "met", "half": outcome}
    assert words in found["message"] + found["error"]
    assert found["source"]["line"] == 3


@pytest.mark.parametrize("name", ["first", "cat-fur"])
def test_an_error_about_a_structure_is_placed_at_the_call_and_not_at_its_definition(results, name):
    assert failure(results[f"given a structure: {name}"])["source"]["line"] == 5


@pytest.mark.parametrize("student", UNLOADABLE)
def test_a_file_that_cannot_be_read_as_a_whole_is_lost_whole(results, student):
    _, line, words = UNLOADABLE[student]
    found = failure(results[student])
    assert set(outcomes(results[student]).values()) == {"does_not_load"}
    assert words in found["error"]
    assert line is None or found["source"]["line"] == line


@pytest.mark.parametrize("student", SHOWN)
def test_values_are_shown_in_the_levels_own_notation(results, student):
    found = failure(results[student])
    assert (found["call"], found["actual"]) == ("(half 1)", SHOWN[student][1])


def test_a_file_with_images_and_a_comment_box_runs_and_shows_its_lines(results):
    assert lost(results["binary"]) == {"half"}
    found = failure(results["binary"])
    assert found["error"] == "/: division by zero"
    assert found["source"]["text"] == "(define (half n) (/ n (- (image-width picture) 2)))"


def test_a_near_miss_is_named(results):
    assert "I did find haf" in failure(results["misspelt"])["message"]


def test_each_kind_of_step_and_what_earns_nothing(tmp_path):
    spec = """
        title: Lab
        languages: [racket]
        file: lab
        interface: |
          class TreasureChest:
              is_open: bool
              coins: int
          def shut(chest: TreasureChest) -> TreasureChest: ...
          def digits(n: int) -> set[int]: ...
          def tally(text: str) -> dict[str, int]: ...
          def is_even(n: int) -> bool: ...
          def is_odd(n: int) -> bool: ...
          def feet_to_yards(feet: float) -> float: ...
          def rounded(x: float) -> int: ...
          def refuse(n: int) -> int:
              raises(ValueError)
          def value(n: int) -> int:
              raises(ValueError)
          def pair(n: int) -> int:
              raises(ValueError)
        objectives:
          - title: structure
            examples: |
              c = shut(TreasureChest(True, 3)); c.is_open == False; c.coins == 3
          - title: any order
            examples: |
              digits(12) == {1, 2}
              tally("a") == {"z": 0, "a": 1}
              tally("a")["a"] == 1
          - {title: repeated, examples: "digits(11) == {1}"}
          - {title: other spellings, examples: ["is_even(2) == True", "feet_to_yards(6) == 2"]}
          - {title: built in, examples: "is_odd(1) == True"}
          - {title: inexact, examples: '(check-expect (rounded #i2.2) 2)'}
          - {title: refuses, examples: '(check-error (refuse 1) "refuse: no (make-posn 1 2)")'}
          - {title: template, examples: (check-error (refuse 2))}
          - {title: primitive arity, examples: (check-error (refuse 3))}
          - {title: no function, examples: (check-error (value 1))}
          - {title: own arity, examples: (check-error (pair 1))}
    """
    program = """
        #lang htdp/isl+
        (define-struct treasure-chest (open? coins))
        (define (shut c) (make-treasure-chest false (treasure-chest-coins c)))
        (define (digits n) (list (remainder n 10) (quotient n 10)))
        (define (tally text) (list (list text 1) (list "z" 0)))
        (define (is-even? n) (even? n))
        (define (feet->yards feet) (/ feet 3))
        (define (rounded x) (round x))
        (define (refuse n)
          (cond [(= n 1) (error 'refuse "no " (make-posn 1 2))] [(= n 2) ...] [else (sqr n n)]))
        (define value 3)
        (define (pair a b) (error "no"))
    """
    result = grade(tmp_path, spec, {"s": program}, file="lab.rkt")["s"]
    assert failure(result, "own_arity")["error"] == "pair: expects 2 arguments, but found only 1"
    assert outcomes(result) == {
        **dict.fromkeys(("structure", "any_order", "other_spellings", "refuses"), "met"),
        **dict.fromkeys(("repeated", "inexact"), "wrong_value"),
        **dict.fromkeys(("primitive_arity", "own_arity"), "raised"),
        **dict.fromkeys(("built_in", "no_function"), "missing"),
        "template": "not_started",
    }


@pytest.fixture(scope="module")
def runner():
    with Runner(sandbox.strongest()) as opened:
        yield opened


def events(runner, source, *cases, files=None, memory_mb=256):
    """How the last step of each case ends. Each case has a load of its own."""
    files = {"lab.rkt": source.encode(), **(files or {})}
    program = Program(RACKET, files, "lab.rkt", Interface())
    limits = Limits(seconds=20, memory_mb=memory_mb)
    return [runner.run_cases(program, [steps], limits)[0][-1].event for steps in cases]


def calling(name, *values):
    return (Step(Call(name, tuple(map(Constant, values))), observed=True),)


VALUES = st.recursive(
    st.booleans()
    | st.text()
    | st.text().map(Symbol)
    | st.characters(codec="utf-8").map(Char)
    | st.fractions().map(from_number)
    | st.just(from_number(-(7**6000)))
    | st.decimals(-100, 100, places=3).map(Fraction).map(from_number)
    | st.sampled_from(["0.1", "-0.0", "1e+300", "inf", "-inf", "nan"]).map(Inexact),
    lambda parts: (
        st.lists(parts).map(tuple).map(List)
        | st.builds(Record, st.sampled_from(["posn", "two-of"]), st.tuples(parts, parts))
    ),
)


@pytest.mark.parametrize("level", ["bsl", "asl"])
@settings(max_examples=10)
@given(values=st.lists(VALUES, min_size=8, max_size=12))
def test_a_value_survives_the_worker_and_being_pasted(runner, level, values):
    head = f"#lang htdp/{level}\n(define-struct two-of (one other))\n(define (echo x) x)\n"
    value = List(tuple(values))
    notation = RACKET.notation(Interface(), "lab.rkt", head.encode())
    [call] = notation.steps(calling("echo", value))
    source = f"{head}(define (pasted x) (list {call} {notation.value(value)}))"
    sent, pasted = events(runner, source, calling("echo", value), calling("pasted", 0))
    assert repr(sent).replace("e300", "e+300") == repr(Returned(value))
    assert pasted == Returned(List((sent.value, sent.value)))


def test_a_reload_reaches_the_programs_other_files(runner):
    counter = b"#lang racket/base (provide n bump) (define n 0) (define (bump) (set! n (+ n 1)))"
    source = '#lang racket/base (require "counter.rkt") (define (next) (bump) n)'
    twice = calling("next") * 2
    found = events(runner, source, twice, twice, files={"counter.rkt": counter})
    assert found == [Returned(2)] * 2


def test_an_argument_is_eq_to_a_literal_as_it_is_in_a_written_call(runner):
    source = f'{BSL}(define (same a b n) (and (eq? a b) (eq? a "red") (eq? n 1/2)))'
    assert events(runner, source, calling("same", "red", "red", 0.5)) == [Returned(True)]


def test_a_structure_that_cannot_be_made_costs_only_its_users(runner):
    source = """#lang racket
    (struct bad (x) #:property prop:procedure "no procedure")
    (struct good (x))
    (define (uses-bad) (bad? 1))
    (define (uses-good) (good-x (good 1)))"""
    lost, kept = events(runner, source, calling("uses_bad"), calling("uses_good"))
    assert (lost.cause, kept) == ("undefined", Returned(1))


def test_an_error_has_its_own_line_whichever_way_the_function_went(runner):
    source = """#lang racket
    (define (next n) (+ n 1))
    (define (f n bad) (+ (if (zero? n)
                             (- n)
                             (- n 1)) bad))
    (define (g n bad) (+ (* n 2) (next n) bad))"""
    cases = [calling(name, n, "bad") for name, n in (("f", 0), ("f", 1), ("g", 1))]
    assert [event.trace[-1].line for event in events(runner, source, *cases)] == [3, 3, 6]


def test_garbage_is_not_held_against_a_program(runner):
    source = "#lang racket\n(define (churn) (for/sum ([_ 40]) (length (range 600000))))"
    assert events(runner, source, calling("churn"), memory_mb=100) == [Returned(24_000_000)]


def test_a_starter_loads_even_where_the_teaching_languages_have_its_name(runner):
    for name, language in (("is_even", "beginner"), ("reverse", "#lang racket")):
        function = Signature(name, (Parameter("empty", ANY),), ANY)
        source = starter.write(Interface({name: function}))
        [event] = events(runner, source, calling(name, 1))
        assert (language in source, event.cause) == (True, "unwritten")


def test_a_call_is_shown_by_the_students_name_and_not_by_a_built_in_that_they_use():
    source = f"{BSL}(define (is-empty? box) (empty? box))".encode()
    notation = RACKET.notation(Interface(), "lab.rkt", source)
    assert notation.steps((Step(Call("is_empty", (Constant(1),))),)) == ["(is-empty? 1)"]


def test_the_limits_level_grades_without_the_server(tmp_path):
    programs = {"right": BSL + RIGHT, "endless": f"{BSL}{TWICE}(define (half n) (+ 1 (half n)))"}
    options = {"file": "lab.rkt", "env": {"ARCHIE_SANDBOX": "limits"}}
    spec = SPEC.replace("{seconds: 0.5}", "{memory_mb: 48}")
    results = grade(tmp_path, spec, programs, "--no-sandbox", **options)
    assert (lost(results["right"]), outcomes(results["endless"])["half"]) == (set(), "raised")


def test_what_racket_cannot_express_is_a_spec_error(tmp_path):
    write(tmp_path, {"lab.yaml": SPEC.replace("(check-expect (half 1) 0.5)", "half(n=1) == 0.5")})
    said = archie("verify", "lab.yaml", cwd=tmp_path, status=2).stderr
    assert re.search(r"lab.yaml:11:\d+: .*where `n=` goes", said)


def test_a_missing_racket_is_our_fault_and_no_zero(tmp_path):
    write(tmp_path, {"lab.yaml": SPEC, "lab.rkt": BSL + RIGHT})
    absent = {"ARCHIE_RACKET": str(tmp_path / "nowhere")}
    done = archie("diagnose", "lab.yaml", "lab.rkt", cwd=tmp_path, env=absent, status=3)
    assert "download.racket-lang.org" in done.stdout + done.stderr


def test_the_newest_racket_in_the_usual_folders_is_found(tmp_path, monkeypatch):
    write(tmp_path, {f"Racket v{version}/bin/racket": "" for version in ("8.9", "8.12")})
    monkeypatch.setenv("PATH", os.devnull)
    monkeypatch.setattr(toolchain, "_USUAL_PLACES", (f"{tmp_path}/Racket*/bin/racket",))
    assert "v8.12" in toolchain.find()
    shutil.rmtree(tmp_path)
    with pytest.raises(GraderFault, match="not installed"):
        toolchain.find()


def test_two_first_runs_share_one_compiled_worker(tmp_path, monkeypatch):
    compiled = Path(RACKET.runtime(()).worker[-1]).parent
    both_have_begun = threading.Barrier(2, timeout=60)

    def finish_together(racket, folder):
        shutil.copytree(compiled, folder, dirs_exist_ok=True)
        both_have_begun.wait()

    monkeypatch.setattr(toolchain, "_compile", finish_together)
    monkeypatch.setenv("ARCHIE_CACHE", str(tmp_path))
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(RACKET.runtime, [(), ()])
    assert one == other
    assert len(list((tmp_path / "racket").iterdir())) == 1
    hello = b'{"do":"hello","marker":"@","memory_bytes":1000000}\n'
    done = subprocess.run(one.worker, input=hello, cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout == b'@["ready"]\n'


PROGRAMS = {
    "racket": """
        #lang racket
        (require racket/generator (prefix-in list: racket/list))
        (module helper racket/base (provide triple) (define (triple n) (* 3 n)))
        (require 'helper)
        (define-syntax-rule (swap! a b) (let ([kept a]) (set! a b) (set! b kept)))
        (struct shape (name) #:transparent)
        (struct disc shape (radius) #:mutable)
        (define counter% (class object% (super-new) (field [n 0]) (define/public (up) (add1 n))))
        (define-values (a b) (values 1 2.5))
        (swap! a b)
        (list a b (triple 2) (shape 'x) (disc 'y 1) (send (new counter%) up) (list:last '(1 2)))
        (define depth (make-parameter 0))
        (define (visit . parts) (parameterize ([depth 1]) (cons (depth) parts)))
        (values (visit 1 2) (let/cc k (dynamic-wind void (λ () (k 'out)) (λ () (display "!")))))
        (for/list ([x (in-generator (yield 1) (yield 2))] [c "ab"]) (match x [1 c] [_ `(,x)]))
        (sort '("b" "a") string<? #:key values)
        (define/contract (root x) (-> positive? real?) (sqrt x))
        (with-handlers ([exn:fail:contract? (λ (_) 'refused)]) (root -1))
        (letrec ([up (case-lambda [() (up 1)] [(n) (begin0 n (display n))])]) (list (up) up root))
        (define (early) (list (later 1) (cell? 1)))
        (with-handlers ([exn:fail:contract:variable? exn:fail:contract:variable-id]) (early))
        (define (later n [by 2]) (if (empty? n) (sqr by) (sqr n)))
        (with-handlers ([exn:fail:contract:variable? exn:fail:contract:variable-id]) (early))
        (struct cell (v) #:mutable #:guard (λ (v name) (later v))
          #:methods gen:custom-write [(define (write-proc c out mode) (write (cell-v c) out))])
        (define (refusal use) (with-handlers ([exn:fail? exn-message]) (use)))
        (define (peek c) (set-cell-v! c (add1 (cell-v c))) (match c [(cell v) v]))
        (list (early) (cell '()) (peek (impersonate-struct (cell 3) cell-v (λ (_ v) (- v))
                                                           set-cell-v! (λ (_ v) v))))
        (map refusal (list (λ () (peek 1)) (λ () (cell "a")) (λ () (disc 1)) (λ () (peek))))
        (define (halves n)
          (if (zero? n) (values 0 1) (let-values ([(a b) (halves 0)]) (values b a))))
        (define (both) (begin0 (halves 1) (halves 0)))
        (both)
        (define (marks) (continuation-mark-set->list (current-continuation-marks) 'k))
        (define (marked) (with-continuation-mark 'k 2 (marks)))
        (list (with-continuation-mark 'k 1 (marked)))
        (module+ main (define a (read)) (printf "~a ~a\\n" a b))
    """,
    "advanced": """
        #lang htdp/asl
        (require 2htdp/abstraction)
        (define-struct account (balance))
        (define mine (make-account 1/3))
        (set-account-balance! mine 0.25)
        mine
        (define n 0)
        (: bump (Number -> Number))
        (define (bump by) (begin (set! n (+ n by)) n))
        (list (bump 1) (bump (read)) (sqrt 2) "a" 'b #\\c false empty)
        (local [(define-struct box2 (item))] (box2-item (make-box2 (for/list ([i 3]) i))))
        (shared ([ring (cons 1 ring)]) (second ring))
        (match (make-posn 1 2) [(posn x y) (+ x y)])
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_prints_what_racket_itself_prints(runner, tmp_path, name):
    source = (write(tmp_path, {"lab.rkt": PROGRAMS[name]}) / "lab.rkt").read_bytes()
    real = subprocess.run(["racket", "lab.rkt"], cwd=tmp_path, input=b"7", capture_output=True)
    assert real.stdout.count(b"\n") > 4, real.stderr
    program = Program(RACKET, {"lab.rkt": source}, "lab.rkt", Interface())
    cases = [(Step(RunProgram(), stdin="7"),)] * 2
    found = [each for [each] in runner.run_cases(program, cases, Limits(seconds=20))]
    assert found == [Observation(Returned(), real.stdout.decode())] * 2
