"""Python source as a `Code` node, with a meaning found for each of its names.

A name is the example's own; else a constant or helper; else the student's, if the interface or the
reference has it; else a built-in. With no interface or reference to say, any name is the student's.
"""

import ast
import builtins
import sys
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import CodeType
from typing import NamedTuple

from msgspec.structs import replace

from grader.model.cases import FOR_HELPERS, Code, Expression
from grader.model.errors import Place, spec_error
from grader.model.spec import SPEC_LANGUAGE
from grader.spec.code import Helper
from grader.spec.draft import MISSPELT, Draft
from grader.spec.python_reference import ALWAYS_BUILT_IN, ReferenceNames, names_of_reference
from grader.spec.syntax import Snippet


class _Names(NamedTuple):
    free: tuple[str, ...]
    sets: tuple[str, ...]


class CodeMaker:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.context = draft.context

    @cached_property
    def reference(self) -> ReferenceNames:
        return names_of_reference(tuple(self.context.reference_in(SPEC_LANGUAGE).values()))

    @property
    def knows_students_names(self) -> bool:
        interface = self.draft.interface
        has_interface = bool(interface.functions or interface.classes)
        return self.reference.is_whole or (
            has_interface and not self.reference.exists and not self.context.in_kit
        )

    def is_helper(self, name: str) -> bool:
        return self.context.has_helper(SPEC_LANGUAGE, name)

    def is_own_helper(self, name: str) -> bool:
        """A helper that runs nothing of the student's."""
        if not self.is_helper(name):
            return False
        helpers = self.context.helpers_for(SPEC_LANGUAGE, [name])
        return not any(self.is_students(each) for helper in helpers for each in helper.mentions)

    def library_import(self, name: str) -> tuple[str, str] | None:
        """The standard module that `constants` take a name from, and what it is called there."""
        helpers = [each for each in self.context.helpers if each.language == SPEC_LANGUAGE]
        sources = [each.source for each in helpers if name in each.defines]
        match ast.parse(sources[-1]).body if sources else None:
            case [ast.ImportFrom(str(module), aliases, 0)]:
                original = {each.asname or each.name: each.name for each in aliases}[name]
                is_standard = module.partition(".")[0] in sys.stdlib_module_names
                if is_standard and original not in vars(builtins):
                    return module, original
        return None

    def is_declared(self, name: str) -> bool:
        if self.draft.interface.signature(name):
            return True
        return name in self.reference.defined and name not in ALWAYS_BUILT_IN

    def is_students(self, name: str) -> bool:
        """Whether the student must define it, unless it is the example's own."""
        if self.is_helper(name) or name in self.draft.constants:
            return False
        if self.is_declared(name):
            return True
        return not (self.knows_students_names or self.is_lent(name) or name in MISSPELT)

    def is_lent(self, name: str) -> bool:
        """Whether Python itself has a meaning for it."""
        return name in vars(builtins) or name in self.reference.imports

    def has_meaning(self, name: str) -> bool:
        return self.is_students(name) or self.is_lent(name)

    def free_names(self, node: ast.AST, snippet: Snippet) -> tuple[str, ...]:
        return _names_of(_compiled(node, snippet)).free

    def add_helper(self, node: ast.stmt, snippet: Snippet) -> None:
        names = _names_of(_compiled(node, snippet))
        if not names.sets:
            help = "write `name = value`, a `def`, a `class` or an `import`"
            raise snippet.error(node, "this is not a constant", help)
        for name in names.sets:
            if name in names.free and name in self.draft.constants:
                raise snippet.error(node, f"`{name}` is set twice", "give this another name")
            self.draft.constants.pop(name, None)
        helper = Helper(SPEC_LANGUAGE, ast.unparse(node), names.sets, names.free)
        self.context.helpers.append(helper)

    def code(self, node: ast.AST, snippet: Snippet, calls: tuple[Expression, ...]) -> Code:
        names = _names_of(_compiled(node, snippet))
        code = self.resolved(ast.unparse(node), names.free, snippet.place(node))
        return replace(code, sets=names.sets, calls=calls)

    def resolved(self, source: str, free: Iterable[str], place: Place) -> Code:
        own = [name for name in free if self._is_own(name)]
        others = [name for name in free if name not in own]
        inputs = [(name, self.draft.name(name, place)) for name in own]
        helpers = self.context.helpers_for(SPEC_LANGUAGE, others)
        mentioned = list(dict.fromkeys(name for helper in helpers for name in helper.mentions))
        inputs += self._constants_for_helpers(mentioned, place)
        outer = [
            name
            for name in dict.fromkeys((*others, *mentioned))
            if not self.is_helper(name) and name not in self.draft.constants
        ]
        needs = [name for name in outer if self.is_students(name)]
        lent = [name for name in outer if name not in needs]
        imports = [self._import_of(name, place) for name in lent]
        prefers = [name for name in lent if name in others and self._may_be_students(name)]
        sources = (*filter(None, imports), *(helper.source for helper in helpers))
        return Code(SPEC_LANGUAGE, source, tuple(inputs), sources, tuple(needs), tuple(prefers))

    def _is_own(self, name: str) -> bool:
        """A name with no meaning is given to the draft too, as a hole or for its error."""
        if self.draft.knows(name) or name in self.draft.holes:
            return True
        if self.is_helper(name) or self.is_lent(name) or self.is_declared(name):
            return False
        return self.draft.takes_holes or not self.is_students(name)

    def _constants_for_helpers(
        self, mentioned: Iterable[str], place: Place
    ) -> Iterator[tuple[str, Expression]]:
        """A helper shares a constant with the example, and sees none of its variables."""
        draft = self.draft
        for name in mentioned:
            if name in draft.constants:
                is_hidden = name in draft.variables or name in draft.counters
                constant = draft.constants[name] if is_hidden else draft.name(name, place)
                yield FOR_HELPERS + name, constant

    def _import_of(self, name: str, place: Place) -> str:
        if not self.is_lent(name):
            message = f"`{name}`, which a helper under `constants` uses, has no value"
            raise spec_error(place, message, "define or import it there, or mend the name")
        return self.reference.imports.get(name, "")

    def _may_be_students(self, name: str) -> bool:
        return not self.knows_students_names and name not in (*ALWAYS_BUILT_IN, "math")


