"""One small function for each known mistake. Each needs both the symptom and its cause in the
code, and gives a sentence or nothing."""

import ast
import builtins
import re

from grader.languages.hints import FailureContext
from grader.languages.python.hints.scene import (
    IN_PLACE,
    Scene,
    always_leaves,
    calls,
    changed_in_place,
    own_nodes,
)
from grader.model.errors import nearest
from grader.model.observations import Returned, TimedOut
from grader.model.values import Opaque

_NEVER_NONE = (
    ast.BinOp,
    ast.UnaryOp,
    ast.Compare,
    ast.List,
    ast.Tuple,
    ast.Dict,
    ast.Set,
    ast.ListComp,
    ast.JoinedStr,
)
_MUTABLE = (ast.List, ast.Dict, ast.Set)


def _missing_self(scene: Scene) -> str | None:
    error, function = scene.failure.error, scene.function
    if not (error and function and scene.is_method):
        return None
    wanted = len(getattr(scene.failure.step.expression, "arguments", ()))
    if (
        error.cause == "arity"
        and len(scene.parameters) == wanted
        and "self" not in scene.parameters
    ):
        return (
            f"A method gets its object as an extra first argument. Give {function.name} a first "
            "parameter, self."
        )
    name = _undefined_name(scene)
    if name and re.search(rf"\bself\.{name}\b|\n\s+def {name}\(self", scene.failure.source):
        return f"Inside a method, what belongs to the object is written self.{name}, not {name}."
    return None


def _hidden_method(scene: Scene) -> str | None:
    error, name = scene.failure.error, scene.failure.callee
    if error and not error.trace and scene.function and "not callable" in error.message:
        for node in ast.walk(scene.tree):
            match node:
                case ast.Attribute(ast.Name("self"), field, ast.Store()) if field == name:
                    return f"Line {node.lineno} sets self.{name}, which hides the method {name}."
    return None


def _never_stored(scene: Scene) -> str | None:
    error = scene.failure.error
    symptoms = r"'(\w+)' object has no attribute '(\w+)'|(\w+)\(\) takes no arguments"
    found = error and re.fullmatch(symptoms, error.message)
    for owner in (each for each in scene.classes if found and each.name in (found[1], found[3])):
        methods = {node.name: node for node in owner.body if isinstance(node, ast.FunctionDef)}
        if "__init__" not in methods:
            typo = nearest("__init__", methods)
            return (
                typo and f"Python sets up a new object with __init__, and yours is called {typo}."
            )
        for node in own_nodes(methods["__init__"].body):
            if (
                found
                and isinstance(node, ast.Name)
                and node.id == found[2]
                and isinstance(node.ctx, ast.Store)
            ):
                return (
                    f"Line {node.lineno} sets {node.id}, which is gone when __init__ ends. To "
                    f"keep it, set self.{node.id}."
                )
    return None


def _undefined_name(scene: Scene) -> str | None:
    error = scene.failure.error
    if error and error.kind in ("NameError", "UnboundLocalError"):
        return next(iter(re.findall(r"'(\w+)'", error.message)), None)
    return None


def _loop_never_ran(scene: Scene) -> str | None:
    name, empty = _undefined_name(scene), scene.empty_parameters()
    for loop in (node for node in scene.nodes if isinstance(node, ast.For) and scene.line):
        over = re.fullmatch(
            r"(?:enumerate|range)?\(?(?:0, )?(?:len\()?(\w+)\)*", ast.unparse(loop.iter)
        )
        sets = {
            n.id
            for n in own_nodes([loop.target, *loop.body])
            if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        }
        if over and over[1] in empty and name in sets and not scene.values_of(over[1]):
            return (
                f"{over[1]} is empty here, so the loop on line {loop.lineno} never runs, and "
                f"never sets {name}."
            )
    return None


