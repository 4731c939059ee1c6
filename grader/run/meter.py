"""Holding a process to its limits, from outside.

The meter samples the whole process tree while the runner waits. A call is charged only from the
first sample after it began, so a busy machine can only ever undercharge it.
"""

import time
from typing import Literal, TypeAlias

from grader.model.observations import Blocked, OutOfMemory, TimedOut
from grader.model.spec import Limits
from grader.sandbox.base import Process, Usage

Resource: TypeAlias = Literal["time", "memory"]

SAMPLE_SECONDS = 0.025
CLOSE_SHARE = 0.7
# A longer gap between samples is our own delay, or a laptop's sleep.
_LONGEST_GAP_SECONDS = 0.1
_LONGEST_SENDING_SECONDS = 20


class Budget:
    """The time that several calls share, and how close they came to any limit."""

    def __init__(self, call_seconds: float, total_seconds: float, memory_bytes: int) -> None:
        self.call_seconds = call_seconds
        self.total_seconds = total_seconds
        self.memory_bytes = memory_bytes
        self.spent_seconds = 0.0
        self.longest_call_seconds = 0.0
        self.close_to: frozenset[Resource] = frozenset()

    @classmethod
    def under(cls, limits: Limits, calls: int = 0) -> "Budget":
        return cls(limits.seconds, limits.objective_seconds(calls), limits.memory_bytes)

    @property
    def is_spent(self) -> bool:
        return self.spent_seconds > self.total_seconds

    def restart(self) -> None:
        self.spent_seconds = 0.0


class Meter:
    def __init__(
        self, process: Process, budget: Budget, sample_seconds: float = SAMPLE_SECONDS
    ) -> None:
        self.process = process
        self.budget = budget
        self._sample_seconds = sample_seconds
        self._sampled_at = time.monotonic()
        self._cpu_seconds: float | None = None
        self.next_call()

    def next_call(self, allowance_seconds: float = 0) -> None:
        """Start the clock again. A call with an allowance is not charged to the budget."""
        self._allowance_seconds = allowance_seconds
        self._is_sampled = False
        self._call_seconds = self._idle_seconds = self._wall_seconds = 0.0
        self.sending_seconds: float | None = None

    def begin_sending(self) -> None:
        """The worker says that its call is over. CPU time is now held aside, for `end_sending`."""
        self.sending_seconds = 0.0

    def end_sending(self, fair_seconds: float) -> TimedOut | None:
        """A program can forge that word, so all but a fair time for its value is charged."""
        excess_seconds = max((self.sending_seconds or 0) - fair_seconds, 0)
        self.sending_seconds = None
        self._charge(excess_seconds, 0)
        return self._timed_out()

    def broken_limit(self) -> TimedOut | OutOfMemory | Blocked | None:
        now = time.monotonic()
        if now - self._sampled_at < self._sample_seconds:
            return None
        gap_seconds = min(now - self._sampled_at, _LONGEST_GAP_SECONDS)
        self._sampled_at = now
        usage = self.process.usage()
        self._count(usage, gap_seconds)
        if usage.memory_bytes > CLOSE_SHARE * self.budget.memory_bytes:
            self.budget.close_to |= {"memory"}
        if usage.exceeded:
            return Blocked(usage.exceeded)
        if usage.memory_bytes > self.budget.memory_bytes:
            return OutOfMemory()
        return self._timed_out()

    def _count(self, usage: Usage, gap_seconds: float) -> None:
        used_seconds = 0.0
        if self._cpu_seconds is not None:
            used_seconds = max(usage.cpu_seconds - self._cpu_seconds, 0)
        self._cpu_seconds = usage.cpu_seconds
        if not self._is_sampled:
            # Earlier calls may have used some of this time, so only their shared budget pays.
            self._is_sampled = True
            if not self._allowance_seconds:
                self.budget.spent_seconds += used_seconds
            return
        self._wall_seconds += gap_seconds
        idle_seconds = 0 if usage.runnable else max(gap_seconds - used_seconds, 0)
        if self.sending_seconds is None:
            self._charge(used_seconds, idle_seconds)
        else:
            self.sending_seconds += used_seconds + idle_seconds

    def _charge(self, used_seconds: float, idle_seconds: float) -> None:
        self._call_seconds += used_seconds
        self._idle_seconds += idle_seconds
        if self._allowance_seconds:
            return
        budget = self.budget
        budget.spent_seconds += used_seconds + idle_seconds
        budget.longest_call_seconds = max(budget.longest_call_seconds, self._call_seconds)
        largest_share = max(
            self._call_seconds / budget.call_seconds,
            self._idle_seconds / idle_limit(budget.call_seconds),
            budget.spent_seconds / budget.total_seconds,
        )
        if largest_share > CLOSE_SHARE:
            budget.close_to |= {"time"}

    def _timed_out(self) -> TimedOut | None:
        limit = self._allowance_seconds or self.budget.call_seconds
        if self._call_seconds > limit or (self.sending_seconds or 0) > _LONGEST_SENDING_SECONDS:
            return TimedOut(limit, "call")
        # A sleeping program burns no CPU, so the CPU limit alone would never stop it.
        if self._idle_seconds > idle_limit(limit) or self._wall_seconds > 30 * (limit + 1):
            return TimedOut(idle_limit(limit), "waiting", idle=True)
        if self.budget.is_spent:
            is_idle = self._idle_seconds > self._call_seconds
            return TimedOut(self.budget.total_seconds, "objective", idle=is_idle)
        return None


def idle_limit(call_seconds: float) -> float:
    return 2 * call_seconds + 1
