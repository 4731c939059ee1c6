"""Rewriting a reference so that it tells `recorder` of its branches, boundaries and work."""

import ast
from pathlib import Path
from typing import Any

from grader.languages.instrumentation import Branch, ProbeReport
from grader.languages.python.instrumentation.tree import (
    is_future_import,
    is_test_or_text,
    parse,
    working_fields,
)
from grader.model.cases import Call, Constant, Step, Steps
from grader.model.spec import Files
from grader.model.values import Value

_RECORDER = "_archie_recorder"
# In the order of the recorder's. They go by number, since an f-string may have no quotes to spare.
_OPERATORS = (
    ast.Add, ast.Sub, ast.FloorDiv, ast.Mod, ast.Mult, ast.Div, ast.Pow,
    ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq,
)  # fmt: skip
_OPERATIONS = {operator: number for number, operator in enumerate(_OPERATORS)}
_TRUNCATING = ("int", "floor", "ceil", "trunc")


class ProbedPython:
    def __init__(self, sources: Files) -> None:
        self.files = {f"{_RECORDER}.py": Path(__file__).with_name("recorder.py").read_bytes()}
        self.branches: dict[str, Branch] = {}
        self._uses_random = any(b"random" in source for source in sources.values())
        inserter = _ProbeInserter(self.branches)
        for file, source in sorted(sources.items()):
            self.files[file] = self._with_imports(inserter.probed_module(file, source))

    def _with_imports(self, module: ast.Module) -> bytes:
        lines = [ast.unparse(node) for node in module.body if is_future_import(node)]
        lines.append(f"from {_RECORDER} import _archie, _archie_report, _archie_reseed")
        if self._uses_random:
            lines.append("import random as _archie_random")
        lines += [ast.unparse(node) for node in module.body if not is_future_import(node)]
        return "\n".join(lines).encode()

    def around(self, most_ticks: int) -> tuple[Steps, Steps]:
        before = (Step(Call("_archie_reseed")),) if self._uses_random else ()
        report = Step(Call("_archie_report", (Constant(most_ticks),)), observed=True)
        return before, (report,)

    def read(self, value: Value) -> ProbeReport:
        ticks, table_ticks, turns_on_rounding, marks, exact_quotients = str(value).split("|")
        return ProbeReport(
            ticks=int(ticks),
            table_ticks=int(table_ticks),
            turns_on_rounding=turns_on_rounding == "1",
            marks=tuple(marks.split()),
            exact_quotients=tuple(exact_quotients.split()),
        )


def _record(method: str, *arguments: ast.expr | int) -> ast.Call:
    given = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.Call(ast.Attribute(ast.Name("_archie", ast.Load()), method, ast.Load()), given, [])


def _fills_table(function: ast.FunctionDef) -> bool:
    """Whether a function seems to keep earlier results so as not to work them out again."""
    looks_back = stores = recurs = False
    for node in ast.walk(function):
        match node:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(attr="append"):
                stores = True
            case ast.Subscript(slice=ast.BinOp(op=ast.Sub()) | ast.UnaryOp(ast.USub())):
                looks_back = True
            case ast.Call(ast.Name(name)) if name == function.name:
                recurs = True
            case ast.Assign([ast.Tuple()], ast.Tuple([ast.Name(), *_, last])):
                if any(isinstance(part, ast.Add) for part in ast.walk(last)):
                    return True
    remembers = recurs and any(isinstance(node, ast.In | ast.NotIn) for node in ast.walk(function))
    cached = any("cache" in ast.unparse(decorator) for decorator in function.decorator_list)
    return cached or (stores and (looks_back or remembers))


