"""An example as a tree: steps, which a worker runs, and expectations, which it never sees."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import ClassVar, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from grader.model.errors import Place
from grader.model.interface import Requirement
from grader.model.values import Node, Value

FOR_HELPERS = "."
"""What opens the name of an input of `Code` that is for its helpers, and not for its source."""

READ_MARK = "\x05"
"""What a worker puts in the output of a dialogue, where the program reads a line."""


class Constant(Node, frozen=True):
    """A value, built anew each time. Records are built by the program's own constructors."""

    value: Value


class Variable(Node, frozen=True):
    name: str


class Call(Node, frozen=True):
    """`name` is spelt as in the interface. `written` is its check-expect spelling, if any.

    A name that is borrowed from Python's library has its module, as in `datetime.date`.
    """

    name: str
    arguments: tuple[Expression, ...] = ()
    keywords: tuple[tuple[str, Expression], ...] = ()
    written: str = ""


class Method(Node, frozen=True):
    target: Expression
    name: str
    arguments: tuple[Expression, ...] = ()
    keywords: tuple[tuple[str, Expression], ...] = ()


class Attribute(Node, frozen=True):
    """`record` names the target's type where that is known."""

    target: Expression
    name: str
    record: str = ""


class Index(Node, frozen=True):
    target: Expression
    index: Expression


class Collection(Node, frozen=True):
    """A collection with items that are not all constant. A dict alternates keys and values."""

    kind: Literal["list", "tuple", "set", "dict"]
    items: tuple[Expression, ...]


class Builtin(Node, frozen=True):
    """`result` gives a call's whole `Result`, as a record called `Ok` or `Err`."""

    name: Literal["len", "list", "str", "sorted", "result"]
    target: Expression


class RunProgram(Node, frozen=True, tag="program"):
    """The whole file, run as a program. It is always the whole of its step."""


class RunProgramWith(RunProgram, frozen=True, tag="programwith"):
    """`files` are names and texts, which the worker writes first.

    In a dialogue the step's input is given a line at a time, each after a `READ_MARK`. After the
    last the input ends, or with `stops_to_wait` there is one more mark and the program is stopped.
    """

    arguments: tuple[str, ...] = ()
    files: tuple[tuple[str, str], ...] = ()
    is_dialogue: bool = False
    stops_to_wait: bool = False


class FileText(Node, frozen=True):
    """What a file in the program's folder holds now, with a newline to end each line."""

    path: str


class ListTests(Node, frozen=True):
    """For a suite's worker alone, and always the whole of its step. No bank holds one."""


class RunTest(Node, frozen=True):
    """As `ListTests`."""

    name: str


class Code(Node, frozen=True):
    """Source that only its own language's worker can evaluate: an expression, or a statement.

    `inputs` give the example's own names in it, and `helpers` are the sources from `constants` to
    run first, once in a case. The student must define the names that it `needs`. Those that it
    `prefers` are the student's if defined, and with `needs_one` at least one must be.
    A statement `sets` variables. `calls` are those within it that the closed grammar can read:
    they tell of types and `requires`, and no worker evaluates them.
    """

    language: str
    source: str
    inputs: tuple[tuple[str, Expression], ...] = ()
    helpers: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    prefers: tuple[str, ...] = ()
    needs_one: bool = False
    sets: tuple[str, ...] = ()
    calls: tuple[Expression, ...] = ()


Expression: TypeAlias = (
    Constant | Variable | Call | Method | Attribute | Index | Collection | Builtin | RunProgram
    | RunProgramWith | FileText | Code | ListTests | RunTest
)  # fmt: skip


class Step(Struct, frozen=True, array_like=True, gc=False):
    """Evaluate `expression` with `stdin` as input, and keep it as the variable `binds`.

    Its value is sent back only if it is `observed`. Loops are unrolled before they get here.
    """

    expression: Expression
    binds: str = ""
    observed: bool = False
    stdin: str = ""


class Equals(Node, frozen=True):
    """With `integers`, a float is wrong wherever `value` holds an integer."""

    value: Value
    within: float | None = None
    relative: float | None = None
    unordered: bool = False
    integers: bool = False
    exact: ClassVar[bool] = False


