"""The few words in which the history tells of each action."""

from grader.model.text import clip
from grader.reports.text import count, points, signed
from grader.web.desk import requests as asks
from grader.web.desk.desk import Desk

_QUOTED_CHARACTERS = 80


def summary_of(desk: Desk, action: asks.StudentAction | asks.DefineItem | asks.SplitWork) -> str:
    match action:
        case asks.ChooseItem():
            texts = {item.id: item.text for item in desk.rubrics.of(action.objective).items}
            verb = "chose" if action.on else "took off"
            return f"{verb} {_quoted(texts.get(action.item, action.item))} on {action.objective}"
        case asks.GiveCredit():
            return f"gave {signed(action.points)} partial credit on {action.objective}"
        case asks.SetScore():
            return _set_to(f"the score of {action.objective}", action.score)
        case asks.CallDone():
            verb = "finished" if action.on else "reopened"
            return f"{verb} {', '.join(action.objectives)}"
        case asks.TakeSide():
            chosen = desk.ledger.edits[action.edit]
            return f"settled {action.objective} with {chosen.by}'s judgement"
        case asks.WriteComment():
            verb = "noted privately" if action.private else "commented"
            return f"{verb} {_quoted(action.text)}"
        case asks.RemoveComment():
            return "removed a comment"
        case asks.AcceptAdvice():
            return "accepted a suggestion"
        case asks.SetTotal():
            return _set_to("the total", action.score)
        case asks.Excuse():
            return "excused the student" if action.on else "withdrew the excusal"
        case asks.Extend():
            return _set_to("the extension's hours", action.hours)
        case asks.SettleFlag():
            return "settled a flag"
        case asks.DefineItem():
            verb = "changed" if action.id else "added"
            item = f"{_quoted(action.text)} ({signed(action.points)})"
            return f"{verb} the item {item} on {action.objective}"
        case asks.SplitWork():
            return f"split the work by {action.by} among {count(len(action.markers), 'marker')}"


def _quoted(text: str) -> str:
    return f"“{clip(' '.join(text.split()), _QUOTED_CHARACTERS)}”"


def _set_to(what: str, number: float | None) -> str:
    return f"cleared {what}" if number is None else f"set {what} to {points(number)}"
