"""What a bank fills in for examples of free text and of dialogues."""

from msgspec.structs import replace

from grader.judge.dialogue import turns_of
from grader.model.cases import (
    Dialogue,
    Expectation,
    HoldsPart,
    Prints,
    PrintsLoosely,
    PrintsPart,
    PrintsRoughly,
    TextPattern,
)
from grader.model.spec import Objective


def has_open_turns(dialogue: Dialogue) -> bool:
    return any(pattern.text is None for turn in dialogue.turns for pattern in turn)


def with_reference_turns(dialogue: Dialogue, printed: str) -> Dialogue | None:
    """Each `expect()` as what the reference printed in that turn, unless it never got there."""
    texts = turns_of(dialogue, printed)
    if len(texts) < len(dialogue.turns):
        return None if has_open_turns(dialogue) else dialogue
    turns = tuple(
        tuple(replace(each, text=text.strip()) if each.text is None else each for each in turn)
        for turn, text in zip(dialogue.turns, texts, strict=False)
    )
    return replace(dialogue, turns=turns)


def loosened(rule: Expectation, objective: Objective) -> Expectation:
    """An expectation of output, as the objective's `within` and `check` make it."""
    match rule:
        case PrintsRoughly():
            within = objective.within if rule.within is None else rule.within
            return replace(rule, within=within, is_checked=objective.check is not None)
        case Prints(text, ignore_case, ignore_trailing_space):
            return PrintsLoosely(text, ignore_case, ignore_trailing_space, objective.within)
        case PrintsPart():
            return with_tolerance(rule, objective)
        case Dialogue(turns):
            tolerant = tuple(tuple(_tolerant(each, objective) for each in turn) for turn in turns)
            return replace(rule, turns=tolerant)
    return rule


def with_tolerance(rule: PrintsPart | HoldsPart, objective: Objective) -> PrintsPart | HoldsPart:
    return replace(rule, pattern=_tolerant(rule.pattern, objective))


def _tolerant(pattern: TextPattern, objective: Objective) -> TextPattern:
    return replace(pattern, within=objective.within) if pattern.takes_tolerance else pattern
