"""Runs in the student's worker, as a program like any other. `replay.py` says what it is for.

It has the standard library and the worker's own modules. Nothing that it reports is trusted.
"""

from __future__ import annotations

import ast
import builtins
import io
import json
import math
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from types import FunctionType, SimpleNamespace
from typing import Any

MAX_CALLS = 5000
setting: dict[str, Any] = {}
modules: dict[str, Any] = {}
statements: dict[str, list[ast.stmt]] = {}
stand_ins: dict[str, Any] = {}
threads: list[list[str]] = []
seen: list[Any] = []
watching: list[Any] = []
changed: dict[int, Any] = {}
"""By identity, each argument that a stand-in may have changed, with the call that did."""
lately = SimpleNamespace(names=set(), threads=[], stale=False)


class Unanswered(BaseException):
    pass


class Unread(BaseException):
    """A test looks at a field that only the student's own class has."""


def note(name: str, thread: int, *, answered: bool) -> None:
    for watcher in watching:
        watcher.used.add(name)
        watcher.threads.append(thread)
        watcher.unanswered |= not answered


class Unknown:
    """The result of a call that has no answer yet. Any use of it ends the assertion."""

    def __init__(self, name: str, thread: int) -> None:
        vars(self)["origin"] = name, thread

    def __getattr__(self, *_: object) -> Any:
        note(*vars(self)["origin"], answered=False)
        raise Unanswered

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __bool__ = __len__ = __getattr__
    __iter__ = __getitem__ = __contains__ = __sub__ = __rsub__ = __getattr__


@contextmanager
def assertion(file: str, line: int, reads: Sequence[str] = (), names: Any = None) -> Iterator[None]:
    """Notes how an assertion went, and lets the test go on. It `reads` some of the `names`."""
    watcher = SimpleNamespace(used=set(), threads=[], unanswered=False)
    watching.append(watcher)
    for thing in (names.get(name, vars(modules[file]).get(name)) for name in reads):
        if type(thing) is Unknown:
            note(*vars(thing)["origin"], answered=False)
        elif id(thing) in changed:
            _, name, thread, answered = changed[id(thing)]
            watcher.unanswered |= not answered
            if answered:
                note(name, thread, answered=True)
    state = "held"
    try:
        yield
    except BaseException as error:
        is_failure = isinstance(error, AssertionError) or hasattr(error, "answered")
        state = "failed" if is_failure else "unread" if isinstance(error, Unread) else "broken"
    watching.pop()
    state = "unanswered" if watcher.unanswered else state
    asked = (watcher.threads or lately.threads)[-20:]
    if len(seen) < MAX_CALLS:
        seen.append([file, line, state, [*watcher.used], [*lately.names], asked])
    lately.stale = True


class Thread:
    """One call of a function, or the life of one object."""

    def __init__(self, name: str) -> None:
        self.name, self.number, self.last = name, len(threads), 0
        self.calls: list[str] = []
        threads.append(self.calls)

    def call(self, name: str, arguments: Any, keywords: dict[str, Any]) -> Any:
        values = [*(arguments or ()), *keywords.values()]
        encode = sys.modules["archie_worker.encoding"].Encoder(setting["records"], bool).encode
        given = "null" if arguments is None else f"[{','.join(map(encode, values))}]"
        text = f"[{json.dumps(name)},{given},{json.dumps([*keywords])}]"
        if '["opaque",' not in text and len(self.calls) < MAX_CALLS and self.number < MAX_CALLS:
            self.calls.append(text)
        answer = setting["answers"].get(f"{self.last} {text}")
        self.last = answer[0] if answer else -1
        if lately.stale:
            vars(lately).update(names=set(), threads=[], stale=False)
        lately.names.add(self.name)
        lately.threads.append(self.number)
        note(self.name, self.number, answered=bool(answer))
        changeable = [v for v in values if re.match(r'\["(list|dict|set|record)"', encode(v))]
        if not answer:
            changed.update({id(v): (v, self.name, self.number, False) for v in changeable})
            return Unknown(self.name, self.number)
        _, printed, value, error, after = answer
        print(printed, end="")
        for thing, now in zip(changeable, after, strict=False):
            changed.pop(id(thing), None)
            if (differs := json.loads(encode(thing)) != now) or value is None:
                changed[id(thing)] = thing, self.name, self.number, True
            if differs:
                become(thing, build(now))
        if error:
            raise raised(*error)
        return build(value)


def own(name: str) -> Any:
    return getattr(next(iter(modules.values())), name, None)


def build(value: Any) -> Any:
    names = vars(next(iter(modules.values())))
    return sys.modules["archie_worker.steps"].Scope(SimpleNamespace(names=names)).build(value)


