"""A warning of examples that seem to mean a standard module, and so ask students to define it."""

import sys
from collections.abc import Iterator

from grader.model.cases import Code, Steps, expressions
from grader.model.errors import Problem
from grader.model.spec import SPEC_LANGUAGE, Spec, Subject
from grader.spec.borrowed import reference_sources
from grader.spec.python_reference import names_of_reference


def unimported_modules(spec: Spec) -> Iterator[Problem]:
    defined = names_of_reference(reference_sources(spec)).defined
    for objective in spec.objectives:
        for item in objective.entries:
            if isinstance(item, Subject):
                continue
            for name in sorted(_modules_needed(item.case.steps) - defined):
                message = f"`{name}` is taken for a name that students must define"
                help = f"for Python's module, write `import {name}` under `constants`"
                yield Problem(item.place, message, help)


def _modules_needed(steps: Steps) -> set[str]:
    codes = (part for part in expressions(steps) if isinstance(part, Code))
    return {
        name
        for code in codes
        for name in code.needs
        if code.language == SPEC_LANGUAGE and name in sys.stdlib_module_names
    }
