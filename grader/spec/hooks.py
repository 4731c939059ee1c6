"""Running the instructor's own Python: a `requires`, a `check` or an `inputs`."""

import math
import sys
from collections.abc import Callable, Mapping
from functools import cache
from types import CodeType, ModuleType
from typing import Any

from grader.model.errors import spec_error
from grader.model.interface import Interface, Requirement
from grader.model.native import record_class
from grader.model.spec import Hook


def surroundings(interface: Interface) -> dict[str, Any]:
    """What the instructor's Python can name, beside the built-ins."""
    records = {
        name: record_class(name, tuple(field.name for field in record.parameters))
        for name, record in interface.records.items()
    }
    return {"math": math, **records}


@cache
def _compiled(text: str) -> CodeType:
    return compile(f"({text}\n)", "<requires>", "eval")


def holds(requirement: Requirement, names: Mapping[str, Any]) -> bool:
    """Evaluate a `requires` among native values. Its own errors are the caller's to handle."""
    return bool(eval(_compiled(requirement.text), dict(names)))


def load_hook(hook: Hook, interface: Interface) -> Callable[..., Any]:
    """Run the instructor's file, and give the function that the spec names."""
    module = ModuleType("archie_hook")
    vars(module).update(surroundings(interface))
    sys.modules[module.__name__] = module  # Dataclasses look for their module.
    try:
        exec(compile(hook.source, hook.file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        message = f"{hook.file} does not load: {type(error).__name__}: {error}"
        raise spec_error(hook.place, message, "run that file with Python, and mend it") from None
    function: Callable[..., Any] | None = getattr(module, hook.name, None)
    if not callable(function):
        raise spec_error(hook.place, f"{hook.file} has no function `{hook.name}`", "define it")
    return function
