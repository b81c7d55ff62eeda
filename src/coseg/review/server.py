"""Serving the review on loopback."""

import os
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from werkzeug.serving import WSGIRequestHandler, make_server

from coseg.core.errors import CosegError
from coseg.core.workers import local_workers
from coseg.review.app import create_app
from coseg.review.session import Session

HOST = "127.0.0.1"


class _QuietHandler(WSGIRequestHandler):
    def log(self, *_: Any) -> None:
        """Log no requests: each holds the token."""


@contextmanager
def serve(out: Path, port: int = 0) -> Iterator[tuple[str, Session]]:
    """Serve the review of `out` while the block lasts, and give its address and its session."""
    token = secrets.token_urlsafe(24)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        root = f"http://{HOST}:{listener.getsockname()[1]}/"
        workers = stack.enter_context(local_workers())
        session = stack.enter_context(closing(Session(out, workers, f"`coseg review` at {root}")))
        app = create_app(session, token)
        server = make_server(
            HOST, port, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno()
        )
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        stack.callback(server.shutdown)
        yield f"{root}?token={token}", session


def _listen(port: int) -> socket.socket:
    # Werkzeug can do this itself, but ends the process if it fails.
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise CosegError(
            f"Cannot listen on port {port}: {cause}. Choose another, or leave out --port."
        ) from error
