"""The shapes of the forms that courses teach: definitions, checks, tags and templates."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.languages.racket.analysis.forms import SourceForm

NAMES = frozenset(Path(__file__).with_name("names.txt").read_text(encoding="utf-8").split())
"""What the teaching languages provide, and the commonest of `#lang racket`."""
LAMBDAS = ("lambda", "λ")
STRUCTS = ("define-struct", "struct")
GROUPS = ("module+", "test-case", "test-suite")

_RACKUNIT = ("equal?", "eqv?", "eq?", "=", "true", "false", "exn", "pred", "not-equal?")
_BLANK = re.compile(r"\.{2,6}")


class DefineForm(NamedTuple):
    """`parameters` is None unless it defines a function."""

    name: str
    parameters: Sequence[SourceForm] | None
    body: Sequence[SourceForm]


def as_definition(form: SourceForm) -> DefineForm:
    """Its name is empty if the form is no definition."""
    if form.head not in ("define", "define/contract") or not form.rest:
        return DefineForm("", None, ())
    target, *body = form.rest
    while target.items and target.items[0].items:  # As in `(define ((f a) b) ...)`.
        target = replace(target, items=target.items[0].items + target.rest)
    if target.items:
        return DefineForm(target.head, target.rest, body)
    if len(body) == 1 and body[0].head in LAMBDAS and body[0].rest:
        return DefineForm(target.name, body[0].rest[0].items or (), body)
    return DefineForm(target.name, None, body)


def parameter_names(parameters: Iterable[SourceForm]) -> list[str]:
    names = (each.name or each.head for each in parameters)
    return [name for name in names if name not in ("", ".")]


def check_kind(form: SourceForm) -> str:
    """`expect` for a `check-expect`, and so on. It is empty for a form that is no check."""
    kind = form.head.removeprefix("check-")
    return kind if kind != form.head and (form.head in NAMES or kind in _RACKUNIT) else ""


def is_tag(form: SourceForm) -> bool:
    """Such as `(@signature Number -> Number)`, of spd/tags. Nothing in it is code."""
    return form.head.startswith("@")


def statements(forms: Iterable[SourceForm]) -> list[SourceForm]:
    """Top-level forms, with those of submodules and test cases among them."""
    found = []
    for form in forms:
        found += statements(form.rest[1:]) if form.head in GROUPS else [form]
    return found


def symbols_in(forms: Iterable[SourceForm]) -> list[str]:
    return [part.name for form in forms for part in form.walk() if part.name]


def has_blanks(body: Sequence[SourceForm], *, has_patterns: bool) -> bool:
    """Whether there are a template's dots. In a language that `has_patterns`, dots that follow
    something else in a list may mean "and more"."""
    if has_patterns:
        names = [form.name for form in body]
        names += (part.head for form in body for part in form.walk())
    else:
        names = symbols_in(body)
    return any(map(_BLANK.fullmatch, names))
