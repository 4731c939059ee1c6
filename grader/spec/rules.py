"""The review keys of an objective, and the named lists that `allow` and `forbid` draw on."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from grader import languages
from grader.model.cases import Call, Method, expressions
from grader.model.errors import Place, Problem, nearest, spec_error
from grader.model.interface import split_name
from grader.model.review import ALL, DEFAULT_RECIPE_STYLE, RECIPE_STYLES, Review
from grader.model.spec import EVERY_LANGUAGE, Objective, Spec, Subject, for_language
from grader.model.suites import SUITE_KEYS
from grader.model.values import name_key
from grader.spec import fields as read
from grader.spec.document import Items, Keys, Node, Text, read_document
from grader.spec.fields import Fields, Problems, choose_from
from grader.spec.files import read_files
from grader.spec.racket_names import interface_name
from grader.storage.text import decode_text

if TYPE_CHECKING:
    from grader.languages.analysis import Analyser

REVIEW_KEYS = (
    "forbid", "allow", "level", "uses", "recipe", "recipe_style", "student_tests", "faults",
)  # fmt: skip
_CASES = ("examples", "hidden", "explore", *SUITE_KEYS)
Names: TypeAlias = dict[str, Place]


class Rules:
    """Reads the review keys of one spec."""

    def __init__(self, folder: Path, problems: Problems) -> None:
        self.folder = folder
        self.problems = problems
        self.lists: dict[str, Names] = {}
        self.warnings: dict[Problem, None] = {}
        self._functions: dict[Place, list[Text]] = {}
        self._faults: dict[Place, list[Text]] = {}
        self._recipe_style = DEFAULT_RECIPE_STYLE
        self._recipe_style_place: Place | None = None

    def read_recipe_style(self, node: Node) -> None:
        """The spec's own, for each objective that names none."""
        self._recipe_style = _recipe_style(node)
        self._recipe_style_place = node.place

    def read_lists(self, node: Node) -> None:
        """A map of lists, a file that holds one, or several of either."""
        for item in node.items if isinstance(node, Items) else [node]:
            parts = [item]
            if isinstance(item, Text):
                found = read_files(self.folder, item).values()
                parts = [read_document(decode_text(d), str(self.folder / item.text)) for d in found]
            for part in parts:
                for name, words in Fields(part, None, self.problems).nodes.items():
                    if name in self.lists:
                        message = f"there are two lists called `{name}`"
                        raise spec_error(words.place, message, "rename one of them")
                    self.lists[name] = self._names(words)

    def _names(self, node: Node) -> Names:
        names: Names = {}
        for word in read.words(node):
            if not word.text.startswith("$"):
                names[word.text.removesuffix("()")] = word.place
            elif (name := word.text[1:]) in self.lists:
                names |= self.lists[name]
            else:
                help = choose_from(name, self.lists, "list") or "define it under `lists`"
                self.problems.append(Problem(word.place, f"no list `{name}` comes before", help))
        return names

    def review(
        self, fields: Fields, ours: tuple[str, ...], spec_languages: tuple[str, ...]
    ) -> Review | None:
        if not any(key in fields for key in REVIEW_KEYS):
            return None
        for language in map(languages.get, ours):
            if not language.analyser():
                message = f"I cannot read {language.title} source, so I cannot check rules in it"
                raise spec_error(fields.place, message, "narrow this objective's `languages`")

        def listed(key: str) -> dict[str, tuple[str, ...]]:
            found = fields.by_language(key, self._names, spec_languages)
            for language, names in found.items():
                self._spell_check(names, (language,) if language in spec_languages else ours)
            return {language: tuple(names) for language, names in found.items()}

        def words(key: str) -> list[Text]:
            return fields.get(key, _some_words, [])

        uses = fields.get("uses", self._uses, {})
        recipe, tested, faults = words("recipe"), words("student_tests"), words("faults")
        if faults and not tested:
            message = "`faults` lists what `student_tests` must catch"
            self.problems.append(Problem(fields.places["faults"], message, "add `student_tests`"))
        if "recipe_style" in fields and not recipe:
            self.problems.append(_style_without_recipe(fields.places["recipe_style"]))
        named = [*uses, *(word for word in recipe if word.text != ALL), *tested]
        self._functions[fields.place], self._faults[fields.place] = named, faults
        review = Review(
            forbid=listed("forbid"),
            allow=listed("allow"),
            level=fields.get("level", partial(_level, ours), ""),
            uses={caller.text: tuple(w.text for w in called) for caller, called in uses.items()},
            recipe=tuple(word.text for word in recipe),
            student_tests=tuple(interface_name(word.text) for word in tested),
            faults=tuple(word.text for word in faults),
            recipe_style=fields.get("recipe_style", _recipe_style, self._recipe_style),
        )
        for name in ours:
            for word in (word for called in uses.values() for word in called):
                if word.text not in analyser_of(name).vocabulary(word.text):
                    named.append(word)
            if not _applies(review, name) and fields.nodes.keys().isdisjoint(_CASES):
                message = f"this objective checks nothing in {languages.get(name).title}"
                help = "narrow its `languages`, or add a rule for that language"
                self.problems.append(Problem(fields.place, message, help))
        return review

    def _uses(self, node: Node) -> dict[Text, list[Text]]:
        if not isinstance(node, Keys) or not node.pairs:
            help = "write `uses: {outer: [inner]}`"
            raise spec_error(node.place, "`uses` maps a function to what it must call", help)
        fields = Fields(node, None, self.problems)
        return {Text(n, fields.places[n]): _some_words(v) for n, v in fields.nodes.items()}

    def _spell_check(self, names: Names, ours: tuple[str, ...]) -> None:
        for name, place in names.items():
            known = [analyser_of(each).vocabulary(name) for each in ours]
            if not any(name in words for words in known):
                titles = " or ".join(languages.get(each).title for each in ours)
                similar = nearest(name, (word for words in known for word in words))
                help = f"a similar name is `{similar}`" if similar else "check its spelling"
                self.warnings[Problem(place, f"I know no `{name}` in {titles}", help)] = None

    def check(self, spec: Spec) -> tuple[Problem, ...]:
        """Hold the review keys to the rest of the spec, and give the warnings."""
        for objective in spec.objectives:
            if objective.review:
                self.problems += self._check_tests(spec, objective)
                self._check_functions(spec, objective)
        # In a kit, the recipe's objective may have been withheld.
        may_have_recipe = (o.withheld or (o.review and o.review.recipe) for o in spec.objectives)
        if self._recipe_style_place and not any(may_have_recipe):
            self.problems.append(_style_without_recipe(self._recipe_style_place))
        return tuple(self.warnings)

    def _check_functions(self, spec: Spec, objective: Objective) -> None:
        known = {*called_by(spec.objectives), *spec.interface.functions, *spec.interface.classes}
        known |= {name for each in spec.interface.classes.values() for name in each.methods}
        keys = {name_key(split_name(name)[1]) for name in known}
        for word in self._functions[objective.place] if known else ():
            if name_key(word.text.replace("::", ".").rpartition(".")[2]) not in keys:
                message = f"neither the interface nor any example has `{word.text}`"
                help = choose_from(word.text, sorted(known), "name")
                self.warnings[Problem(word.place, message, help)] = None

    def _check_tests(self, spec: Spec, objective: Objective) -> Iterator[Problem]:
        if not (objective.review and objective.review.student_tests) or objective.withheld:
            return
        language = next((name for name in spec.references if name in objective.languages), "")
        if not language:
            help = f"put a solution in ../reference/{spec.name}/, with its mistakes in faults/"
            yield Problem(objective.place, "`student_tests` needs a reference", help)
            return
        file = objective.file + languages.get(language).suffix
        known = [f.name for f in spec.faults if (f.language, f.file) == (language, file)]
        for word in self._faults[objective.place]:
            if word.text not in known:
                help = choose_from(word.text, known, "fault") or "save it in the faults/ folder"
                yield Problem(word.place, f"{file} has no fault `{word.text}`", help)


