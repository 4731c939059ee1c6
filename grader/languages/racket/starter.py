"""A Beginning Student file that declares an interface and does nothing yet."""

from grader.languages.racket.translation import BUILT_IN, function_spellings, spellings, structure
from grader.model.interface import Interface, Signature

# DrRacket opens a file with these lines in the right language, and hides them.
_HEADER = """\
;; The first three lines of this file were inserted by DrRacket. They record metadata
;; about the language level of this file in a form that our tools can easily process.
#reader(lib "htdp-{level}-reader.ss" "lang")((modname starter) (read-case-sensitive #t) \
(teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #f)))
"""
# Beginning Student keeps these for itself even as parameters.
_KEYWORDS = "and cond define else empty false if lambda or quote require true"


def write(interface: Interface) -> str:
    names = {name: function_spellings(name)[0] for name in interface.functions}
    # No teaching language lets a built-in be defined again.
    is_teaching = {*_KEYWORDS.split(), *BUILT_IN.split()}.isdisjoint(names.values())
    structures = [
        f"{_doc(record)}(define-struct {structure(name)} ({' '.join(_parameters(record))}))"
        for name, record in interface.records.items()
        if not (is_teaching and name == "Posn")
    ]
    body = "..." if is_teaching else '(error "not implemented")'
    functions = [_function(names[name], each, body) for name, each in interface.functions.items()]
    header = _teaching_header(interface) if is_teaching else "#lang racket\n\n"
    return header + "\n\n".join([*structures, *functions]) + "\n"


def _teaching_header(interface: Interface) -> str:
    if all(function.parameters for function in interface.functions.values()):
        return _HEADER.format(level="beginner")
    return _HEADER.format(level="advanced")  # No lower level has functions of nothing.


def _function(name: str, signature: Signature, body: str) -> str:
    keywords = _KEYWORDS.split()
    parameters = [f"the-{each}" if each in keywords else each for each in _parameters(signature)]
    return f"{_doc(signature)}(define ({' '.join([name, *parameters])})\n  {body})"


def _parameters(signature: Signature) -> list[str]:
    return [spellings(parameter.name)[0] for parameter in signature.parameters]


def _doc(signature: Signature) -> str:
    """The instructor's own words. The purpose, contract and examples are the student's to write."""
    return "".join(f";; {line}".rstrip() + "\n" for line in signature.doc.splitlines())
