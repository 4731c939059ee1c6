"""What is said of an objective whose checks did not decide it."""

from collections.abc import Sequence

from grader.checks.results import (
    FileAbsent,
    FileUntouched,
    NotLoaded,
    Obstacle,
    OurFault,
    Withheld,
    outcome_of_obstacle,
)
from grader.feedback.messages import Describer
from grader.feedback.remarks import Feedback
from grader.model.observations import DoesNotLoad
from grader.model.results import Failure, Flag
from grader.model.spec import Objective


def tell_of(obstacle: Obstacle, id: str, describer: Describer, feedback: Feedback) -> None:
    outcome = outcome_of_obstacle(obstacle)
    match obstacle:
        case Withheld(reason):
            reason = reason or "I cannot check this one here."
            message = f"{reason} Staff will check it when you hand in."
            feedback.failures[id] = [Failure(outcome, message)]
        case FileAbsent(reason):
            feedback.failures[id] = [Failure(outcome, reason)]
        case FileUntouched(file):
            feedback.failures[id] = [Failure(outcome, f"{file} is still as it was given to you.")]
        case NotLoaded(event):
            feedback.failures[id] = [describer.unloadable(event)]
            if isinstance(event, DoesNotLoad) and event.damaged:
                feedback.flags.append(Flag("files", "A file is damaged: ask for it again."))
        case OurFault():
            tell_of_our_fault(obstacle, id, feedback)


def tell_of_our_fault(fault: OurFault, id: str, feedback: Feedback) -> None:
    message = "I failed while grading this. Your work is not the cause."
    if fault.is_public:
        message = f"I could not run your program: {fault.bug.message}"
    feedback.failures[id] = [Failure("grader_fault", message)]
    feedback.flag_bug("grader_fault", fault.bug)


def gated(gates: Sequence[Objective]) -> Failure:
    titles = " and ".join(f"“{gate.title}”" for gate in gates)
    return Failure("gated", f"This scores 0 until you meet {titles}.")
