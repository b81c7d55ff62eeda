"""``coseg export``"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from coseg import exports
from coseg.cli.terminal import progress_bar, say
from coseg.core.errors import listed
from coseg.exports.options import TargetName


def export(
    context: Context,
    results: Annotated[Path, Argument(metavar="OUT", help="The folder that `coseg run` wrote.")],
    to: Annotated[TargetName, Option(metavar="NAME", help="The target, from the lists above.")],
    directory: Annotated[Path, Option("--out", "-o", metavar="DIR", help="The folder to write.")],
    webp: Annotated[bool, Option("--webp", help="cutout: lossless WebP instead of PNG.")] = False,
    jpeg: Annotated[
        bool, Option("--jpeg", help="cutout: JPEG in sRGB, on white or on --background.")
    ] = False,
    crop: Annotated[bool, Option("--crop", help="cutout: crop to the object.")] = False,
    size: Annotated[
        str | None, Option(metavar="W[xH]", help="cutout: centre the object on such a canvas.")
    ] = None,
    margin: Annotated[
        str | None, Option(metavar="PIXELS|N%", help="cutout: room on every side of the object.")
    ] = None,
    background: Annotated[
        str | None, Option(metavar="COLOUR", help="cutout: such as white or '#f0f0f0'.")
    ] = None,
    grow: Annotated[
        int, Option(metavar="PIXELS", help="Masks: move the outline out, or in if negative.")
    ] = 0,
    invert: Annotated[
        bool, Option("--invert", help="Masks: keep everything but the object.")
    ] = False,
    polygons: Annotated[
        bool, Option("--polygons", help="coco: polygons instead of run lengths.")
    ] = False,
    merge: Annotated[
        bool, Option("--merge", help="Data sets: a photo's whole mask is one object.")
    ] = False,
    split: Annotated[
        bool, Option("--split", help="Data sets: each connected region is an object.")
    ] = False,
    include_absent: Annotated[
        bool, Option("--include-absent", help="Data sets: keep the photos without the object.")
    ] = False,
) -> None:
    """Write cut-outs, or masks as another tool wants them.

    \b
    Pictures:   cutout, alpha
    Masks:      colmap, nerfstudio, meshroom, metashape, kohya, onetrainer
    Data sets:  coco, yolo, voc
    """
    with progress_bar("Exporting") as progress:
        exported = exports.export(**context.params, progress=progress)  # The names are the same.
    if exported.absent:
        is_kept = exported.absent[0] in exported.photos
        kept_as = "all white" if invert else "empty"
        outcome = f"Exported as {kept_as}" if is_kept else "Left out (--include-absent keeps them)"
        say(f"{outcome}, as no object was found: {', '.join(exported.absent)}", style="yellow")
    if exported.failed:
        say(f"Left out, as they failed in the run: {', '.join(exported.failed)}", style="yellow")
    if exported.added:
        say(f"Left out, as they were added since the run: {listed(exported.added)}", style="yellow")
    for notice in exported.notices:
        say(f"Note: {notice}", style="yellow")
    for name, instances in exported.instances.items():
        say(f"{name}: {instances} instance{'s' * (instances != 1)}")
    count = len(exported.photos)
    say(f"Exported {count} photo{'s' * (count != 1)} to {directory}", style="bold")
    if exported.gallery:
        say(f"See them all: {exported.gallery}")
