"""What each kind of accident is called, and how a sentence about it ends."""

import signal

from grader.judge.focus import clip
from grader.model import observations as said
from grader.model.observations import Event
from grader.model.results import Outcome

_REFUSED = {
    "file": "tried to use a file outside its own folder{detail}, which is not allowed here",
    "network": "tried to use the network, which is not allowed here",
    "process": "tried to reach another process, which is not allowed here",
    "processes": "started more processes or threads than are allowed here",
    "disk": "wrote more to disk than is allowed here",
    "files": "held more files open than is allowed here",
    "import": "tried to import a package that this assignment does not allow{detail}",
    "other": "tried something that the sandbox does not allow{detail}",
}
_CAUSES = {
    "unwritten": "reached code that is not written yet",
    "malformed": "reached code that does not compile",
    "input": "asked for more input than there was",
    "recursion": "kept calling itself until there was no room for more calls",
    "arity": "could not be called that way",
}


def seconds(count: float) -> str:
    return f"{count:.3g} second{'s' * (count != 1)}"


def account(event: Event, memory_mb: int) -> tuple[Outcome, str]:
    """The outcome, and what follows "it" in the sentence."""
    match event:
        case said.Raised(kind, message, cause="exit"):
            status = f" with status {message}" if message.isdigit() and len(message) < 9 else ""
            return "raised", f"exited{status}"
        case said.Raised(outside=path) if path:
            return account(said.Blocked("file", path), memory_mb)
        case said.Raised(kind, cause=cause, ancestors=ancestors):
            usual = f"raised {clip(kind, 60)}" if ancestors else "stopped with an error"
            return "not_started" if cause == "unwritten" else "raised", _CAUSES.get(cause, usual)
        case said.TimedOut(limit, "call", deep=True):
            return "timed_out", f"kept calling itself for {seconds(limit)}, so I stopped it"
        case said.TimedOut(limit, "call"):
            return "timed_out", f"was still running after {seconds(limit)}, so I stopped it"
        case said.TimedOut(limit, "waiting"):
            return "timed_out", f"was still waiting after {seconds(limit)}, so I stopped it"
        case said.TimedOut(limit):
            shared = f"the {seconds(limit)} that this objective's calls share"
            return "timed_out", f"was still running when {shared} ran out"
        case said.OutOfMemory():
            return "out_of_memory", f"ran out of memory (the limit is {memory_mb} MB)"
        case said.TooMuchOutput(limit):
            return "too_much_output", f"printed over {limit // 10**6} MB, so I stopped it"
        case said.Blocked(action, detail):
            return "blocked", _REFUSED[action].format(detail=f" ({clip(detail)})" * bool(detail))
        case said.DoesNotLoad():
            return "does_not_load", "does not compile"
        case said.Crashed(int(status)) if status >= 0:
            return "crashed", f"ended its process, with status {status}"
        case said.Crashed(int(status)):
            names = {-number.value: number.name for number in signal.Signals}
            return "crashed", f"crashed ({names.get(status, f'status {status}')})"
    return "crashed", "crashed, and sent me something that I could not read"


def own_words(event: Event) -> str:
    """The error as the language put it."""
    if isinstance(event, said.Raised | said.DoesNotLoad):
        return clip(": ".join(part for part in (event.kind, event.message) if part), 2000)
    return clip(event.errors.strip(), 500) if isinstance(event, said.Crashed) else ""
