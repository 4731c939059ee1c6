"""Rewriting a reference so that it tells `recorder` of its branches, boundaries and work."""

import ast
from pathlib import Path
from typing import Any

from grader.languages.instrumentation import Branch, ProbeReport
from grader.languages.python.instrumentation.tree import is_aside, parse, working_fields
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


class ProbedPython:
    def __init__(self, sources: Files) -> None:
        self.files = {f"{_RECORDER}.py": Path(__file__).with_name("recorder.py").read_bytes()}
        self.branches: dict[str, Branch] = {}
        self._uses_random = any(b"random" in source for source in sources.values())
        rewriter = _Rewriter(self.branches)
        for rewriter.file, source in sorted(sources.items()):
            module = rewriter.visit(parse(source))
            lines = [f"from {_RECORDER} import _archie, _archie_report, _archie_reseed"]
            lines += ["import random as _archie_random"] * self._uses_random
            future = [n for n in module.body if getattr(n, "module", "") == "__future__"]
            rest = [node for node in module.body if node not in future]
            text = "\n".join([*map(ast.unparse, future), *lines, *map(ast.unparse, rest)])
            self.files[rewriter.file] = text.encode()

    def around(self, most_ticks: int) -> tuple[Steps, Steps]:
        report = Step(Call("_archie_report", (Constant(most_ticks),)), observed=True)
        return (Step(Call("_archie_reseed")),) * self._uses_random, (report,)

    def read(self, value: Value) -> ProbeReport:
        ticks, table_ticks, fragile, marks, levels = str(value).split("|")
        return ProbeReport(
            int(ticks), int(table_ticks), fragile == "1", (*marks.split(),), (*levels.split(),)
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


class _Rewriter:
    def __init__(self, branches: dict[str, Branch]) -> None:
        self.branches = branches
        self.file = ""
        self.sites = 0
        self.entry = 0
        self.fills_table = False

    def site(self, node: Any = None, *ways: str) -> int:
        """A new place to record. `ways` describe its outcomes 1 and 0, if they are branches."""
        self.sites += 1
        for outcome, way in zip((1, 0), ways if self.entry else (), strict=False):
            branch = Branch(self.file, node.lineno, way, f"{self.entry}.1")
            self.branches[f"{self.sites}.{outcome}"] = branch
        return self.sites

    def tick(self, node: Any = None, *ways: str) -> ast.Call:
        return _record("tick", self.site(node, *ways), int(self.fills_table))

    def test(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Constant):
            return node
        if isinstance(node, ast.BoolOp):
            return ast.BoolOp(node.op, [self.test(value) for value in node.values])
        text = ast.unparse(node)
        site = self.site(node, f"makes `{text}` true", f"makes `{text}` false")
        return _record("test", site, self.visit(node))

    def visit(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.visit(item) for item in node]
        if not isinstance(node, ast.AST) or is_aside(node):
            return node
        outer = self.entry, self.fills_table
        if isinstance(node, ast.FunctionDef):
            self.entry, self.fills_table = self.sites + 1, self.fills_table or _fills_table(node)
            entering = self.tick(node, f"calls `{node.name}`")
        for name, field in working_fields(node):
            if name == "test" and isinstance(field, ast.expr):
                setattr(node, name, self.test(field))
            elif name == "ifs" and isinstance(field, list):
                setattr(node, name, [self.tick(), *map(self.test, field)])
            else:
                setattr(node, name, self.visit(field))
        if isinstance(node, ast.FunctionDef):
            node.body.insert(0, ast.Expr(entering))
        node = self.rewritten(node)
        self.entry, self.fills_table = outer
        return node

    def rewritten(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.For(body=body) | ast.While(body=body):
                body.insert(0, ast.Expr(self.tick(node, "enters this loop")))
            case ast.ExceptHandler(body=body):
                body.insert(0, ast.Expr(self.tick(node, "reaches this handler")))
            case ast.match_case(pattern, body=body):
                body.insert(0, ast.Expr(self.tick(pattern, "matches this pattern")))
            case ast.BoolOp(_, [*leading, last]):
                node.values = [*(_record("test", self.site(), each) for each in leading), last]
            case ast.Compare(left, operators, rights) if all(
                type(each) in _OPERATIONS for each in operators
            ) and all(isinstance(each, ast.Name | ast.Attribute) for each in rights[:-1]):
                links: list[ast.expr] = [
                    _record("compare", self.site(), _OPERATIONS[type(each)], one, other)
                    for one, each, other in zip([left, *rights], operators, rights, strict=False)
                ]
                return ast.BoolOp(ast.And(), links) if links[1:] else links[0]
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATIONS:
                return _record("calculate", self.site(), _OPERATIONS[type(operator)], left, right)
            case ast.Call(ast.Name("min" | "max"), [_, _, *_] as options, []):
                node.args = [ast.Starred(_record("choosing", self.site(), *options), ast.Load())]
            case ast.Call(ast.Name("round"), [number, *digits], keywords):
                given = [*digits, *(keyword.value for keyword in keywords)]
                plain = [each for each in given if isinstance(each, ast.Constant | ast.Name)]
                node.args[0] = _record("rounding", number, *plain)
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [number], []) if name in (
                "int", "floor", "ceil", "trunc",
            ):  # fmt: skip
                node.args[0] = _record("cutting", number)
            case ast.FormattedValue(number, _, ast.JoinedStr([ast.Constant(str(form)), *_])):
                places = form.rpartition(".")[2]
                if places[:-1].isdigit() and places[-1] in "f%":
                    node.value = _record("rounding", number, int(places[:-1]) + 2 * ("%" in form))
        return node
