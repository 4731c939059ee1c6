"""Driving a kit's site in Chromium, behind a static server that sends no header of its own."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

PATIENCE_MILLISECONDS = 400_000


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class _OldHandler(_QuietHandler):
    """As a host that has never heard of WebAssembly."""

    extensions_map = {".wasm": "application/octet-stream"}


@contextmanager
def serving(folder, *, is_old=False):
    """The address of the folder."""
    handler = partial(_OldHandler if is_old else _QuietHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def code(page):
    """What the student would hand in, under the name that it is given."""
    with page.expect_download() as started:
        page.click("#download")
    return started.value.suggested_filename, started.value.path().read_text("utf-8")


def type_over(page, text):
    page.focus(".cm-content")
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)


def load(page, files):
    """Choose `{name: bytes}` in the file dialogue, and give what the page says of it."""
    page.wait_for_selector("#run")
    page.evaluate("document.getElementById('notice').textContent = ''")
    chosen = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.set_input_files("#chosen", chosen)
    return page.wait_for_selector("#notice:not(:empty)").inner_text()


def run(page, start=None):
    """Run Diagnostics, or do `start` instead, and give each objective's state and mark."""
    runs = int(page.get_attribute("#diagnostics", "data-runs") or 0)
    start() if start else page.click("#run")
    page.wait_for_selector(f"[data-runs='{runs + 1}']", timeout=PATIENCE_MILLISECONDS)
    cards = page.eval_on_selector_all(
        "section.card",
        """cards => cards.map(card =>
             [card.id, card.classList[1], card.querySelector(".head p").textContent])""",
    )
    return {id.removeprefix("objective-"): (state, mark.split()[-1]) for id, state, mark in cards}


def states(verdicts):
    return {id: state for id, (state, _) in verdicts.items()}
