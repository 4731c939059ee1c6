"""Warnings of names in examples that may be either Python's own or the student's."""

import sys
from collections.abc import Iterator

import msgspec

from grader.model.cases import Code, Equals, Example, Steps, expressions
from grader.model.errors import Problem
from grader.model.spec import SPEC_LANGUAGE, Spec, Subject
from grader.model.values import Dict, List, Record, Set, Tuple, parts_of
from grader.spec.borrowed import reference_sources
from grader.spec.python_reference import names_of_reference

_DICT_CLASSES = ("Counter", "OrderedDict")
_MATH_CONSTANTS = ("pi", "e", "tau", "inf", "nan")


def unimported_names(spec: Spec) -> Iterator[Problem]:
    defined = names_of_reference(reference_sources(spec)).defined
    for objective in spec.objectives:
        for item in objective.entries:
            if isinstance(item, Subject):
                continue
            for name in sorted(_library_names_needed(item.case.steps) - defined):
                message = f"`{name}` is taken for a name that students must define"
                yield Problem(item.place, message, _how_to_import(name))


def _library_names_needed(steps: Steps) -> set[str]:
    codes = (part for part in expressions(steps) if isinstance(part, Code))
    needed = (name for code in codes if code.language == SPEC_LANGUAGE for name in code.needs)
    return {name for name in needed if name in sys.stdlib_module_names or name in _MATH_CONSTANTS}


def _how_to_import(name: str) -> str:
    if name in _MATH_CONSTANTS:
        return f"for Python's number, write `from math import {name}` under `constants`"
    return f"for Python's module, write `import {name}` under `constants`"


def classes_met_by_dicts(spec: Spec) -> Iterator[Problem]:
    """`{}` passes `make() == Counter()`, which is wrong if students are to write a `Counter`."""
    if SPEC_LANGUAGE in spec.references or spec.interface.functions or spec.interface.classes:
        return
    told: set[str] = set()
    for objective in spec.objectives:
        if SPEC_LANGUAGE not in objective.languages:
            continue
        for example in (*objective.examples, *objective.hidden):
            for name in sorted(_dict_classes(example) - told):
                told.add(name)
                message = f"a plain dict would pass for this `{name}`, since it may be Python's"
                help = (
                    f"if it is, write `from collections import {name}` under `constants`. "
                    "If students define it, give a `reference` or declare it under `interface`"
                )
                yield Problem(example.place, message, help)


def _dict_classes(example: Example) -> set[str]:
    answers = [rule.value for rule in example.case.expectations if isinstance(rule, Equals)]
    # To search their text is far quicker than to walk large answers.
    if b'["record",' not in msgspec.json.encode(answers):
        return set()
    records = (part for part in parts_of(List(tuple(answers))) if isinstance(part, Record))
    return {record.name for record in records if _may_be_a_dict(record)}


def _may_be_a_dict(record: Record) -> bool:
    """`Counter(3)` cannot be, and `Counter(a=1)` is never taken for one."""
    if record.name not in _DICT_CLASSES or record.fields or len(record.items) > 1:
        return False
    return all(isinstance(item, str | List | Tuple | Set | Dict) for item in record.items)
