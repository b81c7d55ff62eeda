"""Cut-outs, and masks as other tools want them. Importing this is light, for ``coseg --help``."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from coseg.exports.options import Exported, Options, TargetName

if TYPE_CHECKING:
    from coseg.pipeline.result import Result


def export(
    results: "Result | Iterable[Result] | str | os.PathLike[str]",
    directory: str | os.PathLike[str],
    *,
    to: TargetName,
    progress: Callable[[float], None] | None = None,
    **options: Unpack[Options],
) -> Exported:
    """Write cut-outs, or masks with the names, values and pixel grid that another tool expects.

    Parameters
    ----------
    results
        What `coseg.segment` returned, the output folder of a run, or any results, such as those
        of `Model.predict`.
    directory
        A new or empty folder, or an earlier export to the same target, which is replaced. For
        ``"onetrainer"`` it may be the folder of photos, to which files are only added.
    to
        Pictures: cutout, alpha. Masks: colmap, nerfstudio, meshroom, metashape, kohya, onetrainer.
        Data sets: coco, yolo, voc.
    progress
        Called with the share of the work that is done. Without it, a notebook shows a bar.

    Other Parameters
    ----------------
    webp
        Cut-outs: lossless WebP instead of PNG.
    jpeg
        Cut-outs: JPEG in sRGB, on white unless `background` says otherwise.
    crop
        Cut-outs: crop to the object.
    size
        Cut-outs: fit the object to a canvas of ``2000`` pixels square, or ``(width, height)``.
    margin
        Cut-outs: room on every side, in pixels or like ``"10%"``. A percentage is of the canvas's
        width and height, or else of the cropped object's longer side.
    background
        Cut-outs: a colour, such as ``"white"`` or ``"#f0f0f0"``, instead of transparency.
    grow
        Masks: move the outline out by this many pixels, or in if negative.
    invert
        Masks: keep everything but the object. This comes after `grow`.
    polygons
        COCO: polygons instead of run lengths.
    merge, split
        Data sets: a photo's whole mask is one object; or each connected region is. By default,
        each of a result's `instances` is.
    include_absent
        Data sets: keep the photos without the object, as examples of background.

    Raises
    ------
    CosegError
        Before anything is written, if the target has no use for an option, cannot tell two photos
        apart or would lack a mask that it needs, or if a photo has changed since the run.
    """
    from coseg.exports.registry import make_target
    from coseg.exports.run import run_export
    from coseg.pipeline.notebook import shown_progress
    from coseg.pipeline.results import Results, collected

    if isinstance(results, str | os.PathLike):
        loaded = Results.load(results)
    else:
        loaded = results.current() if isinstance(results, Results) else collected(results)
    with shown_progress("Exporting", progress) as shown:
        return run_export(make_target(to, loaded, options), Path(directory), shown)
