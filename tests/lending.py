"""Keeping sandboxes warm between the runners of one test process. Racket's takes seconds to start.

A sandbox serves one student after another anyway. The command itself never shares any.
"""

import os

from grader import sandbox

_KEPT = 8


class SandboxLender:
    def __init__(self):
        self.pid = os.getpid()
        self.idle = {}

    def open(self, level, runtime):
        if level != "namespaces" or os.getpid() != self.pid:
            return sandbox.open_sandbox(level, runtime)
        found = self.idle.pop(runtime, None) or sandbox.open_sandbox(level, runtime)
        return _Loan(self, runtime, found)

    def take_back(self, runtime, returned):
        if runtime in self.idle:
            self.idle.pop(runtime).close()
        self.idle[runtime] = returned
        if len(self.idle) > _KEPT:
            self.idle.pop(next(iter(self.idle))).close()

    def close(self):
        while self.idle:
            self.idle.popitem()[1].close()


class _Loan:
    def __init__(self, lender, runtime, lent):
        self.lender = lender
        self.runtime = runtime
        self.lent = lent
        self.process = None
        self.collect = lent.collect

    def start(self, *arguments):
        self.process = self.lent.start(*arguments)
        return self.process

    def shortage(self):
        return self.lent.shortage() if self.process else ""

    def close(self):
        if self.process:
            self.process.stop()
        self.lender.take_back(self.runtime, self.lent)
