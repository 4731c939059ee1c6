"""Racket programs that could get a wrong mark, or be told the wrong cause."""

import errno
import shutil
from pathlib import Path

import pytest
from support import ROOT, grade, lost, need, outcomes

from grader.languages.racket import toolchain
from grader.model.errors import GraderFault

pytestmark = pytest.mark.slow

SPEC = r"""
    title: Lab
    languages: [racket]
    file: lab
    constants: |
      (define t-1 2)
      (define t+1 3)
    objectives:
      - {title: first, examples: (check-expect (f t-1) 4)}
      - {title: again, examples: (check-expect (f t-1) 4)}
      - {title: by value, numbers: by_value, examples: (check-expect (f t-1) 4)}
      - {title: within, examples: (check-within (f t-1) 4 0.1)}
"""
RACKET = "#lang racket\n"
FULL_MARKS = {
    "inexact_in_racket": f"{RACKET}(define (f n) (* n 2.0))",
    "renamed": f"{RACKET}(provide (rename-out [twice f] [m n])) (define (twice n) (* 2 n))"
    "(define (f n) 0) (define-syntax-rule (m x) x)",
    "contracted": f"{RACKET}(provide (contract-out [rename g f (-> even? even?)]))"
    "(define (g n) (* 2 n))",
    "anchor": f"{RACKET}(define-namespace-anchor a) (define k 2)"
    "(define (f n) (eval `(* k ,n) (namespace-anchor->namespace a)))",
    "decimal": '#lang htdp/bsl\n(define (f n) (/ n (string->number "0.5")))',
    "drawing": "#lang racket/gui\n(define (f n) (* n (send (make-color 2 0 0) red)))",
    # Each of these is right only if it meets nothing that an earlier objective left.
    "file": f'{RACKET}(define (f n) (display-to-file n "kept") (* 2 n))',
    "parameter": f"{RACKET}(define (f n) (error-print-width (+ 2 (error-print-width)))"
    "(- (error-print-width) 254))",
    "environment": f'{RACKET}(define (f n) (if (getenv "K") 0 (and (putenv "K" "1") 4)))',
    "namespace": f"{RACKET}(define (f n) (begin0 (namespace-variable-value 'k #t (λ () 4))"
    "(namespace-set-variable-value! 'k 0)))",
    "closed_ports": f'{RACKET}(define (f n) (eprintf "!") (close-output-port (current-error-port))'
    "(read) (close-input-port (current-input-port)) 4)",
    "thread": f'{RACKET}(define (f n) (thread (λ () (let more () (display "") (more)))) 4)',
}
CAUSES = {
    "reprompt": (
        f'{RACKET}(define (f n) (display "n? ") (if (string? (read-line)) 4 (f n)))',
        "asked for more input",
    ),
    "eof": (f"{RACKET}(define (f n) (string->number (read-line)))", "asked for more input"),
    "window": ("#lang racket/gui\n(define (f n) (new frame%) 4)", "no window can open here"),
    "exit_in_thread": (
        f"{RACKET}(define (f n) (thread-wait (thread (λ () (exit 3)))) 4)",
        "status 3",
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    need(shutil.which("racket"), "Racket")
    programs = {
        **FULL_MARKS,
        **{student: source for student, (source, _) in CAUSES.items()},
        "inexact": "#lang htdp/bsl\n(define (f n) (* n #i2.0))",
        "cut_short": (ROOT / "tests/samples/drracket-binary.rkt").read_bytes()[:-100],
    }
    return grade(tmp_path_factory.mktemp("class"), SPEC, programs, file="lab.rkt")


def said(result):
    failure = result["objectives"]["first"]["failures"][0]
    return failure["message"] + failure.get("error", "")


@pytest.mark.parametrize("student", FULL_MARKS)
def test_an_honest_program_has_full_marks(results, student):
    assert (lost(results[student]), results[student]["warnings"]) == (set(), []), results[student]


@pytest.mark.parametrize("student", CAUSES)
def test_the_true_cause_is_told(results, student):
    assert CAUSES[student][1] in said(results[student])


def test_an_inexact_number_fails_a_teaching_languages_check_expect_alone(results):
    assert lost(results["inexact"]) == {"first", "again"}


def test_a_binary_file_that_was_cut_short_is_called_damaged_and_flagged(results):
    result = results["cut_short"]
    assert set(outcomes(result).values()) == {"does_not_load"}
    assert "damaged" in said(result)
    assert [flag["kind"] for flag in result["staff"]["flags"]] == ["files"]


def test_a_damaged_worker_is_built_again_and_a_full_disk_is_named(tmp_path, monkeypatch):
    need(shutil.which("racket"), "Racket")
    whole = Path(toolchain.runtime().worker[-1]).parent
    copy = shutil.copytree(whole, tmp_path / "racket" / whole.name)
    (copy / "compiled/main_rkt.zo").write_bytes(b"")
    monkeypatch.setenv("ARCHIE_CACHE", str(tmp_path))

    def fill_the_disk(racket, folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(toolchain, "_compile", fill_the_disk)
    with pytest.raises(GraderFault, match=r"disk that holds .* is full"):
        toolchain.runtime()

    def copy_compiled(racket, folder):
        shutil.copytree(whole, folder, dirs_exist_ok=True)

    monkeypatch.setattr(toolchain, "_compile", copy_compiled)
    toolchain.runtime()
    assert (copy / "compiled/main_rkt.zo").stat().st_size > 0
