"""The log that `--verbose` shows, which goes to Python's `logging` under the name `grader`."""

import sys

_DEBUG, _INFO = 10, 20


class Log:
    """Nobody listens at these levels without having imported `logging`, which is slow to import."""

    def __init__(self, name: str) -> None:
        self._name = name

    def debug(self, message: str, *values: object) -> None:
        self._write(_DEBUG, message, values, False)

    def info(self, message: str, *values: object, exc_info: bool | Exception = False) -> None:
        self._write(_INFO, message, values, exc_info)

    def _write(
        self, level: int, message: str, values: tuple[object, ...], exc_info: bool | Exception
    ) -> None:
        if logging := sys.modules.get("logging"):
            logger = logging.getLogger(self._name)
            logger.log(level, message, *values, exc_info=exc_info, stacklevel=3)
