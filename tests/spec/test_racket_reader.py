"""Literals in check-expect notation, with Racket's own reader as the judge."""

import json
import shutil
import subprocess

import pytest
from support import need

from grader.model.values import Char, Inexact, as_number
from grader.spec import racket_literals
from grader.spec.racket_names import VariableNames

WRITTEN = r"""
    "\a\b\t\n\v\f\r\e\"\'\\" "\0\101\1012\x41\x412\xa" "\u3bb\u03BBa\U1F600\U0001F6000"
    "\uD83D\uDE00" "\q" "\400" "\uD83D" "\U110000" "\x" #\a #\( #\λ #\nul #\null #\backspace #\tab
    #\newline #\linefeed #\vtab #\page #\return #\space #\Space #\rubout #\101 #\u3bb #\U1F600 #\u
    #\nonsense #t #T #false #F 12 -3/6 +7 #x1F #X-ff #b101 #o17 #d12 #e1.25 #e1e3 #i1/4 #i3 #i-0.0
    #x#i10 #i1e400 +inf.0 -INF.0 #b2 #xg
"""
ATOMS = [*WRITTEN.split(), '"a\\\nb"']
READER = """
    (for ([atom (read-json)])
      (write-json
       (with-handlers ([exn:fail:read? (λ (_) "refused")])
         (match (read (open-input-string atom))
           [(? string? text) (list "string" text)]
           [(? char? character) (list "char" (string character))]
           [(? flonum? number) (list "inexact" (number->string number))]
           [(? number? number) (list "exact" (number->string number))]
           [other other])))
      (newline))
"""


def described(atom):
    try:
        value = racket_literals.literal(atom)
    except racket_literals.BadLiteral:
        return "refused"
    match value:
        case bool():
            return value
        case str():
            return ["string", value]
        case Char(text):
            return ["char", text]
        case Inexact(text):
            return ["inexact", {"inf": "+inf.0", "-inf": "-inf.0"}.get(text, text)]
    return ["exact", str(as_number(value))]


@pytest.mark.slow
def test_every_literal_is_read_as_racket_reads_it():
    need(shutil.which("racket"), "Racket")
    command = ["racket", "-l", "racket/base", "-l", "racket/match", "-l", "json", "-e", READER]
    done = subprocess.run(command, input=json.dumps(ATOMS).encode(), capture_output=True)
    theirs = dict(zip(ATOMS, map(json.loads, done.stdout.splitlines()), strict=True))
    assert {atom: described(atom) for atom in ATOMS} == theirs


def test_names_that_differ_only_in_punctuation_stay_apart():
    names = VariableNames()
    spellings = ["t-1", "t+1", "t*1", "t_1", "t-1-2", "tree?", "is-tree", "tree!", "tree"]
    defined = [names.defined(spelling) for spelling in spellings]
    assert len(set(defined)) == len(spellings)
    assert [names.used(spelling, set(defined)) for spelling in spellings] == defined


def test_a_name_may_be_used_in_the_other_notations_spelling_but_not_in_any_other():
    names = VariableNames()
    assert names.defined("my-list") == names.used("my_list", {"my_list"}) == "my_list"
    assert names.used("my+list", {"my_list"}) != "my_list"
