"""What the worker needs of a framework, and what all of them say of a test."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod

from .verdicts import Ending

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .plans import TestPlan


class Framework(ABC):
    """After `collect`, `tests` has them all by name, in the framework's own order."""

    def __init__(self, plan: TestPlan) -> None:
        self.plan = plan
        self.tests: dict[str, Any] = {}

    @abstractmethod
    def collect(self) -> None: ...

    @abstractmethod
    def listing(self) -> list[dict[str, Any]]: ...

    @abstractmethod
    def run(self, names: list[str], answer: Callable[[str, Ending], None]) -> None:
        """Run these in order, and `answer` for each as soon as it is over."""


class SourceTest:
    """The function behind a test, which is `attribute` of a module or of a class."""

    def __init__(self, plan: TestPlan, owner: Any, attribute: str) -> None:
        self.plan = plan
        self.owner = owner
        self.function = getattr(owner, attribute, None)
        self.qualified_name = ""
        if not isinstance(owner, type):
            self.qualified_name = attribute
        elif home := next((each for each in owner.__mro__ if attribute in vars(each)), None):
            is_in_suite = home.__module__.rpartition(".")[2] == plan.module.rpartition(".")[2]
            self.qualified_name = f"{home.__qualname__}.{attribute}" if is_in_suite else ""

    def ending(self) -> Ending:
        ending = Ending(self.qualified_name)
        if "__hide_errors__" in getattr(self.function, "__dict__", ()):
            ending.replacing_message = str(self.function.__hide_errors__ or "Test failed")  # type: ignore[union-attr]
        return ending

    def described(self, name: str) -> dict[str, Any]:
        line, last_line = self.plan.lines.get(self.qualified_name, (0, 0))
        title = str(getattr(self.function, "__doc__", None) or "").strip().partition("\n")[0]
        return {
            "name": name,
            "line": line,
            "last_line": last_line,
            "title": f"{title} {name[name.index('[') :]}" if title and "[" in name else title,
            "weight": self._weight(name),
            "hidden": self._mark("__visibility__", "visible") != "visible",
        }

    def _weight(self, name: str) -> float:
        weight = getattr(self.function, "__weight__", 1)
        if not (isinstance(weight, int | float) and math.isfinite(weight) and weight >= 0):
            raise ValueError(f"the weight of {name} is {weight!r}, and must be 0 or more")
        return float(weight)

    def _mark(self, attribute: str, default: object) -> object:
        return getattr(self.function, attribute, getattr(self.owner, attribute, default))
