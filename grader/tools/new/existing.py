"""A spec for an assignment that already has tests and a solution."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from grader import sandbox
from grader.bank.build import build_bank
from grader.feedback.suites import name_in_words
from grader.model.results import as_score, exact
from grader.model.spec import Files
from grader.model.suites import NAME_SEPARATOR, SuiteTest
from grader.run.runner import Runner
from grader.spec.fields import slug
from grader.spec.load import load_spec
from grader.storage.files import write_atomically
from grader.tools.new.survey import Survey, survey
from grader.tools.new.writing import write_new


def adopt(name: str, source: Path, language: str | None, folder: Path) -> list[Path]:
    """Copy what is needed out of `source`, and write a spec with an objective for each group.

    It is written first with one for each file, since the groups are known only once that has run.
    If the solution fails a test, that first spec stays, and the error points into it.
    """
    found = survey(source, language)
    by_file = [
        _objective(found, name, place, suite.file, [])
        for place, (suite, _) in enumerate(found.suites)
    ]
    spec_name = f"assignments/{name}.yaml"
    written = write_new(folder, {spec_name: _spec(name, found, by_file), **_copies(name, found)})
    spec = load_spec(folder / spec_name)
    with Runner(sandbox.strongest()) as runner:
        bank = build_bank(spec, runner)
    objectives: list[dict[str, object]] = []
    for place, objective in enumerate(spec.objectives):
        fixed = bank.tests_of(objective.id, found.language.name)
        tests = sorted((test for _, each in fixed for test in each.tests), key=lambda t: t.line)
        objectives += _by_group(found, name, place, tests)
    write_atomically(folder / spec_name, _spec(name, found, objectives))
    return written


def _copies(name: str, found: Survey) -> Files:
    homes = {
        f"assignments/{name}/provided": found.provided,
        f"assignments/{name}/starter": found.starter,
        f"assignments/{name}/suites": {
            file: data for suite, _ in found.suites for file, data in suite.files.items()
        },
        f"reference/{name}": found.reference,
    }
    return {f"{home}/{file}": data for home, files in homes.items() for file, data in files.items()}


def _by_group(
    found: Survey, name: str, place: int, tests: Sequence[SuiteTest]
) -> Iterator[dict[str, object]]:
    groups: dict[str, list[SuiteTest]] = {}
    for test in tests:
        group, is_grouped, _ = test.name.partition("[")[0].rpartition(NAME_SEPARATOR)
        groups.setdefault(group if is_grouped else "", []).append(test)
    file = found.suites[place][0].file
    for group, members in groups.items():
        if len(groups) == 1:
            names = []
        elif group and not any(other.startswith(group + NAME_SEPARATOR) for other in groups):
            names = [group]
        else:
            names = list(dict.fromkeys(test.name.partition("[")[0] for test in members))
        points = as_score(sum((exact(test.weight) for test in members), exact(0)))
        yield _objective(found, name, place, group or file, names) | {"points": points}


def _objective(
    found: Survey, name: str, place: int, subject: str, names: Sequence[str]
) -> dict[str, object]:
    suite, program = found.suites[place]
    path = f"{name}/suites/{suite.file}"
    words = name_in_words(subject.rpartition("/")[2].removesuffix(found.language.suffix))
    objective: dict[str, object] = {"title": words[:1].upper() + words[1:]}
    if program != found.suites[0][1]:
        objective["file"] = program.removesuffix(found.language.suffix)
    tests = [f"{path}{NAME_SEPARATOR}{each}" for each in names] or [path]
    return objective | {"tests": tests if len(tests) > 1 else tests[0], "partial": True}


def _spec(name: str, found: Survey, objectives: list[dict[str, object]]) -> bytes:
    spec: dict[str, object] = {
        "title": name.replace("_", " ").replace("-", " ").capitalize(),
        "languages": found.language.name,
        "file": found.suites[0][1].removesuffix(found.language.suffix),
    }
    if tops := sorted({file.partition("/")[0] for file in found.provided}):
        spec["provided"] = [f"{name}/provided/{top}" for top in tops]
    if found.starter:
        spec["starter"] = f"{name}/starter"
    spec["objectives"] = list(_with_distinct_titles(objectives))
    return yaml.safe_dump(spec, sort_keys=False, allow_unicode=True, width=10**9).encode()


def _with_distinct_titles(objectives: list[dict[str, object]]) -> Iterator[dict[str, object]]:
    """An objective's id is made from its title."""
    taken: set[str] = set()
    for objective in objectives:
        title, number = str(objective["title"]), 1
        while slug(title) in taken:
            number += 1
            title = f"{objective['title']} {number}"
        taken.add(slug(title))
        yield objective | {"title": title}
