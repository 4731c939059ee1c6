"""Racket: the five teaching languages of How to Design Programs, and `#lang racket`."""

import re
from typing import TYPE_CHECKING

from grader.languages.base import Built, Language, Notation, Tools
from grader.model.cases import Steps
from grader.model.interface import Interface
from grader.model.observations import Crashed, Event, OutOfMemory
from grader.model.spec import Files
from grader.model.values import Value
from grader.sandbox.base import Runtime
from grader.storage.text import decode_text

if TYPE_CHECKING:
    from grader.languages.analysis import Analyser, Run
    from grader.languages.hints import Hints
    from grader.languages.suites import Suites
    from grader.languages.tracing import Tracing
    from grader.model.results import Note

BINARY_FORMAT = re.compile(rb'(#reader\(lib"read.ss""wxme"\))?WXME\d{4}')
"""How a file opens that DrRacket saved with an image or a comment box in it."""
_SAMPLE = """\
#lang htdp/bsl

;; (count-above items limit) produces how many of items are greater than limit.
;; count-above: (listof Int) Int -> Nat
(define (count-above items limit)
  (cond [(empty? items) 0]
        [(> (first items) limit) (+ 1 (count-above (rest items) limit))]
        [else (count-above (rest items) limit)]))
"""


class Racket(Language):
    """Its modules are imported when they are needed, so that Python's users do not pay for them."""

    name = "racket"
    title = "Racket"
    suffix = ".rkt"
    comment = ";;"
    defines = r"\(define\s+\(?\s*"

    def runtime(self, packages: tuple[str, ...]) -> Runtime:
        from grader.languages.racket import toolchain

        return toolchain.runtime()

    def clean(self, source: bytes) -> bytes:
        return source if BINARY_FORMAT.match(source) else decode_text(source).encode()

    def build(self, files: Files, file: str, interface: Interface, tools: Tools) -> Built:
        return Built(files, reloads=True)

    def explain(self, crash: Crashed) -> Event:
        return OutOfMemory(crash.trace) if "out of memory" in crash.errors[-200:] else crash

    def notation(self, interface: Interface, file: str, source: bytes) -> Notation:
        from grader.languages.racket.notation import RacketNotation

        return RacketNotation(interface, file, source.decode(errors="replace"))

    def lower(self, value: Value) -> Value:
        from grader.languages.racket import translation

        return translation.lower(value)

    def adapt(self, steps: Steps, interface: Interface) -> Steps:
        from grader.languages.racket import translation

        return translation.translate(steps, interface)

    def starter(self, interface: Interface) -> str:
        from grader.languages.racket import starter

        return starter.write(interface)

    def advice(self, files: Files, file: str, run: "Run") -> "list[Note]":
        from grader.languages.racket import hints

        return hints.advice(files, file, run)

    def hints(self) -> "Hints":
        from grader.languages.racket import hints

        return hints

    def tracing(self) -> "Tracing":
        from grader.languages.racket import tracing

        return tracing

    def suites(self) -> "Suites":
        from grader.languages.racket.suites import SUITES

        return SUITES

    def analyser(self) -> "Analyser":
        from grader.languages.racket import analysis

        return analysis

    def declared_interface(self, source: bytes) -> Interface:
        from grader.languages.racket.signatures import read

        return read(source)

    def sample(self) -> dict[str, str]:
        return {"right": _SAMPLE, "wrong": _SAMPLE.replace("(> ", "(>= ")}


LANGUAGE = Racket()
