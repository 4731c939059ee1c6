"""From the names and attributes that a program reads to the things that it uses."""

import ast
import builtins
import sys
from collections.abc import Sequence
from typing import Literal

from grader.languages.analysis import ANYTHING, Spot, Use
from grader.languages.python.analysis import names as known
from grader.languages.python.analysis.collecting import NameRead, PythonFacts
from grader.languages.python.analysis.scopes import VARIABLE, NameMeaning, Shadow

_LITERALS: dict[type, str] = {
    ast.List: "list", ast.ListComp: "list", ast.Dict: "dict", ast.DictComp: "dict",
    ast.Set: "set", ast.SetComp: "set", ast.Tuple: "tuple", ast.JoinedStr: "str",
}  # fmt: skip
_RARE_TYPES = {"deque", "frozenset"}
_MAX_PATH_NAMES = 6
_MAX_OWN_METHODS = 20


def resolve(facts: PythonFacts) -> list[Use]:
    resolver = _NameResolver(facts)
    for imported in facts.library_imports:
        resolver.use_library(imported.path, imported.owner, imported.spot, "import")
    for read in facts.reads:
        resolver.resolve(read)
    return resolver.uses


class _NameResolver:
    def __init__(self, facts: PythonFacts) -> None:
        self.facts = facts
        self.uses: list[Use] = []

    def resolve(self, read: NameRead) -> None:
        if isinstance(read.node, ast.Name):
            self._resolve_name(read, read.node)
        elif isinstance(read.node, ast.Constant):
            self._use_methods(read, read.attributes, type(read.node.value).__name__)
        else:
            self._use_methods(read, read.attributes, _LITERALS.get(type(read.node), ""))

    def _resolve_name(self, read: NameRead, node: ast.Name) -> None:
        kind, target = self._meaning(read, node)
        attributes = read.attributes
        if kind == "variable":
            self._use_methods(read, attributes)
            return
        spot = Spot(read.file, node.lineno, node.col_offset)
        if kind == "member":
            self._use_member(read, target.split("."), spot)
        elif kind != "builtin":
            self._use_own(read, target, attributes, spot, is_self=kind == "self")
        elif attributes and target in known.OWNERS.get(attributes[0].attr, ()):
            self._use_methods(read, attributes, target)  # As in `list.sort(items)`.
        else:
            self._use_builtin(target, read.owner, spot)
            self._use_methods(read, attributes)

    def _meaning(self, read: NameRead, node: ast.Name) -> NameMeaning:
        name = node.id
        holder = read.scope.holder_of(node)
        if not holder:
            return self._meaning_if_unbound(name, read.file)
        if holder.kind == "module" and (shadow := holder.shadows.get(name)):
            reach = _reaches_builtin(shadow, read, is_called=node in self.facts.called)
            if reach == "surely":
                return NameMeaning("builtin", name)
            if reach == "maybe":
                spot = Spot(read.file, node.lineno, node.col_offset)
                self.uses.append(Use((), read.owner, spot, "free", (name,)))
        return holder.bound[name]

    def _meaning_if_unbound(self, name: str, file: str) -> NameMeaning:
        starred = self.facts.star_imports.get(file, [])
        libraries = [".".join(path) for path in starred if not self.facts.modules.follow(path)]
        defined = self.facts.definitions.get(name)
        if defined and defined.spot.file != file and len(libraries) < len(starred):
            return NameMeaning("own", name)
        if name in known.BUILTINS:
            return NameMeaning("builtin", name)
        if name == "__builtins__":
            return NameMeaning("member", name)
        # Of several modules, any one may hold it.
        if len(libraries) == 1 and not name.startswith("_"):
            return NameMeaning("member", f"{libraries[0]}.{name}")
        return VARIABLE

    def _use_member(self, read: NameRead, imported: list[str], spot: Spot) -> None:
        path = [*imported, *(attribute.attr for attribute in read.attributes)]
        own_modules = self.facts.modules.follow(path)
        if not own_modules:
            self.use_library(path, read.owner, spot)
        elif own_modules < len(path):
            attributes = read.attributes[max(own_modules + 1 - len(imported), 0) :]
            self._use_own(read, path[own_modules], attributes, spot)
        elif path[-1] in self.facts.definitions:
            # A package may export a function under the name of the module that holds it.
            self._use_own(read, path[-1], [], spot)

    def _use_own(
        self,
        read: NameRead,
        name: str,
        attributes: Sequence[ast.Attribute],
        spot: Spot,
        *,
        is_self: bool = False,
    ) -> None:
        if attributes and (method := f"{name}.{attributes[0].attr}") in self.facts.definitions:
            self.uses.append(Use((method,), read.owner, spot, "own"))
            attributes = attributes[1:]
        elif attributes and not is_self:
            # `f.calls += 1` inside `f` is no recursion.
            self.uses.append(Use((), read.owner, spot, "own", (name,)))
        elif not is_self:
            self.uses.append(Use((name,), read.owner, spot, "own"))
        self._use_methods(read, attributes)

    def use_library(self, path: list[str], owner: str, spot: Spot, *also: str) -> None:
        """A use of a module, or of something in one."""
        path = path[:_MAX_PATH_NAMES]
        module, *members = path
        if module in ("builtins", "__builtins__") and members:
            self._use_builtin(members[0], owner, spot)
            return
        if module in known.TEST_MODULES:
            return
        names = [".".join(path[:size]) for size in range(len(path), 0, -1)]
        last = tuple(members[-1:])
        names += (name for name in last if name not in known.BUILTINS)
        if module in known.FREE_MODULES:
            self.uses.append(Use(tuple(names), owner, spot, "free"))
        else:
            maybe = (ANYTHING,) if names[0] in known.DYNAMIC else last
            self.uses.append(Use((*names, *also), owner, spot, "listed", maybe))

    def _use_builtin(self, name: str, owner: str, spot: Spot) -> None:
        thing = getattr(builtins, name, None)
        is_error = isinstance(thing, type) and issubclass(thing, BaseException)
        maybe = (ANYTHING,) if name in known.DYNAMIC or name == "__dict__" else ()
        self.uses.append(Use((name,), owner, spot, "free" if is_error else "listed", maybe))

    def _use_methods(
        self, read: NameRead, attributes: Sequence[ast.Attribute], receiver: str = ""
    ) -> None:
        """`receiver` is the type of what the first is read off, where that is plain to see."""
        for number, node in enumerate(attributes):
            offset = max((node.end_col_offset or 0) - len(node.attr.encode(errors="replace")), 0)
            spot = Spot(read.file, node.end_lineno or node.lineno, offset)
            self._use_method(node, "" if number else receiver, read.owner, spot)

    def _use_method(self, node: ast.Attribute, receiver: str, owner: str, spot: Spot) -> None:
        name = node.attr
        types = (receiver,) if receiver else known.OWNERS.get(name, ())
        is_ambiguous = name in known.BUILTINS or (name in sys.stdlib_module_names and not types)
        names = (f".{name}",) if is_ambiguous else (f".{name}", name)
        typed = (*(f"{each}.{name}" for each in types), name)
        kind: Literal["listed", "free"] = "listed" if name in known.OWNERS else "free"
        if name in self.facts.members and not receiver:
            own = self.facts.members[name]
            self.uses.append(Use((), owner, spot, "own", tuple(own[:_MAX_OWN_METHODS])))
            # `self.items.sort()` is a list's, unless `items` is of the student's own class.
            if own and types and not isinstance(node.value, ast.Name):
                self.uses.append(Use((), owner, spot, "free", names + typed))
        elif len(set(types) - _RARE_TYPES) == 1:
            self.uses.append(Use(names + typed[:1], owner, spot, kind, typed[1:]))
        else:
            self.uses.append(Use(names, owner, spot, kind, typed))


def _reaches_builtin(
    shadow: Shadow, read: NameRead, *, is_called: bool
) -> Literal["surely", "maybe", "no"]:
    """Whether a name that the top of the file binds can still be the built-in when it is read."""
    if shadow.is_deleted:
        return "maybe"
    if is_called and not shadow.may_be_function:
        # Data cannot be called, so this works only while the name is not yet bound.
        return "surely" if shadow.only_in_main and not read.in_main else "maybe"
    if shadow.is_certain or read.in_main:
        return "no"
    return "maybe" if is_called or read.scope.is_in_function else "no"
