"""The live page's server. It has three addresses, and reads no file for any of them.

`GET /` is the page, `GET /events` streams its changes, and `POST /run` asks for diagnostics.
"""

import json
import os
import socketserver
import sys
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

_ADDRESS = "127.0.0.1"
_HEARTBEAT_SECONDS = 15
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class LiveServer(socketserver.ThreadingTCPServer):
    """Not an HTTPServer, which looks up its own name, and so can hang a laptop offline."""

    daemon_threads = True
    # On Windows this would let two servers share a port.
    allow_reuse_address = os.name != "nt"

    def __init__(self, port: int, page: str, run: Callable[[], None]) -> None:
        super().__init__((_ADDRESS, port), _Handler)
        self.port = self.server_address[1]
        self.url = f"http://{_ADDRESS}:{self.port}/"
        self.run = run
        self.state: dict[str, Any] = {"page": page, "running": True}
        self.changed = threading.Condition()

    def show(self, **changes: Any) -> None:
        with self.changed:
            self.state = self.state | changes
            self.changed.notify_all()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A tab that was closed is no error."""
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: LiveServer
    timeout = 30
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is the student's."""

    def do_GET(self) -> None:
        if not self._is_ours():
            self.send_error(HTTPStatus.FORBIDDEN)
        elif self.path.partition("?")[0] == "/":
            self._begin(HTTPStatus.OK, "text/html")
            self.wfile.write(self.server.state["page"].encode())
        elif self.path == "/events":
            self._begin(HTTPStatus.OK, "text/event-stream")
            self._stream()
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        if not self._is_ours():
            self.send_error(HTTPStatus.FORBIDDEN)
        elif self.path == "/run":
            self.server.run()
            self._begin(HTTPStatus.NO_CONTENT, "text/plain")
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _is_ours(self) -> bool:
        """The host's name stops DNS rebinding. Its port is free, so that it can be forwarded."""
        host = self.headers.get("Host", "")
        name, _, port = host.partition(":")
        return (
            name.lower() in (_ADDRESS, "localhost")
            and (port or "80").isdigit()
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and self.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        )

    def _begin(self, status: HTTPStatus, kind: str) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": f"{kind}; charset=utf-8", **_HEADERS}.items():
            self.send_header(name, value)
        self.end_headers()

    def _stream(self) -> None:
        server = self.server
        sent = None
        while True:
            with server.changed:
                if server.state is sent:
                    server.changed.wait(_HEARTBEAT_SECONDS)
                state = server.state
            # Writing is the only way to learn that the tab has gone.
            self.wfile.write(
                b":\n\n" if state is sent else f"data: {json.dumps(state)}\n\n".encode()
            )
            sent = state
