"""Showing the log, for `--verbose`."""

import logging

from grader.reports.text import for_log, safe


class _LogFormatter(logging.Formatter):
    """A log names students' files and quotes their errors, so it too is made safe to print."""

    def format(self, record: logging.LogRecord) -> str:
        return for_log(safe(super().format(record)))


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_LogFormatter("%(asctime)s [%(process)d] %(name)s: %(message)s"))
    log = logging.getLogger("grader")
    log.handlers = [handler]
    log.setLevel(logging.DEBUG)
