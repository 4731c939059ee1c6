"""The check of `recipe`: each function's purpose, contract and examples."""

import re
from collections import defaultdict
from collections.abc import Iterator

from grader.checks import recipe_advice
from grader.checks.source import SourceCheck, SourceGraph, SourceReader, key
from grader.checks.source_results import (
    ContractIncomplete,
    ContractMiscounted,
    ContractMistyped,
    IncompleteRecipe,
    NoFunctions,
    ParametersUnnamed,
    RecipeFailure,
    RecipeGap,
    RecipeResults,
    StepMissing,
    UnclearComment,
)
from grader.languages.analysis import TOP_LEVEL, Definition, Recipe, RecipeStep, Spot, Term
from grader.model.interface import INTEGERS, Interface, Signature, Type
from grader.model.review import ALL, RECIPE_STYLES
from grader.model.spec import Objective

_MAX_FUNCTIONS = 200
_MAX_NAME_CHARACTERS = 100
_ALIKE = {
    **dict.fromkeys(INTEGERS, ("int", "float")),
    "tuple...": ("tuple", "list"),
    "tuple": ("tuple", "list"),
    "set": ("set", "list"),
    "dict": ("dict", "list"),
    "None": ("None", "bool"),
    "Symbol": ("Symbol", "str"),
    "char": ("char", "str"),
}
_LITERALS = {int: "int", bool: "bool", float: "float", str: "str"}


class RecipeCheck(SourceCheck):
    def __init__(self, objective: Objective, reader: SourceReader) -> None:
        super().__init__(objective, reader)
        self.interface = reader.spec.interface
        self.style = RECIPE_STYLES[self.review.recipe_style]
        self._signatures = _signatures_by_key(self.interface)
        self._task_phrases = recipe_advice.task_phrases(reader.spec)

    def examine(self, source: SourceGraph) -> RecipeResults:
        functions, failures = self._choose_functions(source)
        examples = _examples_by_function(source)
        recipes: dict[Definition, Recipe] = {}
        unclear = []
        for function in functions:
            signature = self._signatures.get(key(function.name))
            recipe = recipes[function] = source.parsed.recipe(function, signature, self.interface)
            names = (function.name, *recipe.designed_with)
            count = recipe.examples + sum(len(examples[name]) for name in names)
            for step, gap in self._gaps(function, recipe, signature, count):
                location = source.locate(function.spot)
                sample = recipe.samples[step]
                failures.append(IncompleteRecipe(function.name, gap, sample, location))
            if recipe.doubt:
                unclear.append(UnclearComment(recipe.doubt, source.locate(function.spot)))
        return RecipeResults(
            broke_rule=bool(failures),
            failures=tuple(failures),
            unclear=tuple(unclear),
            advice=tuple(recipe_advice.advise(source, recipes, self._task_phrases)),
        )

    def _choose_functions(
        self, source: SourceGraph
    ) -> tuple[list[Definition], list[RecipeFailure]]:
        """The functions that need a recipe, and a failure for each that is not there."""
        written = _written_functions(source)
        functions: set[Definition] = set()
        absent: list[RecipeFailure] = []
        for name in self.review.recipe:
            if name == ALL:
                chosen = written
            else:
                # A class's name stands for its methods.
                owners = {definition.name for definition in source.find(name)}
                chosen = [f for f in written if owners & {f.name, f.name.partition(".")[0]}]
            if not chosen:
                absent.append(NoFunctions(source.file) if name == ALL else source.not_defined(name))
            functions.update(chosen)
        return sorted(functions, key=lambda function: function.spot)[:_MAX_FUNCTIONS], absent

    def _gaps(
        self, function: Definition, recipe: Recipe, signature: Signature | None, examples: int
    ) -> Iterator[tuple[RecipeStep, RecipeGap]]:
        """A step that the language has no sample of is not asked for."""
        asked = recipe.samples
        if "purpose" in asked and (gap := self._purpose_gap(function, recipe)):
            yield "purpose", gap
        if "contract" in asked and (gap := self._contract_gap(function, recipe, signature)):
            yield "contract", gap
        has_requires = signature and signature.requires and self.style.states_requirements
        if "requirements" in asked and has_requires and not recipe.has_requirements:
            yield "requirements", StepMissing("requirements")
        if "example" in asked and examples == 0:
            yield "example", StepMissing("example")
        if "test" in asked and examples == 1 and signature and self.style.adds_tests:
            yield "test", StepMissing("test")

    def _purpose_gap(self, function: Definition, recipe: Recipe) -> RecipeGap | None:
        if not re.search(r"\w", recipe.purpose):
            return StepMissing("purpose")
        unnamed = [name for name in function.parameters if not _mentions(recipe.purpose, name)]
        if unnamed and self.style.names_parameters:
            return ParametersUnnamed(tuple(unnamed))
        return None

    def _contract_gap(
        self, function: Definition, recipe: Recipe, signature: Signature | None
    ) -> RecipeGap | None:
        if recipe.doubt:
            return None
        if recipe.contract is None:
            return ContractIncomplete() if recipe.has_partial_contract else StepMissing("contract")
        parameters = function.parameters
        if len(recipe.contract) != len(parameters) + 1:
            return ContractMiscounted(len(parameters), len(recipe.contract) - 1)
        if signature and len(signature.parameters) == len(parameters):
            types = [*(parameter.type for parameter in signature.parameters), signature.returns]
            roles = [*parameters, None]
            for term, declared, role in zip(recipe.contract, types, roles, strict=True):
                if not _fits(term, declared, self.interface):
                    return ContractMistyped(term.text, role)
        return None


