"""Recognising a submission that behaves just like one of the instructor's named faults."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress

import msgspec
from msgspec import Struct

from grader.grading.marks import Findings
from grader.model.spec import Fault, Spec
from grader.model.storage import cache_folder, write_atomically
from grader.model.submissions import Solution
from grader.spec.identity import identity


class Behaviour(Struct, frozen=True):
    """Each is the same for programs that fail the same cases in the same way, and empty if they
    fail none. `visible` leaves out the hidden cases."""

    visible: str
    whole: str


def behaviour_of(findings: Iterable[Findings]) -> Behaviour:
    run = [found for found in findings if found.weight]

    def digest(*, hidden: bool) -> str:
        ways = [
            (found.objective.id, f.outcome, f.call, f.actual, f.error.partition(":")[0])
            for found in run
            for f in (found.verdict, *found.failures, *found.hidden_failures * hidden)
            if f and f.outcome not in ("broke_rule", "not_checked")
        ]
        return hashlib.sha256(msgspec.json.encode(ways)).hexdigest()[:12] if ways else ""

    return Behaviour(digest(hidden=False), digest(hidden=True))


class Gallery:
    """How each named fault behaves. A language's are run when one of its students first fails."""

    def __init__(self, spec: Spec, examine: Callable[[Solution], Iterable[Findings]]) -> None:
        self.spec = spec
        self.examine = examine
        self._known: dict[str, list[Behaviour]] = {}

    def recognise(self, findings: list[Findings], language: str) -> str:
        """Name the faults that a program is like. Its student gets a fault's hint only on the
        evidence of visible cases, since more would tell of the hidden ones."""
        faults = [fault for fault in self.spec.faults if fault.language == language]
        if not faults or not any(found.failures or found.hidden_failures for found in findings):
            return ""
        names = []
        known = list(zip(faults, self._behaviours(language, faults), strict=True))
        for file in dict.fromkeys(fault.file for fault in faults):
            own = _about(file, findings)
            ours = behaviour_of(own)
            alike = [
                (f, theirs)
                for f, theirs in known
                if f.file == file and theirs.visible == ours.visible
            ]
            names += [fault.name for fault, theirs in alike if theirs.whole == ours.whole != ""]
            if ours.visible and len(alike) == 1 and alike[0][0].hint:
                for found in [found for found in own if found.weight and found.failures][:1]:
                    found.failures[0] = msgspec.structs.replace(
                        found.failures[0], hint=alike[0][0].hint
                    )
        return ", ".join(names)

    def _behaviours(self, language: str, faults: list[Fault]) -> list[Behaviour]:
        if language not in self._known:
            path = cache_folder() / "banks" / f"{identity(self.spec)}.{language}.json"
            try:
                self._known[language] = msgspec.json.decode(path.read_bytes(), type=list[Behaviour])
            except (OSError, msgspec.DecodeError):
                self._known[language] = [self._behaviour(fault) for fault in faults]
                with suppress(OSError):
                    write_atomically(path, msgspec.json.encode(self._known[language]))
        return self._known[language]

    def _behaviour(self, fault: Fault) -> Behaviour:
        reference = self.spec.references[fault.language]
        files = reference | self.spec.provided | {fault.file: fault.source}
        others = {name: "" for name in reference if name != fault.file}
        return behaviour_of(
            _about(fault.file, self.examine(Solution(fault.language, files, others)))
        )


def _about(file: str, findings: Iterable[Findings]) -> list[Findings]:
    return [found for found in findings if found.objective.file == file.rpartition(".")[0]]
