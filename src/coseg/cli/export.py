"""``coseg export``"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from coseg import exports
from coseg.cli.terminal import progress_bar, say
from coseg.exports.options import TargetName


def export(
    out: Annotated[Path, Argument(metavar="OUT", help="The folder that `coseg run` wrote.")],
    to: Annotated[TargetName, Option(metavar="NAME", help="The target, from the lists above.")],
    directory: Annotated[Path, Option("--out", "-o", metavar="DIR", help="The folder to write.")],
    webp: Annotated[bool, Option("--webp", help="cutout: lossless WebP instead of PNG.")] = False,
    crop: Annotated[bool, Option("--crop", help="cutout: crop to the object.")] = False,
    margin: Annotated[
        int, Option(metavar="PIXELS", help="cutout: room on every side of the crop.")
    ] = 0,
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
        exported = exports.export(
            out,
            directory,
            to=to,
            webp=webp,
            crop=crop,
            margin=margin,
            background=background,
            grow=grow,
            invert=invert,
            polygons=polygons,
            split=split,
            include_absent=include_absent,
            progress=progress,
        )
    covered = set(exported.photos)
    for path in exported.absent:
        outcome = "its mask is empty" if path in covered else "left out; --include-absent keeps it"
        say(f"No object in {path}: {outcome}", style="yellow")
    for path in exported.failed:
        say(f"No mask for {path}, which failed: left out", style="yellow")
    for notice in exported.notices:
        say(f"Note: {notice}", style="yellow")
    count = f"{len(covered)} photo{'s' * (len(covered) != 1)}"
    say(f"Exported {count} to {directory}", style="bold")
