"""The ways in which an objective can be unmet, and what each means for marks, gates and pages."""

from typing import Literal, TypeAlias

from msgspec import Struct

from grader.model import observations as said

Outcome: TypeAlias = Literal[
    "wrong_value", "wrong_output", "did_not_raise", "raised", "timed_out", "out_of_memory",
    "too_much_output", "crashed", "missing", "does_not_load", "blocked", "not_started",
    "gated", "broke_rule", "failed_test", "not_checked", "grader_fault",
]  # fmt: skip


class Meaning(Struct, frozen=True, kw_only=True):
    """What an outcome does.

    A `mark` that is `lost` is 0, or a share under `partial`, and closes any gate that it is.
    A `blank` one makes the total blank, and so too every objective that needs it. One that is
    `left_out` counts in neither the total nor the maximum, and leaves its gate open.

    `state` is how a page shows the objective. Failures that are `about_file` may be said once for
    all the objectives of that file.
    """

    mark: Literal["lost", "blank", "left_out"] = "lost"
    state: Literal["failed", "fault", "gated", "idle", "unchecked"] = "failed"
    about_file: bool = True


_USUAL = Meaning()
_MEANINGS: dict[Outcome, Meaning] = {
    "not_started": Meaning(state="idle"),
    "broke_rule": Meaning(about_file=False),
    "failed_test": Meaning(about_file=False),
    "gated": Meaning(state="gated", about_file=False),
    "not_checked": Meaning(mark="left_out", state="unchecked", about_file=False),
    "grader_fault": Meaning(mark="blank", state="fault"),
}
_OF_EVENT: dict[type, Outcome] = {
    said.Raised: "raised",
    said.Missing: "missing",
    said.CannotHold: "wrong_value",
    said.TimedOut: "timed_out",
    said.OutOfMemory: "out_of_memory",
    said.TooMuchOutput: "too_much_output",
    said.Blocked: "blocked",
    said.DoesNotLoad: "does_not_load",
}


def meaning(outcome: Outcome) -> Meaning:
    return _MEANINGS.get(outcome, _USUAL)


def outcome_of(accident: said.Event) -> Outcome:
    """Of a call that did not return."""
    if isinstance(accident, said.Raised) and accident.cause != "exit":
        if accident.outside:
            return "blocked"
        if accident.cause == "unwritten":
            return "not_started"
    return _OF_EVENT.get(type(accident), "crashed")


def outcome_of_load(accident: said.Event) -> Outcome:
    outcome = outcome_of(accident)
    return outcome if outcome in ("crashed", "timed_out") else "does_not_load"
