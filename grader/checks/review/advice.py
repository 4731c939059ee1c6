"""Advice that costs no mark, for objectives that ask for the recipe."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from grader.checks.review.source import Source
from grader.languages.analysis import Definition, Recipe, Spot
from grader.model.results import Note
from grader.model.spec import Spec

_COPIED_WORDS = 8
_PLAIN_NUMBERS = {0, 1, 2}
_TIMES = 3
_LONG_CHARACTERS, _SHORT_CHARACTERS = 80, 40


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W_]+", text.lower())
    return set(zip(*(words[start:] for start in range(_COPIED_WORDS)), strict=False))


def task_runs(spec: Spec) -> set[tuple[str, ...]]:
    """Every run of words in what students are told to do."""
    texts = [spec.briefing, *spec.task.values()]
    texts += (task for objective in spec.objectives for task in objective.task.values())
    texts += (function.doc for function in spec.interface.functions.values())
    return {run for text in texts for run in _runs(text)}


def copied(
    source: Source, recipes: Mapping[Definition, Recipe], task: set[tuple[str, ...]]
) -> Iterator[Note]:
    for function, recipe in recipes.items():
        runs = _runs(recipe.purpose)
        if 3 * len(runs & task) > len(runs):
            message = f"The purpose of {function.name} repeats the task. Say it in your own words."
            yield source.note(message, function.spot)


def repeated(source: Source) -> Iterator[Note]:
    found: dict[str, list[Spot]] = defaultdict(list)
    for text, spot in source.reading.fragments():
        if spot.file not in source.given:
            found[" ".join(text.split())].append(spot)
    numbers = [text for text in found if re.fullmatch(r"-?\d{1,20}(\.\d+)?", text)]
    bare = [n for n in numbers if len(found[n]) >= _TIMES and abs(float(n)) not in _PLAIN_NUMBERS]
    for number in bare[:_TIMES]:
        message = (
            f"{number} appears {len(found[number])} times. A constant would say what it means."
        )
        yield source.note(message, min(found[number]))
    twins = [
        text
        for text, spots in found.items()
        if len(spots) > 1
        and len(text) >= (_SHORT_CHARACTERS if len(spots) >= _TIMES else _LONG_CHARACTERS)
    ]
    if twins:
        first, *others = sorted(found[max(twins, key=len)])
        lines = ", ".join(dict.fromkeys(str(spot.line) for spot in others[:5]))
        where = f"line{'s' * (',' in lines)} {lines}"
        yield source.note(f"This code comes again on {where}. A helper could hold it once.", first)
