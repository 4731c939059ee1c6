"""The check of `forbid`, `allow`, `level` and `uses`. What is only suspected costs nothing."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from grader.checks.source import SourceCheck, SourceGraph
from grader.checks.source_results import (
    BrokenRule,
    ForbiddenUse,
    LevelTooHigh,
    LevelUnknown,
    NotDefined,
    PossibleUse,
    RuleDoubt,
    RuleResults,
    UnlistedUse,
    UseLacking,
)
from grader.languages.analysis import ANYTHING, Spot, Use
from grader.model.spec import EVERY_LANGUAGE, for_language
from grader.spec.rules import analyser_of

_MAX_FINDINGS = 100


class RuleCheck(SourceCheck):
    def examine(self, source: SourceGraph) -> RuleResults:
        review, language = self.review, source.language
        broken: list[BrokenRule] = []
        doubts: list[RuleDoubt] = []
        if banned := frozenset(for_language(review.forbid, language, ())):
            broken += _forbidden_uses(source, banned)
            doubts += _possible_uses(source, banned)
        if language in review.allow or EVERY_LANGUAGE in review.allow:
            broken += _unlisted_uses(source, frozenset(for_language(review.allow, language, ())))
        levels, level = analyser_of(language).levels, source.parsed.level
        if review.level in levels:
            if not level:
                doubts.append(LevelUnknown(source.locate(Spot(source.file, 1))))
            elif level not in levels[: levels.index(review.level) + 1]:
                broken.append(LevelTooHigh(source.file, level, review.level))
        for caller, wanted in review.uses.items():
            broken += _lacking_uses(source, caller, wanted)
        return RuleResults(broke_rule=bool(broken), broken=tuple(broken), doubts=tuple(doubts))


def _forbidden_uses(source: SourceGraph, banned: frozenset[str]) -> Iterator[ForbiddenUse]:
    uses = [use for use in source.parsed.uses if use.kind != "own"]
    if "recursion" in banned and (call := _recursive_call(source, source.parsed.uses, surely=True)):
        uses.append(Use(("recursion",), call.owner, call.spot, "free"))
    for use in _bound_by_rules(source, (use for use in uses if not banned.isdisjoint(use.names))):
        name = next(name for name in use.names if name in banned)
        yield ForbiddenUse(_user(source, use), name, source.locate(use.spot))


def _possible_uses(source: SourceGraph, banned: frozenset[str]) -> Iterator[PossibleUse]:
    unsure = (
        use
        for use in source.parsed.uses
        if use.maybe and use.kind != "own" and banned.isdisjoint(use.names)
        if ANYTHING in use.maybe or not banned.isdisjoint(use.maybe)
    )
    for use in _bound_by_rules(source, unsure):
        name = next((name for name in use.maybe if name in banned), "")
        yield PossibleUse(name, source.locate(use.spot))


def _unlisted_uses(source: SourceGraph, allowed: frozenset[str]) -> Iterator[UnlistedUse]:
    unlisted = []
    # To allow `math.sqrt` or `sqrt` is to allow the import of `math`.
    modules = {module for name in allowed for module in _modules_around(name)}
    for use in source.parsed.uses:
        if use.kind != "listed" or not use.names:
            continue
        if allowed.isdisjoint(use.names + use.maybe):
            unlisted.append(use)
        else:
            modules.update(use.names)
    for use in _bound_by_rules(source, unlisted):
        if "import" not in use.names or use.names[0] not in modules:
            yield UnlistedUse(_user(source, use), use.names[0], source.locate(use.spot))


def _modules_around(name: str) -> list[str]:
    return [name[:end] for end, character in enumerate(name) if character in ".:"]


def _lacking_uses(
    source: SourceGraph, caller: str, wanted: Sequence[str]
) -> Iterator[UseLacking | NotDefined]:
    functions = source.find(caller)
    if not functions:
        yield source.not_defined(caller)
        return
    reached = source.reach(function.name for function in functions)
    uses = [use for name in reached for use in source.uses_in.get(name, ())]
    used = {name for use in uses for name in use.names + use.maybe}
    if "recursion" in wanted and _recursive_call(source, uses, surely=False):
        used.add("recursion")
    for name in wanted:
        spellings = [name, source.spelt(name), *(each.name for each in source.find(name))]
        if used.isdisjoint(spellings):
            location = source.locate(functions[0].spot)
            yield UseLacking(functions[0].name, source.spelt(name), source.similar(name), location)


def _bound_by_rules(source: SourceGraph, uses: Iterable[Use]) -> list[Use]:
    """Rules bind neither tests nor what the instructor provided. Each name is told of once."""
    first: dict[tuple[str, ...], Use] = {}
    for use in sorted(uses, key=lambda use: use.spot):
        if use.spot.file not in source.provided and use.owner not in source.tests:
            first.setdefault(use.names or use.maybe, use)
    return list(first.values())[:_MAX_FINDINGS]


def _recursive_call(source: SourceGraph, among: Collection[Use], *, surely: bool) -> Use | None:
    """A call by which a function comes back to itself."""
    calls: dict[str, dict[str, Use]] = {
        name: {}
        for name, each in source.definitions.items()
        if each.kind not in ("constant", "type") and each.spot.file not in source.provided
    }
    for use in among:
        if use.kind == "own" and use.owner in calls and use.owner not in source.tests:
            calls[use.owner] |= dict.fromkeys(use.names if surely else use.names + use.maybe, use)
    try:
        TopologicalSorter(calls).prepare()
    except CycleError as error:
        circle = (calls[caller][called] for called, caller in pairwise(error.args[1]))
        return max(circle, key=lambda use: use.spot)
    return None


def _user(source: SourceGraph, use: Use) -> str:
    owner = source.definitions.get(use.owner)
    return use.owner if owner and owner.kind == "function" else use.spot.file