class _ProbeInserter:
    """Each place that is recorded is a *site*. Sites are numbered through all the files."""

    def __init__(self, branches: dict[str, Branch]) -> None:
        self._branches = branches
        self._site_count = 0
        self._file = ""
        self._function_site = 0
        """The site at the start of the function that is being visited, or 0 outside any."""
        self._fills_table = False

    def probed_module(self, file: str, source: bytes) -> ast.Module:
        self._file = file
        module = parse(source)
        self._visit_fields(module)
        return module

    def _new_site(self, node: Any = None, *ways: str) -> int:
        """`ways` describe its outcomes 1 and 0, if they are branches."""
        self._site_count += 1
        if self._function_site:
            for outcome, way in zip((1, 0), ways, strict=False):
                branch = Branch(self._file, node.lineno, way, f"{self._function_site}.1")
                self._branches[f"{self._site_count}.{outcome}"] = branch
        return self._site_count

    def _tick(self, node: Any = None, *ways: str) -> ast.Call:
        return _record("tick", self._new_site(node, *ways), int(self._fills_table))

    def _visit(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._visit(item) for item in node]
        if not isinstance(node, ast.AST) or is_test_or_text(node):
            return node
        if isinstance(node, ast.FunctionDef):
            self._visit_function(node)
            return node
        self._visit_fields(node)
        self._probe_entry(node)
        _probe_rounding(node)
        return self._probed_operation(node)

    def _visit_function(self, function: ast.FunctionDef) -> None:
        outer = self._function_site, self._fills_table
        self._function_site = self._site_count + 1
        self._fills_table = self._fills_table or _fills_table(function)
        entering = self._tick(function, f"calls `{function.name}`")
        self._visit_fields(function)
        function.body.insert(0, ast.Expr(entering))
        self._function_site, self._fills_table = outer

    def _visit_fields(self, node: ast.AST) -> None:
        for name, field in working_fields(node):
            if name == "test" and isinstance(field, ast.expr):
                setattr(node, name, self._probed_condition(field))
            elif name == "ifs" and isinstance(field, list):
                # A comprehension has no body, so its rounds are counted in a condition.
                setattr(node, name, [self._tick(), *map(self._probed_condition, field)])
            else:
                setattr(node, name, self._visit(field))

    def _probed_condition(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Constant):
            return node
        if isinstance(node, ast.BoolOp):
            return ast.BoolOp(node.op, [self._probed_condition(value) for value in node.values])
        text = ast.unparse(node)
        site = self._new_site(node, f"makes `{text}` true", f"makes `{text}` false")
        return _record("test", site, self._visit(node))

    def _probe_entry(self, node: ast.AST) -> None:
        match node:
            case ast.For(body=body) | ast.While(body=body):
                body.insert(0, ast.Expr(self._tick(node, "enters this loop")))
            case ast.ExceptHandler(body=body):
                body.insert(0, ast.Expr(self._tick(node, "reaches this handler")))
            case ast.match_case(pattern, body=body):
                body.insert(0, ast.Expr(self._tick(pattern, "matches this pattern")))

    def _probed_operation(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.BoolOp(_, [*leading, last]):
                node.values = [*(_record("test", self._new_site(), each) for each in leading), last]
            case ast.Compare() if _can_be_split(node):
                return self._probed_comparison(node)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATIONS:
                operation = _OPERATIONS[type(operator)]
                return _record("calculate", self._new_site(), operation, left, right)
            case ast.Call(ast.Name("min" | "max"), [_, _, *_] as options, []):
                recorded = _record("choosing", self._new_site(), *options)
                node.args = [ast.Starred(recorded, ast.Load())]
        return node

    def _probed_comparison(self, node: ast.Compare) -> ast.expr:
        """`a < b < c` is recorded as `a < b and b < c`."""
        lefts = [node.left, *node.comparators]
        links: list[ast.expr] = [
            _record("compare", self._new_site(), _OPERATIONS[type(operator)], left, right)
            for left, operator, right in zip(lefts, node.ops, node.comparators, strict=False)
        ]
        return ast.BoolOp(ast.And(), links) if len(links) > 1 else links[0]


def _can_be_split(node: ast.Compare) -> bool:
    """Each middle operand is then evaluated twice, so it must be a plain name."""
    if not all(type(operator) in _OPERATIONS for operator in node.ops):
        return False
    return all(isinstance(middle, ast.Name | ast.Attribute) for middle in node.comparators[:-1])


def _probe_rounding(node: ast.AST) -> None:
    """Show the recorder each number that is about to be rounded or truncated."""
    match node:
        case ast.Call(ast.Name("round"), [number, *digits], keywords):
            given = [*digits, *(keyword.value for keyword in keywords)]
            plain = [each for each in given if isinstance(each, ast.Constant | ast.Name)]
            node.args[0] = _record("rounding", number, *plain)
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [number], []):
            if name in _TRUNCATING:
                node.args[0] = _record("truncating", number)
        case ast.FormattedValue(number, _, ast.JoinedStr([ast.Constant(str(form)), *_])):
            precision = form.rpartition(".")[2]
            if precision[:-1].isdigit() and precision[-1] in "f%":
                percent_digits = 2 if "%" in form else 0
                node.value = _record("rounding", number, int(precision[:-1]) + percent_digits)
