"""The static page of overlays. It has no script, and needs only the previews beside it."""

import os
from collections import Counter
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from coseg.store.results_file import ResultsFile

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


def render_report(results: ResultsFile, scores: dict[str, Any] | None = None) -> bytes:
    """``report.html`` for an output folder, with any `scores` as ``coseg evaluate`` prints them."""
    photos = results.images
    shown = [photo for photo in photos if photo.status != "failed"]
    page = _pages.get_template("report.html").render(
        title=(results.photos and PurePosixPath(results.photos[0]).name) or "Photos",
        results=results,
        evaluation=scores,
        counts=Counter(photo.status for photo in photos),
        groups=Counter(photo.group for photo in photos),
        shown=sorted(shown, key=lambda photo: photo.confidence),
        failures={photo.path: photo.error for photo in photos if photo.status == "failed"},
        settings={name: _in_words(value) for name, value in results.parameters.items()},
        per_page=PHOTOS_PER_PAGE,
        doubtful=DOUBTFUL,
    )
    return page.encode(errors="replace")


def _in_words(setting: object) -> object:
    if isinstance(setting, bool):
        return "yes" if setting else "no"
    return "default" if setting is None else setting