def _misspelt_name(scene: Scene) -> str | None:
    name, error = _undefined_name(scene), scene.failure.error
    if not (name and error and error.kind == "NameError" and scene.line):
        return None
    own = [n.id for n in scene.nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    own += [*scene.parameters, *(getattr(node, "name", "") for node in scene.tree.body)]
    similar = nearest(name, own) or (name.title() in vars(builtins) and name.title())
    return (
        f"There is no {name}, but there is {similar}. Is that the one you meant?"
        if similar
        else None
    )


def _no_items(scene: Scene) -> str | None:
    if scene.failure.error and scene.failure.error.kind == "IndexError":
        for node in scene.on_the_line():
            if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
                name = ast.unparse(node.value)
                if name in scene.empty_parameters() and not scene.values_of(name):
                    return (
                        f"{name} is empty here, so there is no {ast.unparse(node)}. What should "
                        "happen when it is empty?"
                    )
    return None


def _shrinks_in_its_loop(scene: Scene) -> str | None:
    error = scene.failure.error
    for loop in (node for node in scene.nodes if isinstance(node, ast.For)):
        over = ast.unparse(loop.iter)
        for name, how in filter(None, map(changed_in_place, own_nodes(loop.body))):
            if how not in ("remove", "pop", "del"):
                continue
            if (
                over == name
                and scene.failure.is_wrong_value
                and not scene.failure.gave_nothing
                and not scene.empty_parameters()
            ):
                return (
                    f"The loop on line {loop.lineno} removes items from {name} while it goes "
                    f"through {name}, which makes it skip some."
                )
            if (
                over.startswith("range(")
                and f"len({name})" in over
                and error
                and error.kind == "IndexError"
                and scene.line
            ):
                return (
                    f"The range on line {loop.lineno} is worked out once, but {name} gets shorter "
                    "inside that loop."
                )
    return None


def _one_past_the_end(scene: Scene) -> str | None:
    if not (scene.failure.error and scene.failure.error.kind == "IndexError"):
        return None
    picks = {ast.unparse(node) for node in scene.on_the_line() if isinstance(node, ast.Subscript)}
    for loop in (node for node in scene.nodes if isinstance(node, ast.For)):
        index, over = ast.unparse(loop.target), ast.unparse(loop.iter)
        found = re.fullmatch(r"range\((?:\w+, )?len\((\w+)\)( \+ 1)?\)", over)
        pick = found and f"{found[1]}[{index}{'' if found[2] else ' + 1'}]"
        if pick in picks and loop.lineno <= scene.line <= (loop.end_lineno or 0):
            return f"In the last round of the loop on line {loop.lineno}, {pick} is past the end."
    return None


def _in_place_result(scene: Scene) -> str | None:
    error = scene.failure.error
    if scene.failure.gave_nothing:
        used = [node.value for node in scene.nodes if isinstance(node, ast.Return) and node.value]
    elif error and "NoneType" in error.message:
        used = [node for node in scene.on_the_line() if isinstance(node, ast.Name)]
    else:
        return None
    for value in (v for node in used for v in (node, *scene.values_of(ast.unparse(node)))):
        if (change := changed_in_place(value)) and change[1] in IN_PLACE:
            return (
                f"On line {value.lineno}, {change[1]} changes {change[0]} itself and gives back "
                "None."
            )
    return None


def _missing_return(scene: Scene) -> str | None:
    function = scene.function
    if not (function and scene.failure.gave_nothing):
        return None
    returned = [node.value for node in scene.nodes if isinstance(node, ast.Return)]
    if any(value and calls(value, "print") for value in returned) and scene.failure.printed:
        return "print shows a value and gives back None. Return the value itself."
    if not returned:
        return f"{function.name} has no return of its own, so it always gives back None."
    if always_leaves(function.body) or not all(_never_none(value, scene) for value in returned):
        return None
    for node in scene.nodes:
        if isinstance(node, ast.Expr) and calls(node.value, function.name):
            return (
                f"Line {node.lineno} calls {function.name} again, but does not return its answer."
            )
    return (
        f"For this call, {function.name} reaches its end without meeting a return, which gives "
        "None."
    )


def _never_none(value: ast.expr | None, scene: Scene, depth: int = 2) -> bool:
    match value:
        case ast.Constant(constant):
            return constant is not None
        case ast.Name(name) if depth:
            return all(_never_none(each, scene, depth - 1) for each in scene.values_of(name))
        case ast.Call(ast.Name(name)):
            return name in ("len", "list", "tuple", "int", "str", "sorted", "sum", "abs", "round")
        case ast.Call(ast.Attribute(_, name)):
            return name in ("index", "count", "copy", "join")
    return isinstance(value, _NEVER_NONE)


def _returns_in_first_round(scene: Scene) -> str | None:
    if scene.failure.is_wrong_value and not scene.empty_parameters():
        for loop in (node for node in scene.nodes if isinstance(node, ast.For | ast.While)):
            goes_on = any(isinstance(node, ast.Continue) for node in own_nodes(loop.body))
            if always_leaves(loop.body, (ast.Return,)) and not goes_on:
                return (
                    f"The loop on line {loop.lineno} always returns in its first round, so it "
                    "never has a second."
                )
    return None


def _no_base_case(scene: Scene) -> str | None:
    error = scene.failure.error
    if not (error and error.cause == "recursion" and error.trace):
        return None
    name = error.trace[-1].function
    for node in ast.walk(scene.tree):
        if isinstance(node, ast.FunctionDef) and node.name == name:
            inside = list(own_nodes(node.body))
            choices = (
                ast.If
                | ast.IfExp
                | ast.BoolOp
                | ast.Match
                | ast.For
                | ast.While
                | ast.Try
                | ast.comprehension
            )
            if any(calls(n, name) for n in inside) and not any(
                isinstance(n, choices) for n in inside
            ):
                return (
                    f"{name} always calls itself. It needs a base case: an input that it answers "
                    "directly."
                )
    return None


def _endless_while(scene: Scene) -> str | None:
    if not isinstance(scene.failure.event, TimedOut):
        return None
    for loop in (node for node in scene.nodes if isinstance(node, ast.While)):
        test, inside = ast.unparse(loop.test), list(own_nodes(loop.body))
        leaves = ast.Break | ast.Return | ast.Raise | ast.Call | ast.Delete
        changed = [ast.unparse(n) for n in inside if isinstance(getattr(n, "ctx", None), ast.Store)]
        words = {word for name in changed for word in re.findall(r"\w+", name)} - {"self"}
        is_pure = all(calls(n, "len") for n in ast.walk(loop.test) if isinstance(n, ast.Call))
        is_stuck = is_pure and words.isdisjoint(re.findall(r"\w+", test))
        is_here = loop.lineno <= scene.line <= (loop.end_lineno or 0)
        if is_here and is_stuck and not any(isinstance(n, leaves) for n in inside):
            return (
                f"Nothing inside the loop on line {loop.lineno} changes whether `{test}` is true."
            )
    return None


def _shared_state(scene: Scene) -> str | None:
    owners = {n.name for n in scene.classes if any(isinstance(x, ast.Assign) for x in n.body)}
    owners |= {n.name for n in scene.classes if f"{n.name}." in scene.failure.source}
    if not (
        scene.failure.after_others or (owners and scene.is_method and scene.failure.is_wrong_value)
    ):
        return None
    changed = {change[0] for change in map(changed_in_place, ast.walk(scene.tree)) if change}
    stores = [n for n in ast.walk(scene.tree) if isinstance(getattr(n, "ctx", None), ast.Store)]
    stored = {ast.unparse(node) for node in stores}
    changed |= {ast.unparse(node.value) for node in stores if isinstance(node, ast.Subscript)}
    for owner in scene.classes:
        for node in owner.body:
            if isinstance(node, ast.Assign) and isinstance(node.value, _MUTABLE):
                name = ast.unparse(node.targets[0])
                if f"self.{name}" in changed - stored:
                    return (
                        f"{name} is made once, on line {node.lineno}, so every {owner.name} "
                        "shares it. Give each its own in __init__."
                    )
        for name in sorted(name for name in stored if name.startswith(f"{owner.name}.")):
            return (
                f"{name} belongs to the class, so every {owner.name} shares it. Each has its own "
                "only through self."
            )
    for function in (
        n
        for n in ast.walk(scene.tree)
        if isinstance(n, ast.FunctionDef) and scene.failure.after_others
    ):
        for parameter, default in zip(
            function.args.args[::-1], function.args.defaults[::-1], strict=False
        ):
            if isinstance(default, _MUTABLE) and {parameter.arg, f"self.{parameter.arg}"} & changed:
                return (
                    f"The default for {parameter.arg} on line {default.lineno} is made once, so "
                    "every call shares it."
                )
    return None


def _parameters_swapped(scene: Scene) -> str | None:
    signature, own = scene.failure.signature, scene.parameters[scene.is_method :]
    wanted = [parameter.name for parameter in signature.parameters] if signature else own
    if own != wanted and sorted(own) == sorted(wanted):
        return (
            f"Your parameters are in the order {', '.join(own)}, and I call them as "
            f"{', '.join(wanted)}."
        )
    return None


def _true_division(scene: Scene) -> str | None:
    if scene.failure.gave_inexact_for_integer:
        for node in scene.nodes:
            if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Div):
                return (
                    f"The answer must be an integer, and the / on line {node.lineno} always gives "
                    "a float. // gives a whole number."
                )
    return None


