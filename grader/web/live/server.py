"""The live page's server. It has three addresses, and reads no file for any of them.

`GET /` is the page, `GET /events` streams its changes, and `POST /run` asks for diagnostics.
There is no token: the page holds only the student's own report, and must outlive a restart.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import Route

from grader.web.loopback import LoopbackServer


class LiveServer:
    def __init__(
        self, port: int, page: str, run: Callable[[], None], say: Callable[[str], None]
    ) -> None:
        routes = [
            Route("/", self._page),
            Route("/events", self._events),
            Route("/run", self._run, methods=["POST"]),
        ]
        self._server = LoopbackServer(routes, port, say, needs_token=False)
        self.url = self._server.url
        self._request_run = run
        self._state: dict[str, Any] = {"page": page, "running": True}
        self._is_closing = False
        self._wakers: set[Callable[[], object]] = set()

    @contextmanager
    def serving(self) -> Iterator[None]:
        with self._server.serving():
            try:
                yield
            finally:
                self._is_closing = True
                self._wake_streams()

    def show(self, **changes: Any) -> None:
        """Any thread may call this."""
        self._state = self._state | changes
        self._wake_streams()

    def _wake_streams(self) -> None:
        for wake in self._wakers.copy():
            with suppress(RuntimeError):  # Its loop has closed.
                wake()

    async def _page(self, request: Request) -> Response:
        return HTMLResponse(self._state["page"])

    async def _run(self, request: Request) -> Response:
        self._request_run()
        return Response(status_code=HTTPStatus.NO_CONTENT)

    async def _events(self, request: Request) -> Response:
        return StreamingResponse(self._stream(), media_type="text/event-stream")

    async def _stream(self) -> AsyncIterator[str]:
        changed = asyncio.Event()
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
        self._wakers.add(wake)
        try:
            while not self._is_closing:
                yield f"data: {json.dumps(self._state)}\n\n"
                await changed.wait()
                changed.clear()
        finally:
            self._wakers.discard(wake)
