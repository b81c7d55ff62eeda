"""Masks that were edited in ``masks/``. Each is a correction, which later commands keep."""

import contextlib
import dataclasses
from collections.abc import Iterable, Sequence

from coseg.core.errors import CosegError, UnreadablePhotoError, listed
from coseg.core.png import decode_mask, encode_mask, is_encoded_here, png_digest
from coseg.core.prompts import MaskPrompt, Point, Prompt, fingerprint
from coseg.io.decode import decode
from coseg.io.identity import change_of
from coseg.io.masks import read_mask
from coseg.pipeline.result import Result
from coseg.report.preview import PREVIEW_PIXELS, could_show, preview
from coseg.store.corrections import load_corrections, save_correction
from coseg.store.folder import OwnedFolder
from coseg.store.journal import Journal
from coseg.store.results_file import INDEX, Status


def with_edits(results: Iterable[Result], journal: Journal) -> tuple[Result, ...]:
    """`results` as their masks stand now. Nothing is written."""
    usable, spoiled = [], []
    for result in results:
        try:
            usable.append(_with_edit(result, journal))
        except UnreadablePhotoError:
            spoiled.append(result)
    if spoiled:
        raise CosegError(
            f"These masks in {spoiled[0].location.out} are damaged, or no longer of their photos' "
            f"size: {listed(str(each.mask_name) for each in spoiled)}. Save them at that size, "
            "white on black, or delete them and repeat `coseg run`."
        )
    return tuple(usable)


def edited(result: Result, edit: MaskPrompt) -> Result:
    status: Status = "found" if decode_mask(edit.png).any() else "absent"
    return dataclasses.replace(result, status=status, confidence=1.0, details={}, edit=edit)


def keep_edits(results: Sequence[Result], folder: OwnedFolder) -> tuple[Result, ...]:
    """Move each edit into the folder's corrections, and give the results that then hold."""
    first: dict[str | None, Result] = {}
    for each in (each for each in results if each.edit):
        if (twin := first.setdefault(each.digest, each)).edit != each.edit:
            raise CosegError(
                f"{twin.path} and {each.path} are the same photo, but their masks were edited "
                f"differently. Make {twin.mask_file} and {each.mask_file} alike."
            )
    return tuple(_kept(each, each.edit, folder) if each.edit else each for each in results)


def _with_edit(result: Result, journal: Journal) -> Result:
    if (png := result.png) is None:
        return result
    if journal.has(str(result.mask_name), png):
        return result if result.is_overtaken else dataclasses.replace(result, is_overtaken=True)
    if png_digest(png) == result.mask_digest:
        return result
    if result.mask_digest is None and _seems_untouched(result, png):
        return dataclasses.replace(result, mask_digest=png_digest(png))
    if (mask := read_mask(result.mask_file)).shape != result.size:
        raise UnreadablePhotoError("it has another size than its photo")
    edit = MaskPrompt(encode_mask(mask), is_edit=True)
    is_only_saved_again = png_digest(edit.png) == result.mask_digest
    return result if is_only_saved_again else edited(result, edit)


def _kept(result: Result, edit: MaskPrompt, folder: OwnedFolder) -> Result:
    digest, source = str(result.digest), result.source
    earlier = load_corrections(folder.path).get(digest, ())
    correction: tuple[Prompt, ...] = (*(each for each in earlier if isinstance(each, Point)), edit)
    save_correction(folder.path, digest, result.path, correction)
    folder.write(str(result.mask_name), edit.png)
    if result.preview_name and source and not change_of(source, digest):
        picture = decode(source, PREVIEW_PIXELS).picture
        folder.write(result.preview_name, preview(picture, decode_mask(edit.png)))
    return dataclasses.replace(
        result,
        edit=None,
        is_overtaken=False,
        correction=fingerprint(correction),
        mask_digest=png_digest(edit.png),
    )


def _seems_untouched(result: Result, png: bytes) -> bool:
    """Releases before 0.3.0 kept no digest of a mask, but its encoding and its preview tell."""
    if not is_encoded_here(png):
        return False
    out = result.location.out
    with contextlib.suppress(OSError, UnreadablePhotoError):
        if result.mask_file.stat().st_mtime > (out / INDEX).stat().st_mtime:
            return could_show(decode(out / str(result.preview_name)).picture, result.mask)
    return True
