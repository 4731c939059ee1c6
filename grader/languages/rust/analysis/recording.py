"""The steps that one `#[test]` takes, and what it claims of their results."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from grader.languages.analysis import Claim, Spot
from grader.model import cases
from grader.model.cases import Call, Constant, Expression, Step, Variable
from grader.model.values import children

MAX_ITEMS = 20_000
_MAX_WORK = 300_000
_MAX_STEPS = 2000
_WORK_PER_STEP = 20
MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class CannotFollow(Exception):
    """A test does something outside the grammar that we follow."""


class Leaving(CannotFollow):
    """A `break`, `continue` or `return`, on its way to what it leaves."""

    def __init__(self, keyword: str, value: Any = None) -> None:
        super().__init__(keyword)
        self.keyword = keyword
        self.value = value


class TestEnded(Exception):
    """The test has panicked, and that is recorded."""


# Tests are not compiled first, so what they do to a value can fail in any of Python's ways.
FOLLOWING_ERRORS = (
    CannotFollow,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    SyntaxError,
)


class StepResult(Struct, frozen=True):
    """What the step at `index` gives. It may have been `cast` to a kind of number."""

    index: int
    cast: Callable[[Any], Any] | None = None


class ErrValue(Struct, frozen=True):
    """An `Err(...)` that a test wrote, with its text if it holds one."""

    message: str | None


class WorkBudget:
    """All of a program's tests share one, since they are followed in ARCHIE's own process."""

    def __init__(self) -> None:
        self._left = _MAX_WORK

    def spend(self, units: int) -> None:
        self._left -= units
        if self._left < 0:
            raise CannotFollow


class TestRecording:
    def __init__(self, budget: WorkBudget) -> None:
        self.budget = budget
        self.steps: list[Step] = []
        self.about: list[frozenset[str]] = []
        """For each step, the functions and classes that its result depends on."""
        self.claims: list[tuple[Spot, Claim]] = []
        self.answers: dict[StepResult, Any] = {}
        """Those that the test has looked at."""
        self.verdicts: list[tuple[Spot, bool]] = []
        """Whether each assertion held that was made of those answers."""
        self.has_hidden_errors = False
        """Whether `.ok()` may have made an `Err` into a `None`."""

    def add_step(self, expression: Expression, *, observed: bool = True) -> StepResult:
        if len(self.steps) >= _MAX_STEPS:
            raise CannotFollow
        self.budget.spend(_WORK_PER_STEP)
        parts = list(cases.walk(expression))
        earlier = (self.about[int(part.name[1:])] for part in parts if isinstance(part, Variable))
        called = frozenset(part.name for part in parts if isinstance(part, Call))
        self.about.append(called.union(*earlier))
        self.steps.append(Step(expression, f"v{len(self.steps)}", observed))
        return StepResult(len(self.steps) - 1)

    def expression(self, value: Any) -> Expression:
        if isinstance(value, StepResult):
            return Variable(f"v{value.index}")
        return Constant(self._plain(value))

    def _plain(self, value: Any) -> Any:
        """A value of the model. To build one out of itself again and again is refused."""
        parts = [value]
        for part in parts:
            if len(parts) > MAX_ITEMS or isinstance(part, StepResult | ErrValue):
                raise CannotFollow
            parts += children(part)
        self.budget.spend(len(parts))
        return value

    def add_claim(
        self, spot: Spot, left: Any, relation: Any, right: Any, within: float | None = None
    ) -> None:
        if not isinstance(left, StepResult):
            if not isinstance(right, StepResult):
                return  # It asks nothing of the program.
            left, relation, right = right, MIRRORED[relation], left
        if isinstance(right, ErrValue):
            claim = _error_claim(left, relation, right)
        elif isinstance(right, StepResult):
            claim = Claim(left.index, relation, None, within, right.index)
        else:
            claim = Claim(left.index, relation, self._plain(right), within)
        if claim.relation not in ("raises", "returns") and not self.steps[left.index].observed:
            raise CannotFollow
        self.claims.append((spot, claim))


def _error_claim(result: StepResult, relation: str, error: ErrValue) -> Claim:
    if relation != "==":
        return Claim(result.index, "returns")
    if error.message is None:
        return Claim(result.index, "raises", says_more=True)
    return Claim(result.index, "raises", message=error.message, is_whole_message=True)
