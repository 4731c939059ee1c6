"""The top of a student's report: the score, how things stand, and ARCHIE's few words on it."""

import math
from collections import Counter

from msgspec import Struct

from grader.model.results import Score, View
from grader.reports.states import UNMET_STATES, State, is_partly_met, state_of
from grader.reports.text import count, points


class Summary(Struct, frozen=True, kw_only=True):
    """`required_score` and `bonus_score` add up to the score. `notes` explain the total.

    `percent` is how much of the required work the score stands for, so a bonus cannot fill it.
    """

    state: State
    voice: str
    required_score: Score | None
    bonus_score: Score
    percent: int
    notes: tuple[str, ...]


class _Progress(Struct, frozen=True):
    """`states` are those of the required objectives, or of all if every one is a bonus."""

    states: Counter[State]
    partly_met: int
    noun: str

    @property
    def met(self) -> int:
        return self.states["met"]

    @property
    def left(self) -> int:
        return sum(self.states[state] for state in UNMET_STATES)

    @property
    def met_of_all(self) -> str:
        return f"{self.met} of {count(self.met + self.left, self.noun)}"


def summary_of(view: View, *, is_stopped: bool, is_final: bool) -> Summary:
    progress = _progress(view)
    is_adjusted = _is_total_adjusted(view)
    bonus = 0 if is_adjusted or view.score is None else _bonus_score(view)
    required = None if view.score is None else round(view.score - bonus, 9)
    if view.score is None and (blank := _of_blank_mark(view, progress, is_final)):
        state, voice = blank
    elif is_adjusted:
        state, voice = _of_adjusted_mark(view)
    elif is_final:
        state, voice = _of_final_mark(view, progress, is_stopped)
    elif progress.left:
        state, voice = _of_work_in_progress(progress, is_stopped)
    else:
        state, voice = _of_finished_work(view, progress)
    notes = [_note_on_bonus(view, required, bonus), _note_on_unchecked(view, is_final)]
    return Summary(
        state=state,
        voice=voice,
        required_score=required,
        bonus_score=bonus,
        percent=_percent(required, view.max_score),
        notes=tuple(filter(None, notes)),
    )


def _percent(score: Score | None, max_score: Score) -> int:
    return min(100, int(100 * score / max_score)) if score and max_score else 0


def _progress(view: View) -> _Progress:
    required = [objective for objective in view.objectives if not objective.bonus]
    counted = required or view.objectives
    states = Counter(map(state_of, counted))
    partly_met = sum(is_partly_met(state_of(each), each.score) for each in counted)
    has_both_kinds = 0 < len(required) < len(view.objectives)
    return _Progress(states, partly_met, "required objective" if has_both_kinds else "objective")


def _bonus_score(view: View) -> Score:
    return sum(objective.score or 0 for objective in view.objectives if objective.bonus)


def _is_total_adjusted(view: View) -> bool:
    """Whether staff made the score something other than the sum of the objectives."""
    if view.score is None or not view.adjustments:
        return False
    if any(each.score is None and not each.not_checked for each in view.objectives):
        return True
    earned = sum(objective.score or 0 for objective in view.objectives)
    return not math.isclose(view.score, earned, abs_tol=1e-9)


def _note_on_bonus(view: View, required: Score | None, bonus: Score) -> str:
    if not bonus:
        return ""
    return (
        f"You have {points(required)} of {points(view.max_score)} required points, "
        f"plus {points(bonus)} bonus."
    )


def _note_on_unchecked(view: View, is_final: bool) -> str:
    unchecked = [each for each in view.objectives if each.not_checked and not each.bonus]
    worth = round(sum(objective.max_score for objective in unchecked), 9)
    if not worth or is_final:
        return ""
    more = "1 more point is" if worth == 1 else f"{points(worth)} more points are"
    whole = points(round(view.max_score + worth, 9))
    return f"This is marked out of {whole}: {more} checked when you hand in."


def _of_blank_mark(view: View, progress: _Progress, is_final: bool) -> tuple[State, str] | None:
    """None for work in progress that only waits for a mark by hand."""
    if view.faulted:
        return "fault", (
            "Something went wrong on my side, not in your work. "
            "I have left the mark blank. Please tell your instructor."
        )
    waits_for_staff = any(state_of(objective) == "by_hand" for objective in view.objectives)
    if view.adjustments and not waits_for_staff:
        return "by_hand", "Your mark is blank. The note from staff below says why."
    if not is_final:
        return None
    voice = "Your mark is blank until staff have done their part by hand."
    if progress.met or progress.left:
        voice += f" Of those that I check, you met {progress.met_of_all}."
    return "met" if progress.met and not progress.left else "by_hand", voice


def _of_adjusted_mark(view: View) -> tuple[State, str]:
    is_full = (view.score or 0) >= view.max_score
    return "met" if is_full or view.all_met else "failed", (
        f"Your mark is {points(view.score)} of {points(view.max_score)}, as staff adjusted it. "
        "The objectives below show what I found before that."
    )


def _of_final_mark(view: View, progress: _Progress, is_stopped: bool) -> tuple[State, str]:
    mark = f"Your mark is {points(view.score)} of {points(view.max_score)}."
    if _bonus_score(view):
        mark = f"Your mark is {points(view.score)}, with your bonus."
    if is_stopped:
        return "failed", f"{mark} I could not try your work. Here is what stopped me."
    if progress.partly_met:
        in_full = f"{progress.met_of_all} in full"
        return "failed", f"{mark} You met {in_full}, and {progress.partly_met} in part."
    if progress.left:
        return "failed", f"{mark} You met {progress.met_of_all}."
    if not progress.met:
        return "unchecked", f"{mark} There was nothing that I could check."
    if all(objective.met for objective in view.objectives):
        return "met", f"{mark} You met every objective. All systems are nominal. Well done."
    return "met", f"{mark} You met every {progress.noun} that I checked."


def _of_work_in_progress(progress: _Progress, is_stopped: bool) -> tuple[State, str]:
    if not progress.states["failed"]:
        if not progress.met and progress.states["idle"]:
            return "idle", "I am standing by. Read the task, then try the first objective."
        to_go = count(progress.left, "objective")
        return "idle", f"I have found nothing wrong so far. {to_go} to go."
    if is_stopped:
        return "failed", "I could not try your work yet. Here is what stopped me."
    if not progress.met:
        return "failed", "No objective is met yet. I suggest starting with the first one below."
    advice = "Only one to go." if progress.left == 1 else "Start with the first one below."
    return "failed", f"I count {progress.met_of_all} met. {advice}"


def _of_finished_work(view: View, progress: _Progress) -> tuple[State, str]:
    if not progress.met:
        return "unchecked", "There is nothing that I can check here. Staff will mark your work."
    if progress.states["by_hand"]:
        return "met", "Everything that I can check here is met. Staff mark the rest."
    has_hidden_to_come = any(
        each.met and each.has_hidden and not each.hidden_checked for each in view.objectives
    )
    if has_hidden_to_come or progress.met < progress.states.total():
        return "met", "Everything that I can check here is met. More will be checked later."
    if not all(objective.met for objective in view.objectives):
        return "met", "I find every required objective met. The bonus is there if you want it."
    return "met", "I find every objective met. All systems are nominal. Well done."