def _wrong_kind_on_the_line(scene: Scene) -> str | None:
    error = scene.failure.error
    if not (error and error.kind == "TypeError"):
        return None
    own = {
        *scene.parameters,
        *(n.id for n in scene.nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)),
    }
    for node in scene.on_the_line():
        match node:
            case ast.For(iter=ast.Call(ast.Name("len")) as length) if "'int'" in error.message:
                return (
                    f"{ast.unparse(length)} is one number. To count up to it, loop over "
                    f"range({ast.unparse(length)})."
                )
            case ast.Call(ast.Name("range"), [ast.Name(name)]) if re.match(
                "'(list|tuple|str)' .* integer", error.message
            ):
                return (
                    f"range needs a number. For the positions in {name}, write range(len({name}))."
                )
            case ast.For(iter=ast.Name(name)) if name not in own and "'type'" in error.message:
                return f"{name} is the name of a type here, and not one of your variables."
            case ast.Subscript(ast.Attribute(_, name)) if (
                "method' object is not sub" in error.message
            ):
                return f"To call {name}, use round brackets. Square ones pick an item."
            case ast.AugAssign(target, ast.Add(), item) if re.match(
                r"'(int|float)' .* iterable", error.message
            ) and isinstance(item, ast.Name):
                return (
                    "+= adds all the items of another list. To add one item, write "
                    f"{ast.unparse(target)}.append({item.id})."
                )
    return None


def _not_called(scene: Scene) -> str | None:
    event = scene.failure.event
    value = event.value if isinstance(event, Returned) else None
    if isinstance(value, Opaque) and re.search("function|method", value.description):
        return "It returned a function itself. To call a function, put parentheses after its name."
    return None


# The more a mistake explains, the earlier it stands.
_MISTAKES = (
    _missing_self,
    _hidden_method,
    _never_stored,
    _parameters_swapped,
    _loop_never_ran,
    _misspelt_name,
    _no_items,
    _one_past_the_end,
    _in_place_result,
    _missing_return,
    _wrong_kind_on_the_line,
    _not_called,
    _no_base_case,
    _endless_while,
    _true_division,
    _shared_state,
    _returns_in_first_round,
    _shrinks_in_its_loop,
)


def hint(failure: FailureContext) -> str:
    try:
        scene = Scene(failure)
        return next(filter(None, (mistake(scene) for mistake in _MISTAKES)), "")
    except (RecursionError, ValueError):
        return ""  # Code too deep to walk, or a number too long to write, gets no hint.
