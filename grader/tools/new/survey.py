"""Telling what each file of an existing assignment is: a test, the solution, a starter or data."""

import os
import posixpath
import re
from pathlib import Path

from msgspec import Struct

from grader import languages
from grader.languages.base import Language
from grader.languages.suites import Suites, Unsuitable
from grader.model.errors import InputError
from grader.model.spec import Files
from grader.model.suites import Suite

_SOLUTION_WORDS = "solutions?|solns?|sol|examples?|exemplar|references?|answers?"
# A whole word, so that `sudoku_solver.py` and `console/` keep their names.
_SOLUTION_WORD = rf"(?<![a-z])(?:{_SOLUTION_WORDS})(?![a-z])"
_SOLUTION_MARK = re.compile(_SOLUTION_WORD, re.IGNORECASE)
_SOLUTION_FOLDER = re.compile(rf"(?:^|.*/)[^/]*?{_SOLUTION_WORD}[^/]*/", re.IGNORECASE)
_SOLUTION_AFFIX = re.compile(rf"[_.-]{_SOLUTION_WORD}|{_SOLUTION_WORD}[_-]", re.IGNORECASE)
_BUILD_FOLDERS = {"__pycache__", "target", "compiled", "node_modules", "venv", ".venv", ".git"}
_MOST_FILES = 2000
_LARGEST_FILE_BYTES = 20_000_000


class Survey(Struct, frozen=True):
    """`suites` pairs each suite with the program that it tests. All files are named as a worker
    will see them."""

    language: Language
    suites: list[tuple[Suite, str]]
    reference: Files
    starter: Files
    provided: Files


def survey(folder: Path, language_name: str | None) -> Survey:
    files = _read(folder)
    language, suites, suite_names = _language_of(folder, files, language_name)
    sources = [name for name in files if name.endswith(language.suffix)]
    solutions = [name for name in sources if _SOLUTION_MARK.search(name)]
    # A solution may hold tests of its own, and a lone file may be all that there is.
    suite_names = [name for name in suite_names if name not in solutions] or suite_names[:1]
    solutions = [name for name in solutions if name not in suite_names]
    others = [n for n in sources if n not in solutions and not _is_about_tests(n, suite_names)]
    # One such file shows that its whole folder is the tests' own library.
    libraries = {name.partition("/")[0] for name in others if suites.is_helper(files[name])}
    others = [name for name in others if name.partition("/")[0] not in libraries] or others
    reference, starter = _reference_and_starter(files, solutions, others or suite_names[:1])
    programs = {name: _program_of(files[name], reference) for name in suite_names}
    provided = _provided(files, suites, reference, [*suite_names, *solutions])
    # Source that the solution does not name is there for the tests, and may belong to a suite.
    solution = b"\n".join(reference.values())
    given = [
        name
        for name in provided
        if not name.endswith(language.suffix) or _is_named_in(name.partition("/")[0], solution)
    ]
    # Students may have to mend the tests within an exercise, so those in its solution count.
    solved = {
        name: solution
        for name in starter
        for solution in solutions
        if files[solution] == reference[name] and suites.is_suite(files[solution])
    }
    try:
        found = [
            (suites.read(folder / solved.get(name, name), reference, given), programs[name])
            for name in suite_names
        ]
    except Unsuitable as unsuitable:
        raise InputError(f"{folder}: {unsuitable.reason}\n  help: {unsuitable.help}") from None
    in_suites = {name for suite, _ in found for name in suite.files}
    # What no test imports of the tests' own library is of no use to students either.
    unused = {
        name for name in provided if name.partition("/")[0] in libraries and name not in given
    }
    provided = {name: data for name, data in provided.items() if name not in in_suites | unused}
    return Survey(language, found, reference, starter, provided)