class EqualsExactly(Equals, frozen=True):
    """A finite `Inexact` is wrong wherever `value` holds any other number.

    Only a language whose own tests tell the two apart sends one.
    """

    exact: ClassVar[bool] = True


class Raises(Node, frozen=True):
    kind: str = ""
    match: str = ""


class RaisesOwn(Raises, frozen=True):
    """The assignment defines a class of this name, though Python has one too. Either will do."""


class RaisesImported(Raises, frozen=True):
    """`constants` take the class from this module of Python's library. A namesake will not do."""

    module: str = ""


class Prints(Node, frozen=True):
    """A `text` of None is what the oracle prints. No bank holds one."""

    text: str | None
    ignore_case: bool = False
    ignore_trailing_space: bool = False


class PrintsLoosely(Prints, frozen=True):
    """Output that its objective's `check` judges, or whose numbers have a tolerance."""

    within: float | None = None


class PrintsRoughly(Prints, frozen=True):
    """Output with a looseness of its own. If it `is_checked`, the objective's `check` judges."""

    ignore_space: bool = False
    within: float | None = None
    is_checked: bool = False


class TextPattern(Struct, frozen=True, array_like=True, gc=False):
    """What to look for in a text. A `text` of None is left to the oracle, in no bank."""

    text: str | None
    is_regex: bool = False
    ignore_case: bool = False
    ignore_space: bool = False
    ignore_trailing_space: bool = False
    within: float | None = None

    @property
    def takes_tolerance(self) -> bool:
        """Whether an objective's `within` could make any difference to it."""
        may_hold_number = self.text is None or any(letter.isdigit() for letter in self.text)
        return may_hold_number and not self.is_regex and self.within is None


class PrintsPart(Node, frozen=True):
    """The output has this in it."""

    pattern: TextPattern


class HoldsPart(Node, frozen=True):
    """The value is a string that has this in it."""

    pattern: TextPattern


class Dialogue(Node, frozen=True):
    """`turns` are what must appear before the first line of input is read, and after each.

    If it `waits`, the program must then ask for more. Otherwise it must end.
    """

    turns: tuple[tuple[TextPattern, ...], ...]
    waits: bool = False


class Compares(Node, frozen=True):
    """A chain such as `0 <= f(1) < 10`, which the judge works out.

    Each operator is `==`, `!=`, `<`, `<=`, `>`, `>=`, `in` or `not in`. An operand of None is the
    step's value. If there are several, the step gives a list or tuple of them. In a bank all the
    other operands are constants.
    """

    operators: tuple[str, ...]
    operands: tuple[Expression | None, ...]
    negated: bool = False
    within: float | None = None


class ComparesUnconfirmed(Compares, frozen=True):
    """No reference has shown that the operands are plain data, so a right one may be an object."""


class ComparesUnlessObjects(Compares, frozen=True):
    """If the reference compares objects here, the step becomes `whole`, which must be true.

    With no reference, their looks decide. No bank holds one.
    """

    whole: Expression | None = None
    looks_like_objects: bool = False


class AsReference(Node, frozen=True):
    """The oracle will say: the step's own value, or that of `expression`. No bank holds one."""

    expression: Expression | None = None
    within: float | None = None
    relative: float | None = None
    unordered: bool = False


Expectation: TypeAlias = (
    Equals | EqualsExactly | Compares | ComparesUnconfirmed | ComparesUnlessObjects | Raises
    | RaisesOwn | RaisesImported | Prints | PrintsLoosely | PrintsRoughly | PrintsPart | HoldsPart
    | Dialogue | AsReference | None
)  # fmt: skip
Steps: TypeAlias = tuple[Step, ...]


