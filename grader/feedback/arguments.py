"""Telling that a call changed a value which it was only meant to read."""

from grader.model.cases import Case, Constant, Equals, Step, Variable, walk


def step_that_changed(case: Case, index: int) -> Step | None:
    """The only step that used a variable, where the step at `index` wants that as it was set."""
    variable, rule = case.steps[index].expression, case.expectations[index]
    if not (isinstance(variable, Variable) and isinstance(rule, Equals)):
        return None
    earlier = case.steps[:index]
    assigned = [step.expression for step in earlier if step.binds == variable.name]
    users = [step for step in earlier if variable in walk(step.expression)]
    return users[0] if assigned == [Constant(rule.value)] and len(users) == 1 else None
