"""Corrections from the review page and from edited masks, kept so that later runs obey them."""

import hashlib
from pathlib import Path

import msgspec

from coseg.core.prompts import Prompt, fingerprint
from coseg.io.files import write_atomically
from coseg.store.documents import Record, decode_document, encode_document, format_of, reading
from coseg.store.results_file import PromptsByOption

FORMAT = 2
CORRECTIONS = "corrections.json"
REMEDY = "Mend the file, or delete it to drop every correction."


class _Correction(Record):
    sha256: str
    prompts: tuple[Prompt, ...]
    path: str | None = None


class _CorrectionOfFormat1(PromptsByOption, kw_only=True):
    sha256: str
    path: str | None = None


class _Corrections(Record):
    format: int
    corrections: list[_Correction]


def load_corrections(out: Path) -> dict[str, tuple[Prompt, ...]]:
    """The prompts of each photo, by the digest of its content: renaming a photo loses nothing."""
    return {digest: each.prompts for digest, each in _read(out).items()}


def corrected_paths(out: Path) -> dict[str, str | None]:
    """The name that each corrected photo had, by its digest."""
    return {digest: each.path for digest, each in _read(out).items()}


def save_correction(out: Path, digest: str, path: str, prompts: tuple[Prompt, ...]) -> None:
    """Replace one photo's prompts, and keep all others, also of photos that are no longer there.

    `path` names the photo for people who read the file.
    """
    corrections = _read(out) | {digest: _Correction(digest, prompts, path)}
    document = _Corrections(FORMAT, [each for each in corrections.values() if each.prompts])
    write_atomically(out / CORRECTIONS, encode_document(document))


def is_followed(correction: tuple[Prompt, ...], recorded: str | None) -> bool:
    """Whether a mask obeys `correction`, given the fingerprint that was recorded with the mask."""
    if recorded == fingerprint(correction):
        return True
    # Masks that were written beside a file of format 1 have the fingerprint of this text.
    old = PromptsByOption.of(correction)
    text = f"Marks(include={old.include}, exclude={old.exclude}, example={old.example!r})"
    is_old = old.in_order() == correction
    return is_old and recorded == hashlib.sha256(text.encode()).hexdigest()[:16]


def _read(out: Path) -> dict[str, _Correction]:
    if not (file := out / CORRECTIONS).exists():
        return {}
    with reading(file, "a coseg corrections file", REMEDY):
        fields = decode_document(file)
        if format_of(fields, FORMAT, file) == 1:
            earlier = msgspec.convert(fields["corrections"], list[_CorrectionOfFormat1])
            fields["corrections"] = [_Correction(e.sha256, e.in_order(), e.path) for e in earlier]
        corrections: dict[str, _Correction] = {}
        for each in msgspec.convert(fields, _Corrections).corrections:
            if twin := corrections.get(digest := each.sha256.lower()):
                each.prompts = twin.prompts + each.prompts
            corrections[digest] = each
        return corrections
