"""Failures of free text, of written files and of dialogues."""

from collections.abc import Callable

from grader.judge.dialogue import Departure, departure, turns_of
from grader.judge.patterns import PatternTooSlow, end_of
from grader.model.cases import READ_MARK, Dialogue, Equals, HoldsPart, PrintsPart, Step, TextPattern
from grader.model.observations import Observation
from grader.model.results import Failure
from grader.model.text import clip, clip_pair
from grader.model.values import Value

_TOO_SLOW = "I gave up looking through it, since that took too long."
_TEXT_CHARACTERS = 1000
_SHOWN_TURNS = 20


def _sought(pattern: TextPattern) -> str:
    text = clip(pattern.text or "").replace("\n", "\\n").replace("\t", "\\t")
    sought = f"text that fits the pattern `{text}`" if pattern.is_regex else f'"{text}"'
    manners = []
    if pattern.ignore_case:
        manners.append("in capitals or not")
    if pattern.ignore_space:
        manners.append("however spaced")
    if pattern.within:
        manners.append(f"with numbers within {pattern.within:g}")
    return f"{sought} ({', '.join(manners)})" if manners else sought


def _is_too_slow(pattern: TextPattern, text: str) -> bool:
    try:
        end_of(pattern, text)
    except PatternTooSlow:
        return True
    return False


def part_not_printed(subject: str, rule: PrintsPart, printed: str) -> Failure:
    ending = "I did not find that in its output." if printed else "It printed nothing."
    if _is_too_slow(rule.pattern, printed):
        ending = _TOO_SLOW
    return Failure("wrong_output", f"{subject} should print {_sought(rule.pattern)}. {ending}")


def part_not_held(
    subject: str, verb: str, rule: HoldsPart, value: Value, shown: Callable[[Value], str]
) -> Failure:
    ending = "It does not have that."
    if not isinstance(value, str):
        ending = "It is not a string."
    elif _is_too_slow(rule.pattern, value):
        ending = _TOO_SLOW
    message = f"{subject} should {verb} a string that has {_sought(rule.pattern)} in it. {ending}"
    return Failure("wrong_value", message, actual=shown(value))


def wrong_file(name: str, rule: Equals | HoldsPart, text: str) -> Failure:
    if isinstance(rule, HoldsPart):
        ending = _TOO_SLOW if _is_too_slow(rule.pattern, text) else "It does not have that."
        message = f"The file {name} should have {_sought(rule.pattern)} in it. {ending}"
        return Failure("wrong_value", message, actual=clip(text, _TEXT_CHARACTERS))
    expected, actual = clip_pair(str(rule.value), text, _TEXT_CHARACTERS)
    ending = "does not hold what it should" if text else "is empty, and should not be"
    return Failure("wrong_output", f"The file {name} {ending}.", expected=expected, actual=actual)


def absent_file(name: str) -> Failure:
    message = f"Your program should leave a file called {name}, but I found none that I can read."
    return Failure("wrong_output", message)


def failed_dialogue(
    step: Step, dialogue: Dialogue, observation: Observation
) -> tuple[Failure | None, tuple[str, ...]]:
    """What went wrong, unless it was an accident, and the terminal up to there."""
    lines = step.stdin.split("\n")[:-1]
    printed = turns_of(dialogue, observation.printed)[: len(dialogue.turns)]
    try:
        left = departure(dialogue, observation)
    except PatternTooSlow:
        message = f"I expected a certain text in your program's output. {_TOO_SLOW}"
        return Failure("wrong_output", message), _terminal(printed, lines)
    assert left
    terminal = _terminal(printed[: left.turn + 1], lines)
    if left.how == "accident":
        return None, terminal
    has_read_on = observation.printed.count(READ_MARK) > left.turn
    return Failure("wrong_output", _departure_message(left, lines, has_read_on)), terminal


def _departure_message(left: Departure, lines: list[str], has_read_on: bool) -> str:
    subject = "Your program"
    if left.turn:
        subject = f'After I typed "{clip(lines[left.turn - 1], 100)}", your program'
    if not left.pattern:
        wanted = "more input" if left.turn else "input"
        return f"{subject} should ask for {wanted}, but it ended."
    ending = "asked for input" if has_read_on else "ended"
    return f"{subject} should print {_sought(left.pattern)}, but it {ending} without doing so."


def _terminal(printed: list[str], lines: list[str]) -> tuple[str, ...]:
    """What was printed and what was typed, by turns. Of a long dialogue, it is the end."""
    shown = [_shortened(printed[0])]
    for line, text in zip(lines, printed[1:], strict=False):
        shown += [clip(line) + "\n", _shortened(text)]
    if len(printed) > _SHOWN_TURNS:
        shown = shown[1 - 2 * _SHOWN_TURNS :]
        shown[0] = "…\n" + shown[0]
    return tuple(shown)


def _shortened(text: str) -> str:
    """A prompt comes last, so the end is kept too."""
    half = _TEXT_CHARACTERS // 2
    return text if len(text) <= _TEXT_CHARACTERS else f"{text[:half]}…{text[-half:]}"
