"""Running cases on a reference that reports what it did."""

from collections.abc import Iterator, Sequence

from grader.bank.oracle import Oracle
from grader.languages.instrumentation import Probed, ProbeReport
from grader.model.cases import Steps
from grader.model.observations import Returned
from grader.run.worker import Transcript

_USUAL_MOST_TICKS = 3000


class InstrumentedReference:
    """In a language that has no probes, it is the plain reference, and every report is empty."""

    def __init__(
        self, oracle: Oracle, probed: Probed | None, most_ticks: int = _USUAL_MOST_TICKS
    ) -> None:
        self.oracle = oracle
        self.probed = probed
        self.most_ticks = most_ticks

    def transcripts(self, cases: Sequence[Steps]) -> Iterator[Transcript]:
        return (transcript for transcript, _ in self.run(cases))

    def run(self, cases: Sequence[Steps]) -> Iterator[tuple[Transcript, ProbeReport]]:
        if not self.probed or not cases:
            for transcript in self.oracle.transcripts(cases, fresh=False):
                yield transcript, ProbeReport()
            return
        before, after = self.probed.around(self.most_ticks)
        # The steps after a case set the limit for the next, so they also run before the first.
        wrapped = [after, *((*before, *steps, *after) for steps in cases)]
        transcripts = self.oracle.transcripts(wrapped, fresh=False)
        next(transcripts)
        for transcript, steps in zip(transcripts, cases, strict=True):
            end = len(before) + len(steps)
            last = transcript[-1].event
            if isinstance(last, Returned) and len(transcript) > end:
                report = self.probed.read(last.value)
            else:
                report = ProbeReport()
            yield transcript[len(before) : end], report
