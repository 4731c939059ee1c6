"""Classes whose copies are known."""

import ast
from itertools import combinations
from typing import NamedTuple

from copies import java
from copies.disguises import LEVELS, python_copy


class Labelled(NamedTuple):
    """Programs by id; copied pairs with their level of disguise; a sample of other pairs."""

    suffix: str
    programs: dict
    copied: dict
    unrelated: list


def parses(source):
    try:
        return bool(ast.parse(source).body)
    except (SyntaxError, ValueError):
        return False


def planted(sources, random, copies=120, samples=4000):
    """Copies of programs drawn at random, common ones too, hidden among all the sources."""
    # Ids say nothing of who copied, so that no tie is broken in a copy's favour.
    ids = [f"s{number:05}" for number in range(len(sources) + copies)]
    random.shuffle(ids)
    programs, copied = dict(zip(ids, sources, strict=False)), {}
    usable = [name for name in programs if parses(programs[name])]
    for number, original in enumerate(random.sample(usable, min(copies, len(usable) // 5 + 1))):
        name, level = ids[len(programs)], 1 + number % len(LEVELS)
        programs[name] = python_copy(programs[original], level, random)
        copied[tuple(sorted([original, name]))] = level
    drawn = (tuple(sorted(random.sample(ids[: len(programs)], 2))) for _ in range(samples))
    return Labelled(".py", programs, copied, [pair for pair in drawn if pair not in copied])


def descended(original, copies, independent, random, suffix=".java"):
    """Every two descendants of the original are a copied pair, at the higher of their levels."""
    everyone = [(original, 0), *copies, *((program, None) for program in independent)]
    random.shuffle(everyone)
    programs = {f"s{number:05}": program for number, (program, _) in enumerate(everyone)}
    levels = dict(zip(programs, (level for _, level in everyone), strict=True))
    copied, unrelated = {}, []
    for a, b in combinations(programs, 2):
        if None in (levels[a], levels[b]):
            unrelated.append((a, b))
        else:
            copied[a, b] = max(levels[a], levels[b])
    return Labelled(suffix, programs, copied, unrelated)


def java_family(random):
    return descended(*java.family(random), random)