def _compiled(node: ast.AST, snippet: Snippet) -> CodeType:
    """Only to be read, and never run here."""
    for part in ast.walk(node):
        if isinstance(part, ast.alias) and part.name == "*":
            raise snippet.error(node, "I cannot tell what `*` imports", "name what you import")
    try:
        source = ast.unparse(node)
        source.encode()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            mode = "eval" if isinstance(node, ast.expr) else "exec"
            return compile(source, "<example>", mode, dont_inherit=True)
    except (SyntaxError, ValueError, MemoryError, OverflowError) as error:
        reason = error.msg if isinstance(error, SyntaxError) else "it is too involved"
        raise snippet.error(node, f"this cannot run: {reason}", "write it another way") from None


def _names_of(code: CodeType) -> _Names:
    """The compiler has already worked out every scope, so its instructions are asked."""
    import dis

    free: dict[str, None] = {}
    sets: dict[str, None] = {}
    for instruction in dis.get_instructions(code):
        name = instruction.argval
        if instruction.opname in ("STORE_NAME", "STORE_GLOBAL"):
            sets[name] = None
        elif instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL", "DELETE_NAME") and name not in sets:
            free[name] = None
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            free |= {name: None for name in _names_of(constant).free if name not in sets}
    return _Names(_without_pythons_own(free), _without_pythons_own(sets))


def _without_pythons_own(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in names if not (name.startswith("__") and name.endswith("__")))
