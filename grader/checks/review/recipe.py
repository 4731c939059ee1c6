"""`recipe`: each function's purpose, contract and examples."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from grader.checks.review.source import Remarks, Source, key
from grader.languages.analysis import Definition, Recipe, Spot, Term
from grader.model.interface import INTEGERS, Interface, Signature, Type
from grader.model.review import ALL

_MAX_FUNCTIONS = 200
_ALIKE = {
    **dict.fromkeys(INTEGERS, ("int", "float")),
    "tuple...": ("tuple", "list"),
    "tuple": ("tuple", "list"),
    "set": ("set", "list"),
    "dict": ("dict", "list"),
    "None": ("None", "bool"),
    "Symbol": ("Symbol", "str"),
}
_LITERALS = {int: "int", bool: "bool", float: "float", str: "str"}


def functions_of(source: Source, names: Sequence[str], remarks: Remarks) -> list[Definition]:
    written = [
        definition
        for definition in source.reading.definitions.values()
        if definition.spot.file not in source.given
        and (
            definition.kind == "function"
            or (definition.kind == "test" and source.is_wanted(definition.name))
        )
    ]
    found: list[Definition] = []
    for name in names:
        if name == ALL:
            chosen = written
        else:
            owners = {definition.name for definition in source.find(name)}
            chosen = [f for f in written if {f.name, f.name.partition(".")[0]} & owners]
        if not chosen:
            remarks.failures.append(source.absent("any function" if name == ALL else name))
        found += chosen
    return sorted(set(found), key=lambda function: function.spot)[:_MAX_FUNCTIONS]


def signature_for(function: Definition, interface: Interface) -> Signature | None:
    declared = dict(interface.functions)
    for name, each in interface.classes.items():
        declared |= {f"{name}.{method}": found for method, found in each.methods.items()}
    return next((s for name, s in declared.items() if key(name) == key(function.name)), None)


def check(
    source: Source, functions: list[Definition], interface: Interface, remarks: Remarks
) -> dict[Definition, Recipe]:
    examples: dict[str, set[Spot]] = defaultdict(set)
    for owner in source.tests:
        for use in source.uses_in.get(owner, ()):
            for name in use.names + use.maybe if use.kind == "own" else ():
                examples[name].add(use.spot)
    recipes = {}
    for function in functions:
        signature = signature_for(function, interface)
        recipe = recipes[function] = source.reading.recipe(function, signature, interface)
        count = len(examples[function.name]) + recipe.examples
        for gap, sample in _gaps(function, recipe, signature, interface, count):
            message = f"{function.name} {gap}. It could look like this: {sample}"
            remarks.failures.append(source.failure(message, function.spot))
        if recipe.doubt:
            message = f"I could not understand “{recipe.doubt}”, and took no mark for it."
            remarks.flags.append(source.flag(message, function.spot))
    return recipes


def _gaps(
    function: Definition,
    recipe: Recipe,
    signature: Signature | None,
    interface: Interface,
    examples: int,
) -> Iterator[tuple[str, str]]:
    samples, contract = recipe.samples, recipe.contract
    unnamed = [f"`{name}`" for name in function.parameters if not _names(recipe.purpose, name)]
    if "purpose" in samples and not re.search(r"\w", recipe.purpose):
        yield "has no purpose", samples["purpose"]
    elif "purpose" in samples and unnamed:
        yield f"has a purpose that does not name {' or '.join(unnamed)}", samples["purpose"]
    if "contract" in samples and not recipe.doubt:
        wanted = len(function.parameters)
        if contract is None:
            yield "has no full contract", samples["contract"]
        elif (given := len(contract) - 1) != wanted:
            gap = f"takes {wanted} argument{'s' * (wanted != 1)}, but its contract has {given}"
            yield gap, samples["contract"]
        elif signature and len(signature.parameters) == wanted:
            types = [*(parameter.type for parameter in signature.parameters), signature.returns]
            roles = [*(f"`{name}`" for name in function.parameters), "the result"]
            for term, declared, role in zip(contract, types, roles, strict=True):
                if not _fits(term, declared, interface):
                    yield f"has `{term.text}` in its contract for {role}", samples["contract"]
                    break
    needs_requirements = "requirements" in samples and signature and signature.requires
    if needs_requirements and not recipe.has_requirements:
        yield "does not state its requirements", samples["requirements"]
    if not examples:
        yield "has no example", samples["example"]
    elif examples == 1 and signature and "test" in samples:
        yield "has an example, but no test beside it", samples["test"]


def _names(purpose: str, parameter: str) -> bool:
    """`flips so far` names `flips-so-far`, and `pred` names `pred?`."""
    words = re.findall(r"[^\W_]+", parameter[:100])
    pattern = r"(?<![^\W_])" + r"[\W_]{0,3}".join(words) + r"s?(?![^\W_])"
    return not words or bool(re.search(pattern, purpose, re.IGNORECASE))


def _fits(term: Term, declared: Type, interface: Interface) -> bool:
    """Only a type that is understood, and that has nothing in common with the declared, fails."""
    options = interface.options(declared)
    names = {option.name for option in options if option.name != "Literal"}
    names |= {_LITERALS.get(type(v), "Any") for option in options for v in option.values}
    fitting = {alike for name in names for alike in _ALIKE.get(name, (name,))}
    return not term.kinds or "Any" in names or not fitting.isdisjoint(term.kinds)
