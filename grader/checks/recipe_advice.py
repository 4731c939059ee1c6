"""What a marker of style would notice. It costs no mark, and comes with the recipe's check."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from grader.checks.source import SourceGraph
from grader.checks.source_results import CopiedPurpose, RepeatedCode, RepeatedNumber, StyleAdvice
from grader.languages.analysis import Definition, Recipe, Spot
from grader.model.spec import Spec

Phrases: TypeAlias = set[tuple[str, ...]]

_PHRASE_WORDS = 8
_COPIED_SHARE = 1 / 3
_NUMBER = re.compile(r"-?\d{1,20}(\.\d+)?")
_PLAIN_NUMBERS = {0, 1, 2}
_OFTEN = 3
_CHARACTERS_IF_TWICE = 80
_CHARACTERS_IF_OFTEN = 40
_MAX_NUMBERS = 3
_MAX_OTHER_PLACES = 5


def task_phrases(spec: Spec) -> Phrases:
    """Every run of words in what students are told to do."""
    texts = [spec.briefing, *spec.task.values()]
    texts += (task for objective in spec.objectives for task in objective.task.values())
    texts += (function.doc for function in spec.interface.functions.values())
    return {phrase for text in texts for phrase in _phrases(text)}


def advise(
    source: SourceGraph, recipes: Mapping[Definition, Recipe], task: Phrases
) -> Iterator[StyleAdvice]:
    for function, recipe in recipes.items():
        phrases = _phrases(recipe.purpose)
        if phrases and len(phrases & task) / len(phrases) > _COPIED_SHARE:
            yield CopiedPurpose(function.name, source.locate(function.spot))
    places: dict[str, list[Spot]] = defaultdict(list)
    for text, spot in source.parsed.fragments():
        if spot.file not in source.provided:
            places[" ".join(text.split())].append(spot)
    yield from _repeated_numbers(source, places)[:_MAX_NUMBERS]
    yield from _longest_repeated_code(source, places)


def _phrases(text: str) -> Phrases:
    words = re.findall(r"[^\W_]+", text.lower())
    starts = range(len(words) - _PHRASE_WORDS + 1)
    return {tuple(words[start : start + _PHRASE_WORDS]) for start in starts}


def _repeated_numbers(
    source: SourceGraph, places: Mapping[str, list[Spot]]
) -> list[RepeatedNumber]:
    return [
        RepeatedNumber(text, len(spots), source.locate(min(spots)))
        for text, spots in places.items()
        if len(spots) >= _OFTEN and _NUMBER.fullmatch(text)
        if abs(float(text)) not in _PLAIN_NUMBERS
    ]


def _longest_repeated_code(
    source: SourceGraph, places: Mapping[str, list[Spot]]
) -> Iterator[RepeatedCode]:
    repeated = [text for text, spots in places.items() if _deserves_helper(text, len(spots))]
    if repeated:
        first, *others = sorted(places[max(repeated, key=len)])
        lines = dict.fromkeys(spot.line for spot in others[:_MAX_OTHER_PLACES])
        yield RepeatedCode(tuple(lines), source.locate(first))


def _deserves_helper(code: str, times: int) -> bool:
    if times >= _OFTEN:
        return len(code) >= _CHARACTERS_IF_OFTEN
    return times == 2 and len(code) >= _CHARACTERS_IF_TWICE