def become(thing: Any, other: Any) -> None:
    if isinstance(thing, list):
        thing[:] = other
    elif isinstance(thing, dict | set):
        thing.clear()
        thing.update(other)
    elif hasattr(thing, "__dict__"):
        vars(thing).update(vars(other))


def raised(ancestors: list[str], message: str) -> Any:
    kinds = (own(name) or getattr(builtins, name, None) for name in ancestors)
    kind = next((k for k in kinds if isinstance(k, type)), Exception)
    # A language whose errors have no classes meets whichever one the test names.
    bases = (kind,) if ancestors else (ValueError, TypeError, LookupError, ArithmeticError)
    members = {"answered": True, "__str__": lambda _: message, "__init__": Exception.__init__}
    return type(kind.__name__, bases, members | {"__module__": "builtins"})(message)


def stand_in(name: str, methods: list[str]) -> Any:
    if not methods:
        return lambda *arguments, **keywords: Thread(name).call(name, arguments, keywords)

    def make(self: Any, *arguments: Any, **keywords: Any) -> None:
        self._thread = Thread(name)
        self._thread.call(name, arguments, keywords)

    def member(self: Any, wanted: str) -> Any:
        if wanted in methods:
            return lambda *arguments, **keywords: self._thread.call(wanted, arguments, keywords)
        if wanted in setting["attributes"].get(name, ()):
            return self._thread.call(wanted, None, {})
        note(name, self._thread.number, answered=True)
        raise Unread

    def change(self: Any, wanted: str, value: Any) -> None:
        vars(self)[wanted] = value
        if wanted != "_thread":
            self._thread.last = -1  # The reference's own fields are not the test's to set.

    return type(name, (), {"__init__": make, "__getattr__": member, "__setattr__": change})


class Approx:
    def __init__(self, expected: Any, rel: float | None = None, abs: float | None = None) -> None:
        self.expected, self.absolute = expected, abs or 1e-12
        self.relative = rel or (0 if abs else 1e-6)

    def __eq__(self, actual: Any) -> bool:
        expected = self.expected
        if isinstance(expected, dict):
            expected, actual = [expected.keys(), *expected.values()], dict(actual)
            actual = [actual.keys(), *map(actual.get, self.expected)]
        if isinstance(expected, list | tuple):
            near = [Approx(item, self.relative, self.absolute) for item in expected]
            return near == list(actual)
        if not isinstance(expected, int | float):
            return bool(expected == actual)
        return math.isclose(actual, expected, rel_tol=self.relative, abs_tol=self.absolute)


@contextmanager
def raises(kind: Any, match: str = "") -> Iterator[Any]:
    caught = SimpleNamespace()
    try:
        yield caught
    except kind as error:
        caught.value, caught.type = error, type(error)
        assert re.search(match, str(error))
    else:
        raise AssertionError


def parametrize(names: Any, rows: Any, **_: Any) -> Any:
    names = names.replace(",", " ").split() if isinstance(names, str) else names

    def mark(test: Any) -> Any:
        whole = (
            r.values if isinstance(r, SimpleNamespace) else r if names[1:] else [r] for r in rows
        )
        test.rows = [*getattr(test, "rows", []), [dict(zip(names, r, strict=True)) for r in whole]]
        return test

    return mark


class Marks:
    def __getattr__(self, name: str) -> Any:
        return {"parametrize": parametrize, "skip": skip, "xfail": skip}.get(name, keep)


def keep(function: Any = None, *_: Any, **__: Any) -> Any:
    return function if isinstance(function, FunctionType) else keep


def skip(function: Any = None, *_: Any, **__: Any) -> Any:
    return (lambda *_: None) if isinstance(function, FunctionType) else skip


def capsys() -> Any:
    def readouterr() -> Any:
        captured = SimpleNamespace(out=printed.getvalue(), err="")
        printed.truncate(printed.seek(0))
        return captured

    sys.stdout = printed = io.StringIO()
    return SimpleNamespace(readouterr=readouterr)


def fail(*_: Any) -> None:
    raise AssertionError


class Softener(ast.NodeTransformer):
    def __init__(self, file: str) -> None:
        self.file = file
        self.assertions = set(map(tuple, setting["plan"][file]["assertions"]))
        self.found: dict[tuple[int, int], ast.stmt] = {}

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.expr):
            return node
        result, place = node, (getattr(node, "lineno", 0), getattr(node, "col_offset", 0))
        if place in self.assertions:
            reads = sorted({part.id for part in ast.walk(node) if isinstance(part, ast.Name)})
            given = f"{self.file!r}, {place[0]}, {reads}, __locals__()"
            result = ast.parse(f"with __assertion__({given}): pass").body[0]
            result.body = [node]  # type: ignore[attr-defined]
        else:
            self.generic_visit(node)
        self.found[place] = result
        return result