def _signatures_by_key(interface: Interface) -> dict[str, Signature]:
    signatures = {key(name): signature for name, signature in interface.functions.items()}
    for owner, declared in interface.classes.items():
        for name, signature in declared.methods.items():
            signatures.setdefault(key(f"{owner}.{name}"), signature)
    return signatures


def _written_functions(source: SourceGraph) -> list[Definition]:
    templates = _templates(source)
    return [
        each
        for each in source.definitions.values()
        if each.spot.file not in source.provided and each.name not in templates
        if each.kind == "function" or (each.kind == "test" and source.is_wanted(each.name))
    ]


def _templates(source: SourceGraph) -> set[str]:
    """A function with blanks in it is unfinished work, and no template, if anything needs it."""
    templates = {
        name
        for name, each in source.definitions.items()
        if each.has_blanks and not source.is_wanted(name)
    }
    if not templates:
        return templates
    others = [name for name in source.uses_in if name.partition(".")[0] not in templates]
    return templates - source.reach([TOP_LEVEL, *others])


def _examples_by_function(source: SourceGraph) -> defaultdict[str, set[Spot]]:
    examples = defaultdict(set)
    for owner in source.tests:
        for use in source.uses_in.get(owner, ()):
            if use.kind == "own":
                for name in use.names + use.maybe:
                    examples[name].add(use.spot)
    return examples


def _mentions(purpose: str, parameter: str) -> bool:
    """`flips so far` names `flips-so-far`, and `pred` names `pred?`."""
    words = re.findall(r"[^\W_]+", parameter[:_MAX_NAME_CHARACTERS])
    pattern = r"(?<![^\W_])" + r"[\W_]{0,3}".join(words) + r"s?(?![^\W_])"
    return not words or bool(re.search(pattern, purpose, re.IGNORECASE))


def _fits(term: Term, declared: Type, interface: Interface) -> bool:
    """Only a type that is understood, and that has nothing in common with the declared, fails."""
    names: set[str] = set()
    for option in interface.options(declared):
        if option.name == "Literal":
            names.update(_LITERALS.get(type(value), "Any") for value in option.values)
        else:
            names.add(option.name)
    fitting = {alike for name in names for alike in _ALIKE.get(name, (name,))}
    return not term.kinds or "Any" in names or not fitting.isdisjoint(term.kinds)
