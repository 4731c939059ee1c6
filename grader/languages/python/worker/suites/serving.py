"""Answering the runner's requests for a suite.

A load runs only the student's modules, as tolerantly as for examples. The suite is collected within
the first test's call, so that nothing of its own is ever left out as a stray statement.
"""

from __future__ import annotations

import builtins
import json
import sys

from .. import errors, importing, limits, serving
from ..running import TolerantRun
from . import gradescope, output, plans, verdicts, watching
from .guarding import TrickGuard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .frameworks import Framework

# A fork inherits these for nothing, where each student would otherwise pay to import them.
_COMMON = ("dataclasses", "datetime", "doctest", "math", "random", "typing", "unittest.mock")
_CONTROL_PREFIX = "no test "  # As in model/suites.py, which a worker cannot import.


def prepare(arguments: list[str]) -> None:
    real_input = builtins.input
    serving.prepare(arguments)
    importing.allowed_packages.append("pytest")  # A program may hold its author's own tests.
    builtins.input = real_input  # A suite may look for the prompt in what was printed.
    for name in _COMMON:
        __import__(name)
    gradescope.install()
    vars(builtins)[watching.NAME] = watching
    limits.measure_runtime()


def warm_frameworks() -> None:
    from . import with_doctest, with_unittest  # noqa: F401

    if "pytest" in sys.modules:
        from . import with_pytest

        with_pytest.warm()
    limits.measure_runtime()


def main() -> None:
    serving.main(SuiteResponder)


def _framework(plan: plans.TestPlan) -> Framework:
    if plan.framework == "pytest":
        from .with_pytest import Pytest

        return Pytest(plan)
    if plan.framework == "doctest":
        from .with_doctest import Doctest

        return Doctest(plan)
    from .with_unittest import Unittest

    return Unittest(plan)


class SuiteResponder(serving.Responder):
    """It loads once. A framework leaves too much behind for its process to be used again."""

    def load(self, request: dict[str, Any]) -> None:
        try:
            importing.compiled(request["file"]).statements()
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            self.reply(json.dumps(errors.does_not_load(error, request["file"])))
            return
        self.plan = plans.install()
        self.framework = _framework(self.plan)
        self.guard = TrickGuard()
        self.collection_error: BaseException | None = None
        output.install()
        sys.argv = [self.plan.suite]
        sys.modules["random"].seed(0)
        importing.uncover_own_modules(keep_packages=True)  # The frameworks are among those.
        self.is_running = True
        self._import_programs(request["skip"], request["only_definitions"])
        self.is_running = False
        self.reply('["loaded"]')

    def _import_programs(self, skip: list[int], only_definitions: bool) -> None:
        importing.current_load = TolerantRun(skip, only_definitions, self.reply_in_load)
        for name in self.plan.imported_at_once():
            try:
                # It is the suite that imports, so a program called `queue.py` is the one found.
                exec(compile(f"__import__({name!r})", self.plan.suite_path, "exec"), {})
            except Exception as error:
                self.reply_in_load(errors.reply_for(error))
        importing.current_load = None
        # A program that ends by running the suite on itself has left that half made.
        for name in (self.plan.module, "conftest"):
            sys.modules.pop(name, None)
        watching.broken.clear()

    def run(self, cases: list[list[list[Any]]]) -> None:
        steps = [case[0][0] for case in cases]
        self.is_running = True
        self.guard.check()
        self._collect()
        if steps[0][0] == "listtests":
            self.reply(self._listing())
        else:
            self._run_tests([name for _, name in steps])
        self.is_running = False

    def _collect(self) -> None:
        try:
            self.framework.collect()
        except BaseException as error:
            self.collection_error = watching.cause_of(error)
        self.guard.watch_suite()

    def _listing(self) -> str:
        if error := self.collection_error or next(iter(watching.broken.values()), None):
            return json.dumps(verdicts.why_not_collected(error))
        try:
            return json.dumps(["listed", self.framework.listing()])
        except ValueError as unfit:
            return errors.reply_for(unfit)

    def _run_tests(self, names: list[str]) -> None:
        found = [name for name in names if name in self.framework.tests]
        unanswered = iter(names)

        def answer(name: str, ending: verdicts.Ending) -> None:
            for earlier in iter(unanswered.__next__, name):
                self._answer_absent(earlier)
            self.guard.check()
            self.reply(json.dumps(verdicts.reply(ending, self.guard.finding)))
            self._begin_test()

        self._begin_test()
        self.framework.run(found, answer)
        for name in unanswered:
            self._answer_absent(name)

    def _begin_test(self) -> None:
        watching.begin_test()
        output.begin_test()
        serving.forget_empty_reads()

    def _answer_absent(self, name: str) -> None:
        if name.startswith(_CONTROL_PREFIX):
            self.reply(json.dumps(["missing", name]))
        else:
            error = self.collection_error or watching.why_broken(name)
            self.reply(json.dumps(verdicts.not_collected(error)))
