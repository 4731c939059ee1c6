"""Serving a page to this machine's own browser, and to nothing else.

Any site that the user visits can make their browser send requests to loopback. So a request must
name a loopback host, which stops DNS rebinding, and must come from our own page. Other users of
the machine are kept out by a token, which is the first part of every address.
"""

import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.routing import BaseRoute, Mount
from starlette.types import Message, Receive, Scope, Send

_ADDRESS = "127.0.0.1"
_STOP_SECONDS = 5
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class LoopbackServer:
    """It holds a port from the moment it is made: the one that is asked for, or else any."""

    def __init__(
        self,
        routes: Sequence[BaseRoute],
        port: int,
        say: Callable[[str], None],
        *,
        needs_token: bool,
    ) -> None:
        try:
            self._socket = _listen(port)
        except OSError as error:
            say(f"I cannot use port {port} ({error.strerror}), so I have taken another.")
            self._socket = _listen(0)
        self.port: int = self._socket.getsockname()[1]
        self._prefix = f"/{secrets.token_hex(16)}" if needs_token else ""
        self.url = f"http://{_ADDRESS}:{self.port}{self._prefix}/"
        self._application = Starlette(routes=[Mount(self._prefix, routes=routes)])

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Answer from a thread of its own. Requests that have begun are finished at the end."""
        config = uvicorn.Config(
            self._guarded,
            interface="asgi3",
            http="h11",
            ws="none",
            loop="asyncio",
            lifespan="off",
            proxy_headers=False,
            # The terminal is the user's, and an address may hold the token.
            log_config=None,
            log_level="error",
            access_log=False,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([self._socket],), daemon=True)
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            thread.join(_STOP_SECONDS)

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if _is_from_our_page(Headers(scope=scope)) and self._has_token(scope["path"]):
            await self._application(scope, receive, send_with_headers)
        else:
            text = "Open the whole address that ARCHIE printed, in this machine's browser."
            await PlainTextResponse(text, HTTPStatus.FORBIDDEN)(scope, receive, send_with_headers)

    def _has_token(self, path: str) -> bool:
        start = path[: len(self._prefix)]
        return secrets.compare_digest(start.encode(errors="replace"), self._prefix.encode())


def open_in_browser(url: str) -> None:
    # With BROWSER set, opening waits for the browser to close.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _listen(port: int) -> socket.socket:
    # asyncio turns off Nagle's delay only on a socket that names its protocol.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name != "nt":  # On Windows this would let two servers share a port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((_ADDRESS, port))
        listener.listen()
    except OSError:
        listener.close()
        raise
    return listener


def _is_from_our_page(headers: Headers) -> bool:
    """The host's port is free, so that it can be forwarded."""
    host = headers.get("Host", "")
    name, _, port = host.partition(":")
    return (
        name.lower() in (_ADDRESS, "localhost")
        and (port or "80").isdigit()
        and headers.get("Origin", f"http://{host}") == f"http://{host}"
        and headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    )
