"""Progress and results in a Jupyter notebook. They need no widgets, and nothing outside one."""

import sys
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from coseg.core.errors import listed
from coseg.pipeline.result import Result
from coseg.report import Tile, render_grid

MOST_SHOWN = 48
"""Each picture is stored in the notebook's file."""


@contextmanager
def shown_progress(
    title: str, progress: Callable[[float], None] | None
) -> Iterator[Callable[[float], None] | None]:
    """The caller's own `progress`, or else in a notebook a bar that lasts as long as the block."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if progress or not hasattr(shell, "kernel"):
        yield progress
        return
    from IPython.display import DisplayHandle

    @lru_cache(maxsize=1)  # Notebooks limit the rate of messages, so a repeat is not sent.
    def show(percent: int) -> None:
        bar = f'{title} <progress value="{percent}" max="100"></progress> {percent}%'
        handle.update({"text/html": bar, "text/plain": f"{title} {percent}%"}, raw=True)

    handle = DisplayHandle()
    handle.display({"text/plain": title}, raw=True)
    try:
        yield lambda share: show(int(100 * share))
    finally:
        handle.update({"text/plain": ""}, raw=True)


def grid(results: Sequence[Result], summary: str, notices: Sequence[str]) -> str:
    """The HTML of the overlays that are most in doubt."""
    masked = sorted((each for each in results if each.has_mask), key=lambda each: each.confidence)
    if failed := [f"{each.path} ({each.error})" for each in results if each.error]:
        notices = [f"Failed: {listed(failed)}.", *notices]
    tiles = [_tile(each) for each in masked[:MOST_SHOWN]]
    return render_grid(tiles, summary, notices, hidden=len(masked) - len(tiles))


def _tile(result: Result) -> Tile:
    picture = f"data:image/jpeg;base64,{b64encode(result.preview() or b'').decode()}"
    return Tile(result.path, picture, result.confidence, "absent" * (result.status == "absent"))
