"""A suite on unittest's own loader, and its own handling of class and module fixtures."""

from __future__ import annotations

import importlib
import unittest
from collections import deque

from . import watching
from .frameworks import Framework, SourceTest
from .verdicts import Ending

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


class Unittest(Framework):
    def collect(self) -> None:
        module = importlib.import_module(self.plan.module)
        loader = unittest.TestLoader()
        cases = list(_cases(loader.loadTestsFromModule(module)))
        if loader.errors:
            raise RuntimeError(str(loader.errors[0]).strip().rpartition("\n")[2])
        for case in cases:
            name = "::".join(case.id().removeprefix(f"{type(case).__module__}.").rsplit(".", 1))
            # One method may be given to the loader many times, with other arguments.
            repeats = (f"{name}[{number}]" for number in range(1, len(cases) + 1))
            if name in self.tests:
                name = next(each for each in repeats if each not in self.tests)
            self.tests[name] = case

    def listing(self) -> list[dict[str, Any]]:
        return [self.source_of(name).described(name) for name in self.tests]

    def source_of(self, name: str) -> SourceTest:
        case = self.tests[name]
        return SourceTest(self.plan, type(case), case._testMethodName)

    def run(self, names: list[str], answer: Callable[[str, Ending], None]) -> None:
        waiting = deque(names)
        while waiting:
            result = _Result()
            try:
                _OneByOne(self, waiting, result, answer).run(result)
            except BaseException as error:
                # unittest lets an interrupt through, and an exit in `setUpClass`.
                if waiting:
                    result.ending.fail(watching.cause_of(error))
                    answer(waiting.popleft(), result.ending)


def _cases(suite: Any) -> Iterator[Any]:
    for part in suite:
        if isinstance(part, unittest.BaseTestSuite):
            yield from _cases(part)
        else:
            yield part


class _Result(unittest.TestResult):
    """`fixture` is how the latest class or module fixture went wrong."""

    def __init__(self) -> None:
        super().__init__()
        self.begin(Ending())
        self.fixture = Ending()

    def begin(self, ending: Ending) -> None:
        self.ending = ending
        self.has_started = self.has_succeeded = False

    def finished(self) -> Ending:
        if not self.has_started and self.fixture.verdict == "skipped":
            self.ending.skip()
        elif not self.has_started:
            self.ending.fail(self.fixture.error)
        elif not self.has_succeeded and self.ending.verdict == "passed":
            self.ending.fail(None)
        return self.ending

    def _current_ending(self) -> Ending:
        if self.has_started:
            return self.ending
        self.fixture = Ending()
        return self.fixture

    def startTest(self, test: Any) -> None:
        self.has_started = True

    def addSuccess(self, test: Any) -> None:
        self.has_succeeded = True

    def addError(self, test: Any, err: Any) -> None:
        self._current_ending().fail(watching.cause_of(err[1]))

    def addFailure(self, test: Any, err: Any) -> None:
        self.addError(test, err)

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            case = subtest.id().removeprefix(test.id()).strip()
            self.ending.fail(err[1], f"In the case {case}:")

    def addSkip(self, test: Any, reason: str) -> None:
        self._current_ending().skip()

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        self.ending.skip()

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.ending.fail(None, "It passed, and the suite expects it to fail.")


class _OneByOne(unittest.TestSuite):
    """unittest asks for the next test when the last is over, which is the time to answer."""

    def __init__(
        self,
        framework: Unittest,
        waiting: deque[str],
        result: _Result,
        answer: Callable[[str, Ending], None],
    ) -> None:
        super().__init__()
        self.framework = framework
        self.waiting = waiting
        self.result = result
        self.answer = answer

    def __iter__(self) -> Iterator[Any]:
        while self.waiting:
            self.result.begin(self.framework.source_of(self.waiting[0]).ending())
            yield self.framework.tests[self.waiting[0]]
            self.answer(self.waiting.popleft(), self.result.finished())

    def _removeTestAtIndex(self, index: int) -> None:
        pass
