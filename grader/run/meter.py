"""Holding a process to its limits, from outside.

The meter samples the whole process tree while the runner waits. A call is charged only from the
first sample after it began, so a busy machine can only ever undercharge it.
"""

import time
from typing import Literal

from grader.model.observations import Blocked, OutOfMemory, TimedOut
from grader.sandbox.base import Process

SAMPLE_SECONDS = 0.025
CLOSE_SHARE = 0.7
# A longer gap between samples is our own delay, or a laptop's sleep.
_LONGEST_GAP_SECONDS = 0.1


class Budget:
    """The time that several calls share, and how close they came to any limit."""

    def __init__(self, call_seconds: float, total_seconds: float, memory_bytes: int) -> None:
        self.call_seconds = call_seconds
        self.total_seconds = total_seconds
        self.memory_bytes = memory_bytes
        self.spent_seconds = 0.0
        self.close_to: set[Literal["time", "memory"]] = set()


class Meter:
    def __init__(self, process: Process, budget: Budget) -> None:
        self.process = process
        self.budget = budget
        self._sampled_at = time.monotonic()
        self._cpu_seconds: float | None = None
        self.next_call()

    def next_call(self, allowance_seconds: float = 0) -> None:
        """Start the clock again. A call with an allowance is not charged to the budget."""
        self._allowance_seconds = allowance_seconds
        self._is_new = True

    def broken_limit(self) -> TimedOut | OutOfMemory | Blocked | None:
        now = time.monotonic()
        if now - self._sampled_at < SAMPLE_SECONDS:
            return None
        gap, self._sampled_at = min(now - self._sampled_at, _LONGEST_GAP_SECONDS), now
        usage, budget = self.process.usage(), self.budget
        used = 0 if self._cpu_seconds is None else max(usage.cpu_seconds - self._cpu_seconds, 0)
        self._cpu_seconds = usage.cpu_seconds
        idle = 0 if usage.runnable or self._is_new else max(gap - used, 0)
        if self._is_new:
            self._is_new = False
            self._call_seconds = self._idle_seconds = self._wall_seconds = 0.0
        else:
            self._call_seconds += used
            self._idle_seconds += idle
            self._wall_seconds += gap
        limit = self._allowance_seconds or budget.call_seconds
        if not self._allowance_seconds:
            budget.spent_seconds += used + idle
            shares = self._call_seconds / limit, budget.spent_seconds / budget.total_seconds
            if max(*shares, self._idle_seconds / idle_limit(limit)) > CLOSE_SHARE:
                budget.close_to.add("time")
        if usage.memory_bytes > CLOSE_SHARE * budget.memory_bytes:
            budget.close_to.add("memory")
        if usage.exceeded:
            return Blocked(usage.exceeded)
        if usage.memory_bytes > budget.memory_bytes:
            return OutOfMemory()
        if self._call_seconds > limit:
            return TimedOut(limit, "call")
        # A sleeping program burns no CPU, so the CPU limit alone would never stop it.
        if self._idle_seconds > idle_limit(limit) or self._wall_seconds > 30 * (limit + 1):
            return TimedOut(idle_limit(limit), "waiting")
        if budget.spent_seconds > budget.total_seconds:
            return TimedOut(budget.total_seconds, "objective")
        return None


def idle_limit(call_seconds: float) -> float:
    return 2 * call_seconds + 1
