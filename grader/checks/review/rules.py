"""`forbid`, `allow`, `level` and `uses`. What is only suspected goes to staff and costs nothing."""

from collections.abc import Collection, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from grader.checks.review.source import Remarks, Source
from grader.languages.analysis import ANYTHING, Spot, Use

_MAX_FINDINGS = 100
_WORDS = {
    "recursion": "recursion",
    "loop": "a loop",
    "comprehension": "a comprehension",
    "slice": "a slice",
    "closure": "a closure",
}


def _bound(source: Source, uses: Sequence[Use]) -> list[Use]:
    """Rules bind neither tests nor what the instructor provided. Each name is told of once."""
    first: dict[tuple[str, ...], Use] = {}
    for use in sorted(uses, key=lambda use: use.spot):
        if use.spot.file not in source.given and use.owner not in source.tests:
            first.setdefault(use.names, use)
    return list(first.values())[:_MAX_FINDINGS]


def _recursion(source: Source, among: Sequence[Use], *, surely: bool) -> list[Use]:
    """A call by which a function comes back to itself."""
    definitions = source.reading.definitions
    calls: dict[str, dict[str, Use]] = {
        name: {}
        for name, definition in definitions.items()
        if definition.kind not in ("constant", "type") and definition.spot.file not in source.given
    }
    for use in among:
        if use.kind == "own" and use.owner in calls and use.owner not in source.tests:
            calls[use.owner] |= dict.fromkeys(use.names if surely else use.names + use.maybe, use)
    try:
        TopologicalSorter(calls).prepare()
    except CycleError as error:
        circle = (calls[caller][called] for called, caller in pairwise(error.args[1]))
        last = max(circle, key=lambda use: use.spot)
        return [Use(("recursion",), last.owner, last.spot, "free")]
    return []


def _subject(source: Source, use: Use) -> str:
    is_function = getattr(source.reading.definitions.get(use.owner), "kind", "") == "function"
    return use.owner if is_function else use.spot.file


def _word(name: str) -> str:
    return _WORDS.get(name, f"`{name}`")


def forbid(source: Source, names: Collection[str], remarks: Remarks) -> None:
    banned = frozenset(names)
    uses = [use for use in source.reading.uses if use.kind != "own"]
    if "recursion" in banned:
        uses += _recursion(source, source.reading.uses, surely=True)
    for use in _bound(source, [use for use in uses if not banned.isdisjoint(use.names)]):
        name = next(name for name in use.names if name in banned)
        message = f"{_subject(source, use)} uses {_word(name)}, which is not allowed here."
        remarks.failures.append(source.failure(message, use.spot))
    unsure = [use for use in uses if use.maybe and banned.isdisjoint(use.names)]
    for use in _bound(source, [u for u in unsure if ANYTHING in u.maybe or banned & {*u.maybe}]):
        what = next((f"`{name}`" for name in use.maybe if name in banned), "something")
        message = f"this may use {what} that is forbidden. I could not tell, and took no mark."
        remarks.flags.append(source.flag(message, use.spot))


def allow(source: Source, names: Collection[str], remarks: Remarks) -> None:
    allowed = frozenset(names)
    listed = [use for use in source.reading.uses if use.kind == "listed" and use.names]
    # To allow `math.sqrt` or `sqrt` is to allow the import of `math`.
    homes = {
        n for use in listed if not allowed.isdisjoint(use.names + use.maybe) for n in use.names
    }
    homes |= {name[:end] for name in allowed for end, mark in enumerate(name) if mark in ".:"}
    for use in _bound(source, [u for u in listed if allowed.isdisjoint(u.names + u.maybe)]):
        if "import" not in use.names or use.names[0] not in homes:
            subject, word = _subject(source, use), _word(use.names[0])
            message = f"{subject} uses {word}, which is not among what you may use here."
            remarks.failures.append(source.failure(message, use.spot))


def level(source: Source, highest: str, levels: Sequence[str], remarks: Remarks) -> None:
    found = source.reading.level
    if highest not in levels:
        return
    if not found:
        message = "the file names no language level, so I could not check it, and took no mark."
        remarks.flags.append(source.flag(message, Spot(source.file, 1)))
    elif found not in levels[: levels.index(highest) + 1]:
        message = (
            f"{source.file} is saved at the level `{found}`. Change its language to `{highest}`."
        )
        remarks.failures.append(source.failure(message))


def uses(source: Source, caller: str, wanted: Sequence[str], remarks: Remarks) -> None:
    functions = source.find(caller)
    if not functions:
        remarks.failures.append(source.absent(caller))
        return
    reached = source.reach(function.name for function in functions)
    found = [use for name in reached for use in source.uses_in.get(name, ())]
    used = {name for use in found for name in use.names + use.maybe}
    if "recursion" in wanted and _recursion(source, found, surely=False):
        used.add("recursion")
    for name in wanted:
        own = [definition.name for definition in source.find(name)]
        if name not in used and used.isdisjoint([*own, source.spelt(name)]):
            message = f"{functions[0].name} must use {_word(source.spelt(name))}, and it does not."
            remarks.failures.append(source.failure(message + source.near(name), functions[0].spot))
