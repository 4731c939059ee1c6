"""A quicker form of the `run` request, for cases that only make calls on plain data.

The worker is the same Python as ours, so it can take such arguments ready built from `marshal`.
That is several times faster than to read a tree and evaluate it, and `explore` sends thousands.
"""

import marshal
from collections.abc import Sequence
from sys import intern

from grader.model.cases import Call, Constant, Method, Step, Steps, Variable
from grader.model.values import Dict, List, Tuple, Value

# To read one takes several times its size, and that comes out of the program's memory.
_MOST_BYTES = 150_000


class _NotPlain(Exception):
    pass


def plain_calls(cases: Sequence[Steps]) -> bytes | None:
    """None if any step is more than a call on plain data, or if they are large."""
    builder = _Builder()
    try:
        built = [[builder.call(step) for step in steps] for steps in cases]
    except (_NotPlain, TypeError):  # A dict's key may be one that Python cannot hash.
        return None
    data = marshal.dumps(built)
    if len(data) > _MOST_BYTES:
        return None
    return b'{"do":"call","cases":"%s"}' % data.hex().encode()


class _Builder:
    """As in pasted source, equal literals are one object, and every collection is a new one."""

    def __init__(self) -> None:
        self._integers: dict[int, int] = {}

    def call(self, step: Step) -> tuple[str, str, list[object], str, bool]:
        """The variable whose method is called, if any, the name, the arguments, and what for."""
        call = step.expression
        if isinstance(call, Call):
            owner = ""
        elif isinstance(call, Method) and isinstance(call.target, Variable):
            owner = call.target.name
        else:
            raise _NotPlain
        if step.stdin or call.keywords or call.name == "__call__":
            raise _NotPlain
        arguments = []
        for argument in call.arguments:
            if not isinstance(argument, Constant):
                raise _NotPlain
            arguments.append(self.value(argument.value))
        return owner, intern(call.name), arguments, step.binds, step.observed

    def value(self, value: Value) -> object:
        if type(value) is int:
            return self._integers.setdefault(value, value)
        if isinstance(value, List):
            return list(map(self.value, value.items))
        if isinstance(value, Tuple):
            return tuple(map(self.value, value.items))
        if isinstance(value, str):
            return intern(value)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, float):
            return float(repr(value))  # Never shared, whatever the bank shares.
        if isinstance(value, Dict):
            return {self.value(key): self.value(item) for key, item in value.pairs}
        # A set is not plain, since `marshal` would add its items in another order.
        raise _NotPlain
