"""Whether a program kept to a dialogue.

A worker knows what to type, and nothing of what should appear. It hands over a line only when the
program reads, and first puts `READ_MARK` in the output. So the output falls into turns, and each
text must be in its own turn. A program that prints the mark itself gains nothing that it could not
have had by reading at that point.
"""

from typing import Literal, NamedTuple

from grader.judge.patterns import end_of
from grader.model.cases import READ_MARK, Dialogue, TextPattern
from grader.model.observations import Observation, Returned


class Departure(NamedTuple):
    """How the program left the dialogue, once it had read `turn` lines."""

    how: Literal["text_missing", "accident", "did_not_read"]
    turn: int
    pattern: TextPattern | None = None


def turns_of(dialogue: Dialogue, printed: str) -> list[str]:
    """What was printed between reads. If the program waited, there is one more than it has."""
    reads = len(dialogue.turns) if dialogue.waits else len(dialogue.turns) - 1
    return printed.split(READ_MARK, reads)


def has_ended_well(dialogue: Dialogue, observation: Observation) -> bool:
    """What a program does as it is being stopped does not count."""
    has_waited = len(turns_of(dialogue, observation.printed)) > len(dialogue.turns)
    return has_waited or isinstance(observation.event, Returned)


def departure(dialogue: Dialogue, observation: Observation) -> Departure | None:
    """The first, if there is any. Raises PatternTooSlow."""
    printed = turns_of(dialogue, observation.printed)
    last = len(printed) - 1
    for turn, (patterns, text) in enumerate(zip(dialogue.turns, printed, strict=False)):
        if turn == last and not has_ended_well(dialogue, observation):
            return Departure("accident", turn)
        if missing := _first_missing(patterns, text):
            return Departure("text_missing", turn, missing)
    if last < len(dialogue.turns) - 1 or (dialogue.waits and last < len(dialogue.turns)):
        return Departure("did_not_read", last)
    return None


def _first_missing(patterns: tuple[TextPattern, ...], text: str) -> TextPattern | None:
    for pattern in patterns:
        end = end_of(pattern, text)
        if end is None:
            return pattern
        text = text[end:]
    return None
