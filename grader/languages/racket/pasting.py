"""An example's code as a student can paste it: helpers first, and inputs in their places."""

import re
from collections.abc import Collection, Mapping, Sequence

from grader.model.cases import Code, Step, expressions

_TOKEN = re.compile(r'"(?:\\.|[^\\"])*"|#\\.\w*|\'?[^][(){}\s"\';`,]+', re.DOTALL)
_QUOTES_OR_BINDS = re.compile(r"['`#][(\[]|[(\[](lambda|λ|let|local|for|match|case|quote|set!)")


def helper_lines(steps: Sequence[Step], words: Collection[str]) -> list[str]:
    """Without the libraries that a file with these `words` has already."""
    codes = [part for part in expressions(steps) if isinstance(part, Code)]
    present = {f"(require {word})" for word in words}
    sources = dict.fromkeys(helper for code in codes for helper in code.helpers)
    return [source for source in sources if source not in present]


def with_inputs(source: str, inputs: Mapping[str, str]) -> str:
    """An input takes its name's place, unless the name could mean something else there too."""
    tokens = _TOKEN.findall(source)
    is_plain = not _QUOTES_OR_BINDS.search(source)
    changed = {name: value for name, value in inputs.items() if name != value}
    placed = {
        name: value
        for name, value in changed.items()
        if is_plain or (tokens.count(name) == 1 and "set!" not in tokens)
    }
    source = _TOKEN.sub(lambda token: placed.get(token[0], token[0]), source)
    bindings = [f"[{name} {value}]" for name, value in changed.items() if name not in placed]
    return f"(let ({' '.join(bindings)}) {source})" if bindings else source
