"""Opening the page without its token on a command line, where other users could read it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def private_redirect(address: str) -> Iterator[str]:
    """The address of a file that only this user can read, and that leads to `address`."""
    with tempfile.TemporaryDirectory(prefix="coseg-") as folder:
        file = Path(folder, "review.html")
        file.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">')
        yield file.as_uri()
