"""The reference's docstrings, run by doctest among the names of the student's module."""

from __future__ import annotations

import doctest
import importlib

from . import watching
from .frameworks import Framework
from .verdicts import Ending

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .plans import TestPlan


class Doctest(Framework):
    def __init__(self, plan: TestPlan) -> None:
        super().__init__(plan)
        # doctest compiles each example by this name, so it finds the rewritten one.
        vars(doctest)["compile"] = self._compile

    def _compile(self, source: str, *arguments: Any) -> Any:
        return self.plan.example_code.get(source) or compile(source, *arguments)

    def collect(self) -> None:
        self.names = vars(importlib.import_module(self.plan.program))
        self.tests = self.plan.docstrings

    def listing(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "line": line, "last_line": last, "title": f"examples of {name}"}
            for name, (_, line, last) in self.tests.items()
        ]

    def run(self, names: list[str], answer: Callable[[str, Ending], None]) -> None:
        for name in names:
            text, line, _ = self.tests[name]
            test = doctest.DocTestParser().get_doctest(text, self.names, name, None, line)
            runner = _Runner()
            try:
                runner.run(test)
                if not runner.examples_run:
                    runner.ending.skip()
            except KeyboardInterrupt as error:
                runner.ending.fail(error)
            answer(name, runner.ending)


class _Runner(doctest.DocTestRunner):
    def __init__(self) -> None:
        super().__init__(verbose=False, optionflags=doctest.FAIL_FAST)
        self.ending = Ending()
        self.examples_run = 0

    def report_start(self, out: Any, test: Any, example: Any) -> None:
        self.examples_run += 1

    def report_failure(self, out: Any, test: Any, example: Any, got: str) -> None:
        if got.startswith("Traceback (most recent call last):"):
            got = got.strip().rpartition("\n")[2]
        wanted = example.exc_msg or example.want
        self.ending.shown = _shown(wanted), _shown(got)
        self._fail(test, example, None)

    def report_unexpected_exception(self, out: Any, test: Any, example: Any, exc_info: Any) -> None:
        self._fail(test, example, watching.cause_of(exc_info[1]))

    def _fail(self, test: Any, example: Any, error: BaseException | None) -> None:
        self.ending.fail(error)
        self.ending.line = test.lineno + example.lineno


def _shown(output: str) -> str:
    return watching.without_addresses(output.removesuffix("\n")) or "nothing"
