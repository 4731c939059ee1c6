"""A suite on pytest's own collection, fixtures and protocol for running a test.

Most of what pytest costs is its start. So the warm server configures one session, before there is
any file to read, and each fork collects in its own copy of that.
"""

from __future__ import annotations

import os
import sys

import pytest
from _pytest.config import ConftestImportFailure, _prepareconfig

from .. import errors
from . import watching
from .frameworks import Framework, SourceTest
from .verdicts import Ending

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any

_UNUSED_PLUGINS = (
    "cacheprovider", "doctest", "faulthandler", "junitxml", "pastebin", "setuponly", "setupplan",
    "stepwise", "threadexception", "unraisableexception",
)  # fmt: skip
# The suite's assertions are rewritten already, and its output goes straight to the runner.
_OPTIONS = ("--assert=plain", "--capture=no", "--tb=no", "--override-ini=addopts=")

_warm_session: pytest.Session | None = None


class _Listener:
    """A plugin that writes down how the current test goes."""

    def __init__(self) -> None:
        self.ending = Ending()
        self.has_passed_call = False
        self.error: BaseException | None = None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, Any]:
        report = yield
        self.error = watching.cause_of(call.excinfo.value) if call.excinfo else None
        return report

    def pytest_runtest_logreport(self, report: Any) -> None:
        is_subtest = type(report) is not pytest.TestReport
        if report.failed and is_subtest:
            self.ending.fail(self.error, f"In the case {report.head_line.partition(' ')[2]}:")
        elif report.failed:
            self.ending.fail(self.error, "" if self.error else str(report.longrepr))
        elif report.skipped:
            self.ending.skip()
        elif report.when == "call" and not is_subtest:
            self.has_passed_call = True

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            self.ending.fail(call.excinfo.value)

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            self.ending.fail(RuntimeError(f"the whole suite was skipped ({report.longrepr[2]})"))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: Any) -> Generator[None, Any, Any]:
        for value in item.callspec.params.values() if "callspec" in vars(item) else ():
            watching.present(value)
        return (yield from _without_leaving())

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, Any]:
        return (yield from _without_leaving())

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self) -> Generator[None, Any, Any]:
        return (yield from _without_leaving())


def _without_leaving() -> Generator[None, Any, Any]:
    """What would end pytest's whole session costs one test."""
    try:
        return (yield)
    except (KeyboardInterrupt, pytest.exit.Exception) as leaving:
        raise SystemExit(1).with_traceback(leaving.__traceback__) from None


_listener = _Listener()


def _start_session(root: str, options: list[str]) -> pytest.Session:
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    arguments = [*_OPTIONS, f"--rootdir={root}", f"--confcutdir={root}", "-c", os.devnull]
    arguments += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
    config = _prepareconfig([*arguments, *options], [_listener])
    config._do_configure()
    config.pluginmanager.unregister(name="terminalreporter")
    session = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=session)
    return session


def warm() -> None:
    """The server's folder is the one above every worker's."""
    global _warm_session
    _warm_session = _start_session(os.getcwd(), ["--noconftest"])
    _warm_session.config.pluginmanager._noconftest = False


class Pytest(Framework):
    def collect(self) -> None:
        path, options = self.plan.suite_path, self.plan.pytest_options
        try:
            if _warm_session and not options:
                session = _warm_session
            else:
                session = _start_session(errors.folder, [*options, path])
            items = session.perform_collect([path])
        except ConftestImportFailure as failure:
            raise failure.cause from None
        except pytest.UsageError as error:
            raise _root_cause(_listener.ending.error or error) from None
        if _listener.ending.error:
            raise _root_cause(_listener.ending.error)
        self.tests = {item.nodeid.partition("::")[2]: item for item in items}

    def listing(self) -> list[dict[str, Any]]:
        return [
            self._source_of(item).described(name) | {"is_set_aside": _is_set_aside(item)}
            for name, item in self.tests.items()
        ]

    def _source_of(self, item: Any) -> SourceTest:
        owner = getattr(item, "cls", None) or sys.modules.get(self.plan.module)
        return SourceTest(self.plan, owner, getattr(item, "originalname", item.name))

    def run(self, names: list[str], answer: Callable[[str, Ending], None]) -> None:
        items = [self.tests[name] for name in names]
        for name, item, following in zip(names, items, [*items[1:], None], strict=False):
            ending = _listener.ending = self._source_of(item).ending()
            _listener.has_passed_call = False
            try:
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            except Exception as error:
                ending.fail(error)
            if ending.verdict == "passed" and not _listener.has_passed_call:
                ending.fail(None)
            answer(name, ending)


def _is_set_aside(item: Any) -> bool:
    """By the marks of its `pytest.param`. A condition may turn on the program."""
    for mark in item.callspec.marks if "callspec" in vars(item) else ():
        has_condition = bool(mark.args) or "condition" in mark.kwargs
        if mark.name == "skip" or (mark.name == "xfail" and not has_condition):
            return True
    return False


def _root_cause(error: BaseException) -> BaseException:
    """pytest wraps an error of collection in a page of its own traceback."""
    is_wrapper = isinstance(error, pytest.Collector.CollectError | ConftestImportFailure)
    return error.__cause__ if is_wrapper and error.__cause__ else error
