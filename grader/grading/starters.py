"""The files that a student starts from, where the instructor gives none."""

from collections.abc import Sequence

from grader import languages
from grader.grading.assignment import names_in
from grader.model.cases import Call, Expression, Method, Variable, walk
from grader.model.interface import ANY, Class, Interface, Parameter, Signature, Type, split_name
from grader.model.spec import Files, Spec

_MAX_STEPS = 100
"""A longer example is a loop, whose later rounds call nothing new."""


def interface_of(spec: Spec, language: str, stem: str) -> Interface:
    """The part of the interface that one file's objectives call, with the types that it names."""
    whole = spec.interface
    objectives = [objective for objective in spec.objectives_in(language) if objective.file == stem]
    needed = _reachable(whole, [name for objective in objectives for name in names_in(objective)])
    return Interface(
        {name: part for name, part in whole.functions.items() if name in needed},
        {name: part for name, part in whole.records.items() if name in needed},
        {name: part for name, part in whole.classes.items() if name in needed},
        {name: part for name, part in whole.aliases.items() if name in needed},
        whole.exact_signatures if any(map(whole.signature, needed)) else "",
    )


def _reachable(whole: Interface, names: list[str]) -> set[str]:
    """These names, and those of all the types that their signatures lead to."""
    pending = [Type(name) for name in names]
    needed: set[str] = set()
    while pending:
        found = pending.pop()
        pending += found.arguments
        if found.name in needed:
            continue
        needed.add(found.name)
        if owner := split_name(found.name)[0]:
            pending.append(Type(owner))
        pending += [Type(each.name) for each in whole.functions_of(found.name).values()]
        signatures = [whole.signature(found.name)]
        if found.name in whole.classes:
            signatures += whole.classes[found.name].methods.values()
        for signature in filter(None, signatures):
            pending += [signature.returns, *(parameter.type for parameter in signature.parameters)]
        if found.name in whole.aliases:
            pending.append(whole.aliases[found.name])
    return needed


def starters_of(spec: Spec, language: str) -> Files:
    """The instructor's starter files, and for each that is lacking, one from the interface."""
    ours = languages.get(language)
    made = {}
    for stem in spec.stems(language):
        part = _with_undeclared(interface_of(spec, language, stem), spec, language, stem)
        text = ours.starter(part)
        if part == Interface():
            text = f"{text.strip()}\n{ours.comment} Write your program here.\n".lstrip()
        made[stem + ours.suffix] = text.encode()
    return made | spec.starter.get(language, {})


def _with_undeclared(part: Interface, spec: Spec, language: str, stem: str) -> Interface:
    """Add what visible examples call but no interface declares. A capital marks a class."""
    calls, method_calls = _visible_calls(spec, language, stem)
    # The constructor of a structure brings its selectors with it.
    selectors = tuple(f"{name.lower()}_" for name in calls if name[:1].isupper())
    for name, its_calls in calls.items():
        if spec.interface.signature(name):
            continue
        signature = _guessed_signature(name, its_calls)
        if not name[0].isupper():
            is_selector = name.startswith(selectors) and any(call.written for call in its_calls)
            if not is_selector:
                part.functions[name] = signature
        elif name in method_calls:
            methods = {key: _guessed_signature(key, its) for key, its in method_calls[name].items()}
            part.classes[name] = Class(signature, methods)
        else:
            part.records[name] = signature
    return part


def _visible_calls(
    spec: Spec, language: str, stem: str
) -> tuple[dict[str, list[Call]], dict[str, dict[str, list[Method]]]]:
    """The calls in one file's visible examples by name, and those of methods by class and name."""
    calls: dict[str, list[Call]] = {}
    method_calls: dict[str, dict[str, list[Method]]] = {}
    objectives = [objective for objective in spec.objectives_in(language) if objective.file == stem]
    for example in (example for objective in objectives for example in objective.examples):
        made_by: dict[str, str] = {}
        for step in example.case.steps[:_MAX_STEPS]:
            for found in walk(step.expression):
                if isinstance(found, Call):
                    calls.setdefault(found.name, []).append(found)
                elif isinstance(found, Method):
                    methods = method_calls.setdefault(_class_of(found.target, made_by), {})
                    methods.setdefault(found.name, []).append(found)
            made_by[step.binds] = step.expression.name if isinstance(step.expression, Call) else ""
    return calls, method_calls


def _class_of(target: Expression, made_by: dict[str, str]) -> str:
    if isinstance(target, Call):
        return target.name
    return made_by.get(target.name, "") if isinstance(target, Variable) else ""


def _guessed_signature(name: str, calls: Sequence[Call | Method]) -> Signature:
    """A parameter is optional from the first that some call leaves out."""
    counts = [len(call.arguments) + len(call.keywords) for call in calls]
    keywords = list(dict.fromkeys(key for call in calls for key, _ in call.keywords))
    positional = min(max(len(call.arguments) for call in calls), max(counts) - len(keywords))
    names = [f"input_{position + 1}" for position in range(positional)] + keywords
    required = min(counts)
    parameters = (Parameter(each, ANY, position >= required) for position, each in enumerate(names))
    return Signature(name, tuple(parameters), ANY)
