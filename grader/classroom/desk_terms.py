"""Totals, excusals and extensions from the desk, and where the adjustments overrule the desk."""

from collections.abc import Iterator
from datetime import timedelta

from grader.classroom.adjustments import TOTAL, Override, Terms
from grader.marks.applying import judgements_of
from grader.marks.edits import Excusal, Extension, TotalSet
from grader.marks.ledger import Ledger
from grader.model.results import Flag
from grader.reports.text import points


def desk_terms(student: str, ledger: Ledger) -> Terms:
    terms = Terms()
    for excusal in ledger.values(student, Excusal):
        terms.excused = excusal.change.reason
    for whole in ledger.values(student, TotalSet):
        terms.overrides = {TOTAL: Override(whole.change.score, whole.change.reason)}
    for extension in ledger.values(student, Extension):
        terms.extension = timedelta(hours=extension.change.hours)
        terms.comments = [extension.change.reason] if extension.change.reason else []
    return terms


def disagreements(student: str, ledger: Ledger) -> Iterator[Flag]:
    totals = [(each.edit.by, each.change.score) for each in ledger.values(student, TotalSet)]
    hours = [(each.edit.by, each.change.hours) for each in ledger.values(student, Extension)]
    for what, given in {"the total": totals, "the extension's hours": hours}.items():
        if len({number for _, number in given}) > 1:
            sides = "; ".join(f"{marker}: {points(number)}" for marker, number in given)
            yield Flag("disagreement", f"Markers disagree on {what}. {sides}.")


def overruled(student: str, ledger: Ledger, desk: Terms, written: Terms) -> Iterator[Flag]:
    """`written` is what the adjustments say of this student."""
    judged = judgements_of(student, ledger).keys()
    for id in written.overrides:
        if id in judged or (id == TOTAL and (judged or desk.overrides)):
            what = id or "the total"
            yield Flag("adjustment", f"A `mark` row for {what} wins over the desk's marks.")
        elif desk.overrides and TOTAL not in written.overrides:
            yield Flag(
                "adjustment", f"The desk's total takes no account of the `mark` row for {id}."
            )
    if desk.extension and written.extension not in (None, desk.extension):
        yield Flag("adjustment", "An `extension` row wins over the desk's extension.")
