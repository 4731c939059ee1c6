"""What the source of a Python program says of how its classes make their objects.

With no reference, `Rational(2, 4)` in an answer is taken to have 2 and 4 as its fields. The program
cannot be asked to make one, since a worker never holds an answer. So its source is read for signs
that the guess is wrong. They decide a flag, and never a mark.
"""

import ast
from collections.abc import Iterator

from grader.model.spec import Files
from grader.storage.text import python_tree

_SENT_AS_PLAIN_DATA = {
    "list", "dict", "set", "frozenset", "tuple", "str", "bytes", "int", "float",
    "List", "Dict", "Set", "Tuple", "Counter", "OrderedDict", "defaultdict", "deque",
}  # fmt: skip
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "__setattr__")


class ProgramClasses:
    def __init__(self, files: Files) -> None:
        trees = (python_tree(source) for name, source in files.items() if name.endswith(".py"))
        nodes = (node for tree in trees if tree for node in ast.walk(tree))
        self.definitions = [node for node in nodes if isinstance(node, ast.ClassDef)]

    def extends_built_in(self, name: str) -> bool:
        """If so, a worker may send its objects with nothing to say what class they are of."""
        bases = {base for each in self._lineage(name) for base in _bases(each)}
        return not bases.isdisjoint(_SENT_AS_PLAIN_DATA)

    def may_change_arguments(self, name: str) -> bool:
        """Whether making an object does more than to check the arguments and keep them."""
        methods = (method for each in self._lineage(name) for method in _constructors(each))
        return not all(_only_keeps(line) for method in methods for line in method.body)

    def _lineage(self, name: str) -> list[ast.ClassDef]:
        """The class, and those of the program's own that it extends."""
        names = {name}
        while True:
            found = [each for each in self.definitions if each.name in names]
            bases = {base for each in found for base in _bases(each)}
            if bases <= names:
                return found
            names |= bases


def _bases(definition: ast.ClassDef) -> Iterator[str]:
    """Bare names: `typing.List[int]` is `List`."""
    for base in definition.bases:
        yield ast.unparse(base).partition("[")[0].rpartition(".")[2]


def _constructors(definition: ast.ClassDef) -> Iterator[ast.FunctionDef]:
    """A property's setter counts, since `self.size = size` runs it."""
    for method in definition.body:
        if isinstance(method, ast.FunctionDef):
            is_setter = any(ast.unparse(each).endswith(".setter") for each in method.decorator_list)
            if is_setter or method.name in _CONSTRUCTORS:
                yield method


def _only_keeps(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Assert() | ast.Raise() | ast.Expr(ast.Constant()):
            return True
        case ast.If(body=[ast.Raise()], orelse=otherwise):
            return all(map(_only_keeps, otherwise))
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            are_fields = all(isinstance(target, ast.Attribute) for target in targets)
            return are_fields and all(map(_is_as_given, values))
        case ast.Assign([ast.Attribute()], value) | ast.AnnAssign(ast.Attribute(), _, value):
            return value is None or _is_as_given(value)
        case ast.Expr(ast.Call(ast.Attribute(_, "__init__"), arguments, [])):
            return all(map(_is_as_given, arguments))
    return False


def _is_as_given(value: ast.expr) -> bool:
    return isinstance(value, ast.Name | ast.Constant)