class Case(Struct, frozen=True, array_like=True, gc=False):
    """Steps with one expectation each. A step that expects None only has to finish."""

    steps: Steps
    expectations: tuple[Expectation, ...]

    def up_to(self, index: int) -> Case:
        """Without the steps after this one."""
        return Case(self.steps[: index + 1], self.expectations[: index + 1])

    def cut(self, bits: int) -> Case:
        """Without the steps whose bits are set."""
        return self._keeping([n for n in range(len(self.steps)) if not bits >> n & 1])

    def without(self, name: str) -> Case:
        """Without the steps, other than the last, that check a call or attribute of this name."""
        last = len(self.steps) - 1
        return self._keeping([n for n in range(last) if not self._checks(n, name)] + [last])

    def _checks(self, index: int, name: str) -> bool:
        is_named = getattr(self.steps[index].expression, "name", "") == name
        return is_named and self.expectations[index] is not None

    def _keeping(self, indexes: list[int]) -> Case:
        steps = tuple(self.steps[index] for index in indexes)
        return Case(steps, tuple(self.expectations[index] for index in indexes))


class Example(Struct, frozen=True, tag=True):
    """A case as the spec gives it. Under `explore` it may have holes and requirements."""

    case: Case
    place: Place
    holes: tuple[str, ...] = ()
    requires: tuple[Requirement, ...] = ()


def parts(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Call(_, arguments, keywords):
            return (*arguments, *(value for _, value in keywords))
        case Method(target, _, arguments, keywords):
            return (target, *arguments, *(value for _, value in keywords))
        case Attribute(target) | Builtin(_, target):
            return (target,)
        case Index(target, index):
            return (target, index)
        case Collection(_, items):
            return items
        case Code(inputs=inputs, calls=calls):
            return (*(value for _, value in inputs), *calls)
    return ()


def walk(expression: Expression) -> Iterator[Expression]:
    """An expression and all within it, outermost first."""
    yield expression
    for part in parts(expression):
        yield from walk(part)


def expressions(steps: Iterable[Step]) -> Iterator[Expression]:
    for step in steps:
        yield from walk(step.expression)


def needs_own_folder(steps: Iterable[Step]) -> bool:
    """Whether a case may deal in files, which must not be met by any other."""
    return any(isinstance(part, RunProgramWith | FileText) for part in expressions(steps))


def transform(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """Apply `change` to every part of an expression, innermost first."""

    def each(items: Iterable[Expression]) -> tuple[Expression, ...]:
        return tuple(transform(item, change) for item in items)

    if isinstance(expression, Method | Attribute | Index | Builtin):
        expression = replace(expression, target=transform(expression.target, change))
    match expression:
        case Call(_, arguments, keywords) | Method(_, _, arguments, keywords):
            named = tuple((name, transform(value, change)) for name, value in keywords)
            expression = replace(expression, arguments=each(arguments), keywords=named)
        case Index(_, index):
            expression = replace(expression, index=transform(index, change))
        case Collection(kind, items):
            expression = Collection(kind, each(items))
        case Code(inputs=inputs, calls=calls):
            named = tuple((name, transform(value, change)) for name, value in inputs)
            expression = replace(expression, inputs=named, calls=each(calls))
    return change(expression)


def answer_of(expectation: Expectation) -> Expression | None:
    """What the oracle must evaluate, beside the step itself. For a comparison, it is a list."""
    if isinstance(expectation, Compares):
        operands = (each for each in expectation.operands if each)
        unknown = tuple(each for each in operands if not isinstance(each, Constant))
        return Collection("list", unknown) if unknown else None
    return expectation.expression if isinstance(expectation, AsReference) else None


def with_answer(
    expectation: Expectation, change: Callable[[Expression], Expression]
) -> Expectation:
    """Apply `change` to each expression that an expectation holds."""
    if isinstance(expectation, ComparesUnlessObjects) and expectation.whole:
        expectation = replace(expectation, whole=change(expectation.whole))
    if isinstance(expectation, Compares):
        operands = tuple(change(each) if each else None for each in expectation.operands)
        return replace(expectation, operands=operands)
    if isinstance(expectation, AsReference) and expectation.expression:
        return replace(expectation, expression=change(expectation.expression))
    return expectation


def substitute(expression: Expression, known: Mapping[str, Expression]) -> Expression:
    """Put the known expressions in place of their variables."""
    return transform(expression, lambda e: known.get(e.name, e) if isinstance(e, Variable) else e)
