"""Whether a program can be loaded afresh in a worker that has already run it.

That saves a process for each objective. It is safe only if the program has no way to leave a file,
a thread or a changed library behind. The text alone is read, comments and strings too, and any
doubt makes a program untidy, which costs it nothing but time.
"""

import re

from grader.model.spec import Files

# Calling what these offer leaves nothing behind that a fresh load would meet.
_TIDY_MODULES = frozenset({
    "__future__", "abc", "bisect", "cmath", "collections", "copy", "dataclasses", "datetime",
    "doctest", "enum", "fractions", "functools", "heapq", "itertools", "json", "math", "numbers",
    "operator", "pytest", "random", "re", "statistics", "string", "sys", "time", "typing",
    "unittest",
})  # fmt: skip
# The worker renews all of these that can change.
_TIDY_IN_SYS = frozenset({
    "argv", "exit", "float_info", "getrecursionlimit", "getsizeof", "maxsize", "platform",
    "setrecursionlimit", "stderr", "stdin", "stdout", "version", "version_info",
})  # fmt: skip
_UNTIDY_WORDS = re.compile(
    r"\b(?:(?:open|exec|eval|setattr|delattr|globals|locals|vars|help)[ \t]*[(),]"
    r"|(?:register|reconfigure|detach|close|tzset)[ \t]*\("
    r"|(?:mock|MonkeyPatch|get_ipython|pytest\.main)\b"
    r"|__(?:builtins|del|import|globals|subclasses|self|loader|spec|setattr)__)"
    r"|=[ \t]*(?:open|exec|eval|setattr)\b"
    r"|\._?(?:sys|os|builtins|inspect)\b"
)
_CLEANS_UP = re.compile(r"\b(?:finally|GeneratorExit|BaseException|__exit__)\b|except[ \t]*:")
_IMPORT = re.compile(
    r"(?:\bfrom[ \t]*(?P<origin>[\w.]{1,200})[ \t]+)?\bimport\b(?P<names>[^\n;#]{0,2000})"
)
# What follows the target of an assignment: perhaps further targets, and then `=` or `+=`.
_ASSIGNED = r"[ \t]*(?:,[^\n()=<>!]{0,200}|[-+*/%&|^@]|//|\*\*|<<|>>)?=(?!=)"
# Only `self.x = ...` is sure to change something of the program's own.
_FOREIGN_ASSIGNMENT = re.compile(rf"(?<!\bself)\.\w+{_ASSIGNED}")
_CHANGING_METHODS = "append|extend|insert|remove|pop|clear|update|add|setdefault|sort|reverse"


def is_tidy(files: Files) -> bool:
    sources = (data for name, data in files.items() if name.endswith(".py"))
    return all(_is_tidy_source(data.decode(errors="replace"), files) for data in sources)


def may_print(source: bytes) -> bool:
    """A guess, which decides only how it is first tried. What is under a main guard is not run."""
    return b"print" in source.partition(b"if __name__")[0]


def _is_tidy_source(source: str, files: Files) -> bool:
    source = source.replace("\\\n", " ")
    if _UNTIDY_WORDS.search(source):
        return False
    if "yield" in source and _CLEANS_UP.search(source):
        return False  # A generator that was left unfinished runs that code when it is collected.
    if "import" not in source:
        return True
    names = _library_names(source, files)
    return names is not None and not _may_change(names, _IMPORT.sub("", source))


def _library_names(source: str, files: Files) -> set[str] | None:
    """The names that imports bind to parts of the library. None if any import is untidy."""
    bound: set[str] = set()
    for found in _IMPORT.finditer(source):
        origin = found["origin"]
        names = [name.strip() for name in found["names"].split(",")]
        for module in [origin] if origin else names:
            if f"{module}.py" not in files and module.partition(".")[0] not in _TIDY_MODULES:
                return None
        if names == ["*"] and origin != "sys" and not _FOREIGN_ASSIGNMENT.search(source):
            continue
        # This leaves out `as`, and names in brackets, which may go on over further lines.
        if not all(re.fullmatch(r"[\w.]+", name) and name[0] != "_" for name in names):
            return None
        if origin == "sys" and not _TIDY_IN_SYS.issuperset(names):
            return None
        bound.update(name.partition(".")[0] for name in names)
    return bound


def _may_change(library_names: set[str], source: str) -> bool:
    if not library_names:
        return False
    if not _TIDY_IN_SYS.issuperset(re.findall(r"\bsys\b\.?(\w*)", source)):
        return True
    has_foreign_assignment = bool(_FOREIGN_ASSIGNMENT.search(source))
    for use in re.finditer(r"(?<![\w.])(\w+)((?:\.\w+){0,9})", source):
        if use[1] not in library_names:
            continue
        before = source[max(use.start() - 10, 0) : use.start()].rstrip()
        after = source[use.end() : use.end() + 200]
        if _changes_it(before, use[2], after):
            return True
        # Under another name, it could be what such an assignment changes.
        is_used_up = after.startswith(("(", "[")) or before.endswith(("@", ":", "->"))
        if has_foreign_assignment and not is_used_up and not _is_number(use[0]):
            return True
    return False


def _changes_it(before: str, attributes: str, after: str) -> bool:
    if not attributes:
        return False
    is_assigned = re.match(rf"(?:\[[^\n=]*\])?{_ASSIGNED}", after)
    is_changed_in_place = re.search(rf"\.\w+\.(?:{_CHANGING_METHODS})$", attributes)
    return bool(is_assigned or is_changed_in_place or "._" in attributes or before.endswith("del"))


def _is_number(use: str) -> bool:
    return use in ("math.pi", "math.e", "math.inf", "sys.maxsize")
