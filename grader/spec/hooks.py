"""Running the instructor's own Python: a `requires`, a `check` or an `inputs`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cache
from types import CodeType
from typing import TYPE_CHECKING, Any

from grader.model.interface import Interface, Requirement
from grader.model.native import record_class
from grader.model.spec import Hook

if TYPE_CHECKING:
    from grader.spec.hook_function import HookFunction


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


def load_hook(hook: Hook, interface: Interface) -> HookFunction:
    """Run the instructor's file, and give the function that the spec names."""
    from grader.spec.hook_function import HookFunction

    return HookFunction(hook, surroundings(interface))
