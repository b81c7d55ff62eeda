"""``coseg run``"""

import contextlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Exit, Option

from coseg.cli.terminal import progress_bar, say
from coseg.core.errors import CosegError
from coseg.core.options import Device, MethodName, Quality

if TYPE_CHECKING:
    from coseg.pipeline.results import Results

MOST_SKIPPED_NAMED = 5
Repeated = list[str] | None


def run(
    photos: Annotated[
        list[Path], Argument(metavar="PHOTOS...", help="Folders (searched recursively) or files.")
    ],
    out: Annotated[
        Path, Option("--out", "-o", metavar="OUT", help="The folder for masks and the report.")
    ],
    groups: Annotated[
        bool, Option("--groups", help="Take each subfolder as a separate group.")
    ] = False,
    kinds: Annotated[
        str | None, Option(metavar="auto|N", help="Sort the objects in the photos into kinds.")
    ] = None,
    name: Annotated[
        Repeated, Option(metavar="PHOTO[:X,Y]=NAME", help="Name the kind that a photo shows.")
    ] = None,
    method: Annotated[MethodName, Option(help="How to find the object.")] = "consensus",
    settings: Annotated[
        Repeated, Option("--set", metavar="NAME=VALUE", help="A parameter of the method.")
    ] = None,
    quality: Annotated[Quality, Option(help="Trade time for accuracy.")] = "balanced",
    device: Annotated[Device, Option(help="Where the backbone runs.")] = "auto",
    example: Annotated[
        Repeated, Option(metavar="PHOTO=MASK", help="A true mask that says which object is meant.")
    ] = None,
    include: Annotated[
        Repeated, Option(metavar="PHOTO:X,Y", help="A point on the object, in upright pixels.")
    ] = None,
    exclude: Annotated[
        Repeated, Option(metavar="PHOTO:X,Y", help="A point off the object.")
    ] = None,
    box: Annotated[
        Repeated, Option(metavar="PHOTO:X0,Y0,X1,Y1", help="A box that a thing to add fills.")
    ] = None,
    no_absent: Annotated[
        bool, Option("--no-absent", help='Every photo shows the object: never answer "absent".')
    ] = False,
    only_new: Annotated[
        bool, Option("--only-new", help="Leave finished masks as they are, and add the others.")
    ] = False,
    save_model: Annotated[
        Path | None, Option(metavar="FILE", help="Keep what is learned from the group.")
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Apply a saved model instead of learning.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster.")
    ] = None,
) -> None:
    """Mask the object that the photos share.

    --set, --name and the prompts can be repeated. Exit status: 0 all done; 1 some photo
    failed and the rest are done; 2 the call is unusable.
    """
    from coseg.methods.registry import parse_method
    from coseg.pipeline.api import segment

    with progress_bar("Segmenting") as progress:
        results = segment(
            photos,
            out=out,
            groups=groups,
            kinds=int(kinds) if kinds and kinds.isdecimal() else cast(Any, kinds),
            names=[parse_name(text) for text in name or ()],
            method=parse_method(method, settings or ()),
            quality=quality,
            device=device,
            example=[parse_example(text) for text in example or ()],
            include=[parse_point(text) for text in include or ()],
            exclude=[parse_point(text) for text in exclude or ()],
            box=[parse_box(text) for text in box or ()],
            no_absent=no_absent,
            only_new=only_new,
            save_model=save_model,
            model=model,
            scheduler=scheduler,
            progress=progress,
        )
    summarise(results, out)
    if any(result.status == "failed" for result in results):
        raise Exit(1)


def parse_point(text: str) -> tuple[str, float, float]:
    photo, (x, y) = _place(text, 2, "a point as PHOTO:X,Y, such as a.jpg:120,80")
    return photo, x, y


def parse_box(text: str) -> tuple[str, float, float, float, float]:
    photo, (x0, y0, x1, y1) = _place(text, 4, "a box as PHOTO:X0,Y0,X1,Y1, such as a.jpg:5,9,80,60")
    return photo, x0, y0, x1, y1


def _place(text: str, count: int, form: str) -> tuple[str, list[float]]:
    photo, _, place = text.rpartition(":")
    with contextlib.suppress(ValueError):
        if photo and len(numbers := [*map(float, place.split(","))]) == count:
            return photo, numbers
    raise CosegError(f"Write {form}, not {text!r}.")


def parse_name(text: str) -> tuple[str | tuple[str, float, float], str]:
    where, _, name = text.rpartition("=")
    if not where:
        raise CosegError(f"Write a name as PHOTO=NAME, such as a.jpg=mug, not {text!r}.")
    return parse_point(where) if re.search(r":[\d.]+,[\d.]+$", where) else where, name


def parse_example(text: str) -> tuple[str, Path]:
    """Split ``PHOTO=MASK``. Either name may hold ``=``, so a split at an existing mask wins."""
    splits = [
        (text[:at], Path(text[at + 1 :]).expanduser())
        for at in range(1, len(text) - 1)
        if text[at] == "="
    ]
    if not splits:
        raise CosegError(f"Write an example as PHOTO=MASK, such as a.jpg=a.png, not {text!r}.")
    return next((split for split in splits if split[1].is_file()), splits[0])


def summarise(results: "Results", out: Path) -> None:
    """Say what a run could not do, what it did, and where to look."""
    skipped = list(results.skipped.items())
    for path, reason in skipped[:MOST_SKIPPED_NAMED]:
        say(f"Skipped {path}: {reason}", style="yellow")
    if unnamed := skipped[MOST_SKIPPED_NAMED:]:
        reasons = "; ".join(dict.fromkeys(reason for _, reason in unnamed))
        say(f"Skipped {len(unnamed)} more, listed in the report: {reasons}", style="yellow")
    for result in results:
        if result.error:
            say(f"Failed {result.path}: {result.error}", style="red")
    for notice in results.notices:
        say(f"Note: {notice}", style="yellow")
    say(f"{results.summary()} in {results.seconds:.1f} s, on {results.device}.", style="bold")
    say(f"Masks: {out / 'masks'}")
    say(f"Report: {out / 'report.html'}")
    if changes := results.changes:
        counts = f"{changes.new} new, {changes.changed} changed, {changes.kept} kept"
        removed = f", {changes.removed} removed" if changes.removed else ""
        say(f"Since the last run: {counts}{removed}.", style="bold")
