"""The files that a student starts from, where the instructor gives none."""

from grader import languages
from grader.grading.assignment import names_in
from grader.model.cases import (
    Call,
    Method,
    Variable,
    walk,
)
from grader.model.interface import ANY, Class, Interface, Parameter, Signature, Type
from grader.model.spec import Files, Spec


def interface_of(spec: Spec, language: str, stem: str) -> Interface:
    """The part of the interface that one file's objectives call, with the types that it names."""
    whole = spec.interface
    objectives = [objective for objective in spec.objectives_in(language) if objective.file == stem]
    pending = [Type(name) for objective in objectives for name in names_in(objective)]
    needed: set[str] = set()
    while pending:
        found = pending.pop()
        pending += found.arguments
        if found.name in needed:
            continue
        needed.add(found.name)
        signatures = [whole.signature(found.name)]
        if found.name in whole.classes:
            signatures += whole.classes[found.name].methods.values()
        for signature in filter(None, signatures):
            pending += [signature.returns, *(parameter.type for parameter in signature.parameters)]
        if found.name in whole.aliases:
            pending.append(whole.aliases[found.name])
    return Interface(
        {name: part for name, part in whole.functions.items() if name in needed},
        {name: part for name, part in whole.records.items() if name in needed},
        {name: part for name, part in whole.classes.items() if name in needed},
        {name: part for name, part in whole.aliases.items() if name in needed},
    )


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
    uses: dict[str, dict[str, list[Call | Method]]] = {}
    visible = (e for o in spec.objectives_in(language) if o.file == stem for e in o.examples)
    for example in visible:
        classes: dict[str, str] = {}
        for step in example.case.steps[:100]:
            for found in walk(step.expression):
                if isinstance(found, Call):
                    uses.setdefault(found.name, {}).setdefault("", []).append(found)
                elif isinstance(found, Method) and isinstance(on := found.target, Call | Variable):
                    owner = on.name if isinstance(on, Call) else classes.get(on.name, "")
                    uses.setdefault(owner, {}).setdefault(found.name, []).append(found)
            classes[step.binds] = step.expression.name if isinstance(step.expression, Call) else ""
    # The constructor of a structure brings its selectors with it.
    selectors = tuple(f"{name.lower()}_" for name in uses if name[:1].isupper())
    for name, calls in uses.items():
        if "" not in calls or spec.interface.signature(name):
            continue
        own = _guessed(name, calls[""])
        if not name[0].isupper():
            written = any(isinstance(call, Call) and call.written for call in calls[""])
            if not (written and name.startswith(selectors)):
                part.functions[name] = own
        elif methods := {key: _guessed(key, made) for key, made in calls.items() if key}:
            part.classes[name] = Class(own, methods)
        else:
            part.records[name] = own
    return part


def _guessed(name: str, calls: list[Call | Method]) -> Signature:
    """A parameter is optional from the first that some call leaves out."""
    names = [f"input_{n + 1}" for n in range(max(len(call.arguments) for call in calls))]
    keywords = list(dict.fromkeys(key for call in calls for key, _ in call.keywords))
    width = max(len(call.arguments) + len(call.keywords) for call in calls)
    names = names[: max(width - len(keywords), 0)] + keywords
    least = min(len(call.arguments) + len(call.keywords) for call in calls)
    return Signature(name, tuple(Parameter(p, ANY, n >= least) for n, p in enumerate(names)), ANY)
