"""Steps as Rust can take them: every argument by position, and every name declared."""

from collections.abc import Mapping

from msgspec.structs import replace

from grader.languages.base import Inexpressible
from grader.model.cases import Attribute, Call, Constant, Expression, Method, Steps, transform
from grader.model.conformance import bind, scopes, signature_of, type_of
from grader.model.interface import Interface, Type
from grader.model.values import Record


def adapt(steps: Steps, interface: Interface) -> Steps:
    return tuple(
        replace(step, expression=_expression(step.expression, variables, interface))
        for step, variables in scopes(steps, interface)
    )


def _expression(whole: Expression, types: Mapping[str, Type], interface: Interface) -> Expression:
    def part(expression: Expression) -> Expression:
        signature = signature_of(expression, types, interface)
        if signature and isinstance(expression, Call | Method):
            if len(expression.arguments) == len(signature.parameters):
                return expression
            arguments = tuple(bind(expression, signature).values())
            return replace(expression, arguments=arguments, keywords=())
        if not isinstance(expression, Method | Attribute):
            return expression
        name, owners = (
            expression.name,
            interface.options(type_of(expression.target, types, interface)),
        )
        classes = [
            interface.classes[each.name] for each in owners if each.name in interface.classes
        ]
        if isinstance(expression, Attribute):
            is_known = not classes or any(name in each.attributes for each in classes)
        else:
            is_known = name in ("__setattr__", "__setitem__") or (
                not expression.keywords
                and (owners[0].name == "Any" or any(name in each.methods for each in classes))
            )
        if not is_known:
            raise Inexpressible(f"the interface declares no `.{name}` that Rust could use")
        return replace(expression, target=_built(expression.target))

    return _built(transform(whole, part))


def _built(expression: Expression) -> Expression:
    """A record that meets no function must still go through the program's own struct."""
    match expression:
        case Constant(Record(name, items)):
            return Call(name, tuple(map(Constant, items)))
    return expression
