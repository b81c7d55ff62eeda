"""The static page of overlays. It has no script, and needs only the previews beside it."""

import os
from collections import Counter
from typing import TYPE_CHECKING
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from coseg.folder import OwnedFolder
from coseg.results import REPORT, Results

if TYPE_CHECKING:
    from coseg.evaluation import Evaluation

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


def render_report(results: Results, evaluation: "Evaluation | None" = None) -> bytes:
    """``report.html`` for an output folder."""
    shown = [result for result in results if result.status != "failed"]
    page = _pages.get_template("report.html").render(
        title=title_of(results),
        results=results,
        evaluation=evaluation,
        counts=Counter(result.status for result in results),
        groups=Counter(result.group for result in results),
        shown=sorted(shown, key=lambda result: result.confidence),
        failures={result.path: result.error for result in results if result.status == "failed"},
        settings={name: _in_words(value) for name, value in results.parameters.items()},
        per_page=PHOTOS_PER_PAGE,
        doubtful=DOUBTFUL,
    )
    return page.encode(errors="replace")


def add_scores(results: Results, evaluation: "Evaluation") -> None:
    """Show scores in the report of saved results. Whatever next rewrites the masks drops them."""
    folder = OwnedFolder(results.location.out)
    folder.claim([REPORT])
    folder.write(REPORT, render_report(results, evaluation))


def title_of(results: Results) -> str:
    """What a page calls the photos."""
    return (results.location.photos and results.location.photos.name) or "Photos"


def _in_words(setting: object) -> object:
    if isinstance(setting, bool):
        return "yes" if setting else "no"
    return "default" if setting is None else setting
