"""A Beginning Student file that declares an interface and does nothing yet."""

from grader.languages.racket.translation import spellings, structure
from grader.model.interface import Interface, Signature

# DrRacket opens a file with these lines in the right language, and hides them.
_HEADER = """\
;; The first three lines of this file were inserted by DrRacket. They record metadata
;; about the language level of this file in a form that our tools can easily process.
#reader(lib "htdp-{level}-reader.ss" "lang")((modname starter) (read-case-sensitive #t) \
(teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #f)))
"""
# Beginning Student keeps these for itself, even as the names of parameters.
_KEYWORDS = {"and", "cond", "define", "else", "empty", "false", "if", "or", "require", "true"}


def write(interface: Interface) -> str:
    blocks = [
        f"{_doc(record)}(define-struct {structure(name)} ({' '.join(_parameters(record))}))"
        for name, record in interface.records.items()
        if name != "Posn"
    ]
    for name, function in interface.functions.items():
        parameters = [
            f"the-{each}" if each in _KEYWORDS else each for each in _parameters(function)
        ]
        header = " ".join([spellings(name)[0], *parameters])
        blocks.append(f"{_doc(function)}(define ({header})\n  ...)")
    # Only Advanced Student has functions of no arguments.
    simple = all(function.parameters for function in interface.functions.values())
    return _HEADER.format(level="beginner" if simple else "advanced") + "\n\n".join(blocks) + "\n"


def _parameters(signature: Signature) -> list[str]:
    return [spellings(parameter.name)[0] for parameter in signature.parameters]


def _doc(signature: Signature) -> str:
    """The instructor's own words. The purpose, contract and examples are the student's to write."""
    return "".join(f";; {line}".rstrip() + "\n" for line in signature.doc.splitlines())