def _read(folder: Path) -> Files:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder\n  help: name one with tests and a solution")
    files: Files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - _BUILD_FOLDERS)
        for path in (Path(parent, name) for name in sorted(names)):
            if path.is_file() and path.stat().st_size <= _LARGEST_FILE_BYTES:
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
        if len(files) > _MOST_FILES:
            help = "name the folder of one assignment"
            raise InputError(f"{folder} holds over {_MOST_FILES:,} files\n  help: {help}")
    return files


def _language_of(
    folder: Path, files: Files, wanted: str | None
) -> tuple[Language, Suites, list[str]]:
    """The one language that has tests here, with their files."""
    found = []
    for language in map(languages.get, [wanted] if wanted else languages.names()):
        own = [name for name in files if name.endswith(language.suffix)]
        suites = language.suites() if own else None
        if suites and (names := [n for n in own if suites.is_suite(language.clean(files[n]))]):
            found.append((language, suites, names))
    if not found:
        help = "name a folder with tests and a solution, or leave out --from to start afresh"
        raise InputError(f"{folder}: I found no file of tests\n  help: {help}")
    if len(found) > 1:
        titles = " and ".join(language.title for language, _, _ in found)
        raise InputError(f"{folder} has tests in {titles}\n  help: choose one with --language")
    return found[0]


def _is_about_tests(name: str, suite_names: list[str]) -> bool:
    """A suite, or a helper that is kept or named as suites are."""
    return name in suite_names or bool(re.search(r"(^|/)(conftest\.|tests?/|\.)", name))


def _reference_and_starter(
    files: Files, solutions: list[str], others: list[str]
) -> tuple[Files, Files]:
    """Where files are marked as solutions, students start from their unmarked namesakes."""
    if not solutions:
        return {name: files[name] for name in others}, {}
    reference = {}
    for solution in solutions:
        unmarked = _SOLUTION_AFFIX.sub("", _SOLUTION_FOLDER.sub("", solution))
        namesakes = [n for n in others if posixpath.basename(n) == posixpath.basename(unmarked)]
        if namesakes:
            reference[namesakes[0]] = files[solution]
        elif _SOLUTION_MARK.search(posixpath.basename(unmarked)):
            # Its name says only that it is a solution, so it solves the program that it resembles.
            likeliest = max(others, key=lambda name: _shared_words(files[name], files[solution]))
            reference.setdefault(likeliest, files[solution])
        else:
            reference[unmarked] = files[solution]
    return reference, {name: files[name] for name in reference if name in others}


def _words(source: bytes) -> set[bytes]:
    return set(re.findall(rb"\w+", source))


def _shared_words(starter: bytes, solution: bytes) -> float:
    """The share of a starter's words that a solution has too. An empty starter has them all."""
    words = _words(starter)
    return len(words & _words(solution)) / len(words) if words else 1


def _is_named_in(name: str, text: bytes) -> bool:
    stem = posixpath.splitext(posixpath.basename(name))[0]
    return bool(re.search(rb"(?<!\w)%b(?!\w)" % re.escape(stem.encode()), text))


def _program_of(suite: bytes, reference: Files) -> str:
    """The file that a suite names, and among several, one that no other file draws on."""

    def is_drawn_on(name: str) -> bool:
        return any(_is_named_in(name, data) for other, data in reference.items() if other != name)

    return min(reference, key=lambda name: (is_drawn_on(name), not _is_named_in(name, suite)))


def _provided(files: Files, suites: Suites, reference: Files, used: list[str]) -> Files:
    """A project's own files, and whatever else the tests or the solution name."""
    text = b"\n".join([*(files[name] for name in used), *reference.values()])
    provided = {}
    for name, data in files.items():
        if name in used or name in reference or re.search(r"(^|/)\.", name):
            continue
        top, is_nested, _ = name.partition("/")
        is_named = posixpath.basename(name).encode() in text
        is_imported = name.endswith(posixpath.splitext(used[0])[1]) and _is_named_in(
            top if is_nested else name, text
        )
        if name in suites.project_files or is_named or is_imported:
            provided[name] = data
    return provided
