"""Results built by hand, for states of a report that are hard to reach by grading. All invented."""

from grader.model.results import (
    AssignmentText,
    Excerpt,
    Failure,
    ObjectiveResult,
    ObjectiveText,
    Result,
    Results,
    total,
)

MISSION = AssignmentText(
    name="lab",
    title="Docking",
    dateline="Stardate 1",
    briefing="# Orders\nThe clamps are **stuck**.",
    debrief="The clamps let go.",
    task={"python": "Write `dock`.", "racket": "Define `dock`."},
    hint={"*": "Count from zero."},
    objectives=(
        ObjectiveText(id="first", title="First aim", points=1, hint={"*": "Mind the gap."}),
        ObjectiveText(id="second", title="Second aim", points=1, task={"*": "Then undock."}),
        ObjectiveText(id="third", title="Third aim", points=1),
    ),
)
WRONG = Failure(
    "wrong_value",
    "dock(3) should return [1, 66], but it returned [1, 67].",
    call="dock(3)",
    expected="[1, 66]",
    actual="[1, 67]",
    printed="docking\n",
    hint="You round to the nearest.",
)
RAISED = Failure(
    "raised",
    "dock(0) raised an error.",
    call="dock(0)",
    error="NameError: name 'clmap' is not defined",
    source=Excerpt("lab.py", 2, "    return clmap + 1", 12),
    hint="Check the spelling.",
)
OUTPUT = Failure(
    "wrong_output", "It printed something else.", "draw()", "# #\nend\n", "# # \nend\n", stdin="2\n"
)


def objective(place, *failures, **fields):
    aim = MISSION.objectives[place]
    usual = {"met": not failures, "score": int(not failures), "max_score": 1, "bonus": False}
    return ObjectiveResult(id=aim.id, title=aim.title, failures=failures, **usual | fields)


def result(*objectives, **fields):
    """A result with these objectives, and the rest of the mission's met."""
    given = {each.id: each for each in objectives}
    every = tuple(given.get(aim.id) or objective(n) for n, aim in enumerate(MISSION.objectives))
    score, maximum = total(every)
    usual = {"id": "ada", "language": "python", "score": score, "max_score": maximum}
    return Result(objectives=every, **usual | fields)


def results(*submissions, **fields):
    usual = {"format": 1, "archie": "1", "mission": MISSION, "bank": "abc", "sandbox": "landlock"}
    return Results(submissions=submissions, **usual | fields)
