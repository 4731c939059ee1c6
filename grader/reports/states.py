"""How an objective stands, as every report shows it."""

from typing import Literal, TypeAlias

from grader.model.results import ObjectiveResult, Score

State: TypeAlias = Literal["failed", "fault", "gated", "idle", "by_hand", "unchecked", "met"]

# In the order in which objectives are listed. Each has a shape and a word, so none needs colour.
STATES: dict[State, tuple[str, str]] = {
    "failed": ("✗", "Not met"),
    "fault": ("!", "Not marked"),
    "gated": ("»", "Waiting"),
    "idle": ("○", "Not started"),
    "by_hand": ("…", "To be marked by hand"),
    "unchecked": ("?", "Not checked here"),
    "met": ("✓", "Met"),
}
UNMET_STATES: tuple[State, ...] = ("failed", "gated", "idle")
"""Those in which the student has something left to do."""
PARTLY_MET = ("◐", "Partly met")
"""What an objective that is unmet reads, if it has earned some of its points."""
LABELS = (*STATES.values(), PARTLY_MET)
_RANKS = {state: rank for rank, state in enumerate(STATES)}


def rank_of(state: State) -> int:
    return _RANKS[state]


def is_partly_met(state: State, score: Score | None) -> bool:
    return state in UNMET_STATES and bool(score)


def label_of(state: State, score: Score | None) -> tuple[str, str]:
    """A sign and a word."""
    return PARTLY_MET if is_partly_met(state, score) else STATES[state]


def style_of(state: State, score: Score | None) -> str:
    """Its classes on a page. The first is the state."""
    return f"{state} partly" if is_partly_met(state, score) else state


def state_of(objective: ObjectiveResult) -> State:
    if objective.met:
        return "met"
    if not objective.failures:
        return "by_hand" if objective.score is None else "failed"
    state = min((failure.meaning.state for failure in objective.failures), key=rank_of)
    if state == "failed" and objective.score is None:
        return "fault"
    return state