def analyser_of(language: str) -> "Analyser":
    analyser = languages.get(language).analyser()
    assert analyser, "review keys are refused in a language that has none"
    return analyser


def called_by(objectives: Iterable[Objective]) -> Iterator[str]:
    """The functions, classes and methods that the objectives' cases call."""
    for objective in objectives:
        for item in objective.entries:
            if isinstance(item, Subject):
                yield item.name
            else:
                parts = expressions(item.case.steps)
                yield from (part.name for part in parts if isinstance(part, Call | Method))


def _some_words(node: Node) -> list[Text]:
    if not (words := read.words(node)):
        raise spec_error(node.place, "this list is empty", "add a name, or remove the key")
    return words


def _recipe_style(node: Node) -> str:
    if (style := read.text(node)) not in RECIPE_STYLES:
        help = choose_from(style, RECIPE_STYLES, "style")
        raise spec_error(node.place, f"unknown recipe style `{style}`", help)
    return style


def _style_without_recipe(place: Place) -> Problem:
    help = "add `recipe` to an objective, or remove this key"
    return Problem(place, "`recipe_style` says how `recipe` is marked", help)


def _level(ours: tuple[str, ...], node: Node) -> str:
    known = [level for name in ours for level in analyser_of(name).levels]
    if not known:
        raise spec_error(node.place, "no language of this objective has levels", "remove `level`")
    if (level := read.text(node)) not in known:
        raise spec_error(node.place, f"unknown level `{level}`", choose_from(level, known, "level"))
    return level


def _applies(review: Review, language: str) -> bool:
    has_level = review.level in analyser_of(language).levels
    others = review.uses or review.recipe or review.student_tests
    return (
        bool(others)
        or has_level
        or bool(for_language(review.forbid, language, ()))
        or bool({language, EVERY_LANGUAGE} & review.allow.keys())
    )
