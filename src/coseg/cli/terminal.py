"""Messages and progress, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console


@cache
def console() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a file's name cannot drive a terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def say(message: str, *, style: str | None = None) -> None:
    """Print one line."""
    console().print(printable(message), style=style)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """A function that takes the share done. The bar appears on its first call, on a terminal."""
    from rich.progress import Progress

    bar = Progress(console=console(), transient=True, disable=not console().is_terminal)
    task = bar.add_task(title, total=1)

    def show(share: float) -> None:
        bar.start()
        bar.update(task, completed=share)

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
