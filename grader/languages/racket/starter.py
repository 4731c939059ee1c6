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
# Beginning Student keeps the first for itself even as parameters, and the rest as functions.
_KEYWORDS = "and cond define else empty false if lambda or quote require true"
_BUILT_IN = """
abs acos add1 angle append asin assoc atan boolean? car cdr ceiling char? complex? conjugate cons
cons? cos cosh denominator e eighth empty? eq? equal? error even? exact? exit exp explode expt
false? fifth first floor format fourth gcd identity image? implode inexact? integer-sqrt integer?
lcm length list list-ref list? log magnitude make-list make-string max member member? min modulo
negative? not null null? number? numerator odd? pi positive? quotient random range rational? real?
remainder remove remove-all replicate rest reverse round second seventh sgn sin sinh sixth sqr sqrt
string string-append string-length string? sub1 substring symbol? tan third zero?
"""


def write(interface: Interface) -> str:
    keywords = _KEYWORDS.split()
    taken = {*keywords, *_BUILT_IN.split()}
    names = {name: spellings(name)[0] for name in interface.functions}
    names |= {n: spellings(n)[1] for n in names if names[n] in taken and n.startswith("is_")}
    header = _HEADER.format(level="beginner")
    if not all(function.parameters for function in interface.functions.values()):
        header = _HEADER.format(level="advanced")  # No lower level has functions of nothing.
    if is_plain := not taken.isdisjoint(names.values()):
        header = "#lang racket\n\n"  # No teaching language lets a built-in be defined again.
    blocks = [
        f"{_doc(record)}(define-struct {structure(name)} ({' '.join(_parameters(record))}))"
        for name, record in interface.records.items()
        if is_plain or name != "Posn"
    ]
    body = '(error "not implemented")' if is_plain else "..."
    for name, function in interface.functions.items():
        parameters = [f"the-{each}" if each in keywords else each for each in _parameters(function)]
        blocks.append(
            f"{_doc(function)}(define ({' '.join([names[name], *parameters])})\n  {body})"
        )
    return header + "\n\n".join(blocks) + "\n"


def _parameters(signature: Signature) -> list[str]:
    return [spellings(parameter.name)[0] for parameter in signature.parameters]


def _doc(signature: Signature) -> str:
    """The instructor's own words. The purpose, contract and examples are the student's to write."""
    return "".join(f";; {line}".rstrip() + "\n" for line in signature.doc.splitlines())
