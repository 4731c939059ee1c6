"""Reading an objective's `tests`, `hidden_tests` and `doctests`."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from grader import languages
from grader.languages.suites import Suites, Unsuitable
from grader.model.errors import Place, Problem, spec_error
from grader.model.spec import EVERY_LANGUAGE, Objective, Spec
from grader.model.suites import Selection
from grader.spec import fields as read
from grader.spec.document import Node, Text
from grader.spec.fields import Fields
from grader.spec.files import located

_FILE_AND_NAME = re.compile(r"(?P<file>[\w./\\ -]+(?P<suffix>\.\w+))(?:::(?P<name>.+))?")
_ALL = "all"


def with_suites(spec: Spec, fields: Mapping[str, Fields], folder: Path) -> Spec:
    """Suites can be read only once the rest of the spec has been. `fields` is by objective id."""
    objectives = (
        _with_selections(spec, each, fields[each.id], folder) if each.id in fields else each
        for each in spec.objectives
    )
    return replace(spec, objectives=tuple(objectives))


def _with_selections(spec: Spec, objective: Objective, fields: Fields, folder: Path) -> Objective:
    reader = _SuiteReader(spec, objective, folder)
    selections: list[Selection] = []
    for key in ("tests", "hidden_tests"):
        nodes: dict[str, Node] = fields.by_language(key, lambda node: node, objective.languages)
        for name, node in nodes.items():
            with fields.problems.caught():
                selections += reader.tests(node, name, hidden=key == "hidden_tests")
    selections += fields.get("doctests", reader.doctests, [])
    covered = {selection.suite.language for selection in selections}
    if not (fields.problems or objective.has_cases or objective.review):
        for language in map(languages.get, objective.languages):
            if language.name not in covered:
                message = f"this objective checks nothing in {language.title}"
                help = "give it tests in that language, or narrow its `languages`"
                fields.problems.append(Problem(objective.place, message, help))
    return replace(objective, selections=tuple(selections))


class _SuiteReader:
    def __init__(self, spec: Spec, objective: Objective, folder: Path) -> None:
        self.spec = spec
        self.objective = objective
        self.folder = folder
        self.blocks = 0

    def tests(self, node: Node, language: str, *, hidden: bool) -> Iterator[Selection]:
        for entry in read.entries(node):
            try:
                if files := _files_in(entry):
                    found = [self._file(file, language, hidden) for file in files]
                else:
                    found = [self._block(entry, language, hidden)]
                yield from map(self._for_reference, found)
            except Unsuitable as unsuitable:
                raise spec_error(entry.place, unsuitable.reason, unsuitable.help) from None

    def doctests(self, node: Node) -> list[Selection]:
        names = [word.text for word in read.words(node)]
        referenced = [name for name in self.spec.references if name in self.objective.languages]
        if not referenced:
            message = "`doctests` come from the reference's docstrings, and there is no reference"
            raise spec_error(node.place, message, "point `reference` to a solution that has them")
        language = referenced[0]
        program = self.objective.file + languages.get(language).suffix
        reference = self.spec.references[language][program]
        try:
            suites = _suites(language, node.place)
            suite = suites.from_docstrings(reference, [] if names == [_ALL] else names, program)
        except Unsuitable as unsuitable:
            raise spec_error(node.place, unsuitable.reason, unsuitable.help) from None
        return [Selection(suite, "", False, node.place, Place())]

    def _for_reference(self, selection: Selection) -> Selection:
        language = selection.suite.language
        reference = self.spec.references.get(language, {})
        program = self.objective.file + languages.get(language).suffix
        if program not in reference:
            return selection
        suites = _suites(language, selection.place)
        return replace(selection, suite=suites.for_reference(selection.suite, reference, program))

    def _file(self, entry: Text, language: str, hidden: bool) -> Selection:
        written = _FILE_AND_NAME.fullmatch(entry.text)
        assert written
        path = located(self.folder, Text(written["file"], entry.place))
        among = self.objective.languages if language == EVERY_LANGUAGE else (language,)
        own = next((n for n in among if languages.get(n).suffix == written["suffix"]), None)
        if own is None:
            titles = " or ".join(languages.get(name).title for name in among)
            message = f"`{written['file']}` is not a file of {titles}"
            raise spec_error(entry.place, message, "add its language to `languages`")
        programs = [stem + written["suffix"] for stem in self.spec.stems(own)]
        try:
            suite = _suites(own, entry.place).read(path, programs, self.spec.provided)
        except OSError as error:
            message = f"{error.filename} cannot be read: {error.strerror}"
            raise spec_error(entry.place, message, "name a file of tests") from None
        return Selection(suite, written["name"] or "", hidden, entry.place, Place(str(path), 1))

    def _block(self, entry: Text, language: str, hidden: bool) -> Selection:
        if language == EVERY_LANGUAGE:
            language, *others = self.objective.languages
            if others:
                help = f"put it under its language, as in `tests: {{{language}: ...}}`"
                raise spec_error(entry.place, "I cannot tell which language this code is in", help)
        if not entry.style and not re.search(r"[\s(]", entry.text):
            help = "name a file with its suffix, or write the tests under a `|`"
            raise spec_error(entry.place, f"`{entry.text}` is neither a file nor code", help)
        self.blocks += 1
        name = re.sub(r"\W", "_", self.objective.id)
        if self.blocks > 1:
            name += f"_{self.blocks}"
        program = self.objective.file + languages.get(language).suffix
        suite = _suites(language, entry.place).from_block(entry.text, name, program)
        return Selection(suite, "", hidden, entry.place, entry.place_at(0))


def _files_in(entry: Text) -> list[Text]:
    """The files that an entry names, one to a line. There are none if it is code."""
    lines = list(re.finditer(r"\S.*\S|\S", entry.text))
    suffixes = {languages.get(name).suffix for name in languages.names()}
    for line in lines:
        written = _FILE_AND_NAME.fullmatch(line[0])
        if not written or written["suffix"] not in suffixes:
            return []
    return [Text(line[0], entry.place_at(line.start())) for line in lines]


def _suites(language: str, place: Place) -> Suites:
    suites = languages.get(language).suites()
    if suites is None:
        message = f"I cannot run suites in {languages.get(language).title}"
        raise spec_error(place, message, "use `examples`")
    return suites
