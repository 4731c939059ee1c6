"""How a call can end badly: whether the host may be the cause, and the words for it."""

import signal

from grader.model import observations as said
from grader.model.observations import Event
from grader.model.text import clip

# SIGHUP, SIGINT, SIGKILL and SIGTERM: what people, schedulers and a kernel short of memory send.
_OUTSIDE_SIGNALS = (1, 2, 9, 15)
_REFUSED = {
    "file": "tried to use a file outside its own folder{detail}, which is not allowed here",
    "network": "tried to use the network, which is not allowed here",
    "process": "tried to reach another process, which is not allowed here",
    "processes": "started more processes or threads than are allowed here",
    "disk": "wrote more to disk than is allowed here",
    "files": "held more files open than is allowed here",
    "import": "tried to import a package that this assignment does not allow{detail}",
    "debugger": "stopped at {detail}, and there is no debugger here",
    "window": "tried to use a window, and no window can open here",
    "other": "tried something that the sandbox does not allow{detail}",
}
_CAUSES = {
    "unwritten": "reached code that is not written yet",
    "malformed": "reached code that does not compile",
    "input": "asked for more input than there was",
    "recursion": "kept calling itself until there was no room for more calls",
    "arity": "could not be called that way",
}


def was_killed(event: Event) -> bool:
    """By a signal that the runner did not send. The program may have sent it to itself."""
    return isinstance(event, said.Crashed) and -(event.status or 0) in _OUTSIDE_SIGNALS


def host_may_have_caused(event: Event) -> bool:
    """A process that was stopped from outside, or a disk that stalled, looks like a wait."""
    return was_killed(event) or (isinstance(event, said.TimedOut) and event.idle)


def account(event: Event, memory_mb: int) -> str:
    """What follows "it" in a sentence about how a call ended."""
    match event:
        case said.Raised():
            return _error(event)
        case said.TimedOut(wants_input=True) | said.TooMuchOutput(wants_input=True):
            return "asked for more input than there was, and kept asking until I stopped it"
        case said.TimedOut():
            return _timeout(event)
        case said.OutOfMemory():
            return f"ran out of memory (the limit is {memory_mb} MB)"
        case said.TooMuchOutput(limit_bytes):
            return f"printed over {limit_bytes // 10**6} MB, so I stopped it"
        case said.Blocked(action, detail):
            return _refusal(action, detail)
        case said.DoesNotLoad():
            return "does not compile"
        case said.Crashed(int(status)) if status >= 0:
            return f"ended its process, with status {status}"
        case said.Crashed(int(status)):
            names = {-number.value: number.name for number in signal.Signals}
            return f"crashed ({names.get(status, f'status {status}')})"
    return "crashed, and sent me something that I could not read"


def _error(error: said.Raised) -> str:
    if error.cause == "exit":
        is_status = error.message.isdigit() and len(error.message) < 9
        return f"exited with status {error.message}" if is_status else "exited"
    if error.outside:
        return _refusal("file", error.outside)
    if error.cause in _CAUSES:
        return _CAUSES[error.cause]
    return f"raised {clip(error.kind, 60)}" if error.ancestors else "stopped with an error"


def _timeout(timeout: said.TimedOut) -> str:
    limit = f"{timeout.seconds:.3g} {'second' if timeout.seconds == 1 else 'seconds'}"
    if timeout.times_reference:
        slowness = f"over {timeout.times_reference:g} times as long as my own solution"
        return f"took {slowness} (the limit was {limit})"
    if timeout.scope == "objective":
        return f"was still running when the {limit} that this objective's calls share ran out"
    if timeout.scope == "waiting":
        return f"was still waiting after {limit}, so I stopped it"
    if timeout.deep:
        return f"kept calling itself for {limit}, so I stopped it"
    return f"was still running after {limit}, so I stopped it"


def _refusal(action: str, detail: str) -> str:
    if action == "debugger":
        return _REFUSED[action].format(detail=clip(detail) or "a breakpoint")
    return _REFUSED[action].format(detail=f" ({clip(detail)})" if detail else "")


def own_words(event: Event) -> str:
    """The error as the language put it."""
    if isinstance(event, said.Raised | said.DoesNotLoad):
        return clip(": ".join(part for part in (event.kind, event.message) if part), 2000)
    return clip(event.errors.strip(), 500) if isinstance(event, said.Crashed) else ""
