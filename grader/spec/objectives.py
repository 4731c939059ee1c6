"""Reading the objectives of a spec."""

import re
from collections.abc import Iterator
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader import languages
from grader.model.cases import Example
from grader.model.errors import Place, Problem, spec_error
from grader.model.spec import SPEC_LANGUAGE, Limits, Objective, Subject
from grader.model.suites import SUITE_KEYS
from grader.spec import fields as read
from grader.spec.checking import check_example
from grader.spec.document import Items, Node
from grader.spec.effects import KEYS_THAT_CAN_BE_IDLE, idle_keys
from grader.spec.examples import ExampleReader
from grader.spec.fields import Fields, Problems
from grader.spec.files import read_hook
from grader.spec.rubric import RUBRIC_KEYS, read_rubric
from grader.spec.rules import REVIEW_KEYS, Rules

_CHECKS = ("examples", "hidden", "explore", *SUITE_KEYS, *REVIEW_KEYS)
KEYS = (
    "title", "id", "points", "task", "hint", "file", "languages", "limits", "partial", "bonus",
    "needs", "within", "numbers", "inputs", "functions", "check", "manual", *RUBRIC_KEYS, *_CHECKS,
)  # fmt: skip
_KIT_KEYS = ("withheld", "has_hidden")


class Setting(Struct, frozen=True):
    """What objectives take from the top of their spec."""

    folder: Path
    file: str
    languages: tuple[str, ...]
    limits: Limits
    test_limits: Limits
    examples: ExampleReader
    rules: Rules
    has_reference: bool
    in_kit: bool
    problems: Problems
    warnings: list[Problem]
    with_suites: dict[str, Fields]
    """By id, the objectives whose suites are still to be read."""


def read_limits(node: Node, base: Limits, problems: Problems) -> Limits:
    fields = Fields(node, ("seconds", "memory_mb", "times_reference"), problems)
    return Limits(
        fields.get("seconds", read.number(0.01, 3600), base.seconds),
        fields.get("memory_mb", read.whole(8, 1_000_000), base.memory_mb),
        fields.get("times_reference", read.number(1, 1_000_000), base.times_reference),
    )


def read_stem(node: Node) -> str:
    name = read.text(node)
    for language in languages.names():
        name = name.removesuffix(languages.get(language).suffix)
    name = name.replace("\\", "/").removeprefix("./")
    if not all(re.fullmatch(r"\w[\w .-]{0,100}", part) for part in name.split("/")):
        help = "give its path within a hand-in, such as `lab` or `shop/cart`"
        raise spec_error(node.place, f"`{name}` is not a file's name", help)
    return name


def read_objectives(node: Node, setting: Setting) -> tuple[Objective, ...]:
    if not isinstance(node, Items) or not node.items:
        help = "write one `- title: ...` with its `examples` for each"
        raise spec_error(node.place, "`objectives` is a list of at least one", help)
    found: dict[str, tuple[Fields, Objective]] = {}
    keys = (*KEYS, *_KIT_KEYS) if setting.in_kit else KEYS
    for number, item in enumerate(node.items, 1):
        with setting.problems.caught():
            fields = Fields(item, keys, setting.problems)
            objective = _objective(fields, number, setting)
            if objective.id in found:
                line = found[objective.id][0].place.line
                message = f"the objective on line {line} has the id `{objective.id}` too"
                raise spec_error(fields.place, message, "give one of them another `id`")
            found[objective.id] = fields, objective
            if any(key in fields for key in SUITE_KEYS):
                setting.with_suites[objective.id] = fields
            if not fields.places.keys().isdisjoint(KEYS_THAT_CAN_BE_IDLE):
                interface = setting.examples.interface
                setting.warnings.extend(idle_keys(objective, fields.places, interface))
    objectives = {
        id: replace(objective, needs=fields.get("needs", read.among(found, "id"), ()))
        for id, (fields, objective) in found.items()
    }
    places = {id: fields.places.get("needs", fields.place) for id, (fields, _) in found.items()}
    setting.problems.extend(_problems_with_gates(objectives, places))
    return tuple(objectives.values())


