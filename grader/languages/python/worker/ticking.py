"""Looking now and then at where a slow call is. Only the runner can stop it."""

from __future__ import annotations

import _thread
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

_TICK_SECONDS = 0.1
_signals: Any = __import__("_signal")


class Ticker:
    """It uses the alarm clock until the program wants that, and then the clock of CPU time."""

    def __init__(self) -> None:
        self._set_handler = _signals.signal
        self._set_timer: Any = getattr(_signals, "setitimer", None)
        self._timer: int | None = None
        if self._set_timer:
            self._signal_of = {
                _signals.ITIMER_REAL: _signals.SIGALRM,
                _signals.ITIMER_VIRTUAL: _signals.SIGVTALRM,
            }
            self._watch_the_signal_module()

    def start(self, on_tick: Callable[[FrameType | None], None]) -> None:
        self._on_tick = on_tick
        if self._set_timer:
            self._use(_signals.ITIMER_REAL)
        else:
            _thread.start_new_thread(self._watch_thread, (_thread.get_ident(),))

    def _watch_thread(self, thread: int) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            self._on_tick(sys._current_frames().get(thread))

    def _use(self, timer: int) -> None:
        self._timer = timer
        self._set_handler(self._signal_of[timer], lambda _, frame: self._on_tick(frame))
        # Under Landlock, a tick could otherwise fail a fork that is waiting for its permit.
        _signals.siginterrupt(self._signal_of[timer], False)
        self._set_timer(timer, _TICK_SECONDS, _TICK_SECONDS)

    def _give_up(self, timer: int) -> None:
        if timer != self._timer:
            return
        self._set_timer(timer, 0)
        self._timer = None
        try:
            self._set_handler(self._signal_of[timer], _signals.SIG_DFL)
            if timer == _signals.ITIMER_REAL:
                self._use(_signals.ITIMER_VIRTUAL)
        except ValueError:
            pass  # Only the main thread may set a handler.

    def _watch_the_signal_module(self) -> None:
        set_alarm = _signals.alarm

        def signal(number: int, handler: Any, /) -> Any:
            if self._timer is not None and number == self._signal_of[self._timer]:
                self._give_up(self._timer)
            return self._set_handler(number, handler)

        def alarm(seconds: int, /) -> Any:
            self._give_up(_signals.ITIMER_REAL)
            return set_alarm(seconds)

        def setitimer(timer: int, seconds: float, interval: float = 0, /) -> Any:
            self._give_up(timer)
            return self._set_timer(timer, seconds, interval)

        vars(_signals).update(signal=signal, alarm=alarm, setitimer=setitimer)