def begin(text: str) -> None:
    setting.update(json.loads(text))
    stand_ins.update({name: stand_in(name, m) for name, m in setting["stand_ins"].items()})
    pytest: Any = type(sys)("pytest")
    vars(pytest).update(approx=Approx, raises=raises, mark=Marks(), fixture=keep, fail=fail)
    vars(pytest).update(main=keep, param=lambda *values, **_: SimpleNamespace(values=values))
    sys.modules["pytest"] = pytest


def execute(file: str, position: int) -> None:
    """Run one top-level statement, or at -1 make the file's module."""
    if position < 0:
        with open(file, encoding="utf-8", errors="replace") as source:
            tree = ast.parse(source.read())
        softener = Softener(file)
        softener.visit(tree)
        statements[file] = [softener.found[a, b] for a, b in setting["plan"][file]["statements"]]
        name = file.removesuffix(".py")
        modules[file] = type(sys)(name + "_" * (name in sys.stdlib_module_names))
        sys.modules[modules[file].__name__] = modules[file]
        vars(modules[file]).update(__assertion__=assertion, __locals__=locals)
        modules[file].__doc__ = ast.get_docstring(tree, False)
    else:
        with suppress(BaseException):
            # This file's own `from __future__ import annotations` holds for the student's too.
            code = compile(ast.Module([statements[file][position]], []), file, "exec")
            exec(code, vars(modules[file]))
    vars(modules[file]).update(stand_ins)


def collect(file: str, position: int) -> None:
    """Run the tests and doctests that one statement defines, or at -1 the file's own doctests."""
    node: Any = statements[file][position] if position >= 0 else None
    names = vars(modules[file])
    if node is None:
        doctests(file, 1, names["__doc__"])
    elif isinstance(node, ast.FunctionDef | ast.ClassDef):
        members = [part for part in node.body if isinstance(part, ast.FunctionDef)]
        for part in (node, *members):
            doctests(file, part.body[0].lineno, ast.get_docstring(part, False))
        is_class = isinstance(node, ast.ClassDef)
        for part in members if is_class else [node]:
            if part.name.startswith("test") and not {node.name, part.name} & stand_ins.keys():
                run_test(file, part, names.get(node.name), is_class=is_class)


def run_test(file: str, node: Any, thing: Any, *, is_class: bool) -> None:
    def call(function: Any, given: dict[str, Any]) -> Any:
        code = function.__code__
        wanted = code.co_varnames[hasattr(function, "__self__") : code.co_argcount]
        wanted = wanted[: len(wanted) - len(function.__defaults__ or ())]
        fixtures = {
            name: call(names.get(name) or {"capsys": capsys}[name], {})
            for name in wanted
            if name not in given
        }
        found = function(**fixtures, **given)
        return next(found) if hasattr(found, "gi_frame") else found

    names = vars(modules[file])
    rows = getattr(getattr(thing, node.name, None) if is_class else thing, "rows", [])
    for chosen in product(*rows):
        vars(lately).update(names=set(), threads=[])
        try:
            test = thing
            if is_class:
                holder = thing(node.name) if hasattr(thing, "assertEqual") else thing()
                for name in ("setUpClass", "setUp", "setup_method"):
                    getattr(holder, name, bool)()
                test = getattr(holder, node.name)
            call(test, {name: value for row in chosen for name, value in row.items()})
        except BaseException as error:
            if any(getattr(part, "id", "") == "__assertion__" for part in ast.walk(node)):
                with assertion(file, node.lineno):
                    raise error


def doctests(file: str, line: int, text: str | None) -> None:
    if ">>>" not in (text or ""):
        return
    import doctest
    import traceback

    names, output = dict(vars(modules[file])), sys.stdout
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for example in doctest.DocTestParser().get_examples(text or ""):
        sys.stdout = printed = io.StringIO()
        watcher = (
            assertion(file, line + example.lineno) if example.want else suppress(BaseException)
        )
        with watcher:
            try:
                exec(compile(example.source, file, "single"), names)
                wanted, got = example.want, printed.getvalue()
            except Exception as error:
                if not example.exc_msg:
                    raise
                wanted, got = example.exc_msg, traceback.format_exception_only(error)[-1]
            assert doctest.OutputChecker().check_output(wanted, got, flags)
        sys.stdout = output


def report() -> str:
    return json.dumps([seen, threads[:MAX_CALLS]])