def _problems_with_gates(
    objectives: dict[str, Objective], places: dict[str, Place]
) -> Iterator[Problem]:
    for id, objective in objectives.items():
        for need in objective.needs:
            if objectives[need].manual:
                message = f"`{need}` is marked by hand, so it cannot be a gate"
                yield Problem(places[id], message, "remove it here")
    try:
        TopologicalSorter({id: objective.needs for id, objective in objectives.items()}).prepare()
    except CycleError as error:
        circle = error.args[1]
        message = f"these objectives need one another: {', '.join(circle[1:])}"
        yield Problem(places[circle[0]], message, "remove a `needs`")


def _problems_with_checks(fields: Fields, *, manual: bool, withheld: bool) -> Iterator[Problem]:
    if manual:
        for key in _CHECKS:
            if key in fields:
                message = f"an objective that is marked by hand takes no `{key}`"
                yield Problem(fields.places[key], message, "make them two objectives")
    elif not withheld and not any(key in fields.places for key in _CHECKS):
        help = "add `examples`, or `manual: true` to mark it by hand"
        yield Problem(fields.place, "this objective checks nothing", help)


def _must_declare_every_name(setting: Setting, ours: tuple[str, ...]) -> bool:
    if any(languages.get(name).needs_interface for name in ours):
        return True
    # Without a reference to run, only the interface can catch a misspelt name.
    interface = setting.examples.interface
    return bool(interface.functions or interface.classes) and not setting.has_reference


def _objective(fields: Fields, number: int, setting: Setting) -> Objective:
    problems = setting.problems
    given_id = fields.get("id", read.identifier, "")
    if not given_id:
        fields.require("title", "title: What it should do")
    title = fields.get("title", read.text, given_id)
    manual = fields.get("manual", read.flag, False)
    withheld = fields.get("withheld", read.flag, False)
    problems += _problems_with_checks(fields, manual=manual, withheld=withheld)
    ours = fields.get("languages", read.among(setting.languages, "language"), setting.languages)
    interface = setting.examples.interface
    all_declared = _must_declare_every_name(setting, ours)

    def checked(example: Example) -> Example:
        with problems.caught():
            return check_example(
                example, interface, all_declared=all_declared, may_borrow=ours == (SPEC_LANGUAGE,)
            )
        return example

    def written(key: str) -> tuple[Example, ...]:
        read_examples = partial(setting.examples.examples, languages=ours)
        return tuple(map(checked, fields.get(key, read_examples, ())))

    explore = fields.get("explore", partial(setting.examples.explore, languages=ours), ())
    hook = partial(read_hook, setting.folder)
    limits = partial(read_limits, base=setting.limits, problems=problems)
    return Objective(
        id=given_id or read.slug(title) or f"objective_{number}",
        title=title,
        place=fields.place,
        file=fields.get("file", read_stem, setting.file),
        languages=ours,
        limits=fields.get("limits", limits, setting.limits),
        test_limits=fields.get(
            "limits", partial(limits, base=setting.test_limits), setting.test_limits
        ),
        points=fields.get("points", read.number(0, 1_000_000), 1),
        task=fields.by_language("task", read.text, setting.languages),
        hint=fields.by_language("hint", read.text, setting.languages),
        examples=written("examples"),
        hidden=written("hidden"),
        explore=tuple(item if isinstance(item, Subject) else checked(item) for item in explore),
        partial=fields.get("partial", read.flag, False),
        bonus=fields.get("bonus", read.flag, False),
        manual=manual,
        within=fields.get("within", read.number(0, 1e300), None),
        by_value=bool(fields.get("numbers", read.among(["by_value"], "choice"), ())),
        inputs=fields.get("inputs", hook, None),
        functions=fields.get("functions", partial(setting.examples.functions, languages=ours), {}),
        check=fields.get("check", hook, None),
        review=setting.rules.review(fields, ours, setting.languages),
        rubric=read_rubric(fields, manual=manual),
        withheld=withheld,
        has_hidden=fields.get("has_hidden", read.flag, "hidden" in fields),
    )
