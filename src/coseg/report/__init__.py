"""Static pages of pictures: a run's report, an export's gallery and a notebook's grid."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from coseg.store.results_file import Entry, ResultsFile

PHOTOS_PER_PAGE = 120  # Later pages start folded, so a browser neither lays out nor loads them.
DOUBTFUL = 0.5
"""A confidence below this is drawn in the colour of a warning."""

_pages = Environment(
    loader=PackageLoader(__name__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
# A file's name need not be valid Unicode, and then only its bytes find it.
_pages.filters["link"] = lambda name: quote(os.fsencode(name))


class Tile(NamedTuple):
    """One picture of a page, which is a file beside the page or a data address."""

    name: str
    picture: str
    confidence: float
    tag: str


def render_gallery(tiles: Iterable[Tile], notices: Iterable[str]) -> bytes:
    """The page that shows the files of an export, the doubtful first."""
    ordered = sorted(tiles, key=lambda tile: tile.confidence)
    return _render("gallery.html", tiles=ordered, notices=notices)


def render_grid(tiles: list[Tile], summary: str, notices: Iterable[str], hidden: int) -> str:
    """The HTML for a notebook's cell, which leaves out `hidden` more tiles."""
    return _render(
        "grid.html", tiles=tiles, summary=summary, notices=notices, hidden=hidden
    ).decode()


def render_report(results: ResultsFile, scores: dict[str, Any] | None = None) -> bytes:
    """``report.html`` for an output folder, with any `scores` as ``coseg evaluate`` prints them."""
    photos = results.images
    shown = [photo for photo in photos if photo.status != "failed"]
    return _render(
        "report.html",
        title=(results.photos and PurePosixPath(results.photos[0]).name) or "Photos",
        results=results,
        evaluation=scores,
        counts=Counter(photo.status for photo in photos),
        groups=Counter(photo.group for photo in photos),
        kinds=_kinds(results),
        shown=sorted(shown, key=lambda photo: photo.confidence),
        failures={photo.path: photo.error for photo in photos if photo.status == "failed"},
        settings={name: _in_words(value) for name, value in results.parameters.items()},
        per_page=PHOTOS_PER_PAGE,
    )


def _kinds(results: ResultsFile) -> dict[str, list[Entry]]:
    """The photos of each kind, the most confident first, if whole photos were sorted."""
    kinds = defaultdict(list)
    if results.sorting and not results.sorting.by_instance:
        for photo in sorted(results.images, key=lambda photo: -photo.confidence):
            if photo.status == "found":
                kinds[photo.group].append(photo)
    return dict(sorted(kinds.items()))


def _render(page: str, **values: Any) -> bytes:
    return _pages.get_template(page).render(values, doubtful=DOUBTFUL).encode(errors="replace")


def _in_words(setting: object) -> object:
    if isinstance(setting, bool):
        return "yes" if setting else "no"
    return "default" if setting is None else setting
